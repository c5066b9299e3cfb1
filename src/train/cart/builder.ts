// CART tree growing: greedy recursive splitting, depth first, or best first under a limit on leaves.

import type { Test, Tree } from "../../model/model.ts";
import type { Random } from "../../random.ts";
import { orderForCriterion, type PreprocessedData, preprocess, routeMissingAsImputed } from "../columns/preprocess.ts";
import type { RankedColumn, TrainingData } from "../columns/training-data.ts";
import { createCriterion } from "../criteria/create.ts";
import { type Criterion, fillPairs, type NodeStats, splitGain } from "../criteria/criterion.ts";
import { EMPTY, SkewHeaps } from "../tree/heap.ts";
import { type PackedTree, Packer } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { fullStatistics, unpack } from "../tree/unpack.ts";
import { BestSplitFinder } from "./best-split.ts";
import { Partitioner } from "./partition.ts";
import { type NodeRange, PresortedIndex } from "./presort.ts";
import { type SplitRecord, Splitter, splitterParams } from "./splitter.ts";

/** With fewer classes, visiting them all at each node is faster than listing those that it has. */
const MIN_SPARSE_CLASSES = 24;

/** The features that a tree may read, and how many of them each node draws at random to choose its split from. */
export interface FeatureSampling {
  readonly features?: readonly number[];
  readonly maxFeatures?: number;
}

/** A node that has not been split or made a leaf yet. */
interface OpenNode extends NodeRange {
  readonly stats: NodeStats;
  /**
   * A multiway split is a chain of binary splits, one per category. The feature whose chain this node continues, or -1.
   */
  readonly multiwayFeature: number;
}

interface AppliedSplit {
  readonly test: Test;
  readonly left: OpenNode;
  readonly right: OpenNode;
}

function openChild(parent: NodeRange, start: number, end: number, stats: NodeStats, multiwayFeature: number): OpenNode {
  const { depth, activeFeatures } = parent;
  return {
    start,
    end,
    depth: depth + 1,
    parentRows: parent.end - parent.start,
    activeFeatures,
    histogram: undefined,
    stats,
    multiwayFeature,
  };
}

function varies({ distinctValues, missingCount }: RankedColumn): boolean {
  return distinctValues.length + Math.sign(missingCount) > 1;
}

/** Grows one tree after another on rows of the same data, reusing its buffers. */
export class TreeBuilder {
  private readonly data: PreprocessedData;
  private readonly params: TreeParams;
  // Fields that every node reads are copied here: see "Hot loops" in docs/architecture.md.
  private readonly columns: PreprocessedData["columns"];
  private readonly imputation: Pick<PreprocessedData, "imputedValues">;
  private readonly maxDepth: number;
  private readonly minRowsToSplit: number;
  /** A node with fewer rows than this lists its classes. */
  private readonly sparseBelow: number;
  private readonly activeFeatures: readonly number[];
  private readonly criterion: Criterion;
  private readonly splitter: Splitter;
  private readonly partitioner: Partitioner;
  private readonly packer: Packer;
  private readonly presorted: PresortedIndex;
  private readonly bestSplit: BestSplitFinder;
  private random: Random | undefined;
  /** Whether every weight is an integer, so that class counts subtract exactly. */
  private integerWeights: boolean;
  private minImpurityToSplit = Number.NaN;
  private minTotalGain = Number.NaN;

