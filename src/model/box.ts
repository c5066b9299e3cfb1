// A region that a walk down one tree narrows in place and then restores, for walks too long to make a `Region` a step.

import { type FlatTree, featureAt, sendsMissingLeft } from "./flat.ts";
import { UNSEEN } from "./model.ts";
import type { Range } from "./region.ts";

export const LEFT = 1;
export const RIGHT = 2;
export const BOTH = LEFT | RIGHT;

// A number's cells, as in `NumberRange`.
const ABOVE = 0;
const AT_MOST = 1;
const MISSING = 2;

/** A set of categories is a bit for missing, one for unseen, and one for each code, in words of 32. */
function toWords(codes: readonly number[], unseen: boolean, missing: boolean, length: number): number[] {
  const words = new Array<number>(length).fill(0);
  words[0] = Number(missing) | (Number(unseen) << 1);
  for (const code of codes) words[(code + 2) >> 5] |= 1 << (code + 2);
  return words;
}

function cellsOf(range: Range): number[] {
  if (range.kind === "number") return [range.above, range.atMost, Number(range.missing)];
  return toWords(range.codes, false, range.missing, (((range.codes.at(-1) ?? UNSEEN) + 2) >> 5) + 1);
}

function missingSide(tree: FlatTree, index: number): number {
  return RIGHT - Number(sendsMissingLeft(tree, index));
}

export class Box {
  private readonly tree: FlatTree;
  private readonly whole: readonly Range[];
  /** By feature, its first cell. */
  private readonly offsets = [0];
  /** Each feature's range, end to end. */
  private readonly cells: Float64Array;
  /** By node, the first cell of its feature. For a test of categories, the bitwise complement of that. */
  private readonly firstCells: Int32Array;
  /** For each of the tree's `sets`, the words of the readings that go left. */
  private readonly leftWords: number[][];
  /** By change, a cell and then what it held before. */
  private log: Float64Array = new Float64Array(256);
  /** The length of the log, for `restore`. */
  changes = 0;

  constructor(tree: FlatTree, ranges: readonly Range[]) {
    const cells: number[] = [];
    const { offsets } = this;
    for (const range of ranges) offsets.push(cells.push(...cellsOf(range)));
    this.tree = tree;
    this.whole = ranges;
    this.cells = new Float64Array(cells);
    this.firstCells = new Int32Array(tree.rights.length);
    for (let index = 0; index < tree.rights.length; index++) {
      const feature = featureAt(tree, index);
      this.firstCells[index] = ranges[feature].kind === "number" ? offsets[feature] : ~offsets[feature];
    }
    this.leftWords = tree.sets.map(({ feature, categories, unseen, missing }) =>
      toWords(categories, unseen === "left", missing === "left", offsets[feature + 1] - offsets[feature]),
    );
  }

  /** Each feature's range, as it is now. */
  ranges(): Range[] {
    return this.whole.map((range, feature) => {
      const cells = this.cells.subarray(this.offsets[feature]);
      if (range.kind === "number")
        return { ...range, above: cells[ABOVE], atMost: cells[AT_MOST], missing: cells[MISSING] !== 0 };
      const has = (bit: number): boolean => (cells[bit >> 5] & (1 << bit)) !== 0;
      return { ...range, codes: range.codes.filter((code) => has(code + 2)), missing: has(0) };
    });
  }

  /** Whether the box has numbers on both sides of the threshold of the split at `index`. */
  straddles(index: number): boolean {
    const at = this.firstCells[index];
    const threshold = this.tree.thresholds[index];
    return this.cells[at + ABOVE] < threshold && threshold < this.cells[at + AT_MOST];
  }

  /** The sides of the split at `index` that some reading in the box goes to. */
  sidesReached(index: number): number {
    const { tree, cells } = this;
    const at = this.firstCells[index];
    if (at < 0) return this.sidesOfSet(index, ~at);
    const threshold = tree.thresholds[index];
    const above = cells[at + ABOVE];
    const atMost = cells[at + AT_MOST];
    const sides = (Number(above < threshold) * LEFT + Number(atMost > threshold) * RIGHT) & -Number(above < atMost);
    return sides | (-(cells[at + MISSING] | 0) & missingSide(tree, index));
  }

  private sidesOfSet(index: number, at: number): number {
    const words = this.leftWords[this.tree.thresholds[index] | 0];
    let sides = 0;
    for (let word = 0; word < words.length; word++) {
      if (this.cells[at + word] & words[word]) sides |= LEFT;
      if (this.cells[at + word] & ~words[word]) sides |= RIGHT;
    }
    return sides;
  }

  private set(cell: number, value: number): void {
    if (this.changes === this.log.length) this.log = Float64Array.from([...this.log, ...this.log]);
    const { cells, log, changes } = this;
    log[changes] = cell;
    log[changes + 1] = cells[cell];
    cells[cell] = value;
    this.changes = changes + 2;
  }

  /** Keeps the readings that the split at `index` sends to `side`. */
  narrow(index: number, side: number): void {
    const { tree, cells } = this;
    const at = this.firstCells[index];
    if (at < 0) {
      this.narrowSet(index, ~at, side);
      return;
    }
    const threshold = tree.thresholds[index];
    if (side === LEFT ? threshold < cells[at + AT_MOST] : threshold > cells[at + ABOVE])
      this.set(at + (side === LEFT ? AT_MOST : ABOVE), threshold);
    if (-(cells[at + MISSING] | 0) & (missingSide(tree, index) ^ side)) this.set(at + MISSING, 0);
  }

  private narrowSet(index: number, at: number, side: number): void {
    const words = this.leftWords[this.tree.thresholds[index] | 0];
    for (let word = 0; word < words.length; word++)
      this.set(at + word, this.cells[at + word] & (side === LEFT ? words[word] : ~words[word]));
  }

  /** Goes back to when `changes` had this value. */
  restore(changes: number): void {
    const { cells, log } = this;
    for (let at = this.changes - 2; at >= changes; at -= 2) cells[log[at] | 0] = log[at + 1];
    this.changes = changes;
  }
}
