// Runs generated code by its documented interface alone, with none of `verify`'s drivers.

import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { FILE_PORTS } from "../../src/verify/c/run.ts";
import { BOARDS, buildFirmware, runFirmware } from "./chips.mjs";
import { ROOT, scratch } from "./command.ts";

/** What a C program writes, on a chip or under a host compiler. Each part has a header's `text`, `statements` and input `bytes`. */
export function outputOf(where, parts, flags = []) {
  const source = (ports, start, end) =>
    [
      ports,
      ...parts.map(({ text }) => text),
      "int main(void) {",
      start,
      ...parts.map(({ statements }) => statements),
      end,
      "return 0; }\n",
    ].join("\n");
  const input = Buffer.concat(parts.flatMap(({ bytes }) => bytes));
  if (BOARDS[where])
    return runFirmware(buildFirmware(where, scratch(), source(BOARDS[where].ports, "", "stop();"), { flags }), input)
      .output;
  const main = source(FILE_PORTS, 'rows = fopen("rows", "rb"); answers = fopen("answers", "wb");', "fclose(answers);");
  const cwd = scratch({ "main.c": main, rows: input });
  execFileSync(where, [...flags, "main.c", "-o", "main"], { cwd, stdio: "pipe" });
  execFileSync(join(cwd, "main"), { cwd });
  return readFileSync(join(cwd, "answers"));
}

export const floatsIn = (bytes) => Array.from({ length: bytes.length / 4 }, (_, at) => bytes.readFloatLE(4 * at));

/** What the strictest type check prints of the modules, and its exit status. */
export function typeCheck(modules) {
  const flags = "strict noEmit noUncheckedIndexedAccess exactOptionalPropertyTypes noUnusedLocals noUnusedParameters";
  const compilerOptions = { ...Object.fromEntries(flags.split(" ").map((flag) => [flag, true])), lib: ["es2020"] };
  const cwd = scratch({ ...Object.fromEntries(modules), "tsconfig.json": JSON.stringify({ compilerOptions }) });
  const { stdout, status } = spawnSync(join(ROOT, "node_modules/.bin/tsc"), [], { cwd, encoding: "utf8" });
  return [stdout, status];
}
