// Covers a region with fewer boxes by local search, since finding the fewest is NP-hard. Joining alone keeps the cuts
// that the trees made. Two boxes that form an L can be cut the other way, after which one box may join a third.

import type { Extent, ExtentTable } from "./extents.ts";
import { type Box, joined } from "./joins.ts";

/** The most pairs of boxes to examine: enough for any diff that is short enough to read. */
const BUDGET = 300_000;

/** Nobody reads more rules than this, so a few less would not help. */
const MOST_READ = 5000;

/** Whether a row of the data lies in an extent. */
export type RowTest = (row: number, extent: Extent) => boolean;

/** The other way to cut an L: `short` grows through `long`, which keeps the rest of its length. */
function cutAcross(table: ExtentTable, short: Box, long: Box, liesIn: RowTest): Box[] | undefined {
  const features = table.differences(short.extents, long.extents, 3);
  if (features.length !== 2) return undefined;
  for (const [length, width] of [features, features.toReversed()]) {
    const shared = table.along(short.extents, length);
    const rest = table.remainder(table.along(long.extents, length), shared);
    // Disjoint boxes that overlap in length cannot overlap in width.
    const wide = rest && table.union(table.along(short.extents, width), table.along(long.extents, width));
    if (!wide) continue;
    const moves = (row: number): boolean => liesIn(row, shared);
    return [
      {
        kind: short.kind,
        extents: table.replace(short.extents, wide),
        rows: short.rows.concat(long.rows.filter(moves)),
      },
      { kind: long.kind, extents: table.replace(long.extents, rest), rows: long.rows.filter((row) => !moves(row)) },
    ];
  }
  return undefined;
}

/** `boxes` with `added`, after every possible join. */
function absorb(table: ExtentTable, boxes: Box[], added: Box[]): Box[] {
  for (let box = added.pop(); box; box = added.pop()) {
    let both: Box | undefined;
    for (let index = 0; index < boxes.length && !both; index++) {
      both = joined(table, boxes[index], box);
      if (both) boxes.splice(index, 1);
    }
    if (both) added.push(both);
    else boxes.push(box);
  }
  return boxes;
}

/** The same region in fewer boxes, if one new cut gives that. */
function improved(table: ExtentTable, boxes: readonly Box[], liesIn: RowTest): Box[] | undefined {
  for (const short of boxes) {
    for (const long of boxes) {
      const cut = cutAcross(table, short, long, liesIn);
      if (!cut) continue;
      const others = boxes.filter((box) => box !== short && box !== long);
      const fewer = absorb(table, others, cut);
      if (fewer.length < boxes.length) return fewer;
    }
  }
  return undefined;
}

/** The same regions in as few boxes as the budget finds. */
export function recut(table: ExtentTable, boxes: Box[], liesIn: RowTest): Box[] {
  if (boxes.length > MOST_READ) return boxes;
  const kinds = new Map<number, Box[]>();
  for (const box of boxes) {
    if (!kinds.get(box.kind)?.push(box)) kinds.set(box.kind, [box]);
  }
  let budget = BUDGET;
  return [...kinds.values()].flatMap((group) => {
    while (group.length > 2 && group.length * group.length <= budget) {
      budget -= group.length * group.length;
      const fewer = improved(table, group, liesIn);
      if (!fewer) break;
      group = fewer;
    }
    return group;
  });
}
