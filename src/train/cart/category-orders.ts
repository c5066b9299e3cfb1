import type { Line, Summary } from "../criteria/criterion.ts";

/** The items of one category, or of the missing values: `items[start..end)` of a line. */
export interface Run {
  readonly rank: number;
  readonly start: number;
  end: number;
}

/** With more than two classes no one order is sure to hold the best set, so up to this many every set is tried. */
const MOST_TO_ENUMERATE = 10;

/** Past that, the orders tried are those of this many of the node's commonest classes. */
const MOST_CLASS_ORDERS = 16;

export function runsOf({ items, start, end, ranks }: Line): Run[] {
  let run: Run = { rank: ranks[items[start]], start, end };
  const runs = [run];
  for (let at = start + 1; at < end; at++) {
    if (ranks[items[at]] === run.rank) continue;
    run.end = at;
    run = { rank: ranks[items[at]], start: at, end };
    runs.push(run);
  }
  return runs;
}

/** The runs by their share of `label`, or without one by their mean target. */
function orderBy({ items, pairs }: Line, runs: readonly Run[], label?: number): Run[] {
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
 * Orders of a node's categories, one of which starts with the best set for a split. For values and for two classes
 * that is the order of their means (Breiman and others, 1984), and nothing else need be tried.
 */
export function categoryOrders(line: Line, runs: Run[], node: Summary, slots: number): Run[][] {
  if (runs.length === 2) return [runs];
  if (slots === 1) return [orderBy(line, runs)];
  const counts = node.counts ?? [];
  const labels = [...counts.keys()].filter((label) => counts[label] > 0);
  if (labels.length === 2) return [orderBy(line, runs, labels[0])];
  if (runs.length <= MOST_TO_ENUMERATE) {
    return Array.from({ length: (1 << (runs.length - 1)) - 1 }, (_, set) => [
      ...runs.filter((_run, at) => ((set + 1) >> at) & 1),
      ...runs.filter((_run, at) => !(((set + 1) >> at) & 1)),
    ]);
  }
  if (slots === 0) return [orderBy(line, runs)];
  const commonest = labels.sort((a, b) => counts[b] - counts[a]).slice(0, MOST_CLASS_ORDERS);
  return commonest.map((label) => orderBy(line, runs, label));
}
