// Stochastic local search over trees. It minimises loss + penalty x leaves: a random move changes one subtree, TAO
// passes refine the subtree, and the move is accepted if the cost has not risen.

import type { Tree } from "../../model/model.ts";
import { type Random, seededRandom } from "../../random.ts";
import { refitTree } from "../cart/refit.ts";
import { orderForCriterion, preprocess } from "../columns/preprocess.ts";
import type { TrainingData } from "../columns/training-data.ts";
import { pruneTree } from "../prune/cost-complexity.ts";
import { MAX_FIT_ROWS } from "../terms/least-squares.ts";
import type { TermSpace } from "../terms/space.ts";
import { trainedStatistics } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { MAX_SEARCH_DEPTH, type RowRange } from "./buffers.ts";
import { SubtreeBuilder } from "./builder.ts";
import { toModelTree, toRankTests } from "./convert.ts";
import { pruneWhile, type RankTest, type Subtree, type SubtreeTests, sizeOf, splitNode } from "./nodes.ts";
import { createPoolingLoss } from "./pooling-loss.ts";
import { SearchWorkspace } from "./workspace.ts";

/**
 * A move is drawn as often as it is listed. `regrow` grows a greedy subtree under a random test, `insert` puts a random
 * test above the subtree, `hoist` puts a test from below above the subtree, `replace` changes the subtree's first test,
 * and `remove` keeps only one child.
 */
const MOVES = ["regrow", "regrow", "regrow", "insert", "insert", "hoist", "hoist", "replace", "remove"] as const;

const MAX_REFINEMENTS = 4;

/** The relative change in the leaf penalty over one sweep, when the tree is near its budget. */
const PENALTY_STEP = 0.1;

/** The best of many splits of pure noise saves about this many rows' worth of squared error. */
const CHANCE_ROWS = 12;

/** The least price of a term, as a share of the least price of a leaf. */
const TERM_SHARE = 0.8;

/** The steps that pooling a tree takes, for each leaf. */
const POOLING_STEPS = 150;

export interface SearchTask {
  readonly data: TrainingData;
  readonly rows: Int32Array;
  readonly params: TreeParams;
  readonly steps: number;
  readonly seeds: readonly number[];
  /** See `computeLeafStats`. */
  readonly giniShare: number;
  /** The least loss that a split must save, per unit of weight. If undefined, the loss that a split saves by chance. */
  readonly alpha: number | undefined;
  /** Present when splits and leaves may have terms. */
  readonly space?: TermSpace;
  /** With terms under a byte budget: the limit on a tree's `sizeOf`. */
  readonly bytes?: { readonly termSize: number; readonly maxSize: number };
}

export interface LocalSearchTask extends SearchTask {
  readonly start: Tree;
}

class LocalSearch {
  /** The lowest-cost tree so far within the budget. The `current` tree may exceed the budget. */
  best: Subtree;
  private current: Subtree;
  /** The leaf penalty rises above this minimum only to hold the tree near its budget. */
  private minPenalty = 0.5;
  private readonly task: SearchTask;
  private readonly workspace: SearchWorkspace;
  private readonly random: Random;
  private readonly builder: SubtreeBuilder;
  private readonly poolingLoss: ((root: Subtree) => number) | undefined;

  constructor(task: SearchTask, workspace: SearchWorkspace, start: SubtreeTests) {
    const { params, seeds, giniShare } = task;
    this.task = task;
    this.workspace = workspace;
    this.random = seededRandom(...seeds);
    this.builder = new SubtreeBuilder(workspace, params, giniShare, this.random);
    this.poolingLoss =
      params.constraints && createPoolingLoss(workspace.data.columns, params.constraints, giniShare, params.decision);
    this.builder.leafPenalty = this.builder.termPenalty = 0;
    this.best = this.current = this.pruneToBudget(this.builder.refit(start, workspace.root));
    this.updateMinPenalty();
    // The first penalty is about the loss that each of the least useful leaves saves.
    const { loss, leaves } = this.current;
    const removed = this.fullness(this.current) > 0.75 ? Math.min(leaves - 1, Math.ceil(leaves / 8), 16) : 0;
    const lossPerLeaf = removed > 0 ? (this.pruneToLeaves(this.current, leaves - removed).loss - loss) / removed : 0;
    this.setPenalties(0.9 * lossPerLeaf);
    // Its linear leaves were fitted before terms had a price.
    if (task.space?.deviation)
      this.best = this.current = this.pruneToBudget(this.builder.refit(this.current, workspace.root));
  }

