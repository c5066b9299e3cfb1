// What a column holds, judged from its cells. Each scan stops at the first row that settles it.

import { COMPACT_DATE, respelled } from "../spelling.ts";
import { hasTails, tickingOf } from "./clocks.ts";
import type { Target } from "./dataset.ts";
import { isText } from "./numbers.ts";
import { isInexact, meansNoNumber, splitAmount } from "./numerals.ts";
import { type Cells, ROW_NAMES, spelling, type Table } from "./table.ts";
import { numberSeconds, textSeconds } from "./timestamps.ts";

/** The different numbers in `values`, or undefined if they are more than `most`. */
export function distinctNumbers(values: Float64Array, most: number): Set<number> | undefined {
  const seen = new Set<number>();
  let last = NaN;
  for (let row = 0; row < values.length; row++) {
    if (values[row] === last) continue;
    last = values[row];
    if (!Number.isNaN(last) && seen.add(last).size > most) return undefined;
  }
  return seen;
}

/** Whether the column is one of numbers, though some cells may need correcting. If not, it is text. */
export function holdsNumbers(cells: Cells): boolean {
  const { words, codes, values } = cells;
  // Declared strings are codes or versions, but many different fractions are measurements that were never given a type.
  if (cells.strings && cells.numbers > 0 && (cells.marks === 0 || distinctNumbers(values, 20))) return false;
  const inexact = (texts: readonly string[]): boolean =>
    texts.length > 10 && texts.every((word) => isInexact(word) || splitAmount(word)) && texts.some(isInexact);
  if (cells.numbers === 0 && words.length > 1000 && words.slice(0, 1000).every(isText)) return inexact(words);
  const text = words.map(isText);
  const texts = words.filter((_, index) => text[index]);
  if (texts.length === 0 || inexact(texts)) return true;
  const written = words.map((word, index) => !text[index] && !meansNoNumber(word) && /\d/.test(word));
  if (cells.numbers === 0 && !written.includes(true)) return false;
  let textRows = 0;
  let numberRows = 0;
  for (let row = 0; row < codes.length; row++) {
    if (codes[row] === 0 ? !Number.isNaN(values[row]) : written[codes[row] - 1]) numberRows++;
    else if (codes[row] > 0 && text[codes[row] - 1]) textRows++;
  }
  // Many different words among numbers are codes, such as tickets; a few are notes, such as `error`.
  if (texts.length > 20) return numberRows >= textRows * 9;
  return numberRows >= textRows || texts.length === 1 || (texts.length <= 3 && !distinctNumbers(values, 10));
}

const DATE = String.raw`(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d/\d\d?/\d|(\w{3,9},? )?(\d\d?[- ]\p{L}{3,9}\.?[- ,]+|\p{L}{3,9}\.? \d\d?,? )\d{2,4})`;
const TIME = String.raw`\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)? ?(Z|UTC|GMT)?([+-]\d\d:?(\d\d)?)?`;
const TIMESTAMP = new RegExp(`^(${DATE}([T ,_]+${TIME})?|${TIME})$`, "iu");

/** The words of a name, in lower case: `sensorID` and `Sensor id` are both `sensor id`. */
export function wordsOf(name: string): string {
  return name
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replace(/[\s_.:[\]()/-]+/g, " ")
    .trim()
    .toLowerCase();
}

