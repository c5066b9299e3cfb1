// The parts of XGBoost's file that prediction depends on.

import * as v from "valibot";
import { countText, numbers } from "../source.ts";

/** JSON holds the shortest decimals for them, and null here stands for NaN. */
const floats = v.pipe(
  v.custom<readonly (number | null)[]>(
    (input) => Array.isArray(input) && input.every((each) => typeof each === "number" || each === null),
  ),
  v.transform((list) => list.map((each) => Math.fround(each ?? Number.NaN))),
);

/** True and false before 1.6, and 1 and 0 since. */
const flags = v.custom<readonly (number | boolean)[]>(
  (input) => Array.isArray(input) && input.every((each) => typeof each === "number" || typeof each === "boolean"),
);

/** A column's categories: the bytes of their names, or whole numbers, of which those past 2^53 come as text. */
const Categories = v.object({
  offsets: v.optional(numbers),
  type: v.optional(v.number()),
  values: v.array(v.union([v.pipe(v.number(), v.integer()), v.pipe(v.string(), v.regex(/^-?\d{1,20}$/))])),
});

const XgboostTree = v.object({
  tree_param: v.object({ size_leaf_vector: countText }),
  left_children: numbers,
  right_children: numbers,
  split_indices: numbers,
  split_conditions: floats,
  default_left: flags,
  sum_hessian: v.optional(numbers, []),
  loss_changes: v.optional(floats, []),
  leaf_weights: v.optional(floats),
  base_weights: v.optional(v.unknown()),
  categories: v.optional(numbers, []),
  categories_nodes: v.optional(numbers, []),
  categories_segments: v.optional(numbers, []),
  categories_sizes: v.optional(numbers, []),
});

export const Forest = v.object({
  gbtree_model_param: v.object({ num_trees: countText, num_parallel_tree: v.optional(countText, "1") }),
  trees: v.array(XgboostTree),
  tree_info: numbers,
  iteration_indptr: v.optional(numbers),
  weight_drop: v.optional(floats),
  cats: v.optional(v.object({ enc: v.array(Categories) })),
});

export const XgboostLearner = v.object({
  attributes: v.optional(v.object({ best_iteration: v.optional(countText), scikit_learn: v.optional(v.string()) }), {}),
  feature_names: v.optional(v.array(v.string()), []),
  feature_types: v.optional(v.array(v.string()), []),
  learner_model_param: v.object({
    // One number before 3.1, and a bracketed list since.
    base_score: v.pipe(
      v.string(),
      v.transform((text) => text.replace(/^\[|\]$/g, "").split(",")),
      v.array(v.pipe(v.string(), v.nonEmpty(), v.transform(Number), v.finite(), v.transform(Math.fround))),
    ),
    num_class: countText,
    num_feature: countText,
    num_target: v.optional(countText, "1"),
  }),
  objective: v.object({ name: v.string() }),
  gradient_booster: v.object({
    name: v.string(),
    model: v.optional(v.unknown()),
    // DART, up to 3.2.
    gbtree: v.optional(v.object({ model: v.unknown() })),
    weight_drop: v.optional(floats),
  }),
});

/** What the scikit-learn wrapper adds. Only before 2.0 does it hold more than the estimator's type. */
export const Wrapper = v.object({
  _estimator_type: v.optional(v.string()),
  missing: v.nullish(v.number()),
});

export const VectorLeaves = v.object({ base_weights: floats });

export type XgboostTree = v.InferOutput<typeof XgboostTree>;
export type Forest = v.InferOutput<typeof Forest>;
export type XgboostLearner = v.InferOutput<typeof XgboostLearner>;
