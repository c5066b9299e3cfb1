import type { Statistics, Test, Tree } from "../model/model.ts";
import { buildTree } from "../model/tree.ts";
import type { Random } from "../random.ts";
import type { TrainingData } from "./columns.ts";
import { type Criterion, type Line, type Summary, TIE } from "./criteria/criterion.ts";
import { createCriterion } from "./criteria/names.ts";
import { EMPTY, Heaps } from "./heap.ts";
import { leafFor } from "./leaves.ts";
import { Partitioner } from "./partition.ts";
import { orderedRows, type Sample, sampleOf, withFill } from "./sample.ts";
import type { Growth } from "./settings.ts";
import { type Cut, type SplitRules, Splitter } from "./splitter.ts";

/** The columns that a tree may read. With `draw`, each split chooses among that many, picked at random. */
export interface ColumnChoice {
  readonly features?: readonly number[];
  readonly draw?: { readonly count: number; readonly random: Random };
}

/** A node being grown. It owns `start..end` of the grower's rows, and of each sorted list. */
interface Sprout {
  readonly start: number;
  readonly end: number;
  readonly depth: number;
  readonly summary: Summary;
  /** The columns not yet found constant on the way here. */
  live: readonly number[];
  /** The column whose chain of categories this node continues, or -1. */
  readonly chain: number;
  cut: Cut | undefined;
  fork: { readonly kind: "split"; test: Test; left: Sprout; right: Sprout; statistics: Statistics } | undefined;
}

export function splitRules(growth: Growth): SplitRules {
  const { minLeaf, chargeSets, categories, criterion } = growth;
  return { minLeaf, chargeSets, multiway: categories === "multiway", gainRatio: criterion === "gain-ratio" };
}

/** A split's statistics: its node's, and the gain from its two children. */
export function splitStatistics(node: Summary, left: Summary, right: Summary): Statistics {
  const { weight, rows, counts, mean, median, impurity } = node;
  const gain = Math.max(0, weight * impurity - left.weight * left.impurity - right.weight * right.impurity);
  if (counts) return { weight, rows, counts, impurity, gain };
  return median === undefined ? { weight, rows, mean, impurity, gain } : { weight, rows, median, impurity, gain };
}

/** C4.5's rule: the best ratio of gain to information, among the cuts whose gain is at least the mean. */
function bestRatio(cuts: readonly Cut[]): Cut | undefined {
  const mean = cuts.reduce((sum, cut) => sum + cut.score, 0) / cuts.length;
  const strong = cuts.filter((cut) => cut.score >= mean - TIE * Math.abs(mean));
  const ratio = (cut: Cut): number => cut.score / cut.information;
  return strong.reduce((best, cut) => (ratio(cut) > ratio(best) + TIE * Math.abs(ratio(best)) ? cut : best), strong[0]);
}

class Grower {
  private readonly sample: Sample;
  private readonly growth: Growth;
  private readonly draw: ColumnChoice["draw"];
  private readonly rows: Int32Array;
  private readonly criterion: Criterion;
  private readonly splitter: Splitter;
  private readonly partitioner: Partitioner;
  /** For a column with too many values to count: the rows in its order, sorted once and partitioned at each split. */
  private readonly sorted: (Int32Array | undefined)[];
  private readonly root: Sprout;

  constructor(sample: Sample, rows: Int32Array, growth: Growth, choice: ColumnChoice) {
    const { columns } = sample;
    this.sample = sample;
    this.growth = growth;
    this.draw = choice.draw;
    this.rows = orderedRows(sample, rows, growth);
    this.criterion = createCriterion(growth.criterion, sample);
    this.splitter = new Splitter(columns, this.criterion, splitRules(growth), rows.length);
    this.partitioner = new Partitioner(sample.rows, rows.length);
    const live = choice.features ?? [...columns.keys()];
    const { lines } = this.splitter;
    // A list costs a partition at every level, scanned or not, so it pays only where most nodes would have to sort.
    const typicalRows = rows.length >> Math.min(growth.maxDepth + 1, 6);
    this.sorted = columns.map(() => undefined);
    for (const feature of choice.draw ? [] : live) {
      const column = columns[feature];
      if (column.kind === "category" || lines.counts(column, typicalRows)) continue;
      this.sorted[feature] = lines.sorter.sortRows(this.rows, 0, rows.length, column.ranks).slice(0, rows.length);
    }
    this.root = this.sprout(0, rows.length, 0, live, -1);
  }

  private sprout(start: number, end: number, depth: number, live: readonly number[], chain: number): Sprout {
    const summary = this.criterion.summarise(this.rows, start, end);
    return { start, end, depth, summary, live, chain, cut: undefined, fork: undefined };
  }

