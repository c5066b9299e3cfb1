// The search itself: reshape one subtree at a time, repair it, and keep it if the tree is then cheaper.

import type { Tree } from "../../model/model.ts";
import { type Random, seededRandom } from "../../random.ts";
import { refitTree } from "../cart/refit.ts";
import { orderedRows, sampleOf } from "../columns/sample.ts";
import type { TrainingData } from "../columns/training-data.ts";
import { cutBack } from "../prune/cost-complexity.ts";
import { statisticsOf } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { type Branch, forked, type Rule, type Shape, snipped } from "./branch.ts";
import { shapeOf, treeOf } from "./convert.ts";
import { Shaper } from "./subtrees.ts";
import { Bench, DEEPEST, type Span } from "./workspace.ts";

/** Each as often as it is listed. */
const MOVES = ["regrow", "regrow", "regrow", "insert", "insert", "hoist", "hoist", "replace", "remove"] as const;

const REPAIRS = 4;

/** How far one sweep moves the price of a leaf, when the tree is near its budget. */
const NUDGE = 0.1;

/** The best of many splits of pure noise saves about this many rows' worth of squared error. */
const CHANCE_ROWS = 12;

export interface ClimbTask {
  readonly data: TrainingData;
  readonly rows: Int32Array;
  readonly growth: TreeParams;
  readonly start: Tree;
  readonly steps: number;
  readonly seeds: readonly number[];
  /** See `stubOf`. */
  readonly softness: number;
  /** The least that a split must save, per unit of the rows' weight; or else what it could save by chance. */
  readonly alpha: number | undefined;
}

class Climber {
  /** The cheapest tree yet inside the budget. The tree in hand may stray outside it. */
  best: Branch;
  private root: Branch;
  /** The price of a leaf is raised above this only to hold the tree near its budget. */
  private floor = 0.5;
  private readonly task: ClimbTask;
  private readonly bench: Bench;
  private readonly random: Random;
  private readonly shaper: Shaper;

  constructor(task: ClimbTask, bench: Bench, start: Shape) {
    const { growth, seeds, softness } = task;
    this.task = task;
    this.bench = bench;
    this.random = seededRandom(...seeds);
    this.shaper = new Shaper(bench, growth, softness, this.random);
    this.shaper.price = 0;
    this.best = this.root = this.trimmed(this.shaper.fit(start, bench.root), growth.maxLeaves);
    this.setFloor();
    // The first price is about what the last leaves are worth.
    const { loss, leaves } = this.root;
    const fewer = leaves > 0.75 * growth.maxLeaves ? Math.min(leaves - 1, Math.ceil(leaves / 8), 16) : 0;
    const worth = fewer > 0 ? (this.trimmed(this.root, leaves - fewer).loss - loss) / fewer : 0;
    this.shaper.price = Math.max(this.floor, 0.9 * worth);
  }

  private trimmed(root: Branch, leaves: number): Branch {
    let branch = root;
    for (; branch.leaves > leaves; branch = snipped(branch)) this.bench.steps += 8 * branch.leaves;
    return branch;
  }

  private setFloor(): void {
    const { stub, loss, leaves } = this.best;
    const { counts, weight, rows } = stub.summary;
    const { alpha } = this.task;
    // A count of errors varies by its square root.
    const chance = counts ? Math.sqrt(((weight / rows) * loss) / leaves) : (CHANCE_ROWS * loss) / rows;
    this.floor = Math.max(1e-9 * stub.loss, alpha === undefined ? chance : alpha * weight);
  }

  /** The rule of a split below the top of `branch`, more likely a near one. */
  private ruleBelow(branch: Branch): Rule | undefined {
    let rule: Rule | undefined;
    for (let { fork } = branch; fork && (!rule || this.random() < 0.4); rule = fork?.rule ?? rule) {
      const { left, right } = fork;
      fork = (this.random() * (left.leaves + right.leaves - 2) < left.leaves - 1 ? left : right).fork;
    }
    return rule;
  }

