// Random forests. Out-of-bag rows, or folds where rows are not independent, choose the number of trees and their alpha.

import { METRICS } from "../../metrics/metric.ts";
import { gather } from "../../metrics/outcomes.ts";
import type { Ensemble, Tree } from "../../model/model.ts";
import { featuresTested } from "../../model/tree.ts";
import { seededRandom, shuffle } from "../../random.ts";
import { applyClassWeights } from "../columns/preprocess.ts";
import { allRows } from "../columns/training-data.ts";
import { sumCounts } from "../criteria/criterion.ts";
import {
  chooseEnsembleSize,
  choosesSize,
  combineFolds,
  type EnsembleCandidate,
  fixesTreeCount,
  listGeometricCounts,
  sizingNotices,
} from "../ensemble/choose-size.ts";
import { compactStatistics } from "../ensemble/compact-nodes.ts";
import {
  checkNodeLimit,
  chooseTargetScale,
  createScale,
  createSumEnsemble,
  totalBelow,
} from "../ensemble/fixed-point.ts";
import { createScorer } from "../ensemble/scorer.ts";
import { constrainWholeLeaves } from "../monotone/leaves.ts";
import type { FittedTrees } from "../plan.ts";
import { estimateGrowWork, type Fitted, type Plan, type TrainingContext } from "../plan.ts";
import { UNPRUNED } from "../prune/alphas.ts";
import { countLeavesAt } from "../prune/cost-complexity.ts";
import { type NodeFactory, unpack } from "../tree/unpack.ts";
import type { Fold } from "../validation/folds.ts";
import { createValidationFolds } from "../validation/folds.ts";
import type { ForestParams, ForestTree } from "./bagging.ts";
import { findPredictedPositions, OobAccumulator, predictWithTree } from "./oob-predictions.ts";
import { describeOobScore, measureOobImportance } from "./out-of-bag.ts";

const DEFAULT_TREES = 100;

/** A fold's forest has at most this many trees: about as many as a row is out of bag for in a forest of 100. */
const TREES_PER_FOLD = 40;

/** Validation uses at most this many rows, which is plenty to tell sizes apart. */
const MAX_VALIDATION_ROWS = 20_000;
/** The limit for an out-of-bag score that is only reported, and chooses nothing. */
const MAX_REPORTED_ROWS = 5000;
/** The limit on validation rows times the trees, columns or totals that are kept for each row. */
const MAX_VALUES = 20_000_000;

/** In a tree that will be pruned, a node with less than this share of the rows is not split, which bounds memory. */
const MIN_SPLIT_SHARE = 1e-4;

const TREES_PER_JOB = 4;

function createForestParams(
  { data }: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  features: readonly number[],
): ForestParams {
  const { params, seed, ensemble, goal, tuning } = plan;
  const { length } = features;
  const defaultFeatures = data.classes > 0 ? Math.floor(Math.sqrt(length)) : Math.ceil(length / 2);
  // Probabilities in hundredths fit a byte. Thresholds and probability metrics may depend on rarer events than that.
  const fine = goal || params.decision || METRICS[tuning.metric].needsProbabilities;
  const prunable = choosesSize(plan);
  return {
    params: prunable ? { ...params, minSplit: Math.max(params.minSplit, MIN_SPLIT_SHARE * rows.length) } : params,
    features,
    maxFeatures: Math.max(1, ensemble?.columnSample ? Math.round(ensemble.columnSample * length) : defaultFeatures),
    rowSample: ensemble?.rowSample ?? 1,
    seed,
    scale: data.classes > 0 ? createScale(0) : chooseTargetScale(data, rows, 100),
    leafTotal: ensemble?.vote === "hard" ? 1 : fine ? 1000 : 100,
    prunable,
  };
}

async function growTrees(
  { data, pool }: TrainingContext,
  forest: ForestParams,
  { train, validation }: Fold,
  count: number,
  outOfBag: boolean,
  onGrown?: (tree: ForestTree, number: number) => void,
): Promise<ForestTree[]> {
  // A regression tree goes on splitting where a classification tree would be pure.
  const columns = forest.maxFeatures * (data.classes > 0 ? 1 : 2);
  const work = (estimateGrowWork(data, train, forest.params) * columns) / Math.max(data.columns.length, 1);
  const trees: ForestTree[][] = [];
  let next = 0;
  let nodes = 0;
  // Jobs are requested only as others end, so that a forest past the node limit stops there.
  const growInTurn = async (): Promise<void> => {
    while (next * TREES_PER_JOB < count) {
      const job = next++;
      const [from, to] = [job * TREES_PER_JOB, Math.min(count, (job + 1) * TREES_PER_JOB)];
      const task = { ...forest, data, train, validation, outOfBag, from, to };
      trees[job] = await pool.run("growForestTrees", task, work * (to - from));
      for (const { tree } of trees[job]) nodes += tree.rights.length;
      checkNodeLimit(nodes);
      for (const [at, tree] of trees[job].entries()) onGrown?.(tree, from + at);
    }
  };
  await Promise.all(Array.from({ length: DEFAULT_TREES / TREES_PER_JOB }, growInTurn));
  return trees.flat();
}

