// The steps of growing a boosted tree that pass over rows or bins, as items that any thread of a team can do. The
// builder lists a batch of nodes in a workspace, runs a step on them, and reads the results back.
//
// The rows are cut into shards, and a node has one range of positions in each. The shards, and so the order of every
// sum, depend on the data and never on the number of threads.

import { MAX_BINS } from "../columns/bins.ts";
import type { BinnedColumn } from "../columns/packed-bins.ts";
import { allocate, type Perform, type Team } from "../workers/team.ts";
import {
  addHistogram,
  BUILT,
  buildHistogram,
  HISTOGRAM_SIZE,
  loadHistogram,
  SUBTRACTED,
  saveHistogram,
  subtractHistogram,
} from "./histograms.ts";
import { addToMargins, partition } from "./row-passes.ts";
import { findSplit, NodeSplitInfo, type Regularisation } from "./splitter.ts";

/** Columns that share words. */
export type Group = readonly BinnedColumn[];

const PARTITION = 0;
const BUILD_SHARDS = 1;
const SEARCH = 2;
const ADD_LEAVES = 3;
/** A team's other steps are numbered from here. */
export const TREE_STEPS = 4;

/** A node has no slot if its histograms are not stored. */
export const NO_SLOT = -1;

/** A search skips the splits that score under this share of one found already. The rest include every tie. */
const CONTENDING = 1 - 1e-9;

// The workspace's header: the number of nodes listed, a number that changes with each search, and the tree's penalty.
const LISTED = 0;
const SEARCHES = 1;
const GAIN_BY_CHANCE = 2;
const HEADER_SIZE = 3;

// A listed node's fields, which its bounds follow.
const DEPTH = 0;
const ROWS = 1;
const GRADIENT = 2;
const HESSIAN = 3;
/** The score to beat, or NaN if the node is not to be searched. */
const TO_BEAT = 4;
const SLOT = 5;
/** The slot that a node's histograms come from: its parent's, or the first of its own shards'. */
const SOURCE = 6;
/** The column to partition by, or the value to add. */
const OPERAND = 7;
const NODE_SIZE = 8;

// The fields of a node's best split in one group.
const SCORE = 0;
const GAIN = 1;
const LEFT_GRADIENT = 2;
const LEFT_HESSIAN = 3;
/** Within the group, or -1 if there is no split. */
const COLUMN = 4;
const LOW = 5;
/** For a category, the number of bins in its order. */
const HIGH = 6;
const MISSING = 7;
const SPLIT_SIZE = 8;

const MISSING_SIDES = [undefined, "left", "right"] as const;

export interface WorkspaceSize {
  readonly rows: number;
  readonly shards: number;
  readonly groups: number;
  /** A node of this many rows has its histograms built shard by shard, and otherwise group by group. */
  readonly byShardRows: number;
  /** The most nodes that are split at once. */
  readonly batch: number;
  /** The most nodes whose histograms are stored at once. */
  readonly slots: number;
}

/** All that the steps write. It is plain data, so that it can be sent to a helper. */
export interface Workspace {
  readonly size: WorkspaceSize;
  readonly gradientPairs: Float64Array;
  /** A node's positions are in one buffer, and its children's in the other. */
  readonly buffers: readonly Int32Array[];
  /** By slot and group. The slots for shards come after the nodes'. */
  readonly histograms: Float64Array;
  readonly header: Float64Array;
  readonly nodes: Float64Array;
  /** By node and bin, 1 if the node's split sends the bin right. */
  readonly sides: Uint8Array;
  /** By shard and node, where the right child starts. */
  readonly middles: Int32Array;
  /** By group and node: the best split, and for a category the order of its bins. */
  readonly splits: Float64Array;
  readonly orders: Uint8Array;
}

/** Each node of a batch has two children, and each child may be listed with an empty place for a sibling. */
const capacityOf = ({ batch }: WorkspaceSize): number => 4 * batch;

