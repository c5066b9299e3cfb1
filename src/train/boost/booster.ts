// One round of boosting after another, with row and column subsampling, alone or as a team of threads. With one output
// the team shares each tree's steps. With several, each thread grows whole trees.

import { descend, type RowBlock } from "../../model/flat.ts";
import { seededRandom } from "../../random.ts";
import { type BinnedColumn, binColumns, LANES } from "../columns/packed-bins.ts";
import { type PreprocessedData, preprocess } from "../columns/preprocess.ts";
import { allRows, buildRowBlock, type TrainingData } from "../columns/training-data.ts";
import { type PackedTree, predictionAt } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { allocate, follow, type Perform, Team } from "../workers/team.ts";
import { BoostTreeBuilder, type BoostTreeParams, sizeWorkspace } from "./builder.ts";
import {
  type BoostTargets,
  createMarginArrays,
  gatherBoostTargets,
  type InitialMargins,
  type MarginArrays,
  Margins,
} from "./objective.ts";
import { addTotals, TOTALS_SIZE } from "./row-passes.ts";
import { drawGroups, drawRows, sampleSize } from "./sampling.ts";
import { arrangeInShards, BLOCK_ROWS, countShards, findShardBounds, MAX_SHARDS } from "./shards.ts";
import { minHessian } from "./splitter.ts";
import { createWorkspace, TREE_STEPS, TreeSteps, type Workspace } from "./steps.ts";

export interface BoostTask {
  readonly data: TrainingData;
  readonly train: Int32Array;
  readonly features: readonly number[];
  readonly params: TreeParams;
  readonly learningRate: number;
  readonly l1: number;
  readonly l2: number;
  readonly rowSample: number;
  readonly columnSample: number;
  readonly seed: number;
  /** Boosting ends with the round that takes it past this many nodes. */
  readonly maxNodes: number;
}

const FILL_GRADIENTS = TREE_STEPS;
const NORMALISE = TREE_STEPS + 1;
const GROW_OUTPUT = TREE_STEPS + 2;

/** The most threads that a model's steps can keep busy. */
export function countUsefulThreads({ train, features }: BoostTask, outputs: number): number {
  if (outputs > 1) return outputs;
  return Math.max(countShards(train.length, 1), Math.min(Math.ceil(features.length / LANES), MAX_SHARDS));
}

/** What the threads of a team share. */
export interface BoostState {
  readonly task: Omit<BoostTask, "data" | "train">;
  readonly classes: number;
  readonly initial: InitialMargins;
  readonly imputation: Pick<PreprocessedData, "imputedValues">;
  readonly binned: readonly BinnedColumn[];
  readonly targets: BoostTargets;
  readonly margins: MarginArrays;
  /** The positions of the round's sampled rows, shard by shard, and then of the others. */
  readonly sample: Int32Array;
  /** The training rows' values, if some rows are left out of each round. */
  readonly block: RowBlock | undefined;
  readonly validation: { readonly block: RowBlock; readonly margins: MarginArrays } | undefined;
  /** One number: the current round. */
  readonly round: Int32Array;
  /** By output, the nodes in its trees so far. */
  readonly nodes: Float64Array;
  /** By shard, the totals of the gradients. Only with one output, like `workspace`: otherwise each thread has its own. */
  readonly totals: Float64Array | undefined;
  readonly workspace: Workspace | undefined;
}

function share<Numbers extends Int32Array | Float64Array>(numbers: Numbers): Numbers {
  const Type = numbers.constructor as new (buffer: SharedArrayBuffer) => Numbers;
  const copy = new Type(new SharedArrayBuffer(numbers.byteLength));
  copy.set(numbers);
  return copy;
}

function shareWords(binned: readonly BinnedColumn[]): BinnedColumn[] {
  let words: Int32Array;
  return binned.map(({ feature, column, firstRanks, lastRanks, overflowBin, lane }, at) => {
    if (lane === 0) words = share(binned[at].words);
    return { feature, column, firstRanks, lastRanks, overflowBin, words, lane };
  });
}

