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

export const MISSING_LEFT = 1;
export const IN_SETS = 2;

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

export function sendsMissingLeft({ codes, thresholds, sets }: FlatTree, index: number): boolean {
  return codes[index] & IN_SETS ? sets[thresholds[index]].missing === "left" : (codes[index] & MISSING_LEFT) !== 0;
}

export function testAt({ codes, thresholds, sets }: FlatTree, index: number): Test {
  const code = codes[index];
  if (code & IN_SETS) return sets[thresholds[index]];
  const missing = code & MISSING_LEFT ? "left" : "right";
  return { kind: "number", feature: code >> 2, threshold: thresholds[index], missing };
}

/** Row after row, a reading of every feature. Only those that a tree tests need be filled in. */
export interface RowBlock {
  readonly cells: Float64Array;
  /** The cells to a row: at least 1. */
  readonly width: number;
}

/** The next node for a `value` at the node `index`, which is not a test of categories. There is no branch to mispredict. */
function step(index: number, right: number, code: number, threshold: number, value: number): number {
  const left = Number(value <= threshold) | (Number(Number.isNaN(value)) & code);
  return (right + ((index + 1 - right) & -left)) | 0;
}

export function stepBySet({ sets, rights, thresholds }: FlatTree, index: number, value: number): number {
  return goesLeft(sets[thresholds[index]], value) ? index + 1 : rights[index];
}

/**
 * Takes each of `rows` from its node in `nodes` down to a leaf, which it leaves there. Four rows go at once, so that
 * the processor has other work while one waits for memory.
 */
export function descend(tree: FlatTree, { cells, width }: RowBlock, rows: Int32Array, nodes: Int32Array): void {
  const { rights, codes, thresholds } = tree;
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
      const valueA = cells[(rowA + (codeA >> 2)) | 0];
      const valueB = cells[(rowB + (codeB >> 2)) | 0];
      const valueC = cells[(rowC + (codeC >> 2)) | 0];
      const valueD = cells[(rowD + (codeD >> 2)) | 0];
      a = codeA & IN_SETS ? stepBySet(tree, a, valueA) : step(a, rightA, codeA, thresholds[a], valueA);
      b = codeB & IN_SETS ? stepBySet(tree, b, valueB) : step(b, rightB, codeB, thresholds[b], valueB);
      c = codeC & IN_SETS ? stepBySet(tree, c, valueC) : step(c, rightC, codeC, thresholds[c], valueC);
      d = codeD & IN_SETS ? stepBySet(tree, d, valueD) : step(d, rightD, codeD, thresholds[d], valueD);
    }
    nodes[first] = a;
    nodes[second] = b;
    nodes[third] = c;
    nodes[fourth] = d;
  }
}
