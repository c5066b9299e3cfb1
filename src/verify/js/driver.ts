// The ES5 program that feeds rows to a predictor in any JavaScript engine, and the reader of what it prints.
// Small engines misread and misprint long decimals, so a double crosses as short whole numbers:
// (high * 2^26 + low) * 2^exponent.

import { textLiteral } from "../../emit/js/literals.ts";
import type { BatchPredictions } from "../../model/batch.ts";
import { spellingPlaces } from "../../model/features.ts";
import type { Input, Label, Model } from "../../model/model.ts";
import { canonical, PANDAS_MISSING } from "../../spelling.ts";
import { NO_ANSWER } from "../compare.ts";
import { RunFailure } from "../programs.ts";
import { type Case, readerOf } from "../readings.ts";

const DRIVER = `function (predictor, print, job) {
  var powers = { 0: 1 }, lines = [], stream, i, j;
  for (i = 1; i <= 1074; i++) {
    powers[i] = powers[i - 1] * 2;
    powers[-i] = powers[1 - i] / 2;
  }
  function decode(parts) {
    return parts[0] * (parts[1] * 67108864 + parts[2]) * powers[parts[3]];
  }
  function encode(x) {
    if (typeof x !== "number" || !isFinite(x)) return typeof x === "number" ? x + " 0 0" : "NaN 0 0";
    for (var exponent = 0; x !== Math.floor(x); exponent -= 16) x *= 65536;
    for (; Math.abs(x) / 67108864 > 4398046511104; exponent++) x /= 2;
    return (x - (x % 67108864)) / 67108864 + " " + (x % 67108864) + " " + exponent;
  }
  function floatsOf(list) {
    var floats = new Float32Array(job.names.length);
    for (var at = 0; at < floats.length; at++) floats[at] = list[at] === null ? NaN : list[at];
    return floats;
  }
  var readings = job.readings.map(function (each) {
    return Array.isArray(each) ? decode(each) : each.time ? new Date(decode(each.time)) : each;
  });
  var input = predictor.features ? [] : {};
  var order = job.labels.map(function (label) {
    return (predictor.labels || []).indexOf(label);
  });
  for (i = 0; i < job.rows.length; i++) {
    var changes = JSON.parse("[" + job.rows[i] + "]");
    for (j = 1; j < changes.length; j += 2) {
      var key = predictor.features ? changes[j] : job.names[changes[j]];
      var value = changes[j + 1] < 0 ? [job.text ? "" : NaN, null, undefined][i % 4] : readings[changes[j + 1]];
      if (changes[j + 1] < 0 && i % 4 === 3) delete input[key];
      else if (key !== "__proto__") input[key] = value;
      else Object.defineProperty(input, key, { value: value, enumerable: true, configurable: true, writable: true });
    }
    var given = changes[0] & 1 && predictor.features && typeof Float32Array === "function" ? floatsOf(input) : input;
    if (changes[0] > 1) stream = changes[0] > 3 ? predictor.createStream(changes[0] >> 1) : predictor.createStream();
    var answer = stream ? stream.push(given) : predictor.predict(given);
    var line = job.labels.length ? "0 " + job.labels.indexOf(answer) + " 0" : encode(answer);
    if (stream && answer === undefined) line = "${NO_ANSWER} 0 0";
    var shares = predictor.probabilities ? predictor.probabilities(given) : null;
    for (j = 0; shares && j < order.length; j++) line += " " + shares[order[j]];
    if (lines.push("=" + line) === 1000 || i === job.rows.length - 1) print(lines.splice(0, 1000).join("\\n"));
  }
}`;

const double = new DataView(new ArrayBuffer(8));

/** Sign, high part, low part and exponent. Infinity's bits give a product that overflows to it. */
function partsOf(x: number): number[] {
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
function packRows(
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

/** A statement that prints what `predictor`, an expression for the exports, answers. With `text`, it is given strings. */
export function driverScript(predictor: string, model: Model, cases: readonly Case[], text: boolean): string {
  const { inputs } = model.stream ?? model;
  const names = inputs.map(({ name }) => name);
  const job = JSON.stringify({ names, text, labels: model.labels, ...packRows(inputs, cases, text) });
  // MuJS's JSON.parse takes U+2028 for a line break, so the JSON itself must be ASCII.
  const ascii = job.replace(/[^ -~]+/g, (run) => textLiteral(run, "es5").slice(1, -1));
  const print = 'typeof print === "function" ? print : console.log';
  return `\n;(${DRIVER})(${predictor}, ${print}, JSON.parse(${JSON.stringify(ascii)}));\n`;
}

/** Reads what the driver printed. An answer that is none of the model's labels is -1, and one that is no number NaN. */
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
