// Backfitting: a sum of trees in which each tree in turn is regrown, pruned or refitted on what the others leave.
// It lowers the loss, plus penalties on the leaves, plus the bytes at a given worth.

import type { Test } from "../../../model/model.ts";
import { type Random, seededRandom } from "../../../random.ts";
import { MAX_BINS } from "../../columns/bins.ts";
import { type BinnedColumn, binColumns } from "../../columns/packed-bins.ts";
import { type PreprocessedData, preprocess, routeMissingAsImputed } from "../../columns/preprocess.ts";
import { allRows } from "../../columns/training-data.ts";
import { poolLeaves } from "../../monotone/growing.ts";
import type { BoostTask } from "../booster.ts";
import { drawGroups, drawRows } from "../sampling.ts";
import { minHessian, type Regularisation, softThreshold, structureScore } from "../splitter.ts";
import type { Prices } from "./prices.ts";
import { Residuals } from "./residuals.ts";
import { type BinTest, createTest, PricedSplitter, type SplitRequest } from "./splitter.ts";

export interface BackfitTask extends BoostTask {
  /** Whether every tree serves all the labels. Otherwise a tree has one output. */
  readonly shared: boolean;
  readonly prices: Prices;
  /** The most trees that add to one output. */
  readonly rounds: number;
}

export interface FitNode {
  readonly rows: number;
  /** Per output, the sum of the gradients that the node's rows would have without this tree, then of their hessians. */
  readonly totals: Float64Array;
  /** The node's rows have the entries from `first` up to `last` in the tree's `values`. */
  first: number;
  last: number;
  gain: number;
  split?: { readonly test: BinTest; readonly left: FitNode; readonly right: FitNode };
}

export interface FitTree {
  root: FitNode;
  /** The first of its outputs. */
  readonly output: number;
  readonly groups: readonly (readonly BinnedColumn[])[];
  /** Per position, its entry in `values`. */
  readonly leafOf: Uint8Array;
  /** Per output, what each entry now adds to the margins. */
  values: Float64Array[];
}

/** A leaf's number fits a byte. */
const MAX_LEAVES = 256;
/** When all labels step at once, each takes less than a full step. */
const SHARED_DAMPING = 1.5;
/** A split is grown if it loses no more than this share of a leaf's worth, since splits below it may make up for that. */
const LOOKAHEAD = 0.6;
/** A row is trimmed if its hessian is at most this share of the mean in its node. */
const TRIMMED_HESSIAN = 0.05;
/** Leaves are refitted each time that pruning has taken this share of the bytes. */
const PRUNING_STEP = 0.06;

export function listNodes(node: FitNode, nodes: FitNode[] = []): FitNode[] {
  nodes.push(node);
  return node.split ? listNodes(node.split.right, listNodes(node.split.left, nodes)) : nodes;
}

function hasTwoLeaves({ split }: FitNode): boolean {
  return split !== undefined && !split.left.split && !split.right.split;
}

function estimateGainByChance(gradientPairs: Float64Array): number {
  let squares = 0;
  let hessian = 0;
  for (let at = 0; at < gradientPairs.length; at += 2) {
    squares += gradientPairs[at] * gradientPairs[at];
    hessian += gradientPairs[at + 1];
  }
  return squares / hessian;
}

export class Backfitter {
  readonly data: PreprocessedData;
  readonly residuals: Residuals;
  trees: FitTree[] = [];
  /** The bytes of all splits, by the task's prices. */
  bytes = 0;
  private readonly task: BackfitTask;
  private readonly columns: readonly BinnedColumn[];
  private readonly regularisation: Regularisation & { gainByChance: number };
  private readonly splitter: PricedSplitter;
  private readonly random: Random;
  private readonly all: Int32Array;
  private readonly positions: Int32Array;
  private readonly trimmed: Int32Array;
  /** Per output of a tree, each position's gradient and hessian. */
  private readonly pairs: readonly Float64Array[];
  private readonly tests: Map<BinTest, Test> = new Map();