  private mayGrow({ summary, depth }: Sprout): boolean {
    const { maxDepth, minSplit, minLeaf } = this.growth;
    return summary.impurity > 0 && depth < maxDepth && summary.rows >= Math.max(minSplit, 2 * minLeaf);
  }

  /** Nothing if the column is constant in the node. */
  private lineOf(feature: number, { start, end }: Sprout): Line | undefined {
    const { splitter } = this;
    const sorted = this.sorted[feature];
    const line = sorted
      ? splitter.lines.sorted(this.sample.columns[feature], sorted, start, end)
      : splitter.lineOf(feature, this.rows, start, end);
    return line.ranks[line.items[line.start]] === line.ranks[line.items[line.end - 1]] ? undefined : line;
  }

  private bestCut(node: Sprout): Cut | undefined {
    const { splitter, draw } = this;
    const byRatio = this.growth.criterion === "gain-ratio";
    const perfect = node.summary.weight * node.summary.impurity;
    const order = draw ? [...node.live] : node.live;
    const cuts: Cut[] = [];
    let constants: Set<number> | undefined;
    let floor = -Infinity;
    for (let at = 0, wanted = draw?.count ?? Infinity; at < order.length && floor < perfect; at++) {
      if (wanted <= 0 && cuts.length > 0) break;
      if (draw) swap(order as number[], at, at + Math.floor(draw.random() * (order.length - at)));
      const line = this.lineOf(order[at], node);
      if (!line) {
        constants = (constants ?? new Set()).add(order[at]);
        continue;
      }
      wanted--;
      const cut = splitter.cut(order[at], line, floor);
      if (cut) cuts.push(cut);
      if (cut && !byRatio) floor = splitter.above(cut.score);
    }
    if (constants) node.live = node.live.filter((feature) => !constants.has(feature));
    return byRatio ? bestRatio(cuts) : cuts.at(-1);
  }

  /** Finds the node's cut, and says whether it has one. */
  private plan(node: Sprout): boolean {
    if (!this.mayGrow(node)) return false;
    const { splitter } = this;
    splitter.focus(node.summary, this.rows, node.start, node.end);
    const link = node.chain < 0 ? undefined : this.lineOf(node.chain, node);
    node.cut = link && splitter.cut(node.chain, link, -Infinity);
    if (node.cut) return true;
    node.cut = this.bestCut(node);
    return node.cut !== undefined && splitter.above(node.cut.gain) >= this.growth.minGain * this.root.summary.weight;
  }

  private split(node: Sprout, cut: Cut): Sprout[] {
    const { start, end, depth, live } = node;
    const { partitioner, sample, rows } = this;
    const chained = cut.set !== undefined && this.growth.categories === "multiway";
    const test = withFill(sample, partitioner.mark(sample.columns[cut.feature], cut, rows, start, end, chained));
    const middle = partitioner.divide(rows, start, end);
    const left = this.sprout(start, middle, depth + 1, live, -1);
    const right = this.sprout(middle, end, depth + 1, live, chained ? cut.feature : -1);
    node.fork = {
      kind: "split",
      test,
      left,
      right,
      statistics: splitStatistics(node.summary, left.summary, right.summary),
    };
    if (!this.mayGrow(left) && !this.mayGrow(right)) return [];
    for (const feature of live) {
      const sorted = this.sorted[feature];
      if (sorted) partitioner.divide(sorted, start, end);
    }
    return [right, left];
  }

  private growDepthFirst(): void {
    const waiting = [this.root];
    for (let node = waiting.pop(); node; node = waiting.pop()) {
      if (this.plan(node) && node.cut) for (const child of this.split(node, node.cut)) waiting.push(child);
    }
  }

  private growBestFirst(): void {
    const heaps = new Heaps();
    const planned: [Sprout, Cut][] = [];
    let queue = EMPTY;
    let fresh = [this.root];
    for (let leaves = 1; leaves < this.growth.maxLeaves; leaves++) {
      for (const node of fresh.reverse()) {
        if (!this.plan(node) || !node.cut) continue;
        planned.push([node, node.cut]);
        queue = heaps.join(queue, heaps.add(node.cut.score));
      }
      if (queue === EMPTY) return;
      fresh = this.split(...planned[queue]);
      queue = heaps.rest(queue);
    }
  }

  grow(): Tree {
    if (this.growth.maxLeaves < Infinity) this.growBestFirst();
    else this.growDepthFirst();
    return buildTree(this.root, (node) => node.fork ?? leafFor(node.summary, this.growth.decision));
  }
}

function swap(items: number[], a: number, b: number): void {
  const item = items[a];
  items[a] = items[b];
  items[b] = item;
}

/** Grows a greedy tree on `rows`, which ascend. Every node has its statistics. */
export function growTree(data: TrainingData, rows: Int32Array, growth: Growth, choice: ColumnChoice = {}): Tree {
  return new Grower(sampleOf(data, rows, growth), rows, growth, choice).grow();
}
