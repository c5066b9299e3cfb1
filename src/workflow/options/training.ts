import * as v from "valibot";
import { METRIC_NAMES } from "../../metrics/metric.ts";
import { choice, numberFrom, type OptionsOf, option, toggle, wholeNumber } from "./declare.ts";
import { evaluateOptions } from "./evaluate.ts";

const positive = v.pipe(v.number(), v.gtValue(0), v.finite());
const share = v.pipe(v.number(), v.gtValue(0), v.maxValue(1));

export const growingOptions = {
  criterion: choice(
    ["gini", "entropy", "gain-ratio", "mse", "mae"],
    "what a split makes less (default: gini, or mse for a value)",
  ),
  minLeaf: option(wholeNumber(1), "N", "the fewest rows in a leaf (default: 1)"),
  minSplit: option(wholeNumber(2), "N", "the fewest rows in a node that is split (default: 2)"),
  minGain: option(
    numberFrom(0),
    "X",
    "the least fall in the whole tree's impurity that a split must give (default: 0)",
  ),
  classWeight: option(
    v.union([v.picklist(["balanced", "none"]), v.record(v.string(), numberFrom(1e-9, 1e9))]),
    "balanced|LABEL=W",
    "make every label weigh the same, or weigh the rows of one; may repeat",
  ),
  categories: choice(["sets", "multiway"], "split categories into two sets, or branch once for each (default: sets)"),
  missing: choice(
    ["learn", "impute"],
    "learn a side for missing values, or treat them as the median or mode (default: learn)",
  ),
  step: option(v.record(v.string(), positive), "COL=X", "keep a column's thresholds on multiples of X; may repeat"),
  cuts: option(
    v.record(v.string(), v.array(v.pipe(v.number(), v.finite()))),
    "COL=A,B",
    "the only thresholds that a column may have; may repeat",
  ),
  seed: option(wholeNumber(0, 0x7fffffff), "N", "the seed of folds, searches and samples (default: 0)"),
};

export const budgetOptions = {
  maxDepth: option(
    wholeNumber(0),
    "N",
    "the most splits on the way to an answer, in each tree (default: none; 6 for boosting)",
  ),
  maxLeaves: option(wholeNumber(1), "N", "the most leaves in a tree"),
  maxColumns: option(wholeNumber(1), "N", "the most columns that the model reads"),
  maxBytes: option(wholeNumber(1), "N", "the most bytes of each output: of source, or for C of flash on --chip"),
  effort: option(
    numberFrom(0, 1000),
    "N",
    "how long to search for the best tree in a budget; 0 is plain greedy CART (default: 1)",
  ),
};

export const scoringOptions = {
  prune: option(
    v.union([v.picklist(["cv", "holdout", "none"]), numberFrom(0)]),
    "cv|holdout|none|ALPHA",
    "choose the size by cross-validation, prune on a hold-out, keep every split, or prune at this alpha (default: cv)",
  ),
  cv: option(wholeNumber(2, 1000), "K", "the number of folds (default: 5)"),
  test: option(
    v.union([v.picklist(["none"]), v.pipe(v.number(), v.gtValue(0), v.ltValue(1)), v.string()]),
    "FILE|FRACTION|none",
    "the rows to score on (default: a fifth, or nested cross-validation under 1,000 rows)",
  ),
  split: choice(["random", "blocks"], "hold out rows at random, or in runs of neighbours (default: blocks for a log)"),
  metric: choice(METRIC_NAMES, "what to choose by, and to report (default: accuracy, or r2 for a value)"),
  positive: evaluateOptions.positive,
  grid: option(
    v.record(v.string(), v.array(v.union([v.number(), v.string()]))),
    "OPTION=A,B",
    "values of an option to choose among by cross-validation, such as max-depth=3,5,none; may repeat",
  ),
  threshold: option(
    v.record(v.string(), v.union([numberFrom(0, 1), v.string()])),
    "LABEL=P|METRIC|recall:R",
    "answer LABEL from probability P up, or from the one that is best for a metric or reaches a recall",
  ),
  path: toggle("list the greedy tree's whole cost-complexity path"),
};

export const ensembleOptions = {
  ensemble: choice(["forest", "boost"], "train a random forest or boosted trees, in place of one tree"),
  trees: option(
    wholeNumber(1, 100_000),
    "N",
    "the most trees in a forest, or rounds of boosting (default: 100; boosting that validation stops, 1,000)",
  ),
  vote: choice(
    ["soft", "hard"],
    "whether a forest averages its trees' class shares, or counts their votes (default: soft)",
  ),
  learningRate: option(share, "X", "the share of each boosted tree that is kept (default: 0.3)"),
  l1: option(numberFrom(0), "X", "boosting's penalty on the size of leaves (default: 0)"),
  l2: option(numberFrom(0), "X", "boosting's penalty on the square of leaves (default: 1)"),
  rowSample: option(share, "SHARE", "the share of the rows that each tree is grown on (default: 1)"),
  columnSample: option(
    share,
    "SHARE",
    "the share of the columns that a forest's split, or a boosted tree, chooses from (default: for a forest the square root of their number, or half for a value; for boosting, 1)",
  ),
};

export const retrainingOptions = {
  from: option(v.string(), "OLD", "a model to keep to, wherever the data gives no real evidence against it"),
};

export const trainingOptions = {
  ...growingOptions,
  ...budgetOptions,
  ...scoringOptions,
  ...ensembleOptions,
  ...retrainingOptions,
};

export type TrainingOptions = OptionsOf<typeof trainingOptions>;
