// `--only` takes tables, for the comparison of answers, and xgboost, lightgbm or sklearn, for the large models.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as evaluator from "../../../dist/model/evaluate.js";
import { importModel } from "../../../dist/workflow/import.js";
import { differences, recordedCases } from "../../import/recorded.mjs";
import { CLI, PYTHON, peer, SCRATCH, show } from "../harness.mjs";

const RECORD = fileURLToPath(new URL("../../import/record", import.meta.url));
const FILES = { xgboost: "large.json", lightgbm: "large.txt", sklearn: "large.sklearn.json" };
const OUTPUTS = { javascript: "large.mjs", c: "large.h" };
/** The seconds after which m2cgen is stopped. */
const PATIENCE = 10;
const TABLES = ["adult", "auto_mpg", "california_housing", "german_credit", "penguins", "segment"];
const REPORT_MEMORY =
  "data:text/javascript,process.on('exit',()=>process.stdout.write('\\0'+process.resourceUsage().maxRSS))";

async function compareAnswers(table) {
  const folder = join(SCRATCH, table.name);
  mkdirSync(folder);
  execFileSync(PYTHON, [RECORD, ...Object.keys(FILES), "--table", table.path, "--out", folder]);
  const result = { table: table.name, models: 0, rows: 0, differences: 0 };
  for (const recorded of recordedCases(folder)) {
    const path = join(SCRATCH, recorded.file);
    writeFileSync(path, recorded.files[recorded.file]);
    const found = differences(await importModel(path), recorded, evaluator);
    if (found.length > 0) console.log(`${table.name}, ${recorded.name}: ${found[0]}`);
    result.models++;
    result.rows += recorded.rows.length;
    result.differences += found.length;
  }
  return result;
}

function timeLargeModel(library) {
  const path = join(SCRATCH, FILES[library]);
  const m2cgen = peer("large_models.py", { library, path, languages: Object.keys(OUTPUTS), limit: PATIENCE });
  return Object.entries(OUTPUTS).map(([language, name]) => {
    const words = ["--import", REPORT_MEMORY, CLI, "import", path, "--out", join(SCRATCH, name), "--json"];
    const start = performance.now();
    const output = execFileSync(process.execPath, words, { encoding: "utf8", stdio: "pipe" });
    const seconds = (performance.now() - start) / 1000;
    const [summary, kilobytes] = output.split("\0").map((text) => JSON.parse(text));
    const theirs = m2cgen[language];
    const bounded = (figure) => (theirs < PATIENCE ? figure : `over ${figure.toFixed(1)}`);
    return {
      library,
      language,
      leaves: summary.leaves,
      seconds,
      "peak MB": Math.round(kilobytes / 1024),
      "m2cgen seconds": bounded(theirs),
      "times as fast": bounded(theirs / seconds),
    };
  });
}

export async function run({ tables, only }) {
  const answers = [];
  for (const table of tables) if (only || TABLES.includes(table.name)) answers.push(await compareAnswers(table));
  if (answers.length > 0) show("Imported models beside their libraries' own answers", answers);
  const times = Object.keys(FILES)
    .filter((library) => !only || only.includes(library))
    .flatMap(timeLargeModel);
  if (times.length > 0) show("Importing and generating 1,000 trees of depth 8", times);
}
