// The trees of a C header, which are ifs or a packed table. src/emit/c/table/pack.ts describes the table.

import { featureFields } from "../../emit/c/formulas.ts";
import { typeFeatures } from "../../emit/program/formulas.ts";
import { TYPES } from "../../emit/program/scalars.ts";
import { SHORT_SHIFT } from "../../emit/program/sums.ts";
import { floatReading } from "../../maths.ts";
import { type Side, type Term, type Test, UNSEEN } from "../../model/model.ts";
import { MAX_TERMS } from "../../model/sums.ts";
import { readBranches } from "../outline/branches.ts";
import type { Condition } from "../outline/conditions.ts";
import { floatOfBits, membershipTest, type Outline, type OutlineSplit, thresholdTest } from "../outline/outline.ts";
import type { Tokens } from "../outline/tokens.ts";
import type { ReadTerm, SumTests } from "../sums.ts";
import type { Header, HeaderField } from "./header.ts";

/** The reading that each of a category's constants stands for. */
function memberCodes({ members = [], places }: HeaderField): number[] {
  return members.map((_, at) => {
    if (at === members.length - 1) return Number.NaN;
    return places ? places.indexOf(at) : at === members.length - 2 ? UNSEEN : at;
  });
}

function thresholdOf(key: bigint, { type, computed }: HeaderField, missingLeft: boolean): number {
  if (type.range) return Number(key);
  const nans = (1n << (type.bytes === 4 ? 23n : 52n)) - 1n;
  const bits = key + (missingLeft ? -nans : nans);
  const value = bits < 0 ? -floatOfBits(~bits, type.bytes) : floatOfBits(bits, type.bytes);
  return type.bytes === 4 && !computed ? floatReading(value) : value;
}

/** Where each item of the array `name` starts and ends. */
function itemsOf(tokens: Tokens, name: string): [number, number][] {
  const start = tokens.list.findIndex((token, at) => token === name && tokens.list[at + 2] === "]");
  const items: [number, number][] = [];
  if (start < 0) return items;
  for (let at = tokens.find(["{"], start), close = tokens.ends[at]; at + 1 < close; ) {
    const end = tokens.find([","], at + 1, close);
    items.push([at + 1, end]);
    at = end;
  }
  return items;
}

/** The function from a place in the table's terms to the run that starts there. src/emit/c/table/terms.ts packs them. */
function runReader(
  text: string,
  numbers: (name: string) => number[],
  slots: readonly (number | undefined)[],
): (first: number) => ReadTerm[] {
  const [terms, weights, columns] = ["terms", "weights", "columns"].map(numbers);
  const [, slotBits, shiftMask, least = ""] =
    /column\s*>>\s*(\d+)\s*\)\s*&\s*(\d+)\s*\)\s*([-+]\s*\d+)?/.exec(text) ?? [];
  const centreStep = Number(/centre\s*=[^;]*column[^;]*\*\s*(\d+)\s*;/.exec(text)?.[1]);
  const part = (packed: number, count: number): number[] => [
    packed - count * Math.floor(packed / count),
    Math.floor(packed / count),
  ];
  return (first) => {
    const run: ReadTerm[] = [];
    for (let at = first, more = true; more && run.length <= MAX_TERMS; more = (terms[at++] & 1) === 1) {
      const [slot, rest] = part(columns[terms[at] >> 1], 2 ** Number(slotBits));
      const [shift, centre] = part(rest, Number(shiftMask) + 1);
      run.push({
        feature: slots[slot],
        shift: shift + Number(least.replace(/\s/g, "")),
        centre: centre * centreStep,
        weight: weights[at],
      });
    }
    return run;
  };
}

