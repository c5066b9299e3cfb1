// A column read as categories.

import { quote } from "../error.ts";
import { byRoughSpelling, canonical, NOT_PLAIN, NUMERAL, roughly } from "../spelling.ts";
import { ColumnBuilder } from "./builder.ts";
import { type Categories, type Cells, cellError, shellWord, spelling, type Table } from "./table.ts";

/** A column's different spellings, and per row 1 + the index of the cell's spelling, or 0 for a missing cell. */
export interface Spellings {
  readonly words: readonly string[];
  readonly codes: Int32Array;
}

export function spellingsOf(cells: Cells): Spellings {
  const { values, forms } = cells;
  if (cells.numbers === 0 && cells.words.length > 0) return cells;
  const words = [...cells.words];
  const codes = new Int32Array(values.length);
  codes.set(cells.codes);
  const byWord = new Map(words.map((word, index) => [word, index + 1]));
  const byForm: Map<number, number>[] = [];
  for (let row = 0; row < values.length; row++) {
    if (codes[row] > 0 || Number.isNaN(values[row])) continue;
    byForm[forms[row]] ??= new Map();
    let code = byForm[forms[row]].get(values[row]);
    if (code === undefined) {
      const word = spelling(cells, row);
      code = byWord.get(word) ?? words.push(word);
      byWord.set(word, code);
      byForm[forms[row]].set(values[row], code);
    }
    codes[row] = code;
  }
  return { words, codes };
}

/** Per row, what `codeOf` gives for its spelling, or NaN for a missing cell. */
export function recode({ words, codes }: Spellings, codeOf: (word: string) => number): Float64Array {
  const recoded = Float64Array.from([NaN, ...words.map(codeOf)]);
  const values = new Float64Array(codes.length);
  for (let row = 0; row < codes.length; row++) values[row] = recoded[codes[row]];
  return values;
}

/** Per word, how many rows have it. */
export function countWords({ words, codes }: Spellings): Int32Array {
  const counts = new Int32Array(words.length + 1);
  for (let row = 0; row < codes.length; row++) counts[codes[row]]++;
  return counts.subarray(1);
}

/** `cells` as if the table had had `texts` in place of the words of `spellings`. */
export function rewritten(cells: Cells, { codes }: Spellings, texts: readonly string[]): Cells {
  const rows = cells.values.length;
  const builder = new ColumnBuilder(rows);
  for (let row = 0; row < rows; row++) {
    if (codes[row] > 0) builder.setText(row, texts[codes[row] - 1]);
    else builder.setCell(row, cells, row);
  }
  const built = builder.finish(cells.name, rows);
  // In a part of a long file, the marks also hold what earlier parts showed.
  return { ...built, decimalMarks: built.decimalMarks | cells.decimalMarks, missingCodes: cells.missingCodes };
}

/** Sorted, so that codes do not depend on the order of the rows. */
export function sortCategories(spellings: Spellings): Categories {
  const categories = spellings.words.toSorted();
  const codes = new Map(categories.map((word, code) => [word, code]));
  return { categories, values: recode(spellings, (word) => codes.get(word) as number) };
}

/** Codes the columns of a few words once, so that each of many fits on the table need not. */
export function withCategories(table: Table): Table {
  const few = ({ numbers, words }: Cells): boolean => numbers === 0 && words.length > 0 && words.length <= 1000;
  return {
    ...table,
    columns: table.columns.map((cells) => (few(cells) ? { ...cells, sorted: sortCategories(cells) } : cells)),
  };
}

/** What `1`, `1.0` and `1,0` share, since programs respell numbers as they save them. `01` is a code and has none. */
export function plainValue(word: string): number | undefined {
  const plain = NUMERAL.test(word) && !NOT_PLAIN.test(word);
  return plain ? Number(word.replace(",", ".")) : undefined;
}

/** Finds a cell's place among a model's categories or labels: by its spelling, by what it means, or else roughly. */
export function placeFinder(
  known: readonly (string | number | boolean)[],
  missingCodes?: readonly string[],
): (word: string) => number | undefined {
  const spelled = new Map(known.map((each, place) => [String(each), place]));
  const meant = new Map(known.map((each, place) => [canonical(String(each)), place]));
  let rough: Map<string, string> | undefined;
  return (word) => {
    const place = spelled.get(word) ?? spelled.get(canonical(word)) ?? meant.get(canonical(word));
    if (place !== undefined) return place;
    rough ??= byRoughSpelling([...spelled.keys()], missingCodes);
    const usual = rough.get(roughly(word));
    return usual === undefined ? undefined : spelled.get(usual);
  };
}

/** Goes on from the text of a cell that is `roughly` the `other`. */
export function differsSlightly(word: string, other: string): string {
  const how = word.toLowerCase() === other.toLowerCase() ? "letter case" : "how it was typed";
  return `differs from ${quote(other)} only in ${how}.`;
}

/** A label's spelling is rare if the commonest has at least this many times its rows. */
const RARE = 5;
const MOST_JOINS_SHOWN = 3;

/** A sentence on the words of a column that were read as others. */
export function joinsText(column: string, pairs: readonly (readonly [string, string])[]): string {
  const shown = pairs.slice(0, MOST_JOINS_SHOWN).map(([word, usual]) => `${quote(word)} as ${quote(usual)}`);
  const more = pairs.length > shown.length ? `, and ${pairs.length - shown.length} more in the same way` : "";
  return `In ${quote(column)}, read ${shown.join(", ")}${more}.`;
}

/**
 * `cells` with `Yes` and `yes` both in the commoner spelling, or in a tie the first by code unit. Among `labels`, two
 * common spellings may be two classes, and are refused. A join is told in `notices`.
 */
export function joinSpellings(table: Table, cells: Cells, notices: string[], labels = false): Cells {
  const spellings = spellingsOf(cells);
  const { words } = spellings;
  const rough = words.map(roughly);
  if (new Set(rough).size === words.length) return cells;
  const counts = countWords(spellings);
  const order = [...words.keys()].sort((a, b) => counts[b] - counts[a] || (words[a] < words[b] ? -1 : 1));
  const commonest = new Map(order.toReversed().map((word) => [rough[word], word]));
  const usual = rough.map((each) => commonest.get(each) as number);
  const joined = order.filter((word) => usual[word] !== word);
  const flag = `--categorical ${shellWord(cells.name)}`;
  const common = labels ? joined.find((word) => counts[word] * RARE > counts[usual[word]]) : undefined;
  if (common !== undefined) {
    const problem = differsSlightly(words[common], words[usual[common]]);
    const remedy = `Spell them alike, or give ${flag} if they are different things.`;
    throw cellError(table, cells, spellings.codes.indexOf(common + 1), problem, remedy);
  }
  const pairs = joined.map((word) => [words[word], words[usual[word]]] as const);
  notices.push(`${joinsText(cells.name, pairs)} To keep them apart, give ${flag}.`);
  return rewritten(
    cells,
    spellings,
    usual.map((word) => words[word]),
  );
}
