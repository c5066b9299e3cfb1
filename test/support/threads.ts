import { Tinypool } from "tinypool";
import { expect, vi } from "vitest";

/** Runs `action`, and counts the jobs that worker threads finished meanwhile. Calls must not overlap. */
export async function countWorkerJobs(action) {
  const run = vi.spyOn(Tinypool.prototype, "run");
  try {
    const result = await action();
    return { result, workerJobs: run.mock.settledResults.filter(({ type }) => type === "fulfilled").length };
  } finally {
    run.mockRestore();
  }
}

/** Checks that `action` gives the same result on one thread and on `threads`, using workers only on `threads`. */
export async function expectSameOnThreads(threads, action) {
  const one = await countWorkerJobs(() => action(1));
  const many = await countWorkerJobs(() => action(threads));
  expect(one.workerJobs).toBe(0);
  expect(many.workerJobs).toBeGreaterThan(0);
  expect(many.result).toBe(one.result);
}