  private challenger(branch: Branch, span: Span): Branch {
    const { shaper, random } = this;
    const { stub, fork, leaves } = branch;
    const move = leaves > 2 ? MOVES[Math.floor(random() * MOVES.length)] : "regrow";
    if (fork && move === "remove") return shaper.fit(random() < 0.5 ? fork.left : fork.right, span, stub);
    const rule = move === "hoist" ? this.ruleBelow(branch) : shaper.proposer.any(span);
    if (!rule) return branch;
    if (!fork || move === "regrow") return shaper.grow(span, stub, rule);
    const [left, right] = move === "replace" ? [fork.left, fork.right] : [branch, branch];
    return shaper.fit({ fork: { rule, left, right } }, span, stub);
  }

  private move(branch: Branch, span: Span): Branch {
    const { shaper } = this;
    const bar = shaper.costOf(branch);
    let rival = this.challenger(branch, span);
    for (let repair = 0; repair < REPAIRS && rival.fork; repair++) {
      const before = shaper.costOf(rival);
      rival = shaper.polish(rival, span, rival.stub);
      // Repairs gain less and less, so a rival that two more like the last would not save is given up.
      const gain = before - shaper.costOf(rival);
      if (gain <= 0 || before - 3 * gain > bar) break;
    }
    return shaper.costOf(rival) <= bar ? rival : branch;
  }

  private adopt(root: Branch): void {
    const { maxLeaves } = this.task.growth;
    const costOf = ({ loss, leaves }: Branch): number => loss + this.floor * Math.min(leaves, maxLeaves);
    this.root = root;
    if (costOf(root) >= costOf(this.best) || root.leaves > maxLeaves + 8) return;
    const fitting = this.trimmed(root, maxLeaves);
    if (costOf(fitting) < costOf(this.best)) this.best = fitting;
  }

  private nudgePrice(): void {
    const { leaves } = this.root;
    const excess = leaves / this.task.growth.maxLeaves - 1;
    const push = Math.sign(excess) + 4 * Math.min(excess, 1);
    this.shaper.price = Math.max(this.floor, this.shaper.price * (1 + (NUDGE * push) / leaves));
  }

  /** Tries a move at every node of `branch`, from the top. `whole` puts a branch in its place in the tree. */
  private sweep(branch: Branch, span: Span, whole: (branch: Branch) => Branch): Branch {
    const { shaper, bench } = this;
    bench.steps += 200;
    this.nudgePrice();
    if (bench.steps >= this.task.steps) return branch;
    if (!shaper.maySplit(branch.stub, span)) return shaper.fit(branch, span, branch.stub);
    const moved = this.move(branch, span);
    if (moved !== branch) this.adopt(whole(moved));
    const { stub, fork } = moved;
    if (!fork) return moved;
    const [onLeft, onRight] = bench.part(span, fork.rule);
    const left = this.sweep(fork.left, onLeft, (child) => whole(forked(stub, fork.rule, child, fork.right)));
    const right = this.sweep(fork.right, onRight, (child) => whole(forked(stub, fork.rule, left, child)));
    return shaper.join(stub, fork.rule, left, right);
  }

  run(): void {
    const { shaper, bench } = this;
    while (bench.steps < this.task.steps && this.root.stub.loss > 0) {
      this.adopt(shaper.polish(this.root, bench.root, this.root.stub));
      this.adopt(this.sweep(this.root, bench.root, (root) => root));
      this.setFloor();
    }
    this.adopt(shaper.polish(this.best, bench.root));
  }
}

/** A job: the best tree that a search from `start` finds in its steps. */
export function climb(task: ClimbTask): Tree {
  const { data, rows, start } = task;
  const growth = { ...task.growth, maxDepth: Math.min(task.growth.maxDepth, DEEPEST) };
  const sample = sampleOf(data, rows, growth);
  const bench = new Bench(sample, orderedRows(sample, rows, growth));
  const climber = new Climber({ ...task, growth }, bench, shapeOf(start, sample.columns, DEEPEST));
  climber.run();
  const tree = refitTree(treeOf(climber.best, sample, rows), data, rows, growth);
  // The search saw gains in its own measure, and perhaps on a sample.
  const least = growth.minGain * statisticsOf(tree.nodes[0]).weight;
  return cutBack(tree, (index) => (statisticsOf(tree.nodes[index]).gain ?? 0) >= least, growth.decision);
}
