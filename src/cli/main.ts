// The command's entry point: runs the command line, and turns an error into a message and an exit code.

import { packageVersion } from "../package.ts";
import { exitWithOutput } from "./print.ts";
import { createProgram, usageExit } from "./program.ts";

/** A user's mistake, or a refusal from the system: the message is enough, and a stack trace would not help. */
function isExpected(error: unknown): error is Error {
  return error instanceof Error && (error.name === "EspalierError" || "syscall" in error);
}

function fail(error: unknown): void {
  process.exitCode = usageExit(error);
  if (process.exitCode !== undefined) return;
  const lowScore = error instanceof Error && error.name === "LowScoreError";
  console.error(lowScore || isExpected(error) ? `error: ${error.message}` : error);
  // Exit 1 means that a check failed, so no other error may exit with 1.
  process.exitCode = lowScore ? 1 : 2;
}

async function run(words: readonly string[]): Promise<void> {
  const program = await createProgram(packageVersion(), words.slice(0, 2));
  try {
    await program.parseAsync();
  } catch (error) {
    fail(error);
    const advice = process.exitCode === 2 && (await import("./unquoted.ts")).quotingAdvice(program, words);
    if (advice) console.error(advice);
  }
}

exitWithOutput(fail);
run(process.argv.slice(2)).catch(fail);
