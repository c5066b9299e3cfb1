// Builds subtrees for the local search: greedy growth, refitting tests to rows, and refinement by TAO. Every subtree
// keeps the limits on growth, and every split saves more loss than the leaf penalty.

import type { Random } from "../../random.ts";
import { createCriterion } from "../criteria/create.ts";
import { type Criterion, splitStatistics, TIE_TOLERANCE } from "../criteria/criterion.ts";
import type { TreeParams } from "../tree/params.ts";
import { buffers, type RowRange, rowCount } from "./buffers.ts";
import { addLinearTerms } from "./linear-leaf.ts";
import {
  computeLeafStats,
  estimateOf,
  extraTerms,
  type LeafStats,
  leafNode,
  type RankTest,
  type Subtree,
  type SubtreeTests,
  splitNode,
} from "./nodes.ts";
import { SplitProposer } from "./propose.ts";
import { sumStep } from "./sum-step.ts";
import { taoStep } from "./tao.ts";
import type { SearchWorkspace } from "./workspace.ts";

/** A split is tried if it seems to gain this fraction of the leaf penalty, since splits below may make up the rest. */
const MIN_PENALTY_SHARE = 0.7;

/** How often a step of refinement tries a sum, and not a plain test: at a sum, and at a plain test. */
const SUM_RATE = 0.85;
const PLAIN_SUM_RATE = 0.6;

export class SubtreeBuilder {
  /** The cost of one leaf, in units of loss. */
  leafPenalty = 0.5;
  termPenalty = 0.5;
  /** The most rows that a linear leaf's coefficients are fitted to. */
  maxFitRows = 1024;
  readonly proposer: SplitProposer;
  private readonly workspace: SearchWorkspace;
  private readonly params: Pick<TreeParams, "maxDepth" | "minSplit" | "minLeaf" | "decision" | "constraints">;
  private readonly giniShare: number;
  private readonly random: Random;
  /** For classification always Gini, which the search's loss is blended from. */
  private readonly criterion: Criterion;
  private readonly minTotalGain: number;

  constructor(workspace: SearchWorkspace, params: TreeParams, giniShare: number, random: Random) {
    this.workspace = workspace;
    const { maxDepth, minSplit, minLeaf, decision, constraints } = params;
    this.params = { maxDepth, minSplit, minLeaf, decision, constraints };
    this.giniShare = giniShare;
    this.random = random;
    this.criterion = createCriterion(workspace.data.classes > 0 ? "gini" : params.criterion, workspace.data);
    this.proposer = new SplitProposer(workspace, params, random);
    this.minTotalGain = params.minGain * this.measureLeaf(workspace.root).stats.weight;
  }

  private measureLeaf(range: RowRange): LeafStats {
    const { workspace, criterion } = this;
    // A median takes several passes.
    workspace.steps +=
      criterion.binsPerRank > 0 ? rowCount(range) + 8 * workspace.data.classes + 50 : 4 * rowCount(range);
    const stats = criterion.computeStats(buffers.rowStack, range.start, range.end);
    const constant = computeLeafStats(stats, this.giniShare, this.params.decision);
    const { termRows } = workspace;
    if (!termRows?.space.deviation) return constant;
    return addLinearTerms(workspace, termRows, constant, range, this.termPenalty, this.maxFitRows, this.random);
  }

  cost({ loss, leaves, terms }: Subtree): number {
    return loss + this.leafPenalty * leaves + this.termPenalty * terms;
  }

  maySplit({ loss, stats }: LeafStats, range: RowRange): boolean {
    const { maxDepth, minSplit, minLeaf } = this.params;
    return loss > this.leafPenalty && range.depth < maxDepth && stats.rows >= Math.max(minSplit, 2 * minLeaf);
  }

