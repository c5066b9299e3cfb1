// A column read as categories.

import { quote } from "../error.ts";
import { canonical, NOT_PLAIN, NUMERAL } from "../spelling.ts";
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

/** Finds a cell's place among a model's categories or labels: by its spelling, or else by what it means. */
export function placeFinder(known: readonly (string | number | boolean)[]): (word: string) => number | undefined {
  const spelled = new Map(known.map((each, place) => [String(each), place]));
  const meant = new Map(known.map((each, place) => [canonical(String(each)), place]));
  return (word) => spelled.get(word) ?? spelled.get(canonical(word)) ?? meant.get(canonical(word));
}

/** What is left of a word without the differences that typing makes: case, width, doubled spaces, a full stop. */
export function roughly(word: string): string {
  return word
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/(?<=\p{L})\.$/u, "");
}

/** Goes on from the text of a cell that is `roughly` the `other`. */
export function differsSlightly(word: string, other: string): string {
  const how = word.toLowerCase() === other.toLowerCase() ? "letter case" : "how it was typed";
  return `differs from ${quote(other)} only in ${how}.`;
}

/** Refuses `Yes` beside `yes`, which are more often one thing typed in two ways than two things. */
export function checkSpellings(table: Table, cells: Cells): void {
  const seen = new Map<string, string>();
  for (const [index, word] of cells.words.entries()) {
    const key = roughly(word);
    const earlier = seen.get(key);
    if (earlier !== undefined) {
      const remedy = `Spell them alike, or give --categorical ${shellWord(cells.name)} if they are different things.`;
      throw cellError(table, cells, cells.codes.indexOf(index + 1), differsSlightly(word, earlier), remedy);
    }
    seen.set(key, word);
  }
}
