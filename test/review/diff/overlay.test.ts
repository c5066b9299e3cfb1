import { expect, test } from "vitest";
import { leafIndex } from "../../../src/model/evaluate.ts";
import { ExtentTable } from "../../../src/review/diff/extents.ts";
import { joined } from "../../../src/review/diff/joins.ts";
import { overlay } from "../../../src/review/diff/overlay.ts";
import { holds } from "../../../src/review/diff/spans.ts";
import { atMost, categoryFeature, leaf, numberFeature, oneOf, seeded, treeOf } from "../../support/models.ts";

const DEPTH = 400;
const CODES = Array.from({ length: 20 }, (_, code) => code);
const FEATURES = [numberFeature("x"), numberFeature("z"), categoryFeature("c", CODES.map(String))];

/** A chain that peels values off either end of each feature. `others` is the share of splits that are not on x. */
function chain(random, others) {
  let node = leaf(0);
  for (let level = 1; level <= DEPTH; level++) {
    const off = leaf(Math.floor(random() * 2));
    const feature = random() < others ? 1 + Math.floor(random() * 2) : 0;
    const [onward, away] = random() < 0.97 ? ["right", "left"] : ["left", "right"];
    if (feature === 2) node = oneOf(2, [level % CODES.length], off, node, onward);
    else if (random() < 0.5) node = atMost(feature, -level, off, node, onward);
    else node = atMost(feature, level, node, off, away);
  }
  return treeOf(node);
}

test("deep trees give boxes that cover what differs, once, and of which no two could join", () => {
  for (let seed = 0; seed < 18; seed++) {
    const random = seeded(seed);
    const [first, second] = [0, 1].map(() => chain(random, [0, 0.05, 0.4][seed % 3]));
    const kindOf = (a, b) => (first.nodes[a].value === second.nodes[b].value ? undefined : first.nodes[a].value);
    const table = new ExtentTable(FEATURES);
    const boxes = overlay(table, first, second, (a, b) =>
      kindOf(a, b) === undefined ? undefined : { kind: kindOf(a, b), rows: [] },
    );
    const draw = (least, count) => (random() < 0.1 ? Number.NaN : least + Math.floor(random() * count));
    for (let probe = 0; probe < 500; probe++) {
      const row = [draw(-DEPTH - 1, 2 * DEPTH + 3), draw(-DEPTH - 1, 2 * DEPTH + 3), draw(-1, CODES.length + 1)];
      const met = boxes.filter(({ extents }) =>
        extents.every(({ feature, span }) => holds(FEATURES[feature], span, row[feature])),
      );
      expect(met.map(({ kind }) => kind).join()).toBe(
        String(kindOf(leafIndex(first, row), leafIndex(second, row)) ?? ""),
      );
    }
    expect(
      boxes.some((a, at) => boxes.slice(0, at).some((b) => joined(table, a, b))),
      `${seed}`,
    ).toBe(false);
  }
});
