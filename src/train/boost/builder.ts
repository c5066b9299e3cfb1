// Grows one gradient-boosted tree, leaf-wise, from histograms of gradients and hessians with histogram subtraction.

import type { Test } from "../../model/model.ts";
import { type BinnedColumn, LANES, MISSING_BIN } from "../columns/packed-bins.ts";
import { type PreprocessedData, routeMissingAsImputed } from "../columns/preprocess.ts";
import { chooseThreshold } from "../columns/training-data.ts";
import { TIE_TOLERANCE } from "../criteria/criterion.ts";
import { poolLeaves } from "../monotone/growing.ts";
import { EMPTY, SkewHeaps } from "../tree/heap.ts";
import { type PackedTree, Packer } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { SMALL_NODE_ROWS } from "./histograms.ts";
import { type NodeSplitInfo, type Regularisation, softThreshold, structureScore } from "./splitter.ts";
import { GrowingNode, NO_SLOT, type Search, type TreeSteps, type WorkspaceSize } from "./steps.ts";

export interface BoostTreeParams extends Regularisation, Pick<TreeParams, "maxDepth" | "maxLeaves" | "minSplit"> {
  readonly minTotalGain: number;
  /** Converts a Newton step to a leaf's fixed-point integer: the learning rate divided by the unit. */
  readonly leafScale: number;
  /** Converts a gain to the gain that the model records. */
  readonly gainScale: number;
}

/** A node of the tree being grown. */
class BoostNode extends GrowingNode {
  children: { readonly test: Test; readonly left: BoostNode; readonly right: BoostNode } | undefined;
  /** The node's hessian in thousandths, rounded so that children add up to their parent. */
  cover = 0;
}

const MAX_BATCH = 32;
/** A batch has about this many histograms at most, so that they stay in the processor's cache. */
const BATCH_HISTOGRAMS = 128;
/** Past this many stored histograms, a node's children are both built from their rows. */
const MAX_STORED_HISTOGRAMS = 16_384;

