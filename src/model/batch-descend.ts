// Takes a block of rows down a model's trees. A split parts all the rows that reach it in one loop over one column,
// with no branch on a value, so a node is read once a block and not once a row. Where few rows are left, the start of
// such a loop costs more than its turns, and those rows finish four at a time.

import type { CompiledTrees } from "./batch-compile.ts";
import { IN_SETS, MISSING_LEFT, stepBySet } from "./flat.ts";
import { type CategoryTest, UNSEEN } from "./model.ts";

export const MOST_BLOCK_ROWS = 1 << 15;
const FEWEST_TO_PARTITION = 8;

/**
 * Three lists of a block's rows. A node's rows are a run in one of the first two, and its children's take the same
 * places in the other. The third has every row in order, for the roots.
 */
const ROWS = new Uint16Array(3 * MOST_BLOCK_ROWS);
const ALL_ROWS = 2 * MOST_BLOCK_ROWS;
for (let row = 0; row < MOST_BLOCK_ROWS; row++) ROWS[ALL_ROWS + row] = row;

/** Three numbers to a right child that waits: its node, where its rows start, and their number. */
const WAITING = new Int32Array(3 * MOST_BLOCK_ROWS);

/** The rows that go four at a time, and the node that each has reached. */
const FEW_ROWS = new Int32Array(MOST_BLOCK_ROWS);
const FEW_NODES = new Int32Array(MOST_BLOCK_ROWS);

/** At `(code + CODE_OFFSET) | 0`, 1 for a category that goes left. That is place 0 for NaN. All 0 between uses. */
let categorySides = new Uint8Array(256);
const CODE_OFFSET = 1 - UNSEEN;

/** At each code of a flat tree's nodes, the column that such a node compares. */
export type TestColumns = Float64Array[];

function hasMissing(values: Float64Array): boolean {
  for (let row = 0; row < values.length; row++) if (Number.isNaN(values[row])) return true;
  return false;
}

function lowerMissing(values: Float64Array): Float64Array {
  for (let row = 0; row < values.length; row++) if (Number.isNaN(values[row])) values[row] = -Infinity;
  return values;
}

/** A test that sends missing values left reads them as -Infinity, so that every test of a number is one comparison. */
export function setTestColumn(columns: TestColumns, feature: number, values: Float64Array): void {
  const lowered = hasMissing(values) ? lowerMissing(values.slice()) : values;
  columns[4 * feature] = columns[4 * feature + IN_SETS] = values;
  columns[4 * feature + MISSING_LEFT] = lowered;
}

/** Whether a test of a number, with this `code`, sends left some row that lacks its value. */
export function sendsSomeMissingLeft(columns: TestColumns, code: number): boolean {
  return columns[code] !== columns[code & ~MISSING_LEFT];
}

/** A leaf compares the column at code 0, so that is there even with no features. */
export function blankTestColumns(features: number, rows: number): TestColumns {
  return Array(4 * features + 1).fill(new Float64Array(rows));
}

/**
 * Copies the `count` rows at `from` to `into`: those at most `threshold` from the front, and the others from the back.
 * Returns where the others start. `gap` is from the first free place to the last.
 */
function partition(column: Float64Array, threshold: number, from: number, count: number, into: number): number {
  let front = into | 0;
  let at = from | 0;
  let gap = (count - 1) | 0;
  for (; gap >= 3; gap = (gap - 4) | 0, at = (at + 4) | 0) {
    const a = ROWS[at];
    const b = ROWS[(at + 1) | 0];
    const c = ROWS[(at + 2) | 0];
    const d = ROWS[(at + 3) | 0];
    const leftA = +(column[a] <= threshold);
    const leftB = +(column[b] <= threshold);
    const leftC = +(column[c] <= threshold);
    const leftD = +(column[d] <= threshold);
    ROWS[(front + (gap & (leftA - 1))) | 0] = a;
    front = (front + leftA) | 0;
    ROWS[(front + ((gap - 1) & (leftB - 1))) | 0] = b;
    front = (front + leftB) | 0;
    ROWS[(front + ((gap - 2) & (leftC - 1))) | 0] = c;
    front = (front + leftC) | 0;
    ROWS[(front + ((gap - 3) & (leftD - 1))) | 0] = d;
    front = (front + leftD) | 0;
  }
  for (; gap >= 0; gap = (gap - 1) | 0, at = (at + 1) | 0) {
    const row = ROWS[at];
    const left = +(column[row] <= threshold);
    ROWS[(front + (gap & (left - 1))) | 0] = row;
    front = (front + left) | 0;
  }
  return front;
}

