// How generated Python reads a row. A plain number is compared where it lies. Any other feature is prepared once, in a
// variable that is passed on, so that a call keeps nothing in the module and threads may share it.

import { featuresNeeded, isComputed, missingNumbers, missingWords } from "../../model/features.ts";
import { foldFormula, ROUNDING } from "../../model/formula.ts";
import type { ComputedFeature } from "../../model/model.ts";
import { BLANKS } from "../../spelling.ts";
import { type Code, code, join } from "../code.ts";
import { atom, type CodeTerm, operationTerm } from "../terms.ts";
import type { Scope } from "./scope.ts";
import { define, docstring, longTuple, suite, textLiteral, tuple } from "./syntax.ts";

/** More prepared features than this are passed as one tuple. */
const MOST_ARGUMENTS = 12;

function keyOf({ model, array }: Scope, index: number): Code {
  return array ? code`${index}` : textLiteral(model.inputs[index].name);
}

/** An input as it was passed, or None. */
function given(scope: Scope, index: number): Code {
  return scope.array ? code`${scope.row}[${index}]` : code`${scope.row}.get(${keyOf(scope, index)})`;
}

function isPlain({ model: { inputs } }: Scope, index: number): boolean {
  return inputs[index]?.kind === "number" && missingNumbers(inputs[index]).length === 0;
}

/** A feature for a function that takes None, once `preparation` has run. */
export function operandCode(scope: Scope, index: number): Code {
  return isPlain(scope, index) ? given(scope, index) : scope.variables[index];
}

function formulaCode(scope: Scope, index: number): Code {
  const { model, use } = scope;
  const { formula, precision } = model.features[index] as ComputedFeature;
  const whole = scope.whole[index];
  const indexOf = (name: string): number => model.features.findIndex((feature) => feature.name === name);
  const call = (callee: Code, operands: readonly CodeTerm[]): CodeTerm => {
    const texts = operands.map(({ text }) => text);
    return atom(code`${callee}(${join(texts, ", ")})`);
  };
  const step = (term: CodeTerm): CodeTerm =>
    whole ? term : call(use(precision === "f32" ? "_f32" : "_finite"), [term]);
  const variable = (name: string): CodeTerm => atom(operandCode(scope, indexOf(name)));
  return foldFormula<CodeTerm>(formula, {
    constant(value) {
      const term = { text: whole ? code`${value}` : scope.number(value), binding: value < 0 ? 0 : 2 };
      return ROUNDING[precision](value) === value ? term : step(term);
    },
    feature(name) {
      const feature = model.features[indexOf(name)];
      const rounded = isComputed(feature) && feature.precision === precision && !scope.whole[indexOf(name)];
      return rounded ? variable(name) : step(variable(name));
    },
    time(name, timestamps) {
      const operands = timestamps.map(variable);
      return name === "elapsed" ? step(operationTerm("-", operands)) : call(use(`_${name}`), operands);
    },
    operation(operator, operands) {
      if (operator === "abs") return call(code`abs`, operands);
      if (operator === "min" || operator === "max") return call(use(`_${operator}`), operands);
      if (operator === "/" || operator === "sqrt")
        return step(call(use(operator === "/" ? "_divide" : "_sqrt"), operands));
      return step(operationTerm(operator, operands));
    },
  }).text;
}

function inputCode(scope: Scope, index: number): Code {
  const { use, model } = scope;
  const input = model.inputs[index];
  const value = given(scope, index);
  if (input.kind === "boolean") return code`${use("_truth")}(${value})`;
  if (input.kind === "category") {
    return code`${use("_category")}(${value}, ${tuple(missingWords(input).map(textLiteral))})`;
  }
  if (input.kind === "number") {
    const codes = tuple(missingNumbers(input).map((each) => scope.number(each)));
    return code`${use("_number")}(${value}, ${scope.constant(code`_CODES`, codes)})`;
  }
  const words = [...BLANKS, ...(input.missingCodes ?? [])];
  const seconds = code`${use("_seconds")}(${value}, ${tuple(words.map(textLiteral))})`;
  const codes = missingNumbers(input).filter(Number.isSafeInteger);
  return codes.length > 0 ? code`${use("_number")}(${seconds}, ${tuple(codes.map((each) => code`${each}`))})` : seconds;
}

/** The statements that give a variable to each of `features` that needs one, and to those that it is computed from. */
export function preparation(scope: Scope, features: readonly number[]): Code[] {
  return featuresNeeded(scope.model, features)
    .filter((index) => !isPlain(scope, index))
    .map((index) => {
      const value = index < scope.model.inputs.length ? inputCode(scope, index) : formulaCode(scope, index);
      return code`${scope.variables[index]} = ${value}`;
    });
}

/** The function that copies a row with NaN for each missing number. What it returns can always be compared. */
function numberFiller(scope: Scope): Code {
  const { model, array, use, internals } = scope;
  const name = code`_with_nan`;
  const numbers = model.inputs.flatMap(({ kind }, index) => (kind === "number" ? keyOf(scope, index) : []));
  const keys = (): Code => scope.constant(code`_NUMBERS`, longTuple(numbers));
  const filled = (value: Code): Code => code`${use("_NAN")} if ${value} is None else float(${value})`;
  const body =
    array && numbers.length === model.inputs.length
      ? [code`return [${filled(code`value`)} for value in row]`]
      : [
          code`copy = ${array ? "list" : "dict"}(row)`,
          suite(code`for key in ${keys()}`, [
            code`value = ${array ? "copy[key]" : "copy.get(key)"}`,
            code`copy[key] = ${filled(code`value`)}`,
          ]),
          code`return copy`,
        ];
  const definition = define(name, [code`row`], body);
  if (!internals.includes(definition)) internals.push(definition);
  return name;
}

/** How the functions of one tree or ensemble are called. */
export interface Calling {
  /** Their parameters, which are also their arguments. */
  readonly parameters: readonly Code[];
  reading(feature: number): Code;
  /** The function that takes the row alone, prepares its features, and goes on with `body`. */
  entry(name: Code, doc: Code, body: readonly Code[]): Code;
}

/** `read` is the features that the functions read, ascending. */
export function callingFor(scope: Scope, read: readonly number[]): Calling {
  const { row, variables, model } = scope;
  const prepared = read.filter((feature) => !isPlain(scope, feature));
  const names = prepared.map((feature) => variables[feature]);
  const packed = prepared.length > MOST_ARGUMENTS;
  return {
    parameters: [row, ...(packed ? [code`values`] : names)],
    reading(feature) {
      if (isPlain(scope, feature)) return code`${row}[${keyOf(scope, feature)}]`;
      return packed ? code`values[${prepared.indexOf(feature)}]` : variables[feature];
    },
    entry(name, doc, body) {
      const opening = [docstring(doc), ...preparation(scope, prepared), packed && code`values = ${tuple(names)}`];
      if (scope.window || !read.some((feature) => model.inputs[feature]?.kind === "number"))
        return define(name, [row], [...opening, ...body]);
      // Catching None costs a complete row less than looking for it at every test.
      const errors = scope.array ? code`TypeError` : code`(KeyError, TypeError)`;
      const again = suite(code`except ${errors}`, [code`return ${name}(${numberFiller(scope)}(${row}))`]);
      return define(name, [row], [...opening, suite(code`try`, body), again]);
    },
  };
}
