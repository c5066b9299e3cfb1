import type { Tree } from "../../model/model.ts";
import { growPacked } from "../cart/builder.ts";
import type { Scoring } from "../plan.ts";
import { leavesAt, splitStrengths } from "../prune/cost-complexity.ts";
import { scorePruned, type Trial } from "../prune/score-path.ts";
import { pack } from "../tree/packed.ts";
import { inFull, unpack } from "../tree/unpack.ts";
import { type ClimbTask, climb } from "./local-search.ts";

export interface TrialTask extends Omit<ClimbTask, "start"> {
  readonly check: Int32Array;
  readonly alphas: readonly number[];
  readonly scoring: Scoring;
}

/** A searched tree, and by alpha its leaves, its trial on the checked rows, and the greedy tree's trial. */
export interface Tried {
  readonly tree: Tree;
  readonly leaves: readonly number[];
  readonly searched: readonly Trial[];
  readonly greedy: readonly Trial[];
}

/** A job: one start of the search, on a fold. */
export function climbFold({ check, alphas, scoring, ...task }: TrialTask): Tried {
  const { data, rows, growth } = task;
  const grown = growPacked(data, rows, growth);
  const tree = climb({ ...task, start: unpack(grown, inFull(growth.decision)) });
  const found = pack(tree, growth.decision);
  const [searched, greedy] = [found, grown].map((each) => scorePruned(each, data, check, alphas, scoring));
  const strengths = splitStrengths(found);
  return { tree, leaves: alphas.map((alpha) => leavesAt(strengths, alpha)), searched, greedy };
}
