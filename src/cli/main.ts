#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { CommanderError } from "commander";
import { createProgram } from "./program.ts";

const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));

/** A user's mistake, or a refusal from the system: the message says it all, and a stack trace would not help. */
function isExpected(error: unknown): error is Error {
  return error instanceof Error && (error.name === "EspalierError" || "syscall" in error);
}

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  console.error(isExpected(error) ? `error: ${error.message}` : error);
  // Exit 1 means that a check found a difference, so nothing else may end with it.
  process.exitCode = 2;
}

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has seen all that it wants.
  if (error.code !== "EPIPE") fail(error);
  process.exit();
});

try {
  await (await createProgram(version, process.argv.slice(2, 4))).parseAsync();
} catch (error) {
  fail(error);
}
