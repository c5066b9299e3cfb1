// From inputs to features. This is the reference: training, `predict` and every target agree with it.

import { isTime } from "../calendar.ts";
import { BLANKS, BOOLEAN_CATEGORIES, canonical, codeNumbers } from "../spelling.ts";
import { ARITHMETIC, foldFormula, operandNames, ROUNDING, TIME_FUNCTIONS } from "./formula.ts";
import type { BooleanInput, CategoryInput, ComputedFeature, Feature, Input, Model, Row, SumFeature } from "./model.ts";
import { isSum, sumUnits, totalOfTerms } from "./sums.ts";
import { featuresRead, featuresTested, mapTests } from "./tree.ts";

/** The feature that is an input's own reading. */
function inputFeature(input: Input): Feature {
  const { name } = input;
  if (input.kind === "number") return { kind: "number", name, precision: input.precision };
  if (input.kind === "timestamp") return { kind: "number", name, precision: "f64", timestamp: true };
  if (input.kind === "boolean") return { kind: "category", name, categories: BOOLEAN_CATEGORIES, boolean: true };
  return { kind: "category", name, categories: input.categories };
}

/** A model's two lists, given its inputs and the features that are computed from them. */
export function withInputs(
  inputs: readonly Input[],
  computed: readonly (ComputedFeature | SumFeature)[] = [],
): Pick<Model, "inputs" | "features"> {
  return { inputs, features: [...inputs.map(inputFeature), ...computed] };
}

export function isComputed(feature: Feature): feature is ComputedFeature {
  return feature.kind === "number" && feature.formula !== undefined;
}

/** The names of the features that this one is computed from, with repeats. An input's own reading has none. */
export function operandsOfFeature(feature: Feature): readonly string[] {
  if (isSum(feature)) return feature.terms.map(({ name }) => name);
  return isComputed(feature) ? operandNames(feature.formula) : [];
}

/** The `wanted` features and all that they are computed from, ascending, which is an order to compute them in. */
export function featuresNeeded({ features }: Pick<Model, "features">, wanted: readonly number[]): number[] {
  const names = new Set(wanted.map((feature) => features[feature].name));
  const needed: number[] = [];
  for (let index = features.length - 1; index >= 0; index--) {
    const feature = features[index];
    if (!names.has(feature.name)) continue;
    needed.push(index);
    for (const name of operandsOfFeature(feature)) names.add(name);
  }
  return needed.reverse();
}

/** The indices of the inputs that the model's predictions depend on, ascending. */
export function inputsRead(
  model: Pick<Model, "features" | "rules" | "trees">,
  read: readonly number[] = featuresRead(model),
): number[] {
  return featuresNeeded(model, read).filter((feature) => operandsOfFeature(model.features[feature]).length === 0);
}

/** The model without the sums that no split tests. */
export function withoutUnusedSums(model: Model): Model {
  if (!model.features.some(isSum)) return model;
  const tested = new Set(featuresTested(model));
  const kept = [...model.features.keys()].filter((feature) => tested.has(feature) || !isSum(model.features[feature]));
  const places = new Map(kept.map((feature, place) => [feature, place]));
  const moved = mapTests(model, (test) => ({ ...test, feature: places.get(test.feature) as number }));
  return { ...model, features: kept.map((feature) => model.features[feature]), ...moved };
}

/** The numbers that mean missing. A boolean's own two values never do. */
export function missingNumbers(input: Input): number[] {
  const numbers = [...new Set(codeNumbers(input.missingCodes))].filter(Number.isFinite);
  return input.kind === "boolean" ? numbers.filter((code) => code !== 0 && code !== 1) : numbers;
}

/** The texts that mean missing for a category. */
export function missingWords({ categories, missingCodes = [] }: CategoryInput): string[] {
  return [...new Set([...BLANKS, ...missingCodes, ...missingCodes.map(canonical)])].filter(
    (word) => !categories.includes(word),
  );
}

/** The function from a reading, which holds a number, a category's code or a timestamp for each input, to its features. */
export function featureFunction({ inputs, features }: Pick<Model, "inputs" | "features">): (reading: Row) => Row {
  const codes = inputs.map((input) => (input.kind === "category" ? [] : missingNumbers(input)));
  const computed = features.filter(isComputed);
  const sums = features.filter(isSum).map(({ terms }) => ({ terms, valueAt: sumUnits(terms) }));
  if (features.length === inputs.length && codes.every(({ length }) => length === 0)) return (reading) => reading;
  const indices = new Map(features.map(({ name }, index) => [name, index]));
  return (reading) => {
    const row = inputs.map(({ kind }, input) => {
      const value = reading[input];
      return codes[input].includes(value) || (kind === "timestamp" && !isTime(value)) ? Number.NaN : value;
    });
    const named = (name: string): number => row[indices.get(name) as number];
    for (const { formula, precision } of computed) {
      const round = ROUNDING[precision];
      const value = foldFormula<number>(formula, {
        constant: round,
        feature: (name) => round(named(name)),
        time: (name, [a, b = a]) => round(TIME_FUNCTIONS[name](named(a), named(b))),
        operation: (operator, [a, b]) => round(ARITHMETIC[operator](a, b)),
      });
      row.push(value);
    }
    for (const { terms, valueAt } of sums) row.push(valueAt(totalOfTerms(terms, named)));
    return row;
  };
}

/** The places of false and of true among a boolean's spellings. A value that has none comes after them. */
export function spellingPlaces({ spellings }: Pick<BooleanInput, "spellings">): number[] {
  const words = spellings.map((word) => word.toLowerCase());
  return BOOLEAN_CATEGORIES.map((value) => (words.includes(value) ? words.indexOf(value) : words.length));
}

/** The codes that mean missing for some input that the model reads. */
export function missingCodesRead(model: Pick<Model, "inputs" | "features" | "rules" | "trees">): string[] {
  return [...new Set(inputsRead(model).flatMap((input) => model.inputs[input].missingCodes ?? []))];
}

export function isFloatFormula(feature: Feature): boolean {
  return isComputed(feature) && feature.precision === "f32";
}
