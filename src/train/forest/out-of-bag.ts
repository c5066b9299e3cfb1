// A forest's out-of-bag score and out-of-bag permutation importance.

import { METRICS } from "../../metrics/metric.ts";
import { gather } from "../../metrics/outcomes.ts";
import { measurePermutationImportance, type PermutationScorer } from "../../metrics/permutation.ts";
import { metricTitle, scoreText } from "../../metrics/wording.ts";
import { descend } from "../../model/flat.ts";
import type { Training } from "../../model/model.ts";
import { seededRandom, shuffle } from "../../random.ts";
import { counted } from "../../text.ts";
import { buildRowBlock, fillFeature } from "../columns/training-data.ts";
import { createScorer } from "../ensemble/scorer.ts";
import type { Plan, TrainingContext } from "../plan.ts";
import { UNPRUNED } from "../prune/alphas.ts";
import { sumGainsByFeature } from "../tree/packed.ts";
import type { ForestParams, ForestTree } from "./bagging.ts";
import {
  findPredictedPositions,
  mapToPrunedLeaves,
  OobAccumulator,
  predictWithTree,
  type TreePredictions,
} from "./oob-predictions.ts";

/** Columns are permuted over at most this many rows, and only this many columns are: the ones with the most gain. */
const MAX_PERMUTED_ROWS = 4000;
const MAX_PERMUTED_COLUMNS = 24;

/** The unpruned trees, their validation rows (in no order), and the size that was chosen. */
export interface GrownForest {
  readonly forest: ForestParams;
  readonly grown: readonly ForestTree[];
  readonly validation: Int32Array;
  readonly count: number;
  /** If the trees were pruned. */
  readonly alpha?: number;
}

/** Scores trees' predictions on the validation rows at `positions`. */
function createOobScorer(
  { data }: TrainingContext,
  { tuning }: Plan,
  { forest, validation, count }: GrownForest,
  positions: Int32Array,
): (trees: readonly TreePredictions[]) => number {
  const accumulator = new OobAccumulator(
    gather(data.targets, validation),
    data.classes,
    forest,
    METRICS[tuning.metric].needsProbabilities,
  );
  const scorer = createScorer(data, data.weights, validation, positions, { ...tuning, labelWeights: undefined });
  return (trees) => scorer(accumulator.predictStaged(trees, [count])[0]).score;
}

export function describeOobScore(context: TrainingContext, plan: Plan, grownForest: GrownForest): string[] {
  const { grown, validation, alpha } = grownForest;
  const positions = findPredictedPositions(grown, validation.length);
  const scoreTrees = createOobScorer(context, plan, grownForest, positions);
  const score = scoreTrees(grown.map((tree) => predictWithTree(tree, alpha)));
  if (Number.isNaN(score)) return [];
  const { metric } = plan.tuning;
  const rows = counted(positions.length, "row");
  const caveat = alpha === undefined ? "" : " Those rows chose its size, so that is a tuning score.";
  return [`Out of bag, the forest's ${metricTitle(metric)} is ${scoreText(metric, score)} on ${rows}.${caveat}`];
}

/** How much the out-of-bag score of the kept trees falls when each column that they `read` is permuted. */
export function measureOobImportance(
  context: TrainingContext,
  plan: Plan,
  grownForest: GrownForest,
  read: readonly number[],
): Training["importances"] {
  const { data, schema } = context;
  const { count, alpha = UNPRUNED } = grownForest;
  const validation = grownForest.validation.subarray(0, MAX_PERMUTED_ROWS);
  const kept = grownForest.grown.slice(0, count);
  const trees = kept.map((each) => ({
    tree: each.tree,
    positions: each.positions.filter((position) => position < validation.length),
    prunedLeaf: mapToPrunedLeaves(each, alpha),
  }));
  const scoreTrees = createOobScorer(
    context,
    plan,
    { ...grownForest, validation },
    findPredictedPositions(trees, validation.length),
  );
  const block = buildRowBlock(data, validation, read);
  const scoreBlock = (): number =>
    scoreTrees(
      trees.map(({ tree, positions, prunedLeaf }) => {
        const leaves = new Int32Array(positions.length);
        descend(tree, block, positions, leaves);
        for (let at = 0; at < leaves.length; at++) leaves[at] = prunedLeaf[leaves[at]];
        return { tree, positions, leaves };
      }),
    );
  const { metric } = plan.tuning;
  const scorer: PermutationScorer = {
    metric,
    baseline: scoreBlock(),
    shuffles: (feature) => [shuffle(validation.slice(), seededRandom(plan.seed, feature))],
    score(feature, order) {
      fillFeature(block, feature, data.columns[feature], order);
      const score = scoreBlock();
      fillFeature(block, feature, data.columns[feature], validation);
      return score;
    },
  };
  const gains = sumGainsByFeature(
    kept.map(({ tree }) => tree),
    data.columns.length,
  );
  const columns = read
    .toSorted((a, b) => gains[b] - gains[a])
    .slice(0, MAX_PERMUTED_COLUMNS)
    .map((feature) => ({
      column: schema.features[feature].name,
      loss: Number(measurePermutationImportance(feature, scorer).loss.toPrecision(4)),
    }))
    .sort((a, b) => b.loss - a.loss);
  return columns.length > 0 && !Number.isNaN(scorer.baseline) ? { metric, columns } : undefined;
}
