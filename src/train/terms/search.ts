// One local search with terms, as a job.

import { growTree } from "../cart/builder.ts";
import { modelOf, type Scoring } from "../plan.ts";
import { MAX_SEARCH_DEPTH } from "../search/buffers.ts";
import { toRankTests } from "../search/convert.ts";
import { runLocalSearch, type SearchTask } from "../search/local-search.ts";
import { pruneWhile, type Subtree } from "../search/nodes.ts";
import { scoreRows } from "../validation/scoring.ts";
import { type Conversion, toFittedTrees } from "./convert.ts";

export interface TermSearchTask extends SearchTask, Conversion {
  readonly space: Conversion["space"];
  /** By default, the greedy tree of the rows. */
  readonly start?: Subtree;
  /** Rows to score the tree on, after pruning it to each of `sizes` leaves, which descend. */
  readonly validation?: { readonly rows: Int32Array; readonly sizes: readonly number[]; readonly scoring: Scoring };
}

export interface TermSearchResult {
  readonly subtree: Subtree;
  readonly scores: readonly number[];
}

/** A job. */
export function searchTerms(task: TermSearchTask): TermSearchResult {
  const { data, rows, params, validation } = task;
  const start = task.start ?? toRankTests(growTree(data, rows, params), data.columns, MAX_SEARCH_DEPTH);
  const subtree = runLocalSearch(task, start);
  if (!validation) return { subtree, scores: [] };
  const scores: number[] = [];
  let pruned = subtree;
  for (const size of validation.sizes) {
    const previous = pruned;
    pruned = pruneWhile(pruned, ({ leaves }) => leaves > size);
    const score = (): number =>
      scoreRows(modelOf(task, toFittedTrees(pruned, task)), data, validation.rows, validation.scoring);
    scores.push((pruned === previous ? scores.at(-1) : undefined) ?? score());
  }
  return { subtree, scores };
}
