import type { Random } from "../../random.ts";
import { splitStatistics } from "../cart/builder.ts";
import { createCriterion } from "../criteria/create.ts";
import { type Criterion, TIE } from "../criteria/criterion.ts";
import type { TreeParams } from "../tree/params.ts";
import { type Branch, forked, leafOf, type Rule, type Shape, type Stub, stubOf } from "./branch.ts";
import { Proposer } from "./propose.ts";
import { retune } from "./tao.ts";
import { type Bench, buffers, type Span, sizeOf } from "./workspace.ts";

/** A split is tried if it seems to gain this share of a leaf's price, since those below it may make up the rest. */
const PROMISE = 0.7;

/** Makes branches that keep the rules of growth, and in which every split is worth its `price`. */
export class Shaper {
  /** What a leaf costs, in loss. */
  price = 0.5;
  readonly proposer: Proposer;
  private readonly bench: Bench;
  private readonly growth: Pick<TreeParams, "maxDepth" | "minSplit" | "minLeaf" | "decision">;
  private readonly softness: number;
  private readonly random: Random;
  /** Classes are summarised by Gini impurity, which the search's loss is blended from. */
  private readonly criterion: Criterion;
  private readonly leastGain: number;

  constructor(bench: Bench, growth: TreeParams, softness: number, random: Random) {
    this.bench = bench;
    const { maxDepth, minSplit, minLeaf, decision } = growth;
    this.growth = { maxDepth, minSplit, minLeaf, decision };
    this.softness = softness;
    this.random = random;
    this.criterion = createCriterion(bench.sample.classes > 0 ? "gini" : growth.criterion, bench.sample);
    this.proposer = new Proposer(bench, growth, random);
    this.leastGain = growth.minGain * this.stubOf(bench.root).summary.weight;
  }

  private stubOf(span: Span): Stub {
    const { bench, criterion } = this;
    // A median takes several passes.
    bench.steps += criterion.slots > 0 ? sizeOf(span) + 8 * bench.sample.classes + 50 : 4 * sizeOf(span);
    const summary = criterion.summarise(buffers.stack, span.start, span.end);
    return stubOf(summary, this.softness, this.growth.decision);
  }

  costOf({ loss, leaves }: Branch): number {
    return loss + this.price * leaves;
  }

  maySplit({ loss, summary }: Stub, span: Span): boolean {
    const { maxDepth, minSplit, minLeaf } = this.growth;
    return loss > this.price && span.depth < maxDepth && summary.rows >= Math.max(minSplit, 2 * minLeaf);
  }

  join(stub: Stub, rule: Rule, left: Branch, right: Branch): Branch {
    const pays = this.costOf(left) + this.costOf(right) < stub.loss + this.price;
    const { leastGain } = this;
    const gains =
      leastGain === 0 || (splitStatistics(stub.summary, left.stub.summary, right.stub.summary).gain ?? 0) >= leastGain;
    return pays && gains ? forked(stub, rule, left, right) : leafOf(stub);
  }

  /** A greedy subtree, under the rule `first` if one is given. */
  grow(span: Span, stub = this.stubOf(span), first?: Rule): Branch {
    if (!this.maySplit(stub, span)) return leafOf(stub);
    const rule = first ?? this.proposer.best(span, (PROMISE * this.price) / stub.loss);
    if (!rule) return leafOf(stub);
    const [left, right] = this.bench.part(span, rule);
    if (Math.min(sizeOf(left), sizeOf(right)) < this.growth.minLeaf) return leafOf(stub);
    return this.join(stub, rule, this.grow(left), this.grow(right));
  }

  /** The branch that `shape` makes of these rows, less the splits that they cannot support. */
  fit({ fork }: Shape, span: Span, stub = this.stubOf(span)): Branch {
    if (!fork || !this.maySplit(stub, span)) return leafOf(stub);
    const [left, right] = this.bench.part(span, fork.rule);
    if (Math.min(sizeOf(left), sizeOf(right)) < this.growth.minLeaf)
      return this.fit(sizeOf(left) < sizeOf(right) ? fork.right : fork.left, span, stub);
    return this.join(stub, fork.rule, this.fit(fork.left, left), this.fit(fork.right, right));
  }

  /** One pass from the top that retunes every split, and tries to grow every leaf. */
  polish(branch: Branch, span: Span, stub = this.stubOf(span)): Branch {
    const { fork } = branch;
    if (!this.maySplit(stub, span)) return leafOf(stub);
    if (!fork) return this.grow(span, stub);
    const rule = retune(this.bench, fork, span, TIE * stub.loss, this.random);
    const [left, right] = this.bench.part(span, rule);
    if (Math.min(sizeOf(left), sizeOf(right)) < this.growth.minLeaf)
      return this.polish(sizeOf(left) < sizeOf(right) ? fork.right : fork.left, span, stub);
    const same = rule === fork.rule && stub === branch.stub;
    return this.join(
      stub,
      rule,
      this.polish(fork.left, left, same ? fork.left.stub : undefined),
      this.polish(fork.right, right, same ? fork.right.stub : undefined),
    );
  }
}
