// The options of `train` that shape the model, in the groups that its help shows.

import * as v from "valibot";
import { METRIC_NAMES, METRICS, type MetricName } from "../../metrics/metric.ts";
import { MAX_WINDOW } from "../../model/stream/statistics.ts";
import { MAX_TERMS } from "../../model/sums.ts";
import { CRITERION_TASKS, type CriterionName } from "../../train/criteria/create.ts";
import type { TrainingStages } from "../train/stages.ts";
import { choice, numberFrom, type OptionsOf, option, repeated, requiring, toggle, wholeNumber } from "./declare.ts";
import { evaluateOptions } from "./evaluate.ts";
import { recordingOption } from "./reading.ts";
import { byValue, notWith, onlyFor, onlyIf, onlyWith, type Requirement, unlessGiven } from "./requirements.ts";

export const CRITERION_NAMES = Object.keys(CRITERION_TASKS) as readonly CriterionName[];
export const CATEGORY_SPLITS = ["sets", "multiway"] as const;

const DEFAULT_EFFORT = 1;
const SEEN_FOLDS = "the old tree may have seen the rows of every fold";

const positive = v.pipe(v.number(), v.gtValue(0), v.finite());
const percentage = v.pipe(v.string(), v.regex(/^(\d\d?(\.\d+)?|\.\d+)%$/));
const fraction = v.pipe(v.number(), v.gtValue(0), v.maxValue(1));

export const criterionFitsTask = byValue((criterion: CriterionName) => onlyFor(CRITERION_TASKS[criterion]));
export const metricFitsTask = byValue((metric: MetricName) => onlyFor(METRICS[metric].task));

const forEnsembles = onlyWith("ensemble", { values: ["forest", "boost"] });
const forForests = onlyWith("ensemble", { values: ["forest"] });
const forBoosting = onlyWith("ensemble", { values: ["boost"] });
const notForBoosting = notWith("ensemble", { values: ["boost", "auto"] });
const forOneTree = notWith("ensemble", { values: ["forest", "boost"] });
const notForMulticlassBoosting = onlyIf(
  "classes",
  (classes, { ensemble }) => classes <= 2 || (ensemble !== "boost" && ensemble !== "auto"),
  "does not apply to --ensemble boost or auto with more than two classes",
  "Favour a label with --class-weight, or give --ensemble forest.",
);

/** The option acts on only one stage of training, which the other options may leave out. */
function onlyInStage(stage: keyof TrainingStages, reason: string, remedy = "Leave it out."): Requirement {
  return onlyIf("stages", (stages) => stages[stage], `does nothing here: ${reason}`, remedy);
}

const MONOTONE_CONFLICTS = [
  onlyIf(
    "classes",
    (classes) => classes <= 2,
    "is for regression or binary classification",
    "For labels that are ordered numbers, give --task regression.",
  ),
  notWith("window", { reason: "a window's statistics may rise or fall with a sample" }),
  onlyIf("takesSamples", (takes) => !takes, "does not apply to a stream"),
];

export const growingOptions = {
  criterion: choice(
    CRITERION_NAMES,
    "the impurity measure that splits minimise (default: gini, or mse for regression)",
    {
      tunable: true,
      applies: [notForBoosting, criterionFitsTask],
    },
  ),
  minLeaf: option(
    v.union([wholeNumber(1), percentage]),
    "N|P%",
    "the minimum number of rows in a leaf, or a percentage of the table",
    { default: 1, tunable: true },
  ),
  minSplit: option(wholeNumber(2), "N", "the minimum number of rows needed to split a node", {
    default: 2,
    tunable: true,
  }),
  minGain: option(numberFrom(0), "X", "the minimum weighted impurity decrease needed to split a node", {
    default: 0,
    tunable: true,
  }),
  classWeight: option(
    v.union([v.picklist(["balanced", "none"]), v.record(v.string(), numberFrom(1e-9, 1e9))]),
    "balanced|LABEL=W",
    "class weights for imbalanced data: balanced, or one class's weight; may repeat",
    { tunable: true, applies: [byValue((weights) => weights !== "none" && onlyFor("classification"))] },
  ),
  categories: choice(CATEGORY_SPLITS, "split categories into two sets, or branch once for each", {
    default: "sets",
    tunable: true,
    applies: [notForBoosting],
  }),
  missing: choice(["learn", "impute"], "learn a side for missing values, or treat them as the median or mode", {
    default: "learn",
    tunable: true,
  }),
  step: option(v.record(v.string(), positive), "COL=X", "keep a column's thresholds on multiples of X; may repeat"),
  cuts: option(
    v.record(v.string(), v.array(v.pipe(v.number(), v.finite()))),
    "COL=A,B",
    "the only thresholds that a column may have; may repeat",
  ),
  monotone: option(
    v.record(v.string(), v.picklist(["up", "down"])),
    "COL=up|down",
    "a monotonic constraint on the predicted value, or on the probability of the --positive or second class; may repeat",
    {
      applies: MONOTONE_CONFLICTS.map((conflict) =>
        byValue((columns: object) => Object.keys(columns).length > 0 && conflict),
      ),
    },
  ),
  seed: option(wholeNumber(0, 0x7fffffff), "N", "the random seed for folds, searches and sampling", { default: 0 }),
};

