// A spreadsheet's last row of totals: left out where there is no doubt, and otherwise refused.

import { takeRows } from "./builder.ts";
import type { Target } from "./dataset.ts";
import { linesText } from "./notices.ts";
import { COMMA, PLACES, POINT, readNumber } from "./numerals.ts";
import { type Cells, cellError, columnFinder, isBlank, type Table } from "./table.ts";

const TOTAL =
  /\b(totals?|totale|totaal|totalt|sum|summe|somme|suma|soma|gesamt|razem)\b|итого|всего|合計|合计|总计|합계/i;

/** What marks `row` out from the rows from `start` up to it: a word for a total, or a gap in a column that had none. */
function markOfTotals({ columns }: Table, start: number, row: number): "word" | "gap" | undefined {
  if (columns.some(({ words, codes }) => codes[row] > 0 && TOTAL.test(words[codes[row] - 1]))) return "word";
  const firstGap = (cells: Cells): number => cells.values.findIndex((_, at) => at >= start && isBlank(cells, at));
  return columns.some((cells) => isBlank(cells, row) && firstGap(cells) === row) ? "gap" : undefined;
}

/**
 * Refuses a row of totals that reading was in doubt of, since it would outweigh every real row. It ends a file, is marked out, and its
 * target is the sum of the others, to the digits that a sheet shows. A mere gap counts only far above each of them.
 */
export function checkTotals(table: Table, { name, labels, values }: Target): void {
  const numbers = labels.map((label) => (typeof label === "boolean" ? NaN : Number(label)));
  const numberAt = (row: number): number => (labels.length > 0 ? numbers[values[row]] : values[row]);
  const starts = table.files.length > 0 ? table.files.map(({ row }) => row) : [0];
  for (const [file, start] of starts.entries()) {
    const last = values.subarray(0, starts[file + 1]).findLastIndex((value) => !Number.isNaN(value));
    const total = numberAt(last);
    const mark = total ? markOfTotals(table, start, last) : undefined;
    if (!mark) continue;
    let sum = 0;
    let largest = 0;
    for (let row = start; row < last; row++) {
      sum += numberAt(row) || 0;
      largest = Math.max(largest, Math.abs(numberAt(row) || 0));
    }
    if (Math.abs(sum / total - 1) > 1e-3 || (mark === "gap" && 5 * largest > Math.abs(total))) continue;
    const remedy = "Delete this row if it holds totals. If it does not, move it up.";
    throw cellError(table, columnFinder(table)(name) as Cells, last, "is the sum of the cells above it.", remedy);
  }
}

/** So that a wide table costs no more to read. */
const MOST_SUMMED = 16;
/** Summing waits until this many cells are held, so most files never need it. */
const MOST_UNSUMMED = 2_000_000;
/** A row of totals may have a few lines of notes below it. */
const LAST_ROWS = 5;

/** Per column, its sum if the decimal mark is a point, its sum if that is a comma, and how many terms are not 0. */
type Sums = Map<number, [number, number, number]>;

