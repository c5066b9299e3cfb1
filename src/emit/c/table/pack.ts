// Trees packed into parallel arrays. A tree of n splits has n + 1 leaves and takes n + 1 entries: a head, then its
// splits in pre-order. Its leaves, from left to right, belong to the same entries. No entry holds an address: a split
// knows how many splits are on its left, and skipping those skips one more leaf than that.

import { goesLeft } from "../../../model/evaluate.ts";
import { type CategoryTest, type Leaf, type NumberTest, UNSEEN } from "../../../model/model.ts";
import { isSum, termsKey, totalAtMost } from "../../../model/sums.ts";
import { featuresTested, leafProbabilities, leavesOf, linearLeaves } from "../../../model/tree.ts";
import type { Program } from "../../program/program.ts";
import { bitsOf, narrowest, type Scalar, TYPES, unsignedUpTo } from "../../program/scalars.ts";
import { columnsInTrees } from "../../program/sums.ts";
import { Records } from "../../records.ts";
import type { Field } from "../api.ts";
import { typeName } from "../syntax.ts";
import type { Unit } from "../unit.ts";
import { bitsFor, type PackedTerms, packTerms, wholeArray } from "./terms.ts";

export interface PackedArray {
  readonly type: Scalar;
  readonly items: readonly (number | bigint)[];
}

/** A run of slots whose inputs are read and tested alike, and the slot after its last. */
export interface Group {
  readonly field: Field;
  readonly end: number;
}

export interface Table {
  /** The inputs that a test can name. */
  readonly slots: readonly Field[];
  readonly groups: readonly Group[];
  /** The type of the slots' byte offsets. Absent when the slots are all the inputs, of one type and in order. */
  readonly offsets?: Scalar;
  /** The bit of a test that sends a missing number left; 0 when none can be missing. */
  readonly missingBit: number;
  readonly slotMask: number;
  /** Where a leaf's code starts in a test, when there is room for it. */
  readonly codeShift?: number;
  readonly terms?: PackedTerms;
  /** What the splits test. A sum has the slot after the last. */
  readonly tested: { readonly columns: boolean; readonly sums: boolean };
  readonly arrays: Partial<PackedTerms["arrays"]> & {
    /** Per entry, its place in `tests` and `thresholds`, which then hold each test once. In a head, its total. */
    readonly splits?: PackedArray;
    /** Per leaf of a tree with linear leaves, where its terms start. `values` has its intercept and two limits. */
    readonly starts?: PackedArray;
    readonly tests: PackedArray;
    /** A number's key, or where a set starts. In a head, the total that the tree feeds. */
    readonly thresholds: PackedArray;
    /** The splits on the left. In a head, all the tree's splits. */
    readonly sizes: PackedArray;
    /** Per category slot, its code for missing, which is its highest. */
    readonly limits?: PackedArray;
    /** A bit per code, set for those that go left. */
    readonly sets?: PackedArray;
    /** Per leaf, its place in `values` and `shares`, or its label. With no codes, every leaf has its own place. */
    readonly codes?: PackedArray;
    readonly values?: PackedArray;
    readonly shares?: PackedArray;
  };
}

export type ArrayName = keyof Table["arrays"];

/** About what the instructions for one more look-up take. */
const LOOK_UP_BYTES = 12;

function unsignedArray(items: readonly number[]): PackedArray {
  return { type: unsignedUpTo(items.reduce((most, item) => Math.max(most, item), 0)), items };
}

function slotsOf({ api, program }: Unit): Pick<Table, "slots" | "groups" | "offsets"> {
  const read = columnsInTrees(program.model).map((feature) => api.fields[feature]);
  const kindOf = ({ members, type, sentinel, missing }: Field): string =>
    `${!members} ${typeName(type)} ${sentinel} ${missing}`;
  // Categories sort first, so that a slot is also an index into `limits`.
  const runs = [...new Set(read.map(kindOf))].sort().map((kind) => read.filter((field) => kindOf(field) === kind));
  if (runs.length === 1 && !read[0].members && api.fields.every(({ type }) => type === read[0].type)) {
    return { slots: api.fields, groups: [{ field: read[0], end: api.fields.length }] };
  }
  let end = 0;
  const groups = runs.map((run) => {
    end += run.length;
    return { field: run[0], end };
  });
  const extent = api.fields.reduce((at, { type }) => (Math.ceil(at / type.bytes) + 1) * type.bytes, 0);
  return { slots: runs.flat(), groups, offsets: unsignedUpTo(extent) };
}

