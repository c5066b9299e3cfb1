import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withChecksum } from "../../../src/emit/firmware/checksum.ts";
import { firmware } from "../../../src/emit/firmware/json.ts";
import { reader } from "../../../src/emit/firmware/reader.ts";
import { withInputs } from "../../../src/model/features.ts";
import { sumFeature, sumUnits } from "../../../src/model/sums.ts";
import { renderOutputs } from "../../../src/workflow/generate.ts";
import { need, ROOT, scratch } from "../../support/command.ts";
import { optionsFor } from "../../support/headers.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature, oneOf } from "../../support/models.ts";

const features = [numberFeature("x"), categoryFeature("colour", ["blue", "red"])];
const labels = ["old", "new"];
const running = modelOf(features, labels, [leaf(0)]);
const root = atMost(0, 1, oneOf(1, [0], leaf(1), leaf(0)), leaf(0));
const update = modelOf(features, labels, [root]);
const terms = [{ name: "x", shift: 0, centre: 3, weight: 2 }];
const sum = sumFeature(terms, (name) => name === "x");
const summed = {
  ...modelOf(features, labels, [atMost(2, sumUnits(terms)(-6), leaf(1), leaf(0), "right")]),
  ...withInputs(features, [sum]),
};

const json = (model, given?) => firmware.emit(model, optionsFor(model, given)).code;
const edited = (change) => JSON.stringify({ ...JSON.parse(json(update)), ...change });
const withSplitWord = (at, word) => edited({ splits: JSON.parse(json(update)).splits.with(at, word) });
const ensemble = (arithmetic) => ({
  combine: "vote",
  arithmetic,
  base: [0, 0],
  multiplier: 1,
  divisor: 1,
  link: "identity",
});

/** What a device that runs the old model says after it is sent each text. */
function send(context, texts, header = reader.emit(running, optionsFor(running)).code, words = 40) {
  const files = { ...[json(running), ...texts], "model.firmware.h": header };
  const cwd = scratch(files);
  const flags = ["-std=c99", "-fsanitize=address,undefined", "-fno-sanitize-recover", "-I.", `-DWORDS=${words}`];
  execFileSync(need(context, "gcc"), [...flags, join(import.meta.dirname, "swap.c"), "-o", "swap"], { cwd });
  const paths = ["0", ...texts.map((_, at) => String(at + 1))];
  return execFileSync("./swap", paths, { cwd, encoding: "utf8" }).trim().split("\n").slice(1);
}

test("a model that is refused leaves the running one in place, even in the same buffer", (context) => {
  const whole = json(update).trimEnd();
  const refused = {
    truncated: Array.from(whole, (_, length) => whole.slice(0, length)),
    malformed: [
      "[]",
      `${whole}x`,
      whole.replace("[1,0]", "[1.0,0]"),
      whole.replace("[1,0]", "[01,0]"),
      edited({ combine: "mean" }),
    ],
    "wrong version": [edited({ version: 3 })],
    "wrong interface": [
      json({ ...update, labels: ["new", "old"] }),
      json({ ...update, ...withInputs(features.with(0, numberFeature("y"))) }),
      json({ ...update, ...withInputs(features.with(1, categoryFeature("colour", ["red", "blue"]))) }),
      json({ ...update, ...withInputs(features.with(1, categoryFeature("colour", ["blue", "r ed"]))) }),
      json(update, { declared: { type: "i16" } }),
      json(update, { probabilities: true }),
    ],
    "too large": [json(modelOf(features, labels, Array(9).fill(root), ensemble("fixed")))],
    cyclic: [withSplitWord(2, 0), withSplitWord(6, 0), withSplitWord(7, 1)],
    "out of range": [
      ...[4, -1].map((test) => withSplitWord(0, test)),
      ...[2, -3].map((child) => withSplitWord(3, child)),
      ...[1, -1].map((set) => withSplitWord(5, set)),
      ...[2147483648, -2147483649, 1e15].map((threshold) => withSplitWord(1, threshold)),
      ...[
        [2, 0],
        [0, 1],
        [-3, 0],
      ].map((trees) => edited({ trees })),
      ...[5, 39].map((words) => edited({ words })),
      edited({ leaves: [2, 0] }),
    ],
    damaged: [withSplitWord(1, 0), edited({ leaves: [0, 1] }), edited({ link: "square" })],
    "needs terms": [json(summed)],
    "needs floats": [json(modelOf(features, labels, [root], ensemble("f32")))],
  };
  const cases = Object.entries(refused).flatMap(([status, texts]) => texts.map((text) => ({ status, text })));
  const said = send(
    context,
    cases.map(({ text }) => text),
  );
  expect(said).toEqual(cases.map(({ status }) => `${status}: old`));
});

test("one image takes a tree or a forest, however the JSON is spaced", (context) => {
  const forest = modelOf(features, labels, [leaf(0), root, leaf(0)], ensemble("fixed"));
  const spaced = JSON.stringify(JSON.parse(json(update)), null, "\t").replaceAll("\n", "\r\n");
  expect(send(context, [json(update), json(forest), spaced])).toEqual(["ok: new", "ok: old", "ok: new"]);
});

test("the reader of a model trained with terms takes sums though it kept none, and checks them", async (context) => {
  const trained = { ...running, training: { rows: 1, settings: { terms: 3 }, ranges: [null, null], notices: [] } };
  const [{ text: header }] = await renderOutputs(trained, ["model.firmware.h"]);
  expect(header).toBe(reader.emit(summed, optionsFor(summed)).code);
  const changed = (change) => {
    const { format, version, interface: device, words: _, ...old } = JSON.parse(json(summed));
    const body = withChecksum({ ...old, pool: [], ...change });
    const words = Object.values(body).filter(Array.isArray).flat().length;
    return JSON.stringify({ format, version, interface: device, words, ...body });
  };
  const damaged = [
    ...[-1, 1, 2, 4].map((input) => ({ terms: [input, 0, 3, 2] })),
    ...[-101, 61].map((shift) => ({ terms: [0, shift, 3, 2] })),
    ...[-1, 1].map((sign) => ({ terms: [0, 0, sign * (2 ** 29 + 1), 2] })),
    ...[-8192, 8192].map((weight) => ({ terms: [0, 0, 3, weight] })),
    { terms: [] },
    { terms: [0, 0, 3, 2, 0] },
    { terms: [...Array(8).fill([1, 0, 3, 2]).flat(), 0, 0, 3, 2] },
    ...[-2, -2147483648].map((test) => ({ splits: [test, 0, -1, -2] })),
    ...[
      [1, 0, 0],
      [2, 0, 0],
      [0, 0],
    ].map((codes) => ({ codes })),
    { linear: [0, 0, 1, 0, 0, 1] },
  ].map(changed);
  expect(send(context, [...damaged, json(summed), changed({ codes: [0, 0, 0] }), json(update)], header, 60)).toEqual([
    ...damaged.map(() => "out of range: old"),
    ...["ok: new", "ok: old", "ok: new"],
  ]);
});

test("the released reader refuses a model with terms as another version", (context) => {
  const released = readFileSync(join(ROOT, "test/released/fixtures/860b80f/tree.firmware.h"), "utf8");
  const template = released.slice(0, released.indexOf("#ifndef ESPALIER_tree_FIRMWARE_H"));
  const header = template + reader.emit(running, optionsFor(running)).code;
  expect(send(context, [json(summed), json(update)], header)).toEqual(["wrong version: old", "ok: new"]);
});

test("the reader does not change when the rules do", () => {
  expect(reader.emit(update, optionsFor(update))).toEqual(reader.emit(running, optionsFor(running)));
});