function readTable(
  { api, model, text }: Header,
  tokens: Tokens,
  fields: readonly HeaderField[],
  inputs: ReadonlyMap<string, number>,
  sums: SumTests,
): Outline[] {
  const items = (name: string): [number, number][] => itemsOf(tokens, `${api.prefix}_${name}`);
  const numbers = (name: string): number[] => items(name).map(([from, to]) => Number(tokens.constant(from, to)));
  const [tests, sizes, sets, codes, values, shares] = ["tests", "sizes", "sets", "codes", "values", "shares"].map(
    numbers,
  );
  const [shared, starts] = ["splits", "starts"].map(numbers);
  // A double's key has more digits than a double holds.
  const keys = items("thresholds").map(([from, to]) => {
    const [, digits] = /^(-?\d+)[ul]*$/i.exec(tokens.list.slice(from, to).join("")) ?? [];
    const value = tokens.constant(from, to);
    return BigInt(digits ?? (Number.isInteger(value) ? Number(value) : 0));
  });
  const offsets = items("offsets").map(([from, to]) =>
    inputs.get(tokens.list[tokens.list[from] === "offsetof" ? to - 2 : from]),
  );
  const record = new RegExp(String.raw`\{([^{}]*)\}\s*${api.prefix}_features\s*;`)
    .exec(text)?.[1]
    .match(/\w+(?=\s*;)/g);
  const slots = offsets.length > 0 ? offsets : (record?.map((name) => inputs.get(name)) ?? [...api.fields.keys()]);
  const slotMask = Number(/slot\s*=\s*test\s*&\s*(\d+)/.exec(text)?.[1] ?? -1);
  const missingBit = Number(/\(\s*test\s*&\s*(\d+)u\s*\)/.exec(text)?.[1] ?? 0);
  const codeShift = /_tests\W+leaf\W*>>\s*(\d+)/.exec(text)?.[1];
  const startBits = /\bsum\s*>>\s*(\d+)/.exec(text)?.[1];
  // Where every split tests a sum, no slot is compared.
  const sumSlot = /\bslot\s*==\s*(\d+)/.exec(text)?.[1];
  const runAt = runReader(text, numbers, slots);
  const termsAt = (first: number): Term[] => sums.named(runAt(first));

  const conditionAt = (at: number): Condition => {
    if (!startBits || (sumSlot && (tests[at] & slotMask) !== Number(sumSlot))) return { test: testAt(at) };
    const key = keys[at] ?? 0n;
    return sums.atMost(termsAt(Number(BigInt.asUintN(Number(startBits), key))), Number(key >> BigInt(startBits)));
  };
  const testAt = (at: number): Test | undefined => {
    const input = slots[tests[at] & slotMask];
    if (input === undefined || keys[at] === undefined) return undefined;
    const field = fields[input];
    const inSet = (_: number, code: number): boolean =>
      ((sets[Number(keys[at]) + (code >> 3)] >> (code & 7)) & 1) === 1;
    if (field.members) return membershipTest(input, memberCodes(field).filter(inSet));
    const left = (tests[at] & missingBit) !== 0;
    return thresholdTest(
      model.inputs[input] ?? field.input,
      input,
      thresholdOf(keys[at], field, left),
      left ? "left" : "right",
    );
  };
  const leafAt = (at: number): Outline => {
    if (starts.length > 0) {
      const [intercept, low, high] = values.slice(3 * at, 3 * at + 3);
      return sums.linear(termsAt(starts[at]), { intercept, low, high });
    }
    const code = codeShift ? tests[at] >>> Number(codeShift) : (codes[at] ?? at);
    const classes = model.labels.length;
    return { numbers: shares.length > 0 ? shares.slice(code * classes, (code + 1) * classes) : [values[code] ?? code] };
  };
  const trees: Outline[] = [];
  for (let head = 0; head < sizes.length && sizes[head] >= 0; head += sizes[head] + 1) {
    const top: OutlineSplit = { left: {}, right: {} };
    const waiting = [{ parent: top, side: "left" as Side, at: head + 1, first: head, last: head + sizes[head] }];
    for (let next = waiting.pop(); next; next = waiting.pop()) {
      const { parent, side, at, first, last } = next;
      const middle = first + sizes[at];
      if (!(middle >= first && middle < last)) {
        parent[side] = first === last ? leafAt(first) : {};
        continue;
      }
      const { test, negated } = conditionAt(shared[at] ?? at);
      const split = { test, left: {}, right: {} };
      parent[side] = split;
      waiting.push({ parent: split, side: negated ? "right" : "left", at: at + 1, first, last: middle });
      waiting.push({
        parent: split,
        side: negated ? "left" : "right",
        at: at + sizes[at] + 1,
        first: middle + 1,
        last,
      });
    }
    trees.push(top.left);
  }
  return trees;
}

function shiftOf(argument: number, callee: string): number {
  return callee.endsWith("_shifted") ? SHORT_SHIFT - argument : argument;
}

export function headerOutlines(header: Header, tokens: Tokens, sums: SumTests): Outline[] {
  const { model, api } = header;
  const fields = featureFields(api, { features: typeFeatures(model, { array: api.array, inputs: api.fields }) });
  // Even the items of an array have names, in the record that holds them with the computed features.
  const inputs = new Map<string, number>(
    fields.flatMap(({ name, place = name }, at) => [name, place].map((key) => [key, at] as const)),
  );
  const floats = new Set(fields.flatMap(({ computed, type }, at) => (computed && type === TYPES.f32 ? at : [])));
  const constants = new Map<string, number>([
    ...api.labels.map(({ name }, place) => [name, place] as const),
    ...api.fields.flatMap((field) => memberCodes(field).map((code, at) => [field.members?.[at] ?? "", code] as const)),
  ]);
  return [
    ...readTable(header, tokens, fields, inputs, sums),
    ...readBranches(tokens, model, { inputs, constants, floats, sums, shiftOf }),
  ];
}
