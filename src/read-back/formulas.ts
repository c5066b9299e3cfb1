// Variables: the readings and formulas that a function declares, and those that one function computes for all.

import type { ts as Syntax } from "ts-morph";
import { type Formula, isFormula, MAX_OPERATIONS, type Operator, operandNames, ROUNDING } from "../model/formula.ts";
import type { ComputedFeature } from "../model/model.ts";
import { type Column, computedColumn } from "./columns.ts";
import { type Module, type Place, type Reading, readingOf } from "./conditions.ts";
import { type Helper, helperOf } from "./helpers.ts";
import { newName, type Routine } from "./outline.ts";
import { channelIn } from "./sums.ts";
import { bare, binary, call, keyIn, misread, nameOf, numberIn, tokensOf, ts } from "./syntax.ts";

/** One formula in the reading. */
interface Context {
  readonly module: Module;
  readonly place: Place;
  readonly precision: ComputedFeature["precision"];
}

const ROUNDED = "every operand and step of a formula to be rounded alike";

/** What the function that `node` calls does, if it is one of a formula's helpers. */
function helperIn({ outline, helpers }: Module, node: Syntax.Node): Helper | undefined {
  const name = call(node)?.name ?? "";
  const routine = outline.routines.get(name);
  if (routine?.parameter !== "x" && routine?.parameter !== "seconds") return undefined;
  if (!helpers.has(name)) helpers.set(name, helperOf(routine, outline));
  return helpers.get(name);
}

function mathIn(node: Syntax.Node): { name: Operator; operands: readonly Syntax.Node[] } | undefined {
  if (!ts.isCallExpression(node)) return undefined;
  const [, name] = /^Math\.(abs|sqrt|min|max)$/.exec(nameOf(node.expression) ?? "") ?? [];
  const fits = name === "min" || name === "max" ? node.arguments.length >= 2 : node.arguments.length === 1;
  return name && fits ? { name: name as Operator, operands: node.arguments.map(bare) } : undefined;
}

function timestampIn({ place }: Context, node: Syntax.Node): string | undefined {
  const reading = place.variables.get(nameOf(node));
  return reading?.form === "timestamp" ? String(reading.column.index) : undefined;
}

function isExact(precision: Context["precision"], value: number | undefined): boolean {
  return value !== undefined && ROUNDING[precision](value) === value;
}

function constantIn(node: Syntax.Node): number | undefined {
  const value = numberIn(node);
  if (value === undefined || Number.isFinite(Math.fround(value))) return value;
  throw misread(node, "a number within the range of a 32-bit float");
}

/** Code whose value needs no rounding. */
function operand(context: Context, node: Syntax.Node): Formula {
  const { module, place, precision } = context;
  const constant = constantIn(node);
  if (constant !== undefined) {
    if (isExact(precision, constant)) return constant;
    throw misread(node, "a number that a 32-bit float holds exactly, or one that is rounded as a step is");
  }
  const { column } = place.variables.get(nameOf(node)) ?? {};
  if (column?.computed && (precision === "f64" || column.computed.precision === "f32")) return String(column.index);
  const math = mathIn(node);
  if (math && math.name !== "sqrt") {
    const operands = math.operands.map((each) => operand(context, each));
    return math.name === "abs" ? ["abs", ...operands] : operands.reduce((a, b) => [math.name, a, b]);
  }
  const [helper, argument] = [helperIn(module, node), call(node)?.argument];
  if (argument && helper === precision) return step(context, argument);
  if (!argument || !helper || helper === "f32" || helper === "f64") throw misread(node, ROUNDED);
  const timestamp = timestampIn(context, argument);
  if (timestamp === undefined) throw misread(argument, "a variable that holds a timestamp");
  return [helper, timestamp];
}

/** Code whose value is rounded next. */
function step(context: Context, node: Syntax.Node): Formula {
  const { module, place, precision } = context;
  const parts = binary(node);
  const sides = parts ? [parts.left, parts.right] : [];
  // ES5 writes some constants as quotients, in brackets.
  const operates =
    parts && !ts.isParenthesizedExpression(node.parent) && sides.every((side) => isExact(precision, numberIn(side)));
  const constant = operates ? undefined : constantIn(node);
  if (constant !== undefined) return constant;
  if (parts && /^[-+*/]$/.test(parts.operator)) {
    const timestamps = sides.flatMap((side) => timestampIn(context, side) ?? []);
    if (parts.operator === "-" && timestamps.length === 2) return ["elapsed", ...timestamps];
    return [parts.operator as Operator, ...sides.map((side) => operand(context, side))];
  }
  if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.MinusToken) {
    return ["negate", operand(context, bare(node.operand))];
  }
  const math = mathIn(node);
  if (math?.name === "sqrt") return ["sqrt", operand(context, math.operands[0])];
  if (math || helperIn(module, node)) return operand(context, node);
  const { column, form } = readingOf(module, place, node);
  // Only ES5's rounding takes null for missing.
  if (form === "number" || (form === "nullable" && module.outline.dialect !== "module")) return String(column.index);
  throw misread(node, "a number that is NaN when it is missing");
}

