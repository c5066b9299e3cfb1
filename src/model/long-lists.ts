// Cutting a long list of categories to those that a prediction depends on. The others behave as unseen ones do, and may
// be people's names, which have no place in a file that is committed.

import { isComputed, withInputs } from "./features.ts";
import type { CategoryTest, Input, Model, Test } from "./model.ts";
import { mapTests } from "./tree.ts";

/** A shorter list stays whole, so that a C enum and a firmware interface outlast a retrain. */
const MOST_IF_UNREAD = 64;
const MOST_IF_READ = 256;

/** The codes that some test sends the other way from an unseen category. */
function codesNamed(tests: readonly CategoryTest[], count: number): Uint8Array {
  const named = new Uint8Array(count);
  for (const { categories, unseen } of tests) {
    const left = new Set(categories);
    for (const code of unseen === "right" ? left : named.keys())
      if (unseen === "right" || !left.has(code)) named[code] = 1;
  }
  return named;
}

/** `kept` gives the categories of an input that stay whatever the tests name. The lists in `cut` are cut at any length. */
export function withShortLists(
  model: Model,
  kept: (input: string) => readonly string[],
  cut: ReadonlySet<string> = new Set(),
): Model {
  const tests = new Map<number, CategoryTest[]>();
  model.inputs.forEach((input, index) => {
    if (input.kind === "category" && (input.categories.length > MOST_IF_UNREAD || cut.has(input.name)))
      tests.set(index, []);
  });
  if (tests.size === 0) return model;
  for (const { test } of (model.rules ?? []).flatMap(({ conditions }) => conditions))
    tests.get(test.feature)?.push(test as CategoryTest);
  for (const { nodes } of model.trees) {
    for (const node of nodes) if (node.kind === "split") tests.get(node.test.feature)?.push(node.test as CategoryTest);
  }
  const newCodes = new Map<number, Int32Array>();
  const inputs = model.inputs.map((input, index): Input => {
    const own = tests.get(index);
    if (!own || input.kind !== "category") return input;
    if (own.length > 0 && input.categories.length <= MOST_IF_READ && !cut.has(input.name)) return input;
    const [named, staying] = [codesNamed(own, input.categories.length), new Set(kept(input.name))];
    const categories: string[] = [];
    const codes = Int32Array.from(input.categories, (category, code) =>
      named[code] || staying.has(category) ? categories.push(category) - 1 : -1,
    );
    if (categories.length === codes.length) return input;
    newCodes.set(index, codes);
    return { ...input, categories, partial: true };
  });
  const recoded = (test: Test): Test => {
    const codes = newCodes.get(test.feature);
    if (!codes || test.kind !== "category") return test;
    return { ...test, categories: test.categories.map((code) => codes[code]).filter((code) => code >= 0) };
  };
  return newCodes.size > 0
    ? { ...model, ...withInputs(inputs, model.features.filter(isComputed)), ...mapTests(model, recoded) }
    : model;
}
