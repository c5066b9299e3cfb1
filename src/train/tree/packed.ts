// A tree as it is grown, in typed arrays. Most trees are only scored and thrown away, and the rest cross between
// threads, so the model's objects are made last, and only of the nodes that are kept.

import { blankTree, type FlatTree, featureAt, setNode } from "../../model/flat.ts";
import type { Node, Statistics, Test, Tree } from "../../model/model.ts";
import { type DecisionThreshold, labelOf, roundedMean, roundedMedian } from "./leaves.ts";

export interface PackedTree extends FlatTree {
  /** `FIGURES` numbers to a node. */
  readonly figures: Float64Array;
  /** A node's `counts` are those from its own entry here up to the next node's. */
  readonly starts: Int32Array;
  /** Two numbers to each label that a node has: the label, and its weight. */
  readonly counts: Float64Array;
  /** 0 for a tree of values, which are `medians` or else means. */
  readonly classes: number;
  readonly medians: boolean;
}

export const WEIGHT = 0;
export const ROWS = 1;
export const GAIN = 2;
export const IMPURITY = 3;
/** The mean or median, or the label that a leaf here would give. */
export const CENTRE = 4;
export const FIGURES = 5;

export function isSplit({ rights }: FlatTree, index: number): boolean {
  return rights[index] > index;
}

export function leavesIn({ rights }: FlatTree): number {
  return (rights.length + 1) / 2;
}

function enlarged<Numbers extends Int32Array | Float64Array>(numbers: Numbers): Numbers {
  const larger = new (numbers.constructor as new (length: number) => Numbers)(4 * numbers.length);
  larger.set(numbers);
  return larger;
}

/** Packs one tree after another, from their nodes in pre-order. */
export class Packer {
  private readonly decision: DecisionThreshold | undefined;
  private tests: FlatTree;
  private figures: Float64Array;
  private starts: Int32Array;
  private counts: Float64Array = new Float64Array(64);
  private size = 0;
  private classes = 0;
  private medians = false;

  /** There is room at first for so many `nodes`, and more is made as it is needed. */
  constructor(nodes: number, decision?: DecisionThreshold) {
    this.decision = decision;
    this.tests = blankTree(nodes);
    this.figures = new Float64Array(nodes * FIGURES);
    this.starts = new Int32Array(nodes + 1);
  }

  private widen(): void {
    const { rights, codes, thresholds, sets } = this.tests;
    this.tests = { rights: enlarged(rights), codes: enlarged(codes), thresholds: enlarged(thresholds), sets };
    this.figures = enlarged(this.figures);
    this.starts = enlarged(this.starts);
  }

  private addCounts(own: readonly number[], start: number): number {
    while (start + 2 * own.length > this.counts.length) this.counts = enlarged(this.counts);
    const { counts } = this;
    let end = start;
    for (let label = 0; label < own.length; label++) {
      if (own[label] === 0) continue;
      counts[end++] = label;
      counts[end++] = own[label];
    }
    return end;
  }

  /** Adds a node, which is the right child of `parent` unless that is -1, and gives its index. */
  add(statistics: Statistics, parent: number, test?: Test, gain = 0): number {
    if (this.size === this.tests.rights.length) this.widen();
    const { weight, rows = 0, impurity = 0, counts } = statistics;
    const { tests, figures, starts } = this;
    const index = this.size++;
    const at = index * FIGURES;
    this.classes = counts ? counts.length : 0;
    this.medians = statistics.median !== undefined;
    setNode(tests, index, test);
    if (parent >= 0) tests.rights[parent] = index;
    figures[at + WEIGHT] = weight;
    figures[at + ROWS] = rows;
    figures[at + GAIN] = gain;
    figures[at + IMPURITY] = impurity;
    if (counts) figures[at + CENTRE] = labelOf(counts, weight, this.decision);
    else figures[at + CENTRE] = (this.medians ? statistics.median : statistics.mean) as number;
    if (counts) starts[index + 1] = this.addCounts(counts, starts[index]);
    return index;
  }

  finish(): PackedTree {
    const { size, tests, classes, medians } = this;
    const starts = this.starts.slice(0, classes > 0 ? size + 1 : 0);
    this.size = 0;
    return {
      rights: tests.rights.slice(0, size),
      codes: tests.codes.slice(0, size),
      thresholds: tests.thresholds.slice(0, size),
      sets: tests.sets.splice(0),
      figures: this.figures.slice(0, size * FIGURES),
      starts,
      counts: this.counts.slice(0, starts.at(-1) ?? 0),
      classes,
      medians,
    };
  }
}

/** A trained tree has statistics at every node. */
export function statisticsOf(node: Node): Statistics {
  return node.statistics as Statistics;
}

export function pack({ nodes }: Tree, decision?: DecisionThreshold): PackedTree {
  const packer = new Packer(nodes.length, decision);
  const parents = new Int32Array(nodes.length).fill(-1);
  nodes.forEach((node, index) => {
    const statistics = statisticsOf(node);
    if (node.kind === "split") parents[node.right] = index;
    packer.add(statistics, parents[index], node.kind === "split" ? node.test : undefined, statistics.gain);
  });
  return packer.finish();
}

/** Per node, its parent. The root has -1. */
export function parentsOf({ rights }: FlatTree): Int32Array {
  const parents = new Int32Array(rights.length).fill(-1);
  for (let index = 0; index < rights.length; index++) {
    if (rights[index] > index) parents[index + 1] = parents[rights[index]] = index;
  }
  return parents;
}

export function rootImpurity({ figures }: PackedTree): number {
  return figures[IMPURITY];
}

/** Per feature, what the splits on it gain in all. */
export function featureGains(trees: readonly PackedTree[], features: number): Float64Array {
  const gains = new Float64Array(features);
  for (const tree of trees) {
    for (let index = 0; index < tree.rights.length; index++)
      gains[featureAt(tree, index)] += tree.figures[index * FIGURES + GAIN];
  }
  return gains;
}

/** The impurity of the leaves together, per unit of the tree's weight. */
export function leafImpurity(tree: PackedTree): number {
  const { figures, rights } = tree;
  let sum = 0;
  for (let index = 0; index < rights.length; index++) {
    if (!isSplit(tree, index)) sum += figures[index * FIGURES + WEIGHT] * figures[index * FIGURES + IMPURITY];
  }
  return sum / figures[WEIGHT];
}

/** The label's index or the value that the node would give as a leaf. */
export function answerAt({ figures, classes, medians }: PackedTree, index: number): number {
  const at = index * FIGURES;
  if (classes > 0) return figures[at + CENTRE];
  if (medians) return roundedMedian(figures[at + CENTRE], figures[at + IMPURITY]);
  return roundedMean(figures[at + CENTRE], figures[at + IMPURITY], figures[at + ROWS]);
}

/** A node's weight of every label. */
export function countsAt({ starts, counts, classes }: PackedTree, index: number): number[] {
  const own: number[] = [];
  for (let label = 0, at = starts[index], end = starts[index + 1]; label < classes; label++) {
    const present = at < end && counts[at] === label;
    own.push(present ? counts[at + 1] : 0);
    if (present) at += 2;
  }
  return own;
}
