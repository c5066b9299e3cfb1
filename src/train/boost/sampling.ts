// Row and column subsampling for boosting.

import { type Random, shuffle } from "../../random.ts";
import type { BinnedColumn } from "../columns/packed-bins.ts";
import { allRows, partitionRows } from "../columns/training-data.ts";

/** Samples `share` of the columns, and groups the sampled columns that share words. */
export function drawGroups(binned: readonly BinnedColumn[], share: number, random: Random): BinnedColumn[][] {
  const positions = allRows(binned.length);
  const sampled =
    share < 1 ? shuffle(positions, random).subarray(0, Math.round(share * positions.length) || 1) : positions;
  const groups: BinnedColumn[][] = [];
  for (const position of sampled.sort()) {
    const last = groups.at(-1);
    if (last?.[0].words === binned[position].words) last.push(binned[position]);
    else groups.push([binned[position]]);
  }
  return groups;
}

export const sampleSize = (rows: number, share: number): number => Math.ceil(share * rows);

/** Selection sampling: the positions of `share` of the rows, and of the other rows. Both ascend. */
export function drawRows(all: Int32Array, share: number, random: Random): [Int32Array, Int32Array] {
  const size = sampleSize(all.length, share);
  if (size === all.length) return [all, all.subarray(size)];
  let wanted = size;
  return partitionRows(all, (position) => {
    const takes = random() * (all.length - position) < wanted;
    wanted -= Number(takes);
    return takes;
  });
}
