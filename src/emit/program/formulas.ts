// Lowering formulas for a typed language. Each gets the type that repeats its arithmetic exactly: whole numbers where
// the inputs' types prove a range, and otherwise a float. The trees then take a record of features in place of the inputs.

import { TIME_RANGE } from "../../calendar.ts";
import { EspalierError, quote } from "../../error.ts";
import { floatReading, stepFloat } from "../../maths.ts";
import { featuresNeeded, isComputed, withInputs } from "../../model/features.ts";
import { type Formula, foldFormula, type Operator, operandNames } from "../../model/formula.ts";
import type { ComputedFeature, Model, SumFeature, Test } from "../../model/model.ts";
import { isSum } from "../../model/sums.ts";
import { featuresTested, mapTests } from "../../model/tree.ts";
import type { Computation, Signature, TypedInput } from "./program.ts";
import { holds, TYPES } from "./scalars.ts";

/** The whole numbers that a formula can give, and the greatest magnitude of any step on the way. */
export interface WholeRange {
  readonly low: number;
  readonly high: number;
  readonly peak: number;
}

/** Past these, floats and doubles skip whole numbers. */
export const WHOLE_FLOATS = 2 ** 24;
export const WHOLE_DOUBLES = 2 ** 53;

const SPAN = TIME_RANGE[1] - TIME_RANGE[0];
const TIME_RANGES = { hour: [0, 23], weekday: [1, 7], month: [1, 12], year: [1000, 9999], elapsed: [-SPAN, SPAN] };

export function rangeOver(values: readonly number[], peak = 0): WholeRange {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return { low, high, peak: Math.max(peak, -low, high) };
}

function extremes(operator: Operator, [a, b = a]: readonly WholeRange[]): number[] | undefined {
  if (operator === "negate") return [-a.low, -a.high];
  if (operator === "abs") return [0, -a.low, a.high].map(Math.abs);
  if (operator === "min" || operator === "max") return [Math[operator](a.low, b.low), Math[operator](a.high, b.high)];
  // The reference rounds a step past 2^53. That moves no comparison with a smaller threshold, but would move a sum.
  if (Math.max(-a.low, a.high, -b.low, b.high) > WHOLE_DOUBLES) return undefined;
  if (operator === "+") return [a.low + b.low, a.high + b.high];
  if (operator === "-") return [a.low - b.high, a.high - b.low];
  return operator === "*" ? [a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high] : undefined;
}

/** Undefined unless every step is a whole number that fits 64 bits. `rangeOf` is undefined for a fraction. */
export function wholeRange(
  formula: Formula,
  rangeOf: (name: string) => WholeRange | undefined,
): WholeRange | undefined {
  const range = foldFormula<WholeRange | undefined>(formula, {
    constant: (value) => (Number.isSafeInteger(value) ? rangeOver([value]) : undefined),
    feature(name) {
      const own = rangeOf(name);
      return own && rangeOver([own.low, own.high]);
    },
    time: (name) => rangeOver(TIME_RANGES[name]),
    operation(operator, operands) {
      if (!operands.every((operand) => operand !== undefined)) return undefined;
      const values = extremes(operator, operands);
      return values && rangeOver(values, Math.max(...operands.map(({ peak }) => peak)));
    },
  });
  return range && holds(TYPES.i64, range.peak) ? range : undefined;
}

function typeFormula(
  feature: ComputedFeature,
  range: WholeRange | undefined,
  operands: readonly TypedInput[],
): TypedInput {
  const { name, precision } = feature;
  const input = { kind: "number", name, precision } as const;
  if (!range) return { input, computed: feature, type: TYPES[precision], missing: [] };
  const type = range.peak < 2 ** 15 ? TYPES.i16 : range.peak < 2 ** 31 ? TYPES.i32 : TYPES.i64;
  const sentinel = -(2 ** (8 * type.bytes - 1));
  const mayBeMissing = operands.some(({ missing }) => missing.length > 0);
  return { input, computed: feature, type, ...(mayBeMissing ? { sentinel, missing: [sentinel] } : { missing: [] }) };
}

/** Every feature with its type: the signature's inputs, and then the computed ones. */
export function typeFeatures({ features }: Pick<Model, "features">, { inputs }: Signature): TypedInput[] {
  const typed = new Map(inputs.map((each) => [each.input.name, each]));
  const ranges = new Map(inputs.map(({ input, type }) => [input.name, type.range && rangeOver(type.range)]));
  for (const feature of features.filter(isComputed)) {
    const whole = wholeRange(feature.formula, (name) => ranges.get(name));
    const range = whole && (feature.precision === "f64" || whole.peak <= WHOLE_FLOATS) ? whole : undefined;
    const operands = operandNames(feature.formula).map((name) => typed.get(name) as TypedInput);
    ranges.set(feature.name, range);
    typed.set(feature.name, typeFormula(feature, range, operands));
  }
  return [...typed.values()];
}

/** A float input stands for its shortest decimal, which is not the double that it converts to. */
function checkOperands(steps: readonly TypedInput[], { inputs }: Signature): void {
  const floats = new Set(inputs.flatMap(({ input, type }) => (type === TYPES.f32 ? input.name : [])));
  for (const { computed } of steps) {
    const column = computed?.precision === "f64" && operandNames(computed.formula).find((name) => floats.has(name));
    if (!column) continue;
    throw new EspalierError(`as f32 this would change ${quote(computed.name)}, which is computed in doubles.`, {
      column,
      remedy: "Give it an integer type or f64, or train again with this --type.",
    });
  }
}

/** A computed float is compared by its exact value, so its threshold is the last float that is not above the model's. */
function floorToFloat(threshold: number): number {
  const nearest = Math.fround(threshold);
  return floatReading(nearest > threshold && Number.isFinite(threshold) ? stepFloat(nearest, -1) : nearest);
}

/** The model over a record of the `tested` features, and how the record is computed. If none is computed, there is no record. */
export function withRecord(
  source: Model,
  caller: Signature,
  tested: readonly number[],
): { model: Model; signature: Signature; computation?: Computation } {
  if (!tested.some((feature) => isComputed(source.features[feature]))) return { model: source, signature: caller };
  const features = typeFeatures(source, caller);
  const steps = featuresNeeded(source, tested).filter((feature) => features[feature].computed);
  checkOperands(
    steps.map((feature) => features[feature]),
    caller,
  );
  const record = tested.map((feature) => features[feature]);
  const sums = featuresTested(source).filter((feature) => isSum(source.features[feature]));
  const places = new Map([...tested, ...sums].map((feature, place) => [feature, place]));
  const moved = mapTests(source, (test): Test => {
    const feature = places.get(test.feature) as number;
    if (feature >= record.length) return { ...test, feature };
    const { computed, type } = features[test.feature];
    const floored = test.kind === "number" && computed && type === TYPES.f32;
    return floored ? { ...test, feature, threshold: floorToFloat(test.threshold) } : { ...test, feature };
  });
  return {
    model: {
      ...source,
      ...withInputs(
        record.map(({ input }) => input),
        sums.map((feature) => source.features[feature] as SumFeature),
      ),
      ...moved,
    },
    signature: { array: false, inputs: record },
    computation: { caller, features, steps, record: tested },
  };
}

/** The features that a computation computes, and those that it computes them from. */
export function typedSteps({ features, steps }: Computation): TypedInput[] {
  const names = new Set(steps.flatMap((step) => operandNames(features[step].computed?.formula ?? 0)));
  return features.filter(({ input }, feature) => steps.includes(feature) || names.has(input.name));
}
