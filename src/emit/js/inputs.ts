// How generated JavaScript reads its input.

import { missingNumbers, missingWords } from "../../model/features.ts";
import type { CategoryFeature, CategoryInput, Input, Label } from "../../model/model.ts";
import { BLANKS } from "../../spelling.ts";
import { type Code, code } from "../code.ts";
import { timestampReader } from "./calendar.ts";
import { booleanReader, categoryReader, numberReader } from "./helpers.ts";
import { plainName, textLiteral } from "./literals.ts";
import type { FunctionDeclaration, Scope } from "./scope.ts";

/** Whether a column's categories are all plain whole numbers, which callers are likely to pass as numbers. */
export function takesNumbers({ categories }: CategoryFeature): boolean {
  return categories.length > 0 && categories.every((category) => /^(0|-?[1-9]\d{0,14})$/.test(category));
}

/** Whether every object has a property of this name. The list is fixed, so that output does not vary with Node. */
export function isInherited(name: string): boolean {
  return /^(__\w+__|constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|to(Locale)?String|valueOf)$/.test(
    name,
  );
}

function access({ model, dialect, input, parameter }: Scope, index: number): Code {
  if (input === "array") return code`${parameter.name}[${index}]`;
  const { name } = model.inputs[index];
  const plain = plainName(name);
  return plain ? code`${parameter.name}.${plain}` : code`${parameter.name}[${textLiteral(name, dialect)}]`;
}

/** Whether a missing reading of a number input may still be null once it has been read. */
export function mayBeNull({ model, dialect }: Scope, index: number): boolean {
  return dialect !== "module" && index < model.inputs.length && missingNumbers(model.inputs[index]).length === 0;
}

/** The values that mean missing for a category. A number among them may be passed as one. */
function missingValues(input: CategoryInput): Label[] {
  return missingWords(input).flatMap((word) =>
    word !== "" && String(Number(word)) === word ? [word, Number(word)] : word,
  );
}

/** The name of the function that a reading goes through, if it needs one. */
function readerName(scope: Scope, input: Input): Code | undefined {
  const { dialect } = scope;
  if (input.kind === "boolean") return scope.once(code`truthValue`, (name) => booleanReader(name, dialect));
  const declared = (wanted: Code, missing: readonly Label[], declare: (name: Code) => FunctionDeclaration): Code =>
    scope.once(wanted, declare, `${wanted} ${JSON.stringify(missing)}`);
  if (input.kind === "number" || input.kind === "timestamp") {
    const codes = missingNumbers(input);
    return codes.length > 0
      ? declared(code`numberOrNaN`, codes, (name) => numberReader(name, codes, dialect))
      : undefined;
  }
  const [whole, missing] = [takesNumbers(input), missingValues(input)];
  return declared(code`${whole ? "numberedCategory" : "category"}`, missing, (name) =>
    categoryReader(name, whole, missing, dialect),
  );
}

/** An expression for an input's reading. With `operand`, it can stand beside an operator. */
export function readInput(scope: Scope, index: number, operand = false): Code {
  const input = scope.model.inputs[index];
  const value = access(scope, index);
  const reader = readerName(scope, input);
  if (input.kind === "timestamp" && scope.input !== "text") {
    const words = [...BLANKS, ...(input.missingCodes ?? [])];
    const read = scope.once(
      code`secondsOf`,
      (name) => timestampReader(scope, name, words),
      `secondsOf ${JSON.stringify(words)}`,
    );
    return reader ? code`${reader}(${read}(${value}))` : code`${read}(${value})`;
  }
  // An inherited method needs no care where a number is wanted: it compares as NaN does.
  if (!reader) return scope.dialect !== "module" ? value : operand ? code`(${value} ?? NaN)` : code`${value} ?? NaN`;
  if (scope.input === "array" || input.kind !== "category" || !isInherited(input.name))
    return code`${reader}(${value})`;
  // What an object inherits is a function, but for its prototype.
  if (input.name !== "__proto__") return code`${reader}(typeof ${value} === "function" ? null : ${value})`;
  const key = textLiteral(input.name, scope.dialect);
  return code`${reader}(Object.prototype.hasOwnProperty.call(${scope.parameter.name}, ${key}) ? ${value} : null)`;
}
