// How numbers are written. A number's *form* is one byte from which, with its value, its spelling can be had again,
// so that a table keeps the spelling of millions of numbers without a string for any.

import { AMOUNT, INFINITE, NO_VALUE, narrowed, SIGNS, WITH_COMMA, WITH_POINT } from "../spelling.ts";

export type DecimalMark = "." | ",";

/** The low bits count the digits after the mark. All set, the number is spelled in as few digits as tell it apart. */
export const PLACES = 15;
export const POINT = 16;
export const COMMA = 32;
export const PLUS = 64;
/** No zero before the mark, as in `.5`. */
export const BARE = 128;

/** The forms of the missing cells that were not empty: `?`, and a word that was given as meaning missing. */
export const QUESTION_MARK: number = BARE;
export const MISSING_WORD: number = BARE | PLUS;

export function spell(value: number, form: number): string {
  if (form === 0 && value !== 0) return String(value);
  const places = form & PLACES;
  let digits = places === PLACES ? String(Math.abs(value)) : Math.abs(value).toFixed(places);
  if (places === 0 && form & (POINT | COMMA)) digits += ".";
  if (form & BARE) digits = digits.slice(1);
  if (form & COMMA) digits = digits.replace(".", ",");
  return `${value < 0 || Object.is(value, -0) ? "-" : form & PLUS ? "+" : ""}${digits}`;
}

/** The number that `text` is where `mark` is the decimal mark and thousands may be set apart; NaN if it is none. */
export function readNumber(text: string, mark: DecimalMark): number {
  const plain = text.replace(/^−/, "-");
  if (INFINITE.test(plain)) return plain[0] === "-" ? -Infinity : Infinity;
  if (plain.length > 400 || !(mark === "." ? WITH_POINT : WITH_COMMA).test(plain)) return NaN;
  return Number(plain.replace(mark === "." ? /[\s'’,]/g : /[\s'’.]/g, "").replace(",", "."));
}

export function isNumber(text: string): boolean {
  return /\d|inf|∞/i.test(text) && !(Number.isNaN(readNumber(text, ".")) && Number.isNaN(readNumber(text, ",")));
}

/** A number with a currency, a unit or an accountant's sign: `$4.50`, `12%`, `3.5 kg`, `(20)`, `$ -`. */
export interface Amount {
  /** As a cell with no unit would spell it. */
  readonly number: string;
  /** Empty if there is none. */
  readonly unit: string;
  /** The part of the unit that stands before the number. */
  readonly prefix: string;
  /** Whether it is a dash for zero. */
  readonly dash: boolean;
}

/** `text` as an amount, if it has the form of one. Only its column can tell whether `12A` is one or is a code. */
export function splitAmount(text: string): Amount | undefined {
  const parts = AMOUNT.exec(narrowed(text));
  if (!parts) return undefined;
  const [, first, prefix = "", second, digits, third, suffix = "", fourth] = parts;
  const [signs, unit, dash] = [first + second + third + fourth, prefix + suffix, !/\d/.test(digits)];
  if (dash ? signs !== "" || !/^$|\p{Sc}|^[A-Z]{3}$/u.test(unit) : !SIGNS.test(signs) || !isNumber(digits))
    return undefined;
  return { number: dash ? "0" : `${/[-(]/.test(signs) ? "-" : ""}${digits}`, unit, prefix, dash };
}

/** Whether `text` is a number whose value is in doubt, for a bound or a multiplier: `<0.1`, `5k`, `$1.2M`. */
export function isInexact(text: string): boolean {
  return /^[<>≤≥~≈]=? ?\p{Sc}?-?[\d.,]+\D{0,8}$|^-?(\p{Sc}[\d.,]+ ?([kKmMB]|[bm]n)|\d+[.,]\d+[KMB]|[\d.,]+ ?k)$/u.test(
    text,
  );
}

/** Whether `text` is how programs and spreadsheets write that a number is missing. Among text it is a word. */
export function meansNoNumber(text: string): boolean {
  return NO_VALUE.test(text);
}

/** Whether a cell could stand in a column of numbers. */
export function fitsNumbers(cell = ""): boolean {
  return cell === "" || cell === "?" || isNumber(cell) || meansNoNumber(cell);
}

/** `007` and `01` are codes: the same number without its zeros is another one. */
export function isPadded(text: string): boolean {
  return /^[+-]?0\d/.test(text);
}
