// Rows go to compiled code as the little-endian bytes of its own input types, and answers come back alike.

import type { Field } from "../emit/c/api.ts";
import { type Scalar, TYPES } from "../emit/program/scalars.ts";
import { type Row, UNSEEN } from "../model/model.ts";
import { NO_ANSWER, type TargetPredictions } from "./compare.ts";
import type { Case } from "./readings.ts";
import { recordingsIn } from "./stream/reference.ts";

export interface WireField extends Pick<Field, "type" | "members" | "sentinel"> {
  /** For a boolean that is declared as a category: the codes of false and of true. */
  readonly places?: readonly number[];
}

/** All that the bytes depend on, so that any typed language can take and give them. */
export interface Wire {
  readonly api: { readonly fields: readonly WireField[]; readonly labels: readonly { readonly value: number }[] };
  readonly probabilities: boolean;
  /** The type of a regressor's value. */
  readonly real?: Scalar;
}

/** How cases reach compiled code. `serve` is the source of a function that is called `count` times. */
export interface Protocol {
  readonly serve: string;
  encode(cases: readonly Case[]): { count: number; bytes: Buffer };
  decode(cases: readonly Case[], bytes: Buffer): TargetPredictions;
}

/** What a caller stores in an input for a reading. It is NaN only for a float that is missing. */
export function storedValue({ members, sentinel, places }: WireField, reading: number): number {
  if (members && reading === UNSEEN) return members.length - 2;
  if (!Number.isNaN(reading)) return places?.[reading] ?? reading;
  return members ? members.length - 1 : (sentinel ?? reading);
}

interface Sending {
  readonly index: number;
  readonly again: boolean;
}

/** The rows to send. One with a gap goes twice, the second time with the sign bit of each NaN set. */
function sendings(rows: readonly Row[]): Sending[] {
  const sent: Sending[] = [];
  rows.forEach((row, index) => {
    sent.push({ index, again: false });
    let feature = 0;
    while (feature < row.length && !Number.isNaN(row[feature])) feature++;
    if (feature < row.length) sent.push({ index, again: true });
  });
  return sent;
}

/** `double` is how many bytes the compiler gives that type. */
export function encodeRows(wire: Wire, rows: readonly Row[], double = 8): { count: number; bytes: Buffer } {
  const sent = sendings(rows);
  return { count: sent.length, bytes: encodeSendings(wire, rows, sent, double) };
}

function encodeSendings({ api }: Wire, rows: readonly Row[], sent: readonly Sending[], double = 8): Buffer {
  // The fields were made by spreading: see "Hot loops" in docs/architecture.md.
  const fields = api.fields.map(({ type, members, sentinel, places }) => ({ type, members, sentinel, places }));
  const widths = fields.map(({ type }) => (type === TYPES.f64 ? double : type.bytes));
  const bytes = Buffer.alloc(sent.length * widths.reduce((sum, width) => sum + width, 0));
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = 0;
  for (const { index, again } of sent) {
    const row = rows[index];
    for (let feature = 0; feature < widths.length; at += widths[feature++]) {
      const input = fields[feature];
      const { range } = input.type;
      const width = widths[feature];
      // A float that holds a category's code may say that it is missing in either way.
      const value = again && !range && Number.isNaN(row[feature]) ? Number.NaN : storedValue(input, row[feature]);
      if (range && width === 8) bytes.writeBigInt64LE(BigInt(value), at);
      else if (range?.[0] === 0) bytes.writeUIntLE(value, at, width);
      else if (range) bytes.writeIntLE(value, at, width);
      else if (width === 4) view.setFloat32(at, value, true);
      else view.setFloat64(at, value, true);
      if (!range && Number.isNaN(value)) bytes[at + width - 1] = again ? 0xff : 0x7f;
    }
  }
  return bytes;
}

/** An answer's size, and the function that reads one as a value or as a label's place. */
function answerReader({ api, real }: Wire, bytes: Buffer, double = 8): { width: number; answerAt(at: number): number } {
  const width = real === TYPES.f64 ? double : (real?.bytes ?? 8);
  const places = new Map(api.labels.map(({ value }, place) => [value, place]));
  const answerAt = (at: number): number => {
    if (!real) return places.get(Number(bytes.readBigInt64LE(at))) ?? Number.NaN;
    return width === 8 ? bytes.readDoubleLE(at) : bytes.readFloatLE(at);
  };
  return { width, answerAt };
}

/** The answers to `encodeRows`. A row's is NaN if its two sendings got different ones. */
export function decodeAnswers(wire: Wire, rows: readonly Row[], bytes: Buffer, double = 8): TargetPredictions {
  const { api } = wire;
  const classes = wire.probabilities ? api.labels.length : 0;
  const { width, answerAt } = answerReader(wire, bytes, double);
  const size = width + 4 * classes;
  const values = new Float64Array(rows.length);
  const shares = new Float64Array(rows.length * classes);
  sendings(rows).forEach(({ index, again }, sending) => {
    const at = sending * size;
    if (again && bytes.compare(bytes, at - size, at, at, at + size) !== 0) values[index] = Number.NaN;
    if (again) return;
    values[index] = answerAt(at);
    for (let label = 0; label < classes; label++)
      shares[index * classes + label] = bytes.readFloatLE(at + width + 4 * label);
  });
  return { values, probabilities: classes > 0 ? shares : undefined, floats: width === 4 };
}

/** Each recording as its length, its repeats and its samples. In every other sample, a NaN has its sign bit set. */
export function encodeRecordings(wire: Wire, samples: readonly Case[]): { count: number; bytes: Buffer } {
  const parts = recordingsIn(samples).map(({ start, end }) => {
    const rows = samples.slice(start, end).map(({ row }) => row);
    const sent = rows.map((_, index) => ({ index, again: index % 2 === 1 }));
    const heading = Buffer.from(Uint32Array.of(rows.length, samples[start].repeats ?? 1).buffer);
    return Buffer.concat([heading, encodeSendings(wire, rows, sent)]);
  });
  return { count: parts.length, bytes: Buffer.concat(parts) };
}

export function decodeSamples(wire: Wire, samples: readonly Case[], bytes: Buffer): TargetPredictions {
  const { width, answerAt } = answerReader(wire, bytes);
  const values = new Float64Array(samples.length).map((_, sample) => {
    const at = sample * (1 + width);
    return bytes[at] ? answerAt(at + 1) : NO_ANSWER;
  });
  return { values, floats: width === 4 };
}
