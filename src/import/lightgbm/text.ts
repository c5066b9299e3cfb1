// LightGBM's file: blocks of `key=value` lines, where a value may be a list with spaces between its items.

import * as v from "valibot";
import { quoteLongIntegers } from "../../json.ts";
import { numberCategories } from "../columns.ts";
import { parseJson } from "../json.ts";
import { checkLengths, countText, damaged, parse, type SourceColumn } from "../source.ts";

const words = v.pipe(
  v.string(),
  v.transform((text) => (text === "" ? [] : text.split(" "))),
);

const list = v.pipe(
  v.optional(words, ""),
  v.transform((items) => items.map((item) => Number(item.replace("inf", "Infinity")))),
  v.check((items) => !items.includes(Number.NaN)),
);

const Header = v.object({
  version: v.optional(v.string()),
  num_tree_per_iteration: v.pipe(countText, v.minValue(1)),
  objective: v.optional(words),
  average_output: v.optional(v.string()),
  feature_names: words,
  feature_infos: words,
  tree_sizes: v.optional(words),
});

const LightgbmTree = v.object({
  num_leaves: countText,
  split_feature: list,
  split_gain: list,
  threshold: list,
  decision_type: list,
  left_child: list,
  right_child: list,
  leaf_value: list,
  leaf_count: list,
  internal_count: list,
  cat_boundaries: list,
  cat_threshold: list,
  is_linear: v.optional(v.string()),
});

const PandasCategories = v.nullable(v.array(v.array(v.union([v.string(), v.number(), v.boolean()]))));

export type LightgbmTree = v.InferOutput<typeof LightgbmTree>;

export interface PandasList extends Pick<SourceColumn, "otherSpellings"> {
  readonly categories: readonly string[];
}

export interface LightgbmModel extends v.InferOutput<typeof Header> {
  readonly trees: readonly LightgbmTree[];
  /** The columns that the training parameters call categorical. */
  readonly declared: readonly number[];
  /** The categories of each pandas column that had them, in the columns' order. */
  readonly pandas: readonly PandasList[];
}

function fieldsOf(block: string): Record<string, string> {
  return Object.fromEntries(
    block.split(/\r?\n/).map((line) => {
      const [key] = line.split("=", 1);
      return [key, line.slice(key.length + 1)];
    }),
  );
}

/** As pandas would write it in a table. */
function categoryText(category: string | number | boolean): string {
  return typeof category === "boolean" ? (category ? "True" : "False") : String(category);
}

function listOf(categories: readonly (string | number | boolean)[]): PandasList {
  const areNumbers = categories.every((each) => typeof each === "number");
  return areNumbers ? numberCategories(categories) : { categories: categories.map(categoryText) };
}

export function parseText(text: string): LightgbmModel {
  const end = text.search(/^end of trees/m);
  const trailer = text.slice(end);
  // Category names come last, so a file that is cut anywhere may have lost them.
  if (end < 0 || trailer.includes("\nparameters:") !== trailer.includes("\nend of parameters")) {
    throw damaged("it is cut short");
  }
  const [head, ...blocks] = text.slice(0, end).split(/^Tree=/m);
  const header = parse(Header, fieldsOf(head));
  checkLengths(header.feature_names.length, { feature_infos: header.feature_infos });
  checkLengths(blocks.length, { tree_sizes: header.tree_sizes ?? blocks });
  const pandas = parse(
    PandasCategories,
    parseJson(quoteLongIntegers(/^pandas_categorical:([^\n]*)/m.exec(trailer)?.[1] ?? "null")),
  );
  return {
    ...header,
    trees: blocks.map((block) => parse(LightgbmTree, fieldsOf(block))),
    declared: /^\[categorical_feature: ([\d,]+)\]/m.exec(trailer)?.[1].split(",").map(Number) ?? [],
    pandas: (pandas ?? []).map(listOf),
  };
}
