import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadModel } from "../../src/workflow/files/model.ts";
import { generate } from "../../src/workflow/generate.ts";
import { buildSketch, runSketch } from "../support/arduino.mjs";
import { espalier, need, ROOT, scratch } from "../support/command.ts";
import { blocksIn } from "../support/pages.ts";

const PAGE = "examples/door/README.md";
const REPEATS = 3;
const path = (name) => join(ROOT, "examples/door", name);
const read = (name) => readFileSync(path(name), "utf8");
const MODEL = path("door/generated/door.json");
const [, SUMMARY, PREDICTED, PRINTED] = blocksIn(PAGE, "text");

const recording = (name) => read(`recordings/${name}.csv`);
const names = readdirSync(path("recordings")).flatMap((name) => name.match(/.*(?=\.csv$)/) ?? []);
const samplesOf = (text) =>
  text
    .trimEnd()
    .split("\n")
    .slice(2)
    .map((line) => line.split(",").slice(1, 7));

/** One recording under an unbroken clock, so that windows span the changes of label. */
function joined(parts) {
  const lines = parts
    .map(recording)
    .flatMap(samplesOf)
    .map((sample, at) => `${20 * at},${sample}\n`);
  return `#\n${recording("open1").split("\n")[1]}\n${lines.join("")}`;
}

const recordings = [...names.map(recording), joined(names.toSorted((a, b) => a.at(-1) - b.at(-1)))];

/** What `espalier predict` answers, and beside each answer the last label that came `REPEATS` times in a row. */
function predict(text) {
  const { stdout, stderr, status } = espalier(scratch({ "door.csv": text }), ["predict", MODEL, "door.csv"]);
  expect(status, stderr).toBe(0);
  const rows = stdout
    .trimEnd()
    .split("\n")
    .slice(1)
    .map((line) => line.split(","));
  let settled = "";
  return rows.map(([row, answer], at) => {
    if (rows.slice(Math.max(0, at + 1 - REPEATS), at).every(([, earlier]) => earlier === answer)) settled = answer;
    return { row, answer, settled };
  });
}

let answers = null;
const expected = () => (answers ??= recordings.map(predict));

test.for([
  ["c", "door.h"],
  ["es5", "door.es5.js"],
])("the %s file is what the model generates", async ([format, file]) => {
  const [{ text }] = await generate(await loadModel(MODEL), { format, name: "door" });
  expect(read(`door/generated/${file}`)).toBe(text);
});

test("the walk-through shows what train and predict print", () => {
  const [command] = blocksIn(PAGE, "sh")[0].match(/(?<=^espalier ).*?(?= --out)/m);
  const { stdout } = espalier(path("."), command.replaceAll("'", ""));
  expect(stdout.split("\n")).toEqual(expect.arrayContaining(SUMMARY.trimEnd().split("\n")));
  expect(espalier(path("."), ["predict", MODEL, "recordings/close3.csv"]).stdout).toBe(PREDICTED);
});

test("the sketch answers as predict does, with Arduino's core on an emulated Uno", (context) => {
  need(context, "arduino-builder");
  // The serial port runs at its real rate, at which all the recordings would take too long.
  const sent = [recording("close3"), joined(["open2", "still1", "close2"])];
  const windows = sent.flatMap(predict);
  const replies = runSketch(buildSketch(path("door/door.ino"), scratch()), sent.join(""), windows.length);
  expect(new Set(windows.map(({ settled }) => settled)).size).toBe(3);
  expect(windows.some(({ answer, settled }) => answer !== settled)).toBe(true);
  expect(replies).toEqual(
    windows.map(({ answer, settled }) => ({ line: `${answer} ${settled}`, lit: settled !== "still" })),
  );
});

describe.for(["duk", "mujs"])("in %s", (program) => {
  function run(context, text, change = "") {
    const calls = samplesOf(text).map((sample) => `onSample(${sample});\n`);
    const bundle = read("door/generated/door.es5.js") + read("monitor.js") + change + calls.join("");
    return execFileSync(need(context, program), ["bundle.js"], {
      cwd: scratch({ "bundle.js": bundle }),
      encoding: "utf8",
    });
  }
  const changes = (windows, key) =>
    windows
      .filter((window, at) => window[key] !== windows[at - 1]?.[key])
      .map((window) => `sample ${window.row} ${window[key]}\n`)
      .join("");

  test("the script prints each change in predict's answers, debounced or not", (context) => {
    for (const [at, text] of recordings.entries()) {
      expect(run(context, text)).toBe(changes(expected()[at], "settled"));
      expect(run(context, text, "stream = createStream();\n")).toBe(changes(expected()[at], "answer"));
    }
  });

  test("the script prints what the walk-through shows", (context) => {
    expect(run(context, joined(["still1", "open1", "still2", "close1", "still3"]))).toBe(PRINTED);
  });
});