export function createBoostState(
  { data, train, ...task }: BoostTask,
  initial: InitialMargins,
  validation: Int32Array | undefined,
  shared: boolean,
): BoostState {
  const preprocessed = preprocess(data, train, task.params);
  const binned = binColumns(preprocessed.columns, task.features, train);
  const { targets, weights, hessianOffset } = gatherBoostTargets(preprocessed, train, initial.scale);
  const outputs = initial.base.length;
  const shards = countShards(train.length, outputs);
  const size = sizeWorkspace(train.length, shards, binned, task.params);
  return {
    task,
    classes: data.classes,
    initial,
    imputation: { imputedValues: preprocessed.imputedValues },
    binned: shared ? shareWords(binned) : binned,
    targets: {
      targets: shared ? share(targets) : targets,
      weights: shared ? share(weights) : weights,
      hessianOffset,
    },
    margins: createMarginArrays(train.length, data.classes, initial, shared),
    sample: allocate(Int32Array, train.length, shared),
    block: task.rowSample < 1 ? buildRowBlock(data, train, task.features, shared) : undefined,
    validation: validation && {
      block: buildRowBlock(data, validation, task.features, shared),
      margins: createMarginArrays(validation.length, data.classes, initial, shared),
    },
    round: allocate(Int32Array, 1, shared),
    nodes: allocate(Float64Array, outputs, shared),
    totals: outputs === 1 ? allocate(Float64Array, shards * TOTALS_SIZE, shared) : undefined,
    workspace: outputs === 1 ? createWorkspace(size, shared) : undefined,
  };
}

function createTreeParams({ task, classes, initial, sample }: BoostState): BoostTreeParams {
  const { params, learningRate, l1, l2 } = task;
  const { unit } = initial.scale;
  // Regression gradients are in fixed-point units, and classification gradients are not.
  const gradientUnit = classes > 0 ? 1 : unit;
  return {
    l1: l1 / gradientUnit,
    l2,
    minLeaf: params.minLeaf,
    minHessian: minHessian(sample.length),
    gainByChance: Number.NaN,
    constraints: params.constraints,
    maxDepth: params.maxDepth,
    maxLeaves: params.maxLeaves,
    minSplit: params.minSplit,
    minTotalGain: Math.max((params.minGain * sample.length) / gradientUnit / gradientUnit, 1e-6),
    leafScale: (learningRate * gradientUnit) / unit,
    gainScale: gradientUnit * gradientUnit,
  };
}

/** Adds a tree's leaf values to the `margins` at some `positions` of `block`. */
function addTree(tree: PackedTree, block: RowBlock, positions: Int32Array, margins: Float64Array): void {
  const values = Array.from(tree.rights, (_, node) => predictionAt(tree, node));
  const leaves = new Int32Array(positions.length);
  descend(tree, block, positions, leaves);
  for (let at = 0; at < positions.length; at++) margins[positions[at]] += values[leaves[at]];
}

/** Trees by their place in the model. */
export type NumberedTrees = Map<number, PackedTree>;

/** One thread's part in boosting. */
export class Booster {
  /** The trees that this thread has grown. Under validation, none are kept. */
  readonly trees: NumberedTrees = new Map();
  readonly validationMargins: Margins | undefined;
  private readonly state: BoostState;
  private readonly team: Team;
  /** The team that shares one tree. */
  private readonly treeTeam: Team;
  private readonly margins: Margins;
  private readonly validationPositions: Int32Array;
  private readonly params: BoostTreeParams;
  private readonly penalisesSets: boolean;
  private readonly steps: TreeSteps;
  private readonly builder: BoostTreeBuilder;
  private readonly totals: Float64Array;
  private readonly shardTotals: Float64Array = new Float64Array(TOTALS_SIZE);
  private readonly sampled: number;
  /** The root's range of `sample` in each shard. */
  private readonly bounds: number[];
  private selectedTree = -1;
  private output = 0;

  constructor(state: BoostState, team: Team) {
    const { task, classes, initial, binned, sample, validation } = state;
    const workspace = state.workspace ?? createWorkspace(sizeWorkspace(sample.length, 1, binned, task.params), false);
    const { shards } = workspace.size;
    this.state = state;
    this.team = team;
    this.treeTeam = state.workspace ? team : new Team(false);
    this.margins = new Margins(state.margins, classes, initial.scale);
    this.validationMargins = validation && new Margins(validation.margins, classes, initial.scale);
    this.validationPositions = allRows(validation?.margins.rows ?? 0);
    this.params = createTreeParams(state);
    this.penalisesSets =
      task.params.chargeSets &&
      binned.some(({ column, lastRanks }) => column.kind === "category" && lastRanks.length > 2);
    this.steps = new TreeSteps(this.treeTeam, workspace, binned, sample, this.params);
    this.builder = new BoostTreeBuilder(this.steps, state.imputation, this.params);
    this.totals = state.totals ?? new Float64Array(TOTALS_SIZE);
    this.sampled = sampleSize(sample.length, task.rowSample);
    this.bounds = findShardBounds(this.sampled, shards);
  }

