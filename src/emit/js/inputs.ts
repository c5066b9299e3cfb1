// How generated JavaScript reads its input.

import type { CategoryFeature } from "../../model/model.ts";
import { type Code, code } from "../code.ts";
import { categoryReader } from "./helpers.ts";
import { plainName, textLiteral } from "./literals.ts";
import type { Scope } from "./scope.ts";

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

/** An expression for an input's reading. A missing number is NaN in a module, but may still be null in ES5. */
export function readInput(scope: Scope, index: number): Code {
  const input = scope.model.inputs[index];
  const value = access(scope, index);
  // An inherited method needs no care where a number is wanted: it compares as NaN does.
  if (input.kind === "number") return scope.dialect === "module" ? code`${value} ?? NaN` : value;
  const whole = takesNumbers(input);
  const reader = scope.once(whole ? code`numberedCategory` : code`category`, (name) => categoryReader(name, whole));
  if (scope.input === "array" || !isInherited(input.name)) return code`${reader}(${value})`;
  const key = textLiteral(input.name, scope.dialect);
  return code`${reader}(Object.prototype.hasOwnProperty.call(${scope.parameter.name}, ${key}) ? ${value} : null)`;
}
