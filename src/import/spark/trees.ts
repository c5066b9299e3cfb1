// Reads Spark ML's table of nodes, and converts its splits and leaves.

import * as v from "valibot";
import type { Leaf, Side, Statistics, Test, Tree } from "../../model/model.ts";
import type { PendingSplit } from "../../model/tree.ts";
import { checkLengths, count, damaged, numbers, readTree } from "../source.ts";
import { readRows, type Stage } from "./folder.ts";
import type { Slot } from "./pipeline.ts";

const SavedNode = v.object({
  id: v.number(),
  prediction: v.number(),
  impurityStats: numbers,
  rawCount: v.optional(v.pipe(v.bigint(), v.transform(Number))),
  gain: v.number(),
  leftChild: v.number(),
  rightChild: v.number(),
  split: v.object({ featureIndex: v.number(), leftCategoriesOrThreshold: numbers, numCategories: v.number() }),
});

export type SavedNode = v.InferOutput<typeof SavedNode>;

// Spark 4 names the columns that earlier versions only number.
const SavedWeight = v.union([
  v.object({ treeID: count, weights: v.number() }),
  v.pipe(
    v.object({ _1: count, _3: v.number() }),
    v.transform((row) => ({ treeID: row._1, weights: row._3 })),
  ),
]);

export interface SparkTree {
  readonly nodes: readonly SavedNode[];
  readonly weight: number;
}

export async function readTrees(stage: Stage): Promise<SparkTree[]> {
  const byId = (nodes: SavedNode[]): SavedNode[] => {
    if (nodes.sort((a, b) => a.id - b.id).some((node, at) => node.id !== at)) throw damaged("a tree lacks a node");
    return nodes;
  };
  if (stage.kind.startsWith("DecisionTree"))
    return [{ nodes: byId(await readRows(stage, "data", SavedNode)), weight: 1 }];
  const treesMetadata = await readRows(stage, "treesMetadata", SavedWeight);
  checkLengths(stage.numTrees, { treesMetadata });
  const groups = treesMetadata.map((): SavedNode[] => []);
  for (const { treeID, nodeData } of await readRows(stage, "data", v.object({ treeID: count, nodeData: SavedNode }))) {
    if (treeID >= groups.length) throw damaged(`tree ${treeID} has no weight`);
    groups[treeID].push(nodeData);
  }
  return treesMetadata
    .sort((a, b) => a.treeID - b.treeID)
    .map(({ weights }, at) => ({ nodes: byId(groups[at]), weight: weights }));
}

/** The test that `split` makes on the user's own column, which is `feature` in the model. */
export function testOf(split: SavedNode["split"], slot: Slot, feature: number): Test {
  const { leftCategoriesOrThreshold: listed, numCategories } = split;
  // Spark holds the smaller set, and sends whatever is not in it the other way.
  const strangersLeft = listed.length > numCategories >> 1;
  const sideOf = (left: boolean): Side => (left ? "left" : "right");
  if (!slot.categories) {
    if (numCategories < 0) return { kind: "number", feature, threshold: listed[0], missing: "right" };
    const side = sideOf(strangersLeft);
    return { kind: "category", feature, categories: listed.toSorted((a, b) => a - b), missing: side, unseen: side };
  }
  const left = new Set(listed);
  const goesLeft = (code: number): boolean => {
    const value = slot.encode(code);
    return numCategories < 0 ? value <= listed[0] : value < numCategories ? left.has(value) : strangersLeft;
  };
  const side = sideOf(goesLeft(slot.categories.length));
  return {
    kind: "category",
    feature,
    categories: [...slot.categories.keys()].filter(goesLeft),
    missing: side,
    unseen: side,
  };
}

/** What a leaf says: a share for each class, a value, or a boosted tree's margin. */
export type LeafKind = "classes" | "value" | "margin";

export function treeOf(
  tree: SparkTree,
  reading: LeafKind,
  test: (split: SavedNode["split"]) => Test,
  labelOf: (counts: readonly number[], shares: readonly number[]) => number,
): Tree {
  return readTree(tree.nodes.length, (index): Leaf | PendingSplit<number> => {
    const { prediction, impurityStats, rawCount: rows, gain, leftChild, rightChild, split } = tree.nodes[index];
    // For classes these are the weight of each. Otherwise they are the total weight and two moments.
    const weight = reading === "classes" ? impurityStats.reduce((sum, each) => sum + each, 0) : impurityStats[0];
    const statistics: Statistics = {
      weight,
      rows,
      counts: reading === "classes" ? impurityStats : undefined,
      mean: reading === "value" ? prediction : undefined,
    };
    if (leftChild >= 0) {
      const withGain = { ...statistics, gain: Math.max(0, gain) * weight };
      return { kind: "split", test: test(split), left: leftChild, right: rightChild, statistics: withGain };
    }
    if (reading !== "classes")
      return { kind: "leaf", value: prediction * (reading === "margin" ? tree.weight : 1), statistics };
    const shares = impurityStats.map((each) => each / (weight || 1));
    return { kind: "leaf", value: labelOf(impurityStats, shares), shares, statistics };
  });
}
