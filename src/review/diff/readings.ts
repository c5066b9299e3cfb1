// What two models make of one column's cells: a feature that tells apart all that either model does, and each model's
// tests on that feature.

import { goesLeft } from "../../model/evaluate.ts";
import { missingNumbers } from "../../model/features.ts";
import { type Feature, type Input, type NumberFeature, type Test, UNSEEN } from "../../model/model.ts";
import { BOOLEAN, BOOLEAN_CATEGORIES, canonical, codeNumbers, FALSE, TRUE } from "../../spelling.ts";
import type { SharedFeature, SharedNumberTest } from "./spans.ts";

/** One model's use of a column. */
export interface Reader {
  readonly input: Input;
  /** Whether the model was read back from a module, which lists only the categories that its tests name. */
  readonly module: boolean;
}

export interface SharedReading {
  readonly feature: SharedFeature;
  /** For each reader: one of its tests, as a test of the shared feature. */
  readonly translators: readonly ((test: Test) => Test)[];
  /** For each reader: the feature's points that it takes for missing. */
  readonly missingPoints?: readonly (readonly number[])[];
}

function codesOf(readers: readonly Reader[]): string[] {
  return [...new Set(readers.flatMap(({ input }) => input.missingCodes ?? []))];
}

function shareNumbers({ kind, name, precision }: NumberFeature, readers: readonly Reader[]): SharedReading {
  const own = readers.map(({ input }) => missingNumbers(input).map((code) => code + 0));
  const points = [...new Set(own.flat())].filter((code) => !own.every((codes) => codes.includes(code)));
  // A word is no number to either model, so the one that would refuse it is given it as missing.
  const missingCodes = codesOf(readers).filter((code) => !points.includes(codeNumbers([code])[0]));
  const feature = { kind, name, precision, missingCodes };
  if (points.length === 0) return { feature, translators: readers.map(() => (test) => test) };
  const missingPoints = own.map((codes) => codes.filter((code) => points.includes(code)));
  return {
    feature: { ...feature, points: points.sort((a, b) => a - b) },
    translators: missingPoints.map((each) => (test) => ({ ...test, missingPoints: each }) as SharedNumberTest),
    missingPoints,
  };
}

function categoriesOf(input: Input): readonly string[] {
  return input.kind === "category" ? input.categories : BOOLEAN_CATEGORIES;
}

/** The meanings that some list has in more than one spelling. For those, the spelling counts. */
export function spelledTwice(lists: readonly (readonly string[])[]): Set<string> {
  const twice = new Set<string>();
  for (const list of lists) {
    const met = new Set<string>();
    for (const meaning of list.map(canonical)) (met.has(meaning) ? twice : met).add(meaning);
  }
  return twice;
}

/** The code that a model gives a cell: NaN if it is missing, and `UNSEEN` if it is no category of the model's. */
function coder({ input, module }: Reader, twice: ReadonlySet<string>): (word: string) => number {
  if (input.kind !== "category") return (word) => (TRUE.test(word) ? 1 : FALSE.test(word) ? 0 : Number.NaN);
  const spelled = new Map(input.categories.map((category, code) => [category, code]));
  const meant = new Map(input.categories.map((category, code) => [canonical(category), code]));
  const missing = new Set(input.missingCodes?.map(canonical));
  return (word) => {
    if (input.missingCodes?.includes(word)) return Number.NaN;
    const meaning = canonical(word);
    const respelled = module && twice.has(meaning) ? undefined : (spelled.get(meaning) ?? meant.get(meaning));
    return spelled.get(word) ?? respelled ?? (missing.has(meaning) ? Number.NaN : UNSEEN);
  };
}

/** Whether a column is read as booleans, or as categories that all spell them. */
export function holdsBooleans(input: Input): boolean {
  return (
    (input.kind === "category" || input.kind === "boolean") &&
    categoriesOf(input).every((category) => BOOLEAN.test(category))
  );
}

function shareCategories(name: string, readers: readonly Reader[]): SharedReading {
  const lists = readers.map(({ input }) => categoriesOf(input));
  const twice = spelledTwice(lists);
  const coders = readers.map((reader) => coder(reader, twice));
  const boolean =
    twice.size === 0 &&
    readers.some(({ input }) => input.kind === "boolean") &&
    readers.every(({ input }) => holdsBooleans(input));

  // Words of one meaning are one category, unless a model tells them apart. The newer model's spelling names it.
  const named = new Map<string, string>();
  const missingCodes = boolean ? codesOf(readers) : [];
  const unlisted = readers.some(({ module }) => module) ? [] : twice;
  for (const word of boolean ? BOOLEAN_CATEGORIES : [...unlisted, ...codesOf(readers), ...lists.flat()]) {
    const codes = coders.map((codeOf) => codeOf(word));
    if (codes.every(Number.isNaN)) missingCodes.push(word);
    else named.set(twice.has(canonical(word)) ? word : canonical(word), word);
  }
  const categories = [...named.values()].sort();
  const translators = readers.map(({ input }, reader) => {
    const codes = categories.map(coders[reader]);
    return (test: Test): Test => {
      const left: number[] = [];
      for (let code = 0; code < codes.length; code++) if (goesLeft(test, codes[code])) left.push(code);
      // Generated code takes any other word in a boolean's place for missing.
      return { ...test, categories: left, ...(input.kind === "boolean" && { unseen: test.missing }) } as Test;
    };
  });
  return { feature: { kind: "category", name, categories, missingCodes, ...(boolean && { boolean }) }, translators };
}

/** `readers` are the models that read `feature`, the older first. */
export function shareReading(feature: Feature, readers: readonly Reader[]): SharedReading {
  return feature.kind === "number" ? shareNumbers(feature, readers) : shareCategories(feature.name, readers);
}
