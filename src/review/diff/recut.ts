// Joining alone leaves a region cut the way the trees happened to cut it. Two boxes that form an L can be cut the
// other way, after which one of them may join a third. Finding the very fewest boxes is NP-hard; this is a local search.

import { type Box, joined } from "./overlay.ts";
import { holds, type SpanTable } from "./spans.ts";

/** Pairs of boxes that may be looked at. It settles any diff short enough to be read through. */
const BUDGET = 300_000;

/** Nobody reads more rules than this, so a few less would not help. */
const MOST_READ = 5000;

/** The value that a row of the data has for a feature. */
export type Reading = (row: number, feature: number) => number;

/** The other way to cut an L: `short` grows through `long`, which keeps the rest of its length. */
function cutAcross(table: SpanTable, short: Box, long: Box, reading: Reading): Box[] | undefined {
  const features = table.differences(short.spans, long.spans, 3);
  if (features.length !== 2) return undefined;
  for (const [length, width] of [features, features.toReversed()]) {
    const shared = table.along(short.spans, length);
    const rest = table.remainder(table.along(long.spans, length), shared);
    // Disjoint boxes that overlap in length cannot overlap in width.
    const wide = rest && table.union(table.along(short.spans, width), table.along(long.spans, width));
    if (!wide) continue;
    const moves = (row: number): boolean => holds(shared.range, reading(row, length));
    return [
      { kind: short.kind, spans: table.replace(short.spans, wide), rows: short.rows.concat(long.rows.filter(moves)) },
      { kind: long.kind, spans: table.replace(long.spans, rest), rows: long.rows.filter((row) => !moves(row)) },
    ];
  }
  return undefined;
}

/** `boxes` with `added`, each joined to whatever it can be. */
function absorb(table: SpanTable, boxes: Box[], added: Box[]): Box[] {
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
function improved(table: SpanTable, boxes: readonly Box[], reading: Reading): Box[] | undefined {
  for (const short of boxes) {
    for (const long of boxes) {
      const cut = cutAcross(table, short, long, reading);
      if (!cut) continue;
      const others = boxes.filter((box) => box !== short && box !== long);
      const fewer = absorb(table, others, cut);
      if (fewer.length < boxes.length) return fewer;
    }
  }
  return undefined;
}

/** The same regions in as few boxes as the budget finds. */
export function recut(table: SpanTable, boxes: Box[], reading: Reading): Box[] {
  if (boxes.length > MOST_READ) return boxes;
  const kinds = new Map<number, Box[]>();
  for (const box of boxes) {
    if (!kinds.get(box.kind)?.push(box)) kinds.set(box.kind, [box]);
  }
  let budget = BUDGET;
  return [...kinds.values()].flatMap((group) => {
    while (group.length > 2 && group.length * group.length <= budget) {
      budget -= group.length * group.length;
      const fewer = improved(table, group, reading);
      if (!fewer) break;
      group = fewer;
    }
    return group;
  });
}
