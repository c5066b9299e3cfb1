// The binary update: the arrays of firmware JSON, each in the fewest bytes. It is specified in docs/firmware-binary.md.

import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import type { Model } from "../../model/model.ts";
import { BINARY_MAGIC, type EmitOptions, type Emitted, type Target } from "../target.ts";
import { digestOf } from "./device.ts";
import { firmwareArrays } from "./json.ts";

const VERSION = 1;
const HEADER_BYTES = 20;
const CRC_BYTES = 4;

/** The groups of arrays, in the file's order. Each after the first is there if the header has its flag. */
const GROUPS = [
  { flag: 0, names: ["tests", "operands", "children", "leaves", "pool"] },
  { flag: 1, names: ["rule", "scale", "threshold", "base", "trees"] },
  { flag: 2, names: ["codes", "terms", "linear"] },
] as const;

const COMBINES = ["tree", "vote", "sum", "shares"];
export const ARITHMETICS = ["fixed", "f32", "f64"];
const LINKS = ["identity", "square", "sigmoid", "softmax"];

export interface Update {
  readonly digest: number;
  readonly arrays: Partial<Record<(typeof GROUPS)[number]["names"][number], readonly number[]>>;
}

function packArray(words: readonly number[] = []): Buffer {
  const fits = (width: number): boolean => words.every((word) => word >> (8 * width - 1) === word >> 31);
  const width = [1, 2, 3].find(fits) ?? 4;
  const bytes = Buffer.alloc(4 + width * words.length);
  bytes[0] = width;
  bytes.writeIntLE(words.length, 1, 3);
  for (const [at, word] of words.entries()) bytes.writeIntLE(word, 4 + width * at, width);
  return bytes;
}

export function packUpdate({ digest, arrays }: Update): Buffer {
  const groups = GROUPS.filter(({ names }) => arrays[names[0]]);
  const body = Buffer.concat(groups.flatMap(({ names }) => names.map((name) => packArray(arrays[name]))));
  const bytes = Buffer.concat([Buffer.alloc(HEADER_BYTES), body, Buffer.alloc(CRC_BYTES)]);
  bytes.write(BINARY_MAGIC);
  bytes[4] = VERSION;
  for (const { flag } of groups) bytes[5] |= flag;
  bytes.writeUInt32LE(bytes.length, 8);
  bytes.writeUInt32LE(digest, 12);
  createHash("sha256").update(bytes).digest().copy(bytes, 16, 0, 4);
  bytes.writeUInt32LE(crc32(bytes.subarray(0, -CRC_BYTES)), bytes.length - CRC_BYTES);
  return bytes;
}

/** What `packUpdate` was given. Undefined for bytes that are cut short, damaged or something else. */
export function unpackUpdate(bytes: Buffer): Update | undefined {
  const end = bytes.length - CRC_BYTES;
  if (end < HEADER_BYTES || bytes.toString("latin1", 0, 4) !== BINARY_MAGIC || bytes[4] !== VERSION) return undefined;
  if (crc32(bytes.subarray(0, end)) !== bytes.readUInt32LE(end)) return undefined;
  const arrays: Update["arrays"] = {};
  let at = HEADER_BYTES;
  for (const name of GROUPS.flatMap(({ flag, names }) => ((bytes[5] & flag) === flag ? names : []))) {
    const [width, length, start] = [bytes[at], bytes.readUIntLE(at + 1, 3), at + 4];
    at = start + width * length;
    if (width < 1 || width > 4 || at > end) return undefined;
    arrays[name] = Array.from({ length }, (_, index) => bytes.readIntLE(start + width * index, width));
  }
  return { digest: bytes.readUInt32LE(12), arrays };
}

export function binaryUpdate(model: Model, options: EmitOptions): Buffer {
  const { device, body } = firmwareArrays(model, options);
  const { combine, arithmetic, link, splits, ...kept } = body;
  const column = (...places: number[]): number[] => splits.filter((_, at) => places.includes(at % 4));
  const rule = [COMBINES.indexOf(combine), ARITHMETICS.indexOf(arithmetic), LINKS.indexOf(link)];
  const nodes = { tests: column(0), operands: column(1), children: column(2, 3) };
  return packUpdate({ digest: digestOf(device), arrays: { ...kept, ...nodes, ...(combine !== "tree" && { rule }) } });
}

export const binary: Target<Emitted<Uint8Array>> = {
  emit: (model, options) => ({ code: binaryUpdate(model, options) }),
  bytes: (model, options) => binaryUpdate(model, options).length,
};
