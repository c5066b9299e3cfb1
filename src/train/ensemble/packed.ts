// Trees as they travel between threads: copying a typed array costs a small part of what copying objects does.

import type { CategoryTest, Leaf, Node, Statistics, Test, Tree } from "../../model/model.ts";
import { buildTree } from "../../model/tree.ts";
import { exponentOf, roundTo } from "../decimal.ts";

/** A node's place in each array is its place in the tree's pre-order. */
export interface PackedTree {
  /** A split's right child; 0 for a leaf. */
  readonly rights: Int32Array;
  readonly fields: Float64Array;
  readonly sets: readonly CategoryTest[];
  /** What a node answers as a leaf. */
  readonly values: Float64Array;
  /** Where a node's class shares start in `shares`, or -1 if it has none, or they all go to its own label. */
  readonly mixes: Int32Array;
  readonly shares: Uint16Array;
  readonly output: number;
}

// A node's fields. For a test of categories, THRESHOLD is a place in `sets` and MISSING is IN_SETS.
const FEATURE = 0;
const THRESHOLD = 1;
const MISSING = 2;
const WEIGHT = 3;
const ROWS = 4;
const GAIN = 5;
const FIELDS = 6;
const IN_SETS = -1;

/** Most leaves of a deep tree hold fewer rows than this, and are the same as many others. */
const FEW = 32;

/** `answerAt` says what a node would answer as a leaf, if it may become one. Gains are kept to three digits. */
export function packTree(
  { nodes, output }: Tree,
  answerAt: (node: Node) => Pick<Leaf, "value" | "shares"> | undefined,
): PackedTree {
  const rights = new Int32Array(nodes.length);
  const fields = new Float64Array(nodes.length * FIELDS);
  const values = new Float64Array(nodes.length);
  const mixes = new Int32Array(nodes.length).fill(-1);
  const sets: CategoryTest[] = [];
  const shares: number[] = [];
  for (let index = 0, at = 0; index < nodes.length; index++, at += FIELDS) {
    const node = nodes[index];
    const { weight, rows = 0, gain = 0 } = node.statistics as Statistics;
    const answer = answerAt(node);
    fields[at + WEIGHT] = weight;
    fields[at + ROWS] = rows;
    if (answer) values[index] = answer.value;
    if (answer?.shares) {
      mixes[index] = shares.length;
      for (const share of answer.shares) shares.push(share);
    }
    if (node.kind === "leaf") continue;
    const { test } = node;
    rights[index] = node.right;
    fields[at + FEATURE] = test.feature;
    fields[at + THRESHOLD] = test.kind === "number" ? test.threshold : sets.push(test) - 1;
    fields[at + MISSING] = test.kind === "number" ? Number(test.missing === "left") : IN_SETS;
    fields[at + GAIN] = gain > 0 ? roundTo(gain, exponentOf(gain) - 2) : 0;
  }
  return { rights, fields, sets, values, mixes, shares: Uint16Array.from(shares), output };
}

function testAt({ fields, sets }: PackedTree, at: number): Test {
  const threshold = fields[at + THRESHOLD];
  if (fields[at + MISSING] === IN_SETS) return sets[threshold];
  return {
    kind: "number",
    feature: fields[at + FEATURE] | 0,
    threshold,
    missing: fields[at + MISSING] ? "left" : "right",
  };
}

/** Makes trees of packed ones. Small leaves that are alike are one object, which halves a full forest's memory. */
export class Unpacker {
  private readonly certain: readonly (readonly number[])[] | undefined;
  private readonly met = new Map<number, Leaf>();

  /** Where leaves have shares: by label, those of a leaf that is certain of it. */
  constructor(certain?: readonly (readonly number[])[]) {
    this.certain = certain;
  }

  private leafAt({ values, mixes, shares }: PackedTree, index: number, weight: number, rows: number): Leaf {
    const { certain, met } = this;
    const value = values[index];
    const mix = mixes[index];
    const common = mix < 0 && rows < FEW && weight < FEW && Number.isInteger(weight) && value === (value | 0);
    const key = (value * FEW + rows) * FEW + weight;
    const known = common && met.get(key);
    if (known) return known;
    const statistics = { weight, rows };
    const own = certain && (mix < 0 ? certain[value] : Array.from(shares.subarray(mix, mix + certain.length)));
    const leaf: Leaf = own ? { kind: "leaf", value, shares: own, statistics } : { kind: "leaf", value, statistics };
    if (common) met.set(key, leaf);
    return leaf;
  }

  /** The tree, down to the first splits that `keeps` refuses. */
  unpack(packed: PackedTree, keeps?: (index: number) => boolean): Tree {
    const { rights, fields, output } = packed;
    return buildTree(
      0,
      (index) => {
        const at = index * FIELDS;
        const weight = fields[at + WEIGHT];
        const rows = fields[at + ROWS] | 0;
        if (rights[index] === 0 || (keeps && !keeps(index))) return this.leafAt(packed, index, weight, rows);
        const statistics = { weight, rows, gain: fields[at + GAIN] };
        return { kind: "split", test: testAt(packed, at), left: index + 1, right: rights[index], statistics };
      },
      output,
    );
  }
}

export function leavesIn({ rights }: PackedTree): number {
  return (rights.length + 1) / 2;
}
