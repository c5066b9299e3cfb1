// Trees packed into parallel arrays. A tree of n splits has n + 1 leaves and takes n + 1 entries: a head, then its
// splits in pre-order. Its leaves, from left to right, belong to the same entries. No entry holds an address: a split
// knows how many splits are on its left, and skipping those skips one more leaf than that.

import { goesLeft } from "../../model/evaluate.ts";
import { type CategoryTest, type Leaf, type NumberTest, UNSEEN } from "../../model/model.ts";
import { leafProbabilities, leavesOf } from "../../model/tree.ts";
import type { Input } from "./api.ts";
import type { Job } from "./job.ts";
import { bitsOf, type CType, narrowest, TYPES, unsignedUpTo } from "./types.ts";

export interface Column {
  readonly type: CType;
  readonly items: readonly (number | bigint)[];
}

/** A run of slots whose inputs are read and tested alike, and the slot after its last. */
export interface Group {
  readonly input: Input;
  readonly end: number;
}

export interface Table {
  /** The inputs that a test can name. */
  readonly slots: readonly Input[];
  readonly groups: readonly Group[];
  /** The type of the slots' byte offsets. Absent when the slots are all the inputs, of one type and in order. */
  readonly offsets?: CType;
  /** The bit of a test that sends a missing number left; 0 when none can be missing. */
  readonly missingBit: number;
  readonly slotMask: number;
  /** Where a leaf's code starts in a test, when there is room for it. */
  readonly codeShift?: number;
  readonly columns: {
    readonly tests: Column;
    /** A number's key, or where a set starts. In a head, the total that the tree feeds. */
    readonly thresholds: Column;
    /** The splits on the left. In a head, all the tree's splits. */
    readonly sizes: Column;
    /** Per category slot, its code for missing, which is its highest. */
    readonly limits?: Column;
    /** A bit per code, set for those that go left. */
    readonly sets?: Column;
    /** Per leaf, its place in `values` and `shares`, or its label. With no codes, every leaf has its own place. */
    readonly codes?: Column;
    readonly values?: Column;
    readonly shares?: Column;
  };
}

/** About what the instructions for one more look-up take. */
const LOOK_UP_BYTES = 12;

function bitsFor(count: number): number {
  return 32 - Math.clz32(Math.max(count - 1, 0));
}

function unsignedColumn(items: readonly number[]): Column {
  return { type: unsignedUpTo(items.reduce((most, item) => Math.max(most, item), 0)), items };
}

function slotsOf({ api, read }: Job): Pick<Table, "slots" | "groups" | "offsets"> {
  const kindOf = ({ members, type, sentinel }: Input): string => `${!members} ${type.name} ${sentinel?.value}`;
  // Categories sort first, so that a slot is also an index into `limits`.
  const runs = [...new Set(read.map(kindOf))].sort().map((kind) => read.filter((input) => kindOf(input) === kind));
  if (runs.length === 1 && !read[0].members && api.inputs.every(({ type }) => type === read[0].type)) {
    return { slots: api.inputs, groups: [{ input: read[0], end: api.inputs.length }] };
  }
  let end = 0;
  const groups = runs.map((run) => {
    end += run.length;
    return { input: run[0], end };
  });
  const extent = api.inputs.reduce((at, { type }) => (Math.ceil(at / type.bytes) + 1) * type.bytes, 0);
  return { slots: runs.flat(), groups, offsets: unsignedUpTo(extent) };
}

/** The threshold as a whole number. For a float, what the generated `key` function gives it. */
function keyOf({ threshold, missing }: NumberTest, type: CType): number | bigint {
  if (type.range) return threshold;
  const magnitude = bitsOf(Math.abs(threshold), type);
  const nans = (1n << (type === TYPES.f32 ? 23n : 52n)) - 1n;
  return (threshold < 0 ? ~magnitude : magnitude) + (missing === "left" ? nans : -nans);
}

function setOf(test: CategoryTest, codes: number): number[] {
  const bytes = Array<number>(Math.ceil(codes / 8)).fill(0);
  for (let code = 0; code < codes; code++) {
    const reading = code < codes - 2 ? code : code === codes - 2 ? UNSEEN : Number.NaN;
    if (goesLeft(test, reading)) bytes[code >> 3] |= 1 << (code & 7);
  }
  return bytes;
}

