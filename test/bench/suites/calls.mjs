// Every library call that takes a table or a model, in a running process, on tables of every shape and size.

import { join } from "node:path";
import * as library from "../../../dist/index.js";
import { fastest, SCRATCH } from "../harness.mjs";
import { showBySize } from "../shapes.mjs";

const espalier = { ...library };

async function measure({ path, target, keep, rows }) {
  const found = {};
  async function time(name, ...values) {
    let result;
    const call = async () => {
      result = await espalier[name](...values);
    };
    found[name] = { seconds: await fastest(call, { runs: 3, budget: 0.5 }) };
    return result;
  }
  const table = await time("readTable", path);
  const columns = Object.fromEntries(table.columns.map(({ name, values }) => [name, values]));
  const recordAt = (_, row) => Object.fromEntries(table.columns.map(({ name, values }) => [name, values[row]]));
  await time("tableFromColumns", columns);
  await time("tableFromRecords", Array.from({ length: rows }, recordAt));
  const model = await time("train", table, { target, keep });
  const small = await espalier.train(table, { target, keep, maxLeaves: 32, effort: 0, prune: "none", test: "none" });
  const outputs = ["model.json", "model.h", "model.es5.js"].map((name) => join(SCRATCH, name));
  await time("summarise", model);
  await time("generate", model);
  await time("writeOutputs", model, outputs);
  await time("parseModel", await time("formatModel", model));
  await time("loadModel", outputs[0]);
  for (const name of ["predict", "evaluate", "explain", "shapValues", "report"]) await time(name, model, table);
  await time("diff", small, model, { data: table });
  await time("verify", model, outputs.slice(1));
  return found;
}

export const run = ({ only }) => showBySize(only, measure);
