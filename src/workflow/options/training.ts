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
    "is for a value or for two labels",
    "For labels that are ordered numbers, give --task regression.",
  ),
  notWith("window", { reason: "a window's statistics may rise or fall with a sample" }),
  onlyIf("takesSamples", (takes) => !takes, "does not apply to a stream"),
];

export const growingOptions = {
  criterion: choice(CRITERION_NAMES, "what a split makes less (default: gini, or mse for a value)", {
    tunable: true,
    applies: [notForBoosting, criterionFitsTask],
  }),
  minLeaf: option(
    v.union([wholeNumber(1), percentage]),
    "N|P%",
    "the fewest rows in a leaf, as a number or a share of the table",
    { default: 1, tunable: true },
  ),
  minSplit: option(wholeNumber(2), "N", "the fewest rows in a node that is split", { default: 2, tunable: true }),
  minGain: option(numberFrom(0), "X", "the least fall in the whole tree's impurity that a split must give", {
    default: 0,
    tunable: true,
  }),
  classWeight: option(
    v.union([v.picklist(["balanced", "none"]), v.record(v.string(), numberFrom(1e-9, 1e9))]),
    "balanced|LABEL=W",
    "make every label weigh the same, or weigh the rows of one; may repeat",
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
    "the value, or the probability of the --positive or second label, may only rise or only fall with a column; may repeat",
    {
      applies: MONOTONE_CONFLICTS.map((conflict) =>
        byValue((columns: object) => Object.keys(columns).length > 0 && conflict),
      ),
    },
  ),
  seed: option(wholeNumber(0, 0x7fffffff), "N", "the seed of folds, searches and samples", { default: 0 }),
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
  maxDepth: option(
    wholeNumber(0),
    "N",
    "the most splits on the way to an answer, in each tree (default: none; 6 for boosting)",
    { tunable: true },
  ),
  maxLeaves: option(wholeNumber(1), "N", "the most leaves in a tree", { tunable: true }),
  maxColumns: option(wholeNumber(1), "N", "the most columns that the model reads", { tunable: true }),
  maxBytes: option(wholeNumber(1), "N", "the most bytes of each output: of source, or for C of flash on --chip", {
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
    "the most columns in a split's weighted sum, or in a regression leaf's linear formula",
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
  cv: option(wholeNumber(2, 1000), "K", "the number of folds", {
    default: 5,
    applies: [onlyInStage("crossValidation", "nothing is cross-validated")],
  }),
  test: option(
    v.union([v.picklist(["none"]), v.pipe(v.number(), v.gtValue(0), v.ltValue(1)), v.string()]),
    "FILE|FRACTION|none",
    "the rows to score on (default: a fifth, or nested cross-validation under 1,000 rows)",
    {
      applies: [
        byValue(
          (test) =>
            typeof test === "number" &&
            notWith("from", {
              reason: "a share of the rows gives no honest score, since the old tree may have seen them",
              remedy: "Give --test a file of rows that are new to both trees.",
            }),
        ),
      ],
    },
  ),
  split: choice(["random", "blocks"], "hold out rows at random, or in runs of neighbours (default: blocks for a log)", {
    applies: [
      notWith("group", { reason: "both say which rows are held out", remedy: "Give only one." }),
      onlyInStage("holdOut", "none of the table's rows are held out"),
    ],
  }),
  metric: choice(METRIC_NAMES, "what to choose by, and to report (default: accuracy, or r2 for a value)", {
    applies: [metricFitsTask, onlyInStage("scoring", "nothing is scored or chosen by a score")],
  }),
  minScore: option(
    v.pipe(v.number(), v.finite()),
    "X",
    "exit with 1 and write nothing if the score is worse: lower, or for an error higher",
    { applies: [unlessGiven("from", notWith("test", { values: ["none"], reason: "there is no score to judge" }))] },
  ),
  positive: evaluateOptions.positive,
  grid: option(
    v.record(v.string(), v.array(v.union([v.number(), v.string()]))),
    "OPTION=A,B",
    "values of an option to choose among by cross-validation, such as max-depth=3,5,none or max-depth=1..10; may repeat",
    { applies: [notWith("from", { reason: SEEN_FOLDS, remedy: "Give the options that the grid chose before." })] },
  ),
  threshold: option(
    v.record(v.string(), v.union([numberFrom(0, 1), v.string()])),
    "LABEL=P|METRIC|recall:R",
    "answer LABEL from probability P up, or from the one that is best for a metric or reaches a recall",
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
    "the most trees in a forest, or rounds of boosting (default: 100; boosting that validation stops, 1,000)",
    { tunable: true, applies: [forEnsembles] },
  ),
  vote: choice(["soft", "hard"], "whether a forest averages its trees' class shares, or counts their votes", {
    default: "soft",
    tunable: true,
    applies: [forForests, onlyFor("classification")],
  }),
  learningRate: option(fraction, "X", "the share of each boosted tree that is kept", {
    default: 0.3,
    tunable: true,
    applies: [forBoosting],
  }),
  l1: option(numberFrom(0), "X", "boosting's penalty on the size of leaves", {
    default: 0,
    tunable: true,
    applies: [forBoosting],
  }),
  l2: option(numberFrom(0), "X", "boosting's penalty on the square of leaves", {
    default: 1,
    tunable: true,
    applies: [forBoosting],
  }),
  rowSample: option(fraction, "SHARE", "the share of the rows that each tree is grown on", {
    default: 1,
    tunable: true,
    applies: [forEnsembles],
  }),
  columnSample: option(
    fraction,
    "SHARE",
    "the share of the columns that a forest's split, or a boosted tree, chooses from (default: for a forest the square root of their number, or half for a value; for boosting, 1)",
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
    "the samples from one answer to the next: the window, a half or a quarter (default: half)",
    {
      applies: [onlyWith("window")],
    },
  ),
  recording: requiring(recordingOption, forWindows),
  maxRam: option(
    wholeNumber(1),
    "N",
    "the most bytes of state that the stream keeps in C (default: 48 or more for a pruned tree, by its channels)",
    {
      applies: [forWindows, onlyIf("model", ({ stream }) => stream !== undefined, "is for a model of windows")],
    },
  ),
};

export const ruleOptions = {
  rule: requiring(
    repeated("RULE", "an answer that holds whatever the data says, such as 'temp > 90 -> alarm'; may repeat"),
    notWith("window", { reason: "a rule tests a single row" }),
  ),
};

export const retrainingOptions = {
  from: option(v.string(), "OLD", "a model to keep to, wherever the data gives no real evidence against it", {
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
