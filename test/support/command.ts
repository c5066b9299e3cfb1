import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist/espalier.cjs");

/** A folder that holds `files` and lasts until the test ends. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "espalier-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Runs the built command in `cwd`. Text is split at spaces. */
export function espalier(cwd, words, options = {}) {
  const list = typeof words === "string" ? words.split(" ") : words;
  return spawnSync(process.execPath, [CLI, ...list], { cwd, encoding: "utf8", maxBuffer: 1 << 28, ...options });
}

/** The path of an optional program. Without it the test skips and says why, except in CI, where it fails. */
export function need(context, program) {
  const path = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (path) return path;
  if (process.env.CI) throw new Error(`${program} is not installed, and CI must run every test`);
  return context.skip(`${program} is not installed`);
}
