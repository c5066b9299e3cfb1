// Spans: the ranges of a diff. A number that only one model takes for missing goes its own way at each test, so a span
// of numbers lists such codes apart from its interval.

import { type Feature, type NumberTest, type Side, type Test, UNSEEN } from "../../model/model.ts";
import { hasValues, narrowRange, type Range, wholeRange } from "../../model/region.ts";
import { type ColumnCondition, conditionOf, SHORT_LIST } from "../conditions.ts";
import type { Expression } from "./expressions.ts";

/** A feature that two models share. */
export type SharedFeature = Feature & {
  /** The cells that both models are given as missing. */
  readonly missingCodes?: readonly string[];
  /** The numbers that only one of the models takes for missing, ascending. */
  readonly points?: readonly number[];
  /** Of a computed feature or a sum: what it is, and the first model that tests it, with its index there. */
  readonly expression?: Expression;
  /** Whether its name is its formula's text. */
  readonly spelledOut?: true;
  readonly source?: { readonly side: number; readonly index: number };
};

/** A test of a shared feature. */
export interface SharedNumberTest extends NumberTest {
  /** The feature's points that this model takes for missing. */
  readonly missingPoints?: readonly number[];
}

/** It holds those of its feature's points that it lists, whatever its interval. */
export type Span = Range & { readonly points?: readonly number[] };

const NONE: readonly number[] = [];

function withPoints(range: Range, points: readonly number[] | undefined): Span {
  return points ? { ...range, points } : range;
}

/** A shared sum has no `terms`, since each model computes it from the cells as that model reads them. */
export function isSharedSum({ expression }: SharedFeature): boolean {
  return expression?.kind === "sum";
}

export function wholeSpan(feature: SharedFeature): Span {
  if (isSharedSum(feature)) return { ...wholeRange(feature), missing: false };
  return withPoints(wholeRange(feature), feature.points);
}

export function isEmpty(span: Span): boolean {
  return !span.missing && !hasValues(span) && !span.points?.length;
}

export function holds(feature: SharedFeature, span: Span, value: number): boolean {
  if (Number.isNaN(value)) return span.missing;
  if (feature.points?.includes(value)) return span.points?.includes(value) === true;
  return span.kind === "number" ? span.above < value && value <= span.atMost : span.codes.includes(value);
}

export function narrowSpan(span: Span, test: Test, side: Side): Span {
  const { missingPoints, threshold, missing } = test as SharedNumberTest;
  const sideOf = (point: number): Side =>
    missingPoints?.includes(point) ? missing : point <= threshold ? "left" : "right";
  return withPoints(
    narrowRange(span, test, side),
    span.points?.filter((point) => sideOf(point) === side),
  );
}

/** The side that all of a span of numbers takes, where that is plain. Most steps of an overlay end here. */
export function plainSide(span: Span, test: Test): Side | undefined {
  if (span.kind !== "number" || test.kind !== "number" || span.points?.length) return undefined;
  const side = span.atMost <= test.threshold ? "left" : span.above >= test.threshold ? "right" : undefined;
  return !span.missing || test.missing === side ? side : undefined;
}

/** Whether one ascending list has every item of another. */
function listsAll(whole: readonly number[] = NONE, part: readonly number[] = NONE): boolean {
  let found = 0;
  for (let at = 0; at < whole.length && found < part.length; at++) if (whole[at] === part[found]) found++;
  return found === part.length;
}

export function contains(whole: Span, part: Span): boolean {
  if ((part.missing && !whole.missing) || !listsAll(whole.points, part.points)) return false;
  if (whole.kind === "category") return part.kind === "category" && listsAll(whole.codes, part.codes);
  return part.kind === "number" && (!hasValues(part) || (whole.above <= part.above && part.atMost <= whole.atMost));
}

function merged(a: readonly number[], b: readonly number[] = NONE): number[] {
  return a.concat(b).sort((x, y) => x - y);
}