export function createWorkspace(size: WorkspaceSize, shared: boolean): Workspace {
  const { rows, shards, groups, batch, slots } = size;
  const capacity = capacityOf(size);
  const shardSlots = shards * Math.min(2 * batch, Math.floor(rows / size.byShardRows));
  return {
    size,
    gradientPairs: allocate(Float64Array, 2 * rows, shared),
    buffers: [allocate(Int32Array, rows, shared), allocate(Int32Array, rows, shared)],
    histograms: allocate(Float64Array, (slots + shardSlots) * groups * HISTOGRAM_SIZE, shared),
    header: allocate(Float64Array, HEADER_SIZE, shared),
    nodes: allocate(Float64Array, capacity * (NODE_SIZE + 2 * shards), shared),
    sides: allocate(Uint8Array, batch * MAX_BINS, shared),
    middles: allocate(Int32Array, shards * batch, shared),
    splits: allocate(Float64Array, groups * capacity * SPLIT_SIZE, shared),
    orders: allocate(Uint8Array, groups * capacity * MAX_BINS, shared),
  };
}

/** What the steps need to know of a node. */
export class GrowingNode extends NodeSplitInfo {
  depth = 0;
  /** Where the node's histograms are stored while its children may need them for histogram subtraction. */
  slot: number = NO_SLOT;
}

/** A node whose histograms are built from its rows, and perhaps a sibling whose histograms are the `parent` slot's less those. */
export interface Search {
  readonly built: GrowingNode;
  readonly sibling: GrowingNode | undefined;
  readonly parent: number;
}

/** One thread's view of a workspace. The leader calls the steps, and every thread performs their items. */
export class TreeSteps {
  readonly workspace: Workspace;
  /** By node of a batch, to be filled in before `partition`. */
  readonly sides: readonly Uint8Array[];
  /** The current tree's columns, and the margins that it adds to. */
  groups: readonly Group[] = [];
  margins: Float64Array = new Float64Array(0);
  private readonly team: Team;
  private readonly byFeature: ReadonlyMap<number, BinnedColumn>;
  private readonly sample: Int32Array;
  private readonly regularisation: Regularisation;
  private readonly capacity: number;
  private readonly nodeSize: number;
  private readonly views: (Float64Array | undefined)[];
  private readonly built: NodeSplitInfo;
  private readonly sibling: NodeSplitInfo;
  /** By listed node, the best score that this thread has found in the search numbered `searches`. */
  private readonly bestScores: Float64Array;
  private searches = 0;

  /** `sample` holds the root's positions. */
  constructor(
    team: Team,
    workspace: Workspace,
    binned: readonly BinnedColumn[],
    sample: Int32Array,
    regularisation: Regularisation,
  ) {
    const { size, sides, histograms } = workspace;
    const createNode = (): NodeSplitInfo => new NodeSplitInfo(new Array(2 * size.shards).fill(0), 0, 0, 0);
    this.team = team;
    this.workspace = workspace;
    this.byFeature = new Map(binned.map((column) => [column.feature, column]));
    this.sample = sample;
    this.regularisation = regularisation;
    this.capacity = capacityOf(size);
    this.nodeSize = NODE_SIZE + 2 * size.shards;
    this.sides = Array.from({ length: size.batch }, (_, at) => sides.subarray(at * MAX_BINS, (at + 1) * MAX_BINS));
    this.views = new Array(histograms.length / HISTOGRAM_SIZE).fill(undefined);
    this.built = createNode();
    this.sibling = createNode();
    this.bestScores = new Float64Array(this.capacity);
  }

  /** Splits the rows of `nodes` by their `sides`. See `middle` for the result. */
  partition(nodes: readonly GrowingNode[]): void {
    for (let index = 0; index < nodes.length; index++)
      this.list(index, nodes[index], NO_SLOT, (nodes[index].binned as BinnedColumn).feature);
    this.run(PARTITION, nodes.length, this.workspace.size.shards);
  }

  middle(index: number, shard: number): number {
    return this.workspace.middles[shard * this.workspace.size.batch + index];
  }

