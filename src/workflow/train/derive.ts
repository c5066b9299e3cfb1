// Adds the computed features to a selection: the parts of each date that is kept, and the formulas of `--derive`.

import { DATE_PARTS, type DatePart } from "../../calendar.ts";
import type { Dataset, InputType } from "../../data/dataset.ts";
import type { Selection } from "../../data/select.ts";
import { shellWord } from "../../data/table.ts";
import { rangeOver, WHOLE_DOUBLES, WHOLE_FLOATS, type WholeRange, wholeRange } from "../../emit/program/formulas.ts";
import { TYPES } from "../../emit/program/scalars.ts";
import type { ScalarType } from "../../emit/target.ts";
import { EspalierError, quote } from "../../error.ts";
import { isComputed } from "../../model/features.ts";
import { type Formula, foldFormula, operandNames } from "../../model/formula.ts";
import type { ComputedFeature, IntegerType, Model, NumberInput } from "../../model/model.ts";
import { Ranker, type Ranking } from "../../train/columns/rank.ts";
import { matchFeatures } from "../../train/retrain/match.ts";
import { withComputedColumns } from "../features.ts";
import { readDeclared } from "../options/input-types.ts";
import type { OutputOptions } from "../options/output.ts";
import { precisionOf } from "./inputs.ts";
import type { Definition } from "./parse-formula.ts";

export interface Derived {
  /** With a column for each computed feature, after the inputs'. */
  readonly dataset: Dataset;
  readonly computed: readonly ComputedFeature[];
  /** By name, what the formulas' arithmetic settles of their number inputs. */
  readonly operands: ReadonlyMap<string, Pick<NumberInput, "precision" | "type">>;
  /** The columns that were ranked to find their precision, so that none is ranked twice. */
  readonly ranked: ReadonlyMap<Float64Array, Ranking>;
}

/** Checks that each name is of the kind that its place needs, and tells a time between timestamps from a difference. */
function typed({ formula, mistake }: Definition, kinds: ReadonlyMap<string, InputType["kind"]>): Formula {
  const isTimestamp = (part: Formula): part is string => typeof part === "string" && kinds.get(part) === "timestamp";
  const asNumber = (part: Formula): Formula => {
    if (isTimestamp(part)) {
      const remedy =
        "Subtract another timestamp from it for the seconds between, or take its hour, weekday, month or year.";
      throw mistake(`${quote(part)} holds timestamps, and not numbers`, remedy, part);
    }
    const kind = typeof part === "string" ? (kinds.get(part) ?? "number") : "number";
    if (kind === "number") return part;
    throw mistake(
      `${quote(String(part))} holds ${kind === "boolean" ? "booleans" : "text"}, and not numbers`,
      undefined,
      String(part),
    );
  };
  if (operandNames(formula).length === 0) throw mistake("it reads no column");
  return asNumber(
    foldFormula<Formula>(formula, {
      constant: (value) => value,
      feature: (name) => name,
      time(name, columns) {
        const column = columns.find((each) => kinds.get(each) !== "timestamp");
        if (column === undefined) return [name, ...columns];
        throw mistake(`${quote(column)} does not hold timestamps`, "Write its cells as in 2024-03-05 14:30.", column);
      },
      operation: (operator, operands) =>
        operator === "-" && operands.every(isTimestamp)
          ? ["elapsed", ...operands]
          : [operator, ...operands.map(asNumber)],
    }),
  );
}

function dateParts(
  { dates, inputs }: Selection,
  definitions: readonly Definition[],
): Pick<ComputedFeature, "name" | "formula">[] {
  const taken = new Set([...inputs, ...definitions].map(({ name }) => name));
  return dates.flatMap((column) =>
    (Object.keys(DATE_PARTS) as DatePart[]).map((part) => {
      const name = `${column}_${part}`;
      if (!taken.has(name)) return { name, formula: [part, column] };
      throw new EspalierError(`its ${part} would be named ${quote(name)}, which another column or formula is.`, {
        column,
        remedy: `Give --ignore ${shellWord(name)}, or rename that one.`,
      });
    }),
  );
}

/**
 * Whole numbers are computed exactly, so they need doubles past 2^24. Any other formula takes the widest precision of
 * its columns. The columns of a formula in doubles then have to be doubles or integers. What an `old` model
 * settled stays, unless `--type` declares otherwise.
 */
export function deriveFeatures(
  selection: Selection,
  definitions: readonly Definition[],
  options: OutputOptions,
  old?: Model,
): Derived {
  const { dataset, inputs } = selection;
  const kinds = new Map(inputs.map(({ name, kind }) => [name, kind]));
  const formulas = [
    ...dateParts(selection, definitions),
    ...definitions.map((each) => ({ name: each.name, formula: typed(each, kinds) })),
  ];
  const { types } = readDeclared(options);
  const operands = new Map<string, Pick<NumberInput, "precision" | "type">>();
  const ranges = new Map<string, WholeRange | undefined>();
  const wide = new Set<string>();
  const ranker = new Ranker();
  const ranked = new Map<Float64Array, Ranking>();
  let redeclared = false;
  for (const name of new Set(formulas.flatMap(({ formula }) => operandNames(formula)))) {
    const column = kinds.get(name) === "number" && dataset.columns.find((each) => each.name === name);
    if (!column) continue;
    // A module does not record its inputs' precision.
    const was =
      old?.training && old.inputs.find((input): input is NumberInput => input.kind === "number" && input.name === name);
    const declared = types.get(name) ?? types.get(undefined);
    if (declared && declared !== (was?.type ?? was?.precision)) redeclared = true;
    const type: ScalarType | undefined = declared ?? was?.type ?? (was?.precision === "f64" ? "f64" : undefined);
    const range = type && TYPES[type].range;
    const ranking = ranker.rank(column.values);
    const precision = type === "f32" || type === "f64" ? type : precisionOf(ranking, was);
    ranked.set(column.values, ranking);
    operands.set(name, { precision, ...(range && { type: type as IntegerType }) });
    ranges.set(name, range && rangeOver(range));
    if (precision === "f64") wide.add(name);
  }
  const earlier = old && !redeclared ? old.features.filter(isComputed) : [];
  const places = matchFeatures(formulas, earlier);
  const computed = formulas.map(({ name, formula }, index): ComputedFeature => {
    const range = wholeRange(formula, (operand) => ranges.get(operand));
    const names = operandNames(formula);
    const needsDoubles = range ? range.peak > WHOLE_FLOATS : names.some((operand) => wide.has(operand));
    const doubles = places[index] < 0 ? needsDoubles : earlier[places[index]].precision === "f64";
    ranges.set(name, range);
    if (range ? range.peak > WHOLE_DOUBLES : doubles) wide.add(name);
    for (const operand of doubles ? names : []) {
      const own = operands.get(operand);
      if (own && !own.type) operands.set(operand, { precision: "f64" });
    }
    return { kind: "number", name, precision: doubles ? "f64" : "f32", formula };
  });
  return {
    dataset: { ...dataset, columns: withComputedColumns(dataset.columns, computed, dataset.rows) },
    computed,
    operands,
    ranked,
  };
}
