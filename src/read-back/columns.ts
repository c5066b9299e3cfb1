// A module's inputs: those that it lists, with the kinds and categories that its tests show.

import type { ts as Syntax } from "ts-morph";
import { withInputs } from "../model/features.ts";
import type { Input, Label, Model } from "../model/model.ts";
import { BLANKS, BOOLEAN_CATEGORIES } from "../spelling.ts";
import type { Outline } from "./outline.ts";
import { misread, ts, type Value } from "./syntax.ts";

export interface Column {
  readonly name: string;
  readonly index: number;
  /** What the `Input` type says, if there is one. */
  readonly declared?: Input["kind"];
  tested?: Input["kind"];
  /** The values that the module takes for missing, once it has been read. */
  missing?: readonly Label[];
  readonly codes: Map<string, number>;
}

export interface Columns {
  /** Whether the input is an array. */
  readonly ordered: boolean;
  /** By name, or in an array by place. */
  readonly byKey: Map<Value | undefined, Column>;
}

function kindOf(type: string): Input["kind"] {
  return /["']|\b(string|Unchecked)\b/.test(type) ? "category" : /\bboolean\b/.test(type) ? "boolean" : "number";
}

function add({ byKey, ordered }: Columns, name: string, type?: Syntax.Node): Column {
  const declared = type && kindOf(type.getText());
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
export function columnAt(
  columns: Columns,
  key: Value | undefined,
  kind: Input["kind"],
  missing: readonly Label[],
  node: Syntax.Node,
): Column {
  const column =
    columns.byKey.get(key) ?? (!columns.ordered && typeof key === "string" ? add(columns, key) : undefined);
  if (!column) throw misread(node, "a column of the input");
  if (!column.tested && kind === "boolean") for (const value of BOOLEAN_CATEGORIES) codeOf(column, value);
  column.tested ??= kind;
  column.missing ??= missing;
  if (column.tested !== kind) throw misread(node, `this column to be read as a ${column.tested} again`);
  if (column.missing !== missing && JSON.stringify(column.missing) !== JSON.stringify(missing)) {
    throw misread(node, "this column to be read with the same missing values again");
  }
  return column;
}

export function codeOf({ codes }: Column, category: string): number {
  if (!codes.has(category)) codes.set(category, codes.size);
  return codes.get(category) as number;
}

function inputOf({ name, tested, declared, codes, missing = [] }: Column): Input {
  const kind = tested ?? declared ?? "number";
  if (kind === "boolean") return { kind, name, spellings: BOOLEAN_CATEGORIES, nullable: true };
  const missingCodes = [...new Set(missing.map(String))].filter((word) => !BLANKS.includes(word));
  const shared = { name, ...(missingCodes.length > 0 && { missingCodes }) };
  // A category that no test names goes where an unseen one does, so leaving it out changes no answer.
  return kind === "category"
    ? { kind, ...shared, categories: [...codes.keys()], partial: true }
    : { kind, ...shared, precision: "f64" };
}

export function inputsOf({ byKey }: Columns): Pick<Model, "inputs" | "features"> {
  return withInputs([...byKey.values()].map(inputOf));
}
