// `explain --row COL=VALUE`: finds the one row that has a value, such as an id.

import { plainValue, spellingsOf } from "../../data/categories.ts";
import { columnFinder, fileOf, requireColumn, type Table } from "../../data/table.ts";
import { EspalierError, quote, suggest } from "../../error.ts";
import { counted, nameList } from "../../text.ts";

/** The row's number, from 1. The value is matched as it is spelled, or failing that as a number: `7` finds `7.0`. */
export function findRow(table: Table, pair: string): number {
  const find = columnFinder(table);
  // Both the name and the value may hold a `=`.
  const signs = [...pair.matchAll(/=/g)].map(({ index }) => index);
  const sign = signs.find((at) => find(pair.slice(0, at))) ?? signs[0];
  const cells = requireColumn(table, pair.slice(0, sign), " for --row");
  const value = pair
    .slice(sign + 1)
    .trim()
    .normalize();
  const { words, codes } = spellingsOf(cells);
  const number = words.includes(value) ? undefined : plainValue(value);
  const matches = words.map((word) => (number === undefined ? word === value : plainValue(word) === number));
  const rows: number[] = [];
  for (let row = 0; row < codes.length; row++) if (codes[row] > 0 && matches[codes[row] - 1]) rows.push(row + 1);
  if (rows.length === 1) return rows[0];
  const where = { ...fileOf(table), column: cells.name };
  if (rows.length === 0)
    throw new EspalierError(`no row has ${quote(value)}.`, { ...where, remedy: suggest(value, words) });
  throw new EspalierError(`${counted(rows.length, "row")} have ${quote(value)}: rows ${nameList(rows, String)}.`, {
    ...where,
    remedy: `Give one by its number, as in --row ${rows[0]}.`,
  });
}
