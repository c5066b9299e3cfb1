// Works out which stages a training run has, so that an option for an absent stage can be refused.

import type { Plan } from "../../train/plan.ts";
import type { TrainingOptions } from "../options/training.ts";

export interface TrainingStages {
  /** Whether a tree is searched for within a budget. */
  readonly search: boolean;
  /** Whether folds are made, or would be if `--cv` asked for a cross-validated score. */
  readonly crossValidation: boolean;
  /** Whether any of the table's own rows are held out, or left out of bag. */
  readonly holdOut: boolean;
  /** Whether anything is scored, or chosen by a score. */
  readonly scoring: boolean;
}

function searches({ effort, ensemble, params, maxBytes, terms }: Plan): boolean {
  return (
    effort > 0 &&
    (!ensemble || ensemble.kind === "auto") &&
    (terms > 1 || Math.min(params.maxDepth, params.maxLeaves, maxBytes) < Infinity)
  );
}

/** Whether anything is chosen by cross-validation. */
export function tunes(plans: readonly Plan[]): boolean {
  const chooses = ({ prune, goal, ensemble, maxBytes, maxColumns }: Plan): boolean =>
    prune === "cv" || maxColumns < Infinity || Boolean(goal || (ensemble && maxBytes < Infinity));
  return plans.length > 1 || plans.some(chooses);
}

/** Whether any rows are held out to make a choice. */
export function validates(plans: readonly Plan[]): boolean {
  return tunes(plans) || plans.some(({ prune, from }) => prune === "holdout" || from);
}

/** In `options`, any text but `none` for `test` stands for a test table. */
export function trainingStages({ test, path = false }: TrainingOptions, plans: readonly Plan[]): TrainingStages {
  const scored = test !== "none";
  const forest = plans.some(({ ensemble }) => ensemble?.kind === "forest");
  const search = plans.some(searches);
  return {
    search,
    crossValidation: path || tunes(plans) || (scored && test === undefined),
    holdOut: path || (scored && typeof test !== "string") || validates(plans) || forest,
    scoring: path || scored || tunes(plans) || search || forest,
  };
}