/** The number in an amount by each decimal mark, whatever its unit. Words such as `NA` count as 0, and dates as NaN. */
function amountIn(word: string): [number, number] {
  if (!/\d/.test(word)) return [0, 0];
  const digits = /^\D{0,6}?([.,]?\d(?:[\d.,\s'’]*\d)?)\D{0,12}$/.exec(word)?.[1] ?? "";
  const sign = /^\D*[-−(]|-$/.test(word) ? -1 : 1;
  return [sign * readNumber(digits, "."), sign * readNumber(digits, ",")];
}

function addCells(
  sum: [number, number, number],
  { values, forms, words, codes }: Cells,
  start: number,
  end: number,
): void {
  const amounts = words.map(amountIn);
  const worded = words.length > 0;
  let point = 0;
  let comma = 0;
  let terms = 0;
  for (let row = start; row < end; row++) {
    const value = values[row];
    if (value) {
      const grouped = (forms[row] & PLACES) === 3 ? forms[row] : 0;
      point += grouped & COMMA ? value * 1000 : value;
      comma += grouped & POINT ? value * 1000 : value;
      terms++;
    } else if (worded && codes[row] > 0) {
      const amount = amounts[codes[row] - 1];
      point += amount[0];
      comma += amount[1];
      if (amount[0] || amount[1]) terms++;
    }
  }
  sum.splice(0, 3, sum[0] + point, sum[1] + comma, sum[2] + terms);
}

/** Adds the rows before `end`. A column that proves to hold no numbers is not summed again. */
function addRows(sums: Sums, { columns }: Table, end: number): void {
  for (const [column, sum] of sums) {
    addCells(sum, columns[column], 0, end);
    if (Number.isNaN(sum[0]) && Number.isNaN(sum[1])) sums.delete(column);
  }
}

function startSums({ columns }: Table): Sums {
  const numeric = [...columns.keys()].filter((at) => columns[at].numbers > 0 || /\d/.test(columns[at].words[0] ?? ""));
  return new Map(numeric.slice(0, MOST_SUMMED).map((at) => [at, [0, 0, 0]]));
}

/** The row near the end that has a word for a total which no row above has, and whether that is all its cell says. */
function labelledRow({ rows, columns }: Table): { row: number; alone: boolean } | undefined {
  for (let row = rows - 1; row >= Math.max(0, rows - LAST_ROWS); row--) {
    for (const { words, codes } of columns) {
      const word = codes[row] > 0 ? words[codes[row] - 1] : "";
      if (!TOTAL.test(word) || codes.indexOf(codes[row]) < row) continue;
      return { row, alone: /^\W*(grand|g[eé]n[eé]ral)?\W*$/i.test(word.replace(TOTAL, "")) };
    }
    const filled = columns.filter((cells) => !isBlank(cells, row));
    if (filled.length > 1 || filled.some(({ values }) => !Number.isNaN(values[row]))) return undefined;
  }
  return undefined;
}

/** `part` without its row of totals and the notes and empty rows around it, if the `sums` above it bear that out. */
function lastPart(part: Table, sums: Sums): Table {
  const { row, alone } = labelledRow(part) ?? { row: -1 };
  if (row < 0) return part;
  addRows(sums, part, row);
  const matches = [...sums].flatMap(([column, sum]) => {
    const own: [number, number, number] = [0, 0, 0];
    addCells(own, part.columns[column], row, row + 1);
    return own[2] === 0 ? [] : sum[2] > 1 && [0, 1].some((mark) => Math.abs(sum[mark] / own[mark] - 1) <= 1e-3);
  });
  const right = matches.filter(Boolean).length;
  // Beside sums, such a row may hold means. But `Total Recall` is a film.
  if (alone ? right === 0 || right * 3 < matches.length : right < Math.max(2, matches.length)) return part;
  let end = row;
  while (end > 0 && part.columns.every((cells) => isBlank(cells, end - 1))) end--;
  const notices = [`Left out the totals on ${linesText([part.lines[row]], part.files[0].name)}.`];
  return {
    ...takeRows(
      part,
      Uint32Array.from({ length: end }, (_, at) => at),
    ),
    notices,
  };
}

/** The parts of one file. Only a last row is left out, so the answers to the others still line up with them. */
export async function* withoutTotals(parts: AsyncIterable<Table>): AsyncIterable<Table> {
  let sums: Sums | undefined;
  let last: Table | undefined;
  let held = false;
  const unsummed: Table[] = [];
  const summed = (into: Sums): Sums => {
    for (const each of unsummed.splice(0)) addRows(into, each, each.rows);
    return into;
  };
  for await (const part of parts) {
    if (last && sums) {
      // A part with no rows ends the file.
      if (held) yield part.rows > 0 ? last : lastPart(last, summed(sums));
      if (part.rows > 0) unsummed.push(last);
      if (unsummed.reduce((rows, each) => rows + each.rows, 0) * part.columns.length > MOST_UNSUMMED) summed(sums);
    }
    sums ??= startSums(part);
    [last, held] = [part, labelledRow(part) !== undefined];
    if (!held) yield part;
  }
  if (held && last && sums) yield lastPart(last, summed(sums));
}
