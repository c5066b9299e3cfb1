// A column read as timestamps: whole seconds from 1970 on the clock that the cell shows, whatever its time zone.

import { DAY, isTime, secondsAt } from "../calendar.ts";
import {
  COMPACT_DATE,
  codeNumbers,
  DATE_ORDERS,
  type DateOrder,
  MONTHS,
  NO_VALUE,
  respelled,
  TIMESTAMP,
} from "../spelling.ts";
import { ifMissing } from "./numbers.ts";
import { type Cells, cellError, isBlank, spelling, type Table } from "./table.ts";

/** The day of 1970-01-01, as spreadsheets count. */
const SPREADSHEET_EPOCH = 25_569;

/** Its size tells a spreadsheet's count of days from a Unix time, and seconds from their thousandths or less. */
export function numberSeconds(value: number): number {
  // A bare year, or a time of day as 1430, is no count of days.
  if (value < 10_000) return Number.NaN;
  if (value < 100_000) return Math.round((value - SPREADSHEET_EPOCH) * DAY);
  if (
    (value < 1e9 || (value > 1e11 && value < 1e12) || (value > 1e13 && value < 1e14)) &&
    COMPACT_DATE.test(String(value))
  ) {
    const digits = String(value);
    const field = (at: number, length = 2): number => Number(digits.slice(at, at + length));
    return secondsAt(field(0, 4), field(4), field(6), field(8), field(10), field(12));
  }
  return Math.floor(value / (value < 1e11 ? 1 : value < 1e14 ? 1e3 : value < 1e17 ? 1e6 : 1e9));
}

/** NaN if `text` is no timestamp. `order` counts only for a date that does not show its own. */
export function textSeconds(text: string, order?: DateOrder): number {
  const [, first, second, third, hour, minute = "0", seconds = "0", half] =
    TIMESTAMP.exec(text) ?? TIMESTAMP.exec(respelled(text)) ?? [];
  if (first === undefined && (hour === undefined || order !== "hms")) return Number.NaN;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour ?? 0);
  if (first === undefined) return secondsAt(1970, 1, 1, hours, Number(minute), Number(seconds));
  const own = /^\d{4}$/.test(first) ? "ymd" : /\D/.test(first) ? "mdy" : /\D/.test(second) ? "dmy" : order;
  if (!own) return Number.NaN;
  if (own === "hms" && !/^[\d.]+$/.test(text)) return Number.NaN;
  if (own === "hms") return secondsAt(1970, 1, 1, Number(first), Number(second), Number(third ?? 0));
  const fields = [first, second, third ?? (first.length === 4 ? "1" : "")];
  const [year, month, day] = [..."ymd"].map((letter) => fields[own.indexOf(letter)]);
  if (year.length !== 2 && year.length !== 4) return Number.NaN;
  const century = year.length === 4 ? 0 : Number(year) < 69 ? 2000 : 1900;
  const months = /\D/.test(month) ? MONTHS.indexOf(month.slice(0, 3).toLowerCase()) + 1 : Number(month);
  return secondsAt(century + Number(year), months, Number(day), hours, Number(minute), Number(seconds));
}

const PLAIN_ISO = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d+)?Z?)?$/;

function twoDigits(text: string, at: number): number {
  return at < text.length ? 10 * text.charCodeAt(at) + text.charCodeAt(at + 1) - 11 * 48 : 0;
}

/** `textSeconds`, several times as fast for the commonest spelling. */
export function wordSeconds(word: string, order?: DateOrder): number {
  if (!PLAIN_ISO.test(word)) return textSeconds(word, order);
  const year = 100 * twoDigits(word, 0) + twoDigits(word, 2);
  const [hour, minute, second] = [twoDigits(word, 11), twoDigits(word, 14), twoDigits(word, 17)];
  return secondsAt(year, twoDigits(word, 5), twoDigits(word, 8), hour, minute, second);
}