function without(whole: readonly number[], part: readonly number[] = NONE): number[] {
  const taken = new Set(part);
  return whole.filter((item) => !taken.has(item));
}

/** The union of two disjoint spans, if the union is a single span. */
export function union(a: Span, b: Span): Span | undefined {
  const apart = { missing: a.missing || b.missing, ...(a.points && { points: merged(a.points, b.points) }) };
  if (!hasValues(a) || !hasValues(b)) return { ...(hasValues(a) ? a : b), ...apart };
  if (a.kind === "category" && b.kind === "category") {
    return { kind: "category", codes: merged(a.codes, b.codes), ...apart };
  }
  if (a.kind !== "number" || b.kind !== "number" || (a.atMost !== b.above && b.atMost !== a.above)) return undefined;
  return { kind: "number", above: Math.min(a.above, b.above), atMost: Math.max(a.atMost, b.atMost), ...apart };
}

/** The rest of `whole`, if `part` lies within `whole` and the remainder is a single span. */
export function remainder(whole: Span, part: Span): Span | undefined {
  if (!contains(whole, part)) return undefined;
  const missing = whole.missing && !part.missing;
  const rest = withPoints({ ...whole, missing }, whole.points && without(whole.points, part.points));
  if (!hasValues(part)) return rest;
  if (rest.kind === "category" && part.kind === "category") return { ...rest, codes: without(rest.codes, part.codes) };
  if (rest.kind !== "number" || part.kind !== "number") return undefined;
  if (part.above === rest.above) return { ...rest, above: part.atMost };
  return part.atMost === rest.atMost ? { ...rest, atMost: part.above } : undefined;
}

/** The same for equal spans of one feature. */
export function spanKey(span: Span): string {
  const values = span.kind === "category" ? span.codes : hasValues(span) ? `${span.above} ${span.atMost}` : "";
  return `${span.missing} ${values} ${span.points ?? ""}`;
}

/** What a span that is not its feature's whole asks of the feature. */
export function spanCondition(feature: SharedFeature, span: Span): ColumnCondition {
  const { name: column } = feature;
  const { missing, points = NONE } = span;
  if (!hasValues(span) && points.length > 0) return { kind: "values", column, values: points, missing };
  const condition = conditionOf(feature, span, SHORT_LIST, feature.expression !== undefined) ?? {
    kind: "number",
    column,
    missing,
  };
  if (condition.kind !== "number" || span.kind !== "number") return condition;
  if (feature.spelledOut) return { ...condition, formula: true };
  if (isSharedSum(feature)) return { ...condition, sum: true };
  const inside = (feature.points ?? NONE).filter((point) => span.above < point && point <= span.atMost);
  const [including, excluding] = [without(points, inside), without(inside, points)];
  return { ...condition, ...(including.length > 0 && { including }), ...(excluding.length > 0 && { excluding }) };
}

/** Whether one cell could lie both in a span of a column as numbers, and in a span of that column as categories. */
export function agree(asNumber: SharedFeature, numbers: Span, asCategory: SharedFeature, codes: Span): boolean {
  if (codes.kind !== "category" || asCategory.kind !== "category") return false;
  const holdsWord = (word: string, value = Number(word)): boolean =>
    asNumber.missingCodes?.includes(word) ? numbers.missing : !Number.isNaN(value) && holds(asNumber, numbers, value);
  if (codes.missing && (numbers.missing || asCategory.missingCodes?.some((word) => holdsWord(word)))) return true;
  return codes.codes.some((code) => {
    if (code !== UNSEEN) return holdsWord(asCategory.categories[code], asCategory.boolean ? code : undefined);
    const unlisted = (word: string): boolean =>
      !asCategory.categories.includes(word) && !asCategory.missingCodes?.includes(word);
    return hasValues(numbers) || (numbers.missing && asNumber.missingCodes?.some(unlisted));
  });
}
