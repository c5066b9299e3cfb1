import type { Tinypool } from "tinypool";

/** Below this much waiting work, in cells grown over, starting threads costs more than it saves. */
const WORTH_THREADS = 2_500_000;

export interface Progress {
  /** Both in the same units of work. `planned` grows as later steps become known. */
  readonly done: number;
  readonly planned: number;
}

/**
 * Runs jobs on worker threads, or on this one while there is little to do. A job is a pure function of plain data,
 * so where it runs never changes its result.
 */
export class Crew {
  readonly threads: number;
  private readonly onProgress: ((progress: Progress) => void) | undefined;
  private pool: Promise<Tinypool> | undefined;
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
    this.planned += work;
    // Jobs that are asked for together are all counted before the first of them is placed.
    await new Promise(setImmediate);
    const waiting = this.planned - this.done;
    if (this.threads > 1 && waiting > work && waiting > WORTH_THREADS) this.pool ??= this.startPool();
    this.report();
    const filename = new URL(`../../dist/train/${module}.js`, import.meta.url).href;
    const result: Result = this.pool ? await (await this.pool).run(task, { filename, name: job.name }) : job(task);
    this.done += work;
    this.report();
    return result;
  }

  private report(): void {
    this.onProgress?.({ done: this.done, planned: this.planned });
  }

  private async startPool(): Promise<Tinypool> {
    const { Tinypool } = await import("tinypool");
    // Flags such as --input-type, which a worker would inherit, stop it from starting.
    return new Tinypool({ minThreads: 0, maxThreads: this.threads, idleTimeout: 60_000, execArgv: [] });
  }

  async close(): Promise<void> {
    await (await this.pool)?.destroy();
  }
}