/** The orders that read the most of a column's dates. There are none when every date shows its own. */
export function fittingOrders({ words }: Cells): DateOrder[] {
  const open = words.filter((word) => !PLAIN_ISO.test(word) && !NO_VALUE.test(word) && Number.isNaN(textSeconds(word)));
  if (open.length === 0) return [];
  const readBy = (order: DateOrder): number => open.filter((word) => !Number.isNaN(textSeconds(word, order))).length;
  // Those who set a date's fields apart with points put the day first, and may write a time of day so too.
  const pointed = /^\d+\./.test(open[0]);
  const usual = DATE_ORDERS.filter((order) => !pointed || order !== "mdy");
  const read = usual.map(readBy);
  const fitting = usual.filter((_, at) => read[at] > 0 && read[at] === Math.max(...read));
  // 25/03/24 may have its year first, but a field that runs from 1 to 30 is the day.
  const firsts = new Set(open.map((word) => Number.parseInt(word, 10)));
  const dayFirst = pointed || (firsts.size >= 20 && firsts.has(30));
  return dayFirst && fitting[0] === "dmy" ? ["dmy"] : pointed && fitting.includes("hms") ? ["hms"] : fitting;
}

/** Per row, the timestamp, or NaN for a cell that is missing or is none. */
export function secondsOf({ words, codes, values }: Cells, order?: DateOrder): Float64Array {
  const byWord = Float64Array.from(words, (word) => wordSeconds(word, order));
  return values.map((value, row) =>
    codes[row] > 0 && Number.isNaN(value) ? byWord[codes[row] - 1] : numberSeconds(value),
  );
}

const ISO_REMEDY = "Write the column's dates as in 2024-03-05";

/** The order that a column's dates need, if any do. Where they leave it open, it is the `known` one, or an error. */
export function dateOrderOf(table: Table, cells: Cells, known?: DateOrder): DateOrder | undefined {
  const orders = fittingOrders(cells);
  const [order, other] = orders;
  if (!other) return order;
  if (known && orders.includes(known)) return known;
  const doubtful = cells.words.findIndex((word) => Math.abs(textSeconds(word, order) - textSeconds(word, other)) > 0);
  if (doubtful < 0) return order;
  const [first, second] = [order, other].map((each) =>
    new Date(1000 * textSeconds(cells.words[doubtful], each)).toISOString().slice(0, 10),
  );
  const problem = `may be ${first} or ${second}, and no date in the column shows which field is the day.`;
  throw cellError(table, cells, cells.codes.indexOf(doubtful + 1), problem, `${ISO_REMEDY}.`);
}

/** The order to read a later table by. Times of day do not stand in for the dates that a model was trained on. */
export function laterOrder(table: Table, cells: Cells, known: DateOrder | undefined): DateOrder | undefined {
  const order = known ?? dateOrderOf(table, cells);
  return order === "hms" ? known : order;
}

/** Per row, the timestamp or NaN. A cell that is neither a timestamp nor missing is an error. */
export function timestampsOf(table: Table, cells: Cells, order: DateOrder | undefined): Float64Array {
  const seconds = secondsOf(cells, order);
  const codes = codeNumbers([...(table.na ?? []), ...(cells.missingCodes ?? [])]);
  for (let row = 0; row < seconds.length; row++) {
    if (isTime(seconds[row]) && !codes.includes(seconds[row]) && !codes.includes(cells.values[row])) continue;
    if (
      Number.isNaN(seconds[row]) &&
      !isBlank(cells, row) &&
      !NO_VALUE.test(spelling(cells, row)) &&
      !codes.includes(cells.values[row])
    ) {
      throw cellError(
        table,
        cells,
        row,
        "is not a timestamp.",
        `${ISO_REMEDY}, or ${ifMissing(table, cells, spelling(cells, row))}.`,
      );
    }
    seconds[row] = Number.NaN;
  }
  return seconds;
}
