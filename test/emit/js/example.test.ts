import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { getQuickJS } from "quickjs-emscripten";
import { expect, test } from "vitest";
import { loadModel } from "../../../src/workflow/files/model.ts";
import { generate } from "../../../src/workflow/generate.ts";
import { need, ROOT, scratch } from "../../support/command.ts";

const path = (name) => join(ROOT, "examples/embedded-js", name);
const [predictor, station] = ["generated/weather.es5.js", "station.js"].map((name) => readFileSync(path(name), "utf8"));
const PRINTED = "day 1 sun\nday 2 rain\nday 3 snow\nday 4 rain\n";

test("the example's script is what its model generates", async () => {
  const [{ text }] = await generate(await loadModel(path("generated/weather.json")), {
    format: "es5",
    name: "weather",
  });
  expect(predictor).toBe(text);
});

test.for(["duk", "mujs"])("the example runs in %s", async (program, context) => {
  const folder = scratch({ "bundle.js": predictor + station });
  expect(execFileSync(need(context, program), ["bundle.js"], { cwd: folder, encoding: "utf8" })).toBe(PRINTED);
});

test("the example runs in QuickJS", async () => {
  const print = 'var printed = ""; function print(...words) { printed += words.join(" ") + "\\n"; }';
  expect((await getQuickJS()).evalCode(`${print}${predictor}${station}printed`)).toBe(PRINTED);
});
