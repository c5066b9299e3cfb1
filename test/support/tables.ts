import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { train } from "../../src/workflow/train/train.ts";
import { seeded } from "./models.ts";

export const TEXTBOOK = { effort: 0, prune: "none", test: "none" };

/** Trains on columns by name, of which `y` is the target. */
export const trainOn = (columns, options = {}) => train(tableFromColumns(columns), { target: "y", ...options });

/** Columns by name, from a seeded function that makes one row. */
export function drawColumns(seed, rows, makeRow) {
  const random = seeded(seed);
  const records = Array.from({ length: rows }, (_, row) => makeRow(random, row));
  return Object.fromEntries(Object.keys(records[0]).map((name) => [name, records.map((record) => record[name])]));
}

export const testsOf = (model) => model.trees[0].nodes.flatMap((node) => (node.kind === "split" ? node.test : []));
export const leavesOf = (model) => model.trees[0].nodes.filter((node) => node.kind === "leaf");
