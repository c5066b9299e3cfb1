// A column read as numbers, with or without a unit.

import { quote } from "../error.ts";
import { codeNumbers, narrowed, usualUnit } from "../spelling.ts";
import { ColumnBuilder } from "./builder.ts";
import { countWords, rewritten } from "./categories.ts";
import type { AmountFormat } from "./dataset.ts";
import { decimalMark, inputMark, type NumberFormat, sureMarks } from "./marks.ts";
import {
  type Amount,
  COMMA,
  isInexact,
  isNumber,
  isPadded,
  meansNoNumber,
  POINT,
  readNumber,
  splitAmount,
} from "./numerals.ts";
import { type Cells, cellError, isBlank, shellWord, spelling, type Table } from "./table.ts";

const LEADING_SIGN = /^[-( ]*(US)?[$£¥]/;

/** Whether a word neither is a number nor says that one is missing. */
export function isText(word: string): boolean {
  return !isNumber(word) && !meansNoNumber(word);
}

/** Whether a column is numbers that need no second look. */
export function isPlain(table: Table, { words, marks, decimalMarks }: Cells): boolean {
  if (table.na?.length) return false;
  return words.length === 0 && (marks === 0 || (marks === POINT && decimalMarks === POINT && table.decimal !== ","));
}

/**
 * What to do about a `word` of `cells` if it means missing. `--na` holds for every column, so it is not advised where
 * another has the word, unless it is a stray among that column's numbers too.
 */
export function ifMissing(table: Table, cells: Cells, word: string): string {
  const builder = new ColumnBuilder(0, [word]);
  const isStray = ({ numbers, words }: Cells): boolean =>
    isText(word) && 2 * numbers > table.rows && words.every((each) => each === word || !isText(each));
  const harmed = table.columns.some((each) => each.name !== cells.name && builder.findsMissing(each) && !isStray(each));
  const value = shellWord(word.includes(",") ? `"${word}"` : word);
  return `${harmed ? "empty the cell" : `give --na ${value}`} if it means missing`;
}

/** `cells` with each amount as a bare number, whatever its unit. A lone dash stays unless `dash` makes it zero. */
export function bareNumbers(cells: Cells, { unit, dash }: AmountFormat): Cells {
  const texts = cells.words.map((word) => {
    const amount = isText(word) && splitAmount(word);
    return amount && (amount.unit ? unit : dash || !amount.dash) ? amount.number : word;
  });
  if (texts.every((text, at) => text === cells.words[at])) return cells;
  const bare = rewritten(cells, cells, texts);
  // Nobody who writes a dollar or a pound first means a fraction by `$1,200`.
  const thousands =
    sureMarks(bare) === 0 && bare.marks === COMMA && cells.words.some((word) => LEADING_SIGN.test(word));
  return thousands ? { ...bare, decimalMarks: POINT } : bare;
}

/** A spreadsheet holds 8.9% as 0.089, and saves it so once the cell's format is lost. */
function checkFractions(table: Table, cells: Cells): void {
  const bare = cells.values.map(Math.abs);
  const row = bare.findIndex((size) => size > 0 && size < 1);
  if (row < 0 || bare.some((size) => size > 1)) return;
  const problem = "is in a column of percentages, and may be a fraction of 1 or of 100.";
  throw cellError(table, cells, row, problem, "Write each with its percent sign, as in 50% or 0.5%.");
}

/** `cells` as bare numbers. Each amount must have the unit of `format` or none. `otherwise` ends the remedy. */
export function withoutUnit(table: Table, cells: Cells, format: AmountFormat, otherwise = ""): Cells {
  const { unit } = format;
  if (unit) {
    const units = cells.words.map((word) => (isText(word) && splitAmount(word)?.unit) || "");
    const spelled = [...new Set(units)];
    // Where a column has both, `$` is some other dollar than `US$`.
    const differs = (each: string): boolean =>
      usualUnit(each) !== usualUnit(unit) || (each !== "$" && spelled.includes("$"));
    const other = spelled.find((each) => each !== "" && differs(each));
    if (other !== undefined) {
      const own = units.findIndex((each) => each !== "" && !differs(each));
      const problem = `has another unit than ${own < 0 ? `the model's, ${quote(unit)}` : quote(cells.words[own])}.`;
      const remedy = `Write every amount in ${quote(unit)}${otherwise}.`;
      throw cellError(table, cells, cells.codes.indexOf(units.indexOf(other) + 1), problem, remedy);
    }
    if (unit === "%") checkFractions(table, cells);
  }
  return bareNumbers(cells, format);
}

interface NumberRules {
  /** Ends the sentence that says what to do about a word, after the advice on a missing cell. */
  readonly otherwise: string;
  /** A model answers an infinite reading, but cannot be trained on one. */
  readonly infinite?: boolean;
  /** For a model's input, how the training table wrote it. */
  readonly format?: NumberFormat;
}

/** Per row, the number or NaN. It is the table's own array when that needs no change, as it mostly does not. */
export function numbersOf(table: Table, cells: Cells, rules: NumberRules): Float64Array {
  const numbers = writtenNumbers(table, cells, rules);
  const codes = codeNumbers([...(table.na ?? []), ...(cells.missingCodes ?? [])]).filter((code) =>
    numbers.includes(code),
  );
  return codes.length > 0 ? numbers.map((value) => (codes.includes(value) ? NaN : value)) : numbers;
}

function writtenNumbers(table: Table, cells: Cells, rules: NumberRules): Float64Array {
  const refuse = (row: number, problem: string): never => {
    const text = spelling(cells, row);
    const amount = isInexact(text) || (isText(text) && splitAmount(text)?.dash === false);
    const fix = amount ? "Write it as a plain number" : "Correct it";
    const first = table.lines[row] > 0 && table.files.some((file) => file.row === row) && !amount;
    const hint =
      table.lines[row] === 1
        ? " If this row is the header, give --header."
        : " If this row holds units, give --units-row.";
    const remedy = `${fix}, or ${ifMissing(table, cells, text)}${rules.otherwise}.${first ? hint : ""}`;
    throw cellError(table, cells, row, problem, remedy);
  };
  const stray = cells.words.findIndex(isText);
  if (stray >= 0) {
    const inexact = cells.words.findIndex(isInexact);
    refuse(cells.codes.indexOf((inexact < 0 ? stray : inexact) + 1), "is not a number.");
  }
  const mark = rules.format ? inputMark(table, cells, rules.format) : decimalMark(table, cells);
  const other = mark === "." ? COMMA : POINT;
  const unread = cells.words.some((word) => !meansNoNumber(word) && !Number.isFinite(Number(word)));
  if (!unread && !(cells.marks & other)) return cells.values;
  return cells.values.map((value, row) => {
    if (isBlank(cells, row) || !(Number.isNaN(value) || cells.forms[row] & other)) return value;
    const text = spelling(cells, row);
    if (meansNoNumber(text)) return NaN;
    const number = readNumber(text, mark);
    if (Number.isNaN(number)) refuse(row, `is not a number whose decimal mark is "${mark}".`);
    if (!rules.infinite && !Number.isFinite(number)) refuse(row, "is not a finite number.");
    return number;
  });
}

/** What follows a number and is no unit: `2nd`, `5k`, `3 pm`, `5 Jan`, `1/a`. */
const NO_UNIT =
  /\d(st|nd|rd|th|K)$|^[^\p{Sc}]*\d ?\/|\d ?([kMB]|[bm]n|[ap]m|[AP]M|thousand|[mb]illion|lakh|万|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\)?$/u;

/** The units that are told from a code's letters even in a column of few whole numbers. */
const COMMON_UNIT =
  /[\p{Sc}%‰°]|^([kcmnμM]?([mgslLVW]|Hz|Pa|Wh)|[CFh]|mA|hPa|[KkMGT]B|dB|lb|oz|ft|in|mi|mile|rpm|ppm|mph|km\/h|m\/s|sec|min|hr|yr|second|minute|hour|day|week|month|year)$/u;

/** A column with this many different numbers before the same letters holds amounts, and not codes such as `3G`. */
const MANY_AMOUNTS = 6;

/** The cells of a column that have one unit. */
interface UnitUse {
  readonly usual: string;
  readonly amounts: (Amount & { readonly word: string })[];
  rows: number;
}

let currencies: readonly string[] | undefined;

/** `word` as an amount, unless it is surely a code or its value is in doubt. */
function likelyAmount(word: string): Amount | undefined {
  const amount = splitAmount(word);
  if (!amount?.unit) return amount;
  const { number, prefix, unit } = amount;
  if (NO_UNIT.test(word) || isInexact(word) || (isPadded(number) && !COMMON_UNIT.test(usualUnit(unit))))
    return undefined;
  if (!/^[A-Z]{3}$/.test(prefix)) return amount;
  currencies ??= Intl.supportedValuesOf("currency");
  return currencies.includes(prefix) ? amount : undefined;
}

/** Whether cells with one unit are amounts and not codes, given how many rows have a `bare` number. */
function areAmounts({ usual, amounts, rows }: UnitUse, bare: number): boolean {
  const fractions = amounts.some(({ number }) => /[.,]/.test(number));
  if (usual === "")
    return bare > 0 || fractions || amounts.some(({ word }) => /^\d/.test(narrowed(word)) && !word.endsWith("-"));
  if (/\p{Sc}/u.test(usual)) return true;
  const spaced = amounts.some(({ word }) => /\d\s/.test(word));
  const common = COMMON_UNIT.test(usual);
  // A unit in a few cells may be there because the others have another.
  if (rows * (common && (fractions || spaced || !/^\p{L}$/u.test(usual)) ? 9 : 1) < bare) return false;
  return common || fractions || spaced || amounts.length >= MANY_AMOUNTS;
}

/** If the column holds amounts, how it writes most of them. Some of its cells may need correcting. */
export function amountFormat(cells: Cells): AmountFormat | undefined {
  const { words, values, codes } = cells;
  const uses = new Map<string, UnitUse>();
  const strays: number[] = [];
  let counts: Int32Array | undefined;
  let dashes = false;
  for (const [index, word] of words.entries()) {
    if (!isText(word)) continue;
    const amount = likelyAmount(word);
    if (!amount && strays.push(index) > 100 && uses.size === 0) return undefined;
    dashes ||= Boolean(amount?.dash);
    if (!amount || (amount.dash && !amount.unit)) continue;
    counts ??= countWords(cells);
    const usual = usualUnit(amount.unit);
    const use = uses.get(usual) ?? { usual, amounts: [], rows: 0 };
    uses.set(usual, use);
    use.amounts.push({ ...amount, word });
    use.rows += counts[index];
  }
  if (!counts) return undefined;
  const rowsOf = counts;
  const numeric = words.map((word) => !isText(word) && !meansNoNumber(word));
  const bare = values.filter((value, row) => (codes[row] > 0 ? numeric[codes[row] - 1] : !Number.isNaN(value))).length;
  const all = [...uses.values()].sort((a, b) => b.rows - a.rows || (a.usual < b.usual ? -1 : 1));
  const units = all.filter(({ usual }) => usual !== "");
  const main = units[0] ?? all[0];
  const amounts = all.flatMap((use) => use.amounts);
  const rows = all.reduce((sum, use) => sum + use.rows, bare);
  const strayRows = strays.reduce((sum, index) => sum + rowsOf[index], 0);
  if (rows < strayRows * (amounts.length > 20 ? 1 : 9)) return undefined;
  // Several units are a mistake to be named, unless they are the letters of codes such as seats.
  const mixed =
    units.every(({ usual }) => COMMON_UNIT.test(usual)) ||
    (main.amounts.length > 2 && main.rows + bare >= 0.9 * rows) ||
    (amounts.length > 10 && 2 * amounts.filter(({ number }) => /[.,]/.test(number)).length > amounts.length);
  if (!areAmounts(main, bare) || (units.length > 1 && !mixed)) return undefined;
  // A lone dash is zero in accounts that write no other zero. Elsewhere it more often means missing.
  const accounts = /\p{Sc}/u.test(main.usual) || amounts.some(({ word }) => word.includes("("));
  const zeros = values.includes(0) || amounts.some(({ number, dash }) => !dash && !/[1-9]/.test(number));
  const unit = [...new Set(main.amounts.map((amount) => amount.unit))].sort().at(-1);
  return { unit, ...(dashes && accounts && !zeros && { dash: true }) };
}

/** One number with a label, brackets or quotes around it, or a fraction with any text: `t=23`, `[4]`, `ca. 2.5`. */
const WRAPPED_NUMBER = /^(.*(\p{L} ?[:=]|>))?[^\p{L}\d#]*[\d.,]*\d[^\p{L}\d]*$|^\D*\d+[.,]\d+\D*$/u;

/** If a column of text is nearly all numbers, bare or not: the first row with a cell that keeps it from being numbers. */
export function rowAmongNumbers(cells: Cells): number | undefined {
  const { codes, values } = cells;
  const sampled = Math.min(values.length, 1000);
  const numeric = new Map<string, boolean>();
  let [filled, numbers] = [0, 0];
  let [first, wrapped]: (number | undefined)[] = [];
  for (let step = 0; step < sampled && filled - numbers <= sampled / 5; step++) {
    const row = Math.floor((step * values.length) / sampled);
    const word = spelling(cells, row);
    if (word === "" || meansNoNumber(word)) continue;
    const text = codes[row] > 0 && isText(word);
    if (!numeric.has(word)) {
      const amount = text && COMMON_UNIT.test(usualUnit(likelyAmount(word)?.unit ?? ""));
      numeric.set(word, !text || amount || (word.length < 100 && WRAPPED_NUMBER.test(word)));
    }
    filled++;
    if (numeric.get(word)) numbers++;
    else first ??= row;
    if (text) wrapped ??= row;
  }
  return numeric.size > 10 && numbers >= 0.8 * filled ? (first ?? wrapped) : undefined;
}

/** `cells` as bare numbers, by the unit that a model settled for the column or else by the column's own. */
export function asBareNumbers(table: Table, cells: Cells): Cells {
  const format = table.amounts?.get(cells.name) ?? amountFormat(cells);
  return format ? withoutUnit(table, cells, format) : cells;
}
