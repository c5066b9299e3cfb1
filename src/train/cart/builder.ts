import type { Statistics, Test, Tree } from "../../model/model.ts";
import type { Random } from "../../random.ts";
import { orderedRows, type Sample, sampleOf, withFill } from "../columns/sample.ts";
import type { RankedColumn, TrainingData } from "../columns/training-data.ts";
import { createCriterion } from "../criteria/create.ts";
import { type Criterion, fillPairs, type Line, type Summary, TIE } from "../criteria/criterion.ts";
import { EMPTY, Heaps } from "../tree/heap.ts";
import { type PackedTree, Packer } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { inFull, unpack } from "../tree/unpack.ts";
import { Partitioner } from "./partition.ts";
import { NodeLines, type Span } from "./presort.ts";
import { type Cut, type SplitRules, Splitter } from "./splitter.ts";

/** The columns that a tree may read, and how many of them, picked at random, each split chooses among. */
export interface ColumnChoice {
  readonly features?: readonly number[];
  readonly drawn?: number;
}

/** A node being grown. */
interface Sprout extends Span {
  readonly summary: Summary;
  /** The column whose chain of categories this node continues, or -1. */
  readonly chain: number;
}

interface Fork {
  readonly test: Test;
  readonly left: Sprout;
  readonly right: Sprout;
}

function sprout(parent: Span, start: number, end: number, summary: Summary, chain: number): Sprout {
  const { depth, live } = parent;
  return { start, end, depth: depth + 1, above: parent.end - parent.start, live, tally: undefined, summary, chain };
}

export function splitRules(growth: TreeParams): SplitRules {
  const { minLeaf, chargeSets, categories, criterion } = growth;
  return { minLeaf, chargeSets, multiway: categories === "multiway", gainRatio: criterion === "gain-ratio" };
}

function gainOf(node: Summary, left: Summary, right: Summary): number {
  return Math.max(0, node.weight * node.impurity - left.weight * left.impurity - right.weight * right.impurity);
}

