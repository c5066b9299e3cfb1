import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Answers } from "../model/evaluate.ts";
import type { Row } from "../model/model.ts";
import { decodeAnswers, encodeRows, serveFunction } from "./c-driver.ts";
import type { Header } from "./c-header.ts";
import { inFolder, runProgram } from "./programs.ts";

export const HOST_COMPILERS = ["gcc", "clang"] as const;

/** How a host program takes rows and gives answers. */
export const FILE_PORTS = `#include <stdio.h>
#include <stdlib.h>
static FILE *rows, *answers;
static void get(void *to, size_t bytes) { if (fread(to, bytes, 1, rows) != 1) exit(1); }
static void put(const void *from, size_t bytes) { if (fwrite(from, bytes, 1, answers) != 1) exit(1); }`;

/** Compiles the header as it stands and runs it on rows from its domains. Undefined if `compiler` is not installed. */
export function runHeader(header: Header, rows: readonly Row[], compiler: string): Promise<Answers | undefined> {
  const { count, bytes } = encodeRows(header, rows);
  const main = `#include "model.h"
${FILE_PORTS}
${serveFunction(header)}
int main(void) {
  rows = fopen("rows", "rb");
  answers = fopen("answers", "wb");
  if (!rows || !answers) return 1;
  for (long row = 0; row < ${count}; row++) ${header.api.prefix}_serve();
  return fclose(answers) != 0;
}
`;
  // Optimising thousands of ifs takes far longer than running them unoptimised.
  const level = header.text.length > 100_000 ? "-O0" : "-O1";
  return inFolder({ "model.h": header.text, "main.c": main, rows: bytes }, async (folder) => {
    if ((await runProgram(compiler, ["-std=c99", level, "main.c", "-o", "main.exe"], folder)) === undefined)
      return undefined;
    await runProgram(join(folder, "main.exe"), [], folder);
    return decodeAnswers(header, rows, await readFile(join(folder, "answers")));
  });
}
