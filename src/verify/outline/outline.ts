// A file's own trees, as far as its text shows them. They only say where to probe: the verdict always comes from a
// run, so a reader may pass over whatever it does not understand.

import { isComputed } from "../../model/features.ts";
import type { Input, Model, Side, Test } from "../../model/model.ts";

/** Without a `test`, any reading may go either way. */
export interface OutlineSplit {
  readonly test?: Test;
  left: Outline;
  right: Outline;
}

export interface OutlineLeaf {
  /** In an ensemble, the leaf's value or its shares, if they could be read. */
  readonly numbers?: readonly number[];
}

/** Two splits may share a child. */
export type Outline = OutlineSplit | OutlineLeaf;

export function isSplit(outline: Outline): outline is OutlineSplit {
  return "left" in outline;
}

/** Per feature, what a file compares: an input, or a computed feature, which is a number as an input may be. */
export function comparedValues({ inputs, features }: Model): Input[] {
  return [...inputs, ...features.filter(isComputed)];
}

/** A test that sends `codes` left, where NaN among them is a missing value and -1 an unseen category. */
export function membershipTest(feature: number, codes: readonly number[]): Test {
  const side = (code: number): Side => (codes.includes(code) ? "left" : "right");
  const categories = [...new Set(codes.filter((code) => code >= 0))].sort((a, b) => a - b);
  return { kind: "category", feature, categories, missing: side(Number.NaN), unseen: side(-1) };
}

/** `x <= threshold`, where a boolean is 0 or 1. */
export function thresholdTest(input: Input, feature: number, threshold: number, missing: Side): Test | undefined {
  if (input.kind === "category" || input.kind === "timestamp" || Number.isNaN(threshold)) return undefined;
  if (input.kind === "number") return { kind: "number", feature, threshold, missing };
  return {
    ...membershipTest(
      feature,
      [0, 1].filter((value) => value <= threshold),
    ),
    missing,
  };
}

/** The float or double whose magnitude has these bits. */
export function floatOfBits(bits: bigint, bytes: number): number {
  return bytes === 4
    ? new Float32Array(Uint32Array.of(Number(bits)).buffer)[0]
    : new Float64Array(BigUint64Array.of(bits).buffer)[0];
}
