// What a module declares at its top level. Anything else there could change an answer, and so is refused.

import type { ts as Syntax } from "ts-morph";
import { code } from "../emit/code.ts";
import { digitReader, ISO } from "../emit/js/calendar.ts";
import { enclosed } from "../emit/js/es5.ts";
import { setMaker } from "../emit/js/helpers.ts";
import type { Dialect } from "../emit/js/literals.ts";
import { trampoline } from "../emit/js/stack.ts";
import { holdsAll, TYPED_ARRAYS, typedArrayMaker } from "../emit/js/typed-arrays.ts";
import type { Place } from "./conditions.ts";
import { departureFrom, requireGenerated } from "./readers.ts";
import {
  bare,
  binary,
  call,
  departure,
  isLambda,
  listIn,
  misread,
  nameOf,
  parse,
  tokensOf,
  ts,
  type Value,
  valueIn,
} from "./syntax.ts";

export interface Routine {
  readonly parameter: string;
  readonly body: Syntax.Block;
  /** The code of the first statement, where that only converts a Float32Array. */
  readonly guard?: string;
  /** Where its statements go on after its rules, and what the code there can see. */
  readonly afterRules?: { readonly block: Syntax.Statement; readonly at: number; readonly place: Place };
}

export interface Outline {
  dialect: Dialect;
  readonly routines: Map<string, Routine>;
  /** The functions with the parameters of a quantiser, which are checked where they are called. */
  readonly quantisers: Map<string, Routine>;
  readonly trampolines: Set<string>;
  readonly lists: Map<string, Value[]>;
  readonly sets: Map<string, Value[]>;
  /** The objects that hold computed features. */
  readonly records: Set<string>;
  /** The pattern and the function that a timestamp's text is read with, which are checked as they are found. */
  readonly timeHelpers: Map<string, "isoTime" | "twoDigits">;
  readonly types: Map<string, Syntax.InterfaceDeclaration | Syntax.TypeAliasDeclaration>;
}

const BUILT_IN = new Set([
  "NaN",
  "Infinity",
  "undefined",
  "Math",
  "Number",
  "Object",
  "Set",
  "String",
  "Float32Array",
  "parseInt",
]);

/** The name that `node` declares, which must hide nothing that the code relies on. */
export function newName(
  { routines, lists, sets, records, timeHelpers, quantisers, trampolines }: Outline,
  node: Syntax.Node,
): string {
  const name = nameOf(node);
  if (
    !name ||
    [BUILT_IN, routines, lists, sets, records, timeHelpers, quantisers, trampolines].some((names) => names.has(name))
  )
    throw misread(node, "a name not yet in use");
  return name;
}

/** Only helpers use these built-ins, so a tree's variable may have such a name. */
function topLevelName(outline: Outline, node: Syntax.Node): string {
  const name = newName(outline, node);
  if (/^(Date|RegExp|Error|(Uint|Int|Float)\d+Array)$/.test(name)) throw misread(node, "a name not yet in use");
  return name;
}

function addFunction(outline: Outline, name: string, node: Syntax.FunctionDeclaration): void {
  const { parameters, body, asteriskToken, modifiers = [] } = node;
  const names = String(parameters.map((each) => nameOf(each.name)));
  const [digits, runner] = [digitReader(code`twoDigits`), trampoline(code`trampoline`)];
  const [readsDigits, runs] = [digits, runner].map(
    (helper) => names === String(helper.parameters.map((each) => each.name)),
  );
  const quantises = names === "x,scale,centre";
  const plain = !asteriskToken && modifiers.every((modifier) => modifier.kind === ts.SyntaxKind.ExportKeyword);
  if (
    !plain ||
    !body ||
    (parameters.length !== 1 && !readsDigits && !quantises && !runs) ||
    parameters.some((each) => each.initializer || each.dotDotDotToken)
  ) {
    throw misread(node, "a plain function of one parameter");
  }
  const routine = { parameter: newName(outline, parameters[0].name), body };
  if (readsDigits) {
    requireGenerated(routine, digits);
    outline.timeHelpers.set(name, "twoDigits");
  } else if (runs) {
    requireGenerated(routine, runner);
    outline.trampolines.add(name);
  } else (quantises ? outline.quantisers : outline.routines).set(name, routine);
}

/** The source of a regular expression with no flags. A linter turns `new RegExp(text)` into a literal. */
function patternIn(node: Syntax.Node): Value | undefined {
  if (ts.isRegularExpressionLiteral(node)) return node.text.replace(/^\/(.*)\/$/, "$1");
  const made = ts.isNewExpression(node) && nameOf(node.expression) === "RegExp" && node.arguments;
  return made && made.length === 1 ? valueIn(made[0]) : undefined;
}

function isRecord(node: Syntax.Node): boolean {
  const isField = (each: Syntax.Node): boolean =>
    ts.isPropertyAssignment(each) && ts.isIdentifier(each.name) && valueIn(each.initializer) === 0;
  return ts.isObjectLiteralExpression(node) && node.properties.every(isField);
}

