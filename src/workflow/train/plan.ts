// Turns checked training options into the trainer's plans: names become indices, and defaults are filled in.

import type { Dataset } from "../../data/dataset.ts";
import { EspalierError, quote, suggest } from "../../error.ts";
import { METRICS, type MetricName } from "../../metrics/metric.ts";
import type { Model, Stream } from "../../model/model.ts";
import { positiveIndex } from "../../review/evaluation.ts";
import type { ThresholdGrid } from "../../train/columns/training-data.ts";
import type { DecisionGoal, Plan, Scoring } from "../../train/plan.ts";
import type { DecisionThreshold } from "../../train/tree/leaves.ts";
import { type TreeParams, textbookParams } from "../../train/tree/params.ts";
import { findLabel, positiveLabel } from "../evaluate.ts";
import { withDefaults } from "../options/declare.ts";
import type { CodeOptions } from "../options/output.ts";
import { type TrainingOptions, trainingOptions } from "../options/training.ts";

type PlanOptions = TrainingOptions & Pick<CodeOptions, "probabilities">;

export function taskOf({ target }: Dataset): Model["task"] {
  return target.labels.length > 0 ? "classification" : "regression";
}

function labelIndex({ target }: Dataset, given: string): number {
  return target.labels.indexOf(findLabel(target.labels, given));
}

function classWeightOf(dataset: Dataset, { classWeight = "none" }: TrainingOptions): TreeParams["classWeight"] {
  if (classWeight === "none") return undefined;
  if (classWeight === "balanced") return classWeight;
  const factors = dataset.target.labels.map(() => 1);
  for (const [label, factor] of Object.entries(classWeight)) factors[labelIndex(dataset, label)] = factor;
  return factors;
}

/** A number of rows, or a percentage of them rounded up. */
function rowsIn({ rows }: Dataset, amount: number | string): number {
  if (typeof amount === "number") return amount;
  // In binary, 1.1% of 1,000 is a little over 11.
  return Math.max(1, Math.ceil(Number(((Number.parseFloat(amount) * rows) / 100).toPrecision(12))));
}

function thresholdOf(
  dataset: Dataset,
  { threshold = {} }: TrainingOptions,
): { decision?: DecisionThreshold; goal?: DecisionGoal } {
  const entries = Object.entries(threshold);
  if (entries.length === 0) return {};
  if (entries.length > 1)
    throw new EspalierError("--threshold takes one label.", { remedy: "--class-weight can favour several." });
  const [[name, value]] = entries;
  const label = labelIndex(dataset, name);
  if (typeof value === "number") return { decision: { label, share: value } };
  const recall = Number(/^recall:(.+)$/.exec(value)?.[1]);
  if (recall > 0 && recall <= 1) return { goal: { label, recall } };
  const metric = (["f1", "accuracy", "balanced-accuracy", "precision"] as const).find((each) => each === value);
  if (metric) return { goal: { label, metric } };
  throw new EspalierError(`--threshold cannot be chosen for ${quote(value)}.`, {
    remedy:
      "Give a probability such as 0.3, a least recall such as recall:0.9, or f1, precision, accuracy or balanced-accuracy.",
  });
}

/** What the summary reports: `--metric`, or else what the other options show the user to care about. */
export function reportedScoring(dataset: Dataset, options: TrainingOptions): Scoring {
  const { decision, goal } = thresholdOf(dataset, options);
  const named = positiveLabel(dataset, options);
  const positive = named === undefined ? (decision ?? goal)?.label : dataset.target.labels.indexOf(named);
  const leansToRare = decision || goal || (options.classWeight ?? "none") !== "none";
  let metric: MetricName = leansToRare ? "balanced-accuracy" : "accuracy";
  if (goal && "metric" in goal) metric = goal.metric;
  if (taskOf(dataset) === "regression") metric = options.criterion === "mae" ? "mae" : "r2";
  return { metric: options.metric ?? metric, positive: positive ?? positiveIndex(dataset) };
}

