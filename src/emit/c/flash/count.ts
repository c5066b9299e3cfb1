// What the counters of a header's parts share.

import type { Scalar } from "../../program/scalars.ts";
import { floatName } from "../conditions.ts";
import type { Part } from "./prices.ts";

export type Count<Name = Part> = (part: Name, times?: number | boolean) => void;

/** Types that cost alike: whole numbers of up to 16 bits, wider ones, floats and doubles. */
export function kindOf(type: Scalar): "short" | "long" | "float" | "double" {
  if (type.range) return type.bytes <= 2 ? "short" : "long";
  return floatName(type);
}