  constructor(task: BackfitTask) {
    const { train, params } = task;
    this.task = task;
    this.data = preprocess(task.data, train, params);
    this.residuals = new Residuals(this.data, train);
    this.columns = binColumns(this.data.columns, task.features, train);
    this.regularisation = {
      l1: task.l1 / this.residuals.unit,
      l2: task.l2,
      minLeaf: params.minLeaf,
      minHessian: minHessian(train.length),
      gainByChance: 0,
      constraints: params.constraints,
    };
    this.random = seededRandom(task.seed);
    this.all = allRows(train.length);
    this.positions = allRows(train.length);
    this.trimmed = new Int32Array(train.length);
    this.pairs = Array.from({ length: task.shared ? task.data.classes : 1 }, () => new Float64Array(2 * train.length));
    this.splitter = new PricedSplitter(this.columns, this.all, this.pairs.length, this.regularisation, task.prices);
  }

  /** The same test on values. */
  testOf(onBins: BinTest): Test {
    const test = this.tests.get(onBins) ?? routeMissingAsImputed(this.data, createTest(onBins));
    this.tests.set(onBins, test);
    return test;
  }

  private fillGradients({ output }: FitTree): void {
    const damping = this.task.shared ? SHARED_DAMPING : 1;
    for (const [at, pairs] of this.pairs.entries()) this.residuals.fillGradients(output + at, damping, pairs);
  }

  private scoreOf({ totals }: FitNode): number {
    let score = 0;
    for (let at = 0; at < totals.length; at += 2)
      score += structureScore(totals[at], totals[at + 1], this.regularisation);
    return score;
  }

  /** The bytes of one of a test's splits. The root also pays for the tree's first leaf. */
  private priceOf({ rows, split }: FitNode): number {
    const { leaf, test } = this.task.prices;
    return (rows === this.all.length ? 2 * leaf : leaf) + (split?.test.uses === 1 ? test : 0);
  }

  private attach(node: FitNode, split: NonNullable<FitNode["split"]>): void {
    node.split = split;
    split.test.uses++;
    this.bytes += this.priceOf(node);
  }

  /** Makes the node a leaf. */
  private cut(node: FitNode): void {
    if (!node.split) return;
    this.cut(node.split.left);
    this.cut(node.split.right);
    this.bytes -= this.priceOf(node);
    node.split.test.uses--;
    node.split = undefined;
  }

  private createNode(start: number, end: number, positions = this.positions): FitNode {
    const totals = new Float64Array(2 * this.pairs.length);
    for (const [output, pairs] of this.pairs.entries()) {
      let [gradient, hessian] = [0, 0];
      for (let at = start; at < end; at++) {
        gradient += pairs[2 * positions[at]];
        hessian += pairs[2 * positions[at] + 1];
      }
      totals[2 * output] = gradient;
      totals[2 * output + 1] = hessian;
    }
    return { rows: end - start, totals, first: 0, last: 0, gain: 0 };
  }

  /** Weight trimming: a search for a split skips the rows whose label is already all but certain. */
  private trim({ rows, totals }: FitNode, start: number): SplitRequest {
    const { positions, trimmed } = this;
    const [pairs] = this.pairs;
    const least = (TRIMMED_HESSIAN * totals[1]) / rows;
    let end = 0;
    for (let at = start; at < start + rows; at++) {
      trimmed[end] = positions[at];
      end += Number(pairs[2 * positions[at] + 1] > least);
    }
    return { positions: trimmed, start: 0, end, totals: this.createNode(0, end, trimmed).totals };
  }

  /** Moves the positions that go left to the front, and returns where the others start. */
  private partition({ binned: { words, lane }, sides }: BinTest, start: number, end: number): number {
    const { positions } = this;
    let middle = start;
    for (let at = start; at < end; at++) {
      const position = positions[at];
      positions[at] = positions[middle];
      positions[middle] = position;
      middle += 1 - sides[(words[position] >> (8 * lane)) & (MAX_BINS - 1)];
    }
    return middle;
  }

