// Firmware JSON holds only 32-bit whole numbers, which any parser reads exactly and a device reads without floats.

import type { Ensemble } from "../../model/model.ts";

const scratch = new DataView(new ArrayBuffer(8));

/** A 64-bit whole number as two words, the high one first. */
export function pairOf(whole: bigint): number[] {
  scratch.setBigInt64(0, whole);
  return [scratch.getInt32(0), scratch.getInt32(4)];
}

/** One of a model's numbers: itself in fixed point, and otherwise its IEEE 754 bits. */
export function numberWords(number: number, arithmetic: Ensemble["arithmetic"]): number[] {
  if (arithmetic === "fixed") return [number];
  if (arithmetic === "f32") scratch.setFloat32(0, number);
  else scratch.setFloat64(0, number);
  return arithmetic === "f32" ? [scratch.getInt32(0)] : [scratch.getInt32(0), scratch.getInt32(4)];
}

/** The bits of a float's magnitude, with its sign: keys sort as their floats do, and both zeros have one key. */
export function floatKey(float: number, type: "f32" | "f64"): bigint {
  numberWords(Math.abs(float), type);
  const size = type === "f32" ? BigInt(scratch.getInt32(0)) : scratch.getBigInt64(0);
  return float < 0 ? -size : size;
}

/** The key of a value of the type. */
export function keyOfValue(value: number, type: string | undefined): bigint {
  return type === "f32" || type === "f64" ? floatKey(value, type) : BigInt(value);
}