function partitionBySet(column: Float64Array, test: CategoryTest, from: number, count: number, into: number): number {
  const { categories } = test;
  // The place after the last that is listed stands for all the later categories.
  const beyond = (categories.length > 0 ? categories[categories.length - 1] : UNSEEN) + CODE_OFFSET + 1;
  if (beyond >= categorySides.length) categorySides = new Uint8Array(2 * beyond);
  const sides = categorySides;
  sides[0] = +(test.missing === "left");
  sides[UNSEEN + CODE_OFFSET] = +(test.unseen === "left");
  for (let at = 0; at < categories.length; at++) sides[categories[at] + CODE_OFFSET] = 1;
  let front = into | 0;
  for (let at = from | 0, gap = (count - 1) | 0; gap >= 0; gap = (gap - 1) | 0, at = (at + 1) | 0) {
    const row = ROWS[at];
    const left = sides[Math.min((column[row] + CODE_OFFSET) | 0, beyond)];
    ROWS[(front + (gap & (left - 1))) | 0] = row;
    front = (front + left) | 0;
  }
  for (let at = 0; at < categories.length; at++) sides[categories[at] + CODE_OFFSET] = 0;
  return front;
}

/** The next node for a `value` at the node `index`, which is not a test of categories. */
function step(index: number, right: number, threshold: number, value: number): number {
  return (right + Math.imul((index + 1 - right) | 0, +(value <= threshold))) | 0;
}

/**
 * Takes the first `count` of `rows` from their `nodes` down to leaves, which it leaves there. Four go at once, so that
 * the processor has other work while one waits for memory.
 */
export function descendRows(
  trees: CompiledTrees,
  columns: TestColumns,
  rows: Int32Array,
  nodes: Int32Array,
  count: number,
): void {
  const { rights, codes, thresholds } = trees;
  for (let first = 0, last = (count - 1) | 0; first <= last; first += 4) {
    const second = Math.min(first + 1, last);
    const third = Math.min(first + 2, last);
    const fourth = Math.min(first + 3, last);
    const rowA = rows[first];
    const rowB = rows[second];
    const rowC = rows[third];
    const rowD = rows[fourth];
    let a = nodes[first];
    let b = nodes[second];
    let c = nodes[third];
    let d = nodes[fourth];
    for (;;) {
      const rightA = rights[a];
      const rightB = rights[b];
      const rightC = rights[c];
      const rightD = rights[d];
      if (((rightA ^ a) | (rightB ^ b) | (rightC ^ c) | (rightD ^ d)) === 0) break;
      const codeA = codes[a];
      const codeB = codes[b];
      const codeC = codes[c];
      const codeD = codes[d];
      const valueA = columns[codeA][rowA];
      const valueB = columns[codeB][rowB];
      const valueC = columns[codeC][rowC];
      const valueD = columns[codeD][rowD];
      a = codeA & IN_SETS ? stepBySet(trees, a, valueA) : step(a, rightA, thresholds[a], valueA);
      b = codeB & IN_SETS ? stepBySet(trees, b, valueB) : step(b, rightB, thresholds[b], valueB);
      c = codeC & IN_SETS ? stepBySet(trees, c, valueC) : step(c, rightC, thresholds[c], valueC);
      d = codeD & IN_SETS ? stepBySet(trees, d, valueD) : step(d, rightD, thresholds[d], valueD);
    }
    nodes[first] = a;
    nodes[second] = b;
    nodes[third] = c;
    nodes[fourth] = d;
  }
}