  /** Keeps the tree's upper splits, grows the rest anew up to `maxBytes` in all, and prunes what does not pay. */
  private growNodes({ root, groups }: FitTree, worth: number, maxBytes: number): FitNode {
    const { params, prices } = this.task;
    const { positions, residuals } = this;
    const minGain = (params.minGain * positions.length) / residuals.unit / residuals.unit;
    const trims = this.data.classes > 0 && !this.task.shared && params.minLeaf === 1;
    // Returns the subtree's gain, less the worth of its bytes.
    const grow = (node: FitNode, old: FitNode | undefined, start: number, depth: number): number => {
      const end = start + node.rows;
      let test = old?.split?.test;
      if (old?.split) {
        if (hasTwoLeaves(old)) test = undefined;
        this.bytes -= this.priceOf(old);
        old.split.test.uses--;
      }
      const splittable = depth < params.maxDepth && node.rows >= Math.max(params.minSplit, 2 * params.minLeaf);
      if (!test && splittable && (old?.split || this.bytes < maxBytes)) {
        const request = trims ? this.trim(node, start) : { positions, start, end, totals: node.totals };
        test = this.splitter.find(request, groups, this.pairs, worth, -LOOKAHEAD * worth * prices.leaf);
      }
      if (!test) return 0;
      const middle = this.partition(test, start, end);
      const [left, right] = [this.createNode(start, middle), this.createNode(middle, end)];
      this.attach(node, { test, left, right });
      node.gain = this.scoreOf(left) + this.scoreOf(right) - this.scoreOf(node);
      const own = node.gain - worth * this.priceOf(node);
      const [oldLeft, oldRight] = [old?.split?.left, old?.split?.right];
      const profit = own + grow(left, oldLeft, start, depth + 1) + grow(right, oldRight, middle, depth + 1);
      if (profit > 0 && (minGain === 0 || node.gain >= minGain)) return profit;
      this.cut(node);
      return 0;
    };
    positions.set(this.all);
    const grown = this.createNode(0, positions.length);
    grow(grown, root, 0, 0);
    for (let extra = (listNodes(grown).length + 1) / 2 - Math.min(params.maxLeaves, MAX_LEAVES); extra > 0; extra--)
      this.cut(this.sortPrunable([grown])[0]);
    return grown;
  }

  /** The splits that have only leaves below them, by ascending gain for their bytes. */
  private sortPrunable(roots: readonly FitNode[]): FitNode[] {
    const nodes = roots.flatMap((root) => listNodes(root).filter(hasTwoLeaves));
    return nodes.sort((a, b) => a.gain / this.priceOf(a) - b.gain / this.priceOf(b));
  }

  /** Gives each leaf its best value, as `adjust` changes it. `adjust` must keep values in order. */
  private setLeaves(tree: FitTree, adjust?: (value: number) => number): void {
    const { l1, l2, constraints } = this.regularisation;
    const leaves = listNodes(tree.root).filter(({ split }) => !split);
    tree.values = tree.values.map((before, output) => {
      const values = new Float64Array(before.length);
      const weightOf = ({ totals }: FitNode): number => totals[2 * output + 1] + l2;
      const stepOf = (node: FitNode): number => -softThreshold(node.totals[2 * output], l1) / weightOf(node);
      const pooled =
        constraints &&
        poolLeaves(tree.root, constraints, (node) =>
          node.split
            ? { ...node.split, test: this.testOf(node.split.test) }
            : { value: stepOf(node), weight: weightOf(node) },
        );
      for (const leaf of leaves) {
        const value = pooled?.get(leaf) ?? stepOf(leaf);
        values.fill(adjust ? adjust(value) : value, leaf.first, leaf.last);
      }
      const changes = values.map((value, at) => value - before[at]);
      this.residuals.add(tree.output + output, tree.leafOf, changes);
      return values;
    });
  }