/** The threshold as a whole number. For a float, what the generated `key` function gives it. */
function keyOf({ threshold, missing }: NumberTest, type: Scalar): number | bigint {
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
function packLeaves(
  { model, body, real, probabilities }: Program,
  spareBits: number,
): { codes?: number[]; values?: PackedArray; shares?: PackedArray } {
  const { ensemble, trees, task } = model;
  const total = body.kind === "ensemble" ? body.totals.type : TYPES.f32;
  const leaves = trees.flatMap(leavesOf);
  const hasShares = ensemble ? ensemble.combine === "shares" : probabilities;
  if (!hasShares && task === "classification" && ensemble?.combine !== "sum") {
    return { codes: leaves.map(({ value }) => value) };
  }
  const array = (items: number[], type: Scalar): PackedArray => ({ type: type.range ? narrowest(items) : type, items });
  const valueType = ensemble ? total : hasShares ? TYPES.i32 : real;
  const sharesIn = (some: readonly Leaf[]): number[] => {
    const all: number[] = [];
    for (const leaf of some) for (const share of leafProbabilities(model, leaf)) all.push(share);
    return all;
  };
  const arraysOf = (some: readonly Leaf[]): { values?: PackedArray; shares?: PackedArray } => ({
    values:
      ensemble && hasShares
        ? undefined
        : array(
            some.map(({ value }) => value),
            valueType,
          ),
    shares: hasShares ? array(sharesIn(some), total) : undefined,
  });

  const places = new Map<string | number, number>();
  const distinct: Leaf[] = [];
  const codes = leaves.map((leaf) => {
    const key = hasShares ? `${leaf.value} ${leaf.shares}` : leaf.value;
    if (!places.has(key)) places.set(key, distinct.push(leaf) - 1);
    return places.get(key) ?? 0;
  });
  const shared = arraysOf(distinct);
  const saved = (arrayBytes(shared) / distinct.length) * (leaves.length - distinct.length);
  const spent = bitsFor(distinct.length) <= spareBits ? 0 : leaves.length * unsignedUpTo(distinct.length - 1).bytes;
  return saved > spent + LOOK_UP_BYTES ? { codes, ...shared } : arraysOf(leaves);
}

/** A constant leaf is a linear one whose limits are equal, over any terms. */
function packLinearLeaves({ model }: Program, { starts }: PackedTerms): Pick<Table["arrays"], "values" | "starts"> {
  const [{ shift }] = linearLeaves(model);
  const leaves = leavesOf(model.trees[0]);
  const numbers = leaves.flatMap(({ value, linear }) =>
    linear ? [linear.intercept, linear.low, linear.high] : Array<number>(3).fill(value * 2 ** shift),
  );
  const firsts = leaves.map(({ linear }) => (linear ? (starts.get(termsKey(linear.terms)) as number) : 0));
  return { values: wholeArray(numbers), starts: wholeArray(firsts) };
}

export function arrayBytes(arrays: Readonly<Record<string, PackedArray | undefined>>): number {
  return Object.values(arrays).reduce((sum, array) => sum + (array ? array.items.length * array.type.bytes : 0), 0);
}

/** With `sharing`, each different test is held once. */
function packEntries(unit: Unit, sharing: boolean): Table {
  const { model } = unit.program;
  const { slots, groups, offsets } = slotsOf(unit);
  const slotOf = new Map(slots.map((field, slot) => [field, slot]));
  const terms = packTerms(unit, slots, groups);
  const kinds = featuresTested({ trees: model.trees }).map((feature) => isSum(model.features[feature]));
  const tested = { columns: kinds.includes(false), sums: kinds.includes(true) };
  const slotBits = bitsFor(slots.length + Number(tested.sums));
  const canBeMissing = groups.some(({ field }) => !field.members && (field.missing.length > 0 || !field.type.range));
  const missingBit = canBeMissing ? 1 << slotBits : 0;
  const testBits = slotBits + (canBeMissing ? 1 : 0);
  const testType = unsignedUpTo((1 << testBits) - 1);

  const sets = new Records();
  const tests: number[] = [];
  const thresholds: (number | bigint)[] = [];
  const sizes: number[] = [];
  const splits: number[] = [];
  const places = new Map<string, number>();
  const add = (test: number, threshold: number | bigint): void => {
    if (sharing) {
      const key = `${test} ${threshold}`;
      const place = places.get(key) ?? tests.length;
      places.set(key, place);
      splits.push(place);
      if (place < tests.length) return;
    }
    tests.push(test);
    thresholds.push(threshold);
  };
  for (const { nodes, output } of model.trees) {
    if (sharing) splits.push(output);
    else add(0, output);
    sizes.push(nodes.length >> 1);
    for (const node of nodes) {
      if (node.kind === "leaf") continue;
      const { test } = node;
      const [feature, field] = [model.features[test.feature], unit.api.fields[test.feature]];
      if (terms && isSum(feature) && test.kind === "number") {
        const start = terms.starts.get(termsKey(feature.terms)) as number;
        add(slots.length, totalAtMost(feature.terms, test.threshold) * 2 ** terms.startBits + start);
      } else {
        add(
          (slotOf.get(field) ?? 0) | (test.missing === "left" ? missingBit : 0),
          test.kind === "number" ? keyOf(test, field.type) : sets.place(setOf(test, field.members?.length ?? 0)),
        );
      }
      sizes.push((node.right - node.left) >> 1);
    }
  }

  const spareBits = sharing ? 0 : testType.bytes * 8 - testBits;
  const linear = terms && linearLeaves(model).length > 0 ? packLinearLeaves(unit.program, terms) : undefined;
  const { codes, values, shares }: ReturnType<typeof packLeaves> = linear ?? packLeaves(unit.program, spareBits);
  const packed = codes?.every((code) => bitsFor(code + 1) <= spareBits) && spareBits > 0;
  const limits = slots.flatMap(({ members }) => (members && offsets ? [members.length - 1] : []));
  return {
    slots,
    groups,
    offsets,
    terms,
    tested,
    missingBit,
    slotMask: (1 << slotBits) - 1,
    codeShift: packed ? testBits : undefined,
    arrays: {
      tests: {
        type: testType,
        items: codes && packed ? tests.map((test, at) => (test | (codes[at] << testBits)) >>> 0) : tests,
      },
      thresholds: { type: narrowest(thresholds), items: thresholds },
      sizes: unsignedArray(sizes),
      limits: limits.length > 0 ? unsignedArray(limits) : undefined,
      sets: sets.items.length > 0 ? unsignedArray(sets.items) : undefined,
      codes: codes && !packed ? unsignedArray(codes) : undefined,
      values,
      shares,
      splits: sharing ? unsignedArray(splits) : undefined,
      starts: linear?.starts,
      ...terms?.arrays,
    },
  };
}

/** Packs a program whose trees read at least one feature. An ensemble's trees share their tests when that is smaller. */
export function packTable(unit: Unit): Table {
  const apart = packEntries(unit, false);
  if (!unit.program.model.ensemble) return apart;
  const shared = packEntries(unit, true);
  return arrayBytes(shared.arrays) + 2 * LOOK_UP_BYTES < arrayBytes(apart.arrays) ? shared : apart;
}

/** Where every split tests a sum, `tests` is needed only for the leaves' codes. */
export function readsTests({ tested, codeShift }: Table): boolean {
  return tested.columns || !tested.sums || codeShift !== undefined;
}
