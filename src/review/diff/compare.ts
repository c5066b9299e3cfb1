// Compares two models: over every possible input where that can be done, and otherwise over a table's rows.

import { EspalierError } from "../../error.ts";
import type { Label, Model } from "../../model/model.ts";
import { simplify } from "../../model/simplify.ts";
import { isStream } from "../../model/stream/read.ts";
import { figureText } from "../../text.ts";
import { type ColumnCondition, conditionsText, forModel } from "../conditions.ts";
import type { Definition } from "../definitions.ts";
import { unitOf } from "../windows.ts";
import { type AlignedModel, align, type ModuleInterface, type Predictor } from "./align.ts";
import { sameEnsemble } from "./ensembles.ts";
import type { SeenRanges } from "./examples.ts";
import { stepsOf } from "./expressions.ts";
import { withRulesGrafted } from "./graft.ts";
import { type InterfaceChange, inputSideChanges, outputSideChanges, ruleChanges } from "./interface.ts";
import type { LeafFormulas } from "./leaves.ts";
import { MOST_BOXES } from "./overlay.ts";
import { differBy } from "./predictions.ts";
import { compareProbabilities, type ProbabilityDifference } from "./probabilities.ts";
import {
  type ComparedTable,
  changedWeight,
  countFixedAndBroken,
  type FixedAndBroken,
  predictWithBoth,
  rowGroups,
  type ScoreChange,
  scoreChange,
} from "./rows.ts";
import { changedRegions, type Example } from "./rules.ts";
import { statisticChanges, windowChanges, withoutMissing } from "./streams.ts";

export interface Change extends Partial<FixedAndBroken>, Example, LeafFormulas {
  /** The conditions in words. */
  readonly rule: string;
  /** Absent when only rows were compared. */
  readonly conditions?: readonly ColumnCondition[];
  /** Of a linear leaf, only a typical prediction. */
  readonly from: Label;
  readonly to: Label;
  readonly rows?: number;
}

export interface ModelDifference extends Partial<FixedAndBroken> {
  /** Whether every call gets the same result. Null when that is not proved, and no call is known to differ. */
  readonly equivalent: boolean | null;
  /** Every possible input, or only the rows of the data; or only the interface, where a stream's has changed. */
  readonly compared: "inputs" | "rows" | "interface";
  /** Set for two streams, whose every count of rows is one of windows. */
  readonly unit?: "window";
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
  /** The computed features that the listed rules name, and those that they are computed from. */
  readonly formulas?: readonly Definition[];
  /** When both sides are modules that export `probabilities`. */
  readonly probabilities?: ProbabilityDifference;
}

export interface Comparison {
  readonly table?: ComparedTable;
  readonly tolerance?: number;
  /** The most changes to list. */
  readonly limit?: number;
  /** For each side that was read back from a module, what the module shows. */
  readonly modules?: readonly (ModuleInterface | undefined)[];
}

const TOO_MANY = `The trees differ in over ${figureText(MOST_BOXES)} regions`;
const ENSEMBLE = "An ensemble has too many regions to list";

function seenRanges(models: readonly Model[]): SeenRanges {
  return new Map(
    models.flatMap(({ inputs, training }) =>
      inputs.flatMap(({ name }, input) => (training?.ranges[input] ? [[name, training.ranges[input]] as const] : [])),
    ),
  );
}

function formulasIn(
  { definitions }: AlignedModel,
  changes: readonly Pick<Change, "conditions" | keyof LeafFormulas>[],
): Pick<ModelDifference, "formulas"> {
  if (definitions.size === 0) return {};
  const names = new Set(
    changes.flatMap(({ conditions = [], fromLinear, toLinear }) =>
      conditions.map(({ column }) => column).concat(fromLinear?.columns ?? [], toLinear?.columns ?? []),
    ),
  );
  const named = [...definitions].flatMap(([expression, { name }]) => (names.has(name) ? expression : []));
  const formulas = stepsOf(named).flatMap((step) => (step.kind === "sum" ? [] : (definitions.get(step) ?? [])));
  return formulas.length > 0 ? { formulas } : {};
}

