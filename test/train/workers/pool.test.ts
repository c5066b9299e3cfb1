import { Tinypool } from "tinypool";
import { afterEach, beforeEach, expect, type MockInstance, test, vi } from "vitest";
import { allRows, prepareData } from "../../../src/train/columns/training-data.ts";
import { textbookParams } from "../../../src/train/tree/params.ts";

const values = Float64Array.of(1, 2, 3, 4);
const data = prepareData({ rows: 4, columns: [{ kind: "number", values }], target: { labels: [], values } });
const TASK = { data, rows: allRows(4), params: textbookParams(0), alphas: [0], chosen: 0, labels: [] };

/** Work that pays for new workers, and work that pays only for idle ones. */
const [MUCH, SOME] = [1e9, 200_000];

let WorkerPool: typeof import("../../../src/train/workers/pool.ts").WorkerPool;
let sent: MockInstance["mock"];
let ended: MockInstance["mock"];

beforeEach(async () => {
  // Idle workers belong to the module, so each test loads its own.
  vi.resetModules();
  ({ WorkerPool } = await import("../../../src/train/workers/pool.ts"));
  sent = vi.spyOn(Tinypool.prototype, "run").mock;
  ended = vi.spyOn(Tinypool.prototype, "destroy").mock;
});

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** Runs two jobs in a new pool. If there is a worker, the worker gets the first. */
async function runTwo(threads, work, first = TASK) {
  const pool = new WorkerPool(threads);
  const outcomes = await Promise.allSettled([first, TASK].map((task) => pool.run("growAndPrune", task, work)));
  await pool.close();
  return outcomes;
}

test("a job gives the same result in a worker and on the main thread", async () => {
  const [inWorker, onMain] = await runTwo(2, MUCH);
  expect(sent.settledResults).toMatchObject([{ type: "fulfilled", value: { leaves: [4] } }]);
  expect(inWorker).toEqual(onMain);
});

test("a little work starts no worker", async () => {
  expect(await runTwo(2, SOME)).toMatchObject([{ status: "fulfilled" }, { status: "fulfilled" }]);
  expect(sent.calls).toEqual([]);
});

test("a job that throws in a worker rejects with its error, and the workers are not reused", async () => {
  const faulty = { ...TASK, alphas: undefined };
  const [{ reason: expected }] = await runTwo(1, MUCH, faulty);
  const [failed, other] = await runTwo(2, MUCH, faulty);
  expect(sent.settledResults).toMatchObject([{ type: "rejected" }]);
  expect([failed.reason.name, failed.reason.message]).toEqual(["TypeError", expected.message]);
  expect(other.value.leaves).toEqual([4]);
  expect(ended.contexts).toContain(sent.contexts[0]);

  expect(await runTwo(2, MUCH)).toMatchObject([{ status: "fulfilled" }, { status: "fulfilled" }]);
  expect(sent.contexts).toHaveLength(2);
  expect(sent.contexts[1]).not.toBe(sent.contexts[0]);
});

test("the next pool reuses idle workers, even for a little work", async () => {
  await runTwo(2, MUCH);
  await runTwo(2, SOME);
  expect(sent.settledResults).toMatchObject([{ type: "fulfilled" }, { type: "fulfilled" }]);
  expect(sent.contexts[1]).toBe(sent.contexts[0]);
  expect(ended.contexts).not.toContain(sent.contexts[0]);
});

test("a pool of another size starts its own workers, and ends the idle ones", async () => {
  await runTwo(2, MUCH);
  await runTwo(3, MUCH);
  expect(sent.contexts).toHaveLength(2);
  expect(sent.contexts[1]).not.toBe(sent.contexts[0]);
  expect(ended.contexts).toContain(sent.contexts[0]);
});

test("workers end after a while of being idle", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  await runTwo(2, MUCH);
  expect(ended.contexts).not.toContain(sent.contexts[0]);
  vi.advanceTimersByTime(10_000);
  expect(ended.contexts).toContain(sent.contexts[0]);
});

test("a closed pool takes no job", async () => {
  const pool = new WorkerPool(2);
  await pool.close();
  await expect(pool.run("growAndPrune", TASK, MUCH)).rejects.toThrow("closed");
});
