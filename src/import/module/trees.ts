// Functions of nested ifs as a tree.

import type { ts as Syntax } from "ts-morph";
import type { Leaf, Tree } from "../../model/model.ts";
import { buildTree, type Fork } from "../../model/tree.ts";
import { type Module, type Place, questionOf, readingOf } from "./conditions.ts";
import { newName, type Routine } from "./outline.ts";
import { call, misread, nameOf, numberIn, statementsOf, ts } from "./syntax.ts";

/** A leaf from the statements that run before its `return`, and what that returns. `node` is for errors. */
export type LeafReader = (
  steps: readonly Syntax.Expression[],
  result: Syntax.Node | undefined,
  node: Syntax.Node,
) => Leaf;

/** The statements of `block` from `at` on. */
interface Rest {
  readonly block: Syntax.Statement;
  readonly at: number;
  readonly place: Place;
  /** Whether the function ends where they do. Otherwise they must return. */
  readonly last: boolean;
}

/** The function that `node` hands the input to, if that is what it does. */
export function calledBy({ outline }: Module, node: Syntax.Node, parameter: string): [string, Routine] | undefined {
  const called = call(node);
  const routine = called && nameOf(called.argument) === parameter && outline.routines.get(called.name);
  return routine ? [called.name, routine] : undefined;
}

/** A function is read once, so no edit can make the reading loop or swell. */
export function claim({ visited }: Module, name: string, node: Syntax.Node): void {
  if (visited.has(name)) throw misread(node, "a function that nothing else calls");
  visited.add(name);
}

function startOf({ parameter, body }: Routine): Rest {
  return { block: body, at: 0, place: { parameter, variables: new Map() }, last: true };
}

function declare(module: Module, place: Place, statement: Syntax.VariableStatement): Place {
  const variables = new Map(place.variables);
  for (const { name, initializer } of statement.declarationList.declarations) {
    if (nameOf(name) === place.parameter || variables.has(nameOf(name))) throw misread(name, "a name not yet in use");
    variables.set(newName(module.outline, name), readingOf(module, place, initializer ?? name));
  }
  return { ...place, variables };
}

function forkOf(module: Module, statement: Syntax.IfStatement, after: Rest): Fork<Rest> {
  const { test, side, passed } = questionOf(module, after.place, statement.expression);
  const following = statementsOf(after.block)[after.at];
  if (statement.elseStatement && following) throw misread(following, "nothing after an else");
  const last = after.last && !following;
  const yes = { block: statement.thenStatement, at: 0, place: passed, last };
  const no = statement.elseStatement ? { ...after, block: statement.elseStatement, at: 0 } : after;
  return side === "left"
    ? { kind: "split", test, left: yes, right: no }
    : { kind: "split", test, left: no, right: yes };
}

function nodeAt(module: Module, rest: Rest, readLeaf: LeafReader): Leaf | Fork<Rest> {
  let { block, at, place, last } = rest;
  const steps: Syntax.Expression[] = [];
  for (;;) {
    const statements = statementsOf(block);
    const statement = statements[at++];
    if (!statement) {
      if (!last) throw misread(statements.at(-1) ?? block, "this branch to end with a return");
      return readLeaf(steps, undefined, statements.at(-1) ?? block);
    }
    if (ts.isExpressionStatement(statement)) steps.push(statement.expression);
    else if (ts.isVariableStatement(statement)) place = declare(module, place, statement);
    else if (ts.isIfStatement(statement) && steps.length === 0)
      return forkOf(module, statement, { block, at, place, last });
    else if (!ts.isReturnStatement(statement)) throw misread(steps[0] ?? statement, "an if or a return");
    else if (at < statements.length) throw misread(statements[at], "nothing after a return");
    else {
      const called =
        statement.expression && steps.length === 0 && calledBy(module, statement.expression, place.parameter);
      if (!called) return readLeaf(steps, statement.expression, statement);
      claim(module, called[0], statement);
      ({ block, at, place, last } = startOf(called[1]));
    }
  }
}

export function readTree(module: Module, routine: Routine, readLeaf: LeafReader, output = 0): Tree {
  return buildTree(startOf(routine), (rest) => nodeAt(module, rest, readLeaf), output);
}

/** A reader for leaves that only return something. `read` gives undefined for what is not `expected`. */
export function returning(expected: string, read: (result: Syntax.Node) => Leaf | undefined): LeafReader {
  return (steps, result, node) => {
    if (steps.length > 0) throw misread(steps[0], "an if or a return");
    const leaf = result && read(result);
    if (!leaf) throw misread(node, `a return of ${expected}`);
    return leaf;
  };
}

export const readValue: LeafReader = returning("a number", (result) => {
  const value = numberIn(result);
  return value !== undefined && Number.isFinite(value) ? { kind: "leaf", value } : undefined;
});
