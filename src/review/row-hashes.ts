// Hashes rows by what their cells mean, whatever the order of the columns or the codes of the categories. Model files
// hold digests of these hashes, so the arithmetic is part of the file format.

import type { Dataset } from "../data/dataset.ts";
import { canonical } from "../spelling.ts";

/** Digests have 18 bits. */
export const DIGEST_RANGE = 1 << 18;

const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);

/** MurmurHash3's finaliser. */
function mix(bits: number): number {
  const first = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}

function hashText(text: string, seed: number): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = mix(hash + text.charCodeAt(at) + 1);
  return hash;
}

/** Numbers count as floats, since programs differ in the last digits that they save. */
function addNumbers(hashes: Uint32Array, values: Float64Array, seed: number): void {
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    float[0] = value + 0;
    if (!Number.isNaN(value)) hashes[row] = ((hashes[row] | 0) + mix(floatBits[0] ^ seed)) | 0;
  }
}

function addWords(hashes: Uint32Array, codes: Float64Array, words: readonly unknown[], seed: number): void {
  // The first is for a word that the list lacks.
  const byCode = Int32Array.from(["", ...words], (word) => hashText(canonical(String(word)), seed));
  for (let row = 0; row < codes.length; row++) {
    const code = codes[row];
    if (!Number.isNaN(code)) hashes[row] += byCode[(code | 0) + 1];
  }
}

function hashTargets({ rows, target: { labels, values } }: Dataset): Uint32Array {
  const hashes = new Uint32Array(rows);
  if (labels.length > 0) addWords(hashes, values, labels, 1);
  else addNumbers(hashes, values, 1);
  return hashes;
}

/** Per row, the sum of the hashes of its target and of its cells in the named columns. Given `hashes`, adds to them. */
export function hashRows(data: Dataset, names: readonly string[], hashes = hashTargets(data)): Uint32Array {
  const named = new Set(names);
  for (const column of data.columns) {
    if (!named.has(column.name)) continue;
    const seed = hashText(column.name, 2);
    if (column.kind === "number") addNumbers(hashes, column.values, seed);
    else addWords(hashes, column.values, column.categories, seed);
  }
  return hashes;
}

/** A hash as a 4-bit exponent and a 14-bit fraction. It keeps the hashes' order, so that two samples can be merged. */
export function digestOf(hash: number): number {
  const shift = Math.max(3, 17 - Math.clz32(hash));
  return ((shift - 3) << 14) + (hash >>> shift);
}
