// npm run bench -- FOLDER [SUITE...] [--only a,b]

import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { listTables } from "./harness.mjs";

const all = readdirSync(new URL("suites", import.meta.url)).map((file) => file.replace(".mjs", ""));
const { positionals, values } = parseArgs({ allowPositionals: true, options: { only: { type: "string" } } });
const [folder, ...asked] = positionals;

if (!folder || asked.some((suite) => !all.includes(suite))) {
  console.error(`Usage: npm run bench -- FOLDER [SUITE...] [--only TABLE,TABLE]\nSuites: ${all.join(", ")}`);
  process.exit(2);
}

const only = values.only?.split(",");
console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}`);
for (const suite of asked.length > 0 ? asked : all) {
  await (await import(`./suites/${suite}.mjs`)).run({ tables: listTables(folder, only), folder, only });
}
