// Finds the columns that say which rows belong together: an id that repeats, and a timestamp or a clock.

import { DAY } from "../calendar.ts";
import { spellingsOf } from "./categories.ts";
import type { Groups, Times } from "./dataset.ts";
import { isIdName, type Unfit, wordsOf } from "./kinds.ts";
import { type Cells, cellError, type Table } from "./table.ts";
import { fittingOrders, secondsOf } from "./timestamps.ts";

/** With fewer ids than this, later rows are likely to have the same ones, as a few stores or sensors would. */
const MIN_GROUPS = 10;

/** An id that holds more of the rows than this is a kind of thing, such as a status, and not one thing. */
const MAX_GROUP_SHARE = 0.2;

const KIND_NAME = /(^| )(type|kind|class|category|status|state|level|label|mode|reason) id$/;
const PERSON_NAME =
  /^(patient|subject|participant|person|user|customer|client|speaker) ?(id|no|nr|nbr|num|number|#)? ?$/;

/** Dates that say nothing of when a row was recorded. */
const OTHER_DATE_NAME = /birth|born|\bdob\b|expir|due/;

/** Codes follow the names' order, so that folds do not depend on the order of the rows. A blank is a group of its own. */
function groupsOf(cells: Cells): Omit<Groups, "given"> {
  const { words, codes } = spellingsOf(cells);
  const names = words.toSorted();
  const places = new Map(names.map((name, place) => [name, place]));
  const byWord = Int32Array.from(words, (word) => places.get(word) as number);
  let blank = names.length;
  return { column: cells.name, names, codes: codes.map((code) => (code > 0 ? byWord[code - 1] : blank++)) };
}

export function givenGroups(table: Table, cells: Cells): Groups {
  const groups = groupsOf(cells);
  const row = groups.codes.indexOf(groups.names.length);
  if (row >= 0) throw cellError(table, cells, row, "names no group.", "Give every row a group.");
  return { ...groups, given: true };
}

function mayRepeat({ values, words, numbers }: Cells): boolean {
  if (numbers === 0) return words.length < values.length;
  const whole = values.every((value) => Number.isInteger(value) || Number.isNaN(value));
  return whole && values.some((value, row) => row > 0 && !(value > values[row - 1]));
}

/** The columns of ids that repeat, with the fewest ids first: the others are then mostly nested in that one. */
export function repeatedIds(columns: readonly Cells[]): Groups[] {
  const found = columns.flatMap((cells) => {
    const name = wordsOf(cells.name);
    if (!(isIdName(name) || PERSON_NAME.test(name)) || KIND_NAME.test(name) || !mayRepeat(cells)) return [];
    const groups = groupsOf(cells);
    const sizes = new Int32Array(groups.names.length);
    for (const code of groups.codes) if (code < sizes.length) sizes[code]++;
    const repeats = sizes.reduce((sum, size) => sum + size - 1, 0);
    const { length: rows } = groups.codes;
    const divides = sizes.length >= MIN_GROUPS && sizes.every((size) => size <= MAX_GROUP_SHARE * rows);
    return divides && repeats > 0.01 * rows ? { ...groups, given: false } : [];
  });
  return found.sort((a, b) => a.names.length - b.names.length);
}

function totalJump(seconds: Float64Array): number {
  return seconds.reduce((sum, value, row) => sum + (Math.abs(value - seconds[row - 1]) || 0), 0);
}

/** Where day and month are in doubt, the order under which neighbouring rows are nearest in time will do here. */
function datesOf(cells: Cells): Float64Array | undefined {
  const orders = fittingOrders(cells);
  const readings = orders.length > 0 ? orders.map((order) => secondsOf(cells, order)) : [secondsOf(cells)];
  const [seconds] = readings.sort((a, b) => totalJump(a) - totalJump(b));
  const dated = seconds.reduce((count, value) => count + Number(value < 0 || value >= DAY), 0);
  return dated >= 0.9 * seconds.length && seconds.some((value) => Math.abs(value - seconds[0]) > 0)
    ? seconds
    : undefined;
}

/** The first column of dates, or else the first clock. */
export function timesOf(columns: readonly (readonly [Cells, Unfit])[]): Times | undefined {
  for (const [cells, { holds, clock }] of columns) {
    if (holds !== "timestamps" || clock || OTHER_DATE_NAME.test(wordsOf(cells.name))) continue;
    const values = datesOf(cells);
    if (values) return { column: cells.name, values };
  }
  const [cells, unfit] = columns.find(([, { clock }]) => clock) ?? [];
  return cells && { column: cells.name, ...(unfit?.clock === "rises" && { values: cells.values }) };
}
