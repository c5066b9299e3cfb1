import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { predictRow } from "../../src/model/evaluate.ts";
import { loadModel } from "../../src/workflow/files/model.ts";
import { generate } from "../../src/workflow/generate.ts";
import { buildFirmware, runFirmware } from "../support/chips.mjs";
import { need, ROOT, scratch } from "../support/command.ts";

const sketch = join(ROOT, "examples/arduino/weather");
const model = await loadModel(join(sketch, "generated/weather.json"));

test("the sketch's header is what its model generates", async () => {
  const [{ text }] = await generate(model, { format: "c", name: "weather" });
  expect(readFileSync(join(sketch, "generated/weather.h"), "utf8")).toBe(text);
});

test("the sketch answers as the model does on an emulated ATmega328P", (context) => {
  need(context, "avr-g++");
  const lines = readFileSync(join(ROOT, "examples/weather/weather.csv"), "utf8").split("\n").slice(1, 101);
  const days = lines.map((line) => line.split(",").slice(1, 5));
  const flags = ["-Wall", "-Wextra", "-Werror", `-I${sketch}`, `-I${join(ROOT, "test/examples/fixtures")}`];
  const source = '#include <Arduino.h>\n#include "weather.ino"\n';
  const firmware = buildFirmware("atmega328p", scratch(), source, { cpp: true, flags });
  const { output } = runFirmware(firmware, Buffer.from(days.map((day) => `${day.join(" ")}\n`).join("")));
  const expected = days.map((day) => model.labels[predictRow(model, day.map(Number))]);
  expect(new Set(expected).size).toBeGreaterThan(1);
  expect(output.toString().trimEnd().split("\r\n")).toEqual(expected);
});
