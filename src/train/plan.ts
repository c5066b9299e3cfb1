// The types that all learners share: the plan that goes in, the context of a run, and the fitted trees that come out.

import type { MetricName } from "../metrics/metric.ts";
import type { Model, Rule, Stream, SumFeature, Training, Tree } from "../model/model.ts";
import type { TrainingData } from "./columns/training-data.ts";
import type { TreeParams } from "./tree/params.ts";
import type { Splitting } from "./validation/folds.ts";
import type { WorkerPool } from "./workers/pool.ts";

/** How predictions are scored. */
export interface Scoring {
  readonly metric: MetricName;
  readonly positive?: number;
  /** A factor on the weight of each label's rows. */
  readonly labelWeights?: readonly number[];
}

/** A decision threshold for validation to choose: the best by a metric, or the highest that reaches a recall. */
export type DecisionGoal = { readonly label: number } & ({ readonly metric: MetricName } | { readonly recall: number });

export interface EnsemblePlan {
  readonly kind: "forest" | "boost" | "auto";
  readonly learningRate: number;
  readonly l1: number;
  readonly l2: number;
  readonly rowSample: number;
  /** Each of these is absent unless the user gave it. */
  readonly trees?: number;
  readonly vote?: "soft" | "hard";
  readonly columnSample?: number;
}

/** All the options that say how a model is fitted. */
export interface Plan {
  readonly params: TreeParams;
  /** A number is the alpha of cost-complexity pruning, as scikit-learn scales it. */
  readonly prune: "cv" | "holdout" | "none" | number;
  readonly folds: number;
  /** What validation chooses by. */
  readonly tuning: Scoring;
  readonly seed: number;
  /** 0 is greedy, and 1 is the default search. */
  readonly effort: number;
  /** The most terms in a split's sum or a linear leaf. 1 is a plain tree. */
  readonly terms: number;
  readonly maxColumns: number;
  readonly maxBytes: number;
  /** The most bytes of a stream's state. */
  readonly maxRam: number;
  readonly goal?: DecisionGoal;
  readonly ensemble?: EnsemblePlan;
  /**
   * For a retrain: the old tree in this data's indices, as it `was` and with its thresholds on their grids; its original
   * leaf count; and whether its options were these.
   */
  readonly from?: { readonly was: Tree; readonly tree: Tree; readonly leaves: number; readonly sameOptions: boolean };
}

/** What every step of one training run shares. The context stays on the main thread. */
export interface TrainingContext {
  readonly data: TrainingData;
  readonly splitting: Splitting;
  readonly pool: WorkerPool;
  /** The model without its rules and its trees. */
  readonly schema: Pick<Model, "task" | "target" | "labels" | "labelSpellings" | "inputs" | "features" | "stream">;
  /** The rules, the inputs that they read, and per row the place of the rule that answers it, or -1. */
  readonly ruled?: { readonly rules: readonly Rule[]; readonly inputs: readonly number[]; readonly places: Int32Array };
  /** With the rules, a model's size in the bytes that `maxBytes` limits. */
  readonly cost?: (model: Model) => number;
  /** A stream's size in the bytes that `maxRam` limits. */
  readonly stateBytes?: (stream: Stream) => number;
}

/** A model's trees, and how they combine. */
export interface FittedTrees extends Pick<Model, "trees" | "ensemble"> {
  /** The features that were found with the trees. They follow the schema's. */
  readonly sums?: readonly SumFeature[];
}

/** A learner's result. */
export interface Fitted extends FittedTrees, Pick<Training, "sizes" | "importances" | "notices"> {
  /** When a search ran: the greedy tree of the same budget. */
  readonly greedy?: Tree;
  /** The shrinkage of a single tree's leaves. */
  readonly shrinkage?: number;
}

export type LearnFunction = (context: TrainingContext, rows: Int32Array, plan: Plan) => Promise<Fitted>;

export function modelOf({ schema }: Pick<TrainingContext, "schema">, { trees, ensemble, sums }: FittedTrees): Model {
  return { ...schema, ...(sums && { features: [...schema.features, ...sums] }), trees, ...(ensemble && { ensemble }) };
}

/** `modelOf` gives what a learner works on: the trees alone. This puts the rules before them. */
export function withRules({ ruled }: TrainingContext, model: Model): Model {
  return ruled ? { ...model, rules: ruled.rules } : model;
}

/** The work of growing one tree on `rows`, in the units of `WorkerPool.run`. */
export function estimateGrowWork({ columns }: TrainingData, rows: Int32Array, { maxDepth }: TreeParams): number {
  return (rows.length * columns.length * Math.min(maxDepth + 1, 16)) / 16;
}
