import { describe, expect, test } from "vitest";
import * as evaluator from "../../src/model/evaluate.ts";
import { formatModel, parseModel } from "../../src/model/file.ts";
import { simplify } from "../../src/model/simplify.ts";
import { differences } from "./recorded.mjs";
import { CASES, caseNamed, imported } from "./saved.ts";

describe.each(CASES.map((recorded) => recorded.name))("%s", (name) => {
  test("gives its library's leaves, totals, labels and scores, also once saved and simplified", async () => {
    const recorded = caseNamed(name);
    const { model } = await imported(name);
    expect(differences(model, recorded, evaluator).slice(0, 3)).toEqual([]);
    if (recorded.names) expect(model.features.map((feature) => feature.name)).toEqual(recorded.names);
    const compiled = simplify(parseModel(formatModel(model)), true);
    expect(differences(compiled, { ...recorded, leaves: undefined }, evaluator).slice(0, 3)).toEqual([]);
  });
});

test("every split weighs as much as its children, which SHAP values rest on", async () => {
  for (const name of [
    "sklearn-1.9/forest-many.json",
    "sklearn-1.9/histogram-many.json",
    "xgboost-3.4/two.ubj",
    "lightgbm-4.7/zero-as-missing.txt",
    "spark-4.1/forest-many",
    "spark-4.1/boosted-two",
  ]) {
    for (const { nodes } of (await imported(name)).model.trees) {
      for (const { left, right, statistics } of nodes.filter((node) => node.kind === "split")) {
        expect((nodes[left].statistics.weight + nodes[right].statistics.weight) / statistics.weight).toBeCloseTo(1, 5);
        expect(statistics.gain).toBeGreaterThanOrEqual(0);
      }
    }
  }
});

test("the recorded rows would show a threshold that is one double out", async () => {
  for (const name of ["sklearn-1.9/tree-value.json", "xgboost-3.4/pruned.ubj", "lightgbm-4.7/huber.txt"]) {
    const { model } = await imported(name);
    const { test: root } = model.trees[0].nodes[0];
    root.threshold += Math.abs(root.threshold) * Number.EPSILON;
    expect(differences(model, caseNamed(name), evaluator)).not.toEqual([]);
  }
});
