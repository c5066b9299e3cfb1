// The type of each input in a typed language: as declared, or else the narrowest that is exact.

import { EspalierError, quote } from "../../error.ts";
import type { Input } from "../../model/model.ts";
import type { Declared, EmitOptions } from "../target.ts";
import type { Signature, TypedInput } from "./program.ts";
import { holds, type Scalar, TYPES, unsignedUpTo } from "./scalars.ts";

export type SignatureOptions = Pick<EmitOptions, "input" | "declared">;

function elementType(inputs: readonly Input[], declared: readonly Declared[]): Scalar {
  const wide = inputs.some((input) => input.kind === "number" && input.precision === "f64");
  const types = inputs.map((_, index) => declared[index]?.type ?? (wide ? "f64" : "f32"));
  const other = types.findIndex((type) => type !== types[0]);
  if (other < 0) return TYPES[types[0] ?? "f32"];
  throw new EspalierError(
    `an array has one type, but this is ${types[other]} and ${quote(inputs[0].name)} is ${types[0]}.`,
    { column: inputs[other].name, remedy: "Give --type one type for all columns, or use --input object." },
  );
}

function typeInput(input: Input, { type, sentinel }: Declared, element: Scalar | undefined): TypedInput {
  if (input.kind === "number") return { input, type: element ?? TYPES[type ?? input.precision], sentinel };
  // After the categories' codes come one for an unknown category and one for a missing category.
  const { length } = input.categories;
  if (!element || holds(element, length + 1)) return { input, type: element ?? unsignedUpTo(length + 1) };
  throw new EspalierError(`${element.name} cannot hold ${length} categories, unknown and missing.`, {
    column: input.name,
    remedy: "Give --type a wider type, or use --input object.",
  });
}

export function typedSignature(inputs: readonly Input[], { input, declared }: SignatureOptions): Signature {
  const element = input === "array" ? elementType(inputs, declared) : undefined;
  return { array: !!element, inputs: inputs.map((each, index) => typeInput(each, declared[index] ?? {}, element)) };
}

export function untypedSignature(inputs: readonly Input[], { input }: SignatureOptions): Signature {
  return { array: input === "array", inputs: inputs.map((each) => ({ input: each, type: TYPES.f64 })) };
}
