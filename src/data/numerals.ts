// How numbers are written. A number's *form* is one byte from which, with its value, its spelling can be had again,
// so that a table keeps the spelling of millions of numbers without a string for any.

import { INFINITE, NO_VALUE, WITH_COMMA, WITH_POINT } from "../spelling.ts";

export type DecimalMark = "." | ",";

/** The low bits count the digits after the mark. All set, the number is spelled in as few digits as tell it apart. */
export const PLACES = 15;
export const POINT = 16;
export const COMMA = 32;
export const PLUS = 64;
/** No zero before the mark, as in `.5`. */
export const BARE = 128;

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

/** Whether `text` is a number with a currency, a unit or a bound: `$4.50`, `12%`, `3.5 kg`, `(20)`, `<0.1`. */
export function isAmount(text: string): boolean {
  const digits =
    text.length < 40 &&
    /^[-+(<>]?\s?(?:\p{Sc}\s?)?(-?[\d.,\s]*\d)(\s?[\p{Sc}%°][CF]?|\s[\p{L}/²³]{1,6}|\p{L}{1,3})?\)?$/u.exec(text);
  // A letter straight after a whole number, as in seat `12A`, makes a code.
  return digits ? isNumber(digits[1]) && !/^\d+\p{Lu}+$/u.test(text) : false;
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
