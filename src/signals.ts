// Defers SIGINT, SIGTERM and SIGHUP while files are being written.

import { setImmediate } from "node:timers/promises";
import { EspalierError } from "./error.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Defers terminating signals until `work` has cleaned up. A signal aborts `interrupted`, so `work` can stop. */
export async function deferringSignals<Result>(work: (interrupted: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  let received: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals): void => {
    received = signal;
    controller.abort(new EspalierError("interrupted, so nothing was written."));
  };
  for (const signal of SIGNALS) process.on(signal, hold);
  try {
    return await work(controller.signal);
  } finally {
    await setImmediate();
    for (const signal of SIGNALS) process.off(signal, hold);
    if (received && process.listenerCount(received) === 0) process.kill(process.pid, received);
  }
}
