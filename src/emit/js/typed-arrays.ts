// A long list of numbers in an ES5 script is a typed array, where the engine has them. That takes far less of its heap.

import { type Code, code, trusted } from "../code.ts";
import { bodyOf, type FunctionDeclaration, parameter, type Scope } from "./scope.ts";

export interface TypedArray {
  readonly name: string;
  new (length: number): Record<number, number>;
}

/** The narrowest first. */
export const TYPED_ARRAYS: readonly TypedArray[] = [
  Uint8Array,
  Uint16Array,
  Int16Array,
  Int32Array,
  Float32Array,
  Float64Array,
];

/** A shorter list would save less than the function that converts it takes. */
const FEWEST_ITEMS = 64;

export function holdsAll(type: TypedArray, items: readonly unknown[]): boolean {
  const cell = new type(1);
  return items.every((item) => {
    cell[0] = item as number;
    return cell[0] === item;
  });
}

export function typedArrayMaker(name: Code, type: TypedArray): FunctionDeclaration {
  const array = trusted(type.name);
  return {
    name,
    doc: code`A typed array, where the engine has them.`,
    parameters: [parameter(code`numbers`)],
    body: bodyOf([code`return typeof ${array} === "function" ? new ${array}(numbers) : numbers;`]),
  };
}

/** The name of the function to call on a list of `numbers`, if it gains by one. */
export function typedArrayFor(scope: Scope, numbers: readonly number[]): Code | undefined {
  if (scope.dialect === "module" || numbers.length < FEWEST_ITEMS) return undefined;
  const type = TYPED_ARRAYS.find((each) => holdsAll(each, numbers));
  return type && scope.once(code`typed`, (name) => typedArrayMaker(name, type));
}
