// Boosted trees on bitsets of rows, so that a few instructions take 32 rows through a split.
//
// Number a tree's leaves from the left, and let boundary j be the set of rows that reach leaf j or a later one. A split
// over the leaves from `low` up to `high` has the boundary `middle` between its children, and that is boundary `high`
// for the rows that its test sends left, and boundary `low` for the others. The Gray codes of j - 1 and j differ in one
// bit, so flipping that bit for the rows of each boundary leaves every row with the Gray code of its leaf.
//
// Every split is visited, so this suits small trees only.

import type { CompiledTrees } from "./batch-compile.ts";
import { sendsSomeMissingLeft, type TestColumns } from "./batch-descend.ts";
import { featureAt, IN_SETS } from "./flat.ts";
import { type CategoryTest, type Model, UNSEEN } from "./model.ts";

const CODE_BITS = 8;
const MOST_LEAVES = 1 << CODE_BITS;
const MOST_SETS = 1 << 14;

/** A bitset has a bit for each of this many rows. Its words are a power of two, so `start | word` is `start + word`. */
export const SET_ROWS = 1024;
const WORDS = SET_ROWS / 32;

/** The bitsets, by number: a tree's boundaries, each bit of the rows' codes, one to work in, and then the features'. */
const SETS = new Int32Array(MOST_SETS * WORDS);
const CODES = MOST_LEAVES + 1;
const SCRATCH = CODES + CODE_BITS;
const FIRST_FEATURE = SCRATCH + 1;

const TOTALS = new Float64Array(SET_ROWS);
/** One feature's readings, and its cuts followed by Infinity up to a power of two. */
const READINGS = new Float64Array(SET_ROWS);
const CUTS = new Float64Array(MOST_SETS);
/** A tree's leaves' values, by code. */
const VALUES = new Float64Array(MOST_LEAVES);

/** A feature's first bitset is of its missing values. Then comes one for the values at most each cut, and one for all. */
interface Bins {
  readonly feature: number;
  readonly first: number;
  /** Ascending. For categories these are all the codes, and a bitset holds its own code's rows alone. */
  readonly cuts: Float64Array;
  readonly cumulative: boolean;
}

/** A split in `splits` is its node, the boundaries `low`, `middle` and `high`, and its threshold's bitset. */
const SPLIT_SIZE = 5;

export interface BitTrees {
  readonly bins: readonly Bins[];
  /** Per feature, its first bitset. */
  readonly firsts: Int32Array;
  readonly splits: Int32Array;
  /** Leaf after leaf. */
  readonly values: Float64Array;
  /** Per output, its trees. */
  readonly outputs: readonly (readonly number[])[];
}

/** The number of `cuts` below `value`. There is at least one cut. */
function binOf(cuts: Float64Array, value: number): number {
  let bin = 0;
  for (let left = cuts.length | 0; left > 1; left = (left - (left >> 1)) | 0)
    bin = (bin + ((left >> 1) & -(cuts[(bin + (left >> 1)) | 0] < value))) | 0;
  return (bin + +(cuts[bin] < value)) | 0;
}

function withoutRepeats(sorted: Float64Array): Float64Array {
  let last = 0;
  for (let at = 1; at < sorted.length; at++) if (sorted[at] !== sorted[last]) sorted[++last] = sorted[at];
  return sorted.subarray(0, last + 1);
}

function binsOf({ features }: Model, trees: CompiledTrees): Bins[] {
  const { rights, codes, thresholds, sets, tested } = trees;
  const found = features.map((): number[] => []);
  for (let node = 0; node < rights.length; node++) {
    if (rights[node] === node) continue;
    const cut = codes[node] & IN_SETS ? (sets[thresholds[node]].categories.at(-1) ?? UNSEEN) : thresholds[node];
    found[featureAt(trees, node)].push(cut);
  }
  let first = FIRST_FEATURE;
  return features.flatMap(({ kind }, feature) => {
    if (!tested[feature]) return [];
    const sorted = new Float64Array(found[feature]).sort();
    const cumulative = kind === "number";
    const cuts = cumulative
      ? withoutRepeats(sorted)
      : new Float64Array(sorted[sorted.length - 1] + 1 - UNSEEN).map((_, at) => UNSEEN + at);
    const bins = { feature, first, cuts, cumulative };
    first += cuts.length + 2;
    return bins;
  });
}

