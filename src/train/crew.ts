import type { Tinypool } from "tinypool";

/** Below this much waiting work, in cells grown over, starting threads costs more than it saves. */
const WORTH_THREADS = 2_500_000;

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
export class Crew {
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

  /**
   * `job` is exported under its own name from `module`, a path in this folder without its ending.
   * `work` is about the rows times columns of one fully grown tree that would take as long.
   */
  async run<Task, Result>(module: string, job: (task: Task) => Result, task: Task, work: number): Promise<Result> {
    if (this.closed) throw new Error("the crew is closed");
    this.planned += work;
    const filename = new URL(`../../dist/train/${module}.js`, import.meta.url).href;
    const result = await new Promise<Result>((resolve, reject) => {
      const start = async (pool?: Tinypool): Promise<Result> =>
        pool ? pool.run(task, { filename, name: job.name }) : job(task);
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
      if (threads > 1 && waiting.length > 1 && this.planned - this.done > WORTH_THREADS)
        this.pool ??= await this.startPool();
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

  private async startPool(): Promise<Tinypool> {
    const { Tinypool } = await import("tinypool");
    return new Tinypool({
      minThreads: Math.min(this.threads, this.waiting.length) - 1,
      maxThreads: this.threads - 1,
      concurrentTasksPerWorker: 2,
      idleTimeout: 60_000,
      // Flags such as --input-type, which a worker would inherit, stop it from starting.
      execArgv: [],
    });
  }

  /** Drops the jobs that have not started, as after a failure, and ends the workers. */
  async close(): Promise<void> {
    this.closed = true;
    this.waiting.length = 0;
    await this.pool?.destroy();
  }
}
