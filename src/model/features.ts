// From inputs to features. This is the reference: training, `predict` and every target agree with it.

import type { Feature, Input, Model, Row } from "./model.ts";
import { featuresRead } from "./tree.ts";

/** The feature that is an input's own reading. */
function inputFeature(input: Input): Feature {
  const { name } = input;
  if (input.kind === "number") return { kind: "number", name, precision: input.precision };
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

/** The numbers that mean missing for an input. A code may be written with a decimal comma. */
export function missingNumbers({ missingCodes = [] }: Input): number[] {
  return missingCodes.map((code) => Number(code.replace(",", "."))).filter(Number.isFinite);
}

/** The features of one reading, which holds a number or a category's code for each input. */
export function computeFeatures({ inputs }: Pick<Model, "inputs">, reading: Row): number[] {
  return inputs.map((input, index) =>
    input.kind === "number" && missingNumbers(input).includes(reading[index]) ? Number.NaN : reading[index],
  );
}