/** `"use strict"`, or `module.exports = { predict }`. */
function isCommonJs({ expression }: Syntax.ExpressionStatement): boolean {
  const { left, operator, right } = binary(expression) ?? {};
  if (!left || !right) return valueIn(expression) === "use strict";
  const listed = ts.isObjectLiteralExpression(right) && right.properties.every(ts.isShorthandPropertyAssignment);
  return listed && operator === "=" && nameOf(left) === "module.exports";
}

/** The `if` with which an ES5 script fills `exports`. */
function isExporting(
  { thenStatement, elseStatement, expression }: Syntax.IfStatement,
  { routines, lists }: Outline,
): boolean {
  const names = ["predict", "probabilities", "labels", "features"].filter(
    (name) => routines.has(name) || lists.has(name),
  );
  const assignments = names.map((name) => `exports.${name} = ${name};`).join("");
  const asks = binary(expression);
  if (elseStatement || !asks || !ts.isTypeOfExpression(asks.left) || valueIn(asks.right) !== "object") return false;
  return ts.isBlock(thenStatement) && !departure(thenStatement, assignments);
}

/** The declarations inside the function that encloses a very large ES5 script; any other statement as it is. */
function opened(statement: Syntax.Statement): readonly Syntax.Statement[] {
  const [first] = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [];
  const called = first?.initializer && nameOf(first.name) === "predict" && bare(first.initializer);
  const lambda = called && ts.isCallExpression(called) && bare(called.expression);
  if (!lambda || !isLambda(lambda) || !ts.isBlock(lambda.body)) return [statement];
  const inner = lambda.body.statements.slice(0, -1);
  const declares = inner.some((each) => ts.isFunctionDeclaration(each) && each.name?.text === "probabilities");
  const wanted = enclosed(code``, [code`predict`, ...(declares ? [code`probabilities`] : [])]);
  const whole = statement.getSourceFile().text;
  const frame =
    whole.slice(statement.pos, lambda.body.statements.pos) +
    whole.slice(inner.at(-1)?.end ?? lambda.body.statements.pos, statement.end);
  const spelled = (code: string): string =>
    tokensOf(parse(code, "").statements)
      .map(({ text }) => text)
      .join();
  if (spelled(frame) !== spelled(wanted)) throw misread(statement, "the enclosing function as it was generated");
  return inner;
}

/** The list in `new Set(list)`, or in a call of the function that ES5 has for that. */
function itemsOfSet({ routines }: Outline, node: Syntax.Node): Syntax.Node | undefined {
  const made = bare(node);
  if (ts.isNewExpression(made) && nameOf(made.expression) === "Set") return made.arguments?.[0];
  const called = call(made);
  const routine = called && routines.get(called.name);
  if (!routine) return undefined;
  requireGenerated(routine, setMaker(code`setOf`));
  return called.argument;
}

/** The numbers in a call of the function that makes a typed array. It must hold them all, or engines would differ. */
function typedList({ routines }: Outline, node: Syntax.Node): Value[] | undefined {
  const called = call(node);
  const routine = called && routines.get(called.name);
  const type = routine && TYPED_ARRAYS.find((each) => !departureFrom(routine, typedArrayMaker(code`typed`, each)));
  if (!called || !type) return undefined;
  const numbers = listIn(called.argument);
  if (!holdsAll(type, numbers)) throw misread(called.argument, `numbers that a ${type.name} holds`);
  return numbers;
}

function addConstant(outline: Outline, declaration: Syntax.VariableDeclaration): void {
  const name = topLevelName(outline, declaration.name);
  const value = bare(declaration.initializer ?? declaration.name);
  const typed = typedList(outline, value);
  if (typed) return void outline.lists.set(name, typed);
  const [pattern, items] = [patternIn(value), itemsOfSet(outline, value)];
  if (pattern === ISO) outline.timeHelpers.set(name, "isoTime");
  else if (pattern !== undefined) throw misread(value, "the pattern as it was generated");
  else if (isRecord(value)) outline.records.add(name);
  else (items ? outline.sets : outline.lists).set(name, listIn(items ?? value));
}

export function outlineOf(source: Syntax.SourceFile): Outline {
  const outline: Outline = {
    dialect: "module",
    routines: new Map(),
    quantisers: new Map(),
    trampolines: new Set(),
    lists: new Map(),
    sets: new Map(),
    records: new Set(),
    timeHelpers: new Map(),
    types: new Map(),
  };
  for (const statement of source.statements.flatMap(opened)) {
    if (ts.isFunctionDeclaration(statement) && statement.name) {
      addFunction(outline, topLevelName(outline, statement.name), statement);
    } else if (ts.isVariableStatement(statement)) {
      for (const declaration of statement.declarationList.declarations) addConstant(outline, declaration);
    } else if (ts.isInterfaceDeclaration(statement) || ts.isTypeAliasDeclaration(statement)) {
      outline.types.set(statement.name.text, statement);
    } else if (ts.isIfStatement(statement) && isExporting(statement, outline)) {
      outline.dialect = "es5";
    } else if (!ts.isEmptyStatement(statement) && !(ts.isExpressionStatement(statement) && isCommonJs(statement))) {
      throw misread(statement, "a type, a list or a function");
    }
  }
  for (const { parameter, body } of outline.routines.values()) {
    if (outline.records.has(parameter)) throw misread(body, "a name not yet in use");
  }
  return outline;
}
