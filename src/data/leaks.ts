// Columns that give the target away. They are named, never dropped: a very good sensor looks just the same.

import { quote } from "../error.ts";
import { MOST_LISTED, nameList } from "../text.ts";
import type { Column, Dataset, Target } from "./dataset.ts";
import { distinctNumbers } from "./kinds.ts";
import { shellWord } from "./table.ts";

/** With fewer rows, a column can match the target by chance. */
const LEAST_ROWS = 30;
const SAMPLE_ROWS = 2000;

/** Whether each label has a range of the column to itself, or is the only label that lacks the column. */
function partsLabels({ values }: Column, target: Target): boolean {
  const ranges = target.labels.map(() => ({ least: Infinity, most: -Infinity, lacks: false }));
  for (let row = 0; row < values.length; row++) {
    const range = ranges[target.values[row]];
    if (values[row] < range.least) range.least = values[row];
    if (values[row] > range.most) range.most = values[row];
    if (Number.isNaN(values[row])) range.lacks = true;
  }
  const present = ranges.filter(({ least }) => least < Infinity).sort((a, b) => a.least - b.least);
  const apart = present.every(({ least }, index) => index === 0 || least > present[index - 1].most);
  return apart && ranges.filter(({ lacks }) => lacks).length <= 1;
}

/** Whether the target rises with the column, or falls, at nearly every step: a copy in other units, or a logarithm. */
function tracksValue({ values }: Column, target: Target): boolean {
  const step = Math.ceil(values.length / SAMPLE_ROWS);
  const rows: number[] = [];
  for (let row = 0; row < values.length; row += step) if (!Number.isNaN(values[row])) rows.push(row);
  rows.sort((a, b) => values[a] - values[b]);
  let rises = 0;
  let falls = 0;
  for (let at = 1; at < rows.length; at++) {
    const change = target.values[rows[at]] - target.values[rows[at - 1]];
    if (change > 0) rises++;
    if (change < 0) falls++;
  }
  return rises + falls >= 20 && Math.min(rises, falls) * 100 <= rises + falls;
}

/** Whether rows of one category nearly always share their target, and categories are few enough for that to tell. */
function fixesTarget({ values }: Column, categories: number, target: Target): boolean {
  if (categories * 5 > values.length) return false;
  const latest = new Float64Array(categories + 1).fill(NaN);
  let changes = 0;
  let changesAnyway = 0;
  for (let row = 0; row < values.length; row++) {
    const code = Number.isNaN(values[row]) ? categories : values[row];
    if (!Number.isNaN(latest[code]) && latest[code] !== target.values[row]) changes++;
    if (row > 0 && target.values[row] !== target.values[row - 1]) changesAnyway++;
    latest[code] = target.values[row];
  }
  // In a table sorted by its target nothing changes much, so the measure is how much changes anyway.
  return changes * 200 < changesAnyway;
}

function givesAway(column: Column, target: Target): boolean {
  if (column.kind === "category") return fixesTarget(column, column.categories.length, target);
  return target.labels.length === 0 ? tracksValue(column, target) : partsLabels(column, target);
}

/** For a column of two values, the rows of the rarer. */
function raisedRows({ values }: Column): number[] | undefined {
  const distinct = distinctNumbers(values, 2);
  if (distinct?.size !== 2) return undefined;
  const [one, other] = distinct;
  let lead = 0;
  for (const value of values) lead += Number(value === one) - Number(value === other);
  const rows: number[] = [];
  for (let row = 0; row < values.length; row++) if (values[row] === (lead < 0 ? one : other)) rows.push(row);
  return rows;
}

function countLabels(target: Target, rows: Iterable<number>): Float64Array {
  const counts = new Float64Array(target.labels.length);
  for (const row of rows) counts[target.values[row]]++;
  return counts;
}

/** Flags that are raised for one minority label only, and that between them mark most of its rows. */
function flagLeaks({ columns, target, rows }: Dataset, known: readonly Column[]): string[] {
  const raised = columns.map((column) => (known.includes(column) ? undefined : raisedRows(column)));
  const byLabel = new Map<number, number[]>();
  for (const [index, flagged] of raised.entries()) {
    if (!flagged || flagged.length < 10) continue;
    const label = countLabels(target, flagged).findIndex((count) => count >= flagged.length * 0.95);
    if (label >= 0) byLabel.set(label, [...(byLabel.get(label) ?? []), index]);
  }
  return [...byLabel].flatMap(([label, flags]) => {
    const total = countLabels(target, target.values.keys())[label];
    const marked = countLabels(target, new Set(flags.flatMap((index) => raised[index] ?? [])))[label];
    if (total * 2 > rows || marked < total * 0.8) return [];
    // Such flags are recorded as a set, so a rare one next to them is suspect even where its few rows do not show it.
    const beside = [...columns.keys()].filter(
      (index) =>
        !flags.includes(index) &&
        (flags.includes(index - 1) || flags.includes(index + 1)) &&
        (raised[index]?.length ?? Infinity) < total / 2,
    );
    const [pure, near] = [flags, beside].map((indexes) => indexes.map((index) => columns[index]));
    const subject = pure.length === 1 ? "is a flag that is" : "are flags that are";
    const also = near.length > 0 ? ` The next column may be of the same kind: ${listed(near)}.` : "";
    const when = `${quote(target.name)} is ${quote(String(target.labels[label]))}`;
    return `Likely leak: ${listed(pure)} ${subject} hardly ever set unless ${when}.${also} ${remedy([...pure, ...near])}`;
  });
}

function listed(columns: readonly Column[]): string {
  return nameList(columns, ({ name }) => quote(name));
}

function remedy(columns: readonly Column[]): string {
  const names = shellWord(
    columns
      .slice(0, MOST_LISTED)
      .map(({ name }) => name)
      .join(","),
  );
  return `If ${columns.length === 1 ? "it is" : "they are"} known only after the outcome, give --ignore ${names}.`;
}

/** A sentence for each likely leak. */
export function findLeaks(dataset: Dataset): string[] {
  const { columns, target, rows } = dataset;
  if (rows < LEAST_ROWS || columns.length < 2 || target.labels.length === 1) return [];
  const alone = columns.filter((column) => givesAway(column, target));
  const subject = `${listed(alone)} ${alone.length === 1 ? "alone gives" : "each give"} ${quote(target.name)} away`;
  return [
    ...(alone.length > 0 ? [`Likely leak: ${subject}. ${remedy(alone)}`] : []),
    ...(target.labels.length > 0 ? flagLeaks(dataset, alone) : []),
  ];
}
