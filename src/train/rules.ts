// Training under rules: learners see only the rows that no rule answers, and scores are the whole model's.

import { type BatchPredictions, writeRule } from "../model/batch.ts";
import type { Model } from "../model/model.ts";
import type { TrainingContext } from "./plan.ts";
import { predictRows } from "./validation/scoring.ts";

/** Those of `rows` that no rule answers. A fold that has none keeps all, since a tree needs some. */
export function rowsForTrees({ ruled }: TrainingContext, rows: Int32Array): Int32Array {
  const left = ruled && rows.filter((row) => ruled.places[row] < 0);
  return left?.length ? left : rows;
}

/** What the rules and then `trees` predict. The training columns may be rounded or hidden, so no rule is tried on them. */
export function predictWhole(
  { data, ruled }: TrainingContext,
  trees: Model,
  rows: Int32Array,
  withProbabilities: boolean,
): BatchPredictions {
  const predictions = predictRows(trees, data, rows, withProbabilities);
  for (let at = 0; ruled && at < rows.length; at++) {
    const place = ruled.places[rows[at]];
    if (place >= 0) writeRule(ruled.rules[place], predictions, at);
  }
  return predictions;
}
