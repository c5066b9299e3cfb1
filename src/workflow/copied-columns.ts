// `predict --copy`: the columns that are carried through to the answers.

import { type Cells, columnFinder, listedNames, requireColumn, spelling, type Table } from "../data/table.ts";

export interface CopiedColumn {
  readonly name: string;
  /** Per prediction, the cell's text. Empty where a record has no such key. */
  readonly cells: string[];
}

/** A chunk's columns as text. They are held until it is known which columns the table has. */
export interface Texts {
  readonly rows: number;
  readonly columns: ReadonlyMap<string, readonly string[]>;
}

function textsOf(cells: Cells): readonly string[] {
  return cells.verbatim ?? Array.from(cells.values, (_, row) => spelling(cells, row));
}

/** Gathers the columns that `copy` names from a table's chunks. In JSON Lines, a key may first appear in any chunk. */
export class ColumnCopier {
  private readonly copy: readonly string[];
  private readonly all: boolean;
  /** The latest chunk, with the columns of earlier ones too. Only the names are used. */
  private seen: Table | undefined;
  /** The columns to copy, once no later chunk can change them. */
  private names: readonly string[] | undefined;

  constructor(copy: readonly string[]) {
    this.copy = copy;
    this.all = copy.length === 1 && copy[0] === "all";
  }

  get settled(): boolean {
    return this.names !== undefined;
  }

  take(chunk: Table & { readonly sparse?: boolean }): Texts {
    if (!this.names) {
      const columns = new Map([...(this.seen?.columns ?? []), ...chunk.columns].map((cells) => [cells.name, cells]));
      this.seen = { ...chunk, columns: [...columns.values()] };
      const find = columnFinder(this.seen);
      if (!chunk.sparse || (!this.all && listedNames(find, this.copy).every(find))) this.settle();
    }
    const wanted = chunk.columns.filter(({ name }) => this.names?.includes(name) ?? true);
    return { rows: chunk.rows, columns: new Map(wanted.map((cells) => [cells.name, textsOf(cells)])) };
  }

  /** Throws for a column that no chunk so far has had. */
  private settle(): readonly string[] {
    const table = this.seen as Table;
    const columns = this.all
      ? table.columns
      : listedNames(columnFinder(table), this.copy).map((name) => requireColumn(table, name, " for --copy"));
    this.names = [...new Set(columns.map(({ name }) => name))];
    return this.names;
  }

  /** The columns of `parts`, end to end; or only their `rows`, counted from 1. */
  columnsOf(parts: readonly Texts[], rows?: readonly number[]): CopiedColumn[] {
    return (this.names ?? this.settle()).map((name) => {
      const cells = parts.flatMap((part) => part.columns.get(name) ?? new Array<string>(part.rows).fill(""));
      return { name, cells: rows ? rows.map((row) => cells[row - 1]) : cells };
    });
  }
}
