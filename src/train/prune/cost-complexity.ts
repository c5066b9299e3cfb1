import type { Tree } from "../../model/model.ts";
import { buildTree } from "../../model/tree.ts";
import { EMPTY, Heaps } from "../tree/heap.ts";
import { type DecisionThreshold, leafFor } from "../tree/leaves.ts";
import { answerAt, FIGURES, GAIN, isSplit, type PackedTree, pack, statisticsOf, WEIGHT } from "../tree/packed.ts";

/** The strength of a leaf, which is a split at no alpha. */
const LEAF = -Infinity;

/**
 * Cost-complexity pruning for every alpha at once: per node, the least alpha at which it is no longer a split.
 * That is never more than its parent's. Splits that `keeps` turns down, as it does all below them, count as leaves.
 */
export function splitStrengths({ rights, figures }: PackedTree, keeps?: (index: number) => boolean): Float64Array {
  // Bottom up, splits gather into blocks that fall together. A split's block takes in the strongest block below it
  // for as long as that raises its own gain per split; the weaker blocks fall first, and wait in a heap.
  const heaps = new Heaps();
  const gains: number[] = [];
  const sizes: number[] = [];
  const blocks = new Int32Array(rights.length).fill(EMPTY);
  const strengths = new Float64Array(rights.length).fill(LEAF);
  for (let index = rights.length - 1; index >= 0; index--) {
    if (rights[index] === index || (keeps && !keeps(index))) continue;
    let below = heaps.join(blocks[index + 1], blocks[rights[index]]);
    let gain = figures[index * FIGURES + GAIN] / figures[WEIGHT];
    let size = 1;
    for (; below !== EMPTY && heaps.keys[below] >= gain / size; below = heaps.rest(below)) {
      gain += gains[below];
      size += sizes[below];
    }
    gains.push(gain);
    sizes.push(size);
    strengths[index] = gain / size;
    blocks[index] = heaps.join(heaps.add(gain / size), below);
  }
  return cappedByParents(rights, strengths);
}

function cappedByParents(rights: Int32Array, strengths: Float64Array): Float64Array {
  for (let index = 0; index < rights.length; index++) {
    if (rights[index] === index) continue;
    strengths[index + 1] = Math.min(strengths[index + 1], strengths[index]);
    strengths[rights[index]] = Math.min(strengths[rights[index]], strengths[index]);
  }
  return strengths;
}

/** The strengths once splits that change no answer go too: each has that of the strongest below it that changes one. */
export function decisiveStrengths(tree: PackedTree, strengths: Float64Array): Float64Array {
  const { rights } = tree;
  const decisive = new Float64Array(rights.length).fill(LEAF);
  const answers = new Float64Array(rights.length);
  for (let index = rights.length - 1; index >= 0; index--) {
    const right = rights[index];
    answers[index] = answerAt(tree, index);
    if (right === index) continue;
    const changes = answers[index + 1] !== answers[index] || answers[right] !== answers[index];
    decisive[index] = changes ? strengths[index] : Math.max(decisive[index + 1], decisive[right]);
  }
  return decisive;
}

/** The leaves that pruning at `alpha` would leave. */
export function leavesAt(strengths: Float64Array, alpha: number): number {
  let leaves = 1;
  for (let index = 0; index < strengths.length; index++) leaves += Number(strengths[index] > alpha);
  return leaves;
}

/** The tree with a leaf in place of each split that `keeps` turns down. */
export function cutBack(tree: Tree, keeps: (index: number) => boolean, decision?: DecisionThreshold): Tree {
  return buildTree(
    0,
    (index) => {
      const node = tree.nodes[index];
      if (node.kind === "split" && keeps(index)) return node;
      const { gain: _gain, ...statistics } = statisticsOf(node);
      return node.kind === "leaf" ? node : leafFor(statistics, decision);
    },
    tree.output,
  );
}

export function prunedAt(tree: Tree, alpha: number, decision?: DecisionThreshold): Tree {
  const strengths = splitStrengths(pack(tree));
  return cutBack(tree, (index) => strengths[index] > alpha, decision);
}

/** The splits whose strength is above `alpha`, strongest first. The sort is stable, so a split is ahead of its children. */
export function strongestSplits(tree: Tree, alpha = LEAF): number[] {
  const strengths = splitStrengths(pack(tree));
  return [...strengths.keys()].filter((index) => strengths[index] > alpha).sort((a, b) => strengths[b] - strengths[a]);
}

/** The tree without the splits that change no answer. */
export function withoutIdleSplits(tree: Tree, decision?: DecisionThreshold): Tree {
  const decisive = decisiveStrengths(pack(tree, decision), new Float64Array(tree.nodes.length));
  return cutBack(tree, (index) => decisive[index] > LEAF, decision);
}

/** Each alpha at which the tree changes, ascending from 0, with the leaves that it then has. */
export function pruningPath(tree: PackedTree): { alpha: number; leaves: number }[] {
  const strengths = splitStrengths(tree)
    .filter((_, index) => isSplit(tree, index))
    .sort();
  const path = [{ alpha: 0, leaves: strengths.length + 1 }];
  strengths.forEach((alpha, fallen) => {
    if (alpha > 0 && alpha !== strengths[fallen + 1]) path.push({ alpha, leaves: strengths.length - fallen });
  });
  return path;
}
