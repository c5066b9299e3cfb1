import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, scratch } from "./support/command.ts";
import { blocksIn, QUICK_NPM } from "./support/pages.ts";

const TABLE = "examples/weather/weather.csv";

const PROGRAM = `import { generate, type Model, readTable, train } from "espalier";
import { predict } from "./weather.js";

const model: Model = await train(await readTable("../espalier/${TABLE}"), { target: "weather", maxDepth: 2 });
const [file] = await generate(model, { format: "ts" });
const answer = predict({ precipitation: 12, temp_max: 11, temp_min: 7, wind: 3 });
console.log(answer, file?.text.includes("export function predict"));
// @ts-expect-error: the options are typed.
void (() => train(undefined as never, { criterion: "none" }));
`;

test("the packed tarball installs as the README says, and does the main job by command and by library", {
  timeout: 300_000,
}, () => {
  const beside = scratch({
    "app/package.json": '{ "type": "module" }',
    "app/program.ts": PROGRAM,
    [`espalier/${TABLE}`]: readFileSync(join(ROOT, TABLE)),
  });
  const env = { ...process.env, ...QUICK_NPM, npm_config_engine_strict: "true" };
  const run = (program, words, cwd = join(beside, "app")) =>
    execFileSync(program, words, { cwd, env, encoding: "utf8", stdio: "pipe" });
  run("npm", ["pack", "--ignore-scripts", "--pack-destination", join(beside, "espalier")], ROOT);

  const summary = run("sh", ["-ec", blocksIn("README.md", "console").find((block) => block.includes(".tgz"))]);
  expect(summary).toMatch(/held-out rows[\s\S]*wrote weather\.ts/);
  const strict = ["--strict", "--module", "nodenext", "--target", "es2022", "program.ts"];
  const checked = spawnSync(join(ROOT, "node_modules/.bin/tsc"), strict, {
    cwd: join(beside, "app"),
    encoding: "utf8",
  });
  expect([checked.stdout, checked.status]).toEqual(["", 0]);
  expect(run(process.execPath, ["program.js"])).toBe("rain true\n");

  // No bundler is installed here, so the plugin's types may name none.
  writeFileSync(
    join(beside, "app/bundle.ts"),
    'import espalier from "espalier/plugin";\nespalier.vite({ check: true });\n',
  );
  expect(run(join(ROOT, "node_modules/.bin/tsc"), strict.with(-1, "bundle.ts"))).toBe("");

  // From Node 21 to 22.11, `require` loads no ES module.
  const models = [{ data: `../espalier/${TABLE}`, target: "weather", maxDepth: 2, out: ["built.ts"] }];
  writeFileSync(join(beside, "app/espalier.config.json"), JSON.stringify({ models }));
  const start = 'require("espalier/plugin").default.rollup().buildStart.call({ meta: {}, addWatchFile() {} })';
  const oldRequire = process.features.require_module ? ["--no-experimental-require-module"] : [];
  run(process.execPath, [...oldRequire, "-e", start]);
  expect(readFileSync(join(beside, "app/built.ts"), "utf8")).toContain("export function predict");
});