/** Undefined unless the model is a sum of small trees, with few enough different tests. */
export function layOutBits(model: Model, trees: CompiledTrees): BitTrees | undefined {
  const { roots, rights, codes, thresholds, starts, addends, base } = trees;
  if (model.ensemble?.combine !== "sum" || model.trees.some(({ nodes }) => nodes.length >= 2 * MOST_LEAVES)) return;
  const bins = binsOf(model, trees);
  if (bins.some(({ first, cuts }) => first + cuts.length + 2 > MOST_SETS)) return;
  const byFeature: Bins[] = [];
  const firsts = new Int32Array(model.features.length);
  for (const each of bins) [byFeature[each.feature], firsts[each.feature]] = [each, each.first];
  const splits = new Int32Array((SPLIT_SIZE * (rights.length - model.trees.length)) / 2);
  const values = new Float64Array((rights.length + model.trees.length) / 2);
  const outputs = base.map((): number[] => []);
  const ends = new Int32Array(rights.length);
  let [at, leaves] = [0, 0];
  for (let tree = 0; tree < model.trees.length; tree++) {
    outputs[model.trees[tree].output].push(tree);
    ends[roots[tree]] = roots[tree + 1];
    for (let node = roots[tree], low = 0; node < roots[tree + 1]; node++) {
      const right = rights[node];
      if (right === node) {
        values[leaves++] = addends[starts[node] + 1];
        low++;
        continue;
      }
      ends[node + 1] = right;
      ends[right] = ends[node];
      const { first, cuts } = byFeature[featureAt(trees, node)];
      splits[at++] = node;
      splits[at++] = low;
      splits[at++] = low + (right - node) / 2;
      splits[at++] = low + (ends[node] - node + 1) / 2;
      splits[at++] = codes[node] & IN_SETS ? 0 : first + 1 + binOf(cuts, thresholds[node]);
    }
  }
  return { bins, firsts, splits, values, outputs };
}

function unite(into: number, one: number, other: number): void {
  const to = Math.imul(into, WORDS);
  const a = Math.imul(one, WORDS);
  const b = Math.imul(other, WORDS);
  for (let word = 0; word < WORDS; word++) SETS[(to + word) | 0] = SETS[(a + word) | 0] | SETS[(b + word) | 0];
}

function fillSets(from: number, count: number, word: number): void {
  SETS.fill(word, from * WORDS, (from + count) * WORDS);
}

/** A missing reading is below no cut, and goes to the bitset before those of the bins. */
function addToBin(first: number, bin: number, reading: number, row: number): void {
  SETS[(Math.imul(first + bin + +!Number.isNaN(reading), WORDS) + (row >> 5)) | 0] |= 1 << row;
}

/** Four binary searches at once, with no branch on a reading. */
function binReadings(first: number, firstStep: number, rows: number): void {
  for (let row = 0; row < rows; row += 4) {
    const readingA = READINGS[row];
    const readingB = READINGS[row + 1];
    const readingC = READINGS[row + 2];
    const readingD = READINGS[row + 3];
    let a = -1;
    let b = -1;
    let c = -1;
    let d = -1;
    for (let step = firstStep | 0; step > 0; step >>= 1) {
      a = (a + Math.imul(step, +(CUTS[(a + step) | 0] < readingA))) | 0;
      b = (b + Math.imul(step, +(CUTS[(b + step) | 0] < readingB))) | 0;
      c = (c + Math.imul(step, +(CUTS[(c + step) | 0] < readingC))) | 0;
      d = (d + Math.imul(step, +(CUTS[(d + step) | 0] < readingD))) | 0;
    }
    addToBin(first, a + 1, readingA, row);
    addToBin(first, b + 1, readingB, row + 1);
    addToBin(first, c + 1, readingC, row + 2);
    addToBin(first, d + 1, readingD, row + 3);
  }
}

function fillFeatureSets({ first, cuts, cumulative }: Bins, readings: Float64Array): void {
  const firstStep = 1 << (31 - Math.clz32(cuts.length));
  CUTS.fill(Infinity, cuts.length, 2 * firstStep).set(cuts);
  READINGS.set(readings);
  fillSets(first, cuts.length + 2, 0);
  binReadings(first, firstStep, readings.length);
  if (cumulative) accumulate(first + 1, first + cuts.length);
}

/** Adds to each bitset, up to `last`, the rows of those before it from `first`. */
function accumulate(first: number, last: number): void {
  for (let at = Math.imul(first, WORDS), end = Math.imul(last, WORDS); at < end; at++)
    SETS[(at + WORDS) | 0] |= SETS[at];
}

function uniteCategories({ categories, missing, unseen }: CategoryTest, first: number): void {
  fillSets(SCRATCH, 1, 0);
  if (missing === "left") unite(SCRATCH, SCRATCH, first);
  if (unseen === "left") unite(SCRATCH, SCRATCH, first + 1);
  for (let at = 0; at < categories.length; at++) unite(SCRATCH, SCRATCH, first + 1 + categories[at] - UNSEEN);
}

function splitWord(lows: number, middles: number, highs: number, lefts: number, bits: number, word: number): void {
  const reaching = SETS[lows | word];
  const boundary = reaching ^ ((reaching ^ SETS[highs | word]) & SETS[lefts | word]);
  SETS[middles | word] = boundary;
  SETS[bits | word] ^= boundary;
}

/** Finds the boundary `middle`, and flips its bit of the codes. `left` is the set of rows that the test sends left. */
function split(low: number, middle: number, high: number, left: number, words: number): void {
  const lows = Math.imul(low, WORDS);
  const middles = Math.imul(middle, WORDS);
  const highs = Math.imul(high, WORDS);
  const lefts = Math.imul(left, WORDS);
  const bits = Math.imul(CODES + 31 - Math.clz32(middle & -middle), WORDS);
  for (let word = 0; word < words; word += 4) {
    splitWord(lows, middles, highs, lefts, bits, word);
    splitWord(lows, middles, highs, lefts, bits, word | 1);
    splitWord(lows, middles, highs, lefts, bits, word | 2);
    splitWord(lows, middles, highs, lefts, bits, word | 3);
  }
}