const SEARCH_FINDS = { reason: "only the search finds terms" };
const TERMS_CONFLICTS = [
  notWith("ensemble", {
    values: ["forest", "boost"],
    remedy: "--ensemble auto compares them with a tree that has terms.",
  }),
  notWith("window", { reason: "a stream's trees test its statistics alone" }),
  onlyIf("takesSamples", (takes) => !takes, "does not apply to a stream"),
  notWith("monotone", { reason: "a sum or a linear leaf may rise or fall with a column" }),
  notWith("effort", { ...SEARCH_FINDS, values: [0] }),
  notWith("criterion", { ...SEARCH_FINDS, values: ["gain-ratio"] }),
  notWith("categories", { ...SEARCH_FINDS, values: ["multiway"] }),
];

export const budgetOptions = {
  maxDepth: option(wholeNumber(0), "N", "the maximum depth of each tree (default: none; 6 for boosting)", {
    tunable: true,
  }),
  maxLeaves: option(wholeNumber(1), "N", "the maximum number of leaves in a tree", { tunable: true }),
  maxColumns: option(wholeNumber(1), "N", "the maximum number of input columns that the model reads", {
    tunable: true,
  }),
  maxBytes: option(wholeNumber(1), "N", "the maximum size of each output: source bytes, or for C, flash on --chip", {
    applies: [
      onlyIf(
        "countsBytes",
        Boolean,
        "limits generated code, and none whose bytes can be counted is to be written",
        "Add an output such as --out model.h or --out model.es5.js.",
      ),
    ],
  }),
  terms: option(
    wholeNumber(1, MAX_TERMS),
    "N",
    "the maximum number of features in an oblique split (a weighted sum) or a linear regression leaf",
    {
      default: 1,
      applies: TERMS_CONFLICTS.map((conflict) => byValue((terms: number) => terms > 1 && conflict)),
    },
  ),
  effort: option(numberFrom(0, 1000), "N", "how long to search for the best tree in a budget; 0 is plain greedy CART", {
    default: DEFAULT_EFFORT,
    applies: [
      byValue((effort) => effort > 0 && forOneTree),
      // With no search, 0 and the default still differ in whether splits on sets of categories are penalised.
      byValue(
        (effort) =>
          effort !== 0 &&
          effort !== DEFAULT_EFFORT &&
          onlyInStage("search", "there is no budget to search in", "Give --max-depth, --max-leaves or --max-bytes."),
      ),
    ],
  }),
};

export const scoringOptions = {
  prune: option(
    v.union([v.picklist(["cv", "holdout", "none"]), numberFrom(0)]),
    "cv|holdout|none|ALPHA",
    "choose the size by cross-validation, prune on a hold-out, keep every split, or prune at this alpha",
    {
      default: "cv",
      tunable: true,
      applies: [
        byValue(
          (prune) =>
            prune !== "cv" &&
            prune !== "none" &&
            notWith("ensemble", {
              reason: "it is for a single tree",
              remedy: "An ensemble takes --prune cv or --prune none.",
            }),
        ),
        byValue(
          (prune) =>
            prune === "none" && notWith("ensemble", { values: ["auto"], reason: "validation chooses the model" }),
        ),
      ],
    },
  ),
  cv: option(wholeNumber(2, 1000), "K", "the number of cross-validation folds", {
    default: 5,
    applies: [onlyInStage("crossValidation", "nothing is cross-validated")],
  }),
  test: option(
    v.union([v.picklist(["none"]), v.pipe(v.number(), v.gtValue(0), v.ltValue(1)), v.string()]),
    "FILE|FRACTION|none",
    "the test set: a file, or a fraction to hold out (default: a fifth, or nested cross-validation under 1,000 rows)",
    {
      applies: [
        byValue(
          (test) =>
            typeof test === "number" &&
            notWith("from", {
              reason: "a held-out fraction gives a biased score, since the old tree may have seen them",
              remedy: "Give --test a file of rows that are new to both trees.",
            }),
        ),
      ],
    },
  ),
  split: choice(
    ["random", "blocks"],
    "hold out rows at random, or in contiguous blocks (default: blocks for a time series)",
    {
      applies: [
        notWith("group", { reason: "both say which rows are held out", remedy: "Give only one." }),
        onlyInStage("holdOut", "none of the table's rows are held out"),
      ],
    },
  ),
  metric: choice(METRIC_NAMES, "the metric to tune by and report (default: accuracy, or r2 for regression)", {
    applies: [metricFitsTask, onlyInStage("scoring", "nothing is scored or chosen by a score")],
  }),
  minScore: option(
    v.pipe(v.number(), v.finite()),
    "X",
    "exit with 1 and write nothing if the test score is worse than X (higher, for an error metric)",
    { applies: [unlessGiven("from", notWith("test", { values: ["none"], reason: "there is no score to judge" }))] },
  ),
  positive: evaluateOptions.positive,
  grid: option(
    v.record(v.string(), v.array(v.union([v.number(), v.string()]))),
    "OPTION=A,B",
    "grid search: values of an option to cross-validate, such as max-depth=3,5,none or max-depth=1..10; may repeat",
    { applies: [notWith("from", { reason: SEEN_FOLDS, remedy: "Give the options that the grid chose before." })] },
  ),
  threshold: option(
    v.record(v.string(), v.union([numberFrom(0, 1), v.string()])),
    "LABEL=P|METRIC|recall:R",
    "the decision threshold for LABEL: a probability, or tuned for a metric or a minimum recall",
    {
      applies: [
        byValue((thresholds) => Object.keys(thresholds).length > 0 && onlyFor("classification")),
        byValue((thresholds) => Object.keys(thresholds).length > 0 && notForMulticlassBoosting),
        byValue(
          (thresholds) =>
            Object.values(thresholds).some((goal) => typeof goal === "string") &&
            notWith("from", { reason: SEEN_FOLDS, remedy: "Give it the probability that was chosen before." }),
        ),
        byValue(
          (thresholds) =>
            Object.values(thresholds).some((goal) => typeof goal === "string") &&
            notWith("ensemble", {
              values: ["auto"],
              reason: "each kind of model would need its own threshold",
              remedy: "Give a probability, or name the kind.",
            }),
        ),
      ],
    },
  ),
  path: toggle("list the greedy tree's whole cost-complexity path, with cross-validated scores", {
    applies: [notWith("ensemble")],
  }),
};

