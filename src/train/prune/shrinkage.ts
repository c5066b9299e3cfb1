// Hierarchical shrinkage: a node's mean or probabilities are averaged with its parent's shrunken ones, which count as
// `shrinkage` more rows (the m-estimate of Cestnik and Bratko, 1991). A leaf of few rows stays near its ancestors.

import { METRICS } from "../../metrics/metric.ts";
import type { Tree } from "../../model/model.ts";
import type { TrainingData } from "../columns/training-data.ts";
import type { Plan } from "../plan.ts";
import { chooseLabel, type DecisionThreshold } from "../tree/leaves.ts";
import {
  countsAt,
  findParents,
  IMPURITY,
  type PackedTree,
  pack,
  ROWS,
  STATS_PER_NODE,
  VALUE,
  WEIGHT,
} from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { fullStatistics } from "../tree/unpack.ts";

/** Probabilities are always shrunk a little, since log loss has no bound where a leaf is certain. */
const PROBABILITY_SHRINKAGES = [1, 2, 4, 8, 16, 32];
const MEAN_SHRINKAGES = [0, ...PROBABILITY_SHRINKAGES];

/** The shrinkages that validation chooses among. Medians gain nothing from it, nor do labels alone. */
export function listShrinkages({ classes }: TrainingData, { prune, params, tuning }: Plan): readonly number[] {
  if (prune !== "cv" || params.criterion === "mae") return [0];
  if (classes === 0) return MEAN_SHRINKAGES;
  return METRICS[tuning.metric].needsProbabilities ? PROBABILITY_SHRINKAGES : [0];
}

/** Per node, its mean, or its probability of each label. */
function listEstimates(tree: PackedTree): Float64Array {
  const { nodeStats, classes, rights } = tree;
  const estimates = new Float64Array(rights.length * Math.max(classes, 1));
  for (let index = 0; index < rights.length; index++) {
    const at = index * STATS_PER_NODE;
    if (classes === 0) estimates[index] = nodeStats[at + VALUE];
    else
      estimates.set(
        countsAt(tree, index).map((count) => count / nodeStats[at + WEIGHT]),
        index * classes,
      );
  }
  return estimates;
}

/** Shrinks `width` numbers of each node in place, top down. A node's numbers start at `offset + index * stride`. */
function shrinkInPlace(
  numbers: Float64Array,
  { nodeStats }: PackedTree,
  parents: Int32Array,
  shrinkage: number,
  width: number,
  stride = width,
  offset = 0,
): void {
  for (let index = 1; index < parents.length; index++) {
    const share = shrinkage / (shrinkage + nodeStats[index * STATS_PER_NODE + ROWS]);
    const toParent = (parents[index] - index) * stride;
    for (let at = offset + index * stride, end = at + width; at < end; at++)
      numbers[at] += share * (numbers[at + toParent] - numbers[at]);
  }
}

/** The first of `shrinkages` with the least squared error on `rows`, which reach `leaves`. */
export function chooseShrinkage(
  tree: PackedTree,
  { targets, weights, classes }: TrainingData,
  rows: Int32Array,
  leaves: Int32Array,
  shrinkages: readonly number[],
): number {
  if (shrinkages.length === 1) return shrinkages[0];
  const width = Math.max(classes, 1);
  const parents = findParents(tree);
  const estimates = listEstimates(tree);
  const shrunken = new Float64Array(estimates.length);
  const errors = shrinkages.map((shrinkage) => {
    shrunken.set(estimates);
    shrinkInPlace(shrunken, tree, parents, shrinkage, width);
    let sum = 0;
    for (let at = 0; at < rows.length; at++) {
      const target = targets[rows[at]];
      for (let label = 0; label < width; label++) {
        const error = shrunken[leaves[at] * width + label] - (classes > 0 ? Number(label === target) : target);
        sum += (weights ? weights[rows[at]] : 1) * error * error;
      }
    }
    return sum;
  });
  return shrinkages[errors.indexOf(Math.min(...errors))];
}

/** The tree with the means or class counts that give its shrunken predictions. Its gains are unchanged. */
export function shrinkPacked(tree: PackedTree, shrinkage: number, decision?: DecisionThreshold): PackedTree {
  if (shrinkage === 0) return tree;
  const { classes } = tree;
  const parents = findParents(tree);
  const nodeStats = tree.nodeStats.slice();
  if (classes === 0) {
    // The impurity is shrunk too, since it says how many of a mean's digits to keep.
    for (const offset of [VALUE, IMPURITY])
      shrinkInPlace(nodeStats, tree, parents, shrinkage, 1, STATS_PER_NODE, offset);
    return { ...tree, nodeStats };
  }
  const shares = listEstimates(tree);
  shrinkInPlace(shares, tree, parents, shrinkage, classes);
  const counts = new Float64Array(2 * shares.length);
  for (let at = 0; at < shares.length; at++) {
    counts[2 * at] = at % classes;
    counts[2 * at + 1] = shares[at] * nodeStats[Math.floor(at / classes) * STATS_PER_NODE + WEIGHT];
  }
  const countOffsets = tree.countOffsets.map((_, index) => 2 * classes * index);
  const shrunken = { ...tree, nodeStats, countOffsets, counts };
  for (let index = 0, at = 0; index < parents.length; index++, at += STATS_PER_NODE)
    nodeStats[at + VALUE] = chooseLabel(countsAt(shrunken, index), nodeStats[at + WEIGHT], decision);
  return shrunken;
}

/** The tree with its leaves' predictions shrunk, from its statistics. The statistics stay those of the rows. */
export function shrinkLeaves(tree: Tree, { shrinkage = 0, decision }: TreeParams): Tree {
  if (shrinkage === 0) return tree;
  const shrunken = shrinkPacked(pack(tree), shrinkage, decision);
  const { leaf } = fullStatistics(decision);
  const nodes = tree.nodes.map((node, index) =>
    node.kind === "leaf" ? { ...leaf(shrunken, index), statistics: node.statistics } : node,
  );
  return { ...tree, nodes };
}