  /** No tree will have more than `rows` rows. */
  constructor(
    data: PreprocessedData,
    rows: number,
    params: TreeParams,
    { features, maxFeatures = Infinity }: FeatureSampling = {},
  ) {
    const { columns } = data;
    this.data = data;
    this.params = params;
    this.columns = columns;
    this.imputation = { imputedValues: data.imputedValues };
    this.maxDepth = Math.min(params.maxDepth, rows) | 0;
    this.minRowsToSplit = Math.min(Math.ceil(Math.max(params.minSplit, 2 * params.minLeaf)), rows + 1) | 0;
    this.sparseBelow = data.classes >= MIN_SPARSE_CLASSES ? 4 * data.classes : 0;
    this.activeFeatures = (features ?? [...columns.keys()]).filter((feature) => varies(columns[feature]));
    const sampled = Math.min(maxFeatures, this.activeFeatures.length);
    this.criterion = createCriterion(params.criterion, data);
    this.splitter = new Splitter(columns, this.criterion, splitterParams(params), rows);
    this.partitioner = new Partitioner(data.rows);
    this.packer = new Packer(Math.min(2 * rows + 1, 512), params.decision);
    const scanRate = sampled / this.activeFeatures.length;
    this.presorted = new PresortedIndex(columns, this.splitter, rows, this.activeFeatures, scanRate);
    this.bestSplit = new BestSplitFinder(this.splitter, this.presorted, columns.length, sampled);
    this.integerWeights = this.criterion.unweighted;
  }

  /** Call after changing the data's weights in place. */
  updateWeights(integerWeights: boolean): void {
    fillPairs(this.criterion.pairs, this.data, this.criterion.origin);
    this.integerWeights = integerWeights;
  }

  /** The statistics of `start..end`. Integer class counts are the `parent`'s minus the `sibling`'s, with no pass. */
  private computeStats(start: number, end: number, parent?: NodeStats, sibling?: NodeStats): NodeStats {
    const { criterion } = this;
    if (end - start < this.sparseBelow && criterion.computeSparseStats)
      return criterion.computeSparseStats(this.presorted.lists, start, end);
    const siblingCounts = sibling?.counts;
    if (!parent?.counts || !siblingCounts || !this.integerWeights || !criterion.statsFromCounts)
      return criterion.computeStats(this.presorted.lists, start, end);
    const counts = parent.counts.slice();
    for (let label = 0; label < counts.length; label++) counts[label] -= siblingCounts[label];
    return criterion.statsFromCounts(counts, end - start);
  }

  private maySplit({ stats, depth }: OpenNode): boolean {
    return (
      stats.impurity * stats.weight > this.minImpurityToSplit &&
      depth < this.maxDepth &&
      stats.rows >= this.minRowsToSplit
    );
  }

  /** The split to apply to `node`, or undefined if the node stays a leaf. */
  private chooseSplit(node: OpenNode): SplitRecord | undefined {
    const { splitter, presorted } = this;
    let split: SplitRecord | undefined;
    if (this.maySplit(node)) {
      presorted.prepare(node);
      const shift = presorted.listShift(node);
      splitter.startNode(node.stats, presorted.lists, node.start + shift, node.end + shift);
      if (node.multiwayFeature >= 0)
        split = splitter.findSplit(node.multiwayFeature, presorted.sortColumn(node.multiwayFeature, node), -Infinity);
      if (split) return split;
      split = this.bestSplit.find(node, this.random);
    }
    if (split && splitter.scoreToBeat(split.gain) >= this.minTotalGain) return split;
    presorted.release(node);
    return undefined;
  }

  private applySplit(node: OpenNode, split: SplitRecord): AppliedSplit {
    const { start, end, stats } = node;
    const { partitioner, presorted } = this;
    const multiway = split.sets !== undefined && this.splitter.params.multiway;
    const from = presorted.listShift(node);
    const test = partitioner.markSides(
      this.columns[split.feature],
      split,
      presorted.lists,
      start + from,
      end + from,
      multiway,
    );
    const middle = end - partitioner.rightCount;
    const to = presorted.partitionRows(node, middle, partitioner);
    const leftIsSmaller = middle - start < end - middle;
    const smaller = leftIsSmaller
      ? this.computeStats(start + to, middle + to)
      : this.computeStats(middle + to, end + to);
    const larger = leftIsSmaller
      ? this.computeStats(middle + to, end + to, stats, smaller)
      : this.computeStats(start + to, middle + to, stats, smaller);
    const left = openChild(node, start, middle, leftIsSmaller ? smaller : larger, -1);
    const right = openChild(node, middle, end, leftIsSmaller ? larger : smaller, multiway ? split.feature : -1);
    if (this.maySplit(left) || this.maySplit(right)) presorted.partitionChildren(node, left, right, partitioner);
    presorted.release(node);
    return { test: routeMissingAsImputed(this.imputation, test), left, right };
  }

