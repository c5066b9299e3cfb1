// Routines as Python functions of ifs. The shorter side of each split is the one that is indented, so a function of
// n splits nests at most log2(n) + 1 deep.

import { floatThreshold, stepFloat } from "../../maths.ts";
import { isComputed } from "../../model/features.ts";
import type { CategoryFeature } from "../../model/model.ts";
import { LEAF_FRACTION_BITS } from "../../model/sums.ts";
import { type Code, code, join } from "../code.ts";
import { fingerprint, nameGiver } from "../identifiers.ts";
import { partName } from "../part-names.ts";
import type {
  Answer,
  Comparison,
  Condition,
  Expression,
  Membership,
  Quantised,
  Routine,
  RuleBranch,
  Statement,
  SumComparison,
  TreeRoutines,
} from "../program/program.ts";
import { totalCode } from "../program/sums.ts";
import type { Calling } from "./inputs.ts";
import { floatLiteral } from "./numbers.ts";
import type { Scope } from "./scope.ts";
import { define, escaped, textLiteral, tuple } from "./syntax.ts";

/** More categories than this are looked for in a set. */
const MOST_SCANNED = 16;

const OPPOSITES = { "<=": ">", ">": "<=", "<": ">=", ">=": "<" } as const;

interface Printing {
  readonly scope: Scope;
  readonly calling: Calling;
  /** A leaf's number. */
  amount(value: number): Code;
  quantised(column: Quantised): Code;
  call(routine: Routine): Code;
}

type Reading = Pick<Printing, "scope" | "calling">;

/** A float input stands for its shortest decimal, and a computed float for its exact value. */
function limitOf(scope: Scope, { feature, operator, threshold, bound }: Comparison): [keyof typeof OPPOSITES, Code] {
  const own = scope.model.features[feature];
  if (threshold === Infinity) return [operator, scope.number(threshold)];
  if (bound !== undefined) {
    const strict = operator === "<=" ? "<" : ">=";
    if (scope.whole[feature]) return [strict, code`${BigInt(Math.ceil(bound))}`];
    const near = Math.fround(bound);
    const over = isComputed(own) ? (near < bound ? stepFloat(near, 1) : near) : stepFloat(floatThreshold(threshold), 1);
    return [strict, scope.number(bound, over)];
  }
  if (scope.whole[feature]) return [operator, code`${BigInt(Math.floor(threshold))}`];
  if (!isComputed(own)) return [operator, scope.number(threshold, floatThreshold(threshold))];
  const nearest = Math.fround(threshold);
  if (nearest <= threshold) return [operator, scope.number(threshold)];
  if (own.precision === "f64") return [operator, scope.number(threshold, stepFloat(nearest, -1))];
  // No float equals this threshold, so a strict test means the same, and stays right where the threshold is rounded up.
  return [operator === "<=" ? "<" : ">=", scope.number(threshold)];
}

function comparison({ scope, calling }: Reading, condition: Comparison, negated: boolean): Code {
  const [operator, limit] = limitOf(scope, condition);
  const reading = calling.reading(condition.feature);
  if (negated && (condition.present || scope.window)) return code`${reading} ${OPPOSITES[operator]} ${limit}`;
  return code`${negated && "not "}${reading} ${operator} ${limit}`;
}

function membership({ scope, calling }: Reading, { feature, codes, missing }: Membership, negated: boolean): Code {
  const { boolean, categories } = scope.model.features[feature] as CategoryFeature;
  const items = codes.map((each) => (boolean ? scope.label(each === 1) : textLiteral(categories[each])));
  if (missing) items.push(code`None`);
  const reading = calling.reading(feature);
  if (items.length === 1 && (boolean || missing)) return code`${reading} is ${negated && "not "}${items[0]}`;
  if (items.length === 1) return code`${reading} ${negated ? "!=" : "=="} ${items[0]}`;
  const set = code`{${join(items, ", ")}}`;
  const among = items.length > MOST_SCANNED ? scope.constant(code`_SET_${fingerprint(set)}`, set) : tuple(items);
  return code`${reading} ${negated && "not "}in ${among}`;
}