function createEnsemble(
  classes: number,
  { scale, leafTotal, params }: ForestParams,
  trees: readonly ForestTree[],
): Ensemble {
  const { length } = trees;
  if (classes === 0)
    return {
      ...createSumEnsemble(
        trees.map(({ tree }) => tree),
        [scale.centre * length],
        scale,
        length,
      ),
      link: "identity",
    };
  const { decision } = params;
  return {
    combine: leafTotal > 1 ? "shares" : "vote",
    arithmetic: "fixed",
    base: Array.from({ length: classes }, () => 0),
    multiplier: 1,
    divisor: leafTotal * length,
    link: "identity",
    ...(decision &&
      classes > 1 && { threshold: { label: decision.label, above: totalBelow(decision.share, leafTotal * length) } }),
  };
}

function createNodeFactory(classes: number, { leafTotal }: ForestParams): NodeFactory {
  return compactStatistics(classes > 0 && leafTotal > 1);
}

function assemble(classes: number, forest: ForestParams, grown: readonly ForestTree[], alpha: number): FittedTrees {
  const factory = createNodeFactory(classes, forest);
  const trees = grown.map(({ tree, effectiveAlphas }) =>
    constrainWholeLeaves(
      unpack(tree, factory, (index) => effectiveAlphas[index] > alpha),
      forest.params.constraints,
    ),
  );
  return { trees, ensemble: createEnsemble(classes, forest, grown) };
}

/** Trees, the validation rows that were routed through them, and each fold's positions among those rows. */
interface ValidationSet {
  readonly trees: readonly ForestTree[];
  readonly validation: Int32Array;
  readonly foldPositions: readonly Int32Array[];
}

/** Per alpha, descending, a candidate for each number of trees. */
function validateCandidates(
  { data }: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  forest: ForestParams,
  grown: readonly ForestTree[],
  validationSets: readonly ValidationSet[],
): (EnsembleCandidate & { alpha: number })[][] {
  const { weights } = applyClassWeights(data, rows, plan.params);
  const { needsProbabilities } = METRICS[plan.tuning.metric];
  const accumulators = validationSets.map(
    ({ validation }) => new OobAccumulator(gather(data.targets, validation), data.classes, forest, needsProbabilities),
  );
  const scorers = validationSets.map(({ validation, foldPositions }) =>
    foldPositions.map((positions) => createScorer(data, weights, validation, positions, plan.tuning)),
  );
  // A count above the number of trees that predict a row would score as the whole forest does, so is not tried.
  const maxTrees = plan.ensemble?.trees ?? DEFAULT_TREES;
  const [{ trees, validation }] = validationSets;
  const predictionCount = trees.reduce((sum, { positions }) => sum + positions.length, 0);
  const fewer = listGeometricCounts(maxTrees, 1.3).filter(
    (count) => count < Math.min(predictionCount / validation.length, maxTrees),
  );
  const counts = [...(fixesTreeCount(plan) ? [] : fewer), maxTrees];
  const alphas = [Infinity];
  for (let alpha = 0.25; alpha * Math.min(rows.length, 1 / MIN_SPLIT_SHARE) > 0.5; alpha /= 2) alphas.push(alpha);
  return [...alphas, UNPRUNED].map((alpha) => {
    const leaves = grown.map(({ effectiveAlphas }) => countLeavesAt(effectiveAlphas, [alpha])[0]);
    const staged = validationSets.map((set, at) =>
      accumulators[at].predictStaged(
        set.trees.map((tree) => predictWithTree(tree, alpha)),
        counts,
      ),
    );
    return counts.map((count, stage) => ({
      alpha,
      count,
      leaves: sumCounts(leaves.slice(0, count)),
      ...combineFolds(scorers.flatMap((setScorers, set) => setScorers.map((scorer) => scorer(staged[set][stage])))),
      build: () => assemble(data.classes, forest, grown.slice(0, count), alpha),
    }));
  });
}

