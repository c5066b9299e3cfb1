import { EspalierError } from "../../error.ts";
import type { Label, Model } from "../../model/model.ts";
import { simplify } from "../../model/simplify.ts";
import { figureText } from "../../text.ts";
import { type Condition, conditionsText } from "../conditions.ts";
import { align } from "./align.ts";
import { differBy } from "./answers.ts";
import { sameEnsemble } from "./ensembles.ts";
import { type InterfaceChange, interfaceChanges } from "./interface.ts";
import { MOST_BOXES } from "./overlay.ts";
import {
  answerRows,
  changedWeight,
  rowGroups,
  type Sample,
  type ScoreChange,
  scoreChange,
  type Tally,
  tally,
} from "./rows.ts";
import { changedRegions } from "./rules.ts";

export interface Change extends Partial<Tally> {
  /** The conditions in words. */
  readonly rule: string;
  /** Absent when only rows were compared. */
  readonly conditions?: readonly Condition[];
  readonly from: Label;
  readonly to: Label;
  readonly rows?: number;
}

export interface Difference extends Partial<Tally> {
  /** Whether every input gets the same answer. Null when only rows were compared, and none changed. */
  readonly equivalent: boolean | null;
  /** Every possible input, or only the rows of the data. */
  readonly compared: "inputs" | "rows";
  /** Why only rows were compared. */
  readonly reason?: string;
  readonly tolerance?: number;
  readonly interface: readonly InterfaceChange[];
  readonly rows?: number;
  readonly changedRows?: number;
  /** With weights, the changed rows' share of all the weight. */
  readonly changedWeight?: number;
  readonly score?: ScoreChange;
  /** How many changes there are, listed or not. */
  readonly totalChanges: number;
  readonly changes: readonly Change[];
}

export interface Comparison {
  readonly sample?: Sample;
  readonly tolerance?: number;
  /** The most changes to list. */
  readonly limit?: number;
  /** Whether both models have their features in their tables' order. */
  readonly ordered?: boolean;
}

const TOO_MANY = `The trees differ in over ${figureText(MOST_BOXES)} regions`;
const ENSEMBLE = "An ensemble has too many regions to list";

/** Which inputs get a different answer from `after` than from `before`. */
export function compare(before: Model, after: Model, comparison: Comparison): Difference {
  const { sample, tolerance, limit = Infinity, ordered = true } = comparison;
  const [was, now] = [before, after].map((model) => simplify(model, false));
  const models = align(was, now);
  const differ = differBy(tolerance);
  const answered = sample && answerRows(models, sample, differ);
  const single = !was.ensemble && !now.ensemble;
  const regions = single
    ? changedRegions(models, differ, limit, answered?.columns ?? [], answered?.changed ?? [])
    : sameEnsemble(models) && { count: 0, first: [] };

  const counts = (rows: readonly number[]): object | undefined =>
    answered && { rows: rows.length, ...tally(answered, rows) };
  const changedInterface = interfaceChanges(was, now, ordered);
  const retyped = changedInterface.some(({ kind }) => kind === "task" || kind === "label-type");
  const summary = {
    ...(tolerance !== undefined && { tolerance }),
    interface: changedInterface,
    ...(answered && { rows: sample.rows, changedRows: answered.changed.length, ...tally(answered, answered.changed) }),
    ...(answered?.weights && { changedWeight: changedWeight(answered.changed, answered.weights) }),
    ...(answered?.truths && { score: scoreChange(answered) }),
  };

  if (regions) {
    const changes = regions.first.map(({ conditions, from, to, rows }) => ({
      rule: conditionsText(conditions),
      from,
      to,
      ...counts(rows),
      conditions,
    }));
    const equivalent = regions.count === 0 && !retyped;
    return { equivalent, compared: "inputs", ...summary, totalChanges: regions.count, changes };
  }
  const reason = single ? TOO_MANY : ENSEMBLE;
  if (!answered) {
    throw new EspalierError(`${reason[0].toLowerCase()}${reason.slice(1)}.`, {
      remedy: "Give --data, and the two models are compared on its rows.",
    });
  }
  const groups = rowGroups(answered);
  const changes = groups
    .slice(0, limit)
    .map(({ title, from, to, rows }) => ({ rule: title, from, to, ...counts(rows) }));
  const equivalent = groups.length > 0 || retyped ? false : null;
  return { equivalent, compared: "rows", reason, ...summary, totalChanges: groups.length, changes };
}
