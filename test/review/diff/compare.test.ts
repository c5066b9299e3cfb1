import { describe, expect, test } from "vitest";
import { predictRow } from "../../../src/model/evaluate.ts";
import { withInputs } from "../../../src/model/features.ts";
import { compare } from "../../../src/review/diff/compare.ts";
import { differenceMarkdown, differenceText } from "../../../src/review/diff/wording.ts";
import { probeRows } from "../../../src/verify/probes.ts";
import {
  atMost,
  categoryFeature,
  leaf,
  modelOf,
  numberFeature,
  oneOf,
  randomModel,
  seeded,
} from "../../support/models.ts";

// Readings are records by column name, as a user has them, so that nothing here shares the code's numbering.
const encode = (feature, value) => {
  if (value === null || value === undefined) return Number.NaN;
  return feature.kind === "number" ? Number(value) : feature.categories.indexOf(value);
};

function answer(model, record) {
  const value = predictRow(
    model,
    model.features.map((feature) => encode(feature, record[feature.name])),
  );
  return model.labels[value] ?? value;
}

const sampleOf = (records, name?) => ({
  rows: records.length,
  target(known) {
    if (!name) return undefined;
    const truths = records.map((record) => record[name]);
    const labels = known.length > 0 ? [...known, "party"] : [];
    const kind = labels.length > 0 ? "category" : "number";
    return { name, labels, values: Float64Array.from(truths, (truth) => encode({ kind, categories: labels }, truth)) };
  },
  encode: (features) =>
    features.map((feature) => ({
      ...feature,
      values: Float64Array.from(records, (record) => encode(feature, record[feature.name])),
    })),
});

function passes(condition, value, known) {
  if (value === null) return condition.missing;
  if (condition.kind === "missing") return false;
  if (condition.kind === "number") {
    return (condition.above === undefined || value > condition.above) && value <= (condition.atMost ?? Infinity);
  }
  return known.has(value) ? condition.categories.includes(value) !== condition.except : condition.unseen;
}

function recordsOf(model) {
  const decode = (feature, value) => {
    if (Number.isNaN(value)) return null;
    return feature.kind === "number" ? Math.max(value, -Number.MAX_VALUE) : (feature.categories[value] ?? "other");
  };
  return [...probeRows(model)].map((row) =>
    Object.fromEntries(model.features.map((feature, index) => [feature.name, decode(feature, row[index])])),
  );
}

/** The same model with its features in reverse. */
function reversed(model) {
  const last = model.features.length - 1;
  const moved = (node) => (node.test ? { ...node, test: { ...node.test, feature: last - node.test.feature } } : node);
  return {
    ...model,
    ...withInputs(model.features.toReversed()),
    trees: [{ output: 0, nodes: model.trees[0].nodes.map(moved) }],
  };
}

/** Thresholds drawn from a few, so that boxes often meet and join. */
function coarse(model) {
  const rounded = ({ test, ...node }) =>
    test?.kind === "number"
      ? { ...node, test: { ...test, threshold: Math.round(test.threshold / 40) } }
      : { ...node, test };
  return { ...model, trees: [{ output: 0, nodes: model.trees[0].nodes.map(rounded) }] };
}

test("an input changes its answer if and only if exactly one rule covers it", () => {
  let covered = 0;
  for (let seed = 0; seed < 150; seed++) {
    const kind = seed % 4 === 0 ? "regressor" : "classifier";
    const tolerance = seed % 8 === 0 ? 50 : undefined;
    const shape = seed % 3 === 0 ? (model) => model : coarse;
    const before = shape(randomModel(seed, { kind }));
    const after = reversed(shape(randomModel(seed + 1000, { kind })));
    const random = seeded(seed);
    const probes = [before, after].flatMap(recordsOf);
    const pick = () => probes[Math.floor(random() * probes.length)];
    const records = probes.concat(
      probes.map(() => ({ x: pick().x, y2: pick().y2, z: pick().z, colour: pick().colour })),
    );
    const { changes, changedRows } = compare(before, after, { tolerance, table: sampleOf(records) });

    const known = new Set([before, after].flatMap(({ features }) => features.flatMap((each) => each.categories ?? [])));
    const rows = changes.map(() => 0);
    for (const record of records) {
      const [from, to] = [answer(before, record), answer(after, record)];
      const changed = tolerance ? Math.abs(from - to) > tolerance + 1e-9 : from !== to;
      const rules = changes.filter(({ conditions }) =>
        conditions.every((each) => passes(each, record[each.column], known)),
      );
      const exact = changed ? rules.length === 1 && rules[0].from === from && rules[0].to === to : rules.length === 0;
      if (!exact) expect.fail(JSON.stringify({ seed, record, from, to, rules }));
      if (changed) rows[changes.indexOf(rules[0])]++;
    }
    expect(changes.map((change) => change.rows)).toEqual(rows);
    expect(rows).toEqual(rows.toSorted((a, b) => b - a));
    expect(changedRows).toBe(rows.reduce((sum, count) => sum + count, 0));
    covered += changedRows;
  }
  expect(covered).toBeGreaterThan(10_000);
});

