// Every library call that takes a table or a model, in a running process, on tables of every shape and size.

import { join } from "node:path";
import * as espalier from "../../../dist/index.js";
import { fastest, SCRATCH } from "../harness.mjs";
import { showBySize } from "../shapes.mjs";

async function measure({ path, target, keep, rows }) {
  const found = {};
  async function time(job, ...values) {
    let result;
    const call = async () => {
      result = await job(...values);
    };
    found[job.name] = { seconds: await fastest(call, { runs: 3, budget: 0.5 }) };
    return result;
  }
  const table = await time(espalier.readTable, path);
  const columns = Object.fromEntries(table.columns.map(({ name, values }) => [name, values]));
  const recordAt = (_, row) => Object.fromEntries(table.columns.map(({ name, values }) => [name, values[row]]));
  await time(espalier.tableFromColumns, columns);
  await time(espalier.tableFromRecords, Array.from({ length: rows }, recordAt));
  const model = await time(espalier.train, table, { target, keep });
  const small = await espalier.train(table, { target, keep, maxLeaves: 32, effort: 0, prune: "none", test: "none" });
  const outputs = ["model.json", "model.h", "model.es5.js"].map((name) => join(SCRATCH, name));
  await time(espalier.summarise, model);
  await time(espalier.generate, model);
  await time(espalier.writeOutputs, model, outputs);
  await time(espalier.parseModel, await time(espalier.formatModel, model));
  await time(espalier.loadModel, outputs[0]);
  const { predict, evaluate, explain, shapValues, report } = espalier;
  for (const job of [predict, evaluate, explain, shapValues, report]) await time(job, model, table);
  await time(espalier.diff, small, model, { data: table });
  await time(espalier.verify, model, outputs.slice(1));
  return found;
}

export const run = ({ only }) => showBySize(only, measure);
