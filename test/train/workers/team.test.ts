import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { allocate, HelperFailure, Team } from "../../../src/train/workers/team.ts";

const entryPoints = [new URL("../../../src/train/workers/team.ts", import.meta.url).pathname];
const [{ text: TEAM }] = buildSync({ entryPoints, bundle: true, globalName: "team", write: false }).outputFiles;

/** A helper whose items run `body`, which sees `step`, `item` and the shared `cells`. */
function startHelper({ control }, cells, body) {
  const source = `${TEAM}
    const { control, cells } = require("node:worker_threads").workerData;
    team.follow(control, (step, item) => { ${body} });`;
  return new Worker(source, { eval: true, workerData: { control, cells } });
}

const ARRIVE = "Atomics.store(cells, 0, 1); Atomics.notify(cells, 0);";

/** Runs a step of two items, of which a helper must take one. */
const meetHelper = (team, cells) => team.run(0, 2, () => Atomics.wait(cells, 0, 0));

test("every item of every step is done once, and before the next step starts", async () => {
  const team = new Team(true);
  const cells = allocate(Int32Array, 8, true);
  const body = `${ARRIVE} if (step > 0) cells[1 + item] += step;`;
  const exits = [1, 2].map(() => once(startHelper(team, cells, body), "exit"));
  meetHelper(team, cells);
  let wrong = 0;
  for (let step = 1; step <= 1000; step++) {
    team.run(step, 7, (step, item) => {
      cells[1 + item] += step;
    });
    wrong += cells.subarray(1).filter((cell) => cell !== (step * (step + 1)) / 2).length;
  }
  team.dismiss();
  expect(wrong).toBe(0);
  expect(await Promise.all(exits)).toEqual([[0], [0]]);
});

test("the leader does not wait for a helper that is late, and the helper then leaves", async () => {
  const team = new Team(true);
  const done = [];
  team.run(0, 3, (_, item) => done.push(item));
  team.dismiss();
  expect(done).toEqual([0, 1, 2]);
  expect(await once(startHelper(team, undefined, "throw new Error()"), "exit")).toEqual([0]);
});

test.each([
  ["throws", "throw new Error('no memory')", Infinity],
  ["dies", "process.exit()", 20],
])("the leader is told when a helper %s during an item", async (_, failure, timeout) => {
  const team = new Team(true, timeout);
  const cells = allocate(Int32Array, 1, true);
  const helper = startHelper(team, cells, `${ARRIVE} ${failure}`).on("error", () => {});
  expect(() => meetHelper(team, cells)).toThrow(HelperFailure);
  await helper.terminate();
});
