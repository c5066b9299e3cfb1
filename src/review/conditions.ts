// Turns a region of the input space into one condition per column, and conditions into text.

import { DATE_PARTS, type DatePart } from "../calendar.ts";
import { floatReading, isLongFloat, nextDown, nextUp } from "../maths.ts";
import { isComputed } from "../model/features.ts";
import { formulaText, operandNames, operandText } from "../model/formula.ts";
import { type Feature, type Model, UNSEEN } from "../model/model.ts";
import { hasValues, type Range, type Region } from "../model/region.ts";
import { strictLimit } from "../model/rules.ts";
import { STATISTIC_KINDS } from "../model/stream/statistics.ts";
import { isSum } from "../model/sums.ts";
import { escapeUnits, harmless, nameText, quoted } from "../text.ts";

/** `above < x <= atMost`; an absent bound is no bound. */
export interface NumberCondition {
  readonly kind: "number";
  readonly column: string;
  readonly above?: number;
  readonly atMost?: number;
  /** The part of a date that the column is, if it is one. */
  readonly part?: DatePart;
  /** The column is a sum of columns, and its name is that sum's text. It is never missing. */
  readonly sum?: true;
  /** The column is a formula that a rule spelled out, and its name is that formula's text. */
  readonly formula?: true;
  /** In a diff, numbers that only one model takes for missing: those that pass outside the bounds, or fail inside. */
  readonly including?: readonly number[];
  readonly excluding?: readonly number[];
  /** Whether a missing value passes too. */
  readonly missing: boolean;
}

export interface CategoryCondition {
  readonly kind: "category";
  readonly column: string;
  /** The categories that pass; or under `except`, the only known ones that fail. */
  readonly categories: readonly string[];
  readonly except: boolean;
  /** Whether a category that the model does not know passes. */
  readonly unseen: boolean;
  /** The categories are `true` and `false`, and none is ever unseen. */
  readonly boolean?: true;
  readonly missing: boolean;
}

/** Only a missing value passes. */
export interface MissingCondition {
  readonly kind: "missing";
  readonly column: string;
  readonly missing: true;
}

/** In a diff: only these numbers pass, each of which one model takes for missing. */
export interface ValuesCondition {
  readonly kind: "values";
  readonly column: string;
  readonly values: readonly number[];
  readonly missing: boolean;
}

export type ColumnCondition = NumberCondition | ValuesCondition | CategoryCondition | MissingCondition;

/** Up to this many categories are listed rather than bring in the word `unseen`, which a reader must look up. */
export const SHORT_LIST = 5;

export function datePartOf(feature: Feature): DatePart | undefined {
  const head = feature.kind === "number" && typeof feature.formula === "object" ? feature.formula[0] : "";
  return Object.hasOwn(DATE_PARTS, head) ? (head as DatePart) : undefined;
}

/** Whether a feature is a formula that is named by its text, in which no column can be taken for a condition's word. */
export function isSpelledOut(feature: Feature): boolean {
  if (!isComputed(feature) || feature.name !== formulaText(feature.formula)) return false;
  return operandNames(feature.formula).every(
    (name) => nameText(name) === operandText(name) || operandText(name) !== name,
  );
}

/** A rule compares a formula in floats with the float nearest to the number written. This gives that number back. */
function asWritten(bound: number): number {
  if (isLongFloat(bound)) return floatReading(bound);
  return isLongFloat(nextUp(bound)) ? nextDown(floatReading(nextUp(bound))) : bound;
}

/**
 * What `range` asks of `feature`, or undefined when every value passes. A list of more than `mostListed` categories
 * gives way to that of the others, if it is shorter.
 */
export function conditionOf(
  feature: Feature,
  range: Range,
  mostListed = SHORT_LIST,
  isFormula = isComputed(feature),
): ColumnCondition | undefined {
  const { name: column } = feature;
  const { missing } = range;
  if (!hasValues(range)) return { kind: "missing", column, missing: true };
  if (range.kind === "number") {
    const inFloats = isFormula && feature.kind === "number" && feature.precision === "f32";
    const [above, atMost] = [range.above, range.atMost].map((bound) => (inFloats ? asWritten(bound) : bound));
    const sum = isSum(feature);
    if ((missing || sum) && above === -Infinity && atMost === Infinity) return undefined;
    const bounds = { ...(above > -Infinity && { above }), ...(atMost < Infinity && { atMost }) };
    const part = datePartOf(feature);
    return {
      kind: "number",
      column,
      ...bounds,
      ...(part && { part }),
      ...(sum && { sum }),
      ...(isSpelledOut(feature) && { formula: true }),
      missing,
    };
  }
  const known = feature.kind === "category" ? feature.categories : [];
  const { codes } = range;
  const unseen = codes[0] === UNSEEN;
  const passing: string[] = [];
  const failing: string[] = [];
  // `codes` ascends, so the number of categories passed so far is the index of the next code.
  for (let code = 0; code < known.length; code++) {
    (codes[passing.length + Number(unseen)] === code ? passing : failing).push(known[code]);
  }
  if (feature.kind === "category" && feature.boolean) {
    if (missing && failing.length === 0) return undefined;
    return { kind: "category", column, categories: passing, except: false, unseen: false, missing, boolean: true };
  }
  if (missing && unseen && failing.length === 0) return undefined;
  const [natural, other] = unseen ? [failing, passing] : [passing, failing];
  const flip = natural.length > mostListed && other.length + 1 < natural.length;
  return { kind: "category", column, categories: flip ? other : natural, except: unseen !== flip, unseen, missing };
}

