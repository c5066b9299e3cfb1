// The types of the data that pictures and the page are drawn from.

import type { MetricName } from "../metrics/metric.ts";
import type { Label, Model, Tree } from "../model/model.ts";
import type { Evaluation, SortedOutcomes } from "../review/evaluation.ts";
import type { Importance } from "../review/importance.ts";
import type { NodeCounts, Scorable } from "../review/node-counts.ts";
import type { OutlineNode } from "../review/outline.ts";
import type { RuleDescription } from "../review/rules.ts";

/** A stretch of one recording, as points that each stand for a run of samples. */
export interface Excerpt {
  /** Each point's first row, counted from 0, and then the row after the last. */
  readonly edges: readonly number[];
  readonly labels: readonly Label[];
  /** At each point's last sample, the target and the latest answer: a value, an index in `labels`, or NaN for none. */
  readonly truths: readonly number[];
  readonly answers: readonly number[];
  /** Channels that the model reads, with each point's least and greatest sample, and how many more it reads. */
  readonly channels: readonly { readonly name: string; readonly extremes: readonly (readonly [number, number])[] }[];
  readonly undrawn: number;
}

/** What a picture is drawn from: a model, and how it fares on a table. */
export interface ReportFacts {
  readonly model: Model;
  readonly data: Scorable;
  readonly outcomes: SortedOutcomes;
  readonly evaluation: Evaluation;
  /** The rules that are tried before the trees, with the rows of `data` that each answers. */
  readonly givenRules: readonly RuleDescription[];
  /** The tree to draw, with the other rows at its nodes. */
  readonly tree: Tree;
  readonly tallies: readonly NodeCounts[];
  /** Per node, when asked for, such as `impurity 0.48`. */
  readonly impurities?: readonly string[];
  readonly outline: readonly OutlineNode[];
  /** The names of the columns that in `data` have a missing cell, or a category that the model does not know. */
  readonly gaps: ReadonlySet<string>;
  readonly strangers: ReadonlySet<string>;
  /** For a stream. */
  readonly excerpt?: Excerpt;
}

export interface DeviceCost {
  readonly device: string;
  /** What `bytes` counts, or why the model cannot run there. */
  readonly measure: string;
  readonly bytes?: number;
}

/** What only the page needs. */
export interface PageFacts extends ReportFacts {
  readonly title?: string;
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
