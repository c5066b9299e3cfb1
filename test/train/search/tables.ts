import { evaluate } from "../../../src/workflow/evaluate.ts";
import { tableFromColumns } from "../../../src/workflow/files/table.ts";
import { drawColumns } from "../../support/tables.ts";

export const QUICK = { test: "none", threads: 1, effort: 0.2 };
export const drawInteger = (random, count) => Math.floor(random() * count);
export const scoreOn = (model, columns) => {
  const { accuracy, r2 } = evaluate(model, tableFromColumns(columns));
  return accuracy ?? r2;
};

/** Neither `a` nor `b` says anything alone, and `decoy` says a little, so a greedy tree starts with that. */
export const parity = (seed, rows = 600, answer = (odd) => (odd ? "odd" : "even")) =>
  drawColumns(seed, rows, (random) => {
    const [a, b] = [random(), random()];
    const odd = a < 0.5 !== b < 0.5;
    return { decoy: Number(random() < (odd ? 0.65 : 0.35)), a, b, y: answer(odd, random) };
  });

/** Numbers, categories and missing values, with a target that a small tree cannot exhaust. */
export const mixed = (seed, task, rows = 400) =>
  drawColumns(seed, rows, (random) => {
    const [u, v, kind] = [random(), random(), drawInteger(random, 6)];
    const value = 4 * u * v + (kind % 3) + random();
    return {
      u: random() < 0.1 ? null : u,
      v,
      kind: random() < 0.1 ? null : "abcdef"[kind],
      noise: drawInteger(random, 5),
      w: 0.5 + drawInteger(random, 3),
      y: task === "value" ? value : "pqr"[Math.min(2, Math.floor(value / 1.7))],
    };
  });
