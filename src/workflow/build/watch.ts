// `build --watch`: polls the inputs, and builds again after a change.

import { unwatchFile, watchFile } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { wrongArgument } from "../options/arguments.ts";
import { type BuildOptions, buildOptions } from "../options/build.ts";
import { checkApplicable, checkValues } from "../options/check.ts";
import { type BuildResult, build } from "./build.ts";
import { configInputs, LIST_MS } from "./config.ts";

/** Paths are polled, not watched: an editor may replace a file, and a file or its folder may not exist yet. */
const POLL_MS = 100;

/** A file must rest for longer than a poll, so that a table which is still being written is not trained on. */
const REST_MS = 250;

/**
 * Builds now, and again whenever the config file or an input changes, comes or goes, one build at a time. `report` gets each result,
 * or the error that ended the build. Returns a function that stops watching and waits for a running build.
 */
export function watchBuild(options: BuildOptions, report: (outcome: BuildResult | Error) => void): () => Promise<void> {
  checkValues(buildOptions, options);
  if (typeof report !== "function") throw wrongArgument("a function to tell of each build", report);
  checkApplicable(buildOptions, { ...options, watch: true });
  let watched: readonly string[] = [];
  let timer: NodeJS.Timeout | undefined;
  let running = Promise.resolve();
  let stopped = false;

  const watch = (paths: readonly string[]): void => {
    for (const path of watched) if (!paths.includes(path)) unwatchFile(path, changed);
    for (const path of paths) if (!watched.includes(path)) watchFile(path, { interval: POLL_MS }, changed);
    watched = paths;
  };
  const rebuild = (): void => {
    running = running.then(async () => {
      if (stopped) return;
      watch(configInputs(options.config).files);
      report(await build(options).catch((error: Error) => error));
    });
  };
  const rebuildAfterRest = (): void => {
    clearTimeout(timer);
    timer = setTimeout(rebuild, REST_MS);
  };
  const changed = (now: { nlink: number }, before: { nlink: number }): void => {
    // Node also calls once for a path that was absent from the start.
    if (now.nlink > 0 || before.nlink > 0) rebuildAfterRest();
  };
  const listing = setInterval(() => {
    const { files, wildcards } = configInputs(options.config);
    if (!wildcards || isDeepStrictEqual(files, watched)) return;
    watch(files);
    rebuildAfterRest();
  }, LIST_MS);

  rebuild();
  return async () => {
    stopped = true;
    clearInterval(listing);
    await running;
    watch([]);
    clearTimeout(timer);
  };
}
