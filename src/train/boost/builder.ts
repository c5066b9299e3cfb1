// Grows one gradient-boosted tree, leaf-wise, from histograms of gradients and hessians with histogram subtraction.

import type { Test } from "../../model/model.ts";
import { MAX_BINS } from "../columns/bins.ts";
import { type BinnedColumn, MISSING_BIN } from "../columns/packed-bins.ts";
import { type PreprocessedData, routeMissingAsImputed } from "../columns/preprocess.ts";
import { chooseThreshold } from "../columns/training-data.ts";
import { TIE_TOLERANCE } from "../criteria/criterion.ts";
import { poolLeaves } from "../monotone/growing.ts";
import { EMPTY, SkewHeaps } from "../tree/heap.ts";
import { type PackedTree, Packer } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import {
  BUILT,
  buildHistogram,
  HISTOGRAM_SIZE,
  loadParent,
  SMALL_NODE_ROWS,
  SUBTRACTED,
  saveHistogram,
  subtractHistogram,
} from "./histograms.ts";
import { findSplit, NodeSplitInfo, type Regularisation, softThreshold, structureScore } from "./splitter.ts";

export interface BoostTreeParams extends Regularisation, Pick<TreeParams, "maxDepth" | "maxLeaves" | "minSplit"> {
  readonly minTotalGain: number;
  /** Converts a Newton step to a leaf's fixed-point integer: the learning rate divided by the unit. */
  readonly leafScale: number;
  /** Converts a gain to the gain that the model records. */
  readonly gainScale: number;
}

/** A node of the tree being grown. */
class BoostNode extends NodeSplitInfo {
  depth = 0;
  /** One histogram per group of columns, kept while the children may need it for histogram subtraction. */
  histograms: Float64Array[] | undefined;
  children: { readonly test: Test; readonly left: BoostNode; readonly right: BoostNode } | undefined;
  /** The node's hessian in thousandths, rounded so that children add up to their parent. */
  cover = 0;
}

const BIN_MASK = MAX_BINS - 1;

/** By bin, 1 if the current split sends the bin right. */
const sides = new Uint8Array(MAX_BINS);

/**
 * Copies a node's positions into `to`: the left child's from the start, the right's from the end. Returns the boundary.
 */
function partition({ positions, start, end }: NodeSplitInfo, { words, lane }: BinnedColumn, to: Int32Array): number {
  const shift = 8 * lane;
  let left = start;
  let right = end - 1;
  // Each position is written to both ends and counted at one, so there is no branch to mispredict.
  let at = start;
  for (; (end - at) & 3; at++) {
    const side = sides[(words[positions[at]] >> shift) & BIN_MASK];
    to[left] = to[right] = positions[at];
    left += 1 - side;
    right -= side;
  }
  for (; at < end; at += 4) {
    const a = positions[at];
    const b = positions[at + 1];
    const c = positions[at + 2];
    const d = positions[at + 3];
    const afterA = sides[(words[a] >> shift) & BIN_MASK];
    const afterB = afterA + sides[(words[b] >> shift) & BIN_MASK];
    const afterC = afterB + sides[(words[c] >> shift) & BIN_MASK];
    const afterD = afterC + sides[(words[d] >> shift) & BIN_MASK];
    to[left] = to[right] = a;
    to[(left + 1 - afterA) | 0] = to[(right - afterA) | 0] = b;
    to[(left + 2 - afterB) | 0] = to[(right - afterB) | 0] = c;
    to[(left + 3 - afterC) | 0] = to[(right - afterC) | 0] = d;
    left = (left + 4 - afterD) | 0;
    right = (right - afterD) | 0;
  }
  return left;
}

export function createNumberTest(
  { low, high, missing }: Pick<NodeSplitInfo, "low" | "high" | "missing">,
  binned: BinnedColumn,
  majorityLeft: boolean,
): Test {
  const { feature, column, firstRanks, lastRanks } = binned;
  const threshold = chooseThreshold(
    column,
    lastRanks[low],
    high < firstRanks.length ? firstRanks[high] : column.distinctValues.length,
  );
  return { kind: "number", feature, threshold, missing: missing ?? (majorityLeft ? "left" : "right") };
}

export function createCategoryTest({ feature, column, firstRanks }: BinnedColumn, left: Int32Array): Test {
  const categories: number[] = [];
  for (const bin of left) if (bin !== MISSING_BIN) categories.push(column.distinctValues[firstRanks[bin]]);
  categories.sort((a, b) => a - b);
  const missing = categories.length < left.length ? "left" : "right";
  return { kind: "category", feature, categories, missing, unseen: "right" };
}

