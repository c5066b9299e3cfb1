// The bundler plugin: runs `build` before Vite, Rollup, esbuild or webpack reads a file.

import { resolve } from "node:path";
import type { Plugin as EsbuildPlugin } from "esbuild";
import type { Plugin as RollupPlugin } from "rollup";
import type { Plugin as VitePlugin } from "vite";
import type { WebpackPluginInstance } from "webpack";
import { EspalierError } from "../error.ts";
import { configInputs, LIST_MS } from "../workflow/build/config.ts";
import { writeInputList } from "../workflow/build/stamps.ts";
import { type BuildOptions, buildOptions, CONFIG_FILE } from "../workflow/options/build.ts";
import { checkOptions } from "../workflow/options/check.ts";

const NAME = "espalier";

async function buildAndTell(options: BuildOptions): Promise<void> {
  // The CommonJS copy of this file can load the library only in this way.
  const { build, describeScore } = await import("../workflow/build/build.ts");
  const { stale, models } = await build(options);
  if (stale) {
    const texts = models.flatMap((model) => model.stale?.text ?? []);
    throw new EspalierError(texts.join("\n\n"), { remedy: "Run `espalier build`." });
  }
  for (const model of models.filter(({ files }) => files.some((file) => file.changed))) {
    const { files, notices } = model;
    const written = files.flatMap(({ name, changed }) => (changed ? `wrote ${name}` : []));
    for (const line of notices.concat(describeScore(model), written)) console.warn(`${NAME}: ${line}`);
  }
}

interface Hooks {
  rollup: RollupPlugin;
  vite: VitePlugin;
  esbuild: EsbuildPlugin;
  webpack: WebpackPluginInstance;
}

/** The build must end before the bundler resolves its first import, and each bundler has its own hook for that. */
function hooks(options: BuildOptions = {}): Hooks {
  checkOptions(buildOptions, options);
  let root = process.cwd();
  let serving = false;
  let polls = false;
  let inputs: readonly string[] = [];
  let running: Promise<unknown> = Promise.resolve();
  let listing: NodeJS.Timeout | undefined;

  const stopListing = (): void => clearInterval(listing);

  /**
   * The bundler also watches a list of the inputs, which is kept up to date. A watcher of events loses a file that is
   * deleted, and no bundler can watch the folders of wildcards, since one of those may hold its own output.
   */
  const filesToWatch = (config: string): string[] => {
    stopListing();
    const { files, wildcards } = configInputs(config);
    if (polls && !wildcards) return files;
    listing = setInterval(() => writeInputList(config, configInputs(config).files), LIST_MS).unref();
    return [...files, writeInputList(config, files)];
  };

  /** One build at a time. The error is returned, not thrown, so that faulty inputs are still watched. */
  const run = (watching: boolean): Promise<Error | undefined> => {
    const config = resolve(root, options.config ?? CONFIG_FILE);
    const outcome = running.then(() => {
      inputs = (watching ? filesToWatch(config) : configInputs(config).files).map((path) => resolve(path));
      return buildAndTell({ ...options, config }).then(
        () => undefined,
        (error: Error) => error,
      );
    });
    running = outcome;
    return outcome;
  };

  async function buildStart(this: { meta: { watchMode: boolean }; addWatchFile(path: string): void }): Promise<void> {
    const error = await run(this.meta.watchMode);
    for (const path of inputs) this.addWatchFile(path);
    if (error) throw error;
  }

  return {
    rollup: { name: NAME, buildStart, closeWatcher: stopListing },
    vite: {
      name: NAME,
      configResolved(config) {
        root = config.root;
        serving = config.command === "serve";
      },
      buildStart,
      closeWatcher: stopListing,
      closeBundle() {
        if (serving) stopListing();
      },
      // The dev server starts a build only once, but reloads the predictor whenever the predictor's file changes.
      async watchChange(path) {
        if (!serving || !inputs.includes(resolve(path))) return;
        await buildStart.call(this).catch((error: Error) => this.warn(error.message));
      },
    },
    esbuild: {
      name: NAME,
      setup(bundler) {
        root = bundler.initialOptions.absWorkingDir ?? root;
        polls = true;
        bundler.onStart(async () => {
          // esbuild does not tell a plugin whether it is watching.
          const error = await run(true);
          return { errors: error ? [{ text: error.message }] : [] };
        });
        bundler.onDispose(stopListing);
        // Only a hook on some file can name files to watch. With no `contents`, loading goes on as usual.
        bundler.onLoad({ filter: /./ }, () => ({ watchFiles: [...inputs] }));
      },
    },
    webpack: {
      apply(compiler) {
        root = compiler.context;
        let error: Error | undefined;
        for (const hook of [compiler.hooks.run, compiler.hooks.watchRun]) {
          hook.tapPromise(NAME, async () => {
            error = await run(hook === compiler.hooks.watchRun);
          });
        }
        compiler.hooks.watchClose.tap(NAME, stopListing);
        compiler.hooks.thisCompilation.tap(NAME, (compilation) => {
          compilation.fileDependencies.addAll(inputs);
          if (error) compilation.errors.push(new compiler.webpack.WebpackError(`${NAME}: ${error.message}`));
        });
      },
    },
  };
}

/** What each bundler asks of a plugin. No bundler's own types are named, since a project has only one installed. */
interface Plugins {
  vite(options?: BuildOptions): { name: string };
  rollup(options?: BuildOptions): { name: string };
  esbuild(options?: BuildOptions): { name: string; setup(build: unknown): void | Promise<void> };
  webpack(options?: BuildOptions): { apply(compiler: unknown): void };
}

/** Runs `espalier build` before the bundler reads a file. Call the function named for the bundler. */
const espalier: Plugins = {
  vite: (options) => hooks(options).vite,
  rollup: (options) => hooks(options).rollup,
  esbuild: (options) => hooks(options).esbuild,
  webpack: (options) => hooks(options).webpack,
};

export default espalier;
