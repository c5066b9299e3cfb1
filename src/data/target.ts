// The target column, and the weights: together they say which rows count.

import { EspalierError } from "../error.ts";
import { roughly } from "../spelling.ts";
import { counted } from "../text.ts";
import { booleanSpellings, booleansOf } from "./booleans.ts";
import { differsSlightly, placeFinder, plainValue, recode, sortCategories, spellingsOf } from "./categories.ts";
import type { Target } from "./dataset.ts";
import { distinctNumbers, holdsNumbers } from "./kinds.ts";
import { TABLE_LIMITS } from "./limits.ts";
import { checkOneQuantity } from "./long-format.ts";
import { asBareNumbers, isText, numbersOf } from "./numbers.ts";
import { isNumber, isPadded, meansNoNumber, PLUS } from "./numerals.ts";
import { type Cells, cellError, fileOf, shellWord, type Table } from "./table.ts";
import { checkTotals } from "./totals.ts";

export type Task = "classification" | "regression";

/** A target of whole numbers is classes up to this many different ones. */
const MOST_NUMBER_CLASSES = 20;

function checkClasses(table: Table, cells: Cells, classes: number): void {
  if (classes <= TABLE_LIMITS.classes) return;
  throw new EspalierError(`the target has more than the limit of ${counted(TABLE_LIMITS.classes, "label")}.`, {
    ...fileOf(table),
    column: cells.name,
    remedy: "Check --target. To predict a number, give --task regression.",
  });
}

/** Labels as spelled: as numbers when all are plain whole numbers, or when one is spelled in two ways (1 and 1.0). */
function spelledClasses(table: Table, cells: Cells, numeric: boolean): Target {
  const spellings = spellingsOf(cells);
  const words = spellings.words.filter((word) => !(numeric && meansNoNumber(word)));
  checkClasses(table, cells, words.length);
  const numbers = words.map(plainValue);
  const respelled = numeric && !numbers.includes(undefined) && new Set(numbers).size < words.length;
  const whole = numbers.every((value, at) => Number.isInteger(value) && (respelled || String(value) === words[at]));
  if (!whole && !numeric) {
    const { categories, values } = cells.sorted ?? sortCategories(spellings);
    return { name: cells.name, labels: categories, values };
  }
  const labels = whole
    ? [...new Set(numbers as number[])].sort((a, b) => a - b)
    : (respelled ? [...new Set(numbers)].map(String) : words).sort();
  const placeOf = placeFinder(labels);
  return { name: cells.name, labels, values: recode(spellings, (word) => placeOf(word) ?? NaN) };
}

/** Classes that are plain whole numbers, found without spelling any. */
function wholeClasses(name: string, numbers: Float64Array, distinct: ReadonlySet<number>): Target {
  const labels = [...distinct].sort((a, b) => a - b);
  if (labels.every((label, place) => label === place)) return { name, labels, values: numbers };
  const values = new Float64Array(numbers.length);
  let place = 0;
  for (let row = 0; row < values.length; row++) {
    if (place < 0 || numbers[row] !== labels[place]) place = labels.indexOf(numbers[row]);
    values[row] = place < 0 ? NaN : place;
  }
  return { name, labels, values };
}

/** The `known` labels, and then the other of true and false if some cell has it. */
function encodeBooleans(table: Table, cells: Cells, known: Target["labels"]): Target {
  const values = booleansOf(table, cells);
  const labels = [...new Set([...known, ...[false, true].filter((label) => values.includes(Number(label)))])];
  const places = [false, true].map((label) => labels.indexOf(label));
  return { name: cells.name, labels, values: values.map((value) => places[value] ?? NaN) };
}

function booleanClasses(table: Table, cells: Cells, spellings: readonly string[]): Target {
  const target = encodeBooleans(table, cells, []);
  const spelled = target.labels.flatMap((label) => spellings.filter((word) => word.toLowerCase() === String(label)));
  return { ...target, spellings: spelled };
}

/** Whether a target's labels are text. */
export function holdsWords(cells: Cells, task: Task | undefined): boolean {
  return task ? task === "classification" && cells.words.some(isText) : !holdsNumbers(cells);
}

