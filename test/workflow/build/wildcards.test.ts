import { mkdirSync, renameSync, rmSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { build } from "../../../src/workflow/build/build.ts";
import { watchBuild } from "../../../src/workflow/build/watch.ts";
import { espalier } from "../../support/command.ts";
import { project, roomTable } from "../../support/project.ts";

const MODEL = { data: "logs/{site}/*.csv", target: "state", out: "room.json" };

test("a file that is added, renamed or removed is a change, and the current folder is none", async () => {
  const { config, folder, path, write } = project([MODEL], { "logs/a/1.csv": roomTable(40) });
  const trained = async () => (await build({ config })).models[0].trained;
  expect(espalier(folder, "build").status).toBe(0);
  expect(await trained()).toBe(false);
  write("logs/a/2.csv", roomTable(40));
  expect(await trained()).toBe(true);
  renameSync(path("logs/a"), path("logs/b"));
  expect(await trained()).toBe(true);
  rmSync(path("logs/b/2.csv"));
  expect(await trained()).toBe(true);
  rmSync(path("logs/b/1.csv"));
  await expect(trained()).rejects.toThrow("no file matches");
});

test("an output that an input's wildcards would match is refused before it exists", async () => {
  const { config } = project([{ ...MODEL, data: "room.*" }]);
  await expect(build({ config })).rejects.toThrow("is an input of the build");
});

test("watching sees files come and go, in folders that were not there", async () => {
  const { config, path, read, write } = project([MODEL]);
  const outcomes = [];
  onTestFinished(watchBuild({ config }, (outcome) => outcomes.push(outcome)));
  const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });
  const unmatched = () => expect(outcomes.at(-1).message).toContain("no file matches");
  await eventually(unmatched);
  mkdirSync(path("logs/a"), { recursive: true });
  write("logs/a/1.csv", roomTable(60));
  await eventually(() => expect(read("room.json")).toContain("59.5"));
  rmSync(path("logs/a/1.csv"));
  await eventually(unmatched);
});
