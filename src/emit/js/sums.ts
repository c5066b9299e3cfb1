// Sums and linear leaves as JavaScript.

import { LEAF_FRACTION_BITS, TERM_RANGE } from "../../model/sums.ts";
import { type Code, code } from "../code.ts";
import type { LinearValue, Quantised, SumComparison } from "../program/program.ts";
import { totalCode } from "../program/sums.ts";
import { fround } from "./helpers.ts";
import { commentText, type Dialect, numberLiteral } from "./literals.ts";
import { bodyOf, type FunctionDeclaration, keyword, parameter, type Scope } from "./scope.ts";

/** In ES5 a missing input may still be null. */
export function quantiserFunction(name: Code, dialect: Dialect, rounder: Code): FunctionDeclaration {
  return {
    name,
    doc: code`A reading as a small whole number, which is 0 when it is missing.`,
    parameters: [code`x`, code`scale`, code`centre`].map((each) => parameter(each, code`number`)),
    returns: code`number`,
    body: bodyOf([
      code`${keyword({ dialect })} rounded = ${rounder}(x);`,
      code`if (${dialect !== "module" && "x === null || "}!(Math.abs(rounded) < Infinity)) return 0;`,
      code`return Math.max(${TERM_RANGE[0]}, Math.min(${TERM_RANGE[1]}, Math.floor(rounded * scale) - centre)) | 0;`,
    ]),
  };
}

export function quantisedDeclaration(scope: Scope, column: Quantised, reading: Code): Code {
  const { dialect } = scope;
  const quantise = scope.once(code`quantise`, (name) => quantiserFunction(name, dialect, fround(scope)));
  const scale = numberLiteral(2 ** column.shift, dialect);
  return code`${keyword(scope)} ${scope.quantised(column)} = ${quantise}(${reading}, ${scale}, ${column.centre});`;
}

export function sumCode(scope: Scope, { terms, limit }: SumComparison): Code {
  return code`${totalCode(terms, scope.quantised)} <= ${limit}`;
}

export function linearCode(scope: Scope, { intercept, terms, low, high, shift }: LinearValue): Code {
  const units = code`${intercept} + ((${totalCode(terms, scope.quantised)}) >> ${LEAF_FRACTION_BITS})`;
  return code`Math.max(${low}, Math.min(${high}, ${units})) / ${numberLiteral(2 ** shift, scope.dialect)}`;
}

/** A line that gives a rule in the table's units. The smallest script has none. */
export function ruleComment({ dialect }: Scope, { rule }: SumComparison | LinearValue, margin: Code): Code {
  return dialect === "es5-size" ? code`` : code`${margin}/* ${commentText(rule, dialect)} */\n`;
}
