// Weighted sums of quantised columns: those that splits test, and those of linear leaves. This is the reference. All the
// arithmetic after quantising is in whole numbers that fit 32 signed bits.

import { operandText } from "./formula.ts";
import type { Channel, Feature, LinearLeaf, SumFeature, Term } from "./model.ts";

export const MAX_TERMS = 8;

/** What a term's quantised column is clamped to: about eight standard deviations each way. */
export const TERM_RANGE = [-8192, 8191] as const;

export const MAX_SUM_WEIGHT = 31;
export const MAX_LEAF_WEIGHT = 8191;

/** A linear leaf drops this many low bits of its total. */
export const LEAF_FRACTION_BITS = 10;

/** In a tree with linear leaves, every prediction is a whole number below this, over a power of two. So it is a float. */
export const MAX_LEAF_UNITS = 1 << 24;

/** A coefficient is shown with the fewest digits that come this near. */
const SHOWN_ERROR = 0.005;

export function isSum(feature: Feature): feature is SumFeature {
  return feature.kind === "number" && feature.terms !== undefined;
}

/** The function from a column's value to its whole number. A value that is missing, or is no finite float, is the centre. */
export function quantiser({ shift, centre }: Omit<Channel, "name">): (value: number) => number {
  const scale = 2 ** shift;
  return (value) => {
    const float = Math.fround(value);
    if (!Number.isFinite(float)) return 0;
    return Math.max(TERM_RANGE[0], Math.min(TERM_RANGE[1], Math.floor(float * scale) - centre));
  };
}

export function totalOfTerms(terms: readonly Term[], named: (name: string) => number): number {
  return terms.reduce((total, term) => total + term.weight * quantiser(term)(named(term.name)), 0);
}

export function linearPrediction({ intercept, low, high, shift }: LinearLeaf, total: number): number {
  return Math.max(low, Math.min(high, intercept + (total >> LEAF_FRACTION_BITS))) * 2 ** -shift;
}

function withFewDigits(value: number, tolerance: number): number {
  for (let digits = 1; ; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.abs(rounded - value) <= tolerance) return rounded;
  }
}

/** Terms in the table's units, where one of the total is worth `unit`: coefficients, and their sum at the centres. */
function inTableUnits(terms: readonly Term[], unit: number): { coefficients: number[]; atCentres: number } {
  const coefficients = terms
    .map(({ weight, shift }) => weight * 2 ** shift * unit)
    .map((exact) => withFewDigits(exact, SHOWN_ERROR * Math.abs(exact)));
  const atCentres = terms.reduce((sum, { centre, shift }, at) => sum + coefficients[at] * centre * 2 ** -shift, 0);
  return { coefficients, atCentres };
}

function sumUnit([{ weight, shift }]: readonly Term[]): number {
  return 2 ** -shift / weight;
}

/** The function from a sum's total to its value in the table's units, which rises with it. */
export function sumUnits(terms: readonly Term[]): (total: number) => number {
  const unit = sumUnit(terms);
  const { atCentres } = inTableUnits(terms, unit);
  return (total) => atCentres + total * unit;
}

/** The greatest magnitude that a total can have. */
function totalBound(terms: readonly Term[]): number {
  return terms.reduce((bound, { weight }) => bound - TERM_RANGE[0] * Math.abs(weight), 0);
}

/** The greatest total whose value is at most `threshold`, or one just past the totals that there can be. */
export function totalAtMost(terms: readonly Term[], threshold: number): number {
  const valueAt = sumUnits(terms);
  let high = totalBound(terms) + 1;
  let low = -high;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (valueAt(middle) <= threshold) low = middle;
    else high = middle;
  }
  return low;
}

function termsText(terms: readonly Term[], coefficients: readonly number[]): string {
  return terms
    .map(({ name }, at) => {
      const size = Math.abs(coefficients[at]);
      return ` ${coefficients[at] < 0 ? "-" : "+"} ${size === 1 ? "" : `${size} * `}${operandText(name)}`;
    })
    .join("");
}

/** A sum as people read it, which is its name: `torque + 0.039 * speed`. */
export function sumText(terms: readonly Term[]): string {
  return termsText(terms, inTableUnits(terms, sumUnit(terms)).coefficients).slice(" + ".length);
}

/** The feature of `terms`, under a name that is not `taken`. */
export function sumFeature(terms: readonly Term[], taken: (name: string) => boolean): SumFeature {
  const text = sumText(terms);
  let name = text;
  for (let count = 2; taken(name); count++) name = `${text} (${count})`;
  return { kind: "number", name, precision: "f64", terms };
}

/** A linear leaf as people read it, in the table's units: `12.3 + 0.5 * age`, and the limits that it is clamped to. */
export function linearText(leaf: LinearLeaf): { formula: string; low: number; high: number } {
  const step = 2 ** -leaf.shift;
  const { coefficients, atCentres } = inTableUnits(leaf.terms, step / (1 << LEAF_FRACTION_BITS));
  const [constant, low, high] = [leaf.intercept * step - atCentres, leaf.low * step, leaf.high * step].map((value) =>
    withFewDigits(value, step / 2),
  );
  return { formula: `${constant}${termsText(leaf.terms, coefficients)}`, low, high };
}

/** A text that two lists of terms share exactly when they are the same. */
export function termsKey(terms: readonly Term[]): string {
  return JSON.stringify(terms.map(({ name, weight, shift, centre }) => [name, weight, shift, centre]));
}

/** A text that two linear leaves share exactly when they are the same. */
export function linearKey({ intercept, low, high, shift, terms }: LinearLeaf): string {
  return `${intercept} ${low} ${high} ${shift} ${termsKey(terms)}`;
}
