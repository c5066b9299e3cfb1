// Bottom-k samples of the training rows' digests, and the share of another table that they show was trained on.

import type { Dataset } from "../data/dataset.ts";
import { log } from "../maths.ts";
import { inputsRead } from "../model/features.ts";
import type { DigestSample, Model } from "../model/model.ts";
import { DIGEST_RANGE, digestOf, hashRows } from "./row-hashes.ts";

/** Over all of a model's samples. Each takes three characters. */
const MOST_DIGESTS = 600;
const MOST_SAMPLES = 4;
/** Where new rows match more often than this, a match says little, and no sample is kept. */
const MOST_CHANCE = 0.25;
/** Fewer sampled rows than this cannot show that a table is new. */
const FEWEST_SAMPLED = 5;

/** A `DigestSample`, unpacked. */
interface Sample {
  readonly names: readonly string[];
  readonly chance: number;
  readonly below: number;
  readonly digests: readonly number[];
}

const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

function pack({ inputs }: Model, { names, chance, below, digests }: Sample): DigestSample {
  const named = new Set(names);
  const mask = new Array<number>(Math.ceil(inputs.length / 6)).fill(0);
  for (const [at, { name }] of inputs.entries()) mask[Math.floor(at / 6)] |= Number(named.has(name)) << (at % 6);
  const digit = (bits: number): string => BASE64[bits & 63];
  const rows = digests.map((each) => digit(each >> 12) + digit(each >> 6) + digit(each)).join("");
  return { inputs: mask.map(digit).join(""), chance, below, rows };
}

export function samplesOf({ inputs, training }: Model): Sample[] {
  return (training?.digests ?? []).map(({ inputs: mask, chance, below, rows }) => ({
    names: inputs.flatMap(({ name }, at) => ((BASE64.indexOf(mask.charAt(at / 6)) >> (at % 6)) & 1 ? name : [])),
    chance,
    below,
    digests: (rows.match(/.../g) ?? []).map((text) => [...text].reduce((sum, c) => sum * 64 + BASE64.indexOf(c), 0)),
  }));
}

/** Counts the hashes from `low` to below `high`. A key is the hash as a signed integer, which V8 does not box. */
function countHashes(hashes: Uint32Array, low: number, high: number, counts: Map<number, number>): void {
  for (let row = 0; row < hashes.length; row++) {
    const hash = hashes[row];
    if (hash < high && hash >= low) counts.set(hash | 0, (counts.get(hash | 0) ?? 0) + 1);
  }
}

/** The least distinct hashes, ascending, each with its number of rows. Hashes are uniform, so few need counting. */
function leastHashes(hashes: Uint32Array, count: number): { hash: number; rows: number }[] {
  const counts = new Map<number, number>();
  for (let low = 0, high = ((1.2 * count) / hashes.length) * 2 ** 32; counts.size < count && low < 2 ** 32; ) {
    countHashes(hashes, low, high, counts);
    low = high;
    high *= (1.2 * count) / (counts.size + 1);
  }
  const least = Uint32Array.from(counts.keys()).sort().subarray(0, count);
  return Array.from(least, (hash) => ({ hash, rows: counts.get(hash | 0) as number }));
}

/** A new row matches a training row as often as a training row matches another: the Good-Turing estimate. */
function sampleRows(names: readonly string[], hashes: Uint32Array): Sample {
  const least = leastHashes(hashes, MOST_DIGESTS + 1);
  const below = least.length > MOST_DIGESTS ? digestOf(least[MOST_DIGESTS].hash) : DIGEST_RANGE;
  const sampled = least.reduce((sum, { rows }) => sum + rows, 0);
  const chance = (sampled - least.filter(({ rows }) => rows === 1).length + 1) / (sampled + 2);
  return {
    names,
    chance,
    below,
    digests: distinctBelow(
      least.map(({ hash }) => digestOf(hash)),
      below,
    ),
  };
}

function distinctBelow(digests: readonly number[], below: number): number[] {
  return digests.toSorted((a, b) => a - b).filter((digest, at, all) => digest < below && digest !== all[at + 1]);
}

/** The sample of both tables' rows. Chance matches grow with the number of rows. */
function merged(own: Sample, old: Sample): Sample {
  const below = Math.min(own.below, old.below);
  const digests = distinctBelow([...own.digests, ...old.digests], below);
  const growth = digests.length / Math.max(1, distinctBelow(own.digests, below).length);
  const added = own.chance * growth * (1 - distinctBelow(old.digests, below).length / Math.max(1, digests.length));
  return { names: own.names, chance: Math.max(own.chance, old.chance + added), below, digests };
}

