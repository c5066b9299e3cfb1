// A module's features: the inputs that it lists, with the kinds and categories that its tests show, and its formulas.

import type { ts as Syntax } from "ts-morph";
import { trusted } from "../emit/code.ts";
import { nameGiver } from "../emit/identifiers.ts";
import { withInputs } from "../model/features.ts";
import { type Formula, foldFormula } from "../model/formula.ts";
import type { ComputedFeature, Input, Label, Model, Node, SumFeature, Term } from "../model/model.ts";
import { sumFeature, termsKey } from "../model/sums.ts";
import { mapTests } from "../model/tree.ts";
import { BLANKS, BOOLEAN_CATEGORIES } from "../spelling.ts";
import type { Outline } from "./outline.ts";
import { misread, ts, type Value } from "./syntax.ts";

export interface Column {
  readonly name: string;
  /** An input's place. Formulas count down from -1, since not every input is known until the module has been read. */
  readonly index: number;
  /** A formula, which names each operand by its `index`. */
  readonly computed?: Pick<ComputedFeature, "formula" | "precision">;
  /** A sum, which names each operand by its `index`. It is counted among the formulas. */
  readonly terms?: readonly Term[];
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
  /** By name and formula. */
  readonly formulas: Map<string, Column>;
}

function kindOf(type: string): Input["kind"] {
  if (/^[^"']*\bDate\b[^"']*$/.test(type)) return "timestamp";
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
  const columns: Columns = { ordered: names !== undefined, byKey: new Map(), formulas: new Map() };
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

/** `predict` and `probabilities` each compute a formula, which is one feature unless an edit has made them differ. */
export function computedColumn({ formulas }: Columns, name: string, computed: Column["computed"]): Column {
  const key = JSON.stringify([name, computed]);
  const column = formulas.get(key) ?? { name, index: -1 - formulas.size, computed, tested: "number", codes: new Map() };
  formulas.set(key, column);
  return column;
}

export function sumColumn({ formulas }: Columns, terms: readonly Term[]): Column {
  const name = termsKey(terms);
  const column = formulas.get(name) ?? { name, index: -1 - formulas.size, terms, tested: "number", codes: new Map() };
  formulas.set(name, column);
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
  if (kind === "timestamp") return { kind, ...shared };
  // A category that no test names goes where an unseen one does, so leaving it out changes no answer.
  return kind === "category"
    ? { kind, ...shared, categories: [...codes.keys()], partial: true }
    : { kind, ...shared, precision: "f64" };
}

export function inputsOf({ byKey, formulas }: Columns): Pick<Model, "inputs" | "features"> {
  const names = new Map([...byKey.values()].map(({ index, name }) => [String(index), name]));
  const give = nameGiver(names.values());
  const named = (index: string): string => names.get(index) as string;
  const computed = [...formulas.values()].flatMap(({ index, name, computed }): ComputedFeature | [] => {
    if (!computed) return [];
    names.set(String(index), give(trusted(name)));
    const formula = foldFormula<Formula>(computed.formula, {
      constant: (value) => value,
      feature: named,
      time: (part, timestamps) => [part, ...timestamps.map(named)],
      operation: (operator, operands) => [operator, ...operands],
    });
    return { kind: "number", name: named(String(index)), precision: computed.precision, formula };
  });
  const taken = new Set(names.values());
  const sums = [...formulas.values()].flatMap(({ terms }): SumFeature | [] => {
    if (!terms) return [];
    const sum = sumFeature(
      terms.map((term) => ({ ...term, name: named(term.name) })),
      (name) => taken.has(name),
    );
    taken.add(sum.name);
    return sum;
  });
  return withInputs([...byKey.values()].map(inputOf), [...computed, ...sums]);
}

/** The rules and trees with each formula and sum at its place among the features, and leaves' terms by name, once all is read. */
export function placed(columns: Columns, found: Pick<Model, "rules" | "trees">): Pick<Model, "rules" | "trees"> {
  const { features } = inputsOf(columns);
  const later = [...columns.formulas.values()].sort((a, b) => Number(!!a.terms) - Number(!!b.terms));
  const places = new Map(later.map(({ index }, at) => [index, columns.byKey.size + at]));
  const placeOf = (index: number): number => places.get(index) ?? index;
  const withNames = (node: Node): Node => {
    if (node.kind === "split" || !node.linear) return node;
    const terms = node.linear.terms.map((term) => ({ ...term, name: features[placeOf(Number(term.name))].name }));
    return { ...node, linear: { ...node.linear, terms } };
  };
  const moved = mapTests(found, (test) => ({ ...test, feature: placeOf(test.feature) }));
  return { ...moved, trees: moved.trees.map((tree) => ({ ...tree, nodes: tree.nodes.map(withNames) })) };
}
