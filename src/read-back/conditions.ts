// An `if`'s condition as a test.

import type { ts as Syntax } from "ts-morph";
import { isInherited } from "../emit/js/inputs.ts";
import { nextDown } from "../maths.ts";
import { missingNumbers } from "../model/features.ts";
import type { Channel, Side, Test } from "../model/model.ts";
import { type Column, type Columns, codeOf, columnAt } from "./columns.ts";
import { type Helper, timestampCodes } from "./helpers.ts";
import type { Outline, Routine } from "./outline.ts";
import { type Reader, readerOf } from "./readers.ts";
import { sumTestIn } from "./sums.ts";
import { bare, binary, call, keyIn, misread, nameOf, numberIn, tokensOf, ts, type Value, valueIn } from "./syntax.ts";

/** A column's value: a `number` that is NaN when missing, one that may be null, or what a reader returns. */
export interface Reading {
  readonly column: Column;
  readonly form: Reader["form"] | "nullable";
}

export interface Module {
  readonly outline: Outline;
  readonly columns: Columns;
  /** The functions that have been read as trees. */
  readonly visited: Set<string>;
  /** The functions that have been found to read an input. */
  readonly readers: Map<string, Reader>;
  /** The functions that formulas have been found to call. */
  readonly helpers: Map<string, Helper>;
  /** The quantisers that have been found to be as they were generated. */
  readonly checked: Set<Routine>;
  /** The function that computes the formulas for all the others, and what it stores. */
  store?: { readonly routine: Routine; readonly variables: Place["variables"] };
}

/** What the code at some place in a function can see. */
export interface Place {
  readonly parameter: string;
  readonly variables: ReadonlyMap<string | undefined, Reading>;
  readonly quantised?: ReadonlyMap<string | undefined, Channel>;
}

function readerNamed({ outline, readers }: Module, name: string, node: Syntax.Node): Reader {
  const routine = outline.routines.get(name);
  if (routine?.parameter !== "value") throw misread(node, "a column of the input");
  const readsTime = (): boolean => tokensOf([routine.body]).some(({ text }) => text === "name seconds");
  const reader: Reader =
    readers.get(name) ??
    (readsTime() ? { form: "timestamp", missing: timestampCodes(routine, outline) } : readerOf(routine, outline));
  readers.set(name, reader);
  return reader;
}

const KINDS = {
  number: "number",
  text: "category",
  whole: "category",
  boolean: "boolean",
  timestamp: "timestamp",
} as const;
const TYPE_NAMES: Partial<Record<Reading["form"], string>> = {
  number: "number",
  nullable: "number",
  text: "string",
  whole: "number",
  boolean: "boolean",
};

/**
 * The key in `typeof input[key] === "function" ? null : input[key]`, in
 * `Object.prototype.hasOwnProperty.call(input, key) ? input[key] : null`, or in a linter's shorter form of that.
 */
function ownKey(node: Syntax.Node, parameter: string): Value | undefined {
  if (!ts.isConditionalExpression(node)) return undefined;
  const { left, operator, right } = binary(node.condition) ?? {};
  if (left && right && ts.isTypeOfExpression(left) && operator === "===" && valueIn(right) === "function") {
    const key = keyIn(left.expression, parameter);
    const fits = key !== "__proto__" && valueIn(node.whenTrue) === null && keyIn(node.whenFalse, parameter) === key;
    return fits ? key : undefined;
  }
  const key = keyIn(node.whenTrue, parameter);
  const asks = bare(node.condition);
  if (!ts.isCallExpression(asks) || asks.arguments.length !== 2 || valueIn(node.whenFalse) !== null) return undefined;
  const owns = /^Object\.(prototype\.hasOwnProperty\.call|hasOwn)$/.test(nameOf(asks.expression) ?? "");
  return owns && nameOf(asks.arguments[0]) === parameter && valueIn(asks.arguments[1]) === key ? key : undefined;
}

export function readingOf(module: Module, { parameter, variables }: Place, node: Syntax.Node): Reading {
  const variable = variables.get(nameOf(node));
  if (variable) return variable;
  const outer = call(node);
  if (outer) {
    // A timestamp's numeric codes are taken out by a second reader.
    const called = call(outer.argument) ?? outer;
    const { form, missing } = readerNamed(module, called.name, node);
    const second = called === outer ? { form: "number", missing: [] } : readerNamed(module, outer.name, node);
    const numbers = form === "timestamp" && missingNumbers({ kind: form, name: "", missingCodes: missing.map(String) });
    if (
      numbers
        ? second.form !== "number" || JSON.stringify(second.missing) !== JSON.stringify(numbers)
        : called !== outer
    ) {
      throw misread(node, "a column to be read as it was generated");
    }
    const key = keyIn(called.argument, parameter);
    const asks = key === undefined || (KINDS[form] === "category" && isInherited(String(key)));
    const own = asks ? ownKey(called.argument, parameter) : key;
    return { column: columnAt(module.columns, own, KINDS[form], missing, node), form };
  }
  const parts = binary(node);
  const filled = parts?.operator === "??" && Number.isNaN(numberIn(parts.right));
  const key = keyIn(filled ? parts.left : node, parameter);
  return { column: columnAt(module.columns, key, "number", [], node), form: filled ? "number" : "nullable" };
}

