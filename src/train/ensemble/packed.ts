// Trees as they travel between threads: copying a typed array costs a small part of what copying objects does.

import type { CategoryTest, Leaf, Node, Statistics, Test, Tree } from "../../model/model.ts";
import { exponentOf, roundTo } from "../decimal.ts";
import { statisticsOf } from "../prune.ts";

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

/** What a node would answer as a leaf. Nothing, for a split that will never become one. */
export type Answerer = (statistics: Statistics, splits: boolean) => Pick<Leaf, "value" | "shares"> | undefined;

/** Packs one tree after another, from their nodes in pre-order. Gains are kept to three digits. */
export class Packer {
  private readonly answer: Answerer;
  private readonly rights: Int32Array;
  private readonly fields: Float64Array;
  private readonly values: Float64Array;
  private readonly mixes: Int32Array;
  private sets: CategoryTest[] = [];
  private shares: number[] = [];
  private size = 0;

  /** No tree has more than `leaves` leaves. */
  constructor(leaves: number, answer: Answerer) {
    this.answer = answer;
    this.rights = new Int32Array(2 * leaves);
    this.fields = new Float64Array(2 * leaves * FIELDS);
    this.values = new Float64Array(2 * leaves);
    this.mixes = new Int32Array(2 * leaves);
  }

  /** Adds a node, which is the right child of `parent` unless that is -1, and gives its index. */
  add(statistics: Statistics, parent: number, test?: Test, gain = 0): number {
    const { fields, shares } = this;
    const index = this.size++;
    const at = index * FIELDS;
    const answer = this.answer(statistics, test !== undefined);
    if (parent >= 0) this.rights[parent] = index;
    this.rights[index] = 0;
    this.values[index] = answer?.value ?? 0;
    this.mixes[index] = answer?.shares ? shares.length : -1;
    if (answer?.shares) for (const share of answer.shares) shares.push(share);
    fields[at + WEIGHT] = statistics.weight;
    fields[at + ROWS] = statistics.rows ?? 0;
    if (!test) return index;
    fields[at + FEATURE] = test.feature;
    fields[at + THRESHOLD] = test.kind === "number" ? test.threshold : this.sets.push(test) - 1;
    fields[at + MISSING] = test.kind === "number" ? Number(test.missing === "left") : IN_SETS;
    fields[at + GAIN] = gain > 0 ? roundTo(gain, exponentOf(gain) - 2) : 0;
    return index;
  }

  addTree({ nodes }: Tree): void {
    const parents = new Int32Array(nodes.length).fill(-1);
    nodes.forEach((node, index) => {
      const statistics = statisticsOf(node);
      if (node.kind === "split") parents[node.right] = index;
      this.add(statistics, parents[index], node.kind === "split" ? node.test : undefined, statistics.gain);
    });
  }

  finish(): PackedTree {
    const { size, sets, shares } = this;
    this.size = 0;
    this.sets = [];
    this.shares = [];
    return {
      rights: this.rights.slice(0, size),
      fields: this.fields.slice(0, size * FIELDS),
      sets,
      values: this.values.slice(0, size),
      mixes: this.mixes.slice(0, size),
      shares: new Uint16Array(shares),
      output: 0,
    };
  }
}

export function testAt({ fields, sets }: PackedTree, index: number): Test {
  const at = index * FIELDS;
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
    const common = mix < 0 && rows < FEW && weight < FEW && Number.isInteger(weight) && Math.abs(value) < 1 << 20;
    const key = ((value * FEW + rows) * FEW + weight) | 0;
    const known = common && met.get(key);
    if (known) return known;
    const statistics = { weight, rows };
    const own = certain && (mix < 0 ? certain[value] : Array.from(shares.subarray(mix, mix + certain.length)));
    const leaf: Leaf = own ? { kind: "leaf", value, shares: own, statistics } : { kind: "leaf", value, statistics };
    if (common) met.set(key, leaf);
    return leaf;
  }

  /**
   * The tree, down to the first splits that `keeps` refuses. This spares the drafts that `buildTree` takes: V8 makes
   * objects straight in its old space only when nearly all that come from one place survive.
   */
  unpack(packed: PackedTree, keeps?: (index: number) => boolean): Tree {
    const { rights, fields, output } = packed;
    const nodes: Node[] = [];
    // The splits whose right child is still to come, by their places in `packed` and in `nodes`.
    const waiting: number[] = [];
    for (let index = 0; ; ) {
      const at = index * FIELDS;
      const weight = fields[at + WEIGHT];
      const rows = fields[at + ROWS] | 0;
      if (rights[index] > 0 && (!keeps || keeps(index))) {
        const statistics = { weight, rows, gain: fields[at + GAIN] };
        waiting.push(index, nodes.length);
        nodes.push({ kind: "split", test: testAt(packed, index++), left: nodes.length + 1, right: 0, statistics });
        continue;
      }
      nodes.push(this.leafAt(packed, index, weight, rows));
      if (waiting.length === 0) return { nodes, output };
      (nodes[waiting.pop() as number] as { right: number }).right = nodes.length;
      index = rights[waiting.pop() as number];
    }
  }
}

export function leavesIn({ rights }: PackedTree): number {
  return (rights.length + 1) / 2;
}
