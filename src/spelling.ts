// How a cell spells a number, a boolean or a missing value. The table reader and the code that `--input text` generates
// both take their patterns from here.

/** A number with either decimal mark and no separators of thousands. */
export const NUMERAL = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i;

/** A number whose decimal mark is a point, or a comma, and whose thousands may be set apart. */
export const WITH_POINT = /^[+-]?((\d+|[1-9]\d{0,2}((,\d{2,3})*,\d{3}|([\s'’]\d{3})+))(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
export const WITH_COMMA = /^[+-]?((\d+|[1-9]\d{0,2}((\.\d{3})+|([\s'’]\d{3})+))(,\d*)?|,\d+)(e[+-]?\d+)?$/i;

export const INFINITE = /^[+-]?(inf|infinity|∞)$/i;

/** Full-width characters, and signs such as `℃` that stand for others. Not `²`, which would join the digits before it. */
export const WIDE = /[\uff01-\uff5e\uffe0-\uffe6\u2103\u2109\u00b5]/g;

/**
 * An amount, once it is `narrowed`. The groups are a sign, a currency, a sign, the digits or a dash, a sign, a unit and
 * a sign. The hyphen of `4-door` is no sign, and `AMD64` has no currency.
 */
export const AMOUNT =
  /^([-+(]?) ?([A-Z]{0,3}\p{Sc}|[A-Z]{3}(?= |-?[\d,]+[.,]\d)|kr\.?|R[ps]\.?|Fr\.)? ?([-+(]?) ?((?:\d(?:[\d.,'’ ]{0,30}\d)?|[.,]\d+)(?:[eE][+-]?\d+)?|[-–—])(\)|-(?!\p{L})|) ?((?:sq\.? |° )?[\p{L}\p{Sc}%‰°/][\p{L}\p{Sc}°/²³·]{0,11}(?:(?<=[ms])[23])?\.?)? ?([-)]?)$/u;

/** What an amount's signs may be when they are put together. */
export const SIGNS = /^([-+]?|\(\))$/;

export function narrowed(text: string): string {
  return text
    .replace(WIDE, (wide) => wide.normalize("NFKC"))
    .replace(/−/g, "-")
    .replace(/\s+/g, " ");
}

/** Replacements that give the spellings of one unit the same text. Letter case counts, since `mW` is not `MW`. */
export const UNIT_RESPELLINGS: readonly (readonly [RegExp, string])[] = [
  [/ |\.$|^[°º](?= ?[CF]$)|(?<=^\p{L}{2,})s\.?$/gu, ""],
  [/^(US\$|\$US|\$?USD)$/, "$"],
  [/^EUR$/, "€"],
  [/^GBP$/, "£"],
];

export function usualUnit(unit: string): string {
  return UNIT_RESPELLINGS.reduce((each, [from, to]) => each.replace(from, to), unit);
}

/** How programs and spreadsheets write that a number or a boolean is missing. Among categories these are words. */
export const NO_VALUE =
  /^(na|[+-]?nan|null|n\/a|<na>|\\N|#n\/a|#(div\/0|value|ref|num|null|spill|calc)!|#name\?|err:\d+)$/i;

/** The words that pandas' `read_csv` takes for missing, among categories too. */
export const PANDAS_MISSING: readonly string[] =
  "#N/A,#N/A N/A,#NA,-1.#IND,-1.#QNAN,-NaN,-nan,1.#IND,1.#QNAN,<NA>,N/A,NA,NULL,NaN,None,n/a,nan,null".split(",");

/** Replacements that give a column's name the same text as LightGBM's, which has underscores for spaces. */
export const NAME_RESPELLINGS: readonly (readonly [RegExp, string])[] = [
  [/^[ _]+|[ _]+$/g, ""],
  [/ /g, "_"],
];

/** The cells that are missing in any column. */
export const BLANKS: readonly string[] = ["", "?"];

/** What makes a column one of booleans. */
export const BOOLEAN = /^(true|false)$/i;

/** What a column that is known to hold booleans may have, since databases and forms write them in these ways too. */
export const TRUE = /^(true|t|yes|y|on|1([.,]0+)?)$/i;
export const FALSE = /^(false|f|no|n|off|0([.,]0+)?)$/i;

/** A boolean's categories, so that its code is 0 or 1. */
export const BOOLEAN_CATEGORIES: readonly string[] = ["false", "true"];

/** Numerals that are codes or have two readings, and so are never taken for their value: `01`, `1e3`, `1,000`. */
export const NOT_PLAIN = /^[+-]?0\d|e|,\d{3}$|.{16}/i;

/** Whether `words` are one spelling of true, one of false, or one of each. */
export function spellsBooleans(words: readonly string[]): boolean {
  const values = new Set(words.map((word) => word.toLowerCase()));
  return words.length > 0 && values.size === words.length && words.every((word) => BOOLEAN.test(word));
}

/** The numbers among missing-value codes. A code may be written with a decimal comma. */
export function codeNumbers(codes: readonly string[] = []): number[] {
  return codes.filter((code) => NUMERAL.test(code)).map((code) => Number(code.replace(",", ".")));
}

/** The spelling that `1`, `1.0` and `1,0` share, or `true` and `TRUE`: programs respell those as they save a table. */
export function canonical(word: string): string {
  const text = word.trim().normalize();
  if (NUMERAL.test(text) && !NOT_PLAIN.test(text)) return String(Number(text.replace(",", ".")));
  return BOOLEAN.test(text) ? text.toLowerCase() : text;
}

/** Full stops after letters, and spaces but for one between two digits. */
export const SPACES_AND_STOPS = /(?<=\p{L})\.(?!\d)|(?<!\d)\s|\s(?!\d)/gu;

/** What is left of a word without the differences that typing makes: case, width, spaces, a full stop. */
export function roughly(word: string): string {
  return word.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").replace(SPACES_AND_STOPS, "");
}

/** Each of `words` under its rough spelling, unless another of them, or a missing-value code, has that spelling too. */
export function byRoughSpelling(words: readonly string[], missingCodes: readonly string[] = []): Map<string, string> {
  const found = new Map<string, string>();
  const shared = new Set([...BLANKS, ...missingCodes].map(roughly));
  for (const word of words) {
    const rough = roughly(word);
    if (found.has(rough)) shared.add(rough);
    found.set(rough, word);
  }
  for (const rough of shared) found.delete(rough);
  return found;
}

/**
 * A date, a time of day, or both. The groups are the date's three fields as they are written, then the hour, minute and
 * second, and `am` or `pm`. A fraction of a second and a time zone are passed over.
 */
export const TIMESTAMP =
  /^(?:(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(\d{1,4}|[a-z]{3,9})[-/. ]+(\d\d?|[a-z]{3,9})(?:[-/., ]+(\d{1,4}))?(?:[T ,_]+|$))?(?:(\d\d?)[:.](\d\d)(?:[:.](\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?(?:Z|UTC|GMT)?(?:[+-]\d\d:?(?:\d\d)?)?)?$/i;

/** Other programs' timestamps, each with the replacement that makes it one that `TIMESTAMP` reads. All apply in turn. */
export const RESPELLINGS: readonly (readonly [RegExp, string])[] = [
  // A zone's name, as in `14:30:00 CET` and `14:30:00 GMT+0100 (Central European Time)`
  [/(:\d\d(?:\.\d+)?(?: [AP]M)?) (?:[A-Z]{2,4}T|GMT[+-]\d{4} \(.*\))(?= \d{4}$|$)/, "$1"],
  // Tue Mar  5 14:30:00 2024
  [/^(.* \d\d?) (\d\d:\d\d:\d\d)(?: UTC| [+-]\d{4})? (\d{4})$/, "$1 $3 $2"],
  // 05/Mar/2024:14:30:00 +0000, 05MAR2024
  [/^(\d\d?)\/?([a-z]{3})\/?(\d{4})(?::|$)/i, "$1 $2 $3 "],
  // Mar 2024
  [/^([a-z]{3}|[a-z]+(?:uary|ber)|march|april|june|july|august)[- ](\d{4})$/i, "1 $1 $2"],
  // 20240305T143000Z, 2024:03:05 14:30:00, 2024-03-05_14-30-00
  [/^(\d{4})[-:]?(\d\d)[-:]?(\d\d)[T _](\d\d)[-:]?(\d\d)[-:]?(\d\d)/, "$1-$2-$3 $4:$5:$6"],
  // 2024年3月5日, and the same in Korean
  [/^(\d{4})[\u5e74\ub144] ?(\d\d?)[\u6708\uc6d4] ?(\d\d?)[\u65e5\uc77c]/, "$1-$2-$3 "],
];

export function respelled(text: string): string {
  return RESPELLINGS.reduce((each, [from, to]) => each.replace(from, to), text).trim();
}

export const MONTHS: readonly string[] = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");

/** The order of year, month and day in a date such as `01/02/03`. Under `hms`, a cell is a time of day, even `18.00.00`. */
export const DATE_ORDERS = ["dmy", "mdy", "ymd", "hms"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** A date as one number, such as 20240301, with perhaps its hour, minute and second after it. */
export const COMPACT_DATE = /^(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?$/;