/** Where `low` shifted down by `shift` differs from `high`, within `mask`. Flipping those bits in both swaps them. */
const swaps = (low: number, high: number, shift: number, mask: number): number => ((low >>> shift) ^ high) & mask;

/** Adds to `row`, and to the rows 8, 16 and 24 after it, the values of the four codes in `bytes`. */
function addValues(bytes: number, row: number): void {
  const a = TOTALS[row] + VALUES[bytes & 255];
  const b = TOTALS[row + 8] + VALUES[(bytes >>> 8) & 255];
  const c = TOTALS[row + 16] + VALUES[(bytes >>> 16) & 255];
  const d = TOTALS[row + 24] + VALUES[bytes >>> 24];
  TOTALS[row] = a;
  TOTALS[row + 8] = b;
  TOTALS[row + 16] = c;
  TOTALS[row + 24] = d;
}

/** Transposes the codes' eight bitsets into a byte for each row, and adds the value that it stands for. */
function addLeafValues(words: number): void {
  for (let word = 0; word < WORDS && word < words; word++) {
    const at = CODES * WORDS + word;
    for (let half = 0; half < 2; half++) {
      const shift = 4 * half;
      let a = ((SETS[at] >>> shift) & 0x0f0f0f0f) | (((SETS[at + 4 * WORDS] >>> shift) & 0x0f0f0f0f) << 4);
      let b = ((SETS[at + WORDS] >>> shift) & 0x0f0f0f0f) | (((SETS[at + 5 * WORDS] >>> shift) & 0x0f0f0f0f) << 4);
      let c = ((SETS[at + 2 * WORDS] >>> shift) & 0x0f0f0f0f) | (((SETS[at + 6 * WORDS] >>> shift) & 0x0f0f0f0f) << 4);
      let d = ((SETS[at + 3 * WORDS] >>> shift) & 0x0f0f0f0f) | (((SETS[at + 7 * WORDS] >>> shift) & 0x0f0f0f0f) << 4);
      const ac = swaps(a, c, 2, 0x33333333);
      const bd = swaps(b, d, 2, 0x33333333);
      a ^= ac << 2;
      b ^= bd << 2;
      c ^= ac;
      d ^= bd;
      const ab = swaps(a, b, 1, 0x55555555);
      const cd = swaps(c, d, 1, 0x55555555);
      const row = 32 * word + shift;
      addValues(a ^ (ab << 1), row);
      addValues(b ^ ab, row + 1);
      addValues(c ^ (cd << 1), row + 2);
      addValues(d ^ cd, row + 3);
    }
  }
}

function roundTotals(): void {
  for (let row = 0; row < TOTALS.length; row++) TOTALS[row] = Math.fround(TOTALS[row]);
}

function addTree(
  trees: CompiledTrees,
  { splits, values, firsts }: BitTrees,
  tree: number,
  columns: TestColumns,
  words: number,
): void {
  const { roots, codes, thresholds, sets } = trees;
  // Each tree has one leaf more than it has splits.
  const firstSplit = (roots[tree] - tree) >> 1;
  const leaves = (roots[tree + 1] - roots[tree] + 1) >> 1;
  for (let leaf = 0; leaf < leaves; leaf++) VALUES[leaf ^ (leaf >> 1)] = values[firstSplit + tree + leaf];
  fillSets(leaves, 1, 0);
  fillSets(CODES, CODE_BITS, 0);
  for (let at = SPLIT_SIZE * firstSplit, end = at + SPLIT_SIZE * (leaves - 1); at < end; at += SPLIT_SIZE) {
    const node = splits[at];
    const feature = featureAt(trees, node);
    let left = SCRATCH;
    if (codes[node] & IN_SETS) uniteCategories(sets[thresholds[node]], firsts[feature]);
    else if (sendsSomeMissingLeft(columns, codes[node])) unite(SCRATCH, splits[at + 4], firsts[feature]);
    else left = splits[at + 4];
    split(splits[at + 1], splits[at + 2], splits[at + 3], left, words);
  }
  addLeafValues(words);
  if (trees.floats) roundTotals();
}

/** Adds every tree, in order, to the totals of a block of `rows` rows. */
export function addTreesByBits(
  trees: CompiledTrees,
  bits: BitTrees,
  columns: TestColumns,
  totals: readonly Float64Array[],
  rows: number,
): void {
  fillSets(0, 1, -1);
  for (let from = 0; from < rows; from += SET_ROWS) {
    const count = Math.min(SET_ROWS, rows - from);
    for (const bins of bits.bins) fillFeatureSets(bins, columns[4 * bins.feature].subarray(from, from + count));
    for (const [output, own] of bits.outputs.entries()) {
      TOTALS.set(totals[output].subarray(from, from + count));
      for (const tree of own) addTree(trees, bits, tree, columns, (count + 31) >> 5);
      totals[output].set(TOTALS.subarray(0, count), from);
    }
  }
}