function addToMargins(margins: Float64Array, { positions, start, end }: NodeSplitInfo, value: number): void {
  let at = start;
  for (; (end - at) & 3; at++) margins[positions[at]] += value;
  for (; at < end; at += 4) {
    const a = positions[at];
    const b = positions[at + 1];
    const c = positions[at + 2];
    const d = positions[at + 3];
    margins[a] += value;
    margins[b] += value;
    margins[c] += value;
    margins[d] += value;
  }
}

/** The sum of the gradients at `positions` if `part` is 0, or of the hessians if `part` is 1. */
function sumPairs(positions: Int32Array, gradientPairs: Float64Array, part: number): number {
  let sum = 0;
  let at = 0;
  for (; (positions.length - at) & 3; at++) sum += gradientPairs[(positions[at] << 1) | part];
  for (; at < positions.length; at += 4) {
    const firstTwo = gradientPairs[(positions[at] << 1) | part] + gradientPairs[(positions[at + 1] << 1) | part];
    sum += firstTwo + (gradientPairs[(positions[at + 2] << 1) | part] + gradientPairs[(positions[at + 3] << 1) | part]);
  }
  return sum;
}

/** Grows one tree after another on the same rows, reusing its buffers. */
export class BoostTreeBuilder {
  private readonly imputation: Pick<PreprocessedData, "imputedValues">;
  /** A node's positions are in one buffer, and its children's in the other. */
  private readonly buffers: readonly [Int32Array, Int32Array];
  private readonly freeHistograms: Float64Array[] = [];
  private readonly packer: Packer = new Packer(128);

  constructor(data: PreprocessedData, rows: number) {
    this.imputation = { imputedValues: data.imputedValues };
    this.buffers = [new Int32Array(rows), new Int32Array(rows)];
  }

  private storeHistogram(node: BoostNode, histogram: number): void {
    const stored = this.freeHistograms.pop() ?? new Float64Array(HISTOGRAM_SIZE);
    saveHistogram(histogram, stored);
    node.histograms?.push(stored);
  }

  private release(node: BoostNode): void {
    for (const histogram of node.histograms ?? []) this.freeHistograms.push(histogram);
    node.histograms = undefined;
  }

  /** Returns whether a node may be split, and if so readies the node for `findSplit`. */
  private prepare(node: BoostNode, params: BoostTreeParams): boolean {
    const rows = node.end - node.start;
    if (node.depth >= params.maxDepth || rows < Math.max(params.minSplit, 2 * params.minLeaf)) return false;
    if (node.hessian < 2 * params.minHessian) return false;
    node.score = structureScore(node.gradient, node.hessian, params) * (1 + TIE_TOLERANCE) + params.minTotalGain;
    // Building two small children's histograms is faster than storing and subtracting the parent's.
    if (node.depth + 1 < params.maxDepth && rows >= 2 * SMALL_NODE_ROWS) node.histograms = [];
    return true;
  }

  /**
   * Finds the best splits of `built`, from its rows, and of its `sibling`, by subtraction from the `parent` histograms.
   */
  private findSplits(
    groups: readonly (readonly BinnedColumn[])[],
    gradientPairs: Float64Array,
    params: BoostTreeParams,
    built: BoostNode,
    sibling?: BoostNode,
    parent?: readonly Float64Array[],
  ): void {
    if (sibling && !parent) this.findSplits(groups, gradientPairs, params, sibling);
    const splitsBuilt = this.prepare(built, params);
    const splitsSibling = sibling && parent && this.prepare(sibling, params);
    for (let index = 0; index < groups.length && (splitsBuilt || splitsSibling); index++) {
      const group = groups[index];
      buildHistogram(group, gradientPairs, built);
      if (splitsBuilt) for (const binned of group) findSplit(built, binned, BUILT, params);
      if (built.histograms) this.storeHistogram(built, BUILT);
      if (!splitsSibling) continue;
      loadParent(parent[index]);
      for (const binned of group) {
        subtractHistogram(binned, built);
        findSplit(sibling, binned, SUBTRACTED, params);
      }
      if (sibling.histograms) this.storeHistogram(sibling, SUBTRACTED);
    }
  }

