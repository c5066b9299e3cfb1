// A tree's tests in typed arrays, which many rows go down several times as fast as they do a list of objects.

import { goesLeft } from "./evaluate.ts";
import type { CategoryTest, Test, Tree } from "./model.ts";

/** A node's place in each array is its place in the tree's pre-order, so a left child follows its parent. */
export interface FlatTree {
  /** A split's right child. A leaf has its own place, so a walk that has arrived stays there. */
  readonly rights: Int32Array;
  /** Four times the feature, plus the flags below. */
  readonly codes: Int32Array;
  /** For a test of categories, its place in `sets`. For a leaf, NaN, which sends nothing left. */
  readonly thresholds: Float64Array;
  readonly sets: CategoryTest[];
}

const MISSING_LEFT = 1;
const IN_SETS = 2;

export function blankTree(nodes: number): FlatTree {
  return { rights: new Int32Array(nodes), codes: new Int32Array(nodes), thresholds: new Float64Array(nodes), sets: [] };
}

/** Writes the node at `index`: a split, whose right child is still to be set, or without a `test` a leaf. */
export function setNode({ rights, codes, thresholds, sets }: FlatTree, index: number, test: Test | undefined): void {
  rights[index] = index;
  if (!test) {
    codes[index] = 0;
    thresholds[index] = Number.NaN;
  } else if (test.kind === "number") {
    codes[index] = 4 * test.feature + (test.missing === "left" ? MISSING_LEFT : 0);
    thresholds[index] = test.threshold;
  } else {
    codes[index] = 4 * test.feature + IN_SETS;
    thresholds[index] = sets.push(test) - 1;
  }
}

export function flatten({ nodes }: Tree): FlatTree {
  const tree = blankTree(nodes.length);
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index];
    setNode(tree, index, node.kind === "split" ? node.test : undefined);
    if (node.kind === "split") tree.rights[index] = node.right;
  }
  return tree;
}

export function featureAt({ codes }: FlatTree, index: number): number {
  return codes[index] >> 2;
}

export function testAt({ codes, thresholds, sets }: FlatTree, index: number): Test {
  const code = codes[index];
  if (code & IN_SETS) return sets[thresholds[index]];
  const missing = code & MISSING_LEFT ? "left" : "right";
  return { kind: "number", feature: code >> 2, threshold: thresholds[index], missing };
}

/** Row after row, a reading of every feature. Only those that a tree tests need be filled in. */
export interface Readings {
  readonly cells: Float64Array;
  /** The cells to a row: at least 1. */
  readonly width: number;
}

/** The next node for a `value` at the node `index`. For a number there is no branch to mispredict. */
function step(sets: CategoryTest[], index: number, right: number, code: number, at: number, value: number): number {
  const left =
    code & IN_SETS ? Number(goesLeft(sets[at], value)) : Number(value <= at) | (Number(Number.isNaN(value)) & code);
  return (right + ((index + 1 - right) & -left)) | 0;
}

/**
 * Takes each of `rows` from its node in `nodes` down to a leaf, which it leaves there. Four rows go at once, so that
 * the processor has other work while one waits for memory.
 */
export function descend(tree: FlatTree, { cells, width }: Readings, rows: Int32Array, nodes: Int32Array): void {
  const { rights, codes, thresholds, sets } = tree;
  for (let first = 0, last = rows.length - 1; first <= last; first += 4) {
    const second = Math.min(first + 1, last);
    const third = Math.min(first + 2, last);
    const fourth = Math.min(first + 3, last);
    const rowA = rows[first] * width;
    const rowB = rows[second] * width;
    const rowC = rows[third] * width;
    const rowD = rows[fourth] * width;
    let a = nodes[first];
    let b = nodes[second];
    let c = nodes[third];
    let d = nodes[fourth];
    for (let before = -1; a + b + c + d > before; ) {
      before = a + b + c + d;
      a = step(sets, a, rights[a], codes[a], thresholds[a], cells[rowA + (codes[a] >> 2)]);
      b = step(sets, b, rights[b], codes[b], thresholds[b], cells[rowB + (codes[b] >> 2)]);
      c = step(sets, c, rights[c], codes[c], thresholds[c], cells[rowC + (codes[c] >> 2)]);
      d = step(sets, d, rights[d], codes[d], thresholds[d], cells[rowD + (codes[d] >> 2)]);
    }
    nodes[first] = a;
    nodes[second] = b;
    nodes[third] = c;
    nodes[fourth] = d;
  }
}