/** The inputs that can be hashed: `all` of them, those that the model reads, and the `rest`. */
export function sampledInputs(model: Model): Record<"all" | "narrow" | "rest", string[]> {
  const all = model.inputs.flatMap((input) => (input.kind === "category" && input.partial ? [] : input.name));
  const read = new Set(inputsRead(model).map((input) => model.inputs[input].name));
  const [narrow, rest] = [true, false].map((isRead) => all.filter((name) => read.has(name) === isRead));
  return { all, narrow, rest };
}

function withoutCopies(hashes: Uint32Array, copies: Int32Array): Uint32Array {
  const kept = new Uint32Array(hashes.length);
  let size = 0;
  for (let row = 0; row < hashes.length; row++) if (copies[row] === row) kept[size++] = hashes[row];
  return kept.subarray(0, size);
}

/**
 * One sample over all the inputs, and one over those that the model reads, for a later table that lacks the others.
 * A list of categories that was cut cannot spell its rows, and takes no part. The rows that `old` saw count too.
 * `copies` gives, per row, the first row that it is a copy of: such repeats are not chance.
 */
export function sampleDigests(model: Model, data: Dataset, copies?: Int32Array, old?: Model): DigestSample[] {
  const { all, narrow, rest } = sampledInputs(model);
  const usable = new Set(all);
  const hashes = hashRows(data, narrow);
  const originals = (each: Uint32Array): Uint32Array => (copies ? withoutCopies(each, copies) : each);
  const samples = [sampleRows(narrow, originals(hashes))];
  if (rest.length > 0) samples.unshift(sampleRows(all, originals(hashRows(data, rest, hashes))));
  const key = ({ names }: Sample): string => JSON.stringify(names.toSorted());
  for (const earlier of old ? samplesOf(old) : []) {
    const same = samples.findIndex((sample) => key(sample) === key(earlier));
    if (same >= 0) samples[same] = merged(samples[same], earlier);
    else if (earlier.names.every((name) => usable.has(name))) samples.push(earlier);
  }
  const kept = samples.filter(({ chance }) => chance <= MOST_CHANCE).slice(0, MOST_SAMPLES);
  const size = Math.floor(MOST_DIGESTS / kept.length);
  return kept.map(({ names, chance, below, digests }) =>
    pack(model, {
      names,
      chance: Math.round(chance * 1000) / 1000,
      below: digests[size] ?? below,
      digests: digests.slice(0, size),
    }),
  );
}

/** Whether `count` of `trials` is too many for `rate`, at one in a thousand by the Chernoff bound. */
function exceeds(count: number, trials: number, rate: number): boolean {
  const term = (seen: number, expected: number): number => (seen > 0 ? seen * log(seen / expected) : 0);
  return count > trials * rate && term(count, trials * rate) + term(trials - count, trials * (1 - rate)) > log(1000);
}

export function shareBySample(sample: Sample, data: Dataset, rows?: Int32Array): number | undefined {
  const { names, chance, below } = sample;
  const known = new Set(sample.digests);
  const hashes = hashRows(data, names);
  const sampled = (rows ? Uint32Array.from(rows, (row) => hashes[row]) : hashes).filter((h) => digestOf(h) < below);
  const isKnown = (hash: number): boolean => known.has(digestOf(hash));
  const distinct = [...new Set(sampled)];
  // Different rows share a digest now and then, and `chance` is itself an estimate.
  const expected = chance + known.size / Math.min(45_000, below);
  if (exceeds(distinct.filter(isKnown).length, distinct.length, expected + 2 * Math.sqrt(chance / known.size))) {
    return Math.max(0, (sampled.filter(isKnown).length / sampled.length - expected) / (1 - expected));
  }
  const filled = new Set(data.columns.flatMap(({ name, values }) => (values.every(Number.isNaN) ? [] : name)));
  const enough = distinct.length >= FEWEST_SAMPLED || (below === DIGEST_RANGE && !distinct.some(isKnown));
  return enough && names.every((name) => filled.has(name)) ? 0 : undefined;
}

/**
 * The estimated share of `data`, or of its `rows`, that `model` was trained on: 0 where chance explains the matches,
 * and undefined where the model's digests cannot tell.
 */
export function shareByDigests(model: Model, data: Dataset, rows?: Int32Array): number | undefined {
  const shares = samplesOf(model).flatMap((sample) => shareBySample(sample, data, rows) ?? []);
  return shares.length > 0 ? Math.max(...shares) : undefined;
}
