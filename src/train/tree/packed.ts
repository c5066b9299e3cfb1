// A packed tree: nodes in typed arrays, in pre-order. Most trees are only scored and discarded, and the rest cross
// between threads, so model objects are made last, and only for the nodes that are kept.

import { blankTree, type FlatTree, featureAt, setNode } from "../../model/flat.ts";
import type { Node, Statistics, Test, Tree } from "../../model/model.ts";
import type { NodeStats } from "../criteria/criterion.ts";
import { zeroCounts } from "../criteria/criterion.ts";
import { chooseLabel, type DecisionThreshold, roundMean, roundMedian } from "./leaves.ts";

export interface PackedTree extends FlatTree {
  /** `STATS_PER_NODE` numbers per node, at the offsets below. */
  readonly nodeStats: Float64Array;
  /** A node's `counts` run from its offset to the next node's offset. */
  readonly countOffsets: Int32Array;
  /** Sparse class counts: a label and its weight, for each label in a node. */
  readonly counts: Float64Array;
  /** 0 for regression, where a node's value is a median if `medians`, and otherwise a mean. */
  readonly classes: number;
  readonly medians: boolean;
}

export const WEIGHT = 0;
export const ROWS = 1;
export const GAIN = 2;
export const IMPURITY = 3;
/** The mean or median, or the label that the node would predict as a leaf. */
export const VALUE = 4;
export const STATS_PER_NODE = 5;

export function isSplit({ rights }: FlatTree, index: number): boolean {
  return rights[index] > index;
}

export function countPackedLeaves({ rights }: FlatTree): number {
  return (rights.length + 1) / 2;
}

export function enlarge<Numbers extends Int32Array | Float64Array>(numbers: Numbers): Numbers {
  const larger = new (numbers.constructor as new (length: number) => Numbers)(4 * numbers.length);
  larger.set(numbers);
  return larger;
}

/** Packs one tree after another, from nodes that are added in pre-order. */
export class Packer {
  private readonly decision: DecisionThreshold | undefined;
  private tests: FlatTree;
  private nodeStats: Float64Array;
  private countOffsets: Int32Array;
  private counts: Float64Array = new Float64Array(64);
  private size = 0;
  private classes = 0;
  private medians = false;

  /** `nodes` is the initial capacity. The buffers grow as needed. */
  constructor(nodes: number, decision?: DecisionThreshold) {
    this.decision = decision;
    this.tests = blankTree(nodes);
    this.nodeStats = new Float64Array(nodes * STATS_PER_NODE);
    this.countOffsets = new Int32Array(nodes + 1);
  }

  private enlargeNodes(): void {
    const { rights, codes, thresholds, sets } = this.tests;
    this.tests = { rights: enlarge(rights), codes: enlarge(codes), thresholds: enlarge(thresholds), sets };
    this.nodeStats = enlarge(this.nodeStats);
    this.countOffsets = enlarge(this.countOffsets);
  }

  private addCounts(classCounts: readonly number[], labels: readonly number[] | undefined, start: number): number {
    const { length } = labels ?? classCounts;
    while (start + 2 * length > this.counts.length) this.counts = enlarge(this.counts);
    const { counts } = this;
    let end = start;
    for (let at = 0; at < length; at++) {
      const label = labels ? labels[at] : at;
      if (classCounts[label] === 0) continue;
      counts[end++] = label;
      counts[end++] = classCounts[label];
    }
    return end;
  }

