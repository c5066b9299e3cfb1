// Readings: the values that a generated file's inputs can hold, and how a caller gives them.

import { isTime, secondsAt, TIME_RANGE } from "../calendar.ts";
import { floatReading, floatThreshold, nextDown, nextUp, stepFloat } from "../maths.ts";
import { missingNumbers, missingWords } from "../model/features.ts";
import { type Input, type Label, type Model, type Row, UNSEEN } from "../model/model.ts";
import { SHORT } from "../model/stream/statistics.ts";

/** The whole numbers in a range. Where `missing`, one of them may be the `sentinel` that stands for it. */
interface WholeNumbers {
  readonly least: number;
  readonly most: number;
  readonly missing: boolean;
  readonly sentinel?: number;
}

/** The numbers that an input can hold: every double, every float, or some whole numbers. */
export type Domain = "f64" | "f32" | WholeNumbers;

/** A window's features have 16 bits, and are never missing. */
export function windowDomains({ inputs }: Model): Domain[] {
  return inputs.map(() => ({ least: SHORT[0], most: SHORT[1], missing: false }));
}

/** One call of a generated file. */
export interface Case {
  /** Per input, a number, which may be a missing-value code, or a category's code. */
  readonly row: Row;
  /** Per input, its text where the row does not say it: a table's cell, or a word that is missing or unseen. */
  readonly texts?: readonly (string | undefined)[];
  /** Whether an array is passed as a Float32Array. */
  readonly floats?: boolean;
  /** Its place in the user's table, from 1. */
  readonly dataRow?: number;
  /** For a stream: its place in its recording, from 1. */
  readonly sample?: number;
  /** For a stream: how many equal labels in a row change its recording's answer. */
  readonly repeats?: number;
}

/** What an input reads when it is given `value`, or undefined when it cannot be given that. */
export function heldAs(value: number, domain: Domain, codes: readonly number[] = []): number | undefined {
  if (domain === "f64") return value;
  if (domain === "f32") {
    const float = Math.fround(value);
    return codes.find((code) => Math.fround(code) === float) ?? (value === 0 ? value : floatReading(float));
  }
  if (Number.isNaN(value) || value === domain.sentinel) return domain.missing ? Number.NaN : undefined;
  return Number.isInteger(value) && value >= domain.least && value <= domain.most ? value : undefined;
}

/** The last reading at or under `threshold`, the next and the one before, as far as the domain has them. */
function around(threshold: number, domain: Domain): number[] {
  if (domain === "f64") return [threshold, nextUp(threshold), nextDown(threshold)];
  if (domain === "f32") {
    const float = floatThreshold(threshold);
    return [float, stepFloat(float, 1), stepFloat(float, -1)].map(floatReading);
  }
  const step = (from: number, by: number): number => from + (from + by === domain.sentinel ? 2 * by : by);
  const last = step(Math.floor(threshold) + 1, -1);
  const [least, most] = [step(domain.least - 1, 1), step(domain.most + 1, -1)];
  return [last, step(last, 1), step(last, -1)].map((whole) => Math.min(most, Math.max(least, whole)));
}

/** A timestamp is whole seconds, even where any double could be passed. */
export function wholeSeconds(domain: Domain): Domain {
  return typeof domain === "string" ? { least: TIME_RANGE[0], most: TIME_RANGE[1], missing: true } : domain;
}

/** Midnights at which the calendar is easily got wrong: around leap days, at new years, and at the ends of its range. */
const MIDNIGHTS = [
  ...[1900, 2000, 2023, 2024, 2100].map((year) => secondsAt(year, 3, 1)),
  ...[1970, 2000, 2025].map((year) => secondsAt(year, 1, 1)),
  TIME_RANGE[0],
  TIME_RANGE[1] + 1,
];

/** Those, and the seconds at which 32 bits overflow, each with the second before it. */
const TIME_EDGES = [...MIDNIGHTS, 2 ** 31, 2 ** 32].flatMap((edge) => [edge - 1, edge]);

/** The readings of one input that are worth trying. */
export interface Readings {
  /** Every way to be missing. */
  readonly missing: readonly number[];
  /** What every split is tried with: `missing`, and the far ends or every category. */
  readonly standing: readonly number[];
  beside(threshold: number): readonly number[];
}

/** Per input, the words that a file can be given besides its categories. In a probe, their codes follow those. */
export type Words = readonly (readonly string[])[];

export function readingsOf(input: Input, given: Domain = "f64", words: readonly string[] = []): Readings {
  const domain = input.kind === "timestamp" ? wholeSeconds(given) : given;
  if (input.kind === "category") {
    const meansMissing = new Set(missingWords(input));
    const codes = [...input.categories, ...words].map((_, code) => code);
    const missing = [Number.NaN, ...codes.filter((code) => meansMissing.has(words[code - input.categories.length]))];
    return { missing, standing: [Number.NaN, UNSEEN, ...codes], beside: () => [] };
  }
  const codes = missingNumbers(input);
  const missing = [...new Set([Number.NaN, ...codes].flatMap((value) => heldAs(value, domain, codes) ?? []))];
  if (input.kind === "boolean") return { missing, standing: [...missing, 0, 1], beside: () => [] };
  // Each threshold bounds many rows, and a float's neighbours are slow to find.
  const known = new Map<number, number[]>();
  const beside = (threshold: number): number[] => {
    const found = known.get(threshold) ?? around(threshold, domain).map((each) => heldAs(each, domain, codes) ?? each);
    known.set(threshold, found);
    return found;
  };
  const far = [-Infinity, Infinity, 0].map((end) => beside(end)[0]);
  const besideCodes = codes.flatMap((code) => beside(code).slice(1));
  const zero = typeof domain === "string" ? [-0] : [];
  const edges = input.kind === "timestamp" ? TIME_EDGES.flatMap((edge) => heldAs(edge, domain) ?? []) : [];
  return { missing, standing: [...far, ...missing, ...zero, ...besideCodes, ...edges], beside };
}

/** Turns a probe into a case, in which each of `words` is text, and the row has what that text means. */
export function caseMaker({ inputs }: Model, words: Words): (probe: readonly number[]) => Case {
  const worded = inputs.flatMap((input, at) =>
    input.kind === "category" ? { at, first: input.categories.length, missing: new Set(missingWords(input)) } : [],
  );
  return (probe) => {
    const spelled = worded.filter(({ at, first }) => probe[at] >= first);
    if (spelled.length === 0) return { row: probe };
    const row = [...probe];
    const texts: string[] = [];
    for (const { at, first, missing } of spelled) {
      texts[at] = words[at][probe[at] - first];
      row[at] = missing.has(texts[at]) ? Number.NaN : UNSEEN;
    }
    return { row, texts };
  };
}

/** Turns a row's number, and its text if it has one, into what a caller gives. `unseen` starts an unknown name. */
export function readerOf(input: Input, unseen = "unseen"): (value: number, text?: string) => Label | null {
  if (input.kind === "number") return (value) => (Number.isNaN(value) ? null : value);
  if (input.kind === "timestamp") return (value) => (isTime(value) ? new Date(1000 * value).toISOString() : null);
  if (input.kind === "boolean") return (value) => (Number.isNaN(value) ? null : ([false, true][value] ?? value));
  const missing = missingWords(input);
  let name = unseen;
  while (input.categories.includes(name) || missing.includes(name)) name += "?";
  return (value, text) => {
    if (Number.isNaN(value)) return text !== undefined && missing.includes(text) ? text : null;
    return value === UNSEEN ? (text ?? name) : input.categories[value];
  };
}
