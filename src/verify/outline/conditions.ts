// A condition in C or JavaScript as a test. As in generated code, a missing value fails it unless it is named.

import { nextDown } from "../../maths.ts";
import type { Input, Test } from "../../model/model.ts";
import type { SumTests } from "../sums.ts";
import { membershipTest, thresholdTest } from "./outline.ts";
import { type Constant, literalValue, type Tokens } from "./tokens.ts";

/** What a language's names stand for. */
export interface Names {
  /** The feature under a key, a field's name or a place's constant. */
  readonly inputs: ReadonlyMap<string, number>;
  /** Named constants that are a category's code or a label's place. */
  readonly constants: ReadonlyMap<string, number>;
  readonly sums: SumTests;
  /** The shift that the second argument of a quantising function stands for. */
  shiftOf(argument: number, callee: string): number;
  /** The code of a category that is given by its value. */
  codeOf?(input: number, word: string): number | undefined;
  /** The variables of computed features, in a function that has this parameter. */
  computedIn?(parameter: string): Iterable<[string, number]>;
  /** The computed features that are floats. Their thresholds are exact floats, where an input's stands for a decimal. */
  readonly floats?: ReadonlySet<number>;
}

/** What a function's code can refer to. */
export interface Scope {
  readonly tokens: Tokens;
  /** Per feature, the input or the computed number. */
  readonly inputs: readonly Input[];
  readonly names: Names;
  readonly lists: ReadonlyMap<string, readonly Constant[]>;
  readonly parameter: string;
  /** The variables that hold an input. */
  readonly variables: Map<string, number>;
}

/** The first input that is mentioned between two places. */
export function inputIn(
  { tokens: { list }, inputs, names, parameter, variables }: Scope,
  from: number,
  to: number,
): number | undefined {
  let variable: number | undefined;
  for (let at = from; at < to; at++) {
    if ((list[at] === parameter || list[at] === "input") && [".", "->", "["].includes(list[at + 1])) {
      const key = literalValue(list[at + 2]);
      const input = Number.isInteger(key)
        ? Number(key)
        : names.inputs.get(typeof key === "string" ? key : list[at + 2]);
      if (input !== undefined && input < inputs.length) return variable ?? input;
    }
    if (list[at + 1] !== "=" && list[at + 1] !== "(") variable ??= variables.get(list[at]);
  }
  return variable;
}

export interface Condition {
  readonly test?: Test;
  /** Whether the condition holds on the test's right. */
  readonly negated?: boolean;
}

function membership({ tokens, inputs, names, lists }: Scope, input: number, from: number, to: number): Condition {
  const codeOf = (value: Constant): number[] => {
    if (value === null) return [Number.NaN];
    if (inputs[input].kind === "boolean") return typeof value === "boolean" ? [Number(value)] : [];
    const code = Number.isNaN(value) ? undefined : names.codeOf?.(input, String(value));
    return code === undefined ? [] : [code];
  };
  const written = tokens.list.slice(from, to);
  const negated = written.some((token) => token.startsWith("!=")) && !written.some((token) => token.startsWith("=="));
  const codes = written.flatMap((token, offset) => {
    if (!token.startsWith(negated ? "!=" : "==")) return lists.get(token)?.flatMap(codeOf) ?? [];
    const at = from + offset + 1;
    return names.constants.get(tokens.list[at]) ?? codeOf(tokens.constant(at, tokens.find(["||", "&&"], at, to)));
  });
  return codes.length > 0 ? { test: membershipTest(input, codes), negated } : {};
}

function comparison({ tokens, inputs, names }: Scope, input: number, from: number, to: number): Condition {
  const { list } = tokens;
  const compared = (threshold: number, above: boolean): Condition => ({
    test: thresholdTest(inputs[input], input, threshold, above ? "left" : "right"),
    negated: above,
  });
  for (let at = from; at < to; at++) {
    const [, helper] = list[at].match(/_(at_most|above)$/) ?? [];
    const called = helper && list[at + 1] === "(";
    if (!called && !/^[<>]=?$/.test(list[at])) continue;
    const start = called ? tokens.find([","], at + 2, to) + 1 : at + 1;
    const rounded = list.slice(start, start + 3).join("") === "Math.fround";
    const written = Number(tokens.constant(rounded ? start + 3 : start, tokens.find(["&&", "||"], start, to)));
    const limit = rounded || names.floats?.has(input) ? Math.fround(written) : written;
    const strict = list[at] === "<" || list[at] === ">=";
    return compared(strict ? nextDown(limit) : limit, called ? helper === "above" : list[at][0] === ">");
  }
  const written = list.slice(from, to);
  if (written.some((token) => /^!=|_is_nan$/.test(token))) return compared(Infinity, false);
  return inputs[input].kind === "boolean" ? compared(0.5, written[0] !== "!") : {};
}

export function readCondition(scope: Scope, from: number, to: number): Condition {
  const { list, ends } = scope.tokens;
  if (list[from] === "!" && list[from + 1] === "(" && ends[from + 1] === to - 1) {
    const { test, negated } = readCondition(scope, from + 2, to - 1);
    return { test, negated: !negated };
  }
  if (list[from] === "(" && ends[from] === to - 1) return readCondition(scope, from + 1, to - 1);
  const input = inputIn(scope, from, to);
  if (input === undefined) return {};
  const { kind } = scope.inputs[input];
  const listed = kind === "number" ? {} : membership(scope, input, from, to);
  return listed.test || kind === "category" ? listed : comparison(scope, input, from, to);
}

/** Where each of a rule's conditions starts and ends. What only rules out a missing number stays with its comparison. */
export function conjuncts(scope: Scope, from: number, to: number): [number, number][] {
  const spans: [number, number][] = [];
  for (let start = from; start < to; ) {
    const end = scope.tokens.find(["&&"], start, to);
    const last = spans.at(-1);
    const input = inputIn(scope, start, end);
    const excludes = scope.tokens.list.slice(start, end).some((token) => /^!=|_equals$/.test(token));
    const continues = last && (input === undefined || (excludes && input === inputIn(scope, ...last)));
    if (continues) last[1] = end;
    else spans.push([start, end]);
    start = end + 1;
  }
  return spans;
}
