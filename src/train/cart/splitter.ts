import type { RankedColumn } from "../columns/training-data.ts";
import { type Criterion, type Line, type Summary, TIE } from "../criteria/criterion.ts";
import { weighedLog } from "../criteria/entropy.ts";
import { categoryOrders, type Run, runsOf } from "./category-orders.ts";
import { LineMaker } from "./histogram.ts";

/** A way to split a node, in ranks. */
export interface Cut {
  readonly feature: number;
  readonly gain: number;
  /** What cuts are compared by: the gain, less what a choice among many category sets gains by chance. */
  readonly score: number;
  /** For a number: the node's last rank on the left, and its first on the right. */
  readonly low: number;
  readonly high: number;
  /** For a number: whether missing values, if the node has any, go left. */
  readonly missingLeft: boolean;
  /** For a category: the node's ranks on the left and on the right, that of missing values included. */
  readonly sets: readonly [readonly number[], readonly number[]] | undefined;
  /** Under `gain-ratio`: the entropy, in bits, of the sizes of the branches. */
  readonly information: number;
}

export interface SplitRules {
  readonly minLeaf: number;
  /** Whether a column of many categories pays for the many sets that it can choose from. */
  readonly chargeSets: boolean;
  /** Whether a category column is scored with a branch per category, and cut one category at a time. */
  readonly multiway: boolean;
  readonly gainRatio: boolean;
}

/** The place of the first item of a sorted line whose rank is `rank`, the highest possible; or the line's end. */
export function firstOfRank({ items, start, end, ranks }: Line, rank: number): number {
  let low = ranks[items[end - 1]] === rank ? start : end;
  let high = end;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ranks[items[middle]] < rank) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Finds a column's best cut of one node. */
export class Splitter {
  readonly lines: LineMaker;
  private readonly columns: readonly RankedColumn[];
  private readonly criterion: Criterion;
  private readonly rules: SplitRules;
  private readonly arranged: Line;
  private node: Summary = { weight: 0, rows: 0, impurity: 0 };

  /** `capacity` is the most rows that a node will have. */
  constructor(columns: readonly RankedColumn[], criterion: Criterion, rules: SplitRules, capacity: number) {
    this.columns = columns;
    this.criterion = criterion;
    this.rules = rules;
    this.lines = new LineMaker(criterion, rules.minLeaf > 1);
    const items = new Int32Array(capacity);
    this.arranged = { items, start: 0, end: 0, ranks: items, pairs: criterion.pairs };
  }

  focus(node: Summary, rows: Int32Array, start: number, end: number): void {
    this.node = node;
    this.criterion.focus(node, rows, start, end);
  }

  /** The score that a later cut must pass to displace one of `score`. */
  above(score: number): number {
    return score + TIE * this.node.weight * this.node.impurity;
  }

  /** Whether a column's line must be of rows, and not of cells. */
  needsRows(feature: number): boolean {
    return this.rules.multiway && this.columns[feature].kind === "category";
  }

  /** Whether a scan stops short of a column's missing values, and never looks at which rows they are. */
  skipsGaps(feature: number): boolean {
    const { kind, gaps } = this.columns[feature];
    return gaps > 0 && kind === "number" && this.criterion.slots > 0;
  }

  /** The line of the node in focus for `cut`. */
  lineOf(feature: number, rows: Int32Array, start: number, end: number): Line {
    const column = this.columns[feature];
    return this.needsRows(feature)
      ? this.lines.sort(column, rows, start, end)
      : this.lines.lineOf(column, rows, start, end);
  }

  /** The best cut of `line` whose score is above `floor`, if there is one. */
  cut(feature: number, line: Line, floor: number): Cut | undefined {
    if (this.columns[feature].kind === "number") return this.cutNumbers(feature, line, floor);
    return this.rules.multiway ? this.cutMultiway(feature, line, floor) : this.cutCategories(feature, line, floor);
  }

  private cutNumbers(feature: number, line: Line, floor: number): Cut | undefined {
    const { items, start, end } = line;
    const { gaps, levels } = this.columns[feature];
    const gap = gaps > 0 ? firstOfRank(line, levels.length) : end;
    const cut = this.cutBetween(feature, line, gap, floor, false);
    if (gap === end) return cut;
    // Missing values rank last, so they went with the high values. Behind the line reversed, they go with the low ones.
    // A scan stops short of them, and only counting rows or finding medians looks at them at all.
    const turned = this.arrange(line, []);
    const present = gap - start;
    for (let at = 0; at < present; at++) turned.items[at] = items[gap - 1 - at];
    if (this.lines.sizes || this.criterion.slots === 0) turned.items.set(items.subarray(gap, end), present);
    turned.end = end - start;
    return this.cutBetween(feature, turned, present - 1, cut ? this.above(cut.score) : floor, true) ?? cut;
  }

