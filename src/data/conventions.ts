// What a file's cells mean, where the cells alone do not show it. A model keeps these from the table that it was
// trained on, so that a later file of the same kind is not read in another way without a word.

import { EspalierError } from "../error.ts";
import { counted } from "../text.ts";
import { withMissing } from "./builder.ts";
import type { Dataset } from "./dataset.ts";
import { hasThousandsPoints } from "./numbers.ts";
import type { DecimalMark } from "./numerals.ts";
import { columnFinder, fileOf, type Table } from "./table.ts";

export interface Conventions {
  /** More ways that a missing cell is written. */
  readonly na?: readonly string[];
  /** How to read `1.234` and `1,234` where nothing else in the table settles it. */
  readonly decimal?: DecimalMark;
  /** How many columns there were, if they were known only by their places. */
  readonly unnamedColumns?: number;
}

/** Those that `table` was read by, if any. `dataset` says which of its columns are numbers. */
export function conventionsOf(table: Table, { columns, target }: Dataset): Conventions | undefined {
  const find = columnFinder(table);
  const numbers = [...columns.filter(({ kind }) => kind === "number"), ...(target.labels.length > 0 ? [] : [target])];
  const grouped = numbers.flatMap(({ name }) => find(name) ?? []).some(hasThousandsPoints);
  const decimal = table.decimal ?? (grouped ? "," : table.likelyDecimal);
  const conventions = {
    ...(table.na?.length && { na: table.na.toSorted() }),
    ...(decimal && { decimal }),
    ...(table.unnamed && { unnamedColumns: table.columns.length }),
  };
  return Object.keys(conventions).length > 0 ? conventions : undefined;
}

/** With one column fewer, `c3` may be what was `c4`. Only a target that came last can go without moving the rest. */
function checkPlaces(table: Table, width: number, target: string): void {
  const found = table.columns.length;
  if (found === width || (found === width - 1 && target === `c${width}`)) return;
  const problem = `there are ${counted(found, "column")} with no names, and the model's table had ${width}.`;
  throw new EspalierError(problem, { ...fileOf(table), remedy: "Say which they are, as in --names c2,c3,c4." });
}

/** `table` as a model that predicts `target` is to read it. What the table was itself read with still holds. */
export function withConventions(table: Table, target: string, conventions: Conventions = {}): Table {
  const { na = [], decimal, unnamedColumns } = conventions;
  if (unnamedColumns && table.unnamed) checkPlaces(table, unnamedColumns, target);
  const more = na.filter((word) => !table.na?.includes(word));
  if (more.length === 0 && !decimal) return table;
  return {
    ...table,
    columns: table.columns.map((cells) => withMissing(cells, more)),
    na: [...(table.na ?? []), ...more],
    likelyDecimal: decimal ?? table.likelyDecimal,
  };
}
