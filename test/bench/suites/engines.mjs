// The size and speed of the same models in each small JavaScript engine, and in a sketch on an Uno.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generate, readTable, train } from "../../../dist/index.js";
import { buildSketch, runSketch } from "../../support/arduino.mjs";
import { SCRATCH, show } from "../harness.mjs";
import { nanoseconds } from "./javascript.mjs";

const MODELS = {
  "tree, 100 leaves": { maxLeaves: 100, prune: "none", effort: 0 },
  "forest, 10 trees of 64 leaves": { ensemble: "forest", trees: 10, maxLeaves: 64 },
};
const PROGRAMS = { Duktape: "duk", MuJS: "mujs", XS: "xsnap" };
const ROWS_ON_AN_UNO = 32;

/** What Duktape's heap holds for the list of shares. */
const SHARES_BYTES = `
var list = this.model_shares, info = Duktape.info(list);
print(info.hbytes + info.pbytes + (list.byteLength || 0));`;

function sharesBytes(code) {
  writeFileSync(join(SCRATCH, "heap.js"), code + SHARES_BYTES);
  return Number(execFileSync("duk", [join(SCRATCH, "heap.js")]));
}

function onUno(header, rows) {
  const sketch = (answer) => `${header}
float rows[][${rows[0].length}] = {${rows.map((row) => `{${row}}`)}};
volatile int answer;
void setup() {
  Serial.begin(115200);
  const unsigned long start = micros();
  for (float *row : rows) {
    __asm__ volatile("" : : "r"(row) : "memory");
    answer = ${answer};
  }
  Serial.println(micros() - start);
}
void loop() {}
`;
  const [empty, full] = ["0", "model_predict(row)"].map((answer) => {
    const [source, build] = ["sketch", "build"].map((name) => mkdtempSync(join(SCRATCH, name)));
    writeFileSync(join(source, "code.h"), sketch(answer));
    writeFileSync(join(source, "timed.ino"), '#include "code.h"\n');
    const image = buildSketch(join(source, "timed.ino"), build);
    return { bytes: image.length, time: Number(runSketch(image, "", 1)[0].line) };
  });
  return { bytes: full.bytes - empty.bytes, microseconds: (full.time - empty.time) / rows.length };
}

export async function run({ tables }) {
  const table = tables.find(({ name }) => name === "phoneme");
  if (!table) return;
  const [names, ...lines] = readFileSync(table.path, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  const rows = lines.slice(0, 1000).map((cells) => cells.slice(0, -1).map(Number));
  const data = await readTable(table.path);
  const [scripts, sketches] = [[], []];
  for (const [title, options] of Object.entries(MODELS)) {
    const model = await train(data, { target: names.at(-1), task: "classification", test: "none", ...options });
    const code = async (given) => (await generate(model, { name: "model", input: "array", ...given }))[0].text;
    for (const optimize of ["speed", "size"]) {
      const text = await code({ format: "es5", optimize });
      const times = Object.entries(PROGRAMS).map(([engine, program]) => [
        engine,
        nanoseconds(program, text, "predict", rows),
      ]);
      scripts.push({ model: title, optimize, bytes: text.length, ...Object.fromEntries(times) });
      sketches.push({
        model: title,
        optimize,
        ...onUno(await code({ format: "c", optimize }), rows.slice(0, ROWS_ON_AN_UNO)),
      });
    }
    if (!model.ensemble) continue;
    const typed = await code({ format: "es5" });
    const lists = Object.entries({ typed, plain: typed.replace(/typeof \w+Array === "function" \?/, "false ?") });
    show(
      "The forest's shares",
      lists.map(([list, text]) => ({
        list,
        "Duktape bytes": sharesBytes(text),
        "Duktape ns": nanoseconds("duk", text, "predict", rows),
        "XS ns": nanoseconds("xsnap", text, "predict", rows),
      })),
    );
  }
  show("ES5: nanoseconds a row", scripts);
  show("A sketch on an Uno: flash, and microseconds a row", sketches);
}
