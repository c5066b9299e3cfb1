import type { ScalarType } from "../target.ts";

export interface CType {
  readonly name: string;
  readonly bytes: number;
  /** The least and greatest value. Absent for a float. */
  readonly range?: readonly [number, number];
}

export const TYPES: Readonly<Record<ScalarType | "i64", CType>> = {
  f32: { name: "float", bytes: 4 },
  f64: { name: "double", bytes: 8 },
  i8: { name: "int8_t", bytes: 1, range: [-0x80, 0x7f] },
  i16: { name: "int16_t", bytes: 2, range: [-0x8000, 0x7fff] },
  i32: { name: "int32_t", bytes: 4, range: [-0x80000000, 0x7fffffff] },
  i64: { name: "int64_t", bytes: 8, range: [-Infinity, Infinity] },
  u8: { name: "uint8_t", bytes: 1, range: [0, 0xff] },
  u16: { name: "uint16_t", bytes: 2, range: [0, 0xffff] },
  u32: { name: "uint32_t", bytes: 4, range: [0, 0xffffffff] },
};

/** What `int` is sure to hold, on AVR too. */
export const INT: CType = { name: "int", bytes: 2, range: [-0x7fff, 0x7fff] };

export function holds({ range }: CType, value: number | bigint): boolean {
  return !range || (value >= range[0] && value <= range[1]);
}

/** The narrowest type that holds every one of these whole numbers. */
export function narrowest(values: readonly (number | bigint)[]): CType {
  const { u8, i8, i16, u16, i32, u32, i64 } = TYPES;
  return [u8, i8, i16, u16, i32, u32].find((type) => values.every((value) => holds(type, value))) ?? i64;
}

export function unsignedUpTo(most: number): CType {
  return [TYPES.u8, TYPES.u16].find((type) => holds(type, most)) ?? TYPES.u32;
}

/** The bits of a float or a double. */
export function bitsOf(value: number, type: CType): bigint {
  return type === TYPES.f32
    ? BigInt(new Uint32Array(Float32Array.of(value).buffer)[0])
    : new BigUint64Array(Float64Array.of(value).buffer)[0];
}
