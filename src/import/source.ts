// What every importer produces, and the checks that they all make on a file that anyone could have written.

import * as v from "valibot";
import { EspalierError } from "../error.ts";
import type { Ensemble, Leaf, Tree } from "../model/model.ts";
import { buildTree, type PendingSplit } from "../model/tree.ts";

export interface SourceColumn {
  readonly name?: string;
  /** For a column of categories: their names, or how many there are when the file has only codes. */
  readonly categories?: readonly string[] | number;
  /** By code, the other ways that a category is written. Each goes where its category does. See `numberCategories`. */
  readonly otherSpellings?: readonly (readonly string[])[];
  /** Whether it held false and true, which the trees test as the numbers 0 and 1. */
  readonly boolean?: boolean;
  /** Whether its numbers were rounded to floats before the trees' thresholds, which are doubles, were put to them. */
  readonly float32?: boolean;
  /** The readings that the library takes for missing, as a table spells them. NaN and pandas' words need no listing. */
  readonly missingCodes?: readonly string[];
}

/** Another library's model, with only the names that its file gives. */
export interface SourceModel {
  readonly library: "scikit-learn" | "XGBoost" | "LightGBM" | "Spark";
  /** Its estimator or objective, in the library's words. */
  readonly kind: string;
  readonly target?: string;
  readonly columns: readonly SourceColumn[];
  /** For a classifier: its labels, or how many there are when the file has only codes. */
  readonly labels?: readonly string[] | number;
  /** Whether the library rounds each input to a float before it compares. */
  readonly roundsInputs: boolean;
  readonly trees: readonly Tree[];
  readonly ensemble?: Ensemble;
  readonly notices?: readonly string[];
}

/** The most columns, labels or categories that a file may claim. A count costs it nothing, and us a name for each. */
export const MOST_NAMES = 1_000_000;

export function damaged(problem: string): EspalierError {
  return new EspalierError(`the model is damaged: ${problem}.`, { remedy: "Save it again from its library." });
}

export function unsupported(what: string, remedy?: string): EspalierError {
  return new EspalierError(`cannot import ${what}: espalier could not give the same predictions.`, { remedy });
}

export function parse<Schema extends v.GenericSchema>(schema: Schema, input: unknown): v.InferOutput<Schema> {
  const result = v.safeParse(schema, input, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw damaged(`${v.getDotPath(issue) ?? "its content"} is ${issue.input === undefined ? "missing" : "not valid"}`);
}

/** A list of numbers, checked in place: a large model has millions, and `v.array` would copy them. */
export const numbers = v.custom<readonly number[]>(
  (input) => Array.isArray(input) && input.every((each) => typeof each === "number"),
);

export const count = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(MOST_NAMES));
export const countText = v.pipe(v.string(), v.transform(Number), count);

/** Throws unless each of `lists` has `length` entries. */
export function checkLengths(length: number, lists: Readonly<Record<string, ArrayLike<unknown>>>): void {
  for (const [name, list] of Object.entries(lists)) {
    if (list.length !== length) throw damaged(`${name} has ${list.length} entries, not ${length}`);
  }
}

/** Builds a tree from nodes numbered below `size`, whose root is 0. Meeting each only once keeps it from looping. */
export function readTree(size: number, expand: (node: number) => Leaf | PendingSplit<number>, output = 0): Tree {
  const met = new Uint8Array(size);
  const guarded = (node: number): Leaf | PendingSplit<number> => {
    if (met[node] !== 0) throw damaged(met[node] ? `a tree reaches node ${node} twice` : `a tree lacks node ${node}`);
    met[node] = 1;
    return expand(node);
  };
  return buildTree(0, guarded, output);
}

/** The codes whose bits are set in 32-bit `words`, ascending. */
export function codesIn(words: readonly number[]): number[] {
  const codes: number[] = [];
  words.forEach((word, index) => {
    for (let bit = 0; word !== 0 && bit < 32; bit++) if ((word >>> bit) & 1) codes.push(32 * index + bit);
  });
  return codes;
}

/** For each column that is split by category, one more than the highest code that a split lists. */
export function codesListed(trees: readonly Tree[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const { nodes } of trees) {
    for (const node of nodes) {
      if (node.kind === "leaf" || node.test.kind === "number") continue;
      const { feature, categories } = node.test;
      counts.set(feature, Math.max(counts.get(feature) ?? 1, (categories.at(-1) ?? 0) + 1));
    }
  }
  return counts;
}

/** Names for classes or categories that have only their codes. */
export function codeNames(length: number): string[] {
  return Array.from({ length }, (_, code) => String(code));
}

export function firstHighest(values: readonly number[]): number {
  return values.reduce((best, value, index) => (value > values[best] ? index : best), 0);
}
