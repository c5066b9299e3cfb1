// The boosting loop, with row and column subsampling, and early stopping on validation rows.

import { METRICS } from "../../metrics/metric.ts";
import { gather } from "../../metrics/outcomes.ts";
import { descend, type RowBlock } from "../../model/flat.ts";
import { type Random, seededRandom, shuffle } from "../../random.ts";
import { type BinnedColumn, binColumns } from "../columns/packed-bins.ts";
import { applyClassWeights, preprocess } from "../columns/preprocess.ts";
import { allRows, buildRowBlock, partitionRows, type TrainingData } from "../columns/training-data.ts";
import { createScorer, type EnsembleResult } from "../ensemble/scorer.ts";
import type { Scoring } from "../plan.ts";
import { type PackedTree, predictionAt } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { BoostTreeBuilder, type BoostTreeParams } from "./builder.ts";
import { computeInitialMargins, gatherBoostTargets, type InitialMargins, Margins } from "./objective.ts";

export interface BoostTask {
  readonly data: TrainingData;
  readonly train: Int32Array;
  readonly features: readonly number[];
  readonly params: TreeParams;
  readonly learningRate: number;
  readonly l1: number;
  readonly l2: number;
  readonly rowSample: number;
  readonly columnSample: number;
  readonly seed: number;
  /** Boosting ends with the round that takes it past this many nodes. */
  readonly maxNodes: number;
}

/** Early stopping ends once this many counts of rounds in a row have brought no improvement. */
const PATIENCE = 3;

/** An improvement of less than this fraction of all the improvement so far does not count. */
const MIN_IMPROVEMENT = 0.001;

/** As XGBoost's `min_child_weight`, but lower for a table so small that no split would be left. */
export const minHessian = (rows: number): number => Math.min(1, rows / 200);

/** Samples `share` of the columns, and groups the sampled columns that share words. */
export function drawGroups(binned: readonly BinnedColumn[], share: number, random: Random): BinnedColumn[][] {
  const positions = allRows(binned.length);
  const sampled =
    share < 1 ? shuffle(positions, random).subarray(0, Math.round(share * positions.length) || 1) : positions;
  const groups: BinnedColumn[][] = [];
  for (const position of sampled.sort()) {
    const last = groups.at(-1);
    if (last?.[0].words === binned[position].words) last.push(binned[position]);
    else groups.push([binned[position]]);
  }
  return groups;
}

/** Selection sampling: the positions of `share` of the rows, and of the other rows. Both ascend. */
export function drawRows(all: Int32Array, share: number, random: Random): [Int32Array, Int32Array] {
  const size = Math.ceil(share * all.length);
  if (size === all.length) return [all, all.subarray(size)];
  let wanted = size;
  return partitionRows(all, (position) => {
    const takes = random() * (all.length - position) < wanted;
    wanted -= Number(takes);
    return takes;
  });
}

export function estimateGainByChance(gradientPairs: Float64Array): number {
  let squares = 0;
  let hessian = 0;
  for (let at = 0; at < gradientPairs.length; at += 2) {
    squares += gradientPairs[at] * gradientPairs[at];
    hessian += gradientPairs[at + 1];
  }
  return squares / hessian;
}

/** Adds a tree's leaf values to the `margins` at some `positions` of `block`. */
function addTree(tree: PackedTree, block: RowBlock, positions: Int32Array, margins: Float64Array): void {
  const leaves = new Int32Array(positions.length);
  descend(tree, block, positions, leaves);
  for (let at = 0; at < positions.length; at++) margins[positions[at]] += predictionAt(tree, leaves[at]);
}

