// Seeded random pipelines on the tables with categories and gaps, beside their libraries' own answers.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as espalier from "../../../dist/index.js";
import { compared, differingInCode, recordedPipelines } from "../../import/pipelines/compare.mjs";
import { PYTHON, SCRATCH, show } from "../harness.mjs";

const RECORD = fileURLToPath(new URL("../../import/pipelines/record.py", import.meta.url));
const TABLES = ["adult", "auto_mpg", "california_housing", "penguins"];
/** One of each kind that the recorder has. */
const PIPELINES = 13;

async function compareAnswers(table) {
  const path = join(SCRATCH, `${table.name}.json.gz`);
  const seed = PIPELINES * (TABLES.indexOf(table.name) + 1);
  execFileSync(PYTHON, [RECORD, "--table", table.path, `--seed=${seed}`, `--count=${PIPELINES}`, "--out", path]);
  const result = { table: table.name, pipelines: 0, rows: 0, predict: 0, JavaScript: 0, C: 0 };
  for (const recorded of recordedPipelines(path)) {
    const found = await compared(recorded, SCRATCH, espalier);
    const [javascript, c] = await differingInCode(found, SCRATCH, espalier);
    if (found.differing + javascript + c > 0) console.log(`${table.name}, ${recorded.name} differs`);
    result.pipelines++;
    result.rows += recorded.answers.length;
    result.predict += found.differing;
    result.JavaScript += javascript;
    result.C += c;
  }
  return result;
}

export async function run({ tables, only }) {
  const results = [];
  for (const table of tables) if (only || TABLES.includes(table.name)) results.push(await compareAnswers(table));
  show("Rows that differ from the library's own predictions", results);
}
