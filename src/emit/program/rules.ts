// Lowering a model's rules to conjunctions, which come before its trees.

import { floatReading, isLongFloat, nextUp, stepFloat } from "../../maths.ts";
import { isFloatFormula } from "../../model/features.ts";
import {
  type Feature,
  type Model,
  type NumberTest,
  type RuleCondition,
  type Side,
  type Test,
  UNSEEN,
} from "../../model/model.ts";
import { narrow } from "../../model/region.ts";
import { ruleRegion, strictLimit } from "../../model/rules.ts";
import { treeDepth } from "../../model/tree.ts";
import type { Clause, RuleBranch } from "./program.ts";
import { canBeMissing, orientComparison, orientMembership } from "./route-missing.ts";
import { type Scalar, TYPES } from "./scalars.ts";
import { sendsAllLeft } from "./thresholds.ts";
import type { Lowering } from "./trees.ts";

const opposite = (side: Side): Side => (side === "left" ? "right" : "left");

/** Whether it was written with `<` or `>=`. For a formula in floats, the limit is then the number as a float. */
function isStrict({ features }: Model, test: Test): boolean {
  if (test.kind !== "number") return false;
  const limit = nextUp(test.threshold);
  return strictLimit(test.threshold) !== undefined || (isFloatFormula(features[test.feature]) && isLongFloat(limit));
}

/** The least value of the type that is over the threshold, unless that is its greatest, which linters query. */
function boundOver({ threshold }: NumberTest, type: Scalar): number | undefined {
  if (type.range) return threshold + 1 < type.range[1] ? threshold + 1 : undefined;
  const bound = type === TYPES.f32 ? floatReading(stepFloat(Math.fround(threshold), 1)) : nextUp(threshold);
  return Number.isFinite(bound) ? bound + 0 : undefined;
}

/**
 * The same rule, in conditions that show which imply others: all of a category's are their intersection, and a number
 * that is never missing has no side for that.
 */
function normalised({ features, signature }: Lowering, conditions: readonly RuleCondition[]): RuleCondition[] {
  const region = ruleRegion({ conditions }, features);
  return conditions.map(({ test, side }) => {
    const range = region?.get(test.feature);
    if (test.kind === "number" || range?.kind !== "category") {
      const missing =
        canBeMissing(signature.inputs[test.feature]) || test.kind !== "number" ? test.missing : opposite(side);
      return { test: { ...test, missing }, side };
    }
    const categories = range.codes.filter((code) => code !== UNSEEN);
    const [missing, unseen] = [range.missing, range.codes.includes(UNSEEN)].map(
      (held): Side => (held ? "left" : "right"),
    );
    return { test: { ...test, categories, missing, unseen }, side: "left" };
  });
}

/** The places of the conditions that the others do not imply. Undefined if no reading meets them all. */
function neededConditions(features: readonly Feature[], conditions: readonly RuleCondition[]): number[] | undefined {
  if (!ruleRegion({ conditions }, features)) return undefined;
  let needed = [...conditions.keys()];
  for (const [place, { test, side }] of [...conditions.entries()].reverse()) {
    const others = needed.filter((other) => other !== place);
    const alike = others.map((other) => conditions[other]).filter((other) => other.test.feature === test.feature);
    const region = ruleRegion({ conditions: alike }, features);
    if (region && !narrow(region, features, test, opposite(side))) needed = others;
  }
  return needed;
}

/** A boolean if the condition holds for every value of the input's type, or for none. */
function clauseOf({ signature, features }: Lowering, { test, side }: RuleCondition, strict: boolean): Clause | boolean {
  const { feature } = test;
  if (test.kind === "category") {
    const { question, side: passing } = orientMembership(test, features[feature]);
    return { condition: { ...question, feature, use: "only" }, negated: passing !== side };
  }
  const input = signature.inputs[feature];
  if (sendsAllLeft(test, input)) return side === "left";
  const { question, side: passing } = orientComparison(test, input, side);
  const bound = strict ? boundOver(test, input.type) : undefined;
  return { condition: { ...question, feature, use: "only", present: false, bound }, negated: passing !== side };
}

/** `model` has the rules of `source`, with thresholds of the inputs' types. A rule that no reading meets is left out. */
export function lowerRules(lowering: Lowering, model: Model, source: Model, type: Scalar): RuleBranch[] {
  const { labels, rules = [] } = model;
  const written = source.rules ?? [];
  return rules.flatMap(({ conditions: given, value }, at) => {
    const conditions = normalised(lowering, given);
    const clauses = neededConditions(lowering.features, conditions)?.map((place) =>
      clauseOf(lowering, conditions[place], isStrict(source, written[at].conditions[place].test)),
    );
    if (!clauses || clauses.includes(false)) return [];
    const prediction: RuleBranch["prediction"] =
      labels.length > 0 ? { kind: "label", label: value } : { kind: "number", value, type };
    return {
      number: at + 1,
      clauses: clauses.filter((clause) => typeof clause !== "boolean"),
      prediction,
      probabilities: { kind: "probabilities", values: labels.map((_, label) => Number(label === value)) },
    };
  });
}

/** The features that the rules test, ascending. */
export function ruleReads(rules: readonly RuleBranch[]): number[] {
  const read = rules.flatMap(({ clauses }) => clauses.map(({ condition }) => condition.feature));
  return [...new Set(read)].sort((a, b) => a - b);
}

export function clauseCount(rules: readonly RuleBranch[]): number {
  return rules.reduce((sum, { clauses }) => sum + clauses.length, 0);
}

/** The most tests that a single tree and its rules make of one input. */
export function mostTests({ trees }: Model, rules: readonly RuleBranch[]): number {
  return clauseCount(rules) + treeDepth(trees[0]);
}
