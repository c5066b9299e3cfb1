import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { build } from "../../../src/index.ts";
import { CLI } from "../../support/command.ts";
import { blocksIn } from "../../support/pages.ts";
import { project, ROOM_MODEL, roomTable } from "../../support/project.ts";

const WEATHER = { data: "weather.csv", target: "state", out: "weather.json" };

test("the manual's pull-request job takes a model that is new, changed, unchanged or deleted", async () => {
  const [job] = blocksIn("docs/review.md", "yaml");
  const script = [/run: (.* --check)/, /run: \|\n(.*)/s].map((step) => step.exec(job)[1]).join("\n");
  const repository = project([ROOM_MODEL], {
    ".gitignore": "node_modules\nsummary\n",
    "node_modules/.bin/espalier": `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`,
  });
  const { folder: cwd, config, path, read, write } = repository;
  chmodSync(path("node_modules/.bin/espalier"), 0o755);
  const git = (...words) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...words], { cwd, stdio: "pipe" });
  const commit = async (models) => {
    write("espalier.config.json", JSON.stringify({ models }));
    await build({ config });
    git("add", "--all");
    git("commit", "--message=change");
  };
  const run = (BASE) => {
    write("summary", "");
    const env = { ...process.env, BASE, MODEL: /MODEL: (.*)/.exec(job)[1], GITHUB_STEP_SUMMARY: "summary" };
    return [spawnSync("bash", ["-ec", script], { cwd, env }).status, read("summary")];
  };
  git("init");
  await commit([ROOM_MODEL]);

  write("weather.csv", roomTable(40));
  await commit([ROOM_MODEL, WEATHER]);
  expect(run("HEAD^")).toEqual([0, "weather.json is new.\n"]);
  expect(run("HEAD")).toEqual([0, expect.stringContaining("equivalent")]);
  expect(run("a-commit-that-was-not-fetched")).toEqual([128, ""]);

  write("weather.csv", roomTable(60));
  await commit([ROOM_MODEL, WEATHER]);
  expect(run("HEAD^")).toEqual([1, expect.stringContaining("59.5")]);

  for (const name of ["weather.json", "weather.csv"]) rmSync(path(name));
  await commit([ROOM_MODEL]);
  expect(run("HEAD^")).toEqual([0, "weather.json is deleted.\n"]);
});