/** A split's statistics: its node's, and the gain from its two children. */
export function splitStatistics(node: Summary, left: Summary, right: Summary): Statistics {
  const { weight, rows, counts, mean, median, impurity } = node;
  const gain = gainOf(node, left, right);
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

function varies({ levels, gaps }: RankedColumn): boolean {
  return levels.length + Math.sign(gaps) > 1;
}

function isConstant({ ranks, items, start, end }: Line): boolean {
  return ranks[items[start]] === ranks[items[end - 1]];
}

/** Takes one of `features[at..end)` at random, and leaves the others after `at`. */
function drawFrom(features: Int32Array, at: number, end: number, random: Random): number {
  const drawn = at + ((random() * (end - at)) | 0);
  const feature = features[drawn];
  features[drawn] = features[at];
  return feature;
}

/** Grows one tree after another on rows of one sample, in buffers that it keeps. */
export class Grower {
  private readonly sample: Sample;
  private readonly growth: TreeParams;
  // What each node reads is copied here. V8 gives every spread object a new shape, and would compile again for each.
  private readonly columns: Sample["columns"];
  private readonly filling: Pick<Sample, "fills">;
  private readonly rules: SplitRules;
  private readonly maxDepth: number;
  private readonly fewestToSplit: number;
  private readonly live: readonly number[];
  private readonly drawn: number;
  private readonly criterion: Criterion;
  private readonly splitter: Splitter;
  private readonly partitioner: Partitioner;
  private readonly packer: Packer;
  private readonly lines: NodeLines;
  /** Under a draw, the columns of the node being scanned, with those that have been tried first. */
  private readonly trying: Int32Array;
  /** By column, the last of the `scans` that found it constant. */
  private readonly constantAt: Int32Array;
  private scans = 1;
  private random: Random | undefined;
  /** Whether every weight is a whole number, so that counts subtract exactly. */
  private whole: boolean;
  private leastToLose = Number.NaN;
  private leastGain = Number.NaN;

  /** No tree will have more than `rows` rows. */
  constructor(sample: Sample, rows: number, growth: TreeParams, { features, drawn = Infinity }: ColumnChoice = {}) {
    const { columns } = sample;
    this.sample = sample;
    this.growth = growth;
    this.columns = columns;
    this.filling = { fills: sample.fills };
    this.rules = splitRules(growth);
    this.maxDepth = Math.min(growth.maxDepth, rows) | 0;
    this.fewestToSplit = Math.min(Math.ceil(Math.max(growth.minSplit, 2 * growth.minLeaf)), rows + 1) | 0;
    this.live = (features ?? [...columns.keys()]).filter((feature) => varies(columns[feature]));
    this.drawn = Math.min(drawn, this.live.length);
    this.criterion = createCriterion(growth.criterion, sample);
    this.splitter = new Splitter(columns, this.criterion, this.rules, rows);
    this.partitioner = new Partitioner(sample.rows);
    this.packer = new Packer(Math.min(2 * rows + 1, 512), growth.decision);
    this.lines = new NodeLines(columns, this.splitter, rows, this.live, this.drawn / this.live.length);
    this.trying = new Int32Array(this.live.length);
    this.constantAt = new Int32Array(columns.length);
    this.whole = this.criterion.unweighted;
  }

  /** Takes in a change to the sample's weights, which the caller knows to be `whole` numbers or not. */
  reweigh(whole: boolean): void {
    fillPairs(this.criterion.pairs, this.sample, this.criterion.origin);
    this.whole = whole;
  }

  /** The summary of `start..end`. Where counts are whole, that is its `parent`'s less its `sibling`'s, with no pass. */
  private summarise(start: number, end: number, parent?: Summary, sibling?: Summary): Summary {
    const { criterion } = this;
    const taken = sibling?.counts;
    if (!parent?.counts || !taken || !this.whole || !criterion.summariseCounts)
      return criterion.summarise(this.lines.lists, start, end);
    const counts = parent.counts.slice();
    for (let label = 0; label < counts.length; label++) counts[label] -= taken[label];
    return criterion.summariseCounts(counts, end - start);
  }

  private mayGrow({ summary, depth }: Sprout): boolean {
    return (
      summary.impurity * summary.weight > this.leastToLose &&
      depth < this.maxDepth &&
      summary.rows >= this.fewestToSplit
    );
  }

  private bestCut(node: Sprout): Cut | undefined {
    const { splitter, random, drawn, trying } = this;
    const { live } = node;
    const rivals: Cut[] | undefined = this.rules.gainRatio ? [] : undefined;
    const perfect = node.summary.weight * node.summary.impurity;
    let best: Cut | undefined;
    let floor = -Infinity;
    let scanned = 0;
    let at = 0;
    let constant = false;
    if (random) for (let place = 0; place < live.length; place++) trying[place] = live[place];
    for (; at < live.length && floor < perfect && !(best && scanned >= drawn); at++) {
      const feature = random ? drawFrom(trying, at, live.length, random) : live[at];
      const line = this.lines.lineOf(feature, node);
      if (isConstant(line)) {
        this.constantAt[feature] = this.scans;
        constant = true;
        continue;
      }
      scanned++;
      const cut = splitter.cut(feature, line, floor);
      if (!cut) continue;
      best = cut;
      if (rivals) rivals.push(cut);
      else floor = splitter.above(cut.score);
    }
    if (constant && node.summary.rows > 2) node.live = this.varying(live);
    this.scans++;
    return rivals ? bestRatio(rivals) : best;
  }

  private varying(live: readonly number[]): number[] {
    const varying: number[] = [];
    for (let at = 0; at < live.length; at++) if (this.constantAt[live[at]] !== this.scans) varying.push(live[at]);
    return varying;
  }

  private plan(node: Sprout): Cut | undefined {
    const { splitter, lines } = this;
    let cut: Cut | undefined;
    if (this.mayGrow(node)) {
      lines.open(node);
      const shift = lines.shiftOf(node);
      splitter.focus(node.summary, lines.lists, node.start + shift, node.end + shift);
      if (node.chain >= 0) cut = splitter.cut(node.chain, lines.lineOf(node.chain, node), -Infinity);
      if (cut) return cut;
      cut = this.bestCut(node);
    }
    if (cut && splitter.above(cut.gain) >= this.leastGain) return cut;
    lines.close(node);
    return undefined;
  }

  private split(node: Sprout, cut: Cut): Fork {
    const { start, end, summary } = node;
    const { partitioner, lines } = this;
    const chained = cut.sets !== undefined && this.rules.multiway;
    const from = lines.shiftOf(node);
    const test = partitioner.mark(this.columns[cut.feature], cut, lines.lists, start + from, end + from, chained);
    const middle = end - partitioner.marked;
    const to = lines.divideRows(node, middle, partitioner);
    const leftIsSmaller = middle - start < end - middle;
    const smaller = leftIsSmaller ? this.summarise(start + to, middle + to) : this.summarise(middle + to, end + to);
    const larger = leftIsSmaller
      ? this.summarise(middle + to, end + to, summary, smaller)
      : this.summarise(start + to, middle + to, summary, smaller);
    const left = sprout(node, start, middle, leftIsSmaller ? smaller : larger, -1);
    const right = sprout(node, middle, end, leftIsSmaller ? larger : smaller, chained ? cut.feature : -1);
    if (this.mayGrow(left) || this.mayGrow(right)) lines.handDown(node, left, right, partitioner);
    lines.close(node);
    return { test: withFill(this.filling, test), left, right };
  }

  /** The splits of a tree that always splits next where it gains most, until it has its leaves. */
  private bestFirst(root: Sprout): Map<Sprout, Fork> {
    const forks = new Map<Sprout, Fork>();
    const heaps = new Heaps();
    const planned: [Sprout, Cut][] = [];
    let queue = EMPTY;
    for (let fresh = [root]; forks.size + 1 < this.growth.maxLeaves; queue = heaps.rest(queue)) {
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

  /** Grows a greedy tree on `rows`, which ascend. Columns are drawn with `random`. */
  grow(rows: Int32Array, random?: Random): PackedTree {
    const { sample, growth, live, packer } = this;
    this.lines.plant(orderedRows(sample, rows, growth));
    const summary = this.summarise(0, rows.length);
    const root = { start: 0, end: rows.length, depth: 0, above: 0, live, tally: undefined, summary, chain: -1 };
    this.random = random;
    this.leastToLose = Math.max(growth.leastAlpha ?? 0, 0) * root.summary.weight;
    this.leastGain = growth.minGain * root.summary.weight;
    this.packFrom(root, growth.maxLeaves < Infinity ? this.bestFirst(root) : undefined);
    return packer.finish();
  }

  /** Packs the nodes in pre-order, splitting each as it comes unless the `forks` are settled. */
  private packFrom(root: Sprout, forks: ReadonlyMap<Sprout, Fork> | undefined): void {
    const { packer } = this;
    const waiting: Sprout[] = [];
    const parents: number[] = [];
    for (let node: Sprout | undefined = root, parent = -1; node; ) {
      const cut: Cut | undefined = forks ? undefined : this.plan(node);
      const fork: Fork | undefined = cut ? this.split(node, cut) : forks?.get(node);
      if (fork) {
        const { test, left, right } = fork;
        parents.push(packer.add(node.summary, parent, test, gainOf(node.summary, left.summary, right.summary)));
        waiting.push(right);
      } else packer.add(node.summary, parent);
      parent = fork ? -1 : (parents.pop() ?? -1);
      node = fork ? fork.left : waiting.pop();
    }
  }
}

/** Grows one greedy tree on `rows`, which ascend. */
export function growPacked(
  data: TrainingData,
  rows: Int32Array,
  growth: TreeParams,
  choice?: ColumnChoice,
): PackedTree {
  return new Grower(sampleOf(data, rows, growth), rows.length, growth, choice).grow(rows);
}

/** The same as the model's objects, with statistics at every node. */
export function growTree(data: TrainingData, rows: Int32Array, growth: TreeParams): Tree {
  return unpack(growPacked(data, rows, growth), inFull(growth.decision));
}
