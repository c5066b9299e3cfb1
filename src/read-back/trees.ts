// Functions of nested ifs as a tree.

import type { ts as Syntax } from "ts-morph";
import type { Leaf, Tree } from "../model/model.ts";
import { buildTree, type PendingSplit } from "../model/tree.ts";
import { type Module, type Place, questionOf } from "./conditions.ts";
import { bindingsIn, declare, storedAt } from "./formulas.ts";
import type { Routine } from "./outline.ts";
import { linearLeafIn } from "./sums.ts";
import { bare, call, misread, nameOf, numberIn, statementsOf, ts } from "./syntax.ts";

export interface LeafReader {
  /** What a leaf returns, for an error. */
  readonly expected: string;
  read(result: Syntax.Node, place: Place): Leaf | undefined;
}

/** The statements of `block` from `at` on. */
interface Rest {
  readonly block: Syntax.Statement;
  readonly at: number;
  readonly place: Place;
  /** Whether a trampoline is there to call a function that is returned. */
  readonly trampolined?: boolean;
}

/** The function that `node` hands the input to, if that is what it does. */
export function calledBy({ outline }: Module, node: Syntax.Node, parameter: string): [string, Routine] | undefined {
  const called = call(node);
  const routine = called && nameOf(called.argument) === parameter && outline.routines.get(called.name);
  return routine ? [called.name, routine] : undefined;
}

/** The function that `node` hands to a trampoline with the input, or else names, where one is running. */
function handedOver(
  { outline }: Module,
  node: Syntax.Node,
  parameter: string,
  trampolined = false,
): [string, Routine] | undefined {
  const inner = bare(node);
  const starts = ts.isCallExpression(inner) && outline.trampolines.has(nameOf(inner.expression) ?? "");
  const name = starts
    ? nameOf(inner.arguments[1] ?? inner) === parameter && nameOf(inner.arguments[0])
    : trampolined && nameOf(inner);
  const routine = name && outline.routines.get(name);
  return routine ? [name, routine] : undefined;
}

/** A function is read once, so no edit can make the reading loop or swell. */
export function claim({ visited }: Module, name: string, node: Syntax.Node): void {
  if (visited.has(name)) throw misread(node, "a function that nothing else calls");
  visited.add(name);
}

/** Of the caller's `variables`, a function sees only those that are stored, whose names have a dot. */
function startOf({ parameter, body, guard, afterRules }: Routine, variables: Place["variables"] = new Map()): Rest {
  if (afterRules) return afterRules;
  const stored = new Map([...variables].filter(([name]) => name?.includes(".")));
  return { block: body, at: guard ? 1 : 0, place: { parameter, variables: stored } };
}

function forkOf(module: Module, statement: Syntax.IfStatement, after: Rest): PendingSplit<Rest> {
  const { test, side, passed } = questionOf(module, after.place, statement.expression);
  const following = statementsOf(after.block)[after.at];
  if (statement.elseStatement && following) throw misread(following, "nothing after an else");
  const yes = { ...after, block: statement.thenStatement, at: 0, place: passed };
  const no = statement.elseStatement ? { ...after, block: statement.elseStatement, at: 0 } : after;
  return side === "left"
    ? { kind: "split", test, left: yes, right: no }
    : { kind: "split", test, left: no, right: yes };
}

/** `void input;` */
function onlyMentions(statement: Syntax.Statement, parameter: string): boolean {
  const value = ts.isExpressionStatement(statement) && statement.expression;
  return value && ts.isVoidExpression(value) && nameOf(value.expression) === parameter;
}

function nodeAt(module: Module, rest: Rest, { expected, read }: LeafReader): Leaf | PendingSplit<Rest> {
  let { block, at, place, trampolined } = rest;
  for (;;) {
    const statements = statementsOf(block);
    const statement = statements[at++];
    if (!statement) throw misread(statements.at(-1) ?? block, "this branch to end with a return");
    if (ts.isIfStatement(statement)) return forkOf(module, statement, { block, at, place, trampolined });
    if (onlyMentions(statement, place.parameter)) continue;
    const bindings = bindingsIn(module, statement);
    if (bindings) {
      place = declare(module, place, bindings);
      continue;
    }
    const stored = storedAt(module, statement, place.parameter);
    if (stored) {
      place = { ...place, variables: new Map([...place.variables, ...stored]) };
      continue;
    }
    if (!ts.isReturnStatement(statement) || !statement.expression)
      throw misread(statement, `an if, or a return of ${expected}`);
    if (at < statements.length) throw misread(statements[at], "nothing after a return");
    const handed = handedOver(module, statement.expression, place.parameter, trampolined);
    const called = handed ?? calledBy(module, statement.expression, place.parameter);
    trampolined ||= handed !== undefined;
    if (!called) {
      const leaf = read(statement.expression, place);
      if (!leaf) throw misread(statement, `a return of ${expected}`);
      return leaf;
    }
    claim(module, called[0], statement);
    ({ block, at, place } = startOf(called[1], place.variables));
  }
}

export function readTree(
  module: Module,
  routine: Routine,
  leaves: LeafReader,
  output = 0,
  stored?: Place["variables"],
): Tree {
  return buildTree(startOf(routine, stored), (rest) => nodeAt(module, rest, leaves), output);
}

/** Leaves that return a number which `fits`. */
export function numberLeaves(expected: string, fits: (value: number) => boolean): LeafReader {
  const read = (result: Syntax.Node): Leaf | undefined => {
    const value = numberIn(result);
    return value !== undefined && fits(value) ? { kind: "leaf", value } : undefined;
  };
  return { expected, read };
}

/** A single regression tree's leaves. */
export const REGRESSION_LEAVES: LeafReader = {
  expected: "a number",
  read: (result, place) => linearLeafIn(place, result) ?? numberLeaves("a number", Number.isFinite).read(result, place),
};
