// From inputs to features. This is the reference: training, `predict` and every target agree with it.

import { BLANKS, BOOLEAN_CATEGORIES, canonical, codeNumbers } from "../spelling.ts";
import type { BooleanInput, CategoryInput, Feature, Input, Model, Row } from "./model.ts";
import { featuresRead } from "./tree.ts";

/** The feature that is an input's own reading. */
function inputFeature(input: Input): Feature {
  const { name } = input;
  if (input.kind === "number") return { kind: "number", name, precision: input.precision };
  if (input.kind === "boolean") return { kind: "category", name, categories: BOOLEAN_CATEGORIES, boolean: true };
  return { kind: "category", name, categories: input.categories };
}

/** A model's two lists, given its inputs. */
export function withInputs(inputs: readonly Input[]): Pick<Model, "inputs" | "features"> {
  return { inputs, features: inputs.map(inputFeature) };
}

/** The indices of the inputs that the model's predictions depend on, ascending. */
export function inputsRead(model: Pick<Model, "trees">): number[] {
  return featuresRead(model);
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

/** The function from a reading, which holds a number or a category's code for each input, to its features. */
export function featureFunction({ inputs }: Pick<Model, "inputs">): (reading: Row) => Row {
  const codes = inputs.map((input) => (input.kind === "category" ? [] : missingNumbers(input)));
  if (codes.every(({ length }) => length === 0)) return (reading) => reading;
  return (reading) => codes.map((own, input) => (own.includes(reading[input]) ? Number.NaN : reading[input]));
}

/** The places of false and of true among a boolean's spellings. A value that has none comes after them. */
export function spellingPlaces({ spellings }: Pick<BooleanInput, "spellings">): number[] {
  const words = spellings.map((word) => word.toLowerCase());
  return BOOLEAN_CATEGORIES.map((value) => (words.includes(value) ? words.indexOf(value) : words.length));
}

/** The codes that mean missing for some input that the model reads. */
export function missingCodesRead(model: Pick<Model, "inputs" | "trees">): string[] {
  return [...new Set(inputsRead(model).flatMap((input) => model.inputs[input].missingCodes ?? []))];
}
