import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, scratch } from "./support/command.ts";

const PROGRAM = `import { generate, type Model, readTable, train } from "espalier";
import { predict } from "./weather.js";

const model: Model = await train(await readTable("weather.csv"), { target: "weather", maxDepth: 2 });
const [file] = await generate(model, { format: "ts" });
const answer = predict({ precipitation: 12, temp_max: 11, temp_min: 7, wind: 3 });
console.log(answer, file?.text.includes("export function predict"));
// @ts-expect-error: the options are typed.
void (() => train(undefined as never, { criterion: "none" }));
`;

test("the packed tarball installs outside the checkout, and does the main job by command and by library", {
  timeout: 300_000,
}, () => {
  const folder = scratch({
    "package.json": '{ "type": "module" }',
    "weather.csv": readFileSync(join(ROOT, "examples/weather/weather.csv")),
    "program.ts": PROGRAM,
  });
  const run = (program, words, cwd = folder) => execFileSync(program, words, { cwd, encoding: "utf8", stdio: "pipe" });
  const [{ filename }] = JSON.parse(
    run("npm", ["pack", "--ignore-scripts", "--json", "--pack-destination", folder], ROOT),
  );
  run("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", "--engine-strict", `./${filename}`]);

  const summary = run(
    "npx",
    "espalier train weather.csv --target weather --out weather.ts --out weather.json".split(" "),
  );
  expect(summary).toMatch(/held-out rows[\s\S]*wrote weather\.ts/);
  run(join(ROOT, "node_modules/.bin/tsc"), ["--strict", "--module", "nodenext", "--target", "es2022", "program.ts"]);
  expect(run(process.execPath, ["program.js"])).toBe("rain true\n");
});