/** What leaves hold: each different answer once, with a code per leaf, or else one per leaf, whichever is smaller. */
function packLeaves(job: Job, spareBits: number): { codes?: number[]; values?: Column; shares?: Column } {
  const { ensemble, trees, task } = job.model;
  const leaves = trees.flatMap(leavesOf);
  const hasShares = ensemble ? ensemble.combine === "shares" : job.probabilities;
  if (!hasShares && task === "classification" && ensemble?.combine !== "sum") {
    return { codes: leaves.map(({ value }) => value) };
  }
  const column = (items: number[], type: CType): Column => ({ type: type.range ? narrowest(items) : type, items });
  const valueType = ensemble ? job.total : hasShares ? TYPES.i32 : job.real;
  const sharesIn = (some: readonly Leaf[]): number[] => {
    const all: number[] = [];
    for (const leaf of some) for (const share of leafProbabilities(job.model, leaf)) all.push(share);
    return all;
  };
  const columnsOf = (some: readonly Leaf[]): { values?: Column; shares?: Column } => ({
    values:
      ensemble && hasShares
        ? undefined
        : column(
            some.map(({ value }) => value),
            valueType,
          ),
    shares: hasShares ? column(sharesIn(some), job.total) : undefined,
  });

  const places = new Map<string | number, number>();
  const distinct: Leaf[] = [];
  const codes = leaves.map((leaf) => {
    const key = hasShares ? `${leaf.value} ${leaf.shares}` : leaf.value;
    if (!places.has(key)) places.set(key, distinct.push(leaf) - 1);
    return places.get(key) ?? 0;
  });
  const shared = columnsOf(distinct);
  const saved = (columnBytes(shared) / distinct.length) * (leaves.length - distinct.length);
  const spent = bitsFor(distinct.length) <= spareBits ? 0 : leaves.length * unsignedUpTo(distinct.length - 1).bytes;
  return saved > spent + LOOK_UP_BYTES ? { codes, ...shared } : columnsOf(leaves);
}

export function columnBytes(columns: Readonly<Record<string, Column | undefined>>): number {
  return Object.values(columns).reduce(
    (sum, column) => sum + (column ? column.items.length * column.type.bytes : 0),
    0,
  );
}

/** Packs a job whose trees read at least one input. */
export function packTable(job: Job): Table {
  const { slots, groups, offsets } = slotsOf(job);
  const slotOf = new Map(slots.map((input, slot) => [input, slot]));
  const slotBits = bitsFor(slots.length);
  const gaps = groups.some(({ input }) => !input.members && (input.sentinel || !input.type.range));
  const missingBit = gaps ? 1 << slotBits : 0;
  const testBits = slotBits + (gaps ? 1 : 0);
  const testType = unsignedUpTo((1 << testBits) - 1);

  const sets: number[] = [];
  const setStarts = new Map<string, number>();
  const setStart = (bytes: readonly number[]): number => {
    const start = setStarts.get(String(bytes)) ?? sets.length;
    if (start === sets.length) for (const byte of bytes) sets.push(byte);
    setStarts.set(String(bytes), start);
    return start;
  };

  const tests: number[] = [];
  const thresholds: (number | bigint)[] = [];
  const sizes: number[] = [];
  for (const { nodes, output } of job.model.trees) {
    tests.push(0);
    thresholds.push(output);
    sizes.push(nodes.length >> 1);
    for (const node of nodes) {
      if (node.kind === "leaf") continue;
      const { test } = node;
      const input = job.api.inputs[test.feature];
      tests.push((slotOf.get(input) ?? 0) | (test.missing === "left" ? missingBit : 0));
      thresholds.push(
        test.kind === "number" ? keyOf(test, input.type) : setStart(setOf(test, input.members?.length ?? 0)),
      );
      sizes.push((node.right - node.left) >> 1);
    }
  }

  const spareBits = testType.bytes * 8 - testBits;
  const { codes, values, shares } = packLeaves(job, spareBits);
  const packed = codes?.every((code) => bitsFor(code + 1) <= spareBits) && spareBits > 0;
  const limits = slots.flatMap(({ members }) => (members && offsets ? [members.length - 1] : []));
  return {
    slots,
    groups,
    offsets,
    missingBit,
    slotMask: (1 << slotBits) - 1,
    codeShift: packed ? testBits : undefined,
    columns: {
      tests: {
        type: testType,
        items: codes && packed ? tests.map((test, at) => (test | (codes[at] << testBits)) >>> 0) : tests,
      },
      thresholds: { type: narrowest(thresholds), items: thresholds },
      sizes: unsignedColumn(sizes),
      limits: limits.length > 0 ? unsignedColumn(limits) : undefined,
      sets: sets.length > 0 ? unsignedColumn(sets) : undefined,
      codes: codes && !packed ? unsignedColumn(codes) : undefined,
      values,
      shares,
    },
  };
}
