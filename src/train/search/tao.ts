// With its two subtrees held still, a split has only to send each row to the one that serves it better (tree
// alternating optimisation). A row's pull is the loss that it is spared by going left rather than right.

import type { Random } from "../../random.ts";
import { BINS } from "../columns/bins.ts";
import type { Branch, Fork, Rule } from "./branch.ts";
import { type Bench, buffers, PLANES, type Span, sizeOf } from "./workspace.ts";

const { cells } = buffers;

/** Columns are compared on no more of a node's rows than this. */
const SCREENED = 192;

/** A threshold slides over at most this many places at once, and past about this many rows either way. */
const PLACES = 64;
const SLIDE_ROWS = 200;

function charge(bench: Bench, { stub, fork }: Branch, span: Span, sign: number): void {
  if (sizeOf(span) === 0) return;
  const { mean, median = 0 } = stub.summary;
  if (fork) {
    const [left, right] = bench.part(span, fork.rule);
    charge(bench, fork.left, left, sign);
    charge(bench, fork.right, right, sign);
  } else if (stub.terms) bench.chargeLabels(span, stub.terms, sign);
  else bench.chargeValues(span, mean ?? median, mean !== undefined, sign);
}

/** Charges each row its pull. */
function weigh(bench: Bench, { left, right }: Fork, span: Span): Span {
  bench.clearCharges(span);
  charge(bench, left, span, -1);
  charge(bench, right, span, 1);
  return span;
}

/** Takes `count` cells from `first`, and gives how many to send left and their pull. Of a level run, its middle. */
function takePrefix(first: number, count: number): { length: number; pull: number } {
  let pull = 0;
  let least = 0;
  let most = 0;
  for (let length = 1, sum = 0; length <= count; length++) {
    sum += cells[first + length - 1];
    cells[first + length - 1] = 0;
    if (sum > pull) {
      pull = sum;
      least = most = length;
    } else if (sum === pull && most === length - 1) most = length;
  }
  return { length: (least + most) >> 1, pull };
}

/** The rule that sends the most pull left, if any sends more than `bar`. */
function screen(bench: Bench, span: Span, bar: number): Rule | undefined {
  let best: Rule | undefined;
  let most = bar;
  const { binned } = bench;
  for (let feature = 0; feature < binned.length; feature++) {
    const { kind, levels, binOf } = binned[feature];
    const first = (feature & 3) * BINS;
    const gap = first + levels.length;
    if (first === 0) bench.tally(span, feature >> 2, PLANES.charges, 0);
    bench.steps += 1.5 * levels.length + 10;
    const missing = Math.max(0, cells[gap]);
    if (kind === "category") {
      let pull = missing;
      for (let cell = first; cell < gap; cell++) pull += Math.max(0, cells[cell]);
      if (pull > most) {
        best = { feature, low: 0, missingLeft: false, set: binOf.map((bin) => Number(cells[first + bin] > 0)) };
        most = pull;
      }
      for (let cell = first; cell < gap; cell++) cells[cell] = 0;
    } else {
      const { length, pull } = takePrefix(first, levels.length);
      if (pull + missing > most) {
        best = { feature, low: length > 0 ? levels[length - 1] : -1, missingLeft: missing > 0, set: undefined };
        most = pull + missing;
      }
    }
    cells[gap] = 0;
  }
  return best;
}

/** The loss that `rule` saves in place of the fork's own. Only the rows that change sides are weighed. */
function saving(bench: Bench, fork: Fork, rule: Rule, span: Span): number {
  const [left, right] = bench.part(span, fork.rule);
  const lost = bench.totalCharge(weigh(bench, fork, bench.part(left, rule)[1]));
  return bench.totalCharge(weigh(bench, fork, bench.part(right, rule)[0])) - lost;
}

/** The best threshold near the rule's own, among all of the column's values. */
function slide(bench: Bench, fork: Fork, rule: Rule, span: Span, tie: number, random: Random): Rule {
  const { length: levels } = bench.sample.columns[rule.feature].levels;
  const reach = Math.ceil((0.25 + random()) * levels * Math.min(0.1, SLIDE_ROWS / sizeOf(span)));
  const first = Math.max(0, rule.low + 1 - reach);
  const last = Math.min(levels - 1, rule.low + reach);
  const near = weigh(bench, fork, bench.within(span, rule.feature, first, last)[0]);
  const shift = 32 - Math.clz32(Math.floor((last - first) / PLACES));
  bench.tallyRanks(near, rule.feature, first, shift);
  const { length, pull } = takePrefix(0, ((last - first) >> shift) + 1);
  if (pull <= bench.totalCharge(bench.part(near, rule)[0]) + tie) return rule;
  return { ...rule, low: Math.min(last, first + (length << shift) - 1) };
}

/** A rule that serves the fork's subtrees better on `span` by more than `tie`, or else its own. */
export function retune(bench: Bench, fork: Fork, span: Span, tie: number, random: Random): Rule {
  const sample = weigh(bench, fork, bench.thin(span, SCREENED, random()));
  const other = screen(bench, sample, bench.totalCharge(bench.part(sample, fork.rule)[0]) + tie);
  const rule = other && (sample === span || saving(bench, fork, other, span) > tie) ? other : fork.rule;
  const exact = rule.set || bench.binned[rule.feature].exact;
  return exact ? rule : slide(bench, fork, rule, span, tie, random);
}
