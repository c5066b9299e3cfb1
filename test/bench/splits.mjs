import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { evaluate, readTable, train } from "../../dist/index.js";
import { seededRandom, shuffle } from "../../dist/random.js";
import { SCRATCH } from "./harness.mjs";

/** The table shuffled, with its first `fitted` rows to train on and the last quarter to test on. */
export async function shuffledSplit(table, seed) {
  const [header, ...lines] = readFileSync(table.path, "utf8").trimEnd().split(/\r?\n/);
  shuffle(lines, seededRandom(seed));
  const fitted = Math.round(0.75 * lines.length);
  const write = (part, own) => {
    const path = join(SCRATCH, `${table.name}.${seed}.${part}.csv`);
    writeFileSync(path, [header, ...own].join("\n"));
    return path;
  };
  const fit = await readTable(write("fit", lines.slice(0, fitted)));
  const test = await readTable(write("test", lines.slice(fitted)));
  return {
    /** For a peer. */
    job: { ...table, path: write("all", lines), fitted },
    /** Trains, and scores in points of accuracy or R². */
    async attempt(options) {
      const model = await train(fit, { target: table.target, task: table.task, test: "none", ...options });
      const { accuracy, r2 } = evaluate(model, test);
      return { model, score: 100 * (accuracy ?? r2) };
    },
  };
}