function conditionCode(reading: Reading, condition: Condition, negated: boolean): Code {
  return condition.kind === "compare"
    ? comparison(reading, condition, negated)
    : membership(reading, condition, negated);
}

/** The statements that open an entry point: an `if` for each rule. */
export function ruleLines(scope: Scope, calling: Calling, rules: readonly RuleBranch[], answer: Answer): Code[] {
  return rules.flatMap(({ number, clauses, [answer]: value }) => {
    const terms = clauses.map(({ condition, negated }) => conditionCode({ scope, calling }, condition, negated));
    const returned =
      value.kind === "label"
        ? scope.label(scope.model.labels[value.label])
        : value.kind === "number"
          ? scope.number(value.value)
          : tuple(value.values.map(floatLiteral));
    return [code`# Rule ${number}`, code`if ${join(terms, " and ") || "True"}:`, code`    return ${returned}`];
  });
}

function ifLine(printing: Printing, condition: Condition | SumComparison, negated: boolean): Code {
  if (condition.kind !== "sum") return code`if ${conditionCode(printing, condition, negated)}:`;
  const { terms, limit, rule } = condition;
  return code`if ${negated && "not "}${totalCode(terms, printing.quantised)} <= ${limit}:  # ${negated && "not "}${escaped(rule)}`;
}

function expressionCode({ scope, amount, quantised, call }: Printing, expression: Expression): Code {
  switch (expression.kind) {
    case "linear": {
      const { intercept, terms, low, high, shift, rule } = expression;
      const units = code`${intercept} + ((${totalCode(terms, quantised)}) >> ${LEAF_FRACTION_BITS})`;
      return code`max(${low}, min(${high}, ${units})) / ${scope.number(2 ** shift)}  # ${escaped(rule)}`;
    }
    case "label":
      return scope.label(scope.model.labels[expression.label]);
    case "number":
      return amount(expression.value);
    case "vote":
      return code`${expression.label}`;
    case "row":
      return code`${expression.start}`;
    case "probabilities":
      return tuple(expression.values.map(floatLiteral));
    case "call":
      return call(expression.routine);
  }
}

function linesOf(printing: Printing, statements: readonly Statement[]): Code[] {
  const { scope, calling, quantised } = printing;
  return statements.reduceRight((rest: Code[], statement) => {
    if (statement.kind === "quantise") {
      const { feature, shift, centre } = statement.column;
      const value = code`${scope.use("_quantise")}(${calling.reading(feature)}, ${scope.number(2 ** shift)}, ${centre})`;
      return [code`${quantised(statement.column)} = ${value}`].concat(rest);
    }
    if (statement.kind === "if") {
      const body = linesOf(printing, statement.body);
      const negated = body.length > rest.length;
      const [inner, after] = negated ? [rest, body] : [body, rest];
      return [ifLine(printing, statement.condition, negated), ...inner.map((line) => code`    ${line}`), ...after];
    }
    return statement.kind === "return" && statement.value
      ? [code`return ${expressionCode(printing, statement.value)}`]
      : rest;
  }, []);
}

/** The body of a tree's root, and the functions of its other parts, which are named after `stem`. */
export function printTree(
  scope: Scope,
  calling: Calling,
  { root, parts }: TreeRoutines,
  stem: Code,
  amount: Printing["amount"] = (value) => scope.number(value),
): { body: Code[]; parts: Code[] } {
  const names = new Map(parts.map((part) => [part, scope.name(partName(scope.model.features, stem, part))]));
  const give = nameGiver(scope.variables);
  const columns = new Map<string, Code>();
  const printing: Printing = {
    scope,
    calling,
    amount,
    quantised({ key, feature }) {
      if (!columns.has(key)) columns.set(key, give(code`${scope.variables[feature]}_q`));
      return columns.get(key) as Code;
    },
    call: (routine) => code`${names.get(routine)}(${join(calling.parameters, ", ")})`,
  };
  return {
    body: linesOf(printing, root.body),
    parts: [...names].map(([part, name]) => define(name, calling.parameters, linesOf(printing, part.body))),
  };
}
