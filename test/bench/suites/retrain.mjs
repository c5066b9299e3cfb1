// What `--from` changes and what it costs, beside a fresh tree, at 32 leaves.

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { evaluate, generate, readTable, train } from "../../../dist/index.js";
import { mean, SCRATCH, show } from "../harness.mjs";
import { saveLines, shuffledLines } from "../rows.mjs";

/** Lines added and removed, as git counts them. */
async function changedLines(...models) {
  const paths = ["old.ts", "new.ts"].map((name) => join(SCRATCH, name));
  for (const [at, model] of models.entries()) writeFileSync(paths[at], (await generate(model))[0].text);
  const [added = 0, removed = 0] = spawnSync("git", ["diff", "--no-index", "--numstat", ...paths], {
    encoding: "utf8",
  }).stdout.split("\t");
  return Number(added) + Number(removed);
}

/** The lines with the first number column that the tree tests raised by one standard deviation. */
function drifted(model, header, lines) {
  const test = model.trees[0].nodes.find((node) => node.test?.kind === "number")?.test;
  if (!test) return undefined;
  const column = header.split(",").indexOf(model.features[test.feature].name);
  const rows = lines.map((line) => line.split(","));
  const values = rows.map((cells) => Number.parseFloat(cells[column])).filter(Number.isFinite);
  const centre = mean(values);
  const shift = Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
  const raise = (cell) => (Number.isFinite(Number.parseFloat(cell)) ? (Number(cell) + shift).toPrecision(7) : cell);
  return rows.map((cells) => cells.with(column, raise(cells[column])).join(","));
}

async function measure(table) {
  const { header, lines } = shuffledLines(table, 1);
  const cut = Math.round(lines.length * 0.75);
  const read = (rows) => readTable(saveLines("part", header, rows));
  const options = { target: table.target, task: table.task, maxLeaves: 32, test: "none" };
  const first = await read(lines.slice(0, Math.round(cut / 1.1)));
  const old = await train(first, options);
  const compare = async (rows) => {
    const [fit, test] = [await read(rows.slice(0, cut)), await read(rows.slice(cut))];
    const [fresh, kept] = [await train(fit, options), await train(fit, { ...options, from: old })];
    const [a, b] = [fresh, kept]
      .map((model) => evaluate(model, test))
      .map((scores) => 100 * (scores.accuracy ?? scores.r2));
    return { fresh, kept, loss: a - b };
  };
  const more = await compare(lines);
  const moved = drifted(old, header, lines);
  return {
    table: table.name,
    "lines, same rows": await changedLines(old, await train(first, { ...options, from: old })),
    "lines, fresh": await changedLines(old, more.fresh),
    "lines, --from": await changedLines(old, more.kept),
    "points lost": more.loss,
    "points lost in drift": moved ? (await compare(moved)).loss : 0,
  };
}

export async function run({ tables }) {
  const records = [];
  for (const table of tables) records.push(await measure(table));
  const figures = Object.keys(records[0]).slice(1);
  const means = Object.fromEntries(figures.map((figure) => [figure, mean(records.map((record) => record[figure]))]));
  show("Retraining with a tenth more rows, and with a drifted sensor", [...records, { table: "mean", ...means }]);
}
