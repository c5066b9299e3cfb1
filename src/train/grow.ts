import type { Statistics, Tree } from "../model/model.ts";
import { buildTree, type Fork } from "../model/tree.ts";
import type { Random } from "../random.ts";
import type { RankedColumn, TrainingData } from "./columns.ts";
import { type Criterion, type Line, type Summary, TIE } from "./criteria/criterion.ts";
import { createCriterion } from "./criteria/names.ts";
import { EMPTY, Heaps } from "./heap.ts";
import { leafFor } from "./leaves.ts";
import { NodeLines, type Span } from "./node-lines.ts";
import { Partitioner } from "./partition.ts";
import { orderedRows, type Sample, sampleOf, withFill } from "./sample.ts";
import type { Growth } from "./settings.ts";
import { type Cut, type SplitRules, Splitter } from "./splitter.ts";

/** The columns that a tree may read. With `draw`, each split chooses among that many, picked at random. */
export interface ColumnChoice {
  readonly features?: readonly number[];
  readonly draw?: { readonly count: number; readonly random: Random };
}

/** A node being grown. */
interface Sprout extends Span {
  readonly depth: number;
  readonly summary: Summary;
  /** The column whose chain of categories this node continues, or -1. */
  readonly chain: number;
}

function sprout(
  start: number,
  end: number,
  depth: number,
  live: readonly number[],
  summary: Summary,
  chain: number,
): Sprout {
  return { start, end, live, tally: undefined, depth, summary, chain };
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

function varies({ ranks, levels }: RankedColumn): boolean {
  return levels.length > 1 || (levels.length === 1 && ranks.includes(1));
}

function isConstant({ ranks, items, start, end }: Line): boolean {
  return ranks[items[start]] === ranks[items[end - 1]];
}

class Grower {
  private readonly sample: Sample;
  private readonly growth: Growth;
  private readonly draw: ColumnChoice["draw"];
  private readonly rows: Int32Array;
  private readonly criterion: Criterion;
  private readonly splitter: Splitter;
  private readonly lines: NodeLines;
  private readonly partitioner: Partitioner;
  private readonly root: Sprout;
  private readonly leastToLose: number;
  /** The columns of the node being scanned, in the order that they are tried, with -1 for one found constant. */
  private readonly trying: Int32Array;

  constructor(sample: Sample, rows: Int32Array, growth: Growth, { features, draw }: ColumnChoice) {
    const { columns } = sample;
    const live = (features ?? [...columns.keys()]).filter((feature) => varies(columns[feature]));
    this.sample = sample;
    this.growth = growth;
    this.draw = draw;
    this.rows = orderedRows(sample, rows, growth);
    this.criterion = createCriterion(growth.criterion, sample);
    this.splitter = new Splitter(columns, this.criterion, splitRules(growth), rows.length);
    // Classes soon turn pure, but a value is split down to single rows, so far more of its work is in small nodes.
    const levels = Math.min(Math.max(growth.maxDepth - 1, 1), sample.classes > 0 ? 4 : 14);
    // Handing a column down costs the same whether or not it is scanned, so it does not pay when few are.
    this.lines = new NodeLines(columns, this.splitter, this.rows, draw ? [] : live, levels);
    this.partitioner = new Partitioner(sample.rows, rows.length);
    this.trying = new Int32Array(live.length);
    this.root = sprout(0, rows.length, 0, live, this.summarise(0, rows.length), -1);
    this.leastToLose = Math.max(growth.leastAlpha ?? 0, 0) * this.root.summary.weight;
  }

  /** The summary of `start..end`. Where counts are whole, that is its `parent`'s less its `sibling`'s, with no pass. */
  private summarise(start: number, end: number, parent?: Summary, sibling?: Summary): Summary {
    const { criterion } = this;
    const taken = sibling?.counts;
    if (!parent?.counts || !taken || !criterion.unweighted || !criterion.summariseCounts)
      return criterion.summarise(this.rows, start, end);
    return criterion.summariseCounts(
      parent.counts.map((count, label) => count - taken[label]),
      end - start,
    );
  }

  private mayGrow({ summary, depth }: Sprout): boolean {
    const { maxDepth, minSplit, minLeaf } = this.growth;
    return (
      summary.impurity * summary.weight > this.leastToLose &&
      depth < maxDepth &&
      summary.rows >= minSplit &&
      summary.rows >= 2 * minLeaf
    );
  }

  private bestCut(node: Sprout): Cut | undefined {
    const { splitter, draw, trying } = this;
    const { live } = node;
    const rivals: Cut[] | undefined = this.growth.criterion === "gain-ratio" ? [] : undefined;
    const perfect = node.summary.weight * node.summary.impurity;
    let best: Cut | undefined;
    let floor = -Infinity;
    let scanned = 0;
    let at = 0;
    for (let place = 0; place < live.length; place++) trying[place] = live[place];
    for (; at < live.length && floor < perfect && !(draw && best && scanned >= draw.count); at++) {
      const drawn = draw ? at + Math.floor(draw.random() * (live.length - at)) : at;
      const feature = trying[drawn];
      trying[drawn] = trying[at];
      const line = this.lines.lineOf(feature, node);
      trying[at] = isConstant(line) ? -1 : feature;
      if (trying[at] < 0) continue;
      scanned++;
      const cut = splitter.cut(feature, line, floor);
      if (!cut) continue;
      best = cut;
      if (rivals) rivals.push(cut);
      else floor = splitter.above(cut.score);
    }
    if (scanned < at && node.summary.rows > 2) {
      const varying: number[] = [];
      for (let place = 0; place < live.length; place++) if (trying[place] >= 0) varying.push(trying[place]);
      node.live = varying;
    }
    return rivals ? bestRatio(rivals) : best;
  }

  private plan(node: Sprout): Cut | undefined {
    const { splitter, lines } = this;
    let cut: Cut | undefined;
    if (this.mayGrow(node)) {
      lines.open(node);
      splitter.focus(node.summary, this.rows, node.start, node.end);
      if (node.chain >= 0) cut = splitter.cut(node.chain, lines.lineOf(node.chain, node), -Infinity);
      if (cut) return cut;
      cut = this.bestCut(node);
    }
    if (cut && splitter.above(cut.gain) >= this.growth.minGain * this.root.summary.weight) return cut;
    lines.close(node);
    return undefined;
  }

  private split(node: Sprout, cut: Cut): Fork<Sprout> {
    const { start, end, depth, live } = node;
    const { partitioner, sample, rows } = this;
    const chained = cut.set !== undefined && this.growth.categories === "multiway";
    const test = withFill(sample, partitioner.mark(sample.columns[cut.feature], cut, rows, start, end, chained));
    const middle = partitioner.divide(rows, start, end);
    const leftIsSmaller = middle - start < end - middle;
    const smaller = leftIsSmaller ? this.summarise(start, middle) : this.summarise(middle, end);
    const larger = leftIsSmaller
      ? this.summarise(middle, end, node.summary, smaller)
      : this.summarise(start, middle, node.summary, smaller);
    const left = sprout(start, middle, depth + 1, live, leftIsSmaller ? smaller : larger, -1);
    const right = sprout(middle, end, depth + 1, live, leftIsSmaller ? larger : smaller, chained ? cut.feature : -1);
    if (this.mayGrow(left) || this.mayGrow(right)) this.lines.handDown(node, left, right, partitioner);
    this.lines.close(node);
    return { kind: "split", test, left, right, statistics: splitStatistics(node.summary, left.summary, right.summary) };
  }

  /** The splits of a tree that always splits next where it gains most, until it has its leaves. */
  private bestFirst(): Map<Sprout, Fork<Sprout>> {
    const forks = new Map<Sprout, Fork<Sprout>>();
    const heaps = new Heaps();
    const planned: [Sprout, Cut][] = [];
    let queue = EMPTY;
    for (let fresh = [this.root]; forks.size + 1 < this.growth.maxLeaves; queue = heaps.rest(queue)) {
      for (const node of fresh) {
        const cut = this.plan(node);
        if (!cut) continue;
        planned.push([node, cut]);
        queue = heaps.join(queue, heaps.add(cut.score));
      }
      if (queue === EMPTY) break;
      const fork = this.split(...planned[queue]);
      forks.set(planned[queue][0], fork);
      fresh = [fork.left, fork.right];
    }
    return forks;
  }

  grow(): Tree {
    const { maxLeaves, decision } = this.growth;
    const forks = maxLeaves < Infinity ? this.bestFirst() : undefined;
    return buildTree(this.root, (node) => {
      const cut = forks ? undefined : this.plan(node);
      return (cut ? this.split(node, cut) : forks?.get(node)) ?? leafFor(node.summary, decision);
    });
  }
}

/** Grows a greedy tree on `rows`, which ascend. Every node has its statistics. */
export function growTree(data: TrainingData, rows: Int32Array, growth: Growth, choice: ColumnChoice = {}): Tree {
  return new Grower(sampleOf(data, rows, growth), rows, growth, choice).grow();
}
