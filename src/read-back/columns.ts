// A module's features: those that it lists, with the kinds and categories that its tests show.

import type { ts as Syntax } from "ts-morph";
import type { Feature } from "../model/model.ts";
import type { Outline } from "./outline.ts";
import { misread, ts, type Value } from "./syntax.ts";

export interface Column {
  readonly name: string;
  readonly index: number;
  /** What the `Input` type says, if there is one. */
  readonly declared?: Feature["kind"];
  tested?: Feature["kind"];
  readonly codes: Map<string, number>;
}

export interface Columns {
  /** Whether the input is an array. */
  readonly ordered: boolean;
  /** By name, or in an array by place. */
  readonly byKey: Map<Value | undefined, Column>;
}

function add({ byKey, ordered }: Columns, name: string, type?: Syntax.Node): Column {
  const declared = type && (/\bstring\b/.test(type.getText()) ? "category" : "number");
  const column: Column = { name, index: byKey.size, declared, codes: new Map() };
  byKey.set(ordered ? byKey.size : name, column);
  return column;
}

export function listedColumns({ lists, types }: Outline): Columns {
  const names = lists.get("features");
  const input = types.get("Input");
  const columns: Columns = { ordered: names !== undefined, byKey: new Map() };
  if (names) {
    const tuple = input && ts.isTypeAliasDeclaration(input) && ts.isTypeOperatorNode(input.type) && input.type.type;
    const kinds = tuple && ts.isTupleTypeNode(tuple) ? tuple.elements : [];
    for (const [at, name] of names.entries()) add(columns, String(name), kinds[at]);
  } else if (input && ts.isInterfaceDeclaration(input)) {
    for (const member of input.members) {
      const named = ts.isPropertySignature(member) && "text" in member.name && !columns.byKey.has(member.name.text);
      if (!named) throw misread(member, "a column not yet listed");
      add(columns, (member.name as Syntax.Identifier).text, member.type);
    }
  }
  return columns;
}

/** The column that `node` reads under `key`, as a `kind`. JavaScript lists no keys, so a new name is a new column. */
export function columnAt(columns: Columns, key: Value | undefined, kind: Feature["kind"], node: Syntax.Node): Column {
  const column =
    columns.byKey.get(key) ?? (!columns.ordered && typeof key === "string" ? add(columns, key) : undefined);
  if (!column) throw misread(node, "a column of the input");
  column.tested ??= kind;
  if (column.tested !== kind) throw misread(node, `this column to be read as a ${column.tested} again`);
  return column;
}

export function codeOf({ codes }: Column, category: string): number {
  if (!codes.has(category)) codes.set(category, codes.size);
  return codes.get(category) as number;
}

/** A category that no test names goes where an unseen one does, so leaving it out changes no answer. */
export function featuresOf({ byKey }: Columns): Feature[] {
  return [...byKey.values()].map(({ name, tested, declared, codes }) =>
    (tested ?? declared) === "category"
      ? { kind: "category", name, categories: [...codes.keys()] }
      : { kind: "number", name, precision: "f64" },
  );
}
