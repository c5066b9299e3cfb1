// A column read as categories.

import { quote } from "../error.ts";
import { isPadded, NUMERAL } from "./numerals.ts";
import { type Cells, cellError, shellWord, spelling, type Table } from "./table.ts";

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
export function sortCategories(spellings: Spellings): { categories: string[]; values: Float64Array } {
  const categories = spellings.words.toSorted();
  const codes = new Map(categories.map((word, code) => [word, code]));
  return { categories, values: recode(spellings, (word) => codes.get(word) as number) };
}

/** What `1`, `1.0` and `1,0` share, since programs respell numbers as they save them. `01` is a code and has none. */
export function plainValue(word: string): number | undefined {
  const plain = word.length <= 15 && NUMERAL.test(word) && !isPadded(word) && !/e/i.test(word);
  return plain ? Number(word.replace(",", ".")) : undefined;
}

/** Finds a cell's place among a model's categories or labels. */
export function placeFinder(known: readonly (string | number)[]): (word: string) => number | undefined {
  const places = new Map<string | number | undefined, number>();
  for (const [place, each] of known.entries()) {
    const word = String(each).trim().normalize();
    for (const key of [word, plainValue(word) ?? word]) if (!places.has(key)) places.set(key, place);
  }
  for (const [place, each] of known.entries()) places.set(String(each), place);
  return (word) => places.get(word) ?? places.get(plainValue(word));
}

/** Refuses `Yes` beside `yes`, which are more often one thing typed in two ways than two things. */
export function checkCase(table: Table, cells: Cells): void {
  const seen = new Map<string, string>();
  for (const [index, word] of cells.words.entries()) {
    const earlier = seen.get(word.toLowerCase());
    if (earlier !== undefined) {
      const problem = `differs from ${quote(earlier)} only in letter case.`;
      const remedy = `Spell them alike, or give --categorical ${shellWord(cells.name)} if they are different things.`;
      throw cellError(table, cells, cells.codes.indexOf(index + 1), problem, remedy);
    }
    seen.set(word.toLowerCase(), word);
  }
}
