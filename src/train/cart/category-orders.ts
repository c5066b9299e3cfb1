// Categorical splits: orders a node's categories so that the best set is a prefix, which an ordinary scan then finds.

import type { NodeStats, SortedColumn } from "../criteria/criterion.ts";

/** The items of one category, or of the missing values: `items[start..end)` of a sorted column. */
export interface CategoryRun {
  readonly rank: number;
  readonly start: number;
  end: number;
}

/** With more than two classes no single order is sure to give the best set, so up to this size every set is tried. */
const MAX_ENUMERATED_CATEGORIES = 10;

/** With more categories, one order is tried for each of this many of the node's commonest classes. */
const MAX_CLASS_ORDERS = 16;

export function findCategoryRuns({ items, start, end, ranks }: SortedColumn): CategoryRun[] {
  let run: CategoryRun = { rank: ranks[items[start]], start, end };
  const runs = [run];
  for (let at = start + 1; at < end; at++) {
    if (ranks[items[at]] === run.rank) continue;
    run.end = at;
    run = { rank: ranks[items[at]], start: at, end };
    runs.push(run);
  }
  return runs;
}

/** Sorts the runs by their proportion of `label` or, without a label, by their mean target. */
function orderBy({ items, pairs }: SortedColumn, runs: readonly CategoryRun[], label?: number): CategoryRun[] {
  const keyed = runs.map((run) => {
    let weight = 0;
    let sum = 0;
    for (let at = run.start; at < run.end; at++) {
      const pair = 2 * items[at];
      weight += pairs[pair];
      if (label === undefined) sum += pairs[pair + 1];
      else if (pairs[pair + 1] === label) sum += pairs[pair];
    }
    return { run, key: sum / weight };
  });
  return keyed.sort((a, b) => a.key - b.key).map(({ run }) => run);
}

/**
 * Orders of a node's categories to scan. For regression and for two classes, the order of the categories' means is sure
 * to have the best set as a prefix (Breiman and others, 1984), so no other order is needed.
 */
export function listCategoryOrders(
  sorted: SortedColumn,
  runs: CategoryRun[],
  node: NodeStats,
  binsPerRank: number,
): CategoryRun[][] {
  if (runs.length === 2) return [runs];
  if (binsPerRank === 1) return [orderBy(sorted, runs)];
  const counts = node.counts ?? [];
  const labels = [...counts.keys()].filter((label) => counts[label] > 0);
  if (labels.length === 2) return [orderBy(sorted, runs, labels[0])];
  if (runs.length <= MAX_ENUMERATED_CATEGORIES) {
    return Array.from({ length: (1 << (runs.length - 1)) - 1 }, (_, set) => [
      ...runs.filter((_run, at) => ((set + 1) >> at) & 1),
      ...runs.filter((_run, at) => !(((set + 1) >> at) & 1)),
    ]);
  }
  if (binsPerRank === 0) return [orderBy(sorted, runs)];
  const commonest = labels.sort((a, b) => counts[b] - counts[a]).slice(0, MAX_CLASS_ORDERS);
  return commonest.map((label) => orderBy(sorted, runs, label));
}
