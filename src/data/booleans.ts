// A column read as booleans: 0 for false, 1 for true and NaN for a missing cell.

import { BOOLEAN, FALSE, NO_VALUE, TRUE } from "../spelling.ts";
import { recode, spellingsOf } from "./categories.ts";
import { ifMissing } from "./numbers.ts";
import { type Cells, cellError, type Table } from "./table.ts";

/** If every cell that is present is true or false, in any letter case: one spelling of each value that occurs, sorted. */
export function booleanSpellings({ numbers, words }: Cells): string[] | undefined {
  if (numbers > 0 || !words.every((word) => BOOLEAN.test(word) || NO_VALUE.test(word))) return undefined;
  const sorted = words.filter((word) => BOOLEAN.test(word)).sort();
  const spellings = [...new Map(sorted.map((word) => [word.toLowerCase(), word])).values()].sort();
  return spellings.length > 0 ? spellings : undefined;
}

export function booleansOf(table: Table, cells: Cells): Float64Array {
  const spellings = spellingsOf(cells);
  return recode(spellings, (word) => {
    if (TRUE.test(word)) return 1;
    if (FALSE.test(word)) return 0;
    if (NO_VALUE.test(word)) return NaN;
    const row = spellings.codes.indexOf(spellings.words.indexOf(word) + 1);
    const remedy = `Write true or false, or ${ifMissing(table, cells, word)}.`;
    throw cellError(table, cells, row, "is neither true nor false.", remedy);
  });
}
