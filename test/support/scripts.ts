import { generate } from "../../src/index.ts";
import { chain, setModels, variants } from "../emit/js/support.ts";
import { randomFormulaModel } from "./formulas.ts";
import { atMost, categoryFeature, leaf, MODEL_KINDS, modelOf, numberFeature, oneOf, randomModel } from "./models.ts";
import { ruledModel, withRandomRules } from "./rules.ts";
import { randomStreamCase } from "./streams.ts";
import { randomSumCase } from "./sums.ts";

/** A model that reads every kind of cell, under names that JavaScript has a use for. */
function cellsModel(names, imported) {
  const features = [
    numberFeature(names[0]),
    numberFeature(names[1]),
    categoryFeature(names[2], ["false", "true"]),
    categoryFeature(names[3], ["Red", `\${x}`, "a\\b"]),
  ];
  const root = atMost(
    0,
    31416e-4,
    leaf(0),
    atMost(1, 707e-3, leaf(1), oneOf(2, [1], leaf(0), oneOf(3, [1], leaf(1), leaf(0)))),
  );
  const model = modelOf(features.with(2, { ...features[2], boolean: true }), ["no", "yes"], [root]);
  const extras = [{ missingCodes: ["-999"] }, { unit: "$" }, {}, { missingCodes: ["none"] }];
  return { ...model, inputs: model.inputs.map((input, at) => ({ ...input, ...extras[at], imported })) };
}

function* models(count) {
  for (let seed = 0; seed < count; seed++) {
    const kind = MODEL_KINDS[seed % MODEL_KINDS.length];
    const random = randomModel(seed, {
      kind,
      arithmetic: ["fixed", "f32", "f64"][seed % 3],
      leaves: 1 + ((seed * 3) % 8),
      trees: 3,
    });
    yield* [random, ...variants(random).slice(-1)];
    yield randomFormulaModel(seed, { cuts: 4 });
    yield seed % 3 ? ruledModel(seed) : withRandomRules(randomFormulaModel(seed, { cuts: 2 }), seed);
    yield randomSumCase(5 * seed, { leaves: 4 }).model;
    yield randomStreamCase(seed, { statistics: 6 }).model;
  }
  yield* [chain(100, "left"), ...setModels().slice(0, 2)];
  yield cellsModel(["temp", "price", "open", "colour"]);
  yield cellsModel(["escape", "Symbol", "isNaN", "constructor"], true);
  yield modelOf([], [], [leaf(1.5)]);
  const sum = { combine: "sum", arithmetic: "fixed", base: [0], multiplier: 1, divisor: 1, link: "identity" };
  for (let turn = 0; turn < 3; turn++) yield modelOf([numberFeature("x")], [], [leaf(1), leaf(2)], sum);
  const halfway = atMost(0, Math.SQRT2, leaf(Math.fround(599.5833)), leaf(Math.fround(157.95157)));
  yield { ...modelOf([numberFeature("x", "f64")], [], [halfway]), target: "no\u00a0break" };
}

/** Varied models as TypeScript and JavaScript files, by name. Each model is written in `ways` of the possible ways. */
export async function variedScripts(count, ways) {
  const all = ["object", "array", "text"].flatMap((input) => [
    ...["ts", "mjs", "cjs"].map((format) => ({ format, input })),
    ...(input === "text" ? [] : [{ format: "es5", input }]),
  ]);
  const files = {};
  let turn = 0;
  for (const model of models(count)) {
    for (const end = turn + ways; turn < end; turn++) {
      const options = { ...all[(3 * turn) % all.length], probabilities: model.labels.length > 0 && turn % 3 !== 1 };
      if (model.stream && options.input === "text") options.input = "object";
      for (const { name, text } of await generate(model, options)) files[`${turn}-${name}`] = text;
    }
  }
  return files;
}