  /** On the leader: adds one tree for each output. Returns the number of nodes in all rounds so far. */
  boostRound(round: number): number {
    const { task, sample, nodes } = this.state;
    this.state.round[0] = round;
    if (round === 0 || this.sampled < sample.length) {
      const [sampled, others] = drawRows(allRows(sample.length), task.rowSample, seededRandom(task.seed, round));
      arrangeInShards(sampled, this.bounds.length / 2, sample);
      sample.set(others, sampled.length);
    }
    if (this.margins.usesSoftmax) this.team.run(NORMALISE, Math.ceil(sample.length / BLOCK_ROWS), this.perform);
    this.team.run(GROW_OUTPUT, nodes.length, this.perform);
    return nodes.reduce((sum, count) => sum + count);
  }

  readonly perform: Perform = (step, item) => {
    const { sample, workspace } = this.state;
    if (step === NORMALISE) this.margins.normalise(item * BLOCK_ROWS, Math.min((item + 1) * BLOCK_ROWS, sample.length));
    else if (step === GROW_OUTPUT) this.growTree(item);
    else {
      if (workspace) this.selectTree(0);
      if (step === FILL_GRADIENTS) this.fillGradients(item);
      else this.steps.perform(step, item);
    }
  };

  /** Writes and totals a shard's gradients, a block at a time, while the block is in the processor's cache. */
  private fillGradients(shard: number): void {
    const { sample, targets } = this.state;
    const { gradientPairs } = this.steps.workspace;
    this.shardTotals.fill(0);
    for (let start = this.bounds[2 * shard], last = this.bounds[2 * shard + 1]; start < last; start += BLOCK_ROWS) {
      const end = Math.min(start + BLOCK_ROWS, last);
      this.margins.fillGradients(this.output, targets, sample[start], sample[end - 1] + 1, gradientPairs);
      addTotals(gradientPairs, sample, start, end, this.shardTotals);
    }
    this.totals.set(this.shardTotals, shard * TOTALS_SIZE);
  }

  /** Readies this thread for the round's tree for `output`. */
  private selectTree(output: number): void {
    const { task, binned, round, nodes } = this.state;
    const tree = round[0] * nodes.length + output;
    if (tree === this.selectedTree) return;
    if (task.columnSample < 1 || this.selectedTree < 0)
      this.steps.groups = drawGroups(binned, task.columnSample, seededRandom(task.seed, -1 - tree));
    this.steps.margins = this.margins.outputs[output];
    this.selectedTree = tree;
    this.output = output;
  }

  private growTree(output: number): void {
    const { sample, block, validation, nodes } = this.state;
    this.selectTree(output);
    this.treeTeam.run(FILL_GRADIENTS, this.bounds.length / 2, this.perform);
    const sums = [0, 0, 0];
    for (let at = 0; at < this.totals.length; at++) sums[at % TOTALS_SIZE] += this.totals[at];
    const [gradient, hessian, squares] = sums;
    this.params.gainByChance = this.penalisesSets ? squares / hessian : 0;
    const tree = this.builder.grow(this.bounds, this.sampled, gradient, hessian);
    nodes[output] += tree.rights.length;
    if (block) addTree(tree, block, sample.subarray(this.sampled), this.margins.outputs[output]);
    if (validation && this.validationMargins)
      addTree(tree, validation.block, this.validationPositions, this.validationMargins.outputs[output]);
    else this.trees.set(this.selectedTree, tree);
  }
}

/** A job: helps the leader that owns `control` until it is done, and returns the trees that this thread grew. */
export function helpBoosting({
  state,
  control,
}: {
  readonly state: BoostState;
  readonly control: Int32Array;
}): NumberedTrees {
  const booster = new Booster(state, new Team(false));
  follow(control, booster.perform);
  return booster.trees;
}