  private applySplit(node: BoostNode, binned: BinnedColumn): NonNullable<BoostNode["children"]> {
    const { start, end, low, bins, gradient, hessian } = node;
    let { leftGradient, leftHessian } = node;
    let leftBins = bins?.subarray(0, low + 1);
    if (bins && leftBins) {
      // A test lists its left categories. The lighter side goes left, so that unseen categories follow the majority.
      // The overflow bin's categories cannot be listed, so that bin always goes right.
      if (bins.includes(binned.overflowBin) ? leftBins.includes(binned.overflowBin) : 2 * leftHessian > hessian) {
        leftBins = bins.subarray(low + 1);
        leftGradient = gradient - leftGradient;
        leftHessian = hessian - leftHessian;
      }
      sides.fill(1);
      for (const bin of leftBins) sides[bin] = 0;
    } else {
      sides.fill(0).fill(1, low + 1);
      sides[MISSING_BIN] = Number(node.missing !== "left");
    }
    const to = this.buffers[node.depth & 1];
    const middle = partition(node, binned, to);
    const left = new BoostNode(to, start, middle, leftGradient, leftHessian);
    const right = new BoostNode(to, middle, end, gradient - leftGradient, hessian - leftHessian);
    left.depth = right.depth = node.depth + 1;
    const test = leftBins
      ? createCategoryTest(binned, leftBins)
      : createNumberTest(node, binned, middle - start > end - middle);
    return { test: routeMissingAsImputed(this.imputation, test), left, right };
  }

  /** Grows a tree on the rows at `positions`, and adds its leaves to their `margins`. A group's columns share words. */
  grow(
    groups: readonly (readonly BinnedColumn[])[],
    positions: Int32Array,
    gradientPairs: Float64Array,
    margins: Float64Array,
    params: BoostTreeParams,
  ): PackedTree {
    const root = new BoostNode(
      positions,
      0,
      positions.length,
      sumPairs(positions, gradientPairs, 0),
      sumPairs(positions, gradientPairs, 1),
    );
    const nodes = [root];
    const pending: BoostNode[] = [];
    const heaps = new SkewHeaps();
    let queue = EMPTY;
    this.findSplits(groups, gradientPairs, params, root);
    for (let queued = 0; (nodes.length + 1) / 2 < params.maxLeaves; ) {
      for (; queued < nodes.length; queued++) {
        const node = nodes[queued];
        // Order matters only under a limit on leaves. Otherwise deepest first keeps the fewest histograms alive.
        if (node.binned) queue = heaps.merge(queue, heaps.add(params.maxLeaves < Infinity ? node.gain : node.depth));
        if (node.binned) pending.push(node);
        else this.release(node);
      }
      if (queue === EMPTY) break;
      const node = pending[queue];
      queue = heaps.pop(queue);
      node.children = this.applySplit(node, node.binned as BinnedColumn);
      const { left, right } = node.children;
      nodes.push(left, right);
      if (left.end - left.start < right.end - right.start)
        this.findSplits(groups, gradientPairs, params, left, right, node.histograms);
      else this.findSplits(groups, gradientPairs, params, right, left, node.histograms);
      this.release(node);
    }
    for (const node of nodes.reverse()) {
      this.release(node);
      node.cover = node.children
        ? node.children.left.cover + node.children.right.cover
        : Math.ceil(1000 * node.hessian - 0.5) || 1;
    }
    return this.pack(root, margins, params);
  }

  private pack(root: BoostNode, margins: Float64Array, params: BoostTreeParams): PackedTree {
    const { packer } = this;
    const { constraints, leafScale, l1, l2 } = params;
    const stepOf = ({ gradient, hessian }: BoostNode): number =>
      (-leafScale * softThreshold(gradient, l1)) / (hessian + l2);
    const pooled =
      constraints &&
      poolLeaves(root, constraints, (node) => node.children ?? { value: stepOf(node), weight: node.hessian + l2 });
    const pending = [{ node: root, parent: -1 }];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { node, parent } = next;
      const { children } = node;
      const value = children ? 0 : Math.round(pooled?.get(node) ?? stepOf(node)) + 0;
      const statistics = { weight: node.cover / 1000, rows: node.end - node.start, mean: value };
      const index = packer.add(statistics, parent, children?.test, children && node.gain * params.gainScale);
      if (children) pending.push({ node: children.right, parent: index }, { node: children.left, parent: -1 });
      if (value !== 0) addToMargins(margins, node, value);
    }
    return packer.finish();
  }
}