  /** The loss that monotone constraints add to a whole tree, with `subtree` in it. */
  private constraintLoss(subtree: Subtree, inTree?: (subtree: Subtree) => Subtree): number {
    if (!this.poolingLoss) return 0;
    const root = inTree?.(subtree) ?? subtree;
    this.workspace.steps += POOLING_STEPS * root.leaves;
    return this.poolingLoss(root);
  }

  /** The share of the budget that a tree takes. */
  private fullness(subtree: Subtree): number {
    const { params, bytes } = this.task;
    return Math.max(subtree.leaves / params.maxLeaves, bytes ? sizeOf(subtree, bytes.termSize) / bytes.maxSize : 0);
  }

  private setPenalties(leafPenalty: number): void {
    const { builder, minPenalty } = this;
    builder.leafPenalty = Math.max(minPenalty, leafPenalty);
    builder.termPenalty = Math.max(TERM_SHARE * minPenalty, (this.task.bytes?.termSize ?? 0) * builder.leafPenalty);
  }

  private pruneToLeaves(root: Subtree, leaves: number): Subtree {
    const pruned = pruneWhile(root, (subtree) => subtree.leaves > leaves);
    this.workspace.steps += 4 * (root.leaves - pruned.leaves) * (root.leaves + pruned.leaves + 1);
    return pruned;
  }

  private pruneToBudget(root: Subtree): Subtree {
    return pruneWhile(this.pruneToLeaves(root, this.task.params.maxLeaves), (subtree) => this.fullness(subtree) > 1);
  }

  private updateMinPenalty(): void {
    const { asLeaf, loss, leaves } = this.best;
    const { counts, weight, rows } = asLeaf.stats;
    const { alpha } = this.task;
    // The standard deviation of a count of errors is about its square root.
    const chance = counts ? Math.sqrt(((weight / rows) * loss) / leaves) : (CHANCE_ROWS * loss) / rows;
    this.minPenalty = Math.max(1e-9 * asLeaf.loss, alpha === undefined ? chance : alpha * weight);
  }

  /** The test of a random split below the root of `subtree`. Nearer splits are more likely. */
  private drawTestBelow(subtree: Subtree): RankTest | undefined {
    let test: RankTest | undefined;
    for (let { split } = subtree; split && (!test || this.random() < 0.4); test = split?.test ?? test) {
      const { left, right } = split;
      split = (this.random() * (left.leaves + right.leaves - 2) < left.leaves - 1 ? left : right).split;
    }
    return test;
  }

  private proposeMove(subtree: Subtree, range: RowRange): Subtree {
    const { builder, random } = this;
    const { asLeaf, split, leaves } = subtree;
    const move = leaves > 2 ? MOVES[Math.floor(random() * MOVES.length)] : "regrow";
    if (split && move === "remove") return builder.refit(random() < 0.5 ? split.left : split.right, range, asLeaf);
    const test = move === "hoist" ? this.drawTestBelow(subtree) : builder.proposer.drawTest(range);
    if (!test) return subtree;
    if (!split || move === "regrow") return builder.grow(range, asLeaf, test);
    const [left, right] = move === "replace" ? [split.left, split.right] : [subtree, subtree];
    return builder.refit({ split: { test, left, right } }, range, asLeaf);
  }

  private tryMove(subtree: Subtree, range: RowRange, inTree: (subtree: Subtree) => Subtree): Subtree {
    const { builder } = this;
    const toBeat = builder.cost(subtree) + this.constraintLoss(subtree, inTree);
    let proposal = this.proposeMove(subtree, range);
    for (let pass = 0; pass < MAX_REFINEMENTS && proposal.split; pass++) {
      const before = builder.cost(proposal);
      proposal = builder.refine(proposal, range, proposal.asLeaf);
      // Each pass gains less than the one before, so give up if two more passes like the last would not be enough.
      const gain = before - builder.cost(proposal);
      if (gain <= 0 || before - 3 * gain > toBeat) break;
    }
    const cost = builder.cost(proposal);
    return cost <= toBeat && cost + this.constraintLoss(proposal, inTree) <= toBeat ? proposal : subtree;
  }

