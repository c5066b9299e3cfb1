// LightGBM compares doubles, whatever it was given. A column of floats shows in the numbers that it saves: the float
// nearest 0.1 is 0.10000000149011612. A table spells that 0.1, which can lie on the other side of a threshold.

import { floatReading, nextDown } from "../../maths.ts";
import { areBetweenFloats } from "../boundaries.ts";
import type { LightgbmModel } from "./text.ts";

/** Whether `value` is a float with more digits than a float needs, as no one would write a double. */
function isWidenedFloat(value: number): boolean {
  return Math.fround(value) === value && !Number.isInteger(value) && floatReading(value) !== value;
}

/** By column, whether training read floats in it. */
export function floatColumns({ feature_infos, trees }: LightgbmModel): boolean[] {
  const thresholds = feature_infos.map(() => new Set<number>());
  for (const { split_feature, threshold } of trees) {
    for (const [split, column] of split_feature.entries()) thresholds[column]?.add(threshold[split]);
  }
  return feature_infos.map((info, column) => {
    const bounds = info.startsWith("[") ? info.slice(1, -1).split(":").map(Number) : [Number.NaN];
    if (!bounds.every((bound) => Math.fround(bound) === bound)) return false;
    if (bounds.some(isWidenedFloat)) return true;
    // Bounds such as 0 and 30 show nothing. A threshold is the double after the midpoint of two of the column's values.
    return areBetweenFloats([...thresholds[column]].map(nextDown));
  });
}
