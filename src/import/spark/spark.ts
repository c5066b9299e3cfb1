// Converts a saved Spark ML tree model, alone or at the end of a pipeline.

import * as v from "valibot";
import { quote } from "../../error.ts";
import { exp } from "../../maths.ts";
import type { Ensemble, Test } from "../../model/model.ts";
import { areBetweenFloats, lastFailing } from "../boundaries.ts";
import { numberSpellings } from "../columns.ts";
import { checkLengths, damaged, firstHighest, numbers, parse, type SourceModel, unsupported } from "../source.ts";
import { versionNotices } from "../versions.ts";
import { readStages, type Stage } from "./folder.ts";
import { runStage, type Slot, type StageOutputs, slotsOf, unsupportedStage } from "./pipeline.ts";
import { readTrees, type SavedNode, testOf, treeOf } from "./trees.ts";

const TREE_MODEL = /^(DecisionTree|RandomForest|GBT)(Classification|Regression)Model$/;

const Settings = v.object({
  featuresCol: v.optional(v.string(), "features"),
  labelCol: v.optional(v.string(), "label"),
  predictionCol: v.optional(v.string(), "prediction"),
  thresholds: v.optional(numbers),
});

const Renaming = v.object({ inputCol: v.string(), labels: v.optional(v.array(v.string())) });

/** With `thresholds`, Spark answers with the class whose probability is the greatest multiple of its threshold. */
function favoured(shares: readonly number[], thresholds: readonly number[]): number {
  return firstHighest(shares.map((share, label) => (thresholds[label] === 0 ? Infinity : share / thresholds[label])));
}

/** The greatest margin at which a boosted classifier still gives the first class. */
function boostedBoundary(thresholds: readonly number[] | undefined): number {
  if (!thresholds) return 0;
  if (thresholds.includes(0)) return thresholds[0] === 0 ? Number.MAX_VALUE : -Number.MAX_VALUE;
  const givesSecond = (margin: number): boolean => {
    const first = 1 / (1 + exp(2 * margin));
    return favoured([first, 1 - first], thresholds) === 1;
  };
  return lastFailing(givesSecond, -400, 400);
}

function ensembleOf({ kind, numTrees, numClasses }: Stage, thresholds?: readonly number[]): Ensemble | undefined {
  const sum = { combine: "sum", arithmetic: "f64", base: [0], multiplier: 1, divisor: 1, link: "identity" } as const;
  switch (kind) {
    case "GBTRegressionModel":
      return sum;
    case "GBTClassificationModel":
      return { ...sum, multiplier: 2, link: "sigmoid", threshold: { label: 1, above: boostedBoundary(thresholds) } };
    case "RandomForestRegressionModel":
      return { ...sum, divisor: numTrees };
    case "RandomForestClassificationModel":
      if (thresholds)
        throw unsupported("a Spark forest with `thresholds`", "Clear them, and compare its probabilities.");
      return { ...sum, combine: "shares", base: new Array(numClasses).fill(0), divisor: numTrees };
    default:
      return undefined;
  }
}

/** The classes' names: from an IndexToString on the prediction, or else from the indexer that made the target. */
function labelsOf(model: Stage, after: readonly Stage[], prediction: string, target: Slot): readonly string[] | number {
  const renaming = after.map((stage) => parse(Renaming, stage.settings)).find((each) => each.inputCol === prediction);
  const names = renaming?.labels?.length ? renaming.labels : target.categories;
  // An indexer that keeps invalid values adds a class for them.
  return names ? [...names, "__unknown"].slice(0, model.numClasses) : model.numClasses;
}

/** One slot for each of the user's columns, which a one-hot encoding spreads over several. */
function columnsAmong(slots: readonly Slot[]): Map<Slot["name"], Slot & { feature: number }> {
  const columns = new Map<Slot["name"], Slot & { feature: number }>();
  for (const slot of slots) {
    const column = columns.get(slot.name) ?? { ...slot, feature: columns.size };
    if (column.categories !== slot.categories) {
      throw unsupported(`a pipeline that encodes the column ${quote(String(slot.name))} in two ways`);
    }
    columns.set(slot.name, column);
  }
  return columns;
}

/** A StringIndexer names a double as Java writes it, `2.0` or `2.0E7`, and no table or caller need write it so. */
export function spellingsOfDoubles(categories: readonly string[]): string[][] | undefined {
  const doubles = categories.every((name) => /^(-?(0|[1-9]\d*)\.(0|\d*[1-9])(E-?\d+)?|NaN|-?Infinity)$/.test(name));
  return doubles ? categories.map((name) => numberSpellings(Number(name))) : undefined;
}

export async function readSpark(folder: string): Promise<SourceModel> {
  const stages = await readStages(folder);
  const at = stages.findIndex((stage) => TREE_MODEL.test(stage.kind));
  const made: StageOutputs = new Map();
  for (const stage of at < 0 ? stages : stages.slice(0, at)) await runStage(stage, made);
  if (at < 0) throw unsupported("a pipeline that has no tree, forest or boosted model");
  const [model, ...after] = stages.slice(at);
  for (const stage of after) if (stage.kind !== "IndexToString") throw unsupportedStage(stage);

  const { featuresCol, labelCol, predictionCol, thresholds } = parse(Settings, model.settings);
  if (thresholds) checkLengths(model.numClasses, { thresholds });
  const ensemble = ensembleOf(model, thresholds);
  const slots = slotsOf(made, featuresCol, model.numFeatures);
  const columns = columnsAmong(slots);
  // Without a pipeline, only its splits show that a slot holds categories.
  const coded = new Map<number, number>();
  const middles = Array.from(columns, () => new Set<number>());
  const test = (split: SavedNode["split"]): Test => {
    const slot = slots[split.featureIndex];
    const column = slot && columns.get(slot.name);
    if (!column) throw damaged("a split reads a column that the model does not have");
    if (split.numCategories >= 0) coded.set(column.feature, split.numCategories);
    else middles[column.feature].add(split.leftCategoriesOrThreshold[0] ?? 0);
    return testOf(split, slot, column.feature);
  };
  const classifies = model.kind.endsWith("ClassificationModel");
  const reading = model.kind.startsWith("GBT") ? "margin" : classifies ? "classes" : "value";
  const labelOf = (counts: readonly number[], shares: readonly number[]): number =>
    thresholds ? favoured(shares, thresholds) : firstHighest(counts);
  const trees = (await readTrees(model)).map((tree) => treeOf(tree, reading, test, labelOf));
  const [target] = slotsOf(made, labelCol);
  return {
    library: "Spark",
    kind: model.kind,
    target: String(target.name),
    columns: [...columns.values()].map(({ name, categories, feature }) => ({
      name: typeof name === "string" ? name : undefined,
      categories: categories ?? coded.get(feature),
      float32: areBetweenFloats([...middles[feature]]),
      otherSpellings: categories && spellingsOfDoubles(categories),
    })),
    labels: classifies ? labelsOf(model, after, predictionCol, target) : undefined,
    roundsInputs: false,
    trees,
    ensemble,
    notices: versionNotices("Spark", model.sparkVersion),
  };
}
