import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, scratch } from "../support/command.ts";

const NAME = `espalier-code-cache-${process.getuid()}`;

function help(temporary, more = {}) {
  const env = { ...process.env, NODE_DISABLE_COMPILE_CACHE: "", TMPDIR: temporary, ...more };
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, "--help"], { env, encoding: "utf8" });
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout).toContain("Usage: espalier");
}

test("compiled code is saved privately, used again, and replaced when it is damaged or cut short", () => {
  const temporary = scratch({});
  const folder = join(temporary, NAME);
  help(temporary);
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  const path = join(folder, readdirSync(folder)[0]);
  const { mtimeMs } = statSync(path);
  help(temporary);
  expect(statSync(path).mtimeMs).toBe(mtimeMs);

  const saved = readFileSync(path);
  for (const damaged of [Buffer.from(saved).fill(7, 100), saved.subarray(0, 200), Buffer.alloc(0)]) {
    writeFileSync(path, damaged);
    help(temporary);
    expect(readFileSync(path).equals(damaged)).toBe(false);
  }
});

test("a folder that others can write to, or a link, is not used", () => {
  const [open, linked] = [scratch({}), scratch({})];
  mkdirSync(join(open, NAME));
  chmodSync(join(open, NAME), 0o777);
  mkdirSync(join(linked, "elsewhere"), { mode: 0o700 });
  symlinkSync(join(linked, "elsewhere"), join(linked, NAME));
  for (const temporary of [open, linked]) {
    help(temporary);
    expect(readdirSync(join(temporary, NAME))).toEqual([]);
  }
});

test("the command runs where no cache can be written, and writes none under NODE_DISABLE_COMPILE_CACHE", () => {
  help(join(scratch({ file: "" }), "file"));
  const temporary = scratch({});
  help(temporary, { NODE_DISABLE_COMPILE_CACHE: "1" });
  expect(readdirSync(temporary)).toEqual([]);
});
