// The trees of a C header, which are ifs or a packed table. src/emit/c/table/pack.ts describes the table.

import { featureFields } from "../../emit/c/formulas.ts";
import { typeFeatures } from "../../emit/program/formulas.ts";
import { TYPES } from "../../emit/program/scalars.ts";
import { floatReading } from "../../maths.ts";
import { type Side, type Test, UNSEEN } from "../../model/model.ts";
import { readBranches } from "../outline/branches.ts";
import { floatOfBits, membershipTest, type Outline, type OutlineSplit, thresholdTest } from "../outline/outline.ts";
import type { Tokens } from "../outline/tokens.ts";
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

function readTable(
  { api, model, text }: Header,
  tokens: Tokens,
  fields: readonly HeaderField[],
  inputs: ReadonlyMap<string, number>,
): Outline[] {
  const items = (name: string): [number, number][] => itemsOf(tokens, `${api.prefix}_${name}`);
  const [tests, sizes, sets, codes, values, shares] = ["tests", "sizes", "sets", "codes", "values", "shares"].map(
    (name) => items(name).map(([from, to]) => Number(tokens.constant(from, to))),
  );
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
      const split = { test: testAt(at), left: {}, right: {} };
      parent[side] = split;
      waiting.push({ parent: split, side: "left", at: at + 1, first, last: middle });
      waiting.push({ parent: split, side: "right", at: at + sizes[at] + 1, first: middle + 1, last });
    }
    trees.push(top.left);
  }
  return trees;
}

export function headerOutlines(header: Header, tokens: Tokens): Outline[] {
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
  return [...readTable(header, tokens, fields, inputs), ...readBranches(tokens, model, { inputs, constants, floats })];
}
