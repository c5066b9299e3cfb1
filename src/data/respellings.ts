// Finds the cells that a model reads as a category which it spells in another way, such as `yes` for `Yes`.

import { canonical } from "../spelling.ts";
import { joinsText, placeFinder } from "./categories.ts";
import { columnFinder, type Table } from "./table.ts";

export interface KnownWords {
  readonly name: string;
  readonly categories: readonly string[];
  readonly missingCodes?: readonly string[];
}

/** Gathers them over the chunks of a table. */
export class Respellings {
  private readonly columns: readonly (KnownWords & {
    readonly placeOf: ReturnType<typeof placeFinder>;
    readonly found: Map<string, string>;
  })[];

  constructor(known: readonly KnownWords[]) {
    this.columns = known.map((each) => ({
      ...each,
      placeOf: placeFinder(each.categories, each.missingCodes),
      found: new Map(),
    }));
  }

  find(table: Table): this {
    const find = columnFinder(table);
    for (const { name, categories, placeOf, found } of this.columns) {
      for (const word of find(name)?.words ?? []) {
        const usual = categories[placeOf(word) ?? -1] ?? word;
        if (usual !== word && canonical(usual) !== canonical(word)) found.set(word, usual);
      }
    }
    return this;
  }

  notices(): string[] {
    return this.columns.flatMap(({ name, found }) => (found.size > 0 ? joinsText(name, [...found]) : []));
  }
}