/** Adds the leaves in `nodes` to the totals of the first `count` of `rows`. `totals` has a column for each output. */
export function addLeaves(
  { starts, addends, floats }: CompiledTrees,
  totals: readonly Float64Array[],
  rows: Int32Array,
  nodes: Int32Array,
  count: number,
): void {
  for (let place = 0; place < count; place++) {
    const row = rows[place];
    for (let at = starts[nodes[place]], end = starts[nodes[place] + 1]; at < end; at += 2) {
      const column = totals[addends[at] | 0];
      const total = column[row] + addends[at + 1];
      column[row] = floats ? Math.fround(total) : total;
    }
  }
}

function addToRun(totals: Float64Array, amount: number, floats: boolean, from: number, count: number): void {
  const end = (from + count) | 0;
  let at = from | 0;
  for (; !floats && at < ((end - 3) | 0); at = (at + 4) | 0) {
    totals[ROWS[at]] += amount;
    totals[ROWS[(at + 1) | 0]] += amount;
    totals[ROWS[(at + 2) | 0]] += amount;
    totals[ROWS[(at + 3) | 0]] += amount;
  }
  for (; at < end; at = (at + 1) | 0) {
    const total = totals[ROWS[at]] + amount;
    totals[ROWS[at]] = floats ? Math.fround(total) : total;
  }
}

/** Adds the tree at `root` to the rows that reach a leaf in company. Lists the others, and returns their number. */
function addByPartition(
  { rights, codes, thresholds, sets, starts, addends, floats }: CompiledTrees,
  root: number,
  columns: TestColumns,
  totals: readonly Float64Array[],
  rows: number,
): number {
  let few = 0;
  let waiting = 0;
  let node = root | 0;
  let from = ALL_ROWS;
  let count = rows | 0;
  for (;;) {
    const right = rights[node];
    if (right === node) {
      for (let at = starts[node], end = starts[node + 1]; at < end; at += 2)
        addToRun(totals[addends[at] | 0], addends[at + 1], floats, from, count);
    } else if (count < FEWEST_TO_PARTITION) {
      for (let at = 0; at < count; at++, few++) {
        FEW_ROWS[few] = ROWS[from + at];
        FEW_NODES[few] = node;
      }
    } else {
      const code = codes[node];
      const into = (from ^ MOST_BLOCK_ROWS) & (ALL_ROWS - 1);
      const middle =
        code & IN_SETS
          ? partitionBySet(columns[code], sets[thresholds[node]], from, count, into)
          : partition(columns[code], thresholds[node], from, count, into);
      // Only children with rows wait, and no row is in two of them, so there is always room.
      if (middle < into + count) {
        WAITING[waiting++] = right;
        WAITING[waiting++] = middle;
        WAITING[waiting++] = into + count - middle;
      }
      node++;
      from = into;
      count = middle - into;
      continue;
    }
    if (waiting === 0) return few;
    count = WAITING[--waiting];
    from = WAITING[--waiting];
    node = WAITING[--waiting];
  }
}

/** Adds every tree, in order, to the totals of a block of `rows` rows. */
export function addTrees(
  trees: CompiledTrees,
  columns: TestColumns,
  totals: readonly Float64Array[],
  rows: number,
): void {
  for (let tree = 0; tree < trees.roots.length - 1; tree++) {
    const few = addByPartition(trees, trees.roots[tree], columns, totals, rows);
    descendRows(trees, columns, FEW_ROWS, FEW_NODES, few);
    addLeaves(trees, totals, FEW_ROWS, FEW_NODES, few);
  }
}