export interface Question {
  readonly test: Test;
  /** Where the readings that pass go. */
  readonly side: Side;
  /** The place as those readings find it. */
  readonly passed: Place;
}

/** A rule on a formula in floats has its number rounded to one. */
function limitIn(node: Syntax.Node): number | undefined {
  const rounding = call(node);
  if (rounding?.name !== "Math.fround") return numberIn(node);
  const number = numberIn(rounding.argument);
  return number === undefined ? undefined : Math.fround(number);
}

/** `node` may be followed by a condition that rules out null. */
export function comparison(module: Module, place: Place, node: Syntax.Node, followed?: Syntax.Node): Question {
  const guard = followed && binary(followed);
  const { left, operator, right } = binary(node) ?? {};
  const limit = right && limitIn(right);
  if (!left || !/^[<>]=?$/.test(operator ?? "") || limit === undefined) {
    throw misread(node, "a column compared with a number or with categories");
  }
  const { column, form } = readingOf(module, place, left);
  const threshold = operator === "<" || operator === ">=" ? nextDown(limit) : limit;
  if (column.tested !== "number" || !(threshold > -Infinity)) throw misread(node, "a number column and a threshold");
  const side = operator?.startsWith("<") ? "left" : "right";

  const guarded = guard?.operator === "!==" && valueIn(guard.right) === null && nameOf(guard.left) === nameOf(left);
  const nullPasses = form === "nullable" && 0 <= threshold === (side === "left");
  if (guard ? !guarded || !place.variables.has(nameOf(left)) : nullPasses) {
    throw misread(node, "a test that every kind of missing value fails");
  }
  const known = form === "nullable" && place.variables.has(nameOf(left));
  const variables = known ? new Map(place.variables).set(nameOf(left), { column, form: "number" }) : place.variables;
  const missing = side === "left" ? "right" : "left";
  return { test: { kind: "number", feature: column.index, threshold, missing }, side, passed: { ...place, variables } };
}

type Equality = "===" | "!==";

/** Each reading that the condition compares for equality, with the values that it accepts. */
function equalities(
  { outline }: Module,
  node: Syntax.Node,
  equals: Equality,
): [Syntax.Node, readonly (Value | undefined)[]][] | undefined {
  const parts = binary(node);
  const indexed = parts?.operator === ">=" && numberIn(parts.right) === 0;
  const lookUp = call(indexed ? parts.left : node);
  const [, name, method] = (indexed ? /^(\w+)\.(indexOf)$/ : /^(\w+)\.(includes|has)$/).exec(lookUp?.name ?? "") ?? [];
  const list = (method === "has" ? outline.sets : outline.lists).get(name);
  if (lookUp && list) return [[lookUp.argument, list]];
  if (parts?.operator !== "||" && parts?.operator !== equals) return undefined;
  const found: [Syntax.Node, (Value | undefined)[]][] = [];
  const waiting = [node];
  for (const term of waiting) {
    const each = binary(term);
    if (each?.operator === "||") waiting.push(each.left, each.right);
    else if (each?.operator === equals) found.push([each.left, [valueIn(each.right)]]);
    else throw misread(term, "a column compared with a category");
  }
  return found;
}

/** With `!==` for `equals`, it reads one inequality as its opposite. */
export function questionOf(module: Module, place: Place, node: Syntax.Node, equals: Equality = "==="): Question {
  const sum = sumTestIn(module, place, node);
  if (sum) return { test: sum, side: "left", passed: place };
  const terms = equalities(module, node, equals);
  if (!terms) {
    const both = binary(node);
    const guarded = both?.operator === "&&" && binary(both.right);
    return guarded ? comparison(module, place, both.left, both.right) : comparison(module, place, node);
  }
  const { column } = readingOf(module, place, terms[0][0]);
  const codes = new Set<number>();
  let missing: Side = "right";
  for (const [subject, values] of terms) {
    const { column: each, form } = readingOf(module, place, subject);
    if (each !== column || column.tested === "number" || form === "timestamp")
      throw misread(subject, "one category column throughout");
    for (const value of values) {
      if (value === null) missing = "left";
      else if (typeof value === TYPE_NAMES[form]) codes.add(codeOf(column, String(value)));
      else throw misread(subject, `its categories to be ${form === "text" ? "text" : `${TYPE_NAMES[form]}s`}`);
    }
  }
  const categories = [...codes].sort((a, b) => a - b);
  return {
    test: { kind: "category", feature: column.index, categories, missing, unseen: "right" },
    side: "left",
    passed: place,
  };
}
