// The progress bar for long training runs.

import type { SingleBar } from "cli-progress";
import type { Progress } from "../workflow/train/train.ts";

/** A run that ends sooner than this needs no bar. */
const BAR_DELAY_MS = 700;

/** Runs `job` with a progress bar on standard error, if that is a terminal and the job turns out to be long. */
export async function withProgress<Result>(
  job: (onProgress?: (progress: Progress) => void) => Promise<Result>,
): Promise<Result> {
  if (!process.stderr.isTTY) return job();
  const { SingleBar } = await import("cli-progress");
  let bar: SingleBar | undefined;
  let finished = 0;
  const show = ({ done, planned }: Progress): void => {
    if (performance.now() < BAR_DELAY_MS) return;
    if (!bar) {
      bar = new SingleBar({
        format: "training {bar} {percentage}% of this stage, {duration_formatted}",
        clearOnComplete: true,
        linewrap: true,
      });
      bar.start(1, 0);
    }
    // One step's result decides the next, so the bar is of the steps that are known, and starts over when they are done.
    if (done < planned) bar.update((done - finished) / (planned - finished));
    else finished = done;
    bar.render();
  };
  try {
    return await job(show);
  } finally {
    bar?.stop();
  }
}
