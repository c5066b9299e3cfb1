import { expect, test } from "vitest";
import { tableFromColumns } from "../../src/index.ts";
import { predict, predictChunks } from "../../src/workflow/predict.ts";
import { randomModel, seeded } from "../support/models.ts";

test("chunks that a forest predicts together each get their own rows' answers and copied cells", async () => {
  const model = randomModel(2, { kind: "shares", leaves: 8, categories: false });
  const random = seeded(1);
  const tables = [100, 90, 70, 300, 1, 20].map((rows) => {
    const column = () => Array.from({ length: rows }, () => Math.round(200 * random() - 100));
    return tableFromColumns({ id: column(), x: column(), y2: column(), z: column() });
  });
  async function* chunks() {
    yield* tables;
  }
  const options = { probabilities: true, copy: ["id"] };
  const found = [];
  for await (const answers of predictChunks(model, chunks(), options, [])) found.push(answers);
  expect(found).toEqual(tables.map((table) => predict(model, table, options)));
});
