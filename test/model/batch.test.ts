import { expect, test } from "vitest";
import { predictColumns } from "../../src/model/batch.ts";
import { predictProbabilities, predictRow } from "../../src/model/evaluate.ts";
import { withInputs } from "../../src/model/features.ts";
import { probeRows } from "../../src/verify/probes.ts";
import { MODEL_KINDS, numberFeature, randomModel } from "../support/models.ts";

test.each(MODEL_KINDS)("a table gets the answers that its rows get one by one: %s", (kind) => {
  for (let seed = 0; seed < 12; seed++) {
    const drawn = randomModel(seed, { kind, arithmetic: ["fixed", "f32", "f64"][seed % 3] });
    const rows = [...probeRows(drawn)];
    const columns = drawn.features.map((_, at) => ({ values: Float64Array.from(rows, (row) => row[at]) }));
    // Many unread features make a block hold few rows, so that there are several.
    const unread = Array.from({ length: seed % 2 ? 3000 : 0 }, (_, at) => numberFeature(`unread${at}`));
    const model = { ...drawn, ...withInputs([...drawn.features, ...unread]) };
    const { values, probabilities } = predictColumns(model, columns, rows.length, true);
    expect([...values]).toEqual(rows.map((row) => predictRow(model, row)));
    if (model.task === "classification")
      expect([...probabilities]).toEqual(rows.flatMap((row) => predictProbabilities(model, row)));
  }
});