  /** Whether the two sides are in the direction of the test's feature, or one has only its missing values. */
  private followsDirection({ feature, low }: RankTest, left: Subtree, right: Subtree): boolean {
    const direction = this.params.constraints?.directions[feature];
    if (!direction || low < 0 || low + 1 >= this.workspace.data.columns[feature].distinctValues.length) return true;
    return direction * (estimateOf(right.asLeaf) - estimateOf(left.asLeaf)) >= 0;
  }

  /** The split of `left` and `right`, or a leaf if the split does not pay for itself. */
  join(asLeaf: LeafStats, test: RankTest, left: Subtree, right: Subtree): Subtree {
    const pays =
      this.cost(left) + this.cost(right) + this.termPenalty * (extraTerms(test) - (asLeaf.linear?.terms.length ?? 0)) <
      asLeaf.loss + this.leafPenalty;
    const { minTotalGain } = this;
    const gainsEnough =
      minTotalGain === 0 ||
      (splitStatistics(asLeaf.stats, left.asLeaf.stats, right.asLeaf.stats).gain ?? 0) >= minTotalGain;
    return pays && gainsEnough && this.followsDirection(test, left, right)
      ? splitNode(asLeaf, test, left, right)
      : leafNode(asLeaf);
  }

  /** A greedy subtree. Its root's test is `first`, if given. */
  grow(range: RowRange, asLeaf = this.measureLeaf(range), first?: RankTest): Subtree {
    if (!this.maySplit(asLeaf, range)) return leafNode(asLeaf);
    // The proposer measures gains as shares of the loss of a constant.
    const loss = asLeaf.linear ? asLeaf.stats.weight * asLeaf.stats.impurity : asLeaf.loss;
    const test = first ?? this.proposer.findGreedyTest(range, (MIN_PENALTY_SHARE * this.leafPenalty) / loss);
    if (!test) return leafNode(asLeaf);
    const [left, right] = this.workspace.partition(range, test);
    if (Math.min(rowCount(left), rowCount(right)) < this.params.minLeaf) return leafNode(asLeaf);
    return this.join(asLeaf, test, this.grow(left), this.grow(right));
  }

  /** The subtree that these tests make of the rows in `range`, without the splits that the rows cannot support. */
  refit({ split }: SubtreeTests, range: RowRange, asLeaf = this.measureLeaf(range)): Subtree {
    if (!split || !this.maySplit(asLeaf, range)) return leafNode(asLeaf);
    const [left, right] = this.workspace.partition(range, split.test);
    if (Math.min(rowCount(left), rowCount(right)) < this.params.minLeaf)
      return this.refit(rowCount(left) < rowCount(right) ? split.right : split.left, range, asLeaf);
    return this.join(asLeaf, split.test, this.refit(split.left, left), this.refit(split.right, right));
  }

  /** One top-down pass that takes a TAO step at every split, and tries to grow every leaf. */
  refine(subtree: Subtree, range: RowRange, asLeaf = this.measureLeaf(range)): Subtree {
    const { split } = subtree;
    if (!this.maySplit(asLeaf, range)) return leafNode(asLeaf);
    if (!split) return this.grow(range, asLeaf);
    const { workspace, random } = this;
    const { termRows } = workspace;
    const prices = { tie: TIE_TOLERANCE * asLeaf.loss, term: this.termPenalty };
    const test =
      termRows && random() < (split.test.terms ? SUM_RATE : PLAIN_SUM_RATE)
        ? sumStep(workspace, termRows, split, range, prices, random)
        : taoStep(workspace, split, range, prices, random);
    const [left, right] = this.workspace.partition(range, test);
    if (Math.min(rowCount(left), rowCount(right)) < this.params.minLeaf)
      return this.refine(rowCount(left) < rowCount(right) ? split.right : split.left, range, asLeaf);
    const same = test === split.test && asLeaf === subtree.asLeaf;
    return this.join(
      asLeaf,
      test,
      this.refine(split.left, left, same ? split.left.asLeaf : undefined),
      this.refine(split.right, right, same ? split.right.asLeaf : undefined),
    );
  }
}