export function sizeWorkspace(
  rows: number,
  shards: number,
  binned: readonly BinnedColumn[],
  { maxDepth, maxLeaves }: Pick<TreeParams, "maxDepth" | "maxLeaves">,
): WorkspaceSize {
  const groups = Math.ceil(binned.length / LANES);
  // Threads must exchange either a node's rows or its shards' histograms, whichever is smaller.
  const bins = binned.reduce((sum, { lastRanks }) => sum + lastRanks.length, 0);
  const byShardRows = shards > 1 ? shards * Math.max(bins, 2 * SMALL_NODE_ROWS) : Infinity;
  // Under a limit on leaves, which node to split next depends on the last split's children.
  const batch = maxLeaves < Infinity ? 1 : Math.min(Math.ceil(BATCH_HISTOGRAMS / groups), MAX_BATCH);
  const unsplit = Math.min(
    maxLeaves < Infinity ? maxLeaves : batch * maxDepth,
    1 << Math.min(Math.max(maxDepth - 2, 0), 30),
  );
  const slots = Math.floor(Math.min(unsplit, rows / (2 * SMALL_NODE_ROWS), MAX_STORED_HISTOGRAMS / groups));
  return { rows, shards, groups, byShardRows, batch, slots };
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

export function createCategoryTest(
  { feature, column, firstRanks }: BinnedColumn,
  left: ArrayLike<number> & Iterable<number>,
): Test {
  const categories: number[] = [];
  for (const bin of left) if (bin !== MISSING_BIN) categories.push(column.distinctValues[firstRanks[bin]]);
  categories.sort((a, b) => a - b);
  const missing = categories.length < left.length ? "left" : "right";
  return { kind: "category", feature, categories, missing, unseen: "right" };
}

/** Fills in `sides` for a node's split. A category's split is first turned, if need be, to suit its test. */
function assignSides(node: BoostNode, sides: Uint8Array): void {
  const { bins, low, gradient, hessian } = node;
  if (!bins) {
    sides.fill(0).fill(1, low + 1);
    sides[MISSING_BIN] = Number(node.missing !== "left");
    return;
  }
  // A test lists its left categories. The lighter side goes left, so that unseen categories follow the majority.
  // The overflow bin's categories cannot be listed, so that bin always goes right.
  const overflow = bins.indexOf((node.binned as BinnedColumn).overflowBin);
  if (overflow >= 0 ? overflow <= low : 2 * node.leftHessian > hessian) {
    bins.reverse();
    node.low = bins.length - low - 2;
    node.leftGradient = gradient - node.leftGradient;
    node.leftHessian = hessian - node.leftHessian;
  }
  sides.fill(1);
  for (let at = 0; at <= node.low; at++) sides[bins[at]] = 0;
}

/** Grows one tree after another on the same rows. It decides what to do, and `steps` does it. */
export class BoostTreeBuilder {
  private readonly steps: TreeSteps;
  private readonly imputation: Pick<PreprocessedData, "imputedValues">;
  private readonly params: BoostTreeParams;
  private readonly freeSlots: number[];
  private readonly packer: Packer = new Packer(128);

  constructor(steps: TreeSteps, imputation: Pick<PreprocessedData, "imputedValues">, params: BoostTreeParams) {
    const { slots } = steps.workspace.size;
    this.steps = steps;
    this.imputation = imputation;
    this.params = params;
    this.freeSlots = Array.from({ length: slots }, (_, at) => slots - 1 - at);
  }

  private release(node: BoostNode): void {
    if (node.slot !== NO_SLOT) this.freeSlots.push(node.slot);
    node.slot = NO_SLOT;
  }

  /** Returns whether a node may be split, and if so gives it the score to beat. */
  private prepare(node: BoostNode): boolean {
    const { params } = this;
    if (node.depth >= params.maxDepth || node.rows < Math.max(params.minSplit, 2 * params.minLeaf)) return false;
    if (node.hessian < 2 * params.minHessian) return false;
    node.score = structureScore(node.gradient, node.hessian, params) * (1 + TIE_TOLERANCE) + params.minTotalGain;
    return true;
  }

  /** Building two small children's histograms is faster than storing and subtracting the parent's. */
  private storesHistograms({ depth, rows }: BoostNode): boolean {
    return depth + 1 < this.params.maxDepth && rows >= 2 * SMALL_NODE_ROWS;
  }

  /** Plans the search of `built`, from its rows, and of its `sibling`, by subtraction from their `parent`. */
  private planSearch(searches: Search[], built: BoostNode, sibling?: BoostNode, parent?: BoostNode): void {
    const slot = parent?.slot ?? NO_SLOT;
    if (sibling && slot === NO_SLOT) this.planSearch(searches, sibling);
    const splitsBuilt = this.prepare(built);
    const splitsSibling = sibling && slot !== NO_SLOT && this.prepare(sibling);
    if (splitsBuilt && this.storesHistograms(built)) built.slot = this.freeSlots.pop() ?? NO_SLOT;
    if (parent && splitsSibling && this.storesHistograms(sibling)) {
      sibling.slot = slot;
      parent.slot = NO_SLOT;
    }
    if (splitsBuilt || splitsSibling)
      searches.push({ built, sibling: splitsSibling ? sibling : undefined, parent: slot });
  }

  /** The children of the node at `index` in the batch that was last partitioned. */
  private createChildren(node: BoostNode, index: number): NonNullable<BoostNode["children"]> {
    const { bounds, bins, gradient, hessian, leftGradient, leftHessian } = node;
    const left = new BoostNode(bounds.slice(), 0, leftGradient, leftHessian);
    const right = new BoostNode(bounds.slice(), 0, gradient - leftGradient, hessian - leftHessian);
    for (let at = 0; at < bounds.length; at += 2) {
      left.bounds[at + 1] = right.bounds[at] = this.steps.middle(index, at >> 1);
      left.rows += right.bounds[at] - bounds[at];
    }
    right.rows = node.rows - left.rows;
    left.depth = right.depth = node.depth + 1;
    const binned = node.binned as BinnedColumn;
    const test = bins
      ? createCategoryTest(binned, bins.slice(0, node.low + 1))
      : createNumberTest(node, binned, left.rows > right.rows);
    return { test: routeMissingAsImputed(this.imputation, test), left, right };
  }

  /** Splits a batch of nodes, adds their children to `nodes`, and finds the children's best splits. */
  private split(batch: readonly BoostNode[], nodes: BoostNode[]): void {
    const { steps } = this;
    for (let index = 0; index < batch.length; index++) assignSides(batch[index], steps.sides[index]);
    steps.partition(batch);
    const searches: Search[] = [];
    for (let index = 0; index < batch.length; index++) {
      const node = batch[index];
      node.children = this.createChildren(node, index);
      const { left, right } = node.children;
      nodes.push(left, right);
      if (left.rows < right.rows) this.planSearch(searches, left, right, node);
      else this.planSearch(searches, right, left, node);
    }
    steps.search(searches);
    for (const node of batch) this.release(node);
  }

  /** Grows a tree on a root with these bounds and totals, and adds its leaves to the rows' margins. */
  grow(bounds: number[], rows: number, gradient: number, hessian: number): PackedTree {
    const { maxLeaves } = this.params;
    const root = new BoostNode(bounds, rows, gradient, hessian);
    const nodes = [root];
    const pending: BoostNode[] = [];
    const heaps = new SkewHeaps();
    const searches: Search[] = [];
    this.planSearch(searches, root);
    this.steps.search(searches);
    for (let queue = EMPTY, queued = 0; (nodes.length + 1) / 2 < maxLeaves; ) {
      for (; queued < nodes.length; queued++) {
        const node = nodes[queued];
        if (node.binned && maxLeaves < Infinity) queue = heaps.merge(queue, heaps.add(node.gain));
        if (node.binned) pending.push(node);
        else this.release(node);
      }
      // Order matters only under a limit on leaves. Otherwise deepest first keeps the fewest histograms alive.
      if (maxLeaves === Infinity && pending.length > 0)
        this.split(pending.splice(-this.steps.workspace.size.batch), nodes);
      else if (queue === EMPTY) break;
      else {
        this.split([pending[queue]], nodes);
        queue = heaps.pop(queue);
      }
    }
    for (const node of nodes.reverse()) {
      this.release(node);
      node.cover = node.children
        ? node.children.left.cover + node.children.right.cover
        : Math.ceil(1000 * node.hessian - 0.5) || 1;
    }
    return this.pack(root);
  }

  private pack(root: BoostNode): PackedTree {
    const { packer, params } = this;
    const { constraints, leafScale, l1, l2 } = params;
    const stepOf = ({ gradient, hessian }: BoostNode): number =>
      (-leafScale * softThreshold(gradient, l1)) / (hessian + l2);
    const pooled =
      constraints &&
      poolLeaves(root, constraints, (node) => node.children ?? { value: stepOf(node), weight: node.hessian + l2 });
    const leaves: BoostNode[] = [];
    const values: number[] = [];
    const pending = [{ node: root, parent: -1 }];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { node, parent } = next;
      const { children } = node;
      const value = children ? 0 : Math.round(pooled?.get(node) ?? stepOf(node)) + 0;
      const statistics = { weight: node.cover / 1000, rows: node.rows, mean: value };
      const index = packer.add(statistics, parent, children?.test, children && node.gain * params.gainScale);
      if (children) pending.push({ node: children.right, parent: index }, { node: children.left, parent: -1 });
      if (value === 0) continue;
      leaves.push(node);
      values.push(value);
    }
    this.steps.addLeaves(leaves, values);
    return packer.finish();
  }
}
