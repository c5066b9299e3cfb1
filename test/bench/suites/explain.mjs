import { join } from "node:path";
import { leafCount } from "../../../dist/model/tree.js";
import { shapValues } from "../../../dist/workflow/explain/row.js";
import { tableFromColumns } from "../../../dist/workflow/files/table.js";
import { importModel } from "../../../dist/workflow/import.js";
import { fastest, peer, SCRATCH, show } from "../harness.mjs";

const TABLES = ["california_housing", "magic", "pendigits"];
const KINDS = ["tree-4", "tree-12", "forest", "xgboost"];
const COMPARED_ROWS = 500;

async function compare(table, kind) {
  const path = join(SCRATCH, `${kind}.json`);
  const theirs = peer("shap_values.py", { table, kind, path, compared: COMPARED_ROWS });
  const model = await importModel(path);
  const rows = tableFromColumns(Object.fromEntries(model.features.map(({ name }, at) => [name, theirs.columns[at]])));
  // The shap package explains every label, or the second one's margin, so espalier is asked for the same.
  const labels = model.labels.length > 0 ? model.labels.slice(-theirs.values.length) : [undefined];
  let ours;
  const seconds = await fastest(() => {
    ours = labels.map((label) => shapValues(model, rows, { label }).values);
  });
  const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const differences = theirs.values.flatMap((values, label) => values.map((value, at) => value - ours[label][at]));
  return {
    table: table.name,
    model: kind,
    leaves: leafCount(model),
    outputs: labels.length,
    ms: 1000 * seconds,
    "shap ms": 1000 * theirs.seconds,
    "times as fast": theirs.seconds / seconds,
    "relative difference": (largest(differences) / largest(theirs.values.flat())).toExponential(0),
  };
}

export async function run({ tables, only }) {
  const results = [];
  for (const table of tables.filter(({ name }) => only || TABLES.includes(name))) {
    for (const kind of KINDS) results.push(await compare(table, kind));
  }
  if (results.length > 0) show("SHAP values of 10,000 rows, on one thread", results);
}
