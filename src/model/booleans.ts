// Turns the categories and labels that spell true and false into booleans, for a model whose source has no such type.

import { spellsBooleans } from "../spelling.ts";
import { goesLeft } from "./evaluate.ts";
import { spellingPlaces, withInputs } from "./features.ts";
import { type Input, type Model, type Test, UNSEEN } from "./model.ts";
import { mapTests } from "./tree.ts";

/** The columns for which `staysText` holds are left as they are. */
export function withBooleans(model: Model, staysText: (name: string) => boolean = () => false): Model {
  const isBoolean = (name: string, words: readonly string[]): boolean => spellsBooleans(words) && !staysText(name);
  const inputs = model.inputs.map((input): Input => {
    if (input.kind !== "category" || !isBoolean(input.name, input.categories)) return input;
    const { name, categories: spellings, missingCodes, imported } = input;
    return {
      kind: "boolean",
      name,
      spellings,
      nullable: true,
      ...(missingCodes && { missingCodes }),
      ...(imported && { imported }),
    };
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
  const moved = inputs.some(({ kind }) => kind === "boolean") && mapTests(model, recoded);
  return { ...model, ...withInputs(inputs), ...labels, ...moved };
}
