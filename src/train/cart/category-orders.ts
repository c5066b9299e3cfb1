// Categorical splits: orders a node's categories so that the best set is a prefix, which an ordinary scan then finds.

import type { NodeStats, SortedColumn } from "../criteria/criterion.ts";

/** With more than two classes no single order is sure to give the best set, so up to this size every set is tried. */
const MAX_ENUMERATED_CATEGORIES = 10;

/** With more categories, one order is tried for each of this many of the node's commonest classes. */
const MAX_CLASS_ORDERS = 16;

/** Up to this many categories, insertion sort is faster than the engine's sort. */
const MAX_INSERTION_SORT = 32;

/** A run is the items of one category, or of the missing values, from its start to the next run's. */
export const runStarts = new Int32Array((1 << 16) + 1);
const runKeys = new Float64Array(1 << 16);

/** Fills `runStarts`, and returns the number of runs. */
export function findCategoryRuns({ items, start, end, ranks }: SortedColumn): number {
  let runs = 0;
  for (let at = start, last = -1; at < end; at++) {
    const rank = ranks[items[at]];
    runStarts[runs] = at;
    runs += Number(rank !== last);
    last = rank;
  }
  runStarts[runs] = end;
  return runs;
}

function listRuns(runs: number): number[] {
  const order = new Array<number>(runs);
  for (let run = 0; run < runs; run++) order[run] = run;
  return order;
}

/** Sorts the runs stably by their proportion of `label` or, without a label, by their mean target. */
function orderBy({ items, pairs }: SortedColumn, runs: number, label?: number): number[] {
  for (let run = 0; run < runs; run++) {
    let weight = 0;
    let sum = 0;
    for (let at = runStarts[run], end = runStarts[run + 1]; at < end; at++) {
      const pair = 2 * items[at];
      weight += pairs[pair];
      if (label === undefined) sum += pairs[pair + 1];
      else if (pairs[pair + 1] === label) sum += pairs[pair];
    }
    runKeys[run] = sum / weight;
  }
  const order = listRuns(runs);
  if (runs > MAX_INSERTION_SORT) return order.sort((a, b) => runKeys[a] - runKeys[b]);
  for (let run = 1; run < runs; run++) {
    let at = run;
    for (; at > 0 && runKeys[order[at - 1]] > runKeys[run]; at--) order[at] = order[at - 1];
    order[at] = run;
  }
  return order;
}

/**
 * Orders of a node's categories to scan. For regression and for two classes, the order of the categories' means is sure
 * to have the best set as a prefix (Breiman and others, 1984), so no other order is needed.
 */
export function listCategoryOrders(
  sorted: SortedColumn,
  runs: number,
  node: NodeStats,
  binsPerRank: number,
): number[][] {
  if (runs === 2) return [listRuns(runs)];
  if (binsPerRank === 1) return [orderBy(sorted, runs)];
  const counts = node.counts ?? [];
  const labels = [...counts.keys()].filter((label) => counts[label] > 0);
  if (labels.length === 2) return [orderBy(sorted, runs, labels[0])];
  if (runs <= MAX_ENUMERATED_CATEGORIES) {
    const all = listRuns(runs);
    return Array.from({ length: (1 << (runs - 1)) - 1 }, (_, set) => [
      ...all.filter((run) => ((set + 1) >> run) & 1),
      ...all.filter((run) => !(((set + 1) >> run) & 1)),
    ]);
  }
  if (binsPerRank === 0) return [orderBy(sorted, runs)];
  const commonest = labels.sort((a, b) => counts[b] - counts[a]).slice(0, MAX_CLASS_ORDERS);
  return commonest.map((label) => orderBy(sorted, runs, label));
}
