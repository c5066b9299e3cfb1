// Drift notices: false alarms on held-out rows, and changed columns that are named.

import { readFileSync } from "node:fs";
import { formatModel, predict, readTable, tableFromColumns, train } from "../../../dist/index.js";
import { inputsRead } from "../../../dist/model/features.js";
import { fastest, geometricMean, show } from "../harness.mjs";
import { splitTable } from "../rows.mjs";

const SEEDS = [1, 2, 3];
const MAX_ROWS = 20_000;

const ofNumbers = (change) => ({
  kind: "number",
  change: (cell) => (Number.isFinite(Number.parseFloat(cell)) ? String(change(Number(cell))) : cell),
});
const CHANGES = {
  "x 10": ofNumbers((value) => value * 10),
  "/ 10": ofNumbers((value) => value / 10),
  "C to F": ofNumbers((value) => value * 1.8 + 32),
  unseen: { kind: "category", change: (cell) => `new ${cell}` },
  missing: { change: () => "" },
};

function columnsOf(path) {
  const [names, ...rows] = readFileSync(path, "utf8")
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  return Object.fromEntries(names.map((name, at) => [name, rows.map((cells) => cells[at])]));
}

const noticesOf = (model, columns) => predict(model, tableFromColumns(columns)).notices ?? [];

/** How many batches of 1 to 20 rows, and of 30 to 100, get a notice. */
function batchAlarms(model, columns) {
  const rows = Object.values(columns)[0].length;
  const sizes = [...Array.from({ length: 100 }, (_, at) => 1 + (at % 20)), 30, 30, 50, 50, 100, 100];
  let from = 0;
  const alarms = sizes.flatMap((size) => {
    from = from + 2 * size > rows ? 0 : from + size;
    const batch = Object.entries(columns).map(([name, cells]) => [name, cells.slice(from, from + size)]);
    return noticesOf(model, Object.fromEntries(batch)).length > 0 ? size : [];
  });
  return [alarms.length, sizes.length];
}

async function measure(table, seed, count, misses) {
  const { fit, test } = splitTable(table, seed, MAX_ROWS);
  const options = { target: table.target, task: table.task, test: "none" };
  const rows = await readTable(fit);
  const model = await train(rows, options);
  const columns = columnsOf(test);
  count("false alarms, quarter", Number(noticesOf(model, columns).length > 0));
  count("false alarms, batches", ...batchAlarms(model, columns));
  if (seed !== SEEDS[0]) return undefined;
  const forest = await train(rows, { ...options, ensemble: "forest", trees: 10 });
  count("false alarms, forest", Number(noticesOf(forest, columns).length > 0));
  for (const [title, { kind, change }] of Object.entries(CHANGES)) {
    for (const input of inputsRead(model).map((at) => model.inputs[at])) {
      if (kind && kind !== input.kind) continue;
      const { name } = input;
      const read = Object.fromEntries(
        inputsRead(model).map((at) => [model.inputs[at].name, columns[model.inputs[at].name]]),
      );
      const notices = noticesOf(model, { ...read, [name]: columns[name].map(change) });
      const named = notices.some((notice) => notice.startsWith(JSON.stringify(name)));
      count(`named, ${title}`, Number(named));
      const nonzero = columns[name].filter((cell) => Number(cell) !== 0).length;
      if (!named) misses.push({ change: title, table: table.name, column: name, "nonzero values": nonzero });
    }
  }
  const bare = { ...model, training: undefined };
  const held = await readTable(test);
  const least = [Infinity, Infinity];
  for (let turn = 0; turn < 20; turn++) {
    least[turn % 2] = Math.min(least[turn % 2], await fastest(() => predict(turn % 2 ? bare : model, held)));
  }
  return {
    table: table.name,
    "profile bytes": formatModel(model).match(/^ *"profile".*$/m)[0].length,
    "predict, ns a row": (1e9 * least[0]) / held.rows,
    "against no check": least[0] / least[1],
  };
}

export async function run({ tables }) {
  const totals = new Map();
  const count = (title, found, tried = 1) => {
    const before = totals.get(title) ?? { found: 0, tried: 0 };
    totals.set(title, { found: before.found + found, tried: before.tried + tried });
  };
  const misses = [];
  const costs = [];
  for (const table of tables) for (const seed of SEEDS) costs.push((await measure(table, seed, count, misses)) ?? []);
  const records = costs.flat();
  const means = Object.keys(records[0])
    .slice(1)
    .map((key) => [key, geometricMean(records.map((record) => record[key]))]);
  show("What the check costs", [...records, { table: "geometric mean", ...Object.fromEntries(means) }]);
  show(
    "Drift notices",
    [...totals].map(([what, total]) => ({ what, ...total })),
  );
  if (misses.length > 0) show("Changed columns that were not named", misses);
}
