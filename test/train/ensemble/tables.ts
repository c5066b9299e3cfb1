import { evaluate } from "../../../src/workflow/evaluate.ts";
import { tableFromColumns } from "../../../src/workflow/files/table.ts";
import { drawColumns } from "../../support/tables.ts";

export const UNPRUNED = { prune: "none", test: "none" };

export const TARGETS = {
  value: (signal) => Math.round(signal * 1000) / 10,
  two: (signal) => (signal > 1.3 ? "yes" : "no"),
  three: (signal) => (signal > 1.6 ? "high" : signal > 1 ? "middle" : "low"),
};

/** `a` matters most, then `b` and `kind`, each of which has missing values. `noise` does not matter. */
export const mixed = (target, seed = 1, rows = 600) =>
  drawColumns(seed, rows, (random) => {
    const [a, b, kind] = [random(), random(), "pqrst"[Math.floor(random() * 5)]];
    const signal = 2 * a + 0.5 * b + ("qs".includes(kind) ? 0.4 : 0) + 0.1 * random();
    const sometimesMissing = (value) => (random() < 0.05 ? null : value);
    return { a, b: sometimesMissing(b), kind: sometimesMissing(kind), noise: random(), y: TARGETS[target](signal) };
  });

export function scoreOn(model, columns) {
  const { accuracy, r2 } = evaluate(model, tableFromColumns(columns));
  return accuracy ?? r2;
}

export const nodesOf = (model, kind) => model.trees.flatMap(({ nodes }) => nodes.filter((node) => node.kind === kind));
