// Every command that reads a table or a model, as a whole process, on tables of every shape and size.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { SCRATCH, timeCommand } from "../harness.mjs";
import { showBySize } from "../shapes.mjs";

const COMMANDS = [
  "train TABLE --out tree.json --out tree.ts",
  "train TABLE --max-leaves 32 --out small.json",
  "train TABLE --from small.json --max-leaves 32 --out kept.json",
  "train TABLE --ensemble forest --out forest.json",
  "train TABLE --ensemble boost --out boost.json",
  "generate tree.json --out tree.h --out tree.es5.js",
  "predict tree.json DATA",
  "predict forest.json DATA",
  "evaluate tree.json DATA",
  "explain tree.json --data DATA",
  "explain forest.json --data DATA",
  "report tree.json DATA --out report.html",
  "diff tree.json small.json --data DATA --fail-above 1",
  "verify tree.json tree.h tree.es5.js",
  "build",
  "build --check",
];

function measure({ path, target, keep }) {
  const config = { models: [{ data: path, target, keep, out: ["built.json", "built.ts"] }] };
  writeFileSync(join(SCRATCH, "espalier.config.json"), JSON.stringify(config));
  const words = { DATA: path, TABLE: [path, "--target", target, "--keep", keep.join()] };
  const timed = (command) => timeCommand(command.split(" ").flatMap((word) => words[word] ?? word));
  return Object.fromEntries(COMMANDS.map((command) => [command.replace(/ TABLE| --out \S+/g, ""), timed(command)]));
}

export const run = ({ only }) => showBySize(only, measure);