  /** Gives each node that has a `score` to beat its best split, if any beats it, and stores histograms in the nodes' slots. */
  search(searches: readonly Search[]): void {
    const { header, size } = this.workspace;
    let shardSlot = size.slots;
    for (let index = 0; index < searches.length; index++) {
      const { built, sibling, parent } = searches[index];
      const byShard = built.rows >= size.byShardRows;
      this.list(2 * index, built, byShard ? shardSlot : NO_SLOT, 0);
      this.list(2 * index + 1, sibling ?? built, sibling ? parent : NO_SLOT, 0);
      if (byShard) shardSlot += size.shards;
    }
    header[SEARCHES]++;
    header[GAIN_BY_CHANCE] = this.regularisation.gainByChance;
    if (shardSlot > size.slots) this.run(BUILD_SHARDS, searches.length, size.shards);
    this.run(SEARCH, searches.length, searches.length * this.groups.length);
    for (let index = 0; index < searches.length; index++) {
      const { built, sibling } = searches[index];
      if (!Number.isNaN(built.score)) this.readBestSplit(2 * index, built);
      if (sibling) this.readBestSplit(2 * index + 1, sibling);
    }
  }

  /** Adds each leaf's value to the margins of its rows. */
  addLeaves(leaves: readonly GrowingNode[], values: readonly number[]): void {
    for (let first = 0; first < leaves.length; first += this.capacity) {
      const count = Math.min(this.capacity, leaves.length - first);
      for (let index = 0; index < count; index++)
        this.list(index, leaves[first + index], NO_SLOT, values[first + index]);
      this.run(ADD_LEAVES, count, this.workspace.size.shards);
    }
  }

  readonly perform: Perform = (step, item) => {
    const listed = this.workspace.header[LISTED] | 0;
    if (step === SEARCH) this.searchGroup(2 * (item % listed), (item / listed) | 0);
    else if (step === PARTITION) for (let index = 0; index < listed; index++) this.partitionShard(index, item);
    else if (step === BUILD_SHARDS) for (let index = 0; index < listed; index++) this.buildShard(2 * index, item);
    else for (let index = 0; index < listed; index++) this.addLeaf(index, item);
  };

  private run(step: number, listed: number, items: number): void {
    this.workspace.header[LISTED] = listed;
    this.team.run(step, items, this.perform);
  }

  private list(index: number, node: GrowingNode, source: number, operand: number): void {
    const { nodes } = this.workspace;
    const at = index * this.nodeSize;
    nodes[at + DEPTH] = node.depth;
    nodes[at + ROWS] = node.rows;
    nodes[at + GRADIENT] = node.gradient;
    nodes[at + HESSIAN] = node.hessian;
    nodes[at + TO_BEAT] = node.score;
    nodes[at + SLOT] = node.slot;
    nodes[at + SOURCE] = source;
    nodes[at + OPERAND] = operand;
    for (let bound = 0; bound < node.bounds.length; bound++) nodes[at + NODE_SIZE + bound] = node.bounds[bound];
  }

  private field(index: number, field: number): number {
    return this.workspace.nodes[index * this.nodeSize + field];
  }

  private positionsAt(depth: number): Int32Array {
    return depth === 0 ? this.sample : this.workspace.buffers[depth & 1];
  }

  private load(index: number, node: NodeSplitInfo): NodeSplitInfo {
    node.positions = this.positionsAt(this.field(index, DEPTH));
    node.rows = this.field(index, ROWS) | 0;
    node.gradient = this.field(index, GRADIENT);
    node.hessian = this.field(index, HESSIAN);
    for (let bound = 0; bound < node.bounds.length; bound++)
      node.bounds[bound] = this.field(index, NODE_SIZE + bound) | 0;
    return node;
  }

  private histogram(slot: number, group: number): Float64Array {
    const at = (slot * this.workspace.size.groups + group) | 0;
    this.views[at] ??= this.workspace.histograms.subarray(at * HISTOGRAM_SIZE, (at + 1) * HISTOGRAM_SIZE);
    return this.views[at];
  }

  private partitionShard(index: number, shard: number): void {
    const { middles, size } = this.workspace;
    const { positions, bounds } = this.load(index, this.built);
    const binned = this.byFeature.get(this.field(index, OPERAND) | 0) as BinnedColumn;
    const to = this.positionsAt(this.field(index, DEPTH) + 1);
    const middle = partition(positions, bounds[2 * shard], bounds[2 * shard + 1], binned, this.sides[index], to);
    middles[shard * size.batch + index] = middle;
  }

  private addLeaf(index: number, shard: number): void {
    const { positions, bounds } = this.load(index, this.built);
    addToMargins(this.margins, positions, bounds[2 * shard], bounds[2 * shard + 1], this.field(index, OPERAND));
  }

