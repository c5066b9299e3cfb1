// Compact model nodes for ensembles: few statistics, and equal tests and small leaves interned as one object.

import { IN_SETS, testAt } from "../../model/flat.ts";
import type { Leaf, Test } from "../../model/model.ts";
import { decimalExponent, roundTo } from "../columns/rounding.ts";
import { countsAt, GAIN, type PackedTree, ROWS, STATS_PER_NODE, VALUE, WEIGHT } from "../tree/packed.ts";
import type { NodeFactory } from "../tree/unpack.ts";

/**
 * A leaf is interned if its rows and weight are under this limit. Most leaves of a deep tree are, and have many equals.
 */
const MAX_INTERNED = 32;
const CACHE_SIZE = 1 << 15;

/** V8 stores a small integer inside its object, but boxes a double, even a double that is a whole number. */
function asSmallInteger(value: number): number {
  return (value | 0) === value ? value | 0 : value;
}

const double = new Float64Array(1);
const doubleBits = new Int32Array(double.buffer);

/** `testAt`, through a direct-mapped cache. An ensemble tests each column at the same few thresholds again and again. */
function internTests(): NodeFactory["test"] {
  const tests = new Array<Test | undefined>(CACHE_SIZE).fill(undefined);
  // Two numbers to a slot: the test's code and its threshold.
  const keys = new Float64Array(2 * CACHE_SIZE).fill(Number.NaN);
  return (tree, index) => {
    const code = tree.codes[index];
    if (code & IN_SETS) return testAt(tree, index);
    const threshold = tree.thresholds[index];
    double[0] = threshold;
    const slot = Math.imul((Math.imul(doubleBits[0] + code, 0x85ebca6b) ^ doubleBits[1]) + code, 0x9e3779b1) >>> 17;
    if (keys[2 * slot] !== code || keys[2 * slot + 1] !== threshold) {
      keys[2 * slot] = code;
      keys[2 * slot + 1] = threshold;
      tests[slot] = testAt(tree, index);
    }
    return tests[slot] as Test;
  };
}

/**
 * Nodes keep only their weight, rows and gain, the gain to three digits. Interning halves a full forest's memory. If
 * `withShares`, the packed counts are the leaf's `shares`.
 */
export function compactStatistics(withShares = false): NodeFactory {
  // A direct-mapped cache: by the hash of a key, the last leaf with that hash, and the leaf's key.
  const leaves = new Array<Leaf | undefined>(CACHE_SIZE).fill(undefined);
  const leafKeys = new Int32Array(CACHE_SIZE);
  // By label, the `shares` of all the leaves that have no other.
  const pureShares: number[][] = [];
  const sharesAt = (tree: PackedTree, index: number, label: number, pure: boolean): number[] => {
    if (!pure) return countsAt(tree, index);
    pureShares[label] ??= countsAt(tree, index);
    return pureShares[label];
  };
  return {
    leaf(tree, index) {
      const { nodeStats, countOffsets } = tree;
      const value = nodeStats[index * STATS_PER_NODE + VALUE];
      const weight = asSmallInteger(nodeStats[index * STATS_PER_NODE + WEIGHT]);
      const rows = nodeStats[index * STATS_PER_NODE + ROWS] | 0;
      const pure = !withShares || countOffsets[index + 1] - countOffsets[index] === 2;
      const internable =
        pure && rows < MAX_INTERNED && weight < MAX_INTERNED && Number.isInteger(weight) && Math.abs(value) < 1 << 20;
      const key = ((value * MAX_INTERNED + rows) * MAX_INTERNED + weight) | 0;
      const slot = Math.imul(key, 0x9e3779b1) >>> 17;
      const cached = internable && leafKeys[slot] === key && leaves[slot];
      if (cached) return cached;
      const statistics = { weight, rows };
      const leaf: Leaf = withShares
        ? { kind: "leaf", value, shares: sharesAt(tree, index, value, pure), statistics }
        : { kind: "leaf", value, statistics };
      if (internable) leaves[slot] = leaf;
      if (internable) leafKeys[slot] = key;
      return leaf;
    },
    test: internTests(),
    split({ nodeStats }, index) {
      const gain = nodeStats[index * STATS_PER_NODE + GAIN];
      return {
        weight: asSmallInteger(nodeStats[index * STATS_PER_NODE + WEIGHT]),
        rows: nodeStats[index * STATS_PER_NODE + ROWS] | 0,
        gain: gain > 0 ? roundTo(gain, decimalExponent(gain) - 2) : 0,
      };
    },
  };
}
