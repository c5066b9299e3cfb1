// The ES5 program that feeds rows to a predictor in any JavaScript engine.

import { textLiteral } from "../../emit/js/literals.ts";
import type { Model } from "../../model/model.ts";
import { NO_ANSWER } from "../compare.ts";
import { packRows } from "../packed-rows.ts";
import type { Case } from "../readings.ts";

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
