// A worker pool that shares jobs between the main thread and worker threads, and starts workers only when they pay.

import type { Tinypool } from "tinypool";
import { startThreads } from "../../threads.ts";
import runJob, { type Helpers, type JobName, type JobResult, type JobTask, TEAM_JOBS } from "./jobs.ts";

/** With less pending work than this, in rows times columns, starting threads costs more than it saves. */
const MIN_WORK_FOR_NEW_WORKERS = 2_500_000;

/** A helper must also compile all of a job's code, and holds the job up meanwhile. */
const MIN_WORK_FOR_NEW_HELPERS = 5_000_000;

/** Workers that have run before have compiled their code, so much less work pays for them. */
const MIN_WORK_FOR_IDLE_WORKERS = 250_000;

/** The most threads that are started for the sake of one job. */
const MAX_NEW_TEAM = 8;

/** Workers are kept this long after a run, for a program that trains one model after another. */
const IDLE_MILLISECONDS = 2000;

/** The workers of the last `WorkerPool` to close. Idle workers do not keep the process alive. */
let idlePool: { readonly workers: Tinypool; readonly threads: number; readonly timer: NodeJS.Timeout } | undefined;

function takeIdlePool(): Tinypool | undefined {
  const { workers, timer } = idlePool ?? {};
  clearTimeout(timer);
  idlePool = undefined;
  return workers;
}

export interface Progress {
  /** Both in the same units of work. `planned` grows as later steps become known. */
  readonly done: number;
  readonly planned: number;
}

/** Starts a job: on `workers` if given, and otherwise on this thread. */
type StartJob = (workers?: Tinypool) => Promise<void>;

/** A job is a pure function of plain data, so the thread that runs a job never changes the result. */
export class WorkerPool {
  readonly threads: number;
  private readonly onProgress: ((progress: Progress) => void) | undefined;
  private readonly queue: StartJob[] = [];
  private workers: Tinypool | undefined;
  private dispatching = false;
  private closed = false;
  /** The number of jobs that have been sent to workers and have not finished. */
  private inFlight = 0;
  private done = 0;
  private planned = 0;

  constructor(threads: number, onProgress?: (progress: Progress) => void) {
    this.threads = threads;
    this.onProgress = onProgress;
  }

  /** `work` estimates the job's time, as the rows times columns of a fully grown tree that would take as long. */
  async run<Name extends JobName>(name: Name, task: JobTask<Name>, work: number): Promise<JobResult<Name>> {
    if (this.closed) throw new Error("the worker pool is closed");
    this.planned += work;
    const result = await new Promise<JobResult<Name>>((resolve, reject) => {
      const start = async (workers?: Tinypool): Promise<JobResult<Name>> =>
        workers ? workers.run({ name, task }) : runJob({ name, task }, await this.findHelpers(name));
      this.queue.push((workers) => start(workers).then(resolve, reject));
      if (!this.dispatching) this.dispatch().catch(reject);
    });
    this.done += work;
    this.onProgress?.({ done: this.done, planned: this.planned });
    return result;
  }

  /** Starts workers for `jobs` jobs at once, if the pending work pays for them. */
  private async startWorkers(jobs: number, minWorkForNew: number): Promise<void> {
    const { threads } = this;
    const reusable = idlePool?.threads === threads;
    const minWork = reusable ? MIN_WORK_FOR_IDLE_WORKERS : minWorkForNew;
    if (threads > 1 && this.planned - this.done > minWork)
      this.workers ??= reusable
        ? takeIdlePool()
        : await startThreads("train", Math.min(threads, jobs) - 1, threads - 1);
  }

  /** The last job in the queue has the workers' help, each as soon as it has finished its own jobs. */
  private async findHelpers(name: JobName): Promise<Helpers | undefined> {
    if (this.queue.length > 0 || !TEAM_JOBS.includes(name)) return undefined;
    await this.startWorkers(MAX_NEW_TEAM, MIN_WORK_FOR_NEW_HELPERS);
    const { workers, threads } = this;
    return workers && { count: threads - 1, run: (name, task) => workers.run({ name, task }) };
  }

  private async dispatch(): Promise<void> {
    const { queue, threads } = this;
    this.dispatching = true;
    while (queue.length > 0) {
      // Yield, so that workers' results arrive, and jobs that were requested together are all queued before one starts.
      await new Promise(setImmediate);
      if (queue.length > 1) await this.startWorkers(queue.length, MIN_WORK_FOR_NEW_WORKERS);
      // This thread cannot dispatch while it runs a job, so each worker gets a second job while the queue is long.
      while (this.workers && queue.length > 1 && this.inFlight < (threads - 1) * (queue.length > threads ? 2 : 1)) {
        this.inFlight++;
        void queue
          .shift()?.(this.workers)
          .then(() => this.inFlight--);
      }
      await queue.shift()?.();
    }
    this.dispatching = false;
  }

  /** Drops queued jobs. If any job is unfinished, as after a failure, ends the workers; otherwise keeps them idle. */
  async close(): Promise<void> {
    const { workers, threads } = this;
    this.closed = true;
    this.queue.length = 0;
    if (!workers || this.done < this.planned) return workers?.destroy();
    void takeIdlePool()?.destroy();
    idlePool = { workers, threads, timer: setTimeout(() => takeIdlePool()?.destroy(), IDLE_MILLISECONDS).unref() };
  }
}
