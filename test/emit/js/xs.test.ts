// Moddable XS, which `.ci/build-xs` builds as `xsnap`.

import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { differingRows, referencePredictions } from "../../../src/verify/compare.ts";
import { driverScript } from "../../../src/verify/js/driver.ts";
import { readAnswers } from "../../../src/verify/packed-rows.ts";
import { probeRows } from "../../../src/verify/probes.ts";
import { need, scratch } from "../../support/command.ts";
import { randomFormulaCase } from "../../support/formulas.ts";
import { MODEL_KINDS, randomModel } from "../../support/models.ts";
import { randomSumCase } from "../../support/sums.ts";
import { awkwardModel, chain, emit, setModels } from "./support.ts";

const MODELS = {
  ...Object.fromEntries(
    MODEL_KINDS.map((kind, seed) => [
      `a random ${kind}`,
      randomModel(seed, { kind, arithmetic: ["fixed", "f32", "f64"][seed % 3], trees: 3, leaves: 20 }),
    ]),
  ),
  formulas: randomFormulaCase(1).model,
  "sums and linear leaves": randomSumCase(0, { shape: "linear" }).model,
  "awkward names": awkwardModel("category"),
  "a set of categories": setModels()[0],
  "a tree 1,200 deep": chain(1200, "right"),
};

test.for(Object.keys(MODELS))("XS runs %s as a script, a small script and a module", (name, context) => {
  const xs = need(context, "xsnap");
  const model = MODELS[name];
  const rows = [...probeRows(model, [], name.includes("deep") ? 20 : 150)];
  const driver = (predictor) =>
    driverScript(
      predictor,
      model,
      rows.map((row) => ({ row })),
      false,
    );
  const text = (format, optimize) => emit(format, model, { optimize, probabilities: true }).code;
  const script = (optimize) => `var exports = {};\n${text("es5", optimize)}${driver("exports")}`;
  const cwd = scratch({
    "speed.js": script("speed"),
    "size.js": script("size"),
    "predictor.mjs": text("mjs", "speed"),
    "main.mjs": `import * as predictor from "./predictor.mjs"${driver("predictor")}`,
  });
  for (const file of ["speed.js", "size.js", "main.mjs"]) {
    const answers = readAnswers(execFileSync(xs, [file], { cwd, encoding: "utf8" }), model, rows.length);
    expect(differingRows(model, referencePredictions(model, rows), answers), file).toEqual([]);
  }
});
