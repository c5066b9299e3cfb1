import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { firmware } from "../../../src/emit/firmware/json.ts";
import { reader } from "../../../src/emit/firmware/reader.ts";
import { need, scratch } from "../../support/command.ts";
import { withoutChecksum } from "../../support/firmware.ts";
import { optionsFor } from "../../support/headers.ts";
import { randomModel } from "../../support/models.ts";
import { randomSumCase } from "../../support/sums.ts";

test.for([
  ["a tree", randomModel(1, { kind: "classifier", leaves: 8 }), { probabilities: true }],
  ["a forest on one line", randomModel(2, { kind: "vote", leaves: 4, trees: 3 }), { optimize: "size" }],
  [
    "a sum of doubles",
    randomModel(3, { kind: "sum", arithmetic: "f64", leaves: 4, trees: 2 }),
    { declared: { type: "f64" } },
  ],
  ["sums and linear leaves", randomSumCase(0, { shape: "linear", leaves: 4 }).model, {}],
])("no flipped bit of %s loads as another model", ([, model, given], context) => {
  const options = optionsFor(model, given);
  const json = firmware.emit(model, options).code;
  const cwd = scratch({ "model.firmware.h": reader.emit(model, options).code, json, bare: withoutChecksum(json) });
  execFileSync(need(context, "gcc"), ["-O1", "-I.", join(import.meta.dirname, "flips.c"), "-o", "flips"], { cwd });
  const flips = (file) => execFileSync("./flips", [file], { cwd, encoding: "utf8" }).split(" ").map(Number);
  const [loaded, changed] = flips("json");
  // The texts that load include those whose mark is damaged, and which so seem to have no checksum.
  expect([loaded > 0, changed]).toEqual([true, 0]);
  expect(flips("bare")[1]).toBeGreaterThan(20);
});