  /** The best cut after an item before `stop`. */
  private cutBetween(feature: number, line: Line, stop: number, floor: number, missingLeft: boolean): Cut | undefined {
    let at = this.scan(line, floor, line.start, stop);
    if (at < 0) return undefined;
    const { gain } = this.criterion;
    // Where no cut gains anything, the first would peel off one row at a time, so take one from the middle.
    if (gain <= this.above(0)) at = Math.max(at, this.scan(line, -Infinity, (line.start + stop - 1) >> 1, stop));
    const before = line.ranks[line.items[at]];
    const after = line.ranks[line.items[at + 1]];
    const low = Math.min(before, after);
    const high = Math.max(before, after);
    return {
      feature,
      gain,
      score: gain,
      low,
      high,
      missingLeft,
      sets: undefined,
      information: this.information(line, at),
    };
  }

  /** The gain that the best of the sets of `categories` categories has by chance, over that of a single split. */
  private charge(categories: number): number {
    return this.rules.chargeSets ? (categories - 2) * this.criterion.chanceGain() : 0;
  }

  private cutCategories(feature: number, line: Line, floor: number): Cut | undefined {
    const runs = runsOf(line);
    const charge = this.charge(runs.length);
    let best: Cut | undefined;
    for (const order of categoryOrders(line, runs, this.node, this.criterion.slots)) {
      const arranged = this.arrange(line, order);
      const at = this.scan(arranged, (best ? this.above(best.score) : floor) + charge);
      if (at < 0) continue;
      const { gain } = this.criterion;
      const last = arranged.ranks[arranged.items[at]];
      const ranks = order.map((run) => run.rank);
      const others = ranks.splice(ranks.indexOf(last) + 1);
      const information = this.information(arranged, at);
      best = {
        feature,
        gain,
        score: gain - charge,
        low: 0,
        high: 0,
        missingLeft: false,
        sets: [ranks, others],
        information,
      };
    }
    return best;
  }

  private cutMultiway(feature: number, line: Line, floor: number): Cut | undefined {
    const { node, rules } = this;
    const runs = runsOf(line);
    const isBranch = (run: Run): boolean =>
      Math.min(run.end - run.start, node.rows - run.end + run.start) >= rules.minLeaf;
    const first = runs.find(isBranch);
    let gain = node.weight * node.impurity;
    let bits = weighedLog(node.weight);
    for (const run of runs) {
      const { weight, impurity } = this.criterion.summarise(line.items, run.start, run.end);
      gain -= weight * impurity;
      bits -= weighedLog(weight);
    }
    const score = gain - this.charge(runs.length);
    if (!first || !(score > floor)) return undefined;
    return {
      feature,
      gain,
      score,
      low: 0,
      high: 0,
      missingLeft: false,
      sets: [[first.rank], []],
      information: bits / node.weight,
    };
  }

  /** The line with its `parts` in the order given. */
  private arrange(line: Line, parts: readonly Pick<Run, "start" | "end">[]): Line {
    const { arranged } = this;
    const { items } = arranged;
    let size = 0;
    for (const { start, end } of parts) for (let at = start; at < end; at++) items[size++] = line.items[at];
    arranged.end = size;
    arranged.ranks = line.ranks;
    arranged.pairs = line.pairs;
    return arranged;
  }

  /** Scans the cuts after items `from..stop` that leave `minLeaf` rows on each side. */
  private scan(line: Line, floor: number, from = line.start, stop = line.end): number {
    const { minLeaf } = this.rules;
    const { sizes } = this.lines;
    const { items, start, end } = line;
    let first = sizes ? start : start + minLeaf - 1;
    let last = sizes ? end - 1 : end - minLeaf;
    if (sizes) {
      for (let rows = sizes[items[first]]; rows < minLeaf && first < last; rows += sizes[items[first]]) first++;
      for (let rows = sizes[items[last]]; rows < minLeaf && last > start; rows += sizes[items[last]]) last--;
    }
    return this.criterion.scan(line, Math.max(first, from), Math.min(last, stop), floor);
  }

  private information({ items, start, pairs }: Line, last: number): number {
    if (!this.rules.gainRatio) return 0;
    const { weight } = this.node;
    let left = 0;
    for (let at = start; at <= last; at++) left += pairs[2 * items[at]];
    return (weighedLog(weight) - weighedLog(left) - weighedLog(weight - left)) / weight;
  }
}
