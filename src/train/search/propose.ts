import type { Random } from "../../random.ts";
import { splitRules } from "../cart/builder.ts";
import { type Cut, Splitter } from "../cart/splitter.ts";
import { BINS } from "../columns/bins.ts";
import { createCriterion } from "../criteria/create.ts";
import type { Criterion, Line } from "../criteria/criterion.ts";
import type { TreeParams } from "../tree/params.ts";
import type { Rule } from "./branch.ts";
import { type Bench, buffers, PLANES, SLOT, type Span, sizeOf } from "./workspace.ts";

const { stack, cells } = buffers;

/** Splits are proposed from no more of a node's rows than this. */
const SAMPLED = 256;

/** The share of random splits that pay no heed to the criterion. */
const BLIND = 0.3;

/** A line has an item for each cell that holds a row. */
const lineRanks = new Int32Array(SAMPLED + 1);
const linePairs = new Float64Array(2 * SAMPLED + 2);
const lineItems = lineRanks.map((_, item) => item);

/** Proposes splits by the trainer's own criterion, from the bins of a sample. */
export class Proposer {
  private readonly bench: Bench;
  private readonly random: Random;
  private readonly criterion: Criterion;
  private readonly splitter: Splitter;
  private readonly line: Line = { items: lineItems, start: 0, end: 0, ranks: lineRanks, pairs: linePairs };

  constructor(bench: Bench, growth: TreeParams, random: Random) {
    const { sample, binned } = bench;
    this.bench = bench;
    this.random = random;
    // Medians cannot be summed by bin, and means propose much the same splits.
    this.criterion = createCriterion(growth.criterion === "mae" ? "mse" : growth.criterion, sample);
    const columns = binned.map(({ kind, levels }, feature) => ({
      kind,
      ranks: lineRanks,
      levels,
      gaps: sample.columns[feature].gaps,
      order: undefined,
      marks: undefined,
    }));
    this.splitter = new Splitter(columns, this.criterion, splitRules({ ...growth, minLeaf: 1 }), SAMPLED);
    bench.load(this.criterion.pairs);
  }

  /** Takes a column's line out of the cells, where `slots` hold its labels' weights, or else weights and sums. */
  private take(feature: number, slots: readonly number[] | undefined): Line {
    const first = (feature & 3) * BINS;
    const count = this.bench.binned[feature].levels.length + 1;
    let size = 0;
    for (let bin = 0; bin < count; bin++) {
      for (let at = 0; at < (slots ? slots.length : 1); at++) {
        const cell = (slots ? slots[at] * SLOT : 0) + first + bin;
        const weight = cells[cell];
        lineRanks[size] = bin;
        linePairs[2 * size] = weight;
        linePairs[2 * size + 1] = slots ? slots[at] : cells[cell + SLOT];
        size += Number(weight > 0);
        cells[cell] = 0;
        if (!slots) cells[cell + SLOT] = 0;
      }
    }
    this.bench.steps += count * (slots?.length ?? 1) + size * (this.bench.binned[feature].kind === "number" ? 3 : 60);
    this.line.end = size;
    return this.line;
  }

  /** Cuts that each gain more than the last, and over a `share` of the node's impurity; or without one, a cut a column. */
  private cuts(span: Span, share?: number): Cut[] {
    const { bench, criterion, splitter } = this;
    const sample = bench.thin(span, SAMPLED, this.random());
    const node = criterion.summarise(stack, sample.start, sample.end);
    splitter.focus(node, stack, sample.start, sample.end);
    const slots = criterion.slots > 1 ? node.counts?.flatMap((count, label) => (count > 0 ? label : [])) : undefined;
    const cuts: Cut[] = [];
    let floor = share === undefined ? -Infinity : share * node.weight * node.impurity;
    bench.steps += 2 * sizeOf(sample) + 200;
    for (let feature = 0; feature < bench.binned.length; feature++) {
      if (feature % 4 === 0) bench.tally(sample, feature / 4, PLANES.weights, slots ? undefined : 0);
      if (feature % 4 === 0 && !slots) bench.tally(sample, feature / 4, PLANES.sums, 1);
      const line = this.take(feature, slots);
      const cut = lineRanks[0] !== lineRanks[line.end - 1] && line.end > 0 && splitter.cut(feature, line, floor);
      if (cut) cuts.push(cut);
      if (cut && share !== undefined) floor = cut.score;
    }
    return cuts;
  }

  private ruleOf({ feature, low, high, missingLeft, sets }: Cut): Rule {
    const { levels, binOf } = this.bench.binned[feature];
    if (!sets) return { feature, low: levels[(low + high) >> 1], missingLeft, set: undefined };
    const lefts = new Uint8Array(BINS);
    for (const bin of sets[0]) lefts[bin] = 1;
    return { feature, low: 0, missingLeft, set: binOf.map((bin) => lefts[bin]) };
  }

  /** The greedy split, if it takes away more than a `share` of the node's impurity. */
  best(span: Span, share: number): Rule | undefined {
    const cut = this.cuts(span, share).at(-1);
    return cut && this.ruleOf(cut);
  }

  /** Usually the best split of a well-ranked column, and otherwise any split. */
  any(span: Span): Rule | undefined {
    const { random, bench } = this;
    if (random() < BLIND) {
      const feature = Math.floor(random() * bench.binned.length);
      const { kind, ranks, levels } = bench.sample.columns[feature];
      const rank = ranks[stack[span.start + Math.floor(random() * sizeOf(span))]];
      const set = kind === "category" ? bench.binned[feature].binOf.map(() => Number(random() < 0.5)) : undefined;
      return { feature, low: Math.min(rank, levels.length - 1), missingLeft: random() < 0.5, set };
    }
    const cuts = this.cuts(span).sort((a, b) => b.score - a.score);
    const cut = cuts[Math.floor(random() * random() * cuts.length)];
    return cut && this.ruleOf(cut);
  }
}
