// The overlay of a file's trees on the model's: the regions in which each of the two stays in one leaf.

import type { Leaf, Model, Side, Tree } from "../model/model.ts";
import { EVERYWHERE, narrow, type Region } from "../model/region.ts";
import { simplify } from "../model/simplify.ts";
import { isSplit, type Outline, type OutlineSplit } from "./outline/outline.ts";

export interface Overlap {
  readonly region: Region;
  /** In an ensemble, how much more the file's leaf adds to each total than the model's, if that is known. */
  readonly change?: readonly number[];
}

const SIDES = ["left", "right"] as const;

/** Splits that share children can make far more paths than a file has leaves. */
const MOST_STEPS_A_TREE = 5_000_000;

/** Where a conjunction that starts at this split goes when it fails: the child that it shares with the next split. */
function sharedSide(split: OutlineSplit): Side | undefined {
  return SIDES.find((side) => {
    const next = split[side === "left" ? "right" : "left"];
    return isSplit(next) && SIDES.some((each) => next[each] === split[side]);
  });
}

/** What follows a rule is entered once, in the region before the rule, or the paths would multiply with each rule. */
function* overlay(
  { features }: Model,
  { nodes }: Tree,
  root: Outline,
): Generator<[Region, Leaf, readonly number[] | undefined]> {
  const waiting: { outline: Outline; index: number; region: Region; entered?: Outline }[] = [
    { outline: root, index: 0, region: EVERYWHERE },
  ];
  for (let next = waiting.pop(), steps = 0; next && steps < MOST_STEPS_A_TREE; next = waiting.pop(), steps++) {
    const { outline, index, region, entered } = next;
    const node = nodes[index];
    const parts = node.kind === "split" ? SIDES.map((side) => narrow(region, features, node.test, side)) : [];
    // The model's tree goes on as far as the region decides it, and branches only once the file's has ended.
    if (node.kind === "split" && (parts.includes(undefined) || !isSplit(outline))) {
      for (const [at, part] of parts.entries())
        if (part) waiting.push({ outline, index: node[SIDES[at]], region: part, entered });
    } else if (isSplit(outline)) {
      const shared = sharedSide(outline);
      for (const side of SIDES.filter((each) => outline[each] !== entered)) {
        const part = outline.test && side !== shared ? narrow(region, features, outline.test, side) : region;
        const after = shared && side !== shared ? outline[shared] : entered;
        if (part) waiting.push({ outline: outline[side], index, region: part, entered: after });
      }
    } else yield [region, node as Leaf, outline.numbers];
  }
}

/** The overlaps where the file may answer differently: all of a single tree's, and an ensemble's whose leaves differ. */
export function* overlaps(model: Model, outlines: readonly Outline[]): Generator<Overlap> {
  const { ensemble } = model;
  if (!ensemble) {
    for (const outline of outlines.length > 0 ? outlines : [{}]) {
      for (const [region] of overlay(model, model.trees[0], outline)) yield { region };
    }
    return;
  }
  const trees = simplify(model, true).trees.filter(({ nodes }) => nodes.length > 1);
  const branching = outlines.filter(isSplit);
  const stored = (value: number): number => (ensemble.arithmetic === "f32" ? Math.fround(value) : value);
  for (let at = 0; at < Math.max(trees.length, branching.length); at++) {
    const tree = trees[at] ?? { nodes: [{ kind: "leaf", value: Number.NaN }], output: 0 };
    const added = (numbers: readonly number[]): number[] =>
      ensemble.base.map((_, total) => {
        if (ensemble.combine === "vote") return Number(numbers[0] === total);
        return stored(ensemble.combine === "shares" ? numbers[total] : total === tree.output ? numbers[0] : 0);
      });
    for (const [region, leaf, numbers] of overlay(model, tree, branching[at] ?? {})) {
      const own = added(ensemble.combine === "shares" ? (leaf.shares ?? []) : [leaf.value]);
      const change = numbers && added(numbers).map((amount, total) => amount - own[total]);
      if (!change?.every(Number.isFinite)) yield { region };
      else if (change.some((amount) => amount !== 0)) yield { region, change };
    }
  }
}
