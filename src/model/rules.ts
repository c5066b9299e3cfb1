// Rules: the readings that each one holds for, and bounds such as `x < 90`, which a test holds as the double before 90.

import { nextUp } from "../maths.ts";
import { ruleHolds } from "./evaluate.ts";
import { type Feature, type Model, type Rule, type RuleCondition, type Side, UNSEEN } from "./model.ts";
import { EVERYWHERE, hasValues, narrow, type Range, type Region } from "./region.ts";
import { featuresTested } from "./tree.ts";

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

const opposite = (side: Side): Side => (side === "left" ? "right" : "left");

/** The fewest conditions that hold exactly on `range`. `own` is the feature at the index `feature`. */
export function conditionsFor(feature: number, own: Feature, range: Range): RuleCondition[] {
  const missingFor = (side: Side): Side => (range.missing ? side : opposite(side));
  if (range.kind === "number") {
    const bound = (threshold: number, side: Side): RuleCondition => ({
      test: { kind: "number", feature, threshold, missing: missingFor(side) },
      side,
    });
    if (!hasValues(range)) return [bound(Infinity, "right")];
    const lower = range.above > -Infinity ? [bound(range.above, "right")] : [];
    const needsUpper = range.atMost < Infinity || (lower.length === 0 && !range.missing);
    return needsUpper ? [...lower, bound(range.atMost, "left")] : lower;
  }
  const { categories: known, boolean } = own as Feature & { kind: "category" };
  const passing = new Set(range.codes);
  const failing = [...known.keys()].filter((code) => !passing.has(code));
  if (range.missing && failing.length === 0 && (boolean || passing.has(UNSEEN))) return [];
  const [categories, side] = passing.has(UNSEEN) ? [failing, "right" as const] : [range.codes, "left" as const];
  return [{ test: { kind: "category", feature, categories, missing: missingFor(side), unseen: "right" }, side }];
}

/** Taking one box from another leaves several, so the search for a reading that escapes them all is cut off. */
const MOST_BOXES_TRIED = 2000;

/** Whether `earlier` rules are shown to hold wherever `rule` does. */
export function isCovered(rule: Rule, earlier: readonly Rule[], features: readonly Feature[]): boolean {
  let tried = 0;
  const covers = (region: Region | undefined, from: number): boolean => {
    if (!region) return true;
    const place = earlier.findIndex((each, at) => at >= from && ruleRegion(each, features, region));
    if (place < 0 || ++tried > MOST_BOXES_TRIED) return false;
    let rest = region;
    return earlier[place].conditions.every(({ test, side }) => {
      const outside = narrow(rest, features, test, opposite(side));
      rest = narrow(rest, features, test, side) as Region;
      return covers(outside, place + 1);
    });
  };
  return covers(ruleRegion(rule, features), 0);
}

/** Per row, the place of the first rule that holds, or -1. `columns` has one for each feature. */
export function rulePlaces(
  rules: readonly Rule[],
  columns: readonly { readonly values: Float64Array }[],
  rows: number,
): Int32Array {
  const tested = featuresTested({ rules, trees: [] });
  const cells = new Float64Array(columns.length);
  return new Int32Array(rows).map((_, row) => {
    for (const feature of tested) cells[feature] = columns[feature].values[row];
    return rules.findIndex((rule) => ruleHolds(rule, cells));
  });
}
