// The C that takes a row and gives its answer. A host and an emulated chip differ only in how they define `get` and `put`.

import { access } from "../../emit/c/api.ts";
import { typeName } from "../../emit/c/syntax.ts";
import { block, type Code, code } from "../../emit/code.ts";
import { TYPES } from "../../emit/program/scalars.ts";
import type { Header } from "./header.ts";

/** A function `NAME_serve`, which takes one row by `get(to, bytes)` and gives its answer by `put(from, bytes)`. */
export function serveFunction({ api, real, probabilities }: Header): Code {
  const { prefix, inputType, fields, labels } = api;
  return block(code`static void ${prefix}_serve(void)`, [
    code`${inputType} input[${api.array ? Math.max(fields.length, 1) : 1}];`,
    ...fields.map((field) => code`get(&${access(field)}, sizeof ${access(field)});`),
    code`const ${typeName(real ?? TYPES.i64)} answer = ${prefix}_predict(input);`,
    "put(&answer, sizeof answer);",
    probabilities &&
      code`float shares[${labels.length}];\n${prefix}_probabilities(input, shares);\nput(shares, sizeof shares);`,
  ]);
}
