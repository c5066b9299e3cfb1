// Compares an imported pipeline with what its library answered for a raw table. The tests and the benchmark share it.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

export const recordedPipelines = (path) => JSON.parse(gunzipSync(readFileSync(path)));

/** The model, the table, and how many of its rows `predict` answers otherwise than the library. */
export async function compared(recorded, folder, { importModel, predict, readTable }) {
  const [exported, rows] = ["export.json", "rows.csv"].map((name) => join(folder, name));
  writeFileSync(exported, recorded.export);
  writeFileSync(rows, recorded.table);
  const [model, table] = [await importModel(exported), await readTable(rows)];
  const { predictions } = predict(model, table);
  const differs = (theirs, at) =>
    model.task === "regression"
      ? !(Math.abs(predictions[at] - theirs) <= 1e-14 * Math.abs(theirs))
      : String(predictions[at]) !== String(theirs);
  return { model, table, differing: recorded.answers.filter(differs).length };
}

/** How many of the table's rows JavaScript and C answer otherwise than `predict`, or cannot take. */
export async function differingInCode({ model, table }, folder, { verify, writeOutputs }) {
  const files = ["model.mjs", "model.h"].map((name) => join(folder, name));
  await writeOutputs(model, files, { force: true });
  const checked = await verify(model, files, { data: table, rows: 100 });
  return checked.files.map(({ status, unheldRows, roundedRows = 0 }) =>
    status === "passed" ? unheldRows + roundedRows : table.rows,
  );
}
