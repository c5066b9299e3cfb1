// What every importer produces, and the checks that they all make on a file that anyone could have written.

import * as v from "valibot";
import { EspalierError } from "../error.ts";
import type { Ensemble, Leaf, Tree } from "../model/model.ts";
import { buildTree, type Fork } from "../model/tree.ts";

export interface SourceColumn {
  readonly name?: string;
  /** For a column of categories: their names, or how many there are when the file has only codes. */
  readonly categories?: readonly string[] | number;
}

/** Another library's model, with only the names that its file gives. */
export interface Source {
  /** The library and the kind of model, for people. */
  readonly description: string;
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
  return new EspalierError(`cannot import ${what}: espalier could not give the same answers.`, { remedy });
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

/** Throws unless each of `lists` has `length` entries. */
export function checkLengths(length: number, lists: Readonly<Record<string, ArrayLike<unknown>>>): void {
  for (const [name, list] of Object.entries(lists)) {
    if (list.length !== length) throw damaged(`${name} has ${list.length} entries, not ${length}`);
  }
}

/** Guards a walk over nodes numbered below `size`. Meeting each only once keeps a damaged file from looping. */
export function nodeGuard(size: number): (node: number) => void {
  const met = new Uint8Array(size);
  return (node) => {
    if (met[node] !== 0) throw damaged(`a tree ${met[node] ? "reaches twice" : "lacks"} its node ${node}`);
    met[node] = 1;
  };
}

/** Builds a tree from nodes numbered below `size`, whose root is 0. */
export function readTree(size: number, expand: (node: number) => Leaf | Fork<number>, output = 0): Tree {
  const meet = nodeGuard(size);
  const guarded = (node: number): Leaf | Fork<number> => {
    meet(node);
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

export function firstHighest(values: readonly number[]): number {
  return values.reduce((best, value, index) => (value > values[best] ? index : best), 0);
}
