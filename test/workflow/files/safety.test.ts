import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { savedModel } from "../../import/saved.ts";
import { CLI, espalier, scratch } from "../../support/command.ts";

const TABLE = `x,z,y\n${Array.from({ length: 40 }, (_, x) => `${x},${x % 2},${x < 20 ? "low" : "high"}\n`).join("")}`;
const config = (entry) => JSON.stringify({ models: [{ data: "t.csv", target: "z", ...entry }] });

function project(files = {}) {
  const folder = scratch({ "t.csv": TABLE, "test.csv": TABLE, ...files });
  expect(espalier(folder, "train t.csv --target y --out m.json --out m.cjs --out old.js").status).toBe(0);
  fs.copyFileSync(savedModel("xgboost-3.4/two.ubj"), join(folder, "x.ubj"));
  fs.cpSync(savedModel("spark-4.1/tree-many"), join(folder, "spark"), { recursive: true });
  fs.writeFileSync(join(folder, "spark/part.json"), "{}");
  fs.symlinkSync("t.csv", join(folder, "link.json"));
  fs.symlinkSync(".", join(folder, "here"));
  return folder;
}

function contents(folder) {
  const files = fs.readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile());
  return Object.fromEntries(files.map(({ name }) => [name, fs.readFileSync(join(folder, name), "latin1")]));
}

function opened(path, flags) {
  const file = fs.openSync(path, flags);
  onTestFinished(() => fs.closeSync(file));
  return file;
}

test("not even --force replaces an input", () => {
  const folder = project({
    "a.json": config({ out: "link.json" }),
    "b.json": config({ out: "here/b.json" }),
    "m.d.ts": TABLE,
  });
  const before = contents(folder);
  const stdio = [opened(join(folder, "t.csv"), "r"), "pipe", "pipe"];
  for (const command of [
    "train t.csv --target y --out link.json",
    "train link.json --target y --out here/t.csv --format model",
    "train - --target y --out link.json",
    "train m.d.ts --target y --out m.js",
    "train test.csv --target y --test t.csv --out link.json",
    "train t.csv --target y --from m.json --out m.json --format ts",
    "generate m.json --out ./m.json --format c",
    "import x.ubj --out here/x.ubj --format model",
    "import spark --out spark/part.json",
    "verify m.json m.cjs --vectors m.json",
    "verify m.json m.cjs --data link.json --vectors t.csv",
    "build --config a.json",
    "build --config b.json",
  ]) {
    const { stderr } = espalier(folder, `${command} --force`, { stdio });
    expect([command, stderr]).toEqual([command, expect.stringContaining("is an input too")]);
  }
  expect(contents(folder)).toEqual(before);
});

test("--from updates its own model", () => {
  expect(espalier(project(), "train t.csv --target y --from m.json --out here/m.json").status).toBe(0);
});

test("--vectors replaces vectors, and a predictor only with --force", () => {
  const folder = project();
  const verify = (flags) => espalier(folder, `verify m.json m.cjs --vectors ${flags}`);
  expect(verify("old.js").stderr).toContain("test vectors would replace this file");
  for (const flags of ["old.js --force", "old.js --rows 2", "v.json", "v.json --rows 2"]) {
    expect(verify(flags).stdout).toContain("wrote");
  }
});

test("a run that cannot print leaves every file as it was", () => {
  const folder = project({ "espalier.config.json": config({ out: "m.json" }) });
  const before = contents(folder);
  const stdio = ["ignore", opened(join(folder, "t.csv"), "r"), "pipe"];
  for (const command of [
    "train t.csv --target z --out m.json --out new.ts",
    "generate m.json --out m.cjs --input array --json",
    "import x.ubj --out m.json",
    "report m.json t.csv --out r.html",
    "verify m.json m.cjs --vectors v.json",
    "build",
  ]) {
    expect([command, espalier(folder, command, { stdio })]).toMatchObject([
      command,
      { status: 2, stderr: expect.stringMatching(/^error: E\w+.*write\n$/m) },
    ]);
    expect(contents(folder)).toEqual(before);
  }
});

test("a reader that goes away undoes nothing", async () => {
  const cwd = project();
  const child = spawn(process.execPath, [CLI, "generate", "m.json", "--out", "new.h"], { cwd });
  child.stdout.destroy();
  expect(await once(child, "close")).toEqual([0, null]);
  expect(contents(cwd)).toHaveProperty(["new.h"]);
});

test.each([
  ["predict deep.json t.csv", '{"format":"espalier-model","version":1,"training":{"settings":{"a":@}}}'],
  ["build --config deep.json", '{"models":[{"data":"t.csv","out":"m.ts","target":@}]}'],
  ["import deep.json --out m.ts", '{"learner":@}'],
])("%s refuses deep JSON", (command, text) => {
  const folder = scratch({ "deep.json": text.replace("@", "[".repeat(1e5) + "]".repeat(1e5)) });
  expect(espalier(folder, command).stderr).toMatch(/^error: deep.json: .*nested more than 100 levels deep/);
});
