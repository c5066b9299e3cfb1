// Regions: boxes of feature values, as the tests on the way to a node narrow them.

import { goesLeft } from "./evaluate.ts";
import { type Feature, type Side, type Test, type Tree, UNSEEN } from "./model.ts";
import { isSum } from "./sums.ts";

/** `above < x <= atMost`, where an `above` of `-Infinity` is no bound. With `above >= atMost`, no number at all. */
export interface NumberRange {
  readonly kind: "number";
  readonly above: number;
  readonly atMost: number;
  readonly missing: boolean;
}

/** `codes` ascend, and start with `UNSEEN` when unseen categories are in the range. */
export interface CategoryRange {
  readonly kind: "category";
  readonly codes: readonly number[];
  readonly missing: boolean;
}

/** Some of one feature's readings. */
export type Range = NumberRange | CategoryRange;

/** A box of inputs: a range for each feature that it constrains, by feature index. */
export type Region = ReadonlyMap<number, Range>;

export const EVERYWHERE: Region = new Map();

export function wholeRange(feature: Feature): Range {
  return feature.kind === "number"
    ? { kind: "number", above: -Infinity, atMost: Infinity, missing: !isSum(feature) }
    : { kind: "category", codes: [...(feature.boolean ? [] : [UNSEEN]), ...feature.categories.keys()], missing: true };
}

/** Whether the range holds any reading other than a missing one. */
export function hasValues(range: Range): boolean {
  return range.kind === "number" ? range.above < range.atMost : range.codes.length > 0;
}

/** The part of `range` that `test` sends to `side`, which may be nothing. */
export function narrowRange(range: Range, test: Test, side: Side): Range {
  const missing = range.missing && test.missing === side;
  if (range.kind === "category") {
    return {
      kind: "category",
      codes: range.codes.filter((code) => goesLeft(test, code) === (side === "left")),
      missing,
    };
  }
  const threshold = test.kind === "number" ? test.threshold : Number.NaN;
  return side === "left"
    ? { kind: "number", above: range.above, atMost: Math.min(range.atMost, threshold), missing }
    : { kind: "number", above: Math.max(range.above, threshold), atMost: range.atMost, missing };
}

/** The part of `region` that `test` sends to `side`, or undefined when there is none. */
export function narrow(region: Region, features: readonly Feature[], test: Test, side: Side): Region | undefined {
  const range = narrowRange(region.get(test.feature) ?? wholeRange(features[test.feature]), test, side);
  return range.missing || hasValues(range) ? new Map(region).set(test.feature, range) : undefined;
}

/** In pre-order, every node that some input in `start` reaches, with the region of those inputs. */
export function* nodeRegions(
  tree: Tree,
  features: readonly Feature[],
  start: Region = EVERYWHERE,
): Generator<{ index: number; region: Region }> {
  const waiting = [{ index: 0, region: start }];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    yield next;
    const node = tree.nodes[next.index];
    if (node.kind === "leaf") continue;
    for (const side of ["right", "left"] as const) {
      const region = narrow(next.region, features, node.test, side);
      if (region) waiting.push({ index: node[side], region });
    }
  }
}
