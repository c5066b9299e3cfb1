import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { numberLiteral } from "../../../src/emit/js/literals.ts";
import { need, ROOT, scratch } from "../../support/command.ts";
import { blocksIn } from "../../support/pages.ts";
import { variedScripts } from "../../support/scripts.ts";

let scripts: Record<string, string>;
beforeAll(async () => {
  scripts = await variedScripts(7, 2);
});

test("a number that is respelled for a linter is the same double", () => {
  const floats = fc.float({ noNaN: true, min: -1e4, max: 1e4 });
  const near = fc.integer({ min: 3, max: 17 }).map((digits) => Number(Math.LN2.toPrecision(digits)));
  const powers = fc.integer({ min: -1074, max: 1023 }).map((power) => 2 ** power);
  const exact = fc.property(fc.oneof(floats, near, powers, fc.double()), (x) =>
    Object.is(new Function(`return ${numberLiteral(x, "module")}`)(), x),
  );
  fc.assert(exact, { seed: 1, numRuns: 5000 });
});

test("no generated file turns a rule off", () => {
  expect(Object.values(scripts).filter((text) => /eslint|biome-ignore|@ts-/.test(text))).toEqual([]);
});

test("every module and script passes the recommended rules of ESLint and typescript-eslint", (context) => {
  const eslint = realpathSync(need(context, "eslint"));
  const config = `const load = require("node:module").createRequire(${JSON.stringify(eslint)});
    module.exports = [
      load("@eslint/js").configs.recommended,
      ...load("typescript-eslint").configs.recommended,
      { files: ["*.cjs", "*.es5.js"], languageOptions: { sourceType: "commonjs" } },
    ];`;
  const cwd = scratch({ ...scripts, "eslint.config.cjs": config });
  const { stdout, stderr, status } = spawnSync(eslint, ["--max-warnings=0", ...Object.keys(scripts)], {
    cwd,
    encoding: "utf8",
  });
  expect([stdout, stderr, status]).toEqual(["", "", 0]);
});

test("every module and script passes `biome check`, with the manual's settings", () => {
  const files = Object.entries(scripts).map(([name, text]) => [`src/generated/${name}`, text]);
  const config = blocksIn("docs/javascript.md", "json").find((block) => block.includes("overrides"));
  const cwd = scratch({ ...Object.fromEntries(files), "biome.json": config });
  const words = ["check", "--error-on-warnings", "--colors=off", "src"];
  const { stdout, stderr, status } = spawnSync(join(ROOT, "node_modules/.bin/biome"), words, { cwd, encoding: "utf8" });
  expect([stdout + stderr, status]).toEqual([expect.stringMatching(`^Checked ${files.length} files.*\n$`), 0]);
});
