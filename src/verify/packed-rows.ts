// Rows as the driver of an interpreter takes them, and the reader of what it prints. Small engines misread and misprint
// long decimals, so a double crosses as short whole numbers: (high * 2^26 + low) * 2^exponent.

import type { BatchPredictions } from "../model/batch.ts";
import { spellingPlaces } from "../model/features.ts";
import type { Input, Label, Model } from "../model/model.ts";
import { canonical, PANDAS_MISSING } from "../spelling.ts";
import { RunFailure } from "./programs.ts";
import { type Case, readerOf } from "./readings.ts";

const double = new DataView(new ArrayBuffer(8));

/** Sign, high part, low part and exponent. Infinity's bits give a product that overflows to it. */
export function partsOf(x: number): number[] {
  double.setFloat64(0, x);
  const bits = double.getBigUint64(0);
  const biased = Number((bits >> 52n) & 0x7ffn);
  const high = Number((bits >> 26n) & 0x3ffffffn) + (biased > 0 ? 1 << 26 : 0);
  return [bits >> 63n ? -1 : 1, high, Number(bits & 0x3ffffffn), Math.max(biased, 1) - 1075];
}

function numberOf(high: number, low: number, exponent: number): number {
  let x = high * (1 << 26) + low;
  for (let step = Math.abs(exponent); step > 0; step--) x *= exponent > 0 ? 2 : 0.5;
  return x;
}

/** A reading as a cell of the training table would spell it. */
function cellFor(input: Input, reading: Label | null): string | null {
  if (typeof reading === "number") {
    if (input.kind !== "number") return String(reading);
    const percent = input.unit === "%" && Number.isFinite(reading) ? "%" : "";
    return String(reading).replace(".", input.decimal ?? ".") + percent;
  }
  if (reading === null && input.kind === "category" && input.imported) {
    const spelled = input.categories.map(canonical);
    if (spelled.includes("")) return PANDAS_MISSING.find((word) => !spelled.includes(word)) ?? null;
  }
  if (typeof reading !== "boolean" || input.kind !== "boolean") return reading as string | null;
  return input.spellings[spellingPlaces(input)[Number(reading)]] ?? String(reading);
}

/** ISO text as an application may pass it, in turn: as it is, with a space, with a zone to ignore, and as a Date. */
function timeFor(iso: string, turn: number): string | Date {
  const clock = iso.slice(0, 19);
  return [iso, clock.replace("T", " "), `${clock}+05:30`][turn % 4] ?? new Date(iso);
}

/**
 * Each row as a number, and then what changed since the last: pairs of an input and a reading's index, or -1 for missing.
 * The number is 1 for a Float32Array or else 0, plus twice the repeats where a recording starts.
 */
export function packRows(
  inputs: readonly Input[],
  cases: readonly Case[],
  text: boolean,
): { readings: unknown[]; rows: string[] } {
  const readings: unknown[] = [];
  const known = new Map<Label | Date, number>();
  // Every object inherits this name, so as an unseen category it shows up a careless look-up.
  const readers = inputs.map((input) => readerOf(input, "constructor"));
  const packed = (reading: Label | Date): unknown =>
    typeof reading === "number"
      ? partsOf(reading)
      : reading instanceof Date
        ? { time: partsOf(reading.getTime()) }
        : reading;
  const indexOf = (reading: Label | Date | null): number => {
    if (reading === null) return -1;
    // A Map takes -0 for 0, and no reading is NaN here.
    const key = Object.is(reading, -0) ? Number.NaN : reading;
    if (!known.has(key)) known.set(key, readings.push(packed(reading)) - 1);
    return known.get(key) as number;
  };
  const last: (Label | null)[] = [];
  const rows = cases.map(({ row, texts, floats, sample, repeats = 1 }, index) => {
    const changes = [(floats ? 1 : 0) + (sample === 1 ? 2 * repeats : 0)];
    for (let at = 0; at < readers.length; at++) {
      const typed = readers[at](row[at], texts?.[at]);
      // A table does not keep the text of a blank cell, which for an imported model may be a category.
      const cell = inputs[at].imported ? texts?.[at] || undefined : texts?.[at];
      const reading = text ? (cell ?? cellFor(inputs[at], typed)) : typed;
      const timed = !text && inputs[at].kind === "timestamp" && typeof reading === "string";
      if (!Object.is(reading, last[at])) changes.push(at, indexOf(timed ? timeFor(reading, index) : reading));
      last[at] = reading;
    }
    return changes.join();
  });
  return { readings, rows };
}

/** Reads what a driver printed. An answer that is none of the model's labels is -1, and one that is no number NaN. */
export function readAnswers(output: string, model: Model, rows: number): BatchPredictions {
  const lines = output.split("\n").filter((line) => line.startsWith("="));
  if (lines.length !== rows) throw new RunFailure(`it answered ${lines.length} of ${rows} rows`);
  const classes = lines[0]?.split(" ").length > 3 ? model.labels.length : 0;
  const values = new Float64Array(rows);
  const probabilities = new Float64Array(rows * classes);
  for (let row = 0; row < rows; row++) {
    const words = lines[row].slice(1).split(" ");
    values[row] = numberOf(Number(words[0]), Number(words[1]), Number(words[2]));
    for (let label = 0; label < classes; label++) probabilities[row * classes + label] = Number(words[3 + label]);
  }
  return classes > 0 ? { values, probabilities } : { values };
}
