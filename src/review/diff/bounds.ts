// Proves by interval arithmetic that no reading reaches a box. Rounding is monotone, so the bounds need no margin.

import { TIME_RANGE } from "../../calendar.ts";
import { ARITHMETIC, type Operator } from "../../model/formula.ts";
import type { NumberRange } from "../../model/region.ts";
import { codeNumbers } from "../../spelling.ts";
import { codeList, type Expression, type SumStep, stepsOf } from "./expressions.ts";
import { isSharedSum, type SharedFeature, type Span } from "./spans.ts";

/** What a box asks of one feature. */
export interface Constraint {
  readonly feature: SharedFeature;
  readonly span: Span;
}

/** A value lies from `low` to `high`, or may be `missing`. With `low > high` it is never present. */
interface Bounds {
  readonly low: number;
  readonly high: number;
  readonly missing: boolean;
}

const ANY: Bounds = { low: -Infinity, high: Infinity, missing: true };
const ABSENT: Bounds = { low: Infinity, high: -Infinity, missing: true };
const GREATEST = { f32: (2 - 2 ** -23) * 2 ** 127, f64: Number.MAX_VALUE } as const;
const LONGEST = TIME_RANGE[1] - TIME_RANGE[0];
const TIME_BOUNDS = {
  hour: [0, 23],
  weekday: [1, 7],
  month: [1, 12],
  year: [1000, 9999],
  elapsed: [-LONGEST, LONGEST],
} as const;

function operate(operator: Operator, [a, b = a]: readonly Bounds[]): Bounds {
  if (operator === "/" && b.low <= 0 && b.high >= 0) return ANY;
  if (operator === "sqrt") {
    return a.high < 0 ? ABSENT : { low: Math.sqrt(Math.max(a.low, 0)), high: Math.sqrt(a.high), missing: a.low < 0 };
  }
  const ends = [a.low, a.high].flatMap((x) => [b.low, b.high].map((y) => ARITHMETIC[operator](x, y)));
  if (operator === "abs" && a.low < 0 && a.high > 0) ends.push(0);
  return { low: Math.min(...ends), high: Math.max(...ends), missing: false };
}

function sumBounds({ terms, valueAt }: SumStep, operands: readonly Bounds[]): Bounds {
  const most = GREATEST.f32;
  let [least, greatest] = [0, 0];
  for (const [at, { weight, quantise }] of terms.entries()) {
    const { low, high, missing } = operands[at];
    const ends = low > high ? [] : [low, high].map((end) => weight * quantise(Math.max(-most, Math.min(most, end))));
    // What is missing, or is no finite float, counts as the centre.
    if (missing || low < -most || high > most) ends.push(0);
    least += Math.min(...ends);
    greatest += Math.max(...ends);
  }
  return { low: valueAt(least), high: valueAt(greatest), missing: false };
}

function boundsOf(step: Expression, operands: readonly Bounds[]): Bounds {
  if (step.kind === "input") return ANY;
  if (step.kind === "constant") return { low: step.value, high: step.value, missing: false };
  if (step.kind === "sum") return sumBounds(step, operands);
  if (operands.some(({ low, high }) => low > high)) return ABSENT;
  const exact =
    step.kind === "time"
      ? { low: TIME_BOUNDS[step.name][0], high: TIME_BOUNDS[step.name][1], missing: false }
      : step.kind === "round"
        ? operands[0]
        : operate(step.operator, operands);
  if (exact === ABSENT) return ABSENT;
  const { precision = "f64" } = step;
  const most = GREATEST[precision];
  const [low, high] = [exact.low, exact.high].map((end) => (precision === "f32" ? Math.fround(end) : end));
  const missing = low < -most || high > most || [exact, ...operands].some((each) => each.missing);
  return { low: Math.max(low, -most), high: Math.min(high, most), missing };
}

function within({ low, high, missing }: Bounds, range: NumberRange, whole: boolean): Bounds {
  const atMost = Math.min(high, whole ? Math.floor(range.atMost) : range.atMost);
  const least = Math.max(low, whole ? Math.floor(range.above) + 1 : range.above);
  const none = range.above > -Infinity && atMost <= range.above;
  return { ...(none ? ABSENT : { low: least, high: atMost }), missing: missing && range.missing };
}

/** A column's own span bounds an operand only if both take the same numbers for missing. */
function constrains({ name, expression, points, missingCodes }: SharedFeature, step: Expression): boolean {
  if (expression || step.kind !== "input") return expression === step;
  if (step.name !== name || step.timestamp || points) return false;
  return String(codeList(codeNumbers(missingCodes).filter(Number.isFinite))) === String(step.codes);
}

/** True only if no reading meets all the `constraints`. False proves nothing. */
export function isImpossible(constraints: readonly Constraint[]): boolean {
  const roots = (of: readonly Constraint[]): Expression[] => of.flatMap(({ feature }) => feature.expression ?? []);
  // A formula has a value only if its operands do. A sum always has one.
  const present = new Set(
    stepsOf(roots(constraints.filter(({ feature, span }) => !span.missing && !isSharedSum(feature)))),
  );
  const known = new Map<Expression, Bounds>();
  return stepsOf(roots(constraints)).some((step) => {
    let bounds = boundsOf(
      step,
      step.operands.map((operand) => known.get(operand) as Bounds),
    );
    for (const { feature, span } of constraints) {
      if (span.kind === "number" && constrains(feature, step)) bounds = within(bounds, span, step.kind === "time");
    }
    if (present.has(step)) bounds = { ...bounds, missing: false };
    known.set(step, bounds);
    return bounds.low > bounds.high && !bounds.missing;
  });
}
