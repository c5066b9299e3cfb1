// The types of the data that pictures and the page are drawn from.

import type { MetricName } from "../metrics/metric.ts";
import type { Model, Tree } from "../model/model.ts";
import type { Evaluation, SortedOutcomes } from "../review/evaluation.ts";
import type { Importance } from "../review/importance.ts";
import type { NodeCounts, Scorable } from "../review/node-counts.ts";
import type { OutlineNode } from "../review/outline.ts";

/** What a picture is drawn from: a model, and how it fares on a table. */
export interface ReportFacts {
  readonly model: Model;
  readonly data: Scorable;
  readonly outcomes: SortedOutcomes;
  readonly evaluation: Evaluation;
  /** The tree to draw, with the rows of `data` at its nodes. */
  readonly tree: Tree;
  readonly tallies: readonly NodeCounts[];
  readonly outline: readonly OutlineNode[];
  /** The names of the columns that in `data` have a missing cell, or a category that the model does not know. */
  readonly gaps: ReadonlySet<string>;
  readonly strangers: ReadonlySet<string>;
}

export interface DeviceCost {
  readonly device: string;
  /** What `bytes` counts, or why the model cannot run there. */
  readonly measure: string;
  readonly bytes?: number;
}

/** What only the page needs. */
export interface PageFacts extends ReportFacts {
  readonly importances: readonly Importance[];
  readonly metric: MetricName;
  /** The training options that were given, as flags. */
  readonly flags: readonly string[];
  readonly costs: readonly DeviceCost[];
  /** Per answer. The mean is 0 when the model does not record where its rows fell. */
  readonly comparisons: { readonly worst: number; readonly mean: number };
  /** ES5 that declares `predict`, and for classes `probabilities` and `labels`. */
  generate(model: Model): Promise<string>;
}
