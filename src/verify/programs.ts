import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Far beyond what any generated file takes, so only a file that never ends meets it. */
export const TIME_LIMIT_MS = 300_000;

/** A file did not compile, load or finish. The message is what the compiler or engine said. */
export class RunFailure extends Error {
  override readonly name: string = "RunFailure";
}

/** Runs `work` in a temporary folder that holds `files`. */
export async function inFolder<Result>(
  files: Readonly<Record<string, string | Uint8Array>>,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "espalier-"));
  try {
    for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** What `program` prints, or undefined when it is not installed. Throws a `RunFailure` unless it succeeds. */
export function runProgram(program: string, words: readonly string[], folder: string): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    execFile(program, words, { cwd: folder, maxBuffer: 1 << 29, timeout: TIME_LIMIT_MS }, (error, output, errors) => {
      if (!error) return resolve(output);
      if (error.code === "ENOENT") return resolve(undefined);
      const said = errors.replaceAll(join(folder, "/"), "").trim().split("\n").slice(0, 8);
      const ending = error.killed ? "it did not finish" : `it ended with ${error.signal ?? `status ${error.code}`}`;
      reject(new RunFailure(said.map((line) => line.slice(0, 200)).join("\n") || ending));
    });
  });
}
