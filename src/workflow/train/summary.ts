// `summarise`: a trained model's size, cost and scores.

import { stateBytes } from "../../emit/program/stream.ts";
import type { Label, Model, Training } from "../../model/model.ts";
import { isStream, withStatistics } from "../../model/stream/read.ts";
import { latencyOf } from "../../model/stream/statistics.ts";
import { isSum } from "../../model/sums.ts";
import { featuresTested, leafCount, linearLeaves, treeDepth } from "../../model/tree.ts";
import { describeRules, type RuleDescription } from "../../review/rules.ts";
import { columnsRead } from "../../review/sums.ts";
import { checkModel } from "../options/arguments.ts";

export { ruleListText } from "../../review/rules.ts";

/** A trained model in figures: what `train --json` prints. */
export interface Summary
  extends Partial<
    Pick<Training, "rows" | "score" | "lastScore" | "sizes" | "path" | "pathMetric" | "importances" | "notices">
  > {
  readonly task: Model["task"];
  readonly target: string;
  readonly labels: readonly Label[];
  /** The columns offered to the trainer, and the columns that the model reads. */
  readonly features: readonly string[];
  readonly reads: readonly string[];
  /** Those of `features` that are computed from the others, if any are. */
  readonly computed?: readonly string[];
  /** For a model that takes samples: its window and hop, its state's size in C, and the most samples that an answer lags. */
  readonly window?: number;
  readonly hop?: number;
  readonly stateBytes?: number;
  readonly latency?: number;
  /** The rules that are tried before the trees, with the training rows that each answers. */
  readonly rules?: readonly RuleDescription[];
  readonly trees: number;
  readonly leaves: number;
  /** How many different sums the splits test, and how many leaves are linear, if any. */
  readonly sums?: number;
  readonly linearLeaves?: number;
  readonly depth: number;
  /** Per prediction, over all trees: at worst, and on average over the training rows. */
  readonly comparisons: { readonly worst: number; readonly mean: number };
}

/** A row is counted as making all the comparisons of each rule that it is tried on. */
function withRuleTests({ rules, training }: Model, trees: Summary["comparisons"]): Summary["comparisons"] {
  let [worst, mean, share] = [trees.worst, 0, 1];
  for (const [place, { conditions }] of (rules ?? []).entries()) {
    worst += conditions.length;
    mean += share * conditions.length;
    share -= (training?.rules?.[place].rows ?? 0) / (training?.rows || 1);
  }
  return { worst, mean: mean + share * trees.mean };
}

export function summarise(model: Model): Summary {
  checkModel(model);
  const { task, target, labels, trees } = model;
  const {
    settings: _settings,
    reading: _reading,
    ranges: _ranges,
    missing: _missing,
    profile: _profile,
    digests: _digests,
    rules: counts,
    ...training
  } = model.training ?? ({} as Partial<Training>);
  const features = model.features.flatMap((feature) => (isSum(feature) ? [] : feature.name));
  const sums = featuresTested(model).filter((feature) => isSum(model.features[feature])).length;
  const linear = linearLeaves(model).length;
  const stream = isStream(model) && withStatistics(model).stream;
  const depths = trees.map(treeDepth);
  let mean = 0;
  for (const { nodes } of trees) {
    const rowsAt = (index: number): number => nodes[index].statistics?.rows ?? nodes[index].statistics?.weight ?? 0;
    mean += nodes.reduce((sum, node, index) => sum + (node.kind === "split" ? rowsAt(index) : 0), 0) / (rowsAt(0) || 1);
  }
  return {
    task,
    target,
    labels,
    features,
    reads: columnsRead(model).map((feature) => features[feature]),
    ...(stream && {
      window: stream.length,
      hop: stream.hop,
      stateBytes: stateBytes(stream),
      latency: latencyOf(stream, stream.statistics),
    }),
    ...(features.length > model.inputs.length && { computed: features.slice(model.inputs.length) }),
    ...(model.rules && { rules: describeRules(model, counts) }),
    trees: trees.length,
    leaves: leafCount(model),
    ...(sums > 0 && { sums }),
    ...(linear > 0 && { linearLeaves: linear }),
    depth: depths.reduce((most, depth) => Math.max(most, depth)),
    comparisons: withRuleTests(model, { worst: depths.reduce((sum, depth) => sum + depth), mean }),
    ...training,
  };
}
