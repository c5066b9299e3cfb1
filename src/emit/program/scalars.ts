// The machine types that a typed language holds numbers in.

import { floatReading, nextDown, nextUp } from "../../maths.ts";
import type { ScalarType } from "../target.ts";

export interface Scalar {
  readonly name: ScalarType | "i64" | "int" | "bool";
  readonly bytes: number;
  /** The least and greatest value. Absent for a float. */
  readonly range?: readonly [number, number];
}

export const TYPES: Readonly<Record<Scalar["name"], Scalar>> = {
  f32: { name: "f32", bytes: 4 },
  f64: { name: "f64", bytes: 8 },
  i8: { name: "i8", bytes: 1, range: [-0x80, 0x7f] },
  i16: { name: "i16", bytes: 2, range: [-0x8000, 0x7fff] },
  i32: { name: "i32", bytes: 4, range: [-0x80000000, 0x7fffffff] },
  i64: { name: "i64", bytes: 8, range: [-(2 ** 63), 2 ** 63 - 1024] },
  u8: { name: "u8", bytes: 1, range: [0, 0xff] },
  u16: { name: "u16", bytes: 2, range: [0, 0xffff] },
  u32: { name: "u32", bytes: 4, range: [0, 0xffffffff] },
  bool: { name: "bool", bytes: 1, range: [0, 1] },
  // The chip's own integer, with the range that it is sure to have, on AVR too.
  int: { name: "int", bytes: 2, range: [-0x7fff, 0x7fff] },
};

export function holds({ range }: Scalar, value: number | bigint): boolean {
  return !range || (value >= range[0] && value <= range[1]);
}

/** The narrowest type that holds every one of these whole numbers. */
export function narrowest(values: readonly (number | bigint)[]): Scalar {
  const { u8, i8, i16, u16, i32, u32, i64 } = TYPES;
  return [u8, i8, i16, u16, i32, u32].find((type) => values.every((value) => holds(type, value))) ?? i64;
}

export function unsignedUpTo(most: number): Scalar {
  return [TYPES.u8, TYPES.u16].find((type) => holds(type, most)) ?? TYPES.u32;
}

/** The bits of a float or a double. */
export function bitsOf(value: number, type: Scalar): bigint {
  return type === TYPES.f32
    ? BigInt(new Uint32Array(Float32Array.of(value).buffer)[0])
    : new BigUint64Array(Float64Array.of(value).buffer)[0];
}

/** A compiler rounds a decimal once, and JavaScript twice. Halfway between two floats, they need more digits to agree. */
export function floatDecimal(float: number): number {
  const reading = floatReading(float);
  return Math.fround(nextUp(reading)) === Math.fround(nextDown(reading)) ? reading : Number(float.toPrecision(9));
}
