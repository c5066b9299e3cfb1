import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readTable, train, verify, writeOutputs } from "../../src/index.ts";
import { predictRow } from "../../src/model/evaluate.ts";
import { loadModel } from "../../src/workflow/files/model.ts";
import { generate } from "../../src/workflow/generate.ts";
import { buildSketch, runSketch } from "../support/arduino.mjs";
import { need, ROOT, scratch } from "../support/command.ts";

const sketch = join(ROOT, "examples/arduino/weather");
const model = await loadModel(join(sketch, "generated/weather.json"));

test("the sketch's header is what its model generates", async () => {
  const [{ text }] = await generate(model, { format: "c", name: "weather" });
  expect(readFileSync(join(sketch, "generated/weather.h"), "utf8")).toBe(text);
});

test("the sketch answers as the model does, with Arduino's core on an emulated Uno", (context) => {
  need(context, "arduino-builder");
  const lines = readFileSync(join(ROOT, "examples/weather/weather.csv"), "utf8").split("\n").slice(1, 31);
  const days = lines.map((line) => line.split(",").slice(1, 5));
  const image = buildSketch(join(sketch, "weather.ino"), scratch());
  const expected = days.map((day) => model.labels[predictRow(model, day.map(Number))]);
  expect(new Set(expected).size).toBeGreaterThan(1);
  expect(runSketch(image, days.map((day) => `${day.join(" ")}\n`).join(""), days.length)).toEqual(
    expected.map((line) => ({ line, lit: line === "rain" })),
  );
});

const SELF_TEST = `#include "m.h"
#include "vectors.h"

void setup() { Serial.begin(9600); }

void loop() {
  if (Serial.read() == '\\n') Serial.println(m_self_test());
}
`;

test("vectors for an atmega328p fit an Uno and pass there", async (context) => {
  need(context, "arduino-builder");
  const data = await readTable(join(ROOT, "examples/weather/weather.csv"));
  const large = await train(data, {
    target: "weather",
    ignore: ["date"],
    maxLeaves: 100,
    prune: "none",
    effort: 0,
    test: "none",
  });
  const cwd = scratch({ "m.ino": SELF_TEST });
  await writeOutputs(large, join(cwd, "m.h"));
  const { vectors } = await verify(large, join(cwd, "m.h"), {
    data,
    chip: "atmega328p",
    vectors: join(cwd, "vectors.h"),
  });
  expect(vectors.rows).toBe(Math.floor(32_256 / 2 / 18));
  expect(runSketch(buildSketch(join(cwd, "m.ino"), scratch()), "\n", 1)).toMatchObject([{ line: "0" }]);
});
