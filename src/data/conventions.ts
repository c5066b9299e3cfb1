// What a file's cells mean, where the cells alone do not show it. A model keeps these from the table that it was
// trained on, so that a later file of the same kind is not read in another way without a word.

import { EspalierError } from "../error.ts";
import { counted } from "../text.ts";
import { withMissing } from "./builder.ts";
import type { AmountFormat, Dataset } from "./dataset.ts";
import { hasThousandsPoints } from "./marks.ts";
import { columnFinder, fileOf, type Table } from "./table.ts";

export interface Conventions {
  /** More ways that a missing target is written. Each input has its own codes. */
  readonly na?: readonly string[];
  /** With decimal commas, a later `1.234` is not taken for a fraction unless its table shows that it is one. */
  readonly decimal?: ",";
  /** How many columns there were, if they were known only by their places. */
  readonly unnamedColumns?: number;
  /** How the target's amounts were written. */
  readonly target?: AmountFormat;
}

/** Those that `table` was read by, if any. `dataset` says which of its columns are numbers. */
export function conventionsOf(table: Table, { columns, target }: Dataset): Conventions | undefined {
  const find = columnFinder(table);
  const numbers = [...columns.filter(({ kind }) => kind === "number"), ...(target.labels.length > 0 ? [] : [target])];
  const grouped = numbers.flatMap(({ name }) => find(name) ?? []).some(hasThousandsPoints);
  const commas = table.decimal ? table.decimal === "," : grouped || table.commasBefore;
  // An empty cell is missing anyway: `--na ""` only says to forget an old model's words.
  const na = (table.na ?? []).filter((word) => word !== "").sort();
  const conventions = {
    ...(na.length > 0 && { na }),
    ...(commas && { decimal: "," as const }),
    ...(table.unnamed && { unnamedColumns: unnamedWidth(table) }),
    ...(target.amounts && { target: target.amounts }),
  };
  return Object.keys(conventions).length > 0 ? conventions : undefined;
}

/** How many columns are named for their places. Those of a path's wildcards come after them. */
function unnamedWidth({ columns }: Table): number {
  return columns.filter(({ name }, at) => name === `c${at + 1}`).length;
}

/** With one column fewer, `c3` may be what was `c4`. Only a target that came last can go without moving the rest. */
function checkPlaces(table: Table, width: number, target: string): void {
  const found = unnamedWidth(table);
  if (found === width || (found === width - 1 && target === `c${width}`)) return;
  const problem = `there are ${counted(found, "column")} with no names, and the model's table had ${width}.`;
  throw new EspalierError(problem, {
    ...fileOf(table),
    remedy: `Say which of c1 to c${width} they are, with --names.`,
  });
}

/** `table` as a model that predicts `target` is to read it. What the table was itself read with still holds. */
export function withConventions(table: Table, target: string, conventions: Conventions = {}): Table {
  const { na = [], decimal, unnamedColumns } = conventions;
  if (unnamedColumns && table.unnamed) checkPlaces(table, unnamedColumns, target);
  const cells = columnFinder(table)(target);
  if (!cells && !decimal) return table;
  return {
    ...table,
    columns: table.columns.map((each) => (each === cells && na.length > 0 ? withMissing(each, na) : each)),
    amounts: cells && new Map([[cells.name, conventions.target ?? {}]]),
    commasBefore: decimal === "," || table.commasBefore,
  };
}

/** `table` as if it had been read with `--na` for each of `codes`. */
export function withMissingCodes(table: Table, codes: readonly string[]): Table {
  if (codes.length === 0) return table;
  return { ...table, columns: table.columns.map((cells) => withMissing(cells, codes)), na: codes };
}