  private accept(current: Subtree): void {
    const { maxLeaves } = this.task.params;
    const cost = (root: Subtree): number =>
      root.loss +
      this.constraintLoss(root) +
      this.minPenalty * (Math.min(root.leaves, maxLeaves) + TERM_SHARE * root.terms);
    this.current = current;
    if (cost(current) >= cost(this.best) || current.leaves > maxLeaves + 8) return;
    const withinBudget = this.pruneToBudget(current);
    if (cost(withinBudget) < cost(this.best)) this.best = withinBudget;
  }

  private adjustPenalty(): void {
    const { leaves } = this.current;
    const excess = this.fullness(this.current) - 1;
    const pressure = Math.sign(excess) + 4 * Math.min(excess, 1);
    this.setPenalties(this.builder.leafPenalty * (1 + (PENALTY_STEP * pressure) / leaves));
  }

  /**
   * Tries a move at every node of `subtree`, top down. `inTree` gives the whole tree with a replacement for `subtree`.
   */
  private sweep(subtree: Subtree, range: RowRange, inTree: (subtree: Subtree) => Subtree): Subtree {
    const { builder, workspace } = this;
    workspace.steps += 200;
    this.adjustPenalty();
    if (workspace.steps >= this.task.steps) return subtree;
    if (!builder.maySplit(subtree.asLeaf, range)) return builder.refit(subtree, range, subtree.asLeaf);
    const moved = this.tryMove(subtree, range, inTree);
    if (moved !== subtree) this.accept(inTree(moved));
    const { asLeaf, split } = moved;
    if (!split) return moved;
    const [onLeft, onRight] = workspace.partition(range, split.test);
    const left = this.sweep(split.left, onLeft, (child) => inTree(splitNode(asLeaf, split.test, child, split.right)));
    const right = this.sweep(split.right, onRight, (child) => inTree(splitNode(asLeaf, split.test, left, child)));
    return builder.join(asLeaf, split.test, left, right);
  }

  run(): void {
    const { builder, workspace } = this;
    while (workspace.steps < this.task.steps && this.current.asLeaf.loss > 0) {
      const refined = builder.refine(this.current, workspace.root, this.current.asLeaf);
      // Refinement does not see what constraints cost, so under them it may do harm.
      const cost = (root: Subtree): number => builder.cost(root) + this.constraintLoss(root);
      if (!this.poolingLoss || cost(refined) <= cost(this.current)) this.accept(refined);
      this.accept(this.sweep(this.current, workspace.root, (root) => root));
      this.updateMinPenalty();
    }
    builder.maxFitRows = MAX_FIT_ROWS;
    this.accept(builder.refine(this.best, workspace.root));
  }
}

/** The best tree that a search from `start` finds in the task's steps. */
export function runLocalSearch(task: SearchTask, start: SubtreeTests): Subtree {
  const { data, rows, space } = task;
  const params = { ...task.params, maxDepth: Math.min(task.params.maxDepth, MAX_SEARCH_DEPTH) };
  const preprocessed = preprocess(data, rows, params);
  const workspace = new SearchWorkspace(preprocessed, orderForCriterion(preprocessed, rows, params), data, space);
  const search = new LocalSearch({ ...task, params }, workspace, start);
  search.run();
  return search.best;
}

/** A job: the same for a plain tree, as a model's tree. */
export function localSearch(task: LocalSearchTask): Tree {
  const { data, rows, params, start } = task;
  const best = runLocalSearch(task, toRankTests(start, data.columns, MAX_SEARCH_DEPTH));
  const tree = refitTree(toModelTree(best, preprocess(data, rows, params), rows), data, rows, params);
  // The search measured gains by its own loss, and perhaps on a sample, so `minGain` is applied again.
  const minTotalGain = params.minGain * trainedStatistics(tree.nodes[0]).weight;
  return pruneTree(tree, (index) => (trainedStatistics(tree.nodes[index]).gain ?? 0) >= minTotalGain, params.decision);
}