/** Which inputs get a different prediction from `after` than from `before`. */
export function compare(before: Model, after: Model, comparison: Comparison): ModelDifference {
  const { table, tolerance, limit = Infinity, modules = [] } = comparison;
  // Rules become part of a tree on both sides or on neither, so that like is compared with like.
  const asTrees = [before, after].map(withRulesGrafted);
  const single = asTrees.every(({ ensemble, rules }) => !ensemble && !rules);
  const grafted = single ? asTrees : [before, after];
  const simplified = (keepShares: boolean): Predictor[] =>
    grafted.map((model, side) => ({
      model: simplify(withoutMissing(model), keepShares),
      module: modules[side],
    }));
  const sides = simplified(false);
  const withShares = modules[0]?.probabilities && modules[1]?.probabilities ? simplified(true) : undefined;
  const [was, now] = withShares ?? sides;
  const windows = windowChanges(before, after);
  const streams = isStream(was.model) && isStream(now.model) ? statisticChanges(was.model, now.model) : undefined;
  const inputs = streams ?? (windows.length > 0 ? [] : inputSideChanges(was, now));
  const changedInterface = [
    ...windows,
    ...inputs,
    ...outputSideChanges(was, now),
    ...ruleChanges(was.model, now.model),
  ];
  const interfaceOnly: ModelDifference = {
    equivalent: false,
    compared: "interface",
    interface: changedInterface,
    totalChanges: 0,
    changes: [],
  };
  if (windows.length > 0) return interfaceOnly;
  // A window then has other values for each model, and so lies under no one rule.
  const otherStatistics = streams?.some(({ breaking }) => breaking);

  const models = align(sides, withShares);
  const differ = differBy(models, tolerance);
  const predicted = table && predictWithBoth(models, table, differ);
  const regions = single
    ? changedRegions(
        models,
        differ,
        limit,
        otherStatistics ? undefined : predicted,
        seenRanges([before, after]),
        tolerance,
      )
    : sameEnsemble(models) && { count: 0, reached: false, first: [] };
  const probabilities = withShares && compareProbabilities(align(withShares), table, limit);

  const counts = (rows: readonly number[]): object | undefined =>
    predicted && { rows: rows.length, ...countFixedAndBroken(predicted, rows) };
  const differsOtherwise =
    changedInterface.some(({ breaking }) => breaking) ||
    Boolean(probabilities?.totalChanges || probabilities?.changedRows);
  const summary = {
    ...(streams && { unit: "window" as const }),
    ...(tolerance !== undefined && { tolerance }),
    interface: changedInterface,
    ...(predicted && {
      rows: table.rows,
      changedRows: predicted.changed.length,
      ...countFixedAndBroken(predicted, predicted.changed),
    }),
    ...(predicted?.weights && { changedWeight: changedWeight(predicted.changed, predicted.weights) }),
    ...(predicted?.truths && { score: scoreChange(predicted) }),
    ...(probabilities && { probabilities }),
  };

  // A changed answer settles the matter, even where the probabilities are too many to compare.
  if (regions && (!probabilities || probabilities.totalChanges !== undefined || regions.count > 0)) {
    const changes = regions.first.map(({ conditions: own, rows, example, ...answers }) => {
      const conditions = own.map((condition) => forModel(condition, after));
      return {
        rule: conditionsText(conditions),
        ...answers,
        ...(!otherStatistics && counts(rows)),
        conditions,
        ...example,
      };
    });
    // A window's statistics depend on each other, so only a window of the data shows that a region is reached.
    const reached = streams ? Boolean(predicted?.changed.length) : regions.reached;
    const equivalent = reached || differsOtherwise ? false : regions.count === 0 || null;
    const formulas = formulasIn(models[0], [...changes, ...(probabilities?.changes ?? [])]);
    return { equivalent, compared: "inputs", ...summary, totalChanges: regions.count, changes, ...formulas };
  }
  const reason = before.ensemble || after.ensemble ? ENSEMBLE : TOO_MANY;
  if (!predicted && otherStatistics) return interfaceOnly;
  if (!predicted) {
    throw new EspalierError(`${reason[0].toLowerCase()}${reason.slice(1)}.`, {
      remedy: `Give --data, and the two models are compared on its ${unitOf(after)}s.`,
    });
  }
  const groups = rowGroups(predicted, unitOf(after));
  const changes = groups
    .slice(0, limit)
    .map(({ title, from, to, rows }) => ({ rule: title, from, to, ...counts(rows) }));
  const equivalent = groups.length > 0 || differsOtherwise ? false : null;
  return { equivalent, compared: "rows", reason, ...summary, totalChanges: groups.length, changes };
}