const ROOM = [numberFeature("light"), numberFeature("co2")];
const LABELS = ["empty", "occupied"];
const [EMPTY, OCCUPIED] = [leaf(0), leaf(1)];
const room = (root, labels = LABELS) => modelOf(ROOM, labels, [root]);
const lit = (threshold) => room(atMost(0, threshold, EMPTY, atMost(1, 460, EMPTY, OCCUPIED, "left"), "left"));
const rulesOf = (before, after, options = {}) =>
  compare(before, after, options).changes.map(({ rule, from, to }) => `${rule}: ${from} -> ${to}`);

describe("rules", () => {
  test("a moved threshold is one rule", () => {
    expect(rulesOf(lit(350), lit(365))).toEqual(["350 < light <= 365 and co2 > 460: occupied -> empty"]);
  });

  test("trees of different shapes, feature orders and label orders that always agree are equivalent", () => {
    const turned = room(atMost(1, 460, leaf(1), atMost(0, 350, leaf(1), leaf(0), "left"), "left"), LABELS.toReversed());
    expect(compare(lit(350), reversed(turned), {})).toMatchObject({
      equivalent: true,
      interface: [{ kind: "column-order" }],
      changes: [],
    });
  });

  test("changed probabilities are not a changed answer", () => {
    expect(compare(room(leaf(0, [0.9, 0.1])), room(leaf(0, [0.6, 0.4])), {}).equivalent).toBe(true);
  });

  test("a missing value's side counts", () => {
    const [left, right] = ["left", "right"].map((side) => room(atMost(0, 1, EMPTY, OCCUPIED, side)));
    expect(rulesOf(left, right)).toEqual(["light is missing: empty -> occupied"]);
  });

  test("a category that one model does not know goes where its unseen ones go", () => {
    const colours = (known, left) =>
      modelOf([categoryFeature("colour", known)], LABELS, [oneOf(0, left, EMPTY, OCCUPIED)]);
    expect(rulesOf(colours(["red"], [0]), colours(["blue", "green", "red"], [2]))).toEqual([]);
    expect(rulesOf(colours(["red"], [0]), colours(["blue", "green", "red"], [1, 2]))).toEqual([
      'colour is "green": occupied -> empty',
    ]);
  });

  test("a changed region that is one box is one rule, however the trees cut it", () => {
    const features = ["a", "b", "c"].map((name) => numberFeature(name));
    for (let seed = 0; seed < 50; seed++) {
      const random = seeded(seed);
      const below = (count) => Math.floor(random() * count);
      // Idle splits come first; below each, the box's own tests come in a new order.
      const grow = (idle, tests) => {
        if (idle > 0) return atMost(below(3), below(10), grow(idle - 1, tests), grow(idle - 1, tests));
        if (tests.length === 0) return OCCUPIED;
        const at = below(tests.length);
        return atMost(tests[at], 8, grow(0, tests.toSpliced(at, 1)), EMPTY);
      };
      const changes = compare(modelOf(features, LABELS, [EMPTY]), modelOf(features, LABELS, [grow(5, [0, 1, 2])]), {});
      expect(changes.changes.map(({ rule }) => rule.split(" and ").sort())).toEqual([["a <= 8", "b <= 8", "c <= 8"]]);
    }
  });

  test("a T that the tree cuts in three is cut again in two", () => {
    const upTo = (height) => atMost(1, height, OCCUPIED, EMPTY);
    const after = room(atMost(0, 1, upTo(10), atMost(0, 2, upTo(20), atMost(0, 3, upTo(10), EMPTY))));
    expect(rulesOf(room(EMPTY), after).sort()).toEqual([
      "1 < light <= 2 and 10 < co2 <= 20: empty -> occupied",
      "light <= 3 and co2 <= 10: empty -> occupied",
    ]);
  });

  test("a tolerance holds at its edge, as the decimals are written", () => {
    const [before, after] = [room(leaf(1), []), room(atMost(0, 5, leaf(1.1), leaf(1.11), "left"), [])];
    expect(rulesOf(before, after, { tolerance: 0.1 })).toEqual(["light > 5: 1 -> 1.11"]);
    expect(compare(before, after, { tolerance: 0.11 }).equivalent).toBe(true);
  });

  test("trees 2,000 deep are compared", () => {
    const chain = (odd) => {
      let node = EMPTY;
      for (let at = 2000; at > 0; at--) node = atMost(0, at === 77 ? odd : at, leaf(at % 2), node);
      return room(node);
    };
    expect(rulesOf(chain(77), chain(77.5))).toEqual(["77 < light <= 77.5: empty -> occupied"]);
  });
});