/** The precision of the first step. A formula with no step is in floats, unless it holds a double. */
function precisionIn(module: Module, { variables }: Place, node: Syntax.Node): Context["precision"] {
  const nodes = tokensOf([node]).map((token) => token.node);
  const rounding = nodes.map((each) => helperIn(module, each)).find((each) => each === "f32" || each === "f64");
  const isDouble = (each: Syntax.Node): boolean =>
    !isExact("f32", numberIn(each) ?? 0) || variables.get(nameOf(each))?.column.computed?.precision === "f64";
  return rounding ?? (nodes.some(isDouble) ? "f64" : "f32");
}

function formulaColumn(module: Module, place: Place, name: string, node: Syntax.Node): Column {
  const precision = precisionIn(module, place, node);
  const formula = operand({ module, place, precision }, node);
  if (!isFormula(formula) || operandNames(formula).length === 0) {
    throw misread(node, `a formula that reads a column, in at most ${MAX_OPERATIONS} operations`);
  }
  return computedColumn(module.columns, name, { formula, precision });
}

interface Binding {
  readonly name: Syntax.Node;
  readonly initializer?: Syntax.Node;
}

/** The variables that `statement` declares. ES5 declares some at the top of a function, and assigns to them later. */
export function bindingsIn({ outline }: Module, statement: Syntax.Statement): readonly Binding[] | undefined {
  if (ts.isVariableStatement(statement)) return statement.declarationList.declarations;
  if (outline.dialect !== "es5" || !ts.isExpressionStatement(statement)) return undefined;
  const parts = binary(statement.expression);
  if (parts?.operator !== "=" || !ts.isIdentifier(parts.left)) return undefined;
  return [{ name: parts.left, initializer: parts.right }];
}

export function declare(module: Module, place: Place, bindings: readonly Binding[]): Place {
  const variables = new Map(place.variables);
  const quantised = new Map(place.quantised);
  const inner = { ...place, variables, quantised };
  for (const declaration of bindings) {
    const name = newName(module.outline, declaration.name);
    if (name === place.parameter || variables.has(name) || quantised.has(name))
      throw misread(declaration.name, "a name not yet in use");
    if (!declaration.initializer) continue;
    const value = bare(declaration.initializer);
    const channel = channelIn(module, inner, value);
    if (channel) {
      quantised.set(name, channel);
      continue;
    }
    const computes = helperIn(module, value) || mathIn(value) || variables.get(nameOf(value))?.column.computed;
    variables.set(
      name,
      computes
        ? { column: formulaColumn(module, inner, name, value), form: "number" }
        : readingOf(module, inner, value),
    );
  }
  return inner;
}

/** What a function stores for the others, under names such as `computed.power`. */
function storedBy(module: Module, { parameter, body }: Routine): Place["variables"] {
  let place: Place = { parameter, variables: new Map() };
  const stored = new Map<string | undefined, Reading>();
  for (const statement of body.statements) {
    if (ts.isVariableStatement(statement)) {
      place = declare(module, place, statement.declarationList.declarations);
      continue;
    }
    const parts = ts.isExpressionStatement(statement) ? binary(statement.expression) : undefined;
    const record = parts && [...module.outline.records].find((name) => keyIn(parts.left, name) !== undefined);
    const reading = parts?.operator === "=" ? place.variables.get(nameOf(parts.right)) : undefined;
    const key = record && nameOf(parts.left);
    if (!key || !reading?.column.computed) throw misread(statement, "a formula to be computed or stored");
    stored.set(key, reading);
  }
  return stored;
}

/** What `statement` stores, if it calls the function that computes the formulas for all. A module has one at most. */
export function storedAt(
  module: Module,
  statement: Syntax.Node | undefined,
  parameter: string,
): Place["variables"] | undefined {
  const called = statement && ts.isExpressionStatement(statement) ? call(statement.expression) : undefined;
  if (!called || nameOf(called.argument) !== parameter) return undefined;
  const routine = module.outline.routines.get(called.name);
  if (!routine?.body.statements.some(ts.isVariableStatement)) return undefined;
  module.store ??= { routine, variables: storedBy(module, routine) };
  if (module.store.routine !== routine) throw misread(called.argument, "one function to compute every formula");
  return module.store.variables;
}
