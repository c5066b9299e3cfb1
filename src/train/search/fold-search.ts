// One start of the local search on a fold, scored beside the fold's greedy tree along both pruning paths.

import type { Tree } from "../../model/model.ts";
import { growPacked } from "../cart/builder.ts";
import type { Scoring } from "../plan.ts";
import { type AlphaResult, scorePruningPath, validateTree } from "../prune/score-path.ts";
import { pack } from "../tree/packed.ts";
import { fullStatistics, unpack } from "../tree/unpack.ts";
import { localSearch, type SearchTask } from "./local-search.ts";

export interface FoldSearchTask extends SearchTask {
  readonly validation: Int32Array;
  readonly alphas: readonly number[];
  readonly shrinkages: readonly number[];
  readonly scoring: Scoring;
}

/** The searched tree and, by alpha, its validation result and the greedy tree's validation result. */
export interface FoldSearchResult {
  readonly tree: Tree;
  readonly searched: readonly AlphaResult[];
  readonly greedy: readonly AlphaResult[];
}

/** A job. */
export function searchFold({ validation, alphas, shrinkages, scoring, ...task }: FoldSearchTask): FoldSearchResult {
  const { data, rows, params } = task;
  const grown = growPacked(data, rows, params);
  const tree = localSearch({ ...task, start: unpack(grown, fullStatistics(params.decision)) });
  const found = pack(tree, params.decision);
  const [searched, greedy] = [found, grown].map((each) =>
    scorePruningPath(validateTree(each, data, { train: rows, validation }, params, shrinkages), data, alphas, scoring),
  );
  return { tree, searched, greedy };
}
