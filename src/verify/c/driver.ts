// Rows go to a header as the little-endian bytes of its own input types, and answers come back alike. A host and an
// emulated chip then differ only in how they define `get` and `put`.

import { access } from "../../emit/c/api.ts";
import { typeName } from "../../emit/c/syntax.ts";
import { block, type Code, code } from "../../emit/code.ts";
import { TYPES } from "../../emit/program/scalars.ts";
import { type Row, UNSEEN } from "../../model/model.ts";
import type { TargetPredictions } from "../compare.ts";
import type { Header, HeaderField } from "./header.ts";

type WireField = Pick<HeaderField, "type" | "members" | "sentinel" | "places">;

/** All that the bytes depend on, so that any typed language can take and give them. */
export interface Wire extends Pick<Header, "real" | "probabilities"> {
  readonly api: { readonly fields: readonly WireField[]; readonly labels: readonly { readonly value: number }[] };
}

/** A function `NAME_serve`, which takes one row by `get(to, bytes)` and gives its answer by `put(from, bytes)`. */
export function serveFunction({ api, real, probabilities }: Header): Code {
  const { prefix, inputType, fields, labels } = api;
  return block(code`static void ${prefix}_serve(void)`, [
    code`${inputType} input[${api.array ? Math.max(fields.length, 1) : 1}];`,
    ...fields.map((field) => code`get(&${access(field)}, sizeof ${access(field)});`),
    code`const ${typeName(real ?? TYPES.i64)} answer = ${prefix}_predict(input);`,
    "put(&answer, sizeof answer);",
    probabilities &&
      code`float shares[${labels.length}];\n${prefix}_probabilities(input, shares);\nput(shares, sizeof shares);`,
  ]);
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
export function encodeRows(header: Wire, rows: readonly Row[], double = 8): { count: number; bytes: Buffer } {
  const sent = sendings(rows);
  return { count: sent.length, bytes: encodeSendings(header, rows, sent, double) };
}

export function encodeSendings({ api }: Wire, rows: readonly Row[], sent: readonly Sending[], double = 8): Buffer {
  const widths = api.fields.map(({ type }) => (type === TYPES.f64 ? double : type.bytes));
  const bytes = Buffer.alloc(sent.length * widths.reduce((sum, width) => sum + width, 0));
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = 0;
  for (const { index, again } of sent) {
    const row = rows[index];
    for (let feature = 0; feature < widths.length; at += widths[feature++]) {
      const input = api.fields[feature];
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
export function answerReader(
  { api, real }: Wire,
  bytes: Buffer,
  double = 8,
): { width: number; answerAt(at: number): number } {
  const width = real === TYPES.f64 ? double : (real?.bytes ?? 8);
  const places = new Map(api.labels.map(({ value }, place) => [value, place]));
  const answerAt = (at: number): number => {
    if (!real) return places.get(Number(bytes.readBigInt64LE(at))) ?? Number.NaN;
    return width === 8 ? bytes.readDoubleLE(at) : bytes.readFloatLE(at);
  };
  return { width, answerAt };
}

/** The answers to `encodeRows`. A row's is NaN if its two sendings got different ones. */
export function decodeAnswers(header: Wire, rows: readonly Row[], bytes: Buffer, double = 8): TargetPredictions {
  const { api } = header;
  const classes = header.probabilities ? api.labels.length : 0;
  const { width, answerAt } = answerReader(header, bytes, double);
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
