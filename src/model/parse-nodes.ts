// Parsing a model file's nodes, of which a forest has millions.

import {
  type Fail,
  type StoredModel,
  shaped,
  storedCategorySplit,
  storedLabelLeaf,
  storedNumberSplit,
  storedValueLeaf,
} from "./file-schema.ts";
import type { Label, Leaf, Model, Side, Statistics, Test, Tree } from "./model.ts";
import { buildTree } from "./tree.ts";
import { leavesHoldLabels } from "./validate.ts";

export type NamedModel = Omit<StoredModel, "inputs"> & Pick<Model, "features">;
type Fields = Record<string, unknown>;
type StoredStatistics = NonNullable<StoredModel["statistics"]>[number];

function codesOf<Key>(keys: readonly Key[]): Map<Key, number> {
  return new Map(keys.map((key, code) => [key, code]));
}

function fieldCount(node: Fields): number {
  let count = 0;
  for (const _ in node) count++;
  return count;
}

// The schemas take longer than all the rest of loading. So the commonest nodes are recognised here, and a schema sees
// only the others, and words any fault.

const isSide = (value: unknown): value is Side => value === "left" || value === "right";
const isText = (value: unknown): value is string => typeof value === "string";
const isNumber = (value: unknown): value is number => typeof value === "number";

function isCategorySplit(node: Fields): node is { if: string; in: string[]; missing: Side; unseen: Side } {
  const listed = Array.isArray(node.in) && node.in.every(isText);
  return listed && isText(node.if) && isSide(node.missing) && isSide(node.unseen) && fieldCount(node) === 4;
}

function isNumberSplit(node: Fields): node is { if: string; atMost: number; missing: Side } {
  return isText(node.if) && isNumber(node.atMost) && isSide(node.missing) && fieldCount(node) === 3;
}

function isValueLeaf(node: Fields): node is { value: number } {
  return isNumber(node.value) && fieldCount(node) === 1;
}

function isSharesLeaf(
  node: Fields,
  isLabel: (value: unknown) => boolean,
): node is { label: Label; labels?: Label[]; shares: number[] } {
  const { label, labels, shares } = node;
  const fields = Array.isArray(labels) && labels.every(isLabel) ? 3 : 2;
  return isLabel(label) && Array.isArray(shares) && shares.every(isNumber) && fieldCount(node) === fields;
}

/** The function that gives a share for every label, from those of some. Leaves with the same lone share share a list. */
function sharesReader(codes: Map<unknown, number>, fail: Fail): (labels: Label[], shares?: number[]) => number[] {
  const zeros = Array.from(codes, () => 0);
  const lone = zeros.map(() => new Map<number, number[]>());
  return (labels, shares) => {
    if (labels.length !== shares?.length) return fail("it needs a share for each of its labels");
    const known = labels.length === 1 ? lone[codes.get(labels[0]) ?? -1] : undefined;
    const found = known?.get(shares[0]);
    if (found) return found;
    const all = zeros.slice();
    for (let at = 0, last = -1; at < labels.length; at++) {
      const code = codes.get(labels[at]) ?? -1;
      if (code <= last) fail("its labels are not some of the model's, in the model's order");
      all[code] = shares[at];
      last = code;
    }
    known?.set(shares[0], all);
    return all;
  };
}

/** Turns a stored node's names into indices. A name that is not listed becomes -1, which validation refuses. */
export function nodeReader(stored: NamedModel, fail: Fail): (node: unknown, statistics?: Statistics) => Leaf | Test {
  const features = codesOf(stored.features.map((feature) => feature.name));
  const codes = codesOf<unknown>(stored.labels);
  const categories = stored.features.map((feature) => codesOf(feature.kind === "category" ? feature.categories : []));
  const holdsLabels = leavesHoldLabels(stored);
  const isLabel = (value: unknown): boolean => codes.has(value);
  const readShares = sharesReader(codes, fail);
  return (given, statistics) => {
    const node: Fields = Object(given);
    if (node.in !== undefined) {
      const split = isCategorySplit(node) ? node : shaped(storedCategorySplit, given, fail);
      const feature = features.get(split.if) ?? -1;
      const listed = split.in.map((category) => categories[feature]?.get(category) ?? -1);
      if (listed.some((code, at) => at > 0 && code < listed[at - 1])) listed.sort((a, b) => a - b);
      return { kind: "category", feature, categories: listed, missing: split.missing, unseen: split.unseen };
    }
    if (node.if !== undefined) {
      const { if: name, atMost, missing } = isNumberSplit(node) ? node : shaped(storedNumberSplit, given, fail);
      return { kind: "number", feature: features.get(name) ?? -1, threshold: Number(atMost), missing };
    }
    if (!holdsLabels) {
      if (!isValueLeaf(node))
        return { kind: "leaf", ...shaped(storedValueLeaf, given, fail), ...(statistics && { statistics }) };
      return statistics ? { kind: "leaf", value: node.value, statistics } : { kind: "leaf", value: node.value };
    }
    const leaf = isSharesLeaf(node, isLabel) ? node : shaped(storedLabelLeaf, given, fail);
    const value = codes.get(leaf.label) ?? -1;
    const shares = leaf.labels ? readShares(leaf.labels, leaf.shares) : leaf.shares;
    if (statistics) return shares ? { kind: "leaf", value, shares, statistics } : { kind: "leaf", value, statistics };
    return shares ? { kind: "leaf", value, shares } : { kind: "leaf", value };
  };
}

/** A node has statistics if it has a weight. */
function statisticsAt(lists: Partial<StoredStatistics>, at: number): Statistics | undefined {
  const weight = lists.weight?.[at];
  if (weight == null) return undefined;
  const known: { -readonly [Name in keyof Statistics]: Statistics[Name] } = { weight };
  const { rows, counts, mean, median, impurity, gain } = lists;
  if (rows?.[at] != null) known.rows = rows[at];
  if (counts?.[at] != null) known.counts = counts[at];
  if (mean?.[at] != null) known.mean = mean[at];
  if (median?.[at] != null) known.median = median[at];
  if (impurity?.[at] != null) known.impurity = impurity[at];
  if (gain?.[at] != null) known.gain = gain[at];
  return known;
}

export function readTrees(stored: NamedModel, failModel: Fail): Tree[] {
  let number = 0;
  let read = 0;
  const fail: Fail = (fault) => failModel(`tree ${number}, node ${read}: ${fault}`);
  const readNode = nodeReader(stored, fail);
  return stored.trees.map(({ nodes, output }) => {
    const lists = stored.statistics?.[number] ?? {};
    number++;
    read = 0;
    const tree = buildTree(
      null,
      () => {
        if (read++ === nodes.length) fail("the list ends before the tree does");
        const statistics = statisticsAt(lists, read - 1);
        const node = readNode(nodes[read - 1], statistics);
        if (statistics?.counts && statistics.counts.length !== stored.labels.length) fail("it needs a count per label");
        return node.kind === "leaf" ? node : { kind: "split", test: node, left: null, right: null, statistics };
      },
      output,
    );
    if (read < nodes.length) fail("the tree ends before the list does");
    return tree;
  });
}
