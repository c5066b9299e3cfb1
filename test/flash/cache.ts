// Keeps trained models and compiled sizes between runs of the fit.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const FOLDER = "node_modules/.cache/fit-flash";

/** What `make` gives, as JSON. `key` holds all that it depends on. */
export async function cached(key, make) {
  const file = join(FOLDER, createHash("sha256").update(JSON.stringify(key)).digest("hex"));
  if (!existsSync(file)) {
    mkdirSync(FOLDER, { recursive: true });
    writeFileSync(file, JSON.stringify(await make()));
  }
  return JSON.parse(readFileSync(file, "utf8"));
}
