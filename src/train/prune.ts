import type { Node, Statistics, Tree } from "../model/model.ts";
import { buildTree } from "../model/tree.ts";
import { EMPTY, Heaps } from "./heap.ts";
import { answerFor, type Decision, leafFor } from "./leaves.ts";

/** A trained tree has statistics at every node. */
export function statisticsOf(node: Node): Statistics {
  return node.statistics as Statistics;
}

/**
 * Cost-complexity pruning for every alpha at once: per node, the least alpha at which it is no longer a split.
 * That is 0 for a leaf, and never more than its parent's.
 */
export function splitStrengths({ nodes }: Tree): Float64Array {
  // Bottom up, splits gather into blocks that fall together. A split's block takes in the strongest block below it
  // for as long as that raises its own gain per split; the weaker blocks fall first, and wait in a heap.
  const heaps = new Heaps();
  const gains: number[] = [];
  const sizes: number[] = [];
  const blocks = new Int32Array(nodes.length).fill(EMPTY);
  const strengths = new Float64Array(nodes.length);
  const { weight } = statisticsOf(nodes[0]);
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index];
    if (node.kind === "leaf") continue;
    let below = heaps.join(blocks[node.left], blocks[node.right]);
    let gain = (statisticsOf(node).gain ?? 0) / weight;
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
  nodes.forEach((node, index) => {
    if (node.kind === "leaf") return;
    strengths[node.left] = Math.min(strengths[node.left], strengths[index]);
    strengths[node.right] = Math.min(strengths[node.right], strengths[index]);
  });
  return strengths;
}

/** The tree with a leaf in place of each split that `keeps` turns down. */
export function cutBack(tree: Tree, keeps: (index: number) => boolean, decision?: Decision): Tree {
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

/** Of the splits that `keeps` accepts, those that change an answer: 1 where some answer below differs from its own. */
export function decisiveSplits({ nodes }: Tree, keeps: (index: number) => boolean, decision?: Decision): Uint8Array {
  const decisive = new Uint8Array(nodes.length);
  const reached = [0];
  for (let at = 0; at < reached.length; at++) {
    const node = nodes[reached[at]];
    if (node.kind === "split" && keeps(reached[at])) reached.push(node.left, node.right);
  }
  const answerAt = (index: number): number => {
    const node = nodes[index];
    return node.kind === "leaf" ? node.value : answerFor(statisticsOf(node), decision);
  };
  for (const index of reached.reverse()) {
    const node = nodes[index];
    if (node.kind === "leaf" || !keeps(index)) continue;
    const differs = (child: number): boolean => decisive[child] === 1 || answerAt(child) !== answerAt(index);
    decisive[index] = Number(differs(node.left) || differs(node.right));
  }
  return decisive;
}

/** The tree without the splits that change no answer. */
export function withoutIdleSplits(tree: Tree, decision?: Decision): Tree {
  const decisive = decisiveSplits(tree, () => true, decision);
  return cutBack(tree, (index) => decisive[index] === 1, decision);
}

/** Each alpha at which the tree changes, ascending from 0, with the leaves that it then has. */
export function pruningPath(tree: Tree): { alpha: number; leaves: number }[] {
  const strengths = splitStrengths(tree)
    .filter((_, index) => tree.nodes[index].kind === "split")
    .sort();
  const path = [{ alpha: 0, leaves: strengths.length + 1 }];
  strengths.forEach((alpha, fallen) => {
    if (alpha > 0 && alpha !== strengths[fallen + 1]) path.push({ alpha, leaves: strengths.length - fallen });
  });
  return path;
}