  private regrow(tree: FitTree, worth: number, maxBytes: number, share: number): void {
    const { task, positions, residuals } = this;
    const { leafOf } = tree;
    const [, unsampled] = drawRows(this.all, task.rowSample, this.random);
    this.fillGradients(tree);
    if (task.params.chargeSets) this.regularisation.gainByChance = estimateGainByChance(this.pairs[0]);
    for (const [output, pairs] of this.pairs.entries()) {
      const values = tree.values[output];
      for (let at = 0; at < leafOf.length; at++) pairs[2 * at] -= pairs[2 * at + 1] * values[leafOf[at]];
      for (const at of unsampled) pairs[2 * at] = pairs[2 * at + 1] = 0;
      const removal = values.map((value) => -value);
      residuals.add(tree.output + output, leafOf, removal);
    }
    tree.root = this.growNodes(tree, worth, maxBytes);
    let [leaves, at] = [0, 0];
    for (const node of listNodes(tree.root)) {
      if (node.split) continue;
      for (const end = at + node.rows; at < end; at++) leafOf[positions[at]] = leaves;
      [node.first, node.last] = [leaves, ++leaves];
    }
    for (const node of listNodes(tree.root).reverse())
      if (node.split) [node.first, node.last] = [node.split.left.first, node.split.right.last];
    tree.values = this.pairs.map(() => new Float64Array(leaves));
    if (share === 1 || tree.root.split) this.setLeaves(tree, (value) => share * value);
  }

  /** One Newton step for a tree's leaves, with the other trees held. */
  refitTree(tree: FitTree, adjust?: (value: number) => number): void {
    const { leafOf } = tree;
    const nodes = listNodes(tree.root);
    this.fillGradients(tree);
    for (const [output, pairs] of this.pairs.entries()) {
      const values = tree.values[output];
      const sums = new Float64Array(2 * values.length);
      for (let at = 0; at < leafOf.length; at++) {
        sums[2 * leafOf[at]] += pairs[2 * at];
        sums[2 * leafOf[at] + 1] += pairs[2 * at + 1];
      }
      for (const { totals, first, last } of nodes) {
        totals[2 * output] = totals[2 * output + 1] = 0;
        for (let leaf = first; leaf < last; leaf++) {
          totals[2 * output] += sums[2 * leaf] - sums[2 * leaf + 1] * values[leaf];
          totals[2 * output + 1] += sums[2 * leaf + 1];
        }
      }
    }
    for (const node of nodes)
      if (node.split) node.gain = this.scoreOf(node.split.left) + this.scoreOf(node.split.right) - this.scoreOf(node);
    this.setLeaves(tree, adjust);
  }

  /** Refits every tree once. A tree that has no split left becomes part of the base. */
  refit(): void {
    for (const tree of this.trees) this.refitTree(tree);
    for (const { root, values, output } of this.trees)
      if (!root.split) for (const [at, [value]] of values.entries()) this.residuals.base[output + at] += value;
    this.trees = this.trees.filter(({ root }) => root.split);
  }

  /** Boosts new trees while they pay for their bytes, then regrows every tree. Growth stops at about `maxBytes`. */
  grow(worth: number, maxBytes: number): void {
    const { task, pairs } = this;
    const old = [...this.trees];
    const add = (output: number): boolean => {
      if (this.bytes >= maxBytes || this.trees.filter((tree) => tree.output === output).length >= task.rounds)
        return false;
      const tree: FitTree = {
        root: { rows: 0, totals: new Float64Array(0), first: 0, last: 0, gain: 0 },
        output,
        groups: drawGroups(this.columns, task.columnSample, this.random),
        leafOf: new Uint8Array(this.all.length),
        values: pairs.map(() => new Float64Array(1)),
      };
      this.regrow(tree, worth, maxBytes, task.learningRate);
      if (tree.root.split || task.learningRate === 1) this.trees.push(tree);
      return tree.root.split !== undefined;
    };
    for (let outputs = task.shared ? [0] : [...this.residuals.base.keys()]; outputs.length > 0; )
      outputs = outputs.filter(add);
    for (const tree of old) this.regrow(tree, worth, maxBytes, 1);
    this.refit();
  }

  /** Prunes the splits that gain least for their bytes, down to `maxBytes`. */
  prune(maxBytes: number): void {
    while (this.bytes > maxBytes && this.trees.length > 0) {
      const goal = Math.max(maxBytes, (1 - PRUNING_STEP) * this.bytes);
      for (const node of this.sortPrunable(this.trees.map(({ root }) => root))) if (this.bytes > goal) this.cut(node);
      this.refit();
    }
  }
}
