// Formulas: their form, their arithmetic and their text.

import { DATE_PARTS, type DatePart } from "../calendar.ts";

/** Each takes as many operands as its function does. */
export const ARITHMETIC = {
  "+": (a: number, b: number): number => a + b,
  "-": (a: number, b: number): number => a - b,
  "*": (a: number, b: number): number => a * b,
  "/": (a: number, b: number): number => a / b,
  min: (a: number, b: number): number => Math.min(a, b),
  max: (a: number, b: number): number => Math.max(a, b),
  negate: (a: number): number => -a,
  abs: (a: number): number => Math.abs(a),
  sqrt: (a: number): number => Math.sqrt(a),
} as const;

/** These take timestamp inputs, by name. `elapsed` is the seconds from the second to the first. */
export const TIME_FUNCTIONS = { ...DATE_PARTS, elapsed: ARITHMETIC["-"] } as const;

export type Operator = keyof typeof ARITHMETIC;
export type TimeFunction = DatePart | "elapsed";

/** A constant, the name of an earlier feature, or an operation in prefix form, such as `["*", "torque", "speed"]`. */
export type Formula = number | string | readonly [Operator, ...Formula[]] | readonly [TimeFunction, ...string[]];

/** The most operations in one formula, which keeps every walk of it shallow. */
export const MAX_OPERATIONS = 64;

/** What each kind of part of a formula stands for. */
export interface Algebra<Value> {
  constant(value: number): Value;
  feature(name: string): Value;
  time(name: TimeFunction, timestamps: readonly string[]): Value;
  operation(operator: Operator, operands: readonly Value[]): Value;
}

export function foldFormula<Value>(formula: Formula, algebra: Algebra<Value>): Value {
  if (typeof formula === "number") return algebra.constant(formula);
  if (typeof formula === "string") return algebra.feature(formula);
  const [head, ...operands] = formula;
  if (Object.hasOwn(TIME_FUNCTIONS, head)) return algebra.time(head as TimeFunction, operands as string[]);
  return algebra.operation(
    head as Operator,
    operands.map((operand) => foldFormula(operand, algebra)),
  );
}

/** The features that a formula names, with repeats. */
export function operandNames(formula: Formula): readonly string[] {
  return foldFormula<readonly string[]>(formula, {
    constant: () => [],
    feature: (name) => [name],
    time: (_, timestamps) => timestamps,
    operation: (_, operands) => operands.flat(),
  });
}

/** What every operand and every step goes through: it is rounded to the formula's precision, and is missing unless finite. */
export const ROUNDING = {
  f32: (value: number): number => (Number.isFinite(Math.fround(value)) ? Math.fround(value) : Number.NaN),
  f64: (value: number): number => (Number.isFinite(value) ? value : Number.NaN),
} as const;

/** A name as a formula writes it. */
export function operandText(name: string): string {
  return /^[\p{L}_][\p{L}\d_]*$/u.test(name) && !/^(true|false|null|this)$/.test(name) ? name : JSON.stringify(name);
}

/** Text, with how tightly its last operation binds: 0 for a sum, 1 for a product, 2 for anything that is whole. */
export interface Term<Text extends string = string> {
  readonly text: Text;
  readonly binding: number;
}

/** An operation as formulas, C and JavaScript all write it. Brackets keep the order, since rounding depends on it. */
export function infix(operator: "+" | "-" | "*" | "/" | "negate", [a, b]: readonly Term[]): Term {
  const within = ({ text, binding }: Term, least: number): string => (binding < least ? `(${text})` : text);
  if (operator === "negate") return { text: `-${within(a, 2)}`, binding: 0 };
  const binding = operator === "+" || operator === "-" ? 0 : 1;
  return { text: `${within(a, binding)} ${operator} ${within(b, binding + 1)}`, binding };
}

/** A formula as `--derive` takes it. */
export function formulaText(formula: Formula): string {
  const call = (name: string, operands: readonly Term[]): Term => ({
    text: `${name}(${operands.map(({ text }) => text).join(", ")})`,
    binding: 2,
  });
  const feature = (name: string): Term => ({ text: operandText(name), binding: 2 });
  return foldFormula<Term>(formula, {
    constant: (value) => ({ text: String(value), binding: value < 0 ? 0 : 2 }),
    feature,
    time: (name, timestamps) =>
      name === "elapsed" ? infix("-", timestamps.map(feature)) : call(name, timestamps.map(feature)),
    operation: (operator, operands) => (isFunction(operator) ? call(operator, operands) : infix(operator, operands)),
  }).text;
}

/** The name of a formula that was given none: its text, or for a part of a date what `--keep` calls it. */
export function formulaName(formula: Formula): string {
  if (typeof formula === "string") return formula;
  const isPart = typeof formula === "object" && Object.hasOwn(DATE_PARTS, formula[0]);
  return isPart ? `${formula[1]}_${formula[0]}` : formulaText(formula);
}

export function isFunction(operator: Operator): operator is "min" | "max" | "abs" | "sqrt" {
  return operator === "min" || operator === "max" || operator === "abs" || operator === "sqrt";
}

/** Whether JSON has a formula's form. What its names stand for is for validation to check. */
export function isFormula(json: unknown): json is Formula {
  let operations = 0;
  const isPart = (part: unknown): boolean => {
    if (!Array.isArray(part)) return typeof part === "string" || Number.isFinite(part);
    const [head, ...operands] = part;
    if (typeof head !== "string" || ++operations > MAX_OPERATIONS) return false;
    if (Object.hasOwn(ARITHMETIC, head))
      return operands.length === ARITHMETIC[head as Operator].length && operands.every(isPart);
    const count = Object.hasOwn(TIME_FUNCTIONS, head) && TIME_FUNCTIONS[head as TimeFunction].length;
    return operands.length === count && operands.every((operand) => typeof operand === "string");
  };
  return isPart(json);
}
