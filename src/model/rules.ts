// Rules: the readings that each one holds for, and bounds such as `x < 90`, which a test holds as the double before 90.

import { nextUp } from "../maths.ts";
import type { Feature, Model, Rule } from "./model.ts";
import { EVERYWHERE, narrow, type Region } from "./region.ts";

/** The most conditions in all of a model's rules. */
export const MAX_CONDITIONS = 1000;

/** A double has up to 17 significant digits. One that a person wrote seldom has over 15. */
const isShort = (value: number): boolean =>
  Number(value.toPrecision(15)) === value && !(Math.abs(value) === Number.MIN_VALUE);

/** If `x <= threshold` is better written as `x < limit`, that limit. The two mean the same. */
export function strictLimit(threshold: number): number | undefined {
  if (!Number.isFinite(threshold) || isShort(threshold)) return undefined;
  const limit = nextUp(threshold) + 0;
  return Number.isFinite(limit) && isShort(limit) ? limit : undefined;
}

/** The part of `start` where all of a rule's conditions hold, or undefined when there is none. */
export function ruleRegion(
  { conditions }: Pick<Rule, "conditions">,
  features: readonly Feature[],
  start: Region = EVERYWHERE,
): Region | undefined {
  let region: Region | undefined = start;
  for (const { test, side } of conditions) region = region && narrow(region, features, test, side);
  return region;
}

/** The model as its trees alone would answer. */
export function withoutRules<Whole extends Pick<Model, "rules">>(model: Whole): Whole {
  return model.rules ? { ...model, rules: undefined } : model;
}