describe("the interface", () => {
  const textsOf = (before, after) => compare(before, after, {}).interface.map(({ text }) => text);

  test("says which columns and labels come and go", () => {
    const before = room(atMost(0, 1, EMPTY, OCCUPIED));
    expect(textsOf(before, room(atMost(1, 1, leaf(0), leaf(2)), [...LABELS, "party"]))).toEqual([
      "column co2 is now needed",
      "column light is no longer read",
      "label occupied is gone",
      "label party is new",
    ]);
  });

  test("a change of the answer's type is a difference, though no rule changes", () => {
    expect(compare(room(EMPTY, [7, 8]), room(EMPTY, ["7", "x"]), {})).toMatchObject({ equivalent: false, changes: [] });
    expect(textsOf(room(EMPTY, [7, 8]), room(leaf(7), []))).toEqual([
      "the prediction is now a number (regression), not a class",
    ]);
  });

  test("a column that turns into categories gives only rules that some cell can meet", () => {
    const before = modelOf([numberFeature("gear")], LABELS, [atMost(0, 2, EMPTY, OCCUPIED)]);
    const after = modelOf([categoryFeature("gear", ["1", "2", "3"])], LABELS, [oneOf(0, [0, 1], EMPTY, OCCUPIED)]);
    expect(textsOf(before, after)).toEqual(["column gear now holds categories, not numbers"]);
    expect(rulesOf(before, after)).toEqual(['gear <= 2 and gear not in {"1", "2"}: empty -> occupied']);
  });
});

describe("on data", () => {
  const rows = [
    [355, 500, "empty"],
    [360, 500, "empty"],
    [365, 500, "occupied"],
    [362, 500, null],
    [400, 500, "occupied"],
    [100, 500, "party"],
  ].map(([light, co2, y]) => ({ light, co2, y }));
  const sample = sampleOf(rows, "y");

  test("counts what was fixed and broken, and scores the rows that have a target", () => {
    expect(differenceText(compare(lit(350), lit(365), { table: sample }))).toBe(
      [
        "1 rule changes its prediction.",
        "4 of 6 rows change (66.7%): 2 fixed, 1 broken.",
        "On these rows, accuracy was 40.0% and is now 60.0%.",
        "",
        "  350 < light <= 365 and co2 > 460: occupied -> empty  [4 rows: 2 fixed, 1 broken]",
      ].join("\n"),
    );
  });

  test("values are scored by their distance from the truth", () => {
    const values = sampleOf([{ y: 1 }, { y: 1 }, { y: 7 }], "y");
    expect(compare(room(leaf(4), []), room(leaf(1), []), { table: values })).toMatchObject({
      fixed: 2,
      broken: 1,
      score: { metric: "rmse", before: 3, after: Math.sqrt(12) },
    });
  });

  test("markdown puts the interface first, and keeps users' text in code", () => {
    const after = room(atMost(0, 358, leaf(0), leaf(1), "left"), ["empty", "a|<b>"]);
    expect(differenceMarkdown(compare(room(EMPTY), after, { table: sample })).split("\n")).toEqual([
      "**The interface changes.**",
      "",
      "- `column light is now needed`",
      '- `label "a|<b>" is new`',
      "",
      "**1 rule changes its prediction.**",
      "4 of 6 rows change (66.7%): 0 fixed, 1 broken.",
      "On these rows, accuracy was 40.0% and is now 20.0%.",
      "",
      "| Where | Was | Now | Rows | Fixed | Broken |",
      "| --- | --- | --- | ---: | ---: | ---: |",
      '| `light > 358` | `empty` | `"a\\|<b>"` | 4 | 0 | 1 |',
    ]);
  });

  test("a short list says how much it leaves out", () => {
    const after = room(atMost(0, 200, OCCUPIED, atMost(0, 361, EMPTY, OCCUPIED)));
    expect(differenceText(compare(room(EMPTY), after, { table: sample, limit: 1 }))).toMatch(
      /\[3 rows.*\n\nAnd 1 more, with 1 row in all/,
    );
  });

  test.each(["vote", "shares", "margin", "softmax", "sum"])("%s ensembles are compared on rows, and say so", (kind) => {
    const [before, after] = [1, 2].map((seed) => randomModel(seed, { kind }));
    const records = recordsOf(before);
    const difference = compare(before, after, { table: sampleOf(records) });
    const changed = records.filter((record) => answer(before, record) !== answer(after, record)).length;
    expect(difference).toMatchObject({ equivalent: false, compared: "rows", changedRows: changed });
    expect(difference.changes.reduce((sum, change) => sum + change.rows, 0)).toBe(changed);
    expect(differenceText(difference)).toContain("compared only on the rows of the data");
    expect(() => compare(before, after, {})).toThrow("--data");
    expect(compare(before, structuredClone(before), {}).equivalent).toBe(true);
  });

  test("rows that agree do not prove two ensembles equivalent", () => {
    const before = randomModel(1, { kind: "vote" });
    const after = { ...before, trees: before.trees.toReversed() };
    expect(compare(before, after, { table: sampleOf(recordsOf(before)) })).toMatchObject({
      equivalent: null,
      changedRows: 0,
    });
  });

  test("trees that differ in over a million regions are compared on rows", () => {
    const stairs = (feature, offset) => {
      let node = leaf(offset);
      for (let at = 1001; at > 0; at--) node = atMost(feature, at, leaf(at + offset), node);
      return room(node, []);
    };
    const difference = compare(stairs(0, 0), stairs(1, 0.5), { table: sampleOf(rows) });
    expect(difference).toMatchObject({
      compared: "rows",
      reason: expect.stringContaining("1,000,000"),
      changedRows: 6,
    });
  });
});