/** Yields each round's trees, one per output, until the caller stops or the node limit is passed. */
function* boostRounds(task: BoostTask, initial: InitialMargins): Generator<PackedTree[]> {
  const { data, train, params, learningRate, l2 } = task;
  const preprocessed = preprocess(data, train, params);
  const { unit } = initial.scale;
  const binned = binColumns(preprocessed.columns, task.features, train);
  const penalisesSets =
    params.chargeSets && binned.some(({ column, lastRanks }) => column.kind === "category" && lastRanks.length > 2);
  const targets = gatherBoostTargets(preprocessed, train, initial.scale);
  const margins = new Margins(train.length, data.classes, initial);
  const builder = new BoostTreeBuilder(preprocessed, train.length);
  const gradientPairs = new Float64Array(2 * train.length);
  const all = allRows(train.length);
  const block = task.rowSample < 1 ? buildRowBlock(data, train, task.features) : undefined;
  // Regression gradients are in fixed-point units, and classification gradients are not.
  const gradientUnit = data.classes > 0 ? 1 : unit;
  const treeParams = (gainByChance: number): BoostTreeParams => ({
    l1: task.l1 / gradientUnit,
    l2,
    minLeaf: params.minLeaf,
    minHessian: minHessian(train.length),
    gainByChance,
    constraints: params.constraints,
    maxDepth: params.maxDepth,
    maxLeaves: params.maxLeaves,
    minSplit: params.minSplit,
    minTotalGain: Math.max((params.minGain * train.length) / gradientUnit / gradientUnit, 1e-6),
    leafScale: (learningRate * gradientUnit) / unit,
    gainScale: gradientUnit * gradientUnit,
  });
  for (let round = 0, nodes = 0; nodes <= task.maxNodes; round++) {
    const random = seededRandom(task.seed, round);
    const [positions, unsampled] = drawRows(all, task.rowSample, random);
    margins.updateProbabilities();
    yield margins.outputs.map((outputMargins, output) => {
      margins.fillGradients(output, targets, gradientPairs);
      const groups = drawGroups(binned, task.columnSample, random);
      const tree = builder.grow(
        groups,
        positions,
        gradientPairs,
        outputMargins,
        treeParams(penalisesSets ? estimateGainByChance(gradientPairs) : 0),
      );
      if (block) addTree(tree, block, unsampled, outputMargins);
      nodes += tree.rights.length;
      return tree;
    });
  }
}

function initialise({ data, train, params, learningRate }: BoostTask): InitialMargins {
  return computeInitialMargins(applyClassWeights(data, train, params), train, learningRate);
}

export interface BoostResult extends InitialMargins {
  readonly trees: readonly PackedTree[];
}

/** A job: the trees of `rounds` rounds. */
export function boostTrees(task: BoostTask & { readonly rounds: number }): BoostResult {
  const initial = initialise(task);
  const trees: PackedTree[] = [];
  for (const round of boostRounds(task, initial)) {
    for (const tree of round) trees.push(tree);
    if (trees.length === task.rounds * round.length) break;
  }
  return { ...initial, trees };
}

export interface EarlyStoppingTask extends BoostTask {
  readonly validation: Int32Array;
  readonly scoring: Scoring;
  /** Numbers of rounds, ascending. */
  readonly counts: readonly number[];
}

/** A job: the validation result after each count of rounds, stopping early once neither score nor error improves. */
export function validateRounds(task: EarlyStoppingTask): EnsembleResult[] {
  const { data, validation, counts, params, scoring } = task;
  const initial = initialise(task);
  const positions = allRows(validation.length);
  const { weights } = applyClassWeights(data, task.train, params);
  const scorer = createScorer(data, weights, validation, positions, scoring);
  const margins = new Margins(validation.length, data.classes, initial);
  const block = buildRowBlock(data, validation, task.features);
  const truths = gather(data.targets, validation);
  const { sign, needsProbabilities } = METRICS[scoring.metric];
  const scoreMargins = (): EnsembleResult => {
    margins.updateProbabilities();
    return scorer(margins.predict(truths, params.decision, needsProbabilities));
  };
  const initialResult = scoreMargins();
  const results: EnsembleResult[] = [];
  let { score, error } = initialResult;
  let rounds = 0;
  let countsWithoutGain = 0;
  for (const round of boostRounds(task, initial)) {
    for (const [output, tree] of round.entries()) addTree(tree, block, positions, margins.outputs[output]);
    if (++rounds < counts[results.length]) continue;
    const result = scoreMargins();
    const scoresBetter = sign * (result.score - score) > MIN_IMPROVEMENT * Math.abs(score - initialResult.score);
    const errsLess = error - result.error > MIN_IMPROVEMENT * (initialResult.error - error);
    if (scoresBetter) score = result.score;
    if (errsLess) error = result.error;
    countsWithoutGain = scoresBetter || errsLess ? 0 : countsWithoutGain + 1;
    results.push(result);
    const stopsEarly = countsWithoutGain >= PATIENCE && rounds * task.learningRate >= PATIENCE;
    if (stopsEarly || results.length === counts.length) break;
  }
  return results;
}
