// Options that act only on some stage of training are refused where the other options leave that stage out.

import { EspalierError } from "../../error.ts";
import { heedsPositive } from "../../metrics/metric.ts";
import { metricTitle } from "../../metrics/wording.ts";
import type { Plan, Scoring } from "../../train/plan.ts";
import { flagOf } from "../options/declare.ts";
import type { CheckedOptions } from "./options.ts";

function searches({ effort, ensemble, params: growth, maxBytes }: Plan): boolean {
  return effort > 0 && !ensemble && Math.min(growth.maxDepth, growth.maxLeaves, maxBytes) < Infinity;
}

/** Whether anything is chosen by cross-validation. */
export function tunes(plans: readonly Plan[]): boolean {
  const chooses = ({ prune, goal, ensemble, maxBytes, maxColumns }: Plan): boolean =>
    prune === "cv" || maxColumns < Infinity || Boolean(goal || (ensemble && maxBytes < Infinity));
  return plans.length > 1 || plans.some(chooses);
}

/** Whether any rows will be held out, for a score or for a choice. Textbook mode computes nothing but the tree. */
export function holdsOut({ test }: CheckedOptions, plans: readonly Plan[]): boolean {
  return test !== "none" || tunes(plans) || plans.some(({ prune, from }) => prune === "holdout" || from);
}

export function refuseIdleOptions(options: CheckedOptions, plans: readonly Plan[]): void {
  const { test, from, effort = 1 } = options;
  const scored = test === undefined ? from === undefined : test !== "none";
  // As checked options have it, a test table is text.
  const splits = (scored && typeof test !== "string") || holdsOut({ test: "none" }, plans);
  const forest = plans.some(({ ensemble }) => ensemble?.kind === "forest");
  const searched = plans.some(searches);
  const refuse = (name: keyof CheckedOptions, used: boolean, reason: string, remedy = "Leave it out."): void => {
    if (options[name] === undefined || used) return;
    throw new EspalierError(`${flagOf(name)} does nothing here: ${reason}.`, { remedy });
  };
  // 0 and the default also say whether sets of categories are charged for their luck.
  const limits = "Give --max-depth, --max-leaves or --max-bytes.";
  refuse("effort", searched || effort === 0 || effort === 1, "there is no budget to search in", limits);
  refuse("cv", tunes(plans) || (scored && test === undefined), "nothing is cross-validated");
  refuse("split", splits || forest, "none of the table's rows are held out");
  refuse("metric", scored || tunes(plans) || searched || forest, "nothing is scored or chosen by a score");
}

/** Scripts name a positive label whatever the metric, so that is not refused. */
export function idleNotices({ positive }: CheckedOptions, { metric }: Scoring): string[] {
  if (positive === undefined || heedsPositive(metric)) return [];
  return [`--positive changes nothing here: ${metricTitle(metric)} is the same for either label.`];
}
