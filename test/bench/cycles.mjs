// Runs a header on an emulated chip.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { declarations } from "../../dist/emit/c/declarations.js";
import { decodeAnswers, encodeRows, serveFunction } from "../../dist/verify/c/driver.js";
import { measureHeader } from "../../dist/verify/c/measure.js";
import { differingRows, referencePredictions } from "../../dist/verify/compare.js";
import { BOARDS, buildFirmware, runFirmware } from "../support/chips.mjs";
import { mean, SCRATCH } from "./harness.mjs";

/** The header's flash, its mean cycles on `rows`, and how many of its answers differ from the model's. */
export async function measureOnChip(header, rows, chip) {
  const { ports, double } = BOARDS[chip];
  const { count, bytes } = encodeRows(header, rows, double);
  const { flash, stack, ram } = await measureHeader(header, chip);
  if (chip === "atmega328p" && (flash > 0x8000 || stack + ram > 0x800)) return { flash };
  writeFileSync(join(SCRATCH, "model.h"), header.text);
  const source = `${ports}#include "model.h"
__attribute__((noinline, noclone)) __typeof__(model_predict(0)) timed(const ${header.api.inputType} *input) { return model_predict(input); }
#define model_predict timed
${serveFunction(header)}
int main(void) { for (int row = 0; row < ${count}; row++) model_serve(); stop(); }`;
  const { output, calls } = runFirmware(buildFirmware(chip, SCRATCH, source), bytes, "timed");
  const wrong = differingRows(
    header.model,
    referencePredictions(header.model, rows),
    decodeAnswers(header, rows, output, double),
  );
  return { flash, cycles: mean(calls.map(({ cycles }) => cycles)), wrong: wrong.length };
}

/** m2cgen's scores, with the step to a label that its user must add. */
export function m2cgenHeader(source, { model, api }) {
  const classes = model.labels.length;
  const text = `${source}
#include <stdint.h>
${declarations(api).join("\n")}
static inline model_label model_predict(const double *input) {
  double scores[${classes}];
  int best = 0;
  score((double *)input, scores);
  for (int label = 1; label < ${classes}; label++) if (scores[label] > scores[best]) best = label;
  return best;
}`;
  return { text, model, api };
}
