// Migrations of the model file. Version 1 is read by the current schema once a field is renamed, and what it could not
// say is then worked out from the model.

import { spellsBooleans } from "../spelling.ts";
import { goesLeft } from "./evaluate.ts";
import { spellingPlaces, withInputs } from "./features.ts";
import { type Input, type Model, type Test, UNSEEN } from "./model.ts";
import { mapTests } from "./tree.ts";

type Json = Record<string, unknown>;

/** Version 1 had one list for inputs and features. */
export function renameFromVersion1({ features, ...rest }: Json): Json {
  return { ...rest, version: 2, inputs: features };
}

/** Version 1 had no booleans, and one list of missing-value codes for all inputs. */
export function upgradeFromVersion1(model: Model): Model {
  const { reading, settings } = model.training ?? {};
  const asSpelled = [settings?.categorical].flat().map((name) => String(name).toLowerCase());
  const isBoolean = (name: string, words: readonly string[]): boolean =>
    spellsBooleans(words) && !asSpelled.includes(name.toLowerCase());
  const shared = reading?.na && { missingCodes: reading.na };
  const inputs = model.inputs.map((input): Input => {
    if (input.kind === "number")
      return { ...input, ...(reading?.decimal && { decimal: ",", grouped: true }), ...shared };
    if (input.kind !== "category" || !isBoolean(input.name, input.categories)) return { ...input, ...shared };
    return { kind: "boolean", name: input.name, spellings: input.categories, nullable: true, ...shared };
  });
  const recoded = (test: Test): Test => {
    const input = inputs[test.feature];
    if (input.kind !== "boolean" || test.kind !== "category") return test;
    const oldCodes = spellingPlaces(input).map((place) => (place < input.spellings.length ? place : UNSEEN));
    return { ...test, categories: [0, 1].filter((value) => goesLeft(test, oldCodes[value])) };
  };
  const labelSpellings = model.labels.map(String);
  const labels = isBoolean(model.target, labelSpellings) && {
    labels: labelSpellings.map((word) => word.toLowerCase() === "true"),
    labelSpellings,
  };
  const trees = inputs.some(({ kind }) => kind === "boolean") ? mapTests(model.trees, recoded) : model.trees;
  return { ...model, ...withInputs(inputs), ...labels, trees };
}