  /** Adds a node, which is the right child of `parent` unless `parent` is -1. Returns the node's index. */
  add(statistics: Statistics & Pick<NodeStats, "labels">, parent: number, test?: Test, gain = 0): number {
    if (this.size === this.tests.rights.length) this.enlargeNodes();
    const { weight, rows = 0, impurity = 0, counts, labels } = statistics;
    const { tests, nodeStats, countOffsets } = this;
    const index = this.size++;
    const at = index * STATS_PER_NODE;
    this.classes = counts ? counts.length : 0;
    this.medians = statistics.median !== undefined;
    setNode(tests, index, test);
    if (parent >= 0) tests.rights[parent] = index;
    nodeStats[at + WEIGHT] = weight;
    nodeStats[at + ROWS] = rows;
    nodeStats[at + GAIN] = gain;
    nodeStats[at + IMPURITY] = impurity;
    if (counts) nodeStats[at + VALUE] = chooseLabel(counts, weight, this.decision, this.decision ? undefined : labels);
    else nodeStats[at + VALUE] = (this.medians ? statistics.median : statistics.mean) as number;
    if (counts) countOffsets[index + 1] = this.addCounts(counts, labels, countOffsets[index]);
    return index;
  }

  finish(): PackedTree {
    const { size, tests, classes, medians } = this;
    const countOffsets = this.countOffsets.slice(0, classes > 0 ? size + 1 : 0);
    this.size = 0;
    return {
      rights: tests.rights.slice(0, size),
      codes: tests.codes.slice(0, size),
      thresholds: tests.thresholds.slice(0, size),
      sets: tests.sets.splice(0),
      nodeStats: this.nodeStats.slice(0, size * STATS_PER_NODE),
      countOffsets,
      counts: this.counts.slice(0, countOffsets.at(-1) ?? 0),
      classes,
      medians,
    };
  }
}

/** A trained tree has statistics at every node. */
export function trainedStatistics(node: Node): Statistics {
  return node.statistics as Statistics;
}

export function pack({ nodes }: Tree, decision?: DecisionThreshold): PackedTree {
  const packer = new Packer(nodes.length, decision);
  const parents = new Int32Array(nodes.length).fill(-1);
  nodes.forEach((node, index) => {
    const statistics = trainedStatistics(node);
    if (node.kind === "split") parents[node.right] = index;
    packer.add(statistics, parents[index], node.kind === "split" ? node.test : undefined, statistics.gain);
  });
  return packer.finish();
}

/** Per node, its parent. The root has -1. */
export function findParents({ rights }: FlatTree): Int32Array {
  const parents = new Int32Array(rights.length).fill(-1);
  for (let index = 0; index < rights.length; index++) {
    if (rights[index] > index) parents[index + 1] = parents[rights[index]] = index;
  }
  return parents;
}

export function rootImpurity({ nodeStats }: PackedTree): number {
  return nodeStats[IMPURITY];
}

/** Per feature, the total gain of the splits on that feature. */
export function sumGainsByFeature(trees: readonly PackedTree[], features: number): Float64Array {
  const gains = new Float64Array(features);
  for (const tree of trees) {
    for (let index = 0; index < tree.rights.length; index++)
      gains[featureAt(tree, index)] += tree.nodeStats[index * STATS_PER_NODE + GAIN];
  }
  return gains;
}

/** The weighted mean impurity of the leaves. */
export function computeLeafImpurity(tree: PackedTree): number {
  const { nodeStats, rights } = tree;
  let sum = 0;
  for (let index = 0; index < rights.length; index++) {
    if (!isSplit(tree, index))
      sum += nodeStats[index * STATS_PER_NODE + WEIGHT] * nodeStats[index * STATS_PER_NODE + IMPURITY];
  }
  return sum / nodeStats[WEIGHT];
}

/** The label index or value that the node would predict as a leaf. */
export function predictionAt({ nodeStats, classes, medians }: PackedTree, index: number): number {
  const at = index * STATS_PER_NODE;
  if (classes > 0) return nodeStats[at + VALUE];
  if (medians) return roundMedian(nodeStats[at + VALUE], nodeStats[at + IMPURITY]);
  return roundMean(nodeStats[at + VALUE], nodeStats[at + IMPURITY], nodeStats[at + ROWS]);
}

/** A node's class counts, one for every label. */
export function countsAt({ countOffsets, counts, classes }: PackedTree, index: number): number[] {
  const classCounts = zeroCounts(classes);
  for (let at = countOffsets[index]; at < countOffsets[index + 1]; at += 2)
    classCounts[counts[at] | 0] = counts[at + 1];
  return classCounts;
}
