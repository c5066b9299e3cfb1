// What share of a table a model was trained on, and what to say of it.

import type { Column, Dataset } from "../data/dataset.ts";
import { metricTitle, scoreText } from "../metrics/wording.ts";
import type { Model } from "../model/model.ts";
import { countNodeRows } from "./node-counts.ts";
import { shareByDigests } from "./row-digests.ts";
import { rowsLeftToTrees } from "./rules.ts";
import { columnsRead } from "./sums.ts";
import { unitOf } from "./windows.ts";

/** The least and greatest number in a column; null for categories and for an empty column. */
export function rangeOf({ kind, values }: Column): [number, number] | null {
  let least = Infinity;
  let greatest = -Infinity;
  for (const value of values) {
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  return kind === "number" && least <= greatest ? [least, greatest] : null;
}

/** Whether `data` matches the model's statistics of its rows: their number, their ranges and where they fell. */
function matchesStatistics(model: Model, data: Dataset): boolean {
  const { training, trees } = model;
  if (training?.rows !== data.rows) return false;
  const sameRange = (feature: number): boolean => `${rangeOf(data.columns[feature])}` === `${training.ranges[feature]}`;
  if (!columnsRead(model).every(sameRange)) return false;
  // An ensemble's trees may each have seen a sample.
  const [{ nodes }] = trees;
  const left = rowsLeftToTrees(model, data);
  if (model.ensemble || nodes[0].statistics?.rows !== left.rows) return true;
  return countNodeRows(trees[0], left).every(({ rows }, node) => rows === (nodes[node].statistics?.rows ?? rows));
}

/** Null where the model cannot tell. Without digests that apply, only the whole training table is known. */
export function trainedShareOf(model: Model, data: Dataset): number | null {
  return shareByDigests(model, data) ?? (matchesStatistics(model, data) ? 1 : null);
}

/** An estimated share, which has no decimals to give. */
export function roughShareText(share: number): string {
  return `about ${Math.max(1, Math.round(100 * share))}%`;
}

/** The sentence, without its full stop, for a table of `rows` that was trained on in part or whole. */
export function trainedShareText({ training }: Model, share: number, rows: number): string {
  return share === 1 && rows === training?.rows
    ? "This is the data that the model was trained on"
    : `The model was trained on ${roughShareText(share)} of this table`;
}

/** What to say of scores on a table of `rows`. */
export function trainedShareNotices(model: Model, share: number | null, rows: number): string[] {
  const { digests, score } = model.training ?? {};
  if (share === 0 || (share === null && !digests)) return [];
  const notice =
    share === null
      ? `This table has too few ${unitOf(model)}s or columns to tell whether the model was trained on it.`
      : `${trainedShareText(model, share, rows)}, so scores on it are optimistic.`;
  if (!score) return [notice];
  return [
    `${notice} On held-out ${unitOf(model)}s, its ${metricTitle(score.metric)} was ${scoreText(score.metric, score.value)}.`,
  ];
}

/** Why `rows` of a test table cannot score a retrained model, if so. A sample cannot say which rows to leave out. */
export function seenByOldModel(old: Model, test: Dataset, rows: Int32Array): string | undefined {
  const share = shareByDigests(old, test, rows);
  if (!share) return undefined;
  return `There is no score: the old model was trained on ${roughShareText((share * rows.length) / test.rows)} of the test table. Give --test rows that neither model has seen.`;
}
