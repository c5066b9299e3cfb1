// The type of each input in a typed language: as declared, or else the narrowest that is exact.

import { EspalierError, quote } from "../../error.ts";
import { isComputed, missingNumbers } from "../../model/features.ts";
import type { BooleanInput, Input, Model, TimestampInput } from "../../model/model.ts";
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

/** A float that is nearest to a code is that code, since no caller can pass another. */
function scalarInput(input: Input, type: Scalar, sentinel: number | undefined): TypedInput {
  const codes = missingNumbers(input)
    .map((code) => (type === TYPES.f32 ? Math.fround(code) : code) + 0)
    .filter((code) => (type.range ? Number.isInteger(code) && holds(type, code) : Number.isFinite(code)));
  return { input, type, sentinel, missing: [...new Set([...(sentinel === undefined ? [] : [sentinel]), ...codes])] };
}

/** A boolean that may be missing needs a third value, and so a wider type. */
function booleanInput(input: BooleanInput, declared: number | undefined, element: Scalar | undefined): TypedInput {
  const nullable = input.nullable || declared !== undefined;
  const type = element ?? (nullable ? TYPES.i8 : TYPES.bool);
  const { range } = type;
  const sentinel = declared ?? (nullable && range ? (range[0] < 0 ? -1 : range[1]) : undefined);
  if (sentinel === undefined || (range && holds(type, sentinel) && sentinel !== 0 && sentinel !== 1)) {
    return scalarInput(input, type, sentinel);
  }
  throw new EspalierError(`${sentinel} cannot be the sentinel of a boolean of the type ${type.name}.`, {
    column: input.name,
    remedy: range ? "Give --sentinel a value of that type other than 0 and 1." : "A float is missing as NaN.",
  });
}

function timestampInput(input: TimestampInput, type: Scalar, declared: number | undefined): TypedInput {
  const sentinel = declared ?? (type === TYPES.i64 ? type.range?.[0] : undefined);
  const wide = type.range && type.bytes >= 4;
  if (wide && (sentinel === undefined || holds(type, sentinel))) return scalarInput(input, type, sentinel);
  throw new EspalierError(
    wide
      ? `the sentinel ${sentinel} does not fit ${type.name}.`
      : `${type.name} cannot hold a timestamp's whole seconds.`,
    {
      column: input.name,
      remedy: wide
        ? "Give --sentinel a value of that type."
        : "Give it --type u32 or i32, or take it in a struct with no --type.",
    },
  );
}

function typeInput(input: Input, { type, sentinel }: Declared, element: Scalar | undefined): TypedInput {
  if (input.kind === "number") return scalarInput(input, element ?? TYPES[type ?? input.precision], sentinel);
  if (input.kind === "boolean") return booleanInput(input, sentinel, element);
  if (input.kind === "timestamp") return timestampInput(input, element ?? TYPES[type ?? "i64"], sentinel);
  // After the categories' codes come one for an unknown category and one for a missing category.
  const { length } = input.categories;
  if (!element || holds(element, length + 1)) return { input, type: element ?? unsignedUpTo(length + 1), missing: [] };
  throw new EspalierError(`${element.name} cannot hold ${length} categories, unknown and missing.`, {
    column: input.name,
    remedy: "Give --type a wider type, or use --input object.",
  });
}

export function typedSignature(inputs: readonly Input[], { input, declared }: SignatureOptions): Signature {
  const element = input === "array" ? elementType(inputs, declared) : undefined;
  return { array: !!element, inputs: inputs.map((each, index) => typeInput(each, declared[index] ?? {}, element)) };
}

/** Missing-value codes are then left to the printer, which turns each into NaN as it reads an input. */
export function untypedSignature({ inputs, features }: Model, { input }: SignatureOptions): Signature {
  const all = [...inputs, ...features.filter(isComputed)];
  return { array: input === "array", inputs: all.map((each) => ({ input: each, type: TYPES.f64, missing: [] })) };
}