const ID_NAME = /(^| )(id|uuid|guid|uid|identifier|rowid)$|^id |^serial( no| number)? ?$/;
const COUNTER_NAME = /^(#|no ?|nr|n|num|index|idx|row|line|record|sample|obs|seq|c1|编号|序号)( ?(no|num|number))?$/;
const TIME_NAME = /(^| )(time|timestamp|date|datetime|epoch|ts|millis|uptime)( |$)| at$/;

/** Names that tip the balance for a column that ticks. */
const CLOCK_NAME = /(^| )(t|[mu]?s|secs?|seconds|elapsed|ticks?|frame|clock|micros)( |$)/;
const PERIOD_NAME = /(^| )(minutes?|hours?|days?|weeks?)( |$)/;

/** The end of a unit such as `m/s`, which is no unit of time. */
const RATE = /(\/|[ _]per[ _])([mu]?s|sec|second|minute|hour|day|week)\b/i;

export function isIdName(words: string): boolean {
  return ID_NAME.test(words);
}

/** Whether each value is above the one before it: by exactly `step`, if that is given. */
function rises(values: Float64Array, step?: number): boolean {
  for (let row = 1; row < values.length; row++) {
    if (step ? values[row] !== values[row - 1] + step : !(values[row] > values[row - 1])) return false;
  }
  return true;
}

/** Seconds, or thousandths or less of them, from 1970 to some time between 2001 and 2100. */
function isEpochTime(value: number): boolean {
  return [1, 1e3, 1e6, 1e9].some((unit) => value >= 1e9 * unit && value < 4.1e9 * unit);
}

function isCompactDate(value: number): boolean {
  return COMPACT_DATE.test(String(value)) && !Number.isNaN(numberSeconds(value));
}

/** Such as 20240301, or, where the name says so, a spreadsheet's count of days to some date between 1970 and 2100. */
function isDate(value: number, name: string): boolean {
  if (/date|timestamp/.test(name) && value >= 25569 && value < 73051) return true;
  return isCompactDate(value);
}

/** Whole numbers of several lengths in the order of a dictionary (84, 843, 85): a key's order, and never a reading's. */
function isSortedAsText(cells: Cells): boolean {
  const rows = Math.min(cells.values.length, 200);
  let falls = 0;
  let fallsAsText = 0;
  for (let row = 1; row < rows && fallsAsText * 20 <= rows; row++) {
    if (cells.values[row] < cells.values[row - 1]) falls++;
    if (spelling(cells, row) <= spelling(cells, row - 1)) fallsAsText++;
  }
  return fallsAsText * 20 <= rows && falls >= fallsAsText * 2 + 5;
}

/** Why a column that names rows and does not describe them is left out.  */
export interface Unfit {
  readonly holds: "row numbers" | "ids" | "timestamps" | "free text" | "nothing";
  /** Where there is doubt, it stays unless this many other columns do: 1, 2, 3 may be the very subject of a table. */
  readonly beside?: number;
  /** For times that are no dates: whether they run one way through the table, or start again in each recording. */
  readonly clock?: "rises" | "restarts";
}

/** What is known of a column's table. */
export interface Surroundings {
  readonly table: Table;
  readonly target: Target;
}

function countChanges({ values }: Target): number {
  return values.reduce((count, value, row) => count + Number(row > 0 && value !== values[row - 1]), 0);
}

/** Whether `rows` are where files begin, or where most changes of the target are. */
function startsRecordings(rows: readonly number[], { table, target }: Surroundings): boolean {
  const starts = new Set(table.files.map(({ row }) => row));
  const changes = rows.filter((row) => target.values[row] !== target.values[row - 1]).length;
  return rows.every((row) => starts.has(row)) || 2 * changes > countChanges(target);
}

/** Whether labels come in long runs and come back, as they do in time and seldom do along a measurement. */
function labelsRecur(target: Target): boolean {
  const { labels, values } = target;
  const runs = countChanges(target) + 1;
  return labels.length > 0 && runs > labels.length && runs <= values.length / 10;
}

/** Whether labels change many times, and nearly always to stay. Along a measurement they flicker at each boundary. */
function labelsComeInEpisodes({ labels, values }: Target): boolean {
  if (labels.length === 0) return false;
  let runs = 0;
  let long = 0;
  for (let row = 1, start = 0; row <= values.length; row++) {
    if (values[row] === values[start]) continue;
    runs++;
    if (row - start >= 5) long++;
    start = row;
  }
  return runs >= 3 * labels.length && long >= 0.75 * runs;
}

function clockOf(cells: Cells, surroundings: Surroundings): Unfit | undefined {
  const { values } = cells;
  const rising = tickingOf(values, 1);
  const ticking = rising ?? tickingOf(values, -1);
  if (!ticking) return undefined;
  const { restarts, ticks, step, exact } = ticking;
  const name = wordsOf(cells.name.replace(RATE, ""));
  const clock: Unfit = { holds: "timestamps", beside: 2, clock: restarts.length > 0 ? "restarts" : "rises" };
  if (restarts.length === 0 && 2 * ticks > values.length && labelsComeInEpisodes(surroundings.target)) return clock;
  // A countdown that starts again is a feature, and so is a ranking.
  if (!rising && (restarts.length > 0 || step === undefined)) return undefined;
  // A table may be sorted by a duration, such as `delivery_time`.
  const sortedBy = step === undefined && restarts.length === 0 && !/^time|stamp/.test(name) && hasTails(values);
  if (TIME_NAME.test(name) && !sortedBy) return clock;
  if (step === undefined) return undefined;
  if (CLOCK_NAME.test(name)) return clock;
  // What falls steadily may be a charge or a stock, so that alone is no evidence.
  if (!rising) return undefined;
  // An hour of the day or a tool's wear starts again too, but not just where a new recording begins.
  if (restarts.length > 0) return startsRecordings(restarts, surroundings) ? clock : undefined;
  if (PERIOD_NAME.test(name)) return clock;
  const counts = step === 1 && exact;
  return (!counts && (!exact || Math.abs(values[0]) <= step)) || labelsRecur(surroundings.target) ? clock : undefined;
}

function unfitNumbers(cells: Cells, name: string, first: boolean): Unfit | undefined {
  const { values } = cells;
  const rows = values.length;
  if (cells.numbers === 0) return cells.words.every(meansNoNumber) ? { holds: "nothing" } : undefined;
  if (TIME_NAME.test(name)) {
    if (values.every((value) => Number.isNaN(value) || isEpochTime(value) || isDate(value, name))) {
      return { holds: "timestamps" };
    }
  }
  if (
    cells.numbers >= 20 &&
    !ID_NAME.test(name) &&
    values.every((value) => Number.isNaN(value) || isCompactDate(value))
  ) {
    return { holds: "timestamps" };
  }
  if (first && rows >= 20 && isEpochTime(values[0]) && rises(values)) return { holds: "timestamps", beside: 2 };
  if (cells.marks !== 0 || !Number.isInteger(values[0])) return undefined;
  if (ID_NAME.test(name) && !distinctNumbers(values, cells.numbers / 2)) {
    if (values.every((value) => Number.isNaN(value) || Number.isInteger(value))) return { holds: "ids" };
  }
  if (rises(values, 1)) {
    if (COUNTER_NAME.test(name) && rows >= 10)
      return { holds: "row numbers", beside: name === "c1" || name === "n" ? 2 : 0 };
    if (rows >= 1000 && (first || values[0] === 0 || values[0] === 1)) return { holds: "row numbers", beside: 2 };
  }
  return first && rows >= 50 && isSortedAsText(cells) ? { holds: "ids", beside: 2 } : undefined;
}

function unfitText(cells: Cells, name: string): Unfit | undefined {
  const sample = cells.words.slice(0, 100).filter((word) => !meansNoNumber(word));
  const most = (fits: (word: string) => boolean): boolean =>
    sample.filter((word) => word.length < 200 && fits(word)).length > sample.length * 0.9;
  const isTimestamp = (word: string): boolean =>
    TIMESTAMP.test(word) ||
    (TIME_NAME.test(name) && /\d\d[-/.:]\d\d[-/.:]\d\d/.test(word)) ||
    (respelled(word) !== word && !Number.isNaN(textSeconds(word, "dmy")));
  if (/\d/.test(sample[0]) && most(isTimestamp)) return { holds: "timestamps" };
  const different = cells.words.length + (cells.numbers > 0 ? (distinctNumbers(cells.values, Infinity)?.size ?? 0) : 0);
  if (different < 10 && !ID_NAME.test(name)) return undefined;
  let filled = 0;
  for (let row = 0; row < cells.codes.length && filled < different * 2; row++) {
    if (cells.codes[row] > 0 || !Number.isNaN(cells.values[row])) filled++;
  }
  if (filled >= different * 2) return undefined;
  if (ID_NAME.test(name)) return { holds: "ids" };
  if (different < filled && different <= 50) return undefined;
  return { holds: most((word) => /^\S+$/.test(word)) ? "ids" : "free text", beside: different <= 100 ? 1 : 0 };
}

export function unfitness(cells: Cells, numeric: boolean, surroundings: Surroundings): Unfit | undefined {
  if (cells.name === ROW_NAMES || /^(Unnamed: 0|__index_level_0__)$/.test(cells.name)) return { holds: "row numbers" };
  const name = wordsOf(cells.name);
  if (!numeric) return unfitText(cells, name);
  const unfit = unfitNumbers(cells, name, cells === surroundings.table.columns[0]);
  const mayBeTime =
    !unfit || (unfit.holds === "row numbers" && [CLOCK_NAME, TIME_NAME, PERIOD_NAME].some((each) => each.test(name)));
  return (mayBeTime && clockOf(cells, surroundings)) || unfit;
}
