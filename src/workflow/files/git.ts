// Reads a file from a git revision.

import { spawnSync } from "node:child_process";
import { EspalierError } from "../../error.ts";
import { LIMITS } from "../../model/validate.ts";

/** The bytes of `REV:path`, resolved by git in the current folder. */
export function gitFile(spec: string): Uint8Array {
  const failure = (problem: string, remedy?: string): EspalierError =>
    new EspalierError(problem, { file: spec, remedy });
  if (spec.startsWith("-")) throw failure("there is no such file, and a revision cannot start with a dash.");
  const { error, status, stdout, stderr } = spawnSync("git", ["cat-file", "blob", spec], {
    maxBuffer: LIMITS.fileBytes,
  });
  if (error) {
    const tooLarge = (error as NodeJS.ErrnoException).code === "ENOBUFS";
    throw failure(
      tooLarge ? `a model may have at most ${LIMITS.fileBytes / 1e6} MB.` : `git did not run (${error.message}).`,
    );
  }
  if (status !== 0) throw failure("there is no such file, on disk or in git.", `git says: ${String(stderr).trim()}`);
  return stdout;
}
