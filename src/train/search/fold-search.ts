// One start of the local search on a fold, scored beside the fold's greedy tree along both pruning paths.

import type { Tree } from "../../model/model.ts";
import { growPacked } from "../cart/builder.ts";
import type { Scoring } from "../plan.ts";
import { computeEffectiveAlphas, countLeavesAt } from "../prune/cost-complexity.ts";
import { type AlphaResult, scorePruningPath } from "../prune/score-path.ts";
import { pack } from "../tree/packed.ts";
import { fullStatistics, unpack } from "../tree/unpack.ts";
import { type LocalSearchTask, localSearch } from "./local-search.ts";

export interface FoldSearchTask extends Omit<LocalSearchTask, "start"> {
  readonly validation: Int32Array;
  readonly alphas: readonly number[];
  readonly scoring: Scoring;
}

/** The searched tree and, by alpha, its leaf count, its validation result, and the greedy tree's validation result. */
export interface FoldSearchResult {
  readonly tree: Tree;
  readonly leaves: readonly number[];
  readonly searched: readonly AlphaResult[];
  readonly greedy: readonly AlphaResult[];
}

/** A job. */
export function searchFold({ validation, alphas, scoring, ...task }: FoldSearchTask): FoldSearchResult {
  const { data, rows, params } = task;
  const grown = growPacked(data, rows, params);
  const tree = localSearch({ ...task, start: unpack(grown, fullStatistics(params.decision)) });
  const found = pack(tree, params.decision);
  const [searched, greedy] = [found, grown].map((each) => scorePruningPath(each, data, validation, alphas, scoring));
  const effectiveAlphas = computeEffectiveAlphas(found);
  return { tree, leaves: alphas.map((alpha) => countLeavesAt(effectiveAlphas, alpha)), searched, greedy };
}
