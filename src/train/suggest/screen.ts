// Picks a few formulas and dates by forward selection, from the rows that it is given and no others.

import type { Column, Dataset } from "../../data/dataset.ts";
import { ARITHMETIC, ROUNDING } from "../../model/formula.ts";
import { rootGains } from "../cart/root-gains.ts";
import { applyClassWeights } from "../columns/preprocess.ts";
import { allRows, prepareData } from "../columns/training-data.ts";
import type { TreeParams } from "../tree/params.ts";
import { NodeGains } from "./node-gains.ts";
import { sampleRows, takeColumn, takeDataset } from "./sample.ts";
import { dateParts, withColumns } from "./validate.ts";

const OPERATORS = ["+", "-", "*", "/"] as const;

/** A formula of two columns, or all the parts of one date. */
export type Addition =
  | { readonly kind: (typeof OPERATORS)[number] | "elapsed"; readonly operands: readonly [string, string] }
  | { readonly kind: "date"; readonly operands: readonly [string] };

/** What additions are made from. */
export interface Operands {
  /** The names of columns of the dataset. */
  readonly numbers: readonly string[];
  readonly timestamps: readonly Column[];
  /** The names of the timestamps whose parts may be added. */
  readonly dates: readonly string[];
}

type Values = ReadonlyMap<string, Float64Array>;

const MAX_PICKS = 6;
const LEAVES = 16;

/** Every pair of this many columns is screened in full. */
const PAIRED_COLUMNS = 20;

/** Pairs of up to this many columns are tried at the root on few rows, and the best are then screened in full. */
const WIDE = { columns: 200, rows: 300, kept: 100, size: { leaves: 2, bins: 16 } } as const;

/** A histogram has a number per label in each bin, so many labels get fewer bins. */
const MAX_BINS = 256;
const HISTOGRAM_SIZE = 1024;

export function valuesByName(columns: readonly Column[]): Values {
  return new Map(columns.map(({ name, values }) => [name, values]));
}

/** The values of each feature that `addition` brings. A formula's are written `into` an array, if one is given. */
function valuesOf({ kind, operands }: Addition, columns: Values, into?: Float64Array): Float64Array[] {
  const [a, b] = operands.map((name) => columns.get(name) as Float64Array);
  if (kind === "date") return dateParts(a);
  const operation = ARITHMETIC[kind === "elapsed" ? "-" : kind];
  const values = into ?? new Float64Array(a.length);
  for (let row = 0; row < a.length; row++) values[row] = ROUNDING.f64(operation(a[row], b[row]));
  return [values];
}

export function columnsOf(addition: Addition, columns: Values): Column[] {
  return valuesOf(addition, columns).map((values) => ({ kind: "number", name: addition.kind, values }));
}

/** Each pair once. The first is mostly the larger, so a duration is positive and a divisor is the smaller count. */
function pairsOf(names: readonly string[], columns: Values): [string, string][] {
  const middle = (name: string): number => {
    const present = (columns.get(name) as Float64Array).filter((value) => !Number.isNaN(value));
    return present.reduce((sum, value) => sum + value / present.length, 0);
  };
  const middles = new Map(names.map((name) => [name, middle(name)]));
  const sorted = names.toSorted((a, b) => (middles.get(b) as number) - (middles.get(a) as number));
  return sorted.flatMap((a, at) => sorted.slice(at + 1).map((b): [string, string] => [a, b]));
}

/** Where a column has zeros or changes sign, the two quotients order the rows differently, so both are tried. */
function formulasOf(names: readonly string[], columns: Values): Addition[] {
  const signed = new Set(names.filter((name) => columns.get(name)?.some((value) => value <= 0)));
  return pairsOf(names, columns).flatMap(([a, b]): Addition[] => [
    ...OPERATORS.map((kind) => ({ kind, operands: [a, b] as const })),
    ...(signed.has(a) || signed.has(b) ? [{ kind: "/", operands: [b, a] } as const] : []),
  ]);
}

/** The candidates that gain anything, the best first. */
function rank(candidates: readonly Addition[], gains: NodeGains, columns: Values, rows: number): Addition[] {
  const buffer = new Float64Array(rows);
  const gainOf = (addition: Addition): number =>
    valuesOf(addition, columns, buffer).reduce((sum, values) => sum + gains.excessGain(values), 0);
  return candidates
    .map((addition) => ({ addition, gain: gainOf(addition) }))
    .filter(({ gain }) => gain > 0)
    .sort((a, b) => b.gain - a.gain)
    .map(({ addition }) => addition);
}

function listFormulas(dataset: Dataset, numbers: readonly string[]): Addition[] {
  const columns = valuesByName(dataset.columns);
  if (numbers.length <= PAIRED_COLUMNS) return formulasOf(numbers, columns);
  const offered = new Set(numbers);
  const ranked = rootGains(dataset)
    .columns.filter(({ name }) => offered.has(name))
    .sort((a, b) => b.gain - a.gain)
    .map(({ name }) => name);
  const few = takeDataset(dataset, sampleRows(dataset.rows, WIDE.rows, { kind: "random" }, 0));
  const wide = formulasOf(ranked.slice(0, WIDE.columns), columns);
  const gains = new NodeGains(prepareData(few), WIDE.size, 1);
  return [
    ...formulasOf(ranked.slice(0, PAIRED_COLUMNS), columns),
    ...rank(wide, gains, valuesByName(few.columns), few.rows).slice(0, WIDE.kept),
  ];
}

/** Each pick is the best for a tree that has the earlier picks, so near copies of one formula are passed over. */
export function screen(whole: Dataset, operands: Operands, rows: Int32Array, params: TreeParams): Addition[] {
  const dataset = takeDataset(whole, rows);
  const timestamps = operands.timestamps.map((column) => takeColumn(column, rows));
  const columns = valuesByName([...dataset.columns, ...timestamps]);
  const times = timestamps.slice(0, PAIRED_COLUMNS).map(({ name }) => name);
  let candidates: Addition[] = [
    ...operands.dates.map((name): Addition => ({ kind: "date", operands: [name] })),
    ...pairsOf(times, columns).map((pair): Addition => ({ kind: "elapsed", operands: pair })),
    ...listFormulas(dataset, operands.numbers),
  ];
  let data = applyClassWeights(prepareData(dataset), allRows(dataset.rows), params);
  let bins = MAX_BINS;
  while (bins > 4 && bins * data.classes > HISTOGRAM_SIZE) bins >>= 1;
  const picks: Addition[] = [];
  while (picks.length < MAX_PICKS && candidates.length > 0) {
    const [best] = rank(
      candidates,
      new NodeGains(data, { leaves: LEAVES, bins }, candidates.length),
      columns,
      data.rows,
    );
    if (!best) break;
    picks.push(best);
    candidates = candidates.filter((each) => each !== best);
    data = withColumns(data, columnsOf(best, columns));
  }
  return picks;
}
