// What templates/export_sklearn.py writes. Version 1 has only an estimator's own trees, with no steps and no sample.

import * as v from "valibot";
import { count, numbers, type SourceModel } from "../source.ts";

const names = v.nullable(v.array(v.string()));

/** JSON has no NaN, so null stands for it. */
const reading = v.pipe(
  v.nullable(v.number()),
  v.transform((value) => value ?? Number.NaN),
);

/** A value that a step names, with its text while it can still be a category. With neither, it is the missing value. */
const Cell = v.object({ number: reading, text: v.nullable(v.string()) });

const Step = v.variant("kind", [
  v.object({ kind: v.literal("round") }),
  v.object({ kind: v.picklist(["add", "subtract"]), by: v.number() }),
  v.object({ kind: v.picklist(["multiply", "divide"]), by: v.pipe(v.number(), v.gtValue(0)) }),
  v.object({ kind: v.literal("clip"), low: v.number(), high: v.number() }),
  v.object({ kind: v.literal("replace"), cell: Cell, by: Cell }),
  v.object({ kind: v.literal("indicate"), cell: Cell }),
  v.object({
    kind: v.literal("encode"),
    values: v.pipe(
      v.array(v.tuple([v.union([v.string(), v.number()]), v.number()])),
      v.transform((pairs) => new Map(pairs.map(([key, value]) => [String(key), value]))),
    ),
    missing: reading,
    other: reading,
  }),
]);

const SklearnTree = v.object({
  left: numbers,
  right: numbers,
  feature: numbers,
  threshold: v.array(v.nullable(v.number())),
  missingLeft: numbers,
  value: numbers,
  weight: numbers,
  rows: numbers,
  gain: numbers,
  bitsets: v.optional(v.array(v.nullable(numbers))),
});

const Sample = v.object({
  rows: v.array(v.array(v.nullable(v.union([v.string(), v.number()])))),
  labels: names,
  /** Per row, its probabilities or its one value. */
  scores: v.array(numbers),
});

export const Export = v.object({
  version: v.picklist([1, 2]),
  libraries: v.optional(v.record(v.string(), v.pipe(v.string(), v.regex(/^[\w.+!-]+$/))), {}),
  estimator: v.pipe(v.string(), v.regex(/^\w+$/)),
  kind: v.picklist(["tree", "forest", "boosting", "histogram", "adaboost", "xgboost", "lightgbm"]),
  names,
  labels: names,
  sample: v.nullish(Sample),
});

/** The columns of version 1. */
export const PlainColumns = v.object({ categories: v.array(names) });

export const Pipeline = v.object({
  /** `categories` are those that an encoder knows, and `levels` those of a pandas column, in the order of their codes. */
  inputs: v.array(v.object({ categories: names, levels: names })),
  /** The columns that the trees test. */
  features: v.array(v.object({ input: count, steps: v.array(Step) })),
});

export const OwnTrees = v.object({
  loss: v.optional(v.string(), ""),
  base: v.optional(numbers, [0]),
  rate: v.optional(v.number(), 1),
  weights: v.optional(numbers, []),
  totalWeight: v.optional(v.number(), 1),
  trees: v.array(SklearnTree),
});

export const Booster = v.object({
  /** The text of the library's own file. */
  booster: v.string(),
  missing: v.optional(reading, null),
  sparse: v.optional(v.boolean(), false),
  categorical: v.nullish(numbers),
});

export type Cell = v.InferOutput<typeof Cell>;
export type Step = v.InferOutput<typeof Step>;
export type SklearnTree = v.InferOutput<typeof SklearnTree>;
export type Sample = v.InferOutput<typeof Sample>;
export type Export = v.InferOutput<typeof Export>;
export type Pipeline = v.InferOutput<typeof Pipeline>;
export type OwnTrees = v.InferOutput<typeof OwnTrees>;
export type Booster = v.InferOutput<typeof Booster>;

const LIBRARIES = { sklearn: "scikit-learn", xgboost: "XGBoost", lightgbm: "LightGBM" } as const;

/** The libraries that the model was exported from, with their versions. */
export function librariesOf({ libraries }: Export): [SourceModel["library"], string][] {
  return Object.entries(LIBRARIES).flatMap(([module, name]) => (libraries[module] ? [[name, libraries[module]]] : []));
}
