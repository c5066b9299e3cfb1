import type { Tinypool } from "tinypool";
import { startThreads } from "../../threads.ts";
import runJob, { type JobName, type JobResult, type JobTask } from "./jobs.ts";

/** Below this much waiting work, in cells grown over, starting threads costs more than it saves. */
const WORTH_THREADS = 2_500_000;

/** Workers that have run before have compiled their code, and pay for much less. */
const WORTH_WARM_THREADS = 250_000;

/** A program that trains one model after another finds its workers waiting for this many milliseconds. */
const REST = 2000;

/** The workers of the last crew. They do not keep the process alive. */
let resting: { readonly pool: Tinypool; readonly threads: number; readonly timer: NodeJS.Timeout } | undefined;

function wake(): Tinypool | undefined {
  const { pool, timer } = resting ?? {};
  clearTimeout(timer);
  resting = undefined;
  return pool;
}

export interface Progress {
  /** Both in the same units of work. `planned` grows as later steps become known. */
  readonly done: number;
  readonly planned: number;
}

/** Starts a job: on the pool if one is given, and otherwise here and now. */
type Start = (pool?: Tinypool) => Promise<void>;

/**
 * Shares jobs between this thread and, once there is enough to do, worker threads. A job is a pure function of plain
 * data, so where it runs never changes its result.
 */
export class WorkerPool {
  readonly threads: number;
  private readonly onProgress: ((progress: Progress) => void) | undefined;
  private readonly waiting: Start[] = [];
  private pool: Tinypool | undefined;
  private dealing = false;
  private closed = false;
  /** The number of jobs that are with the workers. */
  private away = 0;
  private done = 0;
  private planned = 0;

  constructor(threads: number, onProgress?: (progress: Progress) => void) {
    this.threads = threads;
    this.onProgress = onProgress;
  }

  /** `work` is about the rows times columns of one fully grown tree that would take as long. */
  async run<Name extends JobName>(name: Name, task: JobTask<Name>, work: number): Promise<JobResult<Name>> {
    if (this.closed) throw new Error("the worker pool is closed");
    this.planned += work;
    const result = await new Promise<JobResult<Name>>((resolve, reject) => {
      const start = (pool?: Tinypool): Promise<JobResult<Name>> =>
        pool ? pool.run({ name, task }) : runJob({ name, task });
      this.waiting.push((pool) => start(pool).then(resolve, reject));
      if (!this.dealing) this.deal().catch(reject);
    });
    this.done += work;
    this.onProgress?.({ done: this.done, planned: this.planned });
    return result;
  }

  private async deal(): Promise<void> {
    const { waiting, threads } = this;
    this.dealing = true;
    while (waiting.length > 0) {
      // Between jobs, results come in, and jobs that are asked for together are all counted before one is placed.
      await new Promise(setImmediate);
      const warm = resting?.threads === threads;
      if (threads > 1 && waiting.length > 1 && this.planned - this.done > (warm ? WORTH_WARM_THREADS : WORTH_THREADS))
        this.pool ??= warm
          ? wake()
          : await startThreads("train/workers/jobs.js", Math.min(threads, waiting.length) - 1, threads - 1);
      // This thread cannot hand out work while it does its own, so each worker gets a spare job while there are plenty.
      while (this.pool && waiting.length > 1 && this.away < (threads - 1) * (waiting.length > threads ? 2 : 1)) {
        this.away++;
        void waiting
          .shift()?.(this.pool)
          .then(() => this.away--);
      }
      await waiting.shift()?.();
    }
    this.dealing = false;
  }

  /** Drops the jobs that have not started, as after a failure, and ends any workers that are still at work. */
  async close(): Promise<void> {
    const { pool, threads } = this;
    this.closed = true;
    this.waiting.length = 0;
    if (!pool || this.done < this.planned) return pool?.destroy();
    void wake()?.destroy();
    resting = { pool, threads, timer: setTimeout(() => wake()?.destroy(), REST).unref() };
  }
}
