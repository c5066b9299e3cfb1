// Every command that reads a table or a model, as a whole process, on generated tables of three sizes.

import { show, timeCommand } from "../harness.mjs";
import { generatedTable } from "../rows.mjs";

const TRAIN = "train DATA --target y";
const COMMANDS = [
  `${TRAIN} --out tree.json --out tree.ts`,
  `${TRAIN} --max-leaves 32 --out small.json`,
  `${TRAIN} --from small.json --max-leaves 32 --out kept.json`,
  `${TRAIN} --ensemble forest --out forest.json`,
  `${TRAIN} --ensemble boost --out boost.json`,
  "generate tree.json --out tree.h --out tree.es5.js",
  "predict tree.json DATA",
  "evaluate tree.json DATA",
  "explain tree.json --data DATA",
  "report tree.json DATA --out report.html",
  "diff tree.json small.json --data DATA --fail-above 1",
  "verify tree.json tree.h tree.es5.js",
];

export function run() {
  const records = COMMANDS.map((command) => ({ command: command.replace(/ DATA --target y| --out \S+/g, "") }));
  for (const rows of [500, 10_000, 100_000]) {
    const { path } = generatedTable(rows);
    for (const [at, command] of COMMANDS.entries()) {
      const { seconds, megabytes } = timeCommand(command.split(" ").map((word) => (word === "DATA" ? path : word)));
      records[at][`${rows} rows`] = `${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`;
    }
  }
  show("Time and peak memory, with 20 columns", records);
}
