// What a doubled --max-bytes costs in test score, where it should cost nothing.

import { mean, show } from "../harness.mjs";
import { listCases, measure } from "./pruning.mjs";

const BUDGETS = [512, 1024, 2048, 4096];

export async function run({ tables }) {
  const records = [];
  for (const table of tables) {
    const cases = listCases(table);
    const scores = [];
    for (const maxBytes of BUDGETS) {
      const results = await measure(cases, { maxBytes, format: "c" });
      scores.push(100 * mean(results.map(({ score }) => score)));
    }
    records.push({
      table: table.name,
      ...Object.fromEntries(BUDGETS.map((bytes, at) => [`${bytes} B`, scores[at]])),
      "worst loss": Math.max(0, ...scores.slice(1).map((score, at) => scores[at] - score)),
    });
  }
  show("Test score in points, by bytes of flash", records);
}
