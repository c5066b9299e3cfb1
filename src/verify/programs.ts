// Running compilers and engines in a temporary folder.

import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deferringSignals } from "../signals.ts";

/** Far beyond what any generated file takes, so only a file that never ends meets it. */
const TIME_LIMIT_MS = 300_000;

/** A file did not compile, load or finish. The message is what the compiler or engine said. */
export class RunFailure extends Error {
  override readonly name: string = "RunFailure";
}

/** A temporary folder to run programs in. */
export interface Folder {
  readonly path: string;
  write(files: Readonly<Record<string, string | Uint8Array>>): Promise<void>;
  read(name: string): Promise<Uint8Array>;
  /** What `program` prints, or undefined when it is not installed. Throws a `RunFailure` unless it succeeds. */
  run(program: string, words: readonly string[]): Promise<string | undefined>;
}

function folderAt(path: string, signal: AbortSignal): Folder {
  const options = { cwd: path, maxBuffer: 1 << 29, timeout: TIME_LIMIT_MS, signal };
  return {
    path,
    async write(files) {
      for (const [name, content] of Object.entries(files)) await writeFile(join(path, name), content);
    },
    read: (name) => readFile(join(path, name)),
    run: (program, words) =>
      new Promise((resolve, reject) => {
        execFile(program, words, options, (error, output, errors) => {
          if (signal.aborted) return reject(signal.reason);
          if (!error) return resolve(output);
          if (error.code === "ENOENT") return resolve(undefined);
          const said = errors.replaceAll(join(path, "/"), "").trim().split("\n").slice(0, 8);
          const ending = error.killed ? "it did not finish" : `it ended with ${error.signal ?? `status ${error.code}`}`;
          reject(new RunFailure(said.map((line) => line.slice(0, 200)).join("\n") || ending));
        });
      }),
  };
}

/** Runs `work` in a folder that is removed afterwards, even after Ctrl-C. */
export function inFolder<Result>(work: (folder: Folder) => Promise<Result>): Promise<Result> {
  return deferringSignals(async (interrupted) => {
    const path = await mkdtemp(join(tmpdir(), "espalier-"));
    try {
      return await work(folderAt(path, interrupted));
    } finally {
      // A compiler that was told to stop may still be writing.
      await rm(path, { recursive: true, force: true, maxRetries: 5 });
    }
  });
}
