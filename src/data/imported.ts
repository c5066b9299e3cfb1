// A table as another library was given it, which is as pandas reads it.

import { BOOLEAN, canonical, NAME_RESPELLINGS, PANDAS_MISSING } from "../spelling.ts";
import { withMissing } from "./builder.ts";
import { rewritten } from "./categories.ts";
import type { InputType } from "./dataset.ts";
import { type Cells, columnFinder, type Table } from "./table.ts";

function underscored(name: string): string {
  return NAME_RESPELLINGS.reduce((each, [from, to]) => each.replace(from, to), name.normalize().toLowerCase());
}

function readAs(input: InputType, written: Cells): Cells {
  const isCategory = (word: string): boolean =>
    input.kind === "category" && input.categories.some((category) => canonical(category) === word);
  const missing = written.words.filter((word) => PANDAS_MISSING.includes(word) && !isCategory(word));
  const cells = missing.length > 0 ? withMissing(written, missing) : written;
  if (input.kind !== "number" || !cells.words.some((word) => BOOLEAN.test(word))) return cells;
  const texts = cells.words.map((word) => (BOOLEAN.test(word) ? String(Number(canonical(word) === "true")) : word));
  return rewritten(cells, cells, texts);
}

/** `table`, with the columns of the `inputs` that are `imported` named and read as their library had them. */
export function asImported(table: Table, inputs: readonly InputType[]): Table {
  const imported = inputs.filter((input) => input.imported);
  if (imported.length === 0) return table;
  const find = columnFinder(table);
  const taken = new Set(inputs.map(({ name }) => find(name)));
  const others = new Map<string, Cells | undefined>();
  for (const cells of table.columns.filter((each) => !taken.has(each))) {
    const name = underscored(cells.name);
    others.set(name, others.has(name) ? undefined : cells);
  }
  const read = new Map<Cells, Cells>();
  for (const input of imported) {
    const own = find(input.name);
    const cells = own ?? others.get(underscored(input.name));
    // With inputs `t` and `T`, a lone column `T` is read as `T`.
    if (!cells || (read.has(cells) && cells.name !== input.name)) continue;
    read.set(cells, readAs(input, own ?? { ...cells, name: input.name }));
  }
  return { ...table, columns: table.columns.map((cells) => read.get(cells) ?? cells) };
}