/** The target to train on. Unlike a dataset's, its values are NaN where it is missing. `spelled` labels stay text. */
export function readTarget(
  table: Table,
  cells: Cells,
  task: Task | undefined,
  categorical: boolean,
  spelled = false,
): Target {
  const { name } = cells;
  if (categorical) return spelledClasses(table, cells, false);
  if (task !== "classification") checkOneQuantity(table, cells);
  const spellings = spelled || task === "regression" ? undefined : booleanSpellings(cells);
  if (spellings) return booleanClasses(table, cells, spellings);
  if (holdsWords(cells, task)) return spelledClasses(table, cells, false);
  const otherwise = task ? "" : `, or --categorical ${shellWord(name)} if the target holds classes`;
  const values = numbersOf(table, cells, { otherwise });
  if (task === "regression") return { name, labels: [], values };
  const distinct = distinctNumbers(values, MOST_NUMBER_CLASSES);
  const few = distinct && [...distinct].every(Number.isInteger);
  if (few && cells.words.length === 0 && cells.marks === 0 && !cells.forms.includes(PLUS)) {
    return wholeClasses(name, values, distinct);
  }
  const codes = cells.marks === 0 && cells.words.some(isPadded);
  return few || codes || task ? spelledClasses(table, cells, true) : { name, labels: [], values };
}

/** The target by a model's labels, with NaN where it is missing. Labels that the model lacks follow its own. */
export function encodeTarget(table: Table, written: Cells, known: Target["labels"]): Target {
  const { name } = written;
  const numeric = known.every((label) => isNumber(String(label)));
  const cells = numeric ? asBareNumbers(table, written) : written;
  if (known.length === 0) return { name, labels: [], values: numbersOf(table, cells, { otherwise: "" }) };
  if (known.every((label) => typeof label === "boolean")) return encodeBooleans(table, cells, known);
  const spellings = spellingsOf(cells);
  const knownPlace = placeFinder(known);
  const unknown = spellings.words.filter((word) => knownPlace(word) === undefined && !(numeric && meansNoNumber(word)));
  checkClasses(table, cells, unknown.length);
  const rough = new Map(known.map((label) => [roughly(String(label)), String(label)]));
  for (const word of unknown) {
    const label = rough.get(roughly(word));
    if (label === undefined) continue;
    const row = spellings.codes.indexOf(spellings.words.indexOf(word) + 1);
    throw cellError(table, cells, row, differsSlightly(word, label), "Spell the label as the model does.");
  }
  const wholes = typeof known[0] === "number" && unknown.every((word) => Number.isInteger(plainValue(word)));
  const added = wholes
    ? [...new Set(unknown.map((word) => plainValue(word) as number))].sort((a, b) => a - b)
    : unknown.sort();
  const labels = [...known, ...added];
  const placeOf = placeFinder(labels);
  return { name, labels, values: recode(spellings, (word) => placeOf(word) ?? NaN) };
}

export function checkWeight(table: Table, cells: Cells, weights: Float64Array, row: number): void {
  if (weights[row] >= 0) return;
  throw cellError(table, cells, row, "is not a weight.", "Give every row a weight of 0 or more.");
}

/** The rows that have a target and some weight, or undefined if that is all of them. */
export function usableRows(table: Table, target: Target, weight?: Cells): Uint32Array | undefined {
  checkTotals(table, target);
  const { values } = target;
  let rows: number[] | undefined;
  const weights = weight && weightsOf(table, weight);
  if (weights || values.includes(NaN)) {
    rows = [];
    for (let row = 0; row < table.rows; row++) {
      if (Number.isNaN(values[row])) continue;
      if (weight && weights) checkWeight(table, weight, weights, row);
      if (weights?.[row] !== 0) rows.push(row);
    }
  }
  if ((rows?.length ?? table.rows) === 0) {
    const problem =
      table.rows === 0 ? "the table has no rows." : `no row has a target${weight ? " and a weight" : ""}.`;
    throw new EspalierError(problem, { ...fileOf(table), column: table.rows > 0 ? target.name : undefined });
  }
  return rows && rows.length < table.rows ? Uint32Array.from(rows) : undefined;
}

export function weightsOf(table: Table, cells: Cells): Float64Array {
  return numbersOf(table, asBareNumbers(table, cells), { otherwise: "" });
}