/** A random sample of up to `maxRows` of `rows`, in no order. */
function sampleRows(rows: Int32Array, maxRows: number, seed: number): Int32Array {
  return shuffle(rows.slice(), seededRandom(seed)).slice(0, maxRows);
}

/** The forest's own validation rows, divided as `folds` divide them. */
function createOobValidationSet(
  { data }: TrainingContext,
  trees: readonly ForestTree[],
  validation: Int32Array,
  folds: readonly Fold[],
): ValidationSet {
  const predicted = findPredictedPositions(trees, validation.length);
  const foldByRow = new Int32Array(data.rows);
  for (const [number, fold] of folds.entries()) for (const row of fold.validation) foldByRow[row] = number;
  const positionsInFold = (_: unknown, fold: number): Int32Array =>
    predicted.filter((position) => foldByRow[validation[position]] === fold);
  return { trees, validation, foldPositions: Array.from({ length: folds.length || 1 }, positionsInFold) };
}

export async function learnForest(
  context: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  features: readonly number[],
): Promise<Fitted> {
  const { data, splitting } = context;
  const forest = createForestParams(context, rows, plan, features);
  const maxTrees = plan.ensemble?.trees ?? DEFAULT_TREES;
  const folds = forest.prunable ? createValidationFolds(context, rows, plan) : [];
  const sized = folds.length > 0 || plan.maxBytes < Infinity;
  const unvalidated = sized && folds.length === 0;
  // In a time series or a group, a row's neighbours are in the bag even when the row is not.
  const outOfBag = splitting.kind === "random" && !splitting.copies && !unvalidated;
  // A forest on fewer than all the rows is only scored and discarded, so it reports nothing.
  const reports = outOfBag && rows.length === data.rows;
  // A row is out of bag for about a third of the trees, so scoring a small forest takes three times its trees.
  const count = sized && outOfBag ? Math.max(maxTrees, Math.min(3 * maxTrees, DEFAULT_TREES)) : maxTrees;
  const maxRows = Math.min(
    sized ? MAX_VALIDATION_ROWS : MAX_REPORTED_ROWS,
    MAX_VALUES / Math.max(count, data.columns.length, 10 * data.classes),
  );
  const validationSize = (sized ? outOfBag || unvalidated : reports) ? Math.ceil(maxRows) : 0;
  const validation = sampleRows(rows, validationSize, plan.seed);
  const growFoldForest = async (fold: Fold): Promise<ValidationSet> => {
    const sampled = sampleRows(fold.validation, Math.ceil(maxRows / folds.length), plan.seed);
    const trees = await growTrees(
      context,
      forest,
      { ...fold, validation: sampled },
      Math.min(maxTrees, TREES_PER_FOLD),
      false,
    );
    return { trees, validation: sampled, foldPositions: [allRows(sampled.length)] };
  };
  // Trees that will not be pruned are unpacked while the others grow.
  const unpruned: Tree[] = [];
  const factory = createNodeFactory(data.classes, forest);
  const unpackUnpruned = ({ tree }: ForestTree, number: number): void => {
    if (!sized) unpruned[number] = constrainWholeLeaves(unpack(tree, factory), plan.params.constraints);
  };
  const [grown, foldSets] = await Promise.all([
    growTrees(context, forest, { train: rows, validation }, count, outOfBag, unpackUnpruned),
    Promise.all(outOfBag ? [] : folds.map(growFoldForest)),
  ]);
  const validationSets = (): ValidationSet[] =>
    foldSets.length > 0 ? foldSets : [createOobValidationSet(context, grown, validation, folds)];
  const size = sized
    ? chooseEnsembleSize(
        context,
        plan,
        validateCandidates(context, rows, plan, forest, grown, validationSets()),
        !unvalidated,
      )
    : undefined;
  const { alpha, count: kept = maxTrees } = size?.chosen ?? {};
  const fitted = size?.chosen.build() ?? { trees: unpruned, ensemble: createEnsemble(data.classes, forest, grown) };
  const grownForest = { forest, grown, validation, count: kept, alpha };
  // Out-of-bag rows are scored before leaves are pooled, which is not the score of a monotone forest.
  const oobScore = reports && !plan.params.constraints ? describeOobScore(context, plan, grownForest) : [];
  return {
    ...fitted,
    sizes: size?.sizes,
    importances:
      reports && sized ? measureOobImportance(context, plan, grownForest, featuresTested(fitted)) : undefined,
    notices: [...sizingNotices(plan, folds), ...oobScore],
  };
}
