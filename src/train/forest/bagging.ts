// Bagging for a random forest: grows each tree on a bootstrap sample, and routes its out-of-bag rows to their leaves.

import { type Random, seededRandom } from "../../random.ts";
import { TreeBuilder } from "../cart/builder.ts";
import { type PreprocessedData, preprocess } from "../columns/preprocess.ts";
import { allRows, type TrainingData } from "../columns/training-data.ts";
import type { FixedPointScale } from "../ensemble/fixed-point.ts";
import { computeEffectiveAlphas } from "../prune/cost-complexity.ts";
import { findLeaves } from "../tree/find-leaves.ts";
import { apportion } from "../tree/leaves.ts";
import { isSplit, type PackedTree, rootImpurity, STATS_PER_NODE, VALUE, WEIGHT } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";

/** How each of a forest's trees is grown. */
export interface ForestParams {
  readonly params: TreeParams;
  readonly features: readonly number[];
  /** The number of features that a split chooses from. */
  readonly maxFeatures: number;
  readonly rowSample: number;
  readonly seed: number;
  /** For regression. */
  readonly scale: FixedPointScale;
  /** For classification: what a leaf's integer `shares` add up to. 1 is a hard vote. */
  readonly leafTotal: number;
  /** Whether the trees may be pruned later. */
  readonly prunable: boolean;
}

export interface ForestTask extends ForestParams {
  readonly data: TrainingData;
  readonly train: Int32Array;
  readonly validation: Int32Array;
  /** Whether a tree skips the `validation` rows that are in its bootstrap sample. */
  readonly outOfBag: boolean;
  /** The trees to grow, by their numbers in the forest. */
  readonly from: number;
  readonly to: number;
}

export interface ForestTree {
  /** Node values are in the forest's fixed-point units, and class counts are integer `shares`. */
  readonly tree: PackedTree;
  /** The positions in `validation` of the rows that the tree did not skip, and the leaf that each row reaches. */
  readonly positions: Int32Array;
  readonly leaves: Int32Array;
  /** If prunable: per node, the effective alpha as a fraction of the root's impurity. */
  readonly effectiveAlphas: Float64Array;
}

/** Draws rows with replacement. Returns each drawn row once, and puts the row's repeats into `weights`. */
function bootstrap(
  data: PreprocessedData,
  rows: Int32Array,
  share: number,
  random: Random,
  weights: Float64Array,
): Int32Array {
  const draws = new Uint8Array(rows.length);
  draw(draws, Math.ceil(share * rows.length), random);
  const bag = new Int32Array(rows.length);
  return bag.subarray(0, fillBag(bag, draws, rows, data.weights, weights));
}

function draw(draws: Uint8Array, count: number, random: Random): void {
  for (let left = count, { length } = draws; left > 0; left--) draws[(random() * length) | 0]++;
}

function fillBag(
  bag: Int32Array,
  draws: Uint8Array,
  rows: Int32Array,
  rowWeights: Float64Array | undefined,
  weights: Float64Array,
): number {
  let size = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    const count = draws[at];
    weights[row] = rowWeights ? count * rowWeights[row] : count;
    bag[size] = row;
    size = (size + Number(count > 0)) | 0;
  }
  return size;
}

function convertValuesToUnits({ nodeStats }: PackedTree, { unit, centre }: FixedPointScale): void {
  for (let at = VALUE; at < nodeStats.length; at += STATS_PER_NODE)
    nodeStats[at] = Math.round(nodeStats[at] / unit) - centre + 0;
}

/**
 * Turns the class counts of each node that may be a leaf into integer `shares`. A hard vote all goes to the node's
 * label.
 */
function convertCountsToShares(tree: PackedTree, { leafTotal, prunable }: ForestParams): void {
  const { nodeStats, countOffsets, counts } = tree;
  for (let index = 0; index < tree.rights.length; index++) {
    const start = countOffsets[index];
    const end = countOffsets[index + 1];
    if (leafTotal === 1 || end - start === 2) {
      const label = nodeStats[index * STATS_PER_NODE + VALUE];
      for (let at = start; at < end; at += 2) counts[at + 1] = counts[at] === label ? leafTotal : 0;
    } else if (prunable || !isSplit(tree, index)) {
      const weights: number[] = [];
      for (let at = start; at < end; at += 2) weights.push(counts[at + 1]);
      const shares = apportion(weights, nodeStats[index * STATS_PER_NODE + WEIGHT], leafTotal);
      for (let at = start; at < end; at += 2) counts[at + 1] = shares[(at - start) >> 1];
    }
  }
}

/** Lists the positions in `validation` of the rows that have no weight, and returns their number. */
function listOutOfBag(validation: Int32Array, weights: Float64Array, positions: Int32Array): number {
  let size = 0;
  for (let at = 0; at < validation.length; at++) {
    positions[size] = at;
    size += Number(weights[validation[at]] === 0);
  }
  return size;
}

function rowsAt(rows: Int32Array, positions: Int32Array): Int32Array {
  const picked = new Int32Array(positions.length);
  for (let at = 0; at < positions.length; at++) picked[at] = rows[positions[at]];
  return picked;
}

/** A job. Each tree has its own stream of random numbers, so a tree is the same in whichever job it is grown. */
export function growForestTrees(task: ForestTask): ForestTree[] {
  const { data, train, validation, features, maxFeatures } = task;
  const preprocessed = preprocess(data, train, task.params);
  const params: TreeParams = { ...task.params, decision: undefined };
  const weights = new Float64Array(data.rows);
  const builder = new TreeBuilder({ ...preprocessed, weights }, train.length, params, { features, maxFeatures });
  const allPositions = allRows(validation.length);
  return Array.from({ length: task.to - task.from }, (_, offset) => {
    const random = seededRandom(task.seed, task.from + offset);
    const bag = bootstrap(preprocessed, train, task.rowSample, random, weights);
    builder.updateWeights(!preprocessed.weights);
    const tree = builder.grow(bag, random);
    if (data.classes > 0) convertCountsToShares(tree, task);
    else convertValuesToUnits(tree, task.scale);
    const positions = task.outOfBag
      ? allPositions.slice(0, listOutOfBag(validation, weights, allPositions))
      : allPositions;
    const leaves = findLeaves(tree, data, rowsAt(validation, positions));
    const effectiveAlphas = task.prunable ? computeEffectiveAlphas(tree) : new Float64Array(0);
    for (let index = 0, impurity = rootImpurity(tree) || 1; index < effectiveAlphas.length; index++)
      effectiveAlphas[index] /= impurity;
    return { tree, positions, leaves, effectiveAlphas };
  });
}