export const ensembleOptions = {
  ensemble: choice(
    ["forest", "boost", "auto"],
    "train a random forest or boosted trees in place of one tree, or whichever is best in --max-bytes",
    {
      applies: [
        byValue(
          (kind) =>
            kind === "auto" &&
            onlyWith("maxBytes", {
              reason: "it chooses the best model of a size",
              remedy: "With no limit on size, give --ensemble boost.",
            }),
        ),
      ],
    },
  ),
  trees: option(
    wholeNumber(1, 100_000),
    "N",
    "the maximum number of trees in a forest, or of boosting rounds (default: 100; 1,000 for boosting with early stopping)",
    { tunable: true, applies: [forEnsembles] },
  ),
  vote: choice(["soft", "hard"], "whether a forest averages its trees' class probabilities, or counts their votes", {
    default: "soft",
    tunable: true,
    applies: [forForests, onlyFor("classification")],
  }),
  learningRate: option(fraction, "X", "the factor that scales each boosted tree", {
    default: 0.3,
    tunable: true,
    applies: [forBoosting],
  }),
  l1: option(numberFrom(0), "X", "L1 regularisation of boosted leaf values", {
    default: 0,
    tunable: true,
    applies: [forBoosting],
  }),
  l2: option(numberFrom(0), "X", "L2 regularisation of boosted leaf values", {
    default: 1,
    tunable: true,
    applies: [forBoosting],
  }),
  rowSample: option(fraction, "FRACTION", "the fraction of the rows that each tree is grown on", {
    default: 1,
    tunable: true,
    applies: [forEnsembles],
  }),
  columnSample: option(
    fraction,
    "FRACTION",
    "the fraction of the features that a forest's split, or a boosted tree, chooses from (default: for a forest the square root of their number, or half for regression; for boosting, 1)",
    { tunable: true, applies: [forEnsembles] },
  ),
};

const forWindows = unlessGiven("from", onlyWith("window"));

export const streamOptions = {
  window: option(
    wholeNumber(2, MAX_WINDOW),
    "N",
    "predict from the last N samples of a recording, where each row is a sample",
    {
      applies: [notWith("split", { reason: "neighbouring windows share samples" })],
    },
  ),
  hop: option(
    wholeNumber(1, MAX_WINDOW),
    "N",
    "the samples between predictions: the window, a half or a quarter (default: half)",
    {
      applies: [onlyWith("window")],
    },
  ),
  recording: requiring(recordingOption, forWindows),
  maxRam: option(
    wholeNumber(1),
    "N",
    "the maximum RAM, in bytes, for the stream's state in C (default: 48 or more for a pruned tree, by its channels)",
    {
      applies: [forWindows, onlyIf("model", ({ stream }) => stream !== undefined, "is for a model of windows")],
    },
  ),
};

export const ruleOptions = {
  rule: requiring(
    repeated("RULE", "a fixed rule that overrides the trees, such as 'temp > 90 -> alarm'; may repeat"),
    notWith("window", { reason: "a rule tests a single row" }),
  ),
};

export const retrainingOptions = {
  from: option(v.string(), "OLD", "retrain this model, changing only what the data gives real evidence against", {
    applies: [notWith("ensemble")],
  }),
};

export const trainingOptions = {
  ...growingOptions,
  ...budgetOptions,
  ...scoringOptions,
  ...ensembleOptions,
  ...streamOptions,
  ...ruleOptions,
  ...retrainingOptions,
};

export type TrainingOptions = OptionsOf<typeof trainingOptions>;
