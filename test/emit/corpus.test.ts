// Generated code is committed and reviewed, so it must not change by accident. This holds a digest of every format
// for a varied corpus of models. After a change that is meant, `npm test -- -u` records them again.

import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { EspalierError, generate } from "../../src/index.ts";
import { corpus } from "../support/corpus.ts";

async function digest(model, options) {
  try {
    const files = await generate(model, options);
    return createHash("sha256").update(JSON.stringify(files)).digest("base64url").slice(0, 8);
  } catch (error) {
    if (error instanceof EspalierError) return "refused";
    throw error;
  }
}

test("the corpus compiles to the code that was recorded", async () => {
  const lines = [];
  for (const { name, model, outputs } of corpus(80)) {
    const digests = [];
    for (const options of outputs) digests.push(`${options.format}:${await digest(model, options)}`);
    lines.push(`${name} ${digests.join(" ")}\n`);
  }
  await expect(lines.join("")).toMatchFileSnapshot("fixtures/corpus.txt");
});
