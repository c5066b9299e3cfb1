// The jobs of boosting under a byte budget. The model passes through ascending sizes: it grows past each, and is pruned
// back to it.

import { METRICS } from "../../../metrics/metric.ts";
import { gather } from "../../../metrics/outcomes.ts";
import type { BatchPredictions } from "../../../model/batch.ts";
import { leafCount } from "../../../model/tree.ts";
import { applyClassWeights } from "../../columns/preprocess.ts";
import { allRows } from "../../columns/training-data.ts";
import { brierScore, createScorer, type EnsembleResult } from "../../ensemble/scorer.ts";
import type { FittedTrees, Scoring, TrainingContext } from "../../plan.ts";
import { predictRows } from "../../validation/scoring.ts";
import { type BackfitTask, Backfitter } from "./backfitter.ts";
import { quantise } from "./quantise.ts";

export interface PathTask extends BackfitTask {
  /** Ascending, in the bytes of `prices`. */
  readonly sizes: readonly number[];
}

/** Growth goes on until the model is this many times a size, and stops at the second figure. */
const OVERSHOOT = 1.1;
const MAX_OVERSHOOT = 1.6;
/** The factor by which a byte's worth falls while the model is too small. */
const COOLING = 0.65;
/** A leaf's first and least worth, in gain for each row. Gains are in log loss, or in the targets' variance. */
const FIRST_WORTH = 0.05;
const LEAST_WORTH = 1e-7;
/** Validation stops after this many sizes in a row with no less error. */
const PATIENCE = 2;

/** Yields the model at each size. */
function* followPath(task: PathTask): Generator<Backfitter> {
  const fit = new Backfitter(task);
  const scale = task.train.length / task.prices.leaf;
  let worth = FIRST_WORTH * scale;
  for (const size of task.sizes) {
    while (size > 0 && worth > LEAST_WORTH * scale) {
      fit.grow(worth, MAX_OVERSHOOT * size);
      if (fit.bytes < MAX_OVERSHOOT * size) worth *= COOLING;
      if (fit.bytes >= OVERSHOOT * size) break;
    }
    fit.prune(size);
    yield fit;
  }
}

export interface PathValidation extends PathTask {
  readonly schema: TrainingContext["schema"];
  readonly validation: Int32Array;
  readonly scoring: Scoring;
}

interface SizeResult extends EnsembleResult {
  readonly leaves: number;
  readonly predictions: BatchPredictions;
}

/** A job: the validation result at each size, until the error stops falling. */
export function validateSizes(task: PathValidation): SizeResult[] {
  const { data, validation } = task;
  const { classes } = data;
  const { weights } = applyClassWeights(data, task.train, task.params);
  const scorer = createScorer(data, weights, validation, allRows(validation.length), task.scoring);
  const truths = gather(data.targets, validation);
  const results: SizeResult[] = [];
  let best = 0;
  for (const fit of followPath(task)) {
    const model = { ...task.schema, ...quantise(fit, task) };
    const { values, probabilities } = predictRows(model, data, validation, classes > 0);
    const errors = truths.map((truth, at) =>
      probabilities
        ? brierScore(probabilities.subarray(at * classes, (at + 1) * classes), 1, truth)
        : (values[at] - truth) * (values[at] - truth),
    );
    const predictions = {
      values,
      probabilities: METRICS[task.scoring.metric].needsProbabilities ? probabilities : undefined,
    };
    const at =
      results.push({ ...scorer({ values, probabilities, errors }), leaves: leafCount(model), predictions }) - 1;
    // The smallest sizes may have no room for a tree, or for the few that help only together.
    if (results[at].error < results[best].error || fit.trees.length <= fit.residuals.base.length) best = at;
    if (at - best >= PATIENCE) break;
  }
  return results;
}

/** A job: the model at the end of the path, pruned to each of the descending `limits` in turn. */
export function fitSizes(task: PathTask & { readonly limits: readonly number[] }): FittedTrees[] {
  const fit = [...followPath(task)].pop() as Backfitter;
  return task.limits.map((limit) => {
    fit.prune(limit);
    return quantise(fit, task);
  });
}