  private buildShard(index: number, shard: number): void {
    const first = this.field(index, SOURCE);
    if (first === NO_SLOT) return;
    const { positions, bounds, rows } = this.load(index, this.built);
    const part = { positions, bounds: bounds.slice(2 * shard, 2 * shard + 2), rows };
    for (let group = 0; group < this.groups.length; group++) {
      buildHistogram(this.groups[group], this.workspace.gradientPairs, part);
      saveHistogram(this.groups[group], BUILT, this.histogram(first + shard, group));
    }
  }

  private searchGroup(index: number, group: number): void {
    const { header, gradientPairs, size } = this.workspace;
    if (this.searches !== header[SEARCHES]) {
      this.searches = header[SEARCHES];
      this.regularisation.gainByChance = header[GAIN_BY_CHANCE];
      this.bestScores.fill(0);
    }
    const columns = this.groups[group];
    const built = this.load(index, this.built);
    const first = this.field(index, SOURCE);
    if (first === NO_SLOT) buildHistogram(columns, gradientPairs, built);
    else {
      loadHistogram(columns, BUILT, this.histogram(first, group));
      for (let shard = 1; shard < size.shards; shard++) addHistogram(columns, this.histogram(first + shard, group));
    }
    if (!Number.isNaN(this.field(index, TO_BEAT))) this.searchNode(index, group, built, BUILT);
    const parent = this.field(index + 1, SOURCE);
    if (parent === NO_SLOT) return;
    loadHistogram(columns, SUBTRACTED, this.histogram(parent, group));
    for (const binned of columns) subtractHistogram(binned, built.rows);
    this.searchNode(index + 1, group, this.load(index + 1, this.sibling), SUBTRACTED);
  }

  private searchNode(index: number, group: number, node: NodeSplitInfo, histogram: number): void {
    const { splits, orders } = this.workspace;
    const columns = this.groups[group];
    const slot = this.field(index, SLOT);
    if (slot !== NO_SLOT) saveHistogram(columns, histogram, this.histogram(slot, group));
    node.score = Math.max(this.field(index, TO_BEAT), this.bestScores[index] * CONTENDING);
    node.binned = undefined;
    for (const binned of columns) findSplit(node, binned, histogram, this.regularisation);
    const split = group * this.capacity + index;
    const at = split * SPLIT_SIZE;
    splits[at + COLUMN] = node.binned ? columns.indexOf(node.binned) : -1;
    if (!node.binned) return;
    this.bestScores[index] = Math.max(this.bestScores[index], node.score);
    splits[at + SCORE] = node.score;
    splits[at + GAIN] = node.gain;
    splits[at + LEFT_GRADIENT] = node.leftGradient;
    splits[at + LEFT_HESSIAN] = node.leftHessian;
    splits[at + LOW] = node.low;
    splits[at + HIGH] = node.bins ? node.bins.length : node.high;
    splits[at + MISSING] = MISSING_SIDES.indexOf(node.missing);
    if (node.bins) for (let bin = 0; bin < node.bins.length; bin++) orders[split * MAX_BINS + bin] = node.bins[bin];
  }

  /** Of equal splits, the first group's is the best. */
  private readBestSplit(index: number, node: NodeSplitInfo): void {
    const { splits, orders } = this.workspace;
    let best = -1;
    for (let group = 0; group < this.groups.length; group++) {
      const at = (group * this.capacity + index) * SPLIT_SIZE;
      if (splits[at + COLUMN] < 0 || splits[at + SCORE] <= node.score) continue;
      node.score = splits[at + SCORE];
      best = group;
    }
    if (best < 0) return;
    const split = best * this.capacity + index;
    const at = split * SPLIT_SIZE;
    node.binned = this.groups[best][splits[at + COLUMN]];
    node.gain = splits[at + GAIN];
    node.leftGradient = splits[at + LEFT_GRADIENT];
    node.leftHessian = splits[at + LEFT_HESSIAN];
    node.low = splits[at + LOW] | 0;
    node.high = splits[at + HIGH] | 0;
    node.missing = MISSING_SIDES[splits[at + MISSING]];
    if (node.binned.column.kind === "number") return;
    node.bins = [];
    for (let bin = 0; bin < node.high; bin++) node.bins.push(orders[split * MAX_BINS + bin]);
  }
}
