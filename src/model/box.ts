// A region that a walk down one tree narrows in place and then restores, for walks too long to make a `Region` a step.

import { type FlatTree, featureAt, sendsMissingLeft } from "./flat.ts";
import { type CategoryTest, UNSEEN } from "./model.ts";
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

export class Box {
  /** How many changes there have been, for `restore`. */
  changes = 0;
  private readonly tree: FlatTree;
  /** Each feature's range, from its offset to the next feature's. */
  private readonly cells: number[] = [];
  private readonly offsets: number[] = [0];
  private readonly isNumber: boolean[];
  /** For each of the tree's `sets`, the words of the readings that go left. */
  private readonly leftWords: number[][];
  /** By change, a cell and what it held before. */
  private readonly changedCells: number[] = [];
  private readonly oldValues: number[] = [];

  constructor(tree: FlatTree, ranges: readonly Range[]) {
    const { cells, offsets } = this;
    this.tree = tree;
    this.isNumber = ranges.map(({ kind }) => kind === "number");
    for (const range of ranges) offsets.push(cells.push(...cellsOf(range)));
    this.leftWords = tree.sets.map(({ feature, categories, unseen, missing }: CategoryTest) =>
      toWords(categories, unseen === "left", missing === "left", offsets[feature + 1] - offsets[feature]),
    );
  }

  /** Whether the box has numbers on both sides of the threshold of the split at `index`. */
  straddles(index: number): boolean {
    const at = this.offsets[featureAt(this.tree, index)];
    const threshold = this.tree.thresholds[index];
    return this.cells[at + ABOVE] < threshold && threshold < this.cells[at + AT_MOST];
  }

  /** The sides of the split at `index` that some reading in the box goes to. */
  sidesReached(index: number): number {
    const { tree, cells } = this;
    const feature = featureAt(tree, index);
    const at = this.offsets[feature];
    const threshold = tree.thresholds[index];
    if (this.isNumber[feature]) {
      const above = cells[at + ABOVE];
      const atMost = cells[at + AT_MOST];
      const sides = above < atMost ? Number(above < threshold) * LEFT + Number(atMost > threshold) * RIGHT : 0;
      return sides | (cells[at + MISSING] * (RIGHT - Number(sendsMissingLeft(tree, index))));
    }
    const words = this.leftWords[threshold | 0];
    let sides = 0;
    for (let word = 0; word < words.length; word++) {
      if (cells[at + word] & words[word]) sides |= LEFT;
      if (cells[at + word] & ~words[word]) sides |= RIGHT;
    }
    return sides;
  }

  private set(cell: number, value: number): void {
    this.changedCells[this.changes] = cell;
    this.oldValues[this.changes++] = this.cells[cell];
    this.cells[cell] = value;
  }

  /** Keeps the readings that the split at `index` sends to `side`. */
  narrow(index: number, side: number): void {
    const { tree, cells } = this;
    const feature = featureAt(tree, index);
    const at = this.offsets[feature];
    const threshold = tree.thresholds[index];
    if (this.isNumber[feature]) {
      if (side === LEFT) this.set(at + AT_MOST, Math.min(cells[at + AT_MOST], threshold));
      else this.set(at + ABOVE, Math.max(cells[at + ABOVE], threshold));
      if (cells[at + MISSING] > 0 && sendsMissingLeft(tree, index) !== (side === LEFT)) this.set(at + MISSING, 0);
      return;
    }
    const words = this.leftWords[threshold | 0];
    for (let word = 0; word < words.length; word++)
      this.set(at + word, cells[at + word] & (side === LEFT ? words[word] : ~words[word]));
  }

  /** Goes back to when there had been so many `changes`. */
  restore(changes: number): void {
    const { cells, changedCells, oldValues } = this;
    for (let at = this.changes - 1; at >= changes; at--) cells[changedCells[at]] = oldValues[at];
    this.changes = changes;
  }
}