  /** Applies the best-scoring split of any leaf, again and again, until the tree has `maxLeaves`. */
  private growBestFirst(root: OpenNode): Map<OpenNode, AppliedSplit> {
    const appliedSplits = new Map<OpenNode, AppliedSplit>();
    const heaps = new SkewHeaps();
    const candidates: [OpenNode, SplitRecord][] = [];
    let queue = EMPTY;
    for (let newNodes = [root]; appliedSplits.size + 1 < this.params.maxLeaves; queue = heaps.pop(queue)) {
      for (const node of newNodes) {
        const split = this.chooseSplit(node);
        if (!split) continue;
        candidates.push([node, split]);
        queue = heaps.merge(queue, heaps.add(split.score));
      }
      if (queue === EMPTY) break;
      const applied = this.applySplit(...candidates[queue]);
      appliedSplits.set(candidates[queue][0], applied);
      newNodes = [applied.left, applied.right];
    }
    return appliedSplits;
  }

  /** Grows a greedy tree on `rows`, which ascend. Features are sampled with `random`. */
  grow(rows: Int32Array, random?: Random): PackedTree {
    const { data, params, activeFeatures, packer } = this;
    this.presorted.setRoot(orderForCriterion(data, rows, params));
    const stats = this.computeStats(0, rows.length);
    const root = {
      start: 0,
      end: rows.length,
      depth: 0,
      parentRows: 0,
      activeFeatures,
      histogram: undefined,
      stats,
      multiwayFeature: -1,
    };
    this.random = random;
    this.minImpurityToSplit = Math.max(params.minAlpha ?? 0, 0) * root.stats.weight;
    this.minTotalGain = params.minGain * root.stats.weight;
    this.packNodes(root, params.maxLeaves < Infinity ? this.growBestFirst(root) : undefined);
    return packer.finish();
  }

  /**
   * Packs the nodes in pre-order. Without `appliedSplits` from best-first growth, each node is split as it is reached.
   */
  private packNodes(root: OpenNode, appliedSplits: ReadonlyMap<OpenNode, AppliedSplit> | undefined): void {
    const { packer } = this;
    const pending: OpenNode[] = [];
    const parents: number[] = [];
    for (let node: OpenNode | undefined = root, parent = -1; node; ) {
      const split: SplitRecord | undefined = appliedSplits ? undefined : this.chooseSplit(node);
      const applied: AppliedSplit | undefined = split ? this.applySplit(node, split) : appliedSplits?.get(node);
      if (applied) {
        const { test, left, right } = applied;
        parents.push(packer.add(node.stats, parent, test, splitGain(node.stats, left.stats, right.stats)));
        pending.push(right);
      } else packer.add(node.stats, parent);
      parent = applied ? -1 : (parents.pop() ?? -1);
      node = applied ? applied.left : pending.pop();
    }
  }
}

/** Grows one greedy tree on `rows`, which ascend. */
export function growPacked(
  data: TrainingData,
  rows: Int32Array,
  params: TreeParams,
  sampling?: FeatureSampling,
): PackedTree {
  return new TreeBuilder(preprocess(data, rows, params), rows.length, params, sampling).grow(rows);
}

/** Grows one greedy tree as the model's objects, with statistics at every node. */
export function growTree(data: TrainingData, rows: Int32Array, params: TreeParams): Tree {
  return unpack(growPacked(data, rows, params), fullStatistics(params.decision));
}
