import { spawn } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { CLI, espalier, scratch } from "../../support/command.ts";
import { project, ROOM_MODEL, roomTable } from "../../support/project.ts";

const MODELS = [{ ...ROOM_MODEL, out: "room.json" }];

test("builds from any folder, and --check exits with 1 on stale output", () => {
  const { folder, config, write } = project(MODELS);
  expect(espalier(scratch(), ["build", "--config", config]).status).toBe(0);
  expect(espalier(folder, "build")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("unchanged room.json"),
  });
  expect(espalier(folder, "build --check")).toMatchObject({ status: 0, stdout: expect.stringContaining("up to date") });
  write("room.csv", roomTable(45));
  expect(espalier(folder, "build --check")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("occupied -> empty"),
  });
  expect(JSON.parse(espalier(folder, "build --check --json").stdout).models[0].stale.difference.changes).toHaveLength(
    1,
  );
});

test.each([
  ["build", "espalier.config.json"],
  ["build --check --watch", "--check does not apply with --watch"],
  ["build --json --watch", "--watch does not apply with --json"],
  ["build --check --force", "does not apply"],
])("%s is refused in an empty folder", (words, message) => {
  expect(espalier(scratch(), words)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test("--watch prints an error and goes on", async () => {
  const { folder, write } = project(MODELS, { "room.csv": "a,b\n1,2\n" });
  const child = spawn(process.execPath, [CLI, "build", "--watch"], { cwd: folder });
  onTestFinished(() => void child.kill());
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  await vi.waitFor(() => expect(output).toContain("error: "), { timeout: 60_000 });
  write("room.csv", roomTable(45));
  await vi.waitFor(() => expect(output).toContain("wrote room.json"), { timeout: 60_000 });
});
