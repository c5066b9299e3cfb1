// The terms of sums and linear leaves in a packed table, and the one function that totals any run of them.

import type { Model, Term } from "../../../model/model.ts";
import { isSum, termsKey } from "../../../model/sums.ts";
import { featuresTested, linearLeaves } from "../../../model/tree.ts";
import { block, type Code, code, lines } from "../../code.ts";
import type { Quantised } from "../../program/program.ts";
import { narrowest } from "../../program/scalars.ts";
import { type Route, routeOf, wholeTerms } from "../../program/sums.ts";
import type { Field } from "../api.ts";
import { quantisedCode } from "../sums.ts";
import { typeName } from "../syntax.ts";
import type { Unit } from "../unit.ts";
import type { Group, PackedArray } from "./pack.ts";
import type { Walk } from "./walker.ts";

export interface PackedTerms {
  /** Where each run of terms starts, by its `termsKey`. */
  readonly starts: ReadonlyMap<string, number>;
  /** The low bits of a sum's threshold, which hold the start of its terms. Its limit is above them. */
  readonly startBits: number;
  /** A column's fields, from its low bits: the slot, the shift less `leastShift`, and the centre over `centreStep`. */
  readonly slotBits: number;
  readonly shiftBits: number;
  readonly leastShift: number;
  readonly centreStep: number;
  /** The groups that hold a column. */
  readonly groups: readonly (Group & { readonly route: Route })[];
  /** Per term, twice its column's place, plus 1 if more follow; per term, its weight; and the columns. */
  readonly arrays: Readonly<Record<"terms" | "weights" | "columns", PackedArray>>;
}

export function bitsFor(count: number): number {
  return 32 - Math.clz32(Math.max(count - 1, 0));
}

export function wholeArray(items: readonly (number | bigint)[]): PackedArray {
  return { type: narrowest(items), items };
}

function sumsTested(model: Model): (readonly Term[])[] {
  return featuresTested(model)
    .map((feature) => model.features[feature])
    .filter(isSum)
    .map(({ terms }) => terms);
}

/** Undefined for a model with no terms. */
export function packTerms(
  { api, program: { model } }: Unit,
  slots: readonly Field[],
  groups: readonly Group[],
): PackedTerms | undefined {
  const starts = new Map<string, number>();
  const places = new Map<string, number>();
  const [columns, terms, weights]: [Quantised[], number[], number[]] = [[], [], []];
  const place = (run: readonly Term[]): void => {
    if (starts.has(termsKey(run))) return;
    starts.set(termsKey(run), terms.length);
    for (const [at, { column, weight }] of wholeTerms(model.features, run).entries()) {
      if (!places.has(column.key)) places.set(column.key, columns.push(column) - 1);
      terms.push(2 * (places.get(column.key) as number) + Number(at < run.length - 1));
      weights.push(weight);
    }
  };
  sumsTested(model).forEach(place);
  const startBits = bitsFor(terms.length);
  for (const leaf of linearLeaves(model)) place(leaf.terms);
  if (terms.length === 0) return undefined;

  const slotOf = ({ feature }: Quantised): number => slots.indexOf(api.fields[feature]);
  const shifts = columns.map(({ shift }) => shift);
  const leastShift = Math.min(...shifts);
  const [slotBits, shiftBits] = [bitsFor(slots.length), bitsFor(Math.max(...shifts) - leastShift + 1)];
  const centreBits = columns.reduce((bits, { centre }) => bits | centre, 0);
  const centreStep = centreBits & -centreBits || 1;
  const packed = columns.map(
    (each) => ((each.centre / centreStep) * 2 ** shiftBits + each.shift - leastShift) * 2 ** slotBits + slotOf(each),
  );
  const read = groups.flatMap((group, at) => {
    const own = columns.filter((each) => slotOf(each) >= (groups[at - 1]?.end ?? 0) && slotOf(each) < group.end);
    return own.length > 0
      ? { ...group, route: routeOf(group.field.type, Math.max(...own.map(({ shift }) => shift))) }
      : [];
  });
  const arrays = { terms: wholeArray(terms), weights: wholeArray(weights), columns: wholeArray(packed) };
  return { starts, startBits, slotBits, shiftBits, leastShift, centreStep, groups: read, arrays };
}

/** The function `total`. It quantises each column from the input as it goes, and so needs no record of features. */
export function totalFunction({ unit, item, fieldAddress }: Walk, packed: PackedTerms): Code {
  const { prefix, inputType } = unit.api;
  const { slotBits, shiftBits, leastShift, centreStep, groups, arrays } = packed;
  const quantise = groups.map(({ field, route, end }, at) => {
    const address = code`(const ${typeName(field.type)} *)field`;
    const value = quantisedCode(unit, field, route, { value: code`*${address}`, address }, code`shift`, code`centre`);
    return code`${at > 0 && "else "}${at < groups.length - 1 && code`if (slot < ${end}) `}value = ${value};`;
  });
  const loop = block("do", [
    code`term = ${item("terms", code`at`)};`,
    code`const ${typeName(arrays.columns.type)} column = ${item("columns", code`term / 2`)};`,
    code`const size_t slot = (size_t)(column & ${2 ** slotBits - 1});`,
    code`const int shift = (int)((column >> ${slotBits}) & ${2 ** shiftBits - 1})${leastShift !== 0 && code` ${leastShift < 0 ? "-" : "+"} ${Math.abs(leastShift)}`};`,
    code`const int32_t centre = (int32_t)((${arrays.columns.type.bytes < 4 && "(int32_t)"}column) >> ${slotBits + shiftBits}) * ${centreStep};`,
    code`const void *field = ${fieldAddress};`,
    "int32_t value;",
    ...quantise,
    code`total += value * ${item("weights", code`at`)};`,
    "at++;",
  ]);
  return lines([
    "/* The total of the terms from `at` on. A term names a column, and its low bit says that more follow. */",
    block(code`static inline int32_t ${prefix}_total(const ${inputType} *input, size_t at)`, [
      "int32_t total = 0;",
      "size_t term;",
      code`${loop} while (term & 1);`,
      "return total;",
    ]),
  ]);
}
