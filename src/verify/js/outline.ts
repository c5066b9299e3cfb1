// The trees of a module or a script, and the words in it that the model does not know.

import { featureVariables } from "../../emit/js/scope.ts";
import { missingWords } from "../../model/features.ts";
import type { Input, Model } from "../../model/model.ts";
import { canonical, roughly } from "../../spelling.ts";
import type { Contents } from "../file-probes.ts";
import { readBranches } from "../outline/branches.ts";
import { comparedValues } from "../outline/outline.ts";
import type { Tokens } from "../outline/tokens.ts";
import type { SumTests } from "../sums.ts";

/** Besides the words that a test of the input is seen to name. */
const MOST_OTHER_WORDS = 30;

/** Gives a word its code, and lists it in `words` if it is new. Another spelling of a word that is known has none. */
function coder(input: Input, words: string[], takesText: boolean): (word: string) => number | undefined {
  if (input.kind !== "category") return () => undefined;
  const codes = new Map(input.categories.map((category, code) => [category, code]));
  const meaning = (word: string): string => (takesText ? roughly(canonical(word)) : canonical(word));
  const known = new Set([...input.categories, ...missingWords(input)].map(meaning));
  return (word) => {
    if (!codes.has(word) && !known.has(meaning(word))) codes.set(word, input.categories.length + words.push(word) - 1);
    return codes.get(word);
  };
}

/** `variables` names each feature's variable, for a language that was respelled as JavaScript. */
export function scriptOutlines(
  model: Model,
  tokens: Tokens,
  literals: readonly (number | string)[],
  sums: SumTests,
  takesText: boolean,
  variables?: readonly string[],
): Pick<Contents, "outlines" | "words"> {
  const words = model.inputs.map((): string[] => []);
  const coders = model.inputs.map((input, at) => coder(input, words[at], takesText));
  const computed = (small: boolean): [string, number][] =>
    featureVariables(model, small)
      .map((name, at): [string, number] => [name, at])
      .slice(model.inputs.length);
  const byParameter = new Map([
    ["input", computed(false)],
    ["row", computed(false)],
    ["$", computed(true)],
  ]);
  const outlines = readBranches(tokens, model, {
    inputs: new Map(model.inputs.map(({ name }, at) => [name, at])),
    constants: new Map(),
    sums,
    shiftOf: Math.log2,
    codeOf: (input, word) => coders[input](word),
    computedIn: (parameter) =>
      variables?.slice(0, comparedValues(model).length).map((name, at) => [name, at]) ??
      byParameter.get(parameter) ??
      [],
  });
  const explained = new Set([
    ...model.labels,
    ...model.inputs.flatMap((input) => [input.name, ...(input.kind === "category" ? input.categories : [])]),
  ]);
  const others = literals.filter((literal) => typeof literal === "string" && !explained.has(literal));
  for (const codeOf of coders) for (const word of others.slice(0, MOST_OTHER_WORDS)) codeOf(String(word));
  return { outlines, words };
}