/** One condition for each column that `region` constrains, in the order in which the columns were first constrained. */
export function conditionsOf(region: Region, features: readonly Feature[]): ColumnCondition[] {
  return [...region].flatMap(([feature, range]) => conditionOf(features[feature], range) ?? []);
}

/** A window's statistic is never missing, so a stream's rules say nothing of that. */
export function forModel(condition: ColumnCondition, { stream }: Pick<Model, "stream">): ColumnCondition {
  return stream && condition.kind === "number" ? { ...condition, missing: false } : condition;
}

const STATISTIC = new RegExp(`^(${STATISTIC_KINDS.join("|")})\\((.+)\\)$`, "s");

/** A feature's name as a rule shows it. In a statistic's, only the channel may need quotes: `range(ax)`, `max("a y")`. */
export function featureText(name: string): string {
  const [, kind, channel] = STATISTIC.exec(name) ?? [];
  return kind ? `${kind}(${nameText(channel)})` : nameText(name);
}

export function isSumCondition(condition: ColumnCondition | undefined): boolean {
  return condition?.kind === "number" && condition.sum === true;
}

/** The same for what may be a `sum`, whose name has quotes round the columns that need them. */
export function subjectText(name: string, sum: boolean | undefined): string {
  return sum ? harmless(name).replace(/[\n\t]/g, escapeUnits) : featureText(name);
}

function membershipText(name: string, items: readonly (string | number)[], except = false): string {
  const not = except ? "not " : "";
  return items.length === 1 ? `${name} is ${not}${items[0]}` : `${name} ${not}in {${items.join(", ")}}`;
}

/** A bound as people write it: `x <= 89.99999999999999` is `x < 90`. */
export interface Limit {
  readonly value: number;
  readonly included: boolean;
}

export function limitsOf({ above, atMost }: NumberCondition): { low?: Limit; high?: Limit } {
  const limit = (bound: number | undefined, included: boolean): Limit | undefined => {
    if (bound === undefined) return undefined;
    const value = strictLimit(bound);
    return value === undefined ? { value: bound, included } : { value, included: !included };
  };
  return { low: limit(above, false), high: limit(atMost, true) };
}

function boundsText(name: string, condition: NumberCondition): string | undefined {
  const { low, high } = limitsOf(condition);
  const sign = ({ included }: Limit): string => (included ? "=" : "");
  if (!high) return low && `${name} >${sign(low)} ${low.value}`;
  if (low?.value === high.value) return `${name} is ${high.value}`;
  return `${low ? `${low.value} <${sign(low)} ` : ""}${name} <${sign(high)} ${high.value}`;
}

function numbersText(name: string, condition: NumberCondition): string {
  const { including, excluding } = condition;
  const bounds = boundsText(name, condition);
  const clauses = [bounds || [], excluding ? membershipText(name, excluding, true) : []].flat();
  const text = clauses.join(" and ") || `${name} is present`;
  return including ? `(${text} or ${membershipText(name, including)})` : text;
}

/** What a condition asks of a value that is present. */
function valuesText(condition: ColumnCondition, name: string): string {
  if (condition.kind === "missing") return `${name} is missing`;
  if (condition.kind === "number") return numbersText(name, condition);
  if (condition.kind === "values") return membershipText(name, condition.values);
  const { categories, except, unseen } = condition;
  if (condition.boolean) return `${name} is ${categories.length > 1 ? "present" : categories[0]}`;
  const items = categories.map(quoted).concat(unseen === except ? [] : "unseen");
  return items.length === 0 ? `${name} is present` : membershipText(name, items, except);
}

/** The rules of a large diff share their conditions, so each is put into words once. */
const worded = new WeakMap<ColumnCondition, { readonly name: string; readonly values: string }>();

function wordsFor(condition: ColumnCondition): { readonly name: string; readonly values: string } {
  const known = worded.get(condition);
  if (known) return known;
  const name = subjectText(condition.column, condition.kind === "number" && (condition.sum ?? condition.formula));
  const words = { name, values: valuesText(condition, name) };
  worded.set(condition, words);
  return words;
}

/**
 * Such as `350 < light <= 365 and co2 > 460 (co2 may be missing)`. A missing value fails every condition unless the
 * closing note names its column, which keeps the ordinary case in one piece.
 */
export function conditionsText(conditions: readonly ColumnCondition[]): string {
  if (conditions.length === 0) return "always";
  const clauses: string[] = [];
  const required: string[] = [];
  const lenient: string[] = [];
  for (const condition of conditions) {
    const { name, values } = wordsFor(condition);
    clauses.push(values);
    (condition.missing && condition.kind !== "missing" ? lenient : required).push(name);
  }
  // In a diff one column can have two conditions: as numbers to one model, and as categories to the other.
  const optional = lenient.filter((name) => !required.includes(name));
  const text = clauses.join(" and ");
  if (optional.length === 0) return text;
  return `${text} (${required.length === 0 && optional.length > 1 ? "any" : optional.join(", ")} may be missing)`;
}