/** What validation chooses by. Plain accuracy would prune away just what weights and thresholds were given to keep. */
function tuningScoring(
  dataset: Dataset,
  options: PlanOptions,
  { classWeight, decision }: TreeParams,
  goal?: DecisionGoal,
): Scoring {
  const reported = reportedScoring(dataset, options);
  // Until its threshold is chosen, a model can be judged only by how it ranks rows.
  if (goal) return METRICS[reported.metric].needsProbabilities ? reported : { ...reported, metric: "auc" };
  const { metric, ensemble, prune = "cv", probabilities } = options;
  // Pruning for accuracy would drop the splits that sort rows by risk and change no label.
  if (probabilities && prune === "cv" && !(metric || ensemble || classWeight || decision))
    return { ...reported, metric: dataset.target.labels.length === 2 ? "auc" : "log-loss" };
  if (metric || options.grid?.classWeight || classWeight === "balanced" || (!classWeight && !decision)) return reported;
  const costOf = (label: number): number =>
    decision ? (label === decision.label ? 1 - decision.share : decision.share) : 1;
  const labelWeights = dataset.target.labels.map((_, label) => (classWeight?.[label] ?? 1) * costOf(label));
  return { ...reported, metric: "accuracy", labelWeights };
}

/** `options` has one grid point's values. `shared` has the options common to all points, which decide the scoring. */
export function planOf(dataset: Dataset, options: TrainingOptions, shared: PlanOptions): Plan {
  const settings = withDefaults(trainingOptions, options);
  const { ensemble: kind, trees, vote, learningRate, l1, l2, rowSample, columnSample } = settings;
  const { decision, goal } = thresholdOf(dataset, options);
  const params: TreeParams = {
    criterion: settings.criterion ?? textbookParams(dataset.target.labels.length).criterion,
    maxDepth: settings.maxDepth ?? Infinity,
    maxLeaves: settings.maxLeaves ?? Infinity,
    minLeaf: rowsIn(dataset, settings.minLeaf),
    minSplit: settings.minSplit,
    minGain: settings.minGain,
    categories: settings.categories,
    missing: settings.missing,
    classWeight: classWeightOf(dataset, options),
    chargeSets: settings.effort > 0,
    decision,
  };
  const judged = shared.grid?.classWeight ? { ...shared, classWeight: "balanced" as const } : shared;
  return {
    params,
    prune: settings.prune,
    folds: settings.cv,
    tuning: tuningScoring(dataset, judged, params, goal),
    seed: settings.seed,
    effort: settings.effort,
    terms: settings.terms,
    maxColumns: settings.maxColumns ?? Infinity,
    maxBytes: settings.maxBytes ?? Infinity,
    maxRam: settings.maxRam ?? Infinity,
    goal,
    ensemble: kind && { kind, trees, vote, learningRate, l1, l2, rowSample, columnSample },
  };
}

/** A single tree's default state: about one 32-bit total for each channel and hop, and at least this many bytes. */
const LEAST_DEFAULT_RAM = 48;

/** Offered every statistic, a tree tests dozens once each: that costs a device cycles, and scores no better. */
export function withStateLimit(plan: Plan, stream: Stream | undefined): Plan {
  const { ensemble, from, prune, maxBytes, maxRam } = plan;
  if (!stream || ensemble || from || prune === "none" || Math.min(maxBytes, maxRam) < Infinity) return plan;
  return { ...plan, maxRam: Math.max(LEAST_DEFAULT_RAM, (4 * stream.channels.length * stream.length) / stream.hop) };
}

/** `--step` and `--cuts`, by column index. */
export function thresholdGrids(
  { columns }: Dataset,
  { step = {}, cuts = {} }: TrainingOptions,
): Map<number, ThresholdGrid> {
  const grids = new Map<number, ThresholdGrid>();
  const names = columns.map((column) => column.name);
  for (const [name, allowed] of [...Object.entries(step), ...Object.entries(cuts)]) {
    const index = names.indexOf(name);
    const flag = typeof allowed === "number" ? "--step" : "--cuts";
    if (index < 0)
      throw new EspalierError(`${flag} names ${quote(name)}, which is not a feature.`, {
        remedy: suggest(name, names),
      });
    if (columns[index].kind !== "number")
      throw new EspalierError(`${flag} is for numbers, and this holds categories.`, { column: name });
    if (grids.has(index))
      throw new EspalierError("--step and --cuts both name it.", { column: name, remedy: "Give it to only one." });
    grids.set(index, typeof allowed === "number" ? allowed : [...new Set(allowed)].sort((a, b) => a - b));
  }
  return grids;
}
