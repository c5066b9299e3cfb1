// diff against `predict`, on cells as a table has them.

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  diff,
  differenceMarkdown,
  differenceText,
  predict,
  tableFromColumns,
  writeOutputs,
} from "../../../src/index.ts";
import { inputsRead } from "../../../src/model/features.ts";
import { simplify } from "../../../src/model/simplify.ts";
import { scratch } from "../../support/command.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature, oneOf, seeded } from "../../support/models.ts";

const LABELS = ["a", "b"];
const [A, B] = [leaf(0), leaf(1)];
const CELLS = {
  t: ["-999", "-5", "0", "1", "2", "3", "99", "100", ""],
  u: ["-999", "0", "2", "99", ""],
  gear: ["1", "2", "x", "none", "new", ""],
  open: ["true", "false", ""],
};
const rows = Object.entries(CELLS).reduce(
  (made, [name, cells]) => made.flatMap((row) => cells.map((cell) => ({ ...row, [name]: cell }))),
  [{}],
);
const data = tableFromColumns(
  Object.fromEntries(Object.keys(CELLS).map((name) => [name, rows.map((row) => row[name])])),
);

function drawModel(seed) {
  const random = seeded(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const some = (items) => items.filter(() => random() < 0.5);
  const none = random() < 0.5;
  const gears = [pick(["1", "1.0"]), ...some([pick(["2", "2.0"]), "x", ...(none ? [] : ["none"])])];
  const inputs = [
    { ...numberFeature("t"), missingCodes: some(["-999", "2", "99"]) },
    { ...numberFeature("u"), missingCodes: some(["-999", "99"]) },
    { ...categoryFeature("gear", gears), missingCodes: none ? ["none"] : [] },
    {
      kind: "boolean",
      name: "open",
      spellings: pick([
        ["False", "True"],
        ["FALSE", "TRUE"],
      ]),
      nullable: true,
    },
  ];
  const side = () => pick(["left", "right"]);
  const grow = (depth) => {
    if (depth === 0) return pick([A, B]);
    const feature = pick([0, 0, 1, 2, 3]);
    const [left, right] = [grow(depth - 1), grow(depth - 1)];
    if (feature < 2) return atMost(feature, pick([-500, 0, 2, 2.5, 99, Infinity]), left, right, side());
    return oneOf(feature, some(feature === 2 ? [...gears.keys()] : [0, 1]), left, right, side(), side());
  };
  return modelOf(inputs, LABELS, [grow(3)]);
}

const meaning = (word) => word.replace(/\.0$/, "");

/** Whether a cell meets a condition, given the inputs of the models that read its column. */
function passes(condition, cell, readers) {
  if (cell === "" || readers.every(({ missingCodes = [] }) => missingCodes.includes(cell))) return condition.missing;
  const { kind, values, including = [], excluding = [], above = -Infinity, atMost = Infinity } = condition;
  if (kind === "missing") return false;
  if (kind === "values") return values.includes(+cell);
  if (kind === "number")
    return including.includes(+cell) || (+cell > above && +cell <= atMost && !excluding.includes(+cell));
  const known = readers.some(({ categories = [cell], missingCodes = [] }) =>
    [...categories.map(meaning), ...missingCodes].includes(cell),
  );
  return known ? condition.categories.map(meaning).includes(cell) !== condition.except : condition.unseen;
}

test("whatever the codes and spellings, one rule covers each row that predict changes, and none the others", async () => {
  let changed = 0;
  for (let seed = 0; seed < 120; seed++) {
    const models = [drawModel(seed), drawModel(seed + 500)];
    const [was, now] = models.map((model) => predict(model, data).predictions);
    const read = models.flatMap((model) => inputsRead(simplify(model, false)).map((index) => model.inputs[index]));
    const { changes, changedRows } = await diff(models[0], models[1], { data });
    const counts = changes.map(() => 0);
    for (const [at, row] of rows.entries()) {
      const met = changes.filter(({ conditions }) =>
        conditions.every((each) =>
          passes(
            each,
            row[each.column],
            read.filter(({ name }) => name === each.column),
          ),
        ),
      );
      const wanted = was[at] === now[at] ? "" : `${was[at]}${now[at]}`;
      if (met.map(({ from, to }) => from + to).join() !== wanted) expect.fail(JSON.stringify({ seed, row, met }));
      if (wanted) counts[changes.indexOf(met[0])]++;
    }
    expect(changes.map((change) => change.rows)).toEqual(counts);
    expect(changedRows).toBe(was.filter((label, at) => label !== now[at]).length);
    changed += changedRows;
  }
  expect(changed).toBeGreaterThan(10_000);
});

async function moduleOf(model, options = {}, name = "m.mjs") {
  const path = join(scratch(), name);
  await writeOutputs(model, [path], options);
  return path;
}

test("a model with booleans and codes is equivalent to its module", async () => {
  for (let seed = 0; seed < 32; seed++) {
    const model = { ...drawModel(seed), ...(seed & 8 && { labels: [false, true] }) };
    const path = await moduleOf(
      model,
      { input: seed & 4 ? "array" : "object" },
      ["m.ts", "m.mjs", "m.cjs", "m.es5.js"][seed % 4],
    );
    expect(await diff(model, path, { data }), `${seed}`).toMatchObject({
      equivalent: true,
      interface: [],
      changedRows: 0,
    });
  }
});

const textsOf = ({ interface: changes }) => changes.map(({ text }) => text);

describe("missing codes", () => {
  const coded = (missingCodes, root = atMost(0, 5, A, B), ensemble?) =>
    modelOf([{ ...numberFeature("t"), missingCodes }], LABELS, [root], ensemble);

  test("a code that changes an answer is a rule", async () => {
    expect(differenceText(await diff(coded([]), coded(["-999"])))).toBe(
      "The interface changes:\n  column t now takes -999 for missing\n\n1 rule changes its prediction.\n\n  t is -999: a -> b",
    );
  });

  test("a code that goes the way of its number changes nothing", async () => {
    expect((await diff(coded([]), coded(["999"]))).equivalent).toBe(true);
    expect(await diff(coded(["-999"]), coded(["-999.0"]))).toMatchObject({ equivalent: true, interface: [] });
  });

  test("a rule says where a code parts from its bounds", async () => {
    const { changes } = await diff(coded(["-999"]), coded([], atMost(0, 5, B, A)));
    expect(changes.map(({ rule }) => rule)).toEqual(["t <= 5 and t is not -999", "t > 5 (t may be missing)"]);
    const other = await diff(coded(["-999"]), coded([], atMost(0, 5, A, atMost(0, 9, B, A))));
    expect(other.changes.map(({ rule }) => rule)).toEqual(["(t > 9 or t is -999) (t may be missing)"]);
  });

  test("a word that one model refuses is a difference, and one that a module is never given is not", async () => {
    expect(await diff(coded(["none"]), coded([]))).toMatchObject({ equivalent: false, changes: [] });
    const words = tableFromColumns({ t: ["1", "none"] });
    expect((await diff(coded(["none"]), await moduleOf(coded(["none"])), { data: words })).equivalent).toBe(true);
  });

  test("ensembles with the same trees and other codes are not equivalent", async () => {
    const vote = { combine: "vote", arithmetic: "fixed", base: [0, 0], multiplier: 1, divisor: 1, link: "identity" };
    const [before, after] = [[], ["-999"]].map((codes) => coded(codes, undefined, vote));
    await expect(diff(before, after)).rejects.toThrow("--data");
    expect(await diff(before, after, { data })).toMatchObject({ equivalent: false, changedRows: rows.length / 9 });
  });
});

describe("spellings", () => {
  const gear = (categories, labels = LABELS) =>
    modelOf([categoryFeature("gear", categories)], labels, [oneOf(0, [0], A, B)]);

  test("a respelled category matters only between modules, which compare text", async () => {
    const models = [gear(["1.0", "x"]), gear(["1", "x"])];
    expect(await diff(models[0], models[1], { data })).toMatchObject({
      equivalent: true,
      interface: [],
      changedRows: 0,
    });
    const result = await diff(await moduleOf(models[0]), await moduleOf(models[1]));
    expect(result).toMatchObject({ equivalent: false, changes: [] });
    expect(textsOf(result)).toEqual(['column gear now spells "1.0" as "1"']);
  });

  test("two spellings that a model tells apart stay apart", async () => {
    const model = gear(["1", "1.0"]);
    expect((await diff(model, await moduleOf(model))).equivalent).toBe(true);
    expect((await diff(model, gear(["1"]))).changes.map(({ rule }) => rule)).toEqual(['gear is "1.0"']);
  });

  test("a respelled or retyped label is a change of interface, and of no rule", async () => {
    const before = gear(["x"], ["False", "True"]);
    const [shouted, typed] = [
      await diff(before, gear(["x"], ["False", "TRUE"])),
      await diff(before, gear(["x"], [false, true])),
    ];
    for (const result of [shouted, typed]) expect(result).toMatchObject({ equivalent: false, changes: [] });
    expect([shouted, typed].flatMap(textsOf)).toEqual([
      "label True is now spelled TRUE",
      "labels are now booleans, not text",
    ]);
  });

  test("a column of 0 and 1 that turns into booleans changes only the interface", async () => {
    const before = modelOf([numberFeature("open")], LABELS, [atMost(0, 0.5, A, B)]);
    const after = modelOf([{ kind: "boolean", name: "open", spellings: ["true"] }], LABELS, [oneOf(0, [0], A, B)]);
    const result = await diff(before, after);
    expect(result).toMatchObject({ equivalent: false, changes: [] });
    expect(textsOf(result)).toEqual(["column open now holds booleans, not numbers"]);
  });
});

describe("what modules take and export", () => {
  const inputs = [numberFeature("t"), numberFeature("u")];
  const sure = (share) => modelOf(inputs, LABELS, [atMost(0, 2, leaf(0, [share, 1 - share]), B)]);

  test("columns that swap places matter to an array", async () => {
    const models = [sure(1), modelOf(inputs.toReversed(), LABELS, [atMost(1, 2, A, B)])];
    const [arrays, objects] = await Promise.all(
      ["array", "object"].map((input) => Promise.all(models.map((model) => moduleOf(model, { input })))),
    );
    expect(await diff(...arrays)).toMatchObject({
      equivalent: false,
      failed: true,
      interface: [{ kind: "column-order" }],
    });
    expect(await diff(...objects)).toMatchObject({ equivalent: true, interface: [] });
    expect(await diff(arrays[0], objects[0])).toMatchObject({ equivalent: false, interface: [{ kind: "input-form" }] });
  });

  test("probabilities count when both sides export them", async () => {
    const [before, after] = await Promise.all(
      [0.75, 0.5].map((share) => moduleOf(sure(share), { probabilities: true })),
    );
    const result = await diff(before, after, { data: tableFromColumns({ t: [1, 2, 3] }) });
    expect(result).toMatchObject({
      equivalent: false,
      failed: true,
      changedRows: 0,
      probabilities: { changedRows: 2 },
    });
    expect(differenceText(result)).toContain(
      "under 1 rule, for 2 rows.\n\n  t <= 2: a 0.75, b 0.25 -> a 0.5, b 0.5  [2 rows]",
    );
    expect(differenceMarkdown(result)).toContain("| `t <= 2` | `a 0.75, b 0.25` | `a 0.5, b 0.5` | 2 |");
    expect((await diff(before, before)).equivalent).toBe(true);
    expect(await diff(before, await moduleOf(sure(0.5)))).toMatchObject({
      equivalent: true,
      interface: [{ kind: "probabilities" }],
    });
  });

  test("ensembles whose labels agree and whose probabilities are scaled apart are not equivalent", async () => {
    const margin = {
      combine: "sum",
      arithmetic: "fixed",
      base: [0],
      multiplier: 1,
      link: "sigmoid",
      threshold: { label: 1, above: 0 },
    };
    const [before, after] = await Promise.all(
      [10, 20].map((divisor) =>
        moduleOf(modelOf(inputs, LABELS, [atMost(0, 2, leaf(-5), leaf(5))], { ...margin, divisor }), {
          probabilities: true,
        }),
      ),
    );
    expect((await diff(before, before)).equivalent).toBe(true);
    await expect(diff(before, after)).rejects.toThrow("--data");
    expect(await diff(before, after, { data })).toMatchObject({
      equivalent: false,
      probabilities: { changedRows: rows.length },
    });
  });
});
