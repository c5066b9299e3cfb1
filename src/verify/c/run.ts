// Running a C header with the host's compilers.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Row } from "../../model/model.ts";
import type { Case } from "../readings.ts";
import type { Runner } from "../runner.ts";
import { decodeAnswers, encodeRows, type Protocol } from "../wire.ts";
import { serveFunction } from "./driver.ts";
import type { Header } from "./header.ts";

const HOST_COMPILERS = ["gcc", "clang"] as const;

/** How a host program takes rows and gives answers. */
export const FILE_PORTS = `#include <stdio.h>
#include <stdlib.h>
static FILE *rows, *answers;
static void get(void *to, size_t bytes) { if (fread(to, bytes, 1, rows) != 1) exit(1); }
static void put(const void *from, size_t bytes) { if (fwrite(from, bytes, 1, answers) != 1) exit(1); }`;

/** Compiles the header as it stands, once for each compiler, and runs it on cases from its domains. */
export function hostRunner(header: Header, { serve, encode, decode }: Protocol): Runner {
  const main = `#include "model.h"
${FILE_PORTS}
${serve}
int main(int count, char **words) {
  rows = fopen("rows", "rb");
  answers = fopen(words[2], "wb");
  if (count != 3 || !rows || !answers) return 1;
  for (long left = atol(words[1]); left > 0; left--) ${header.api.prefix}_serve();
  return fclose(answers) != 0;
}
`;
  // Optimising thousands of ifs takes far longer than running them unoptimised.
  const level = header.text.length > 100_000 ? "-O0" : "-O1";
  return {
    engines: HOST_COMPILERS,
    async load(folder, cases) {
      const { count, bytes } = encode(cases);
      await folder.write({ "model.h": header.text, "main.c": main, rows: bytes });
      return async (compiler) => {
        const program = join(folder.path, `${compiler}.exe`);
        const compile = ["-std=c99", level, "main.c", "-o", program];
        if (!existsSync(program) && (await folder.run(compiler, compile)) === undefined) return undefined;
        await folder.run(program, [String(count), `${compiler}.answers`]);
        return decode(cases, Buffer.from(await folder.read(`${compiler}.answers`)));
      };
    },
  };
}

/** Runs `NAME_predict`. */
export function headerRunner(header: Header): Runner {
  const rowsOf = (cases: readonly Case[]): Row[] => cases.map(({ row }) => row);
  return hostRunner(header, {
    serve: serveFunction(header),
    encode: (cases) => encodeRows(header, rowsOf(cases)),
    decode: (cases, bytes) => decodeAnswers(header, rowsOf(cases), bytes),
  });
}
