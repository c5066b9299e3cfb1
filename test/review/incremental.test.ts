import { expect, test } from "vitest";
import { predictProbabilities, predictRow } from "../../src/model/evaluate.ts";
import { featuresRead } from "../../src/model/tree.ts";
import { incrementalPredictor } from "../../src/review/incremental.ts";
import { probeRows } from "../../src/verify/probes.ts";
import { MODEL_KINDS, randomModel, seeded } from "../support/models.ts";

test.for(MODEL_KINDS)("a random %s predicts rows with one column replaced as it would afresh", (kind) => {
  for (let seed = 0; seed < 10; seed++) {
    const model = randomModel(seed, { kind, trees: 4, leaves: 1 + 3 * seed, arithmetic: "fixed" });
    const random = seeded(seed);
    const rows = [...probeRows(model, [], 100)];
    const column = (feature) => Float64Array.from(rows, (row) => row[feature]);
    const classifies = model.labels.length > 0;
    const expectPredictions = ({ values, probabilities = [] }, given) => {
      expect([...values]).toEqual(given.map((row) => predictRow(model, row)));
      expect([...probabilities]).toEqual(classifies ? given.flatMap((row) => predictProbabilities(model, row)) : []);
    };
    const { baseline, predictWith } = incrementalPredictor(model, column, rows.length, classifies);
    for (const feature of featuresRead(model)) {
      const values = Float64Array.from(rows, () => rows[Math.floor(random() * rows.length)][feature]);
      expectPredictions(
        predictWith(feature, values),
        rows.map((row, at) => row.with(feature, values[at])),
      );
    }
    expectPredictions(baseline, rows);
  }
});
