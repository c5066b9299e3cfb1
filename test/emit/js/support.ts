import { expect } from "vitest";
import { es5 } from "../../../src/emit/js/es5.ts";
import { moduleTarget } from "../../../src/emit/js/module.ts";
import { simplify } from "../../../src/model/simplify.ts";
import { differingRows, referencePredictions } from "../../../src/verify/compare.ts";
import { probeRows } from "../../../src/verify/probes.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature, oneOf } from "../../support/models.ts";
import { runScript } from "../../support/runs.ts";

export const TARGETS = { ts: moduleTarget("typescript"), mjs: moduleTarget("es"), cjs: moduleTarget("commonjs"), es5 };

export function emit(format, model, given = {}) {
  const options = { name: "model", input: "object", probabilities: false, optimize: "speed", ...given };
  const simplified = simplify(model, options.probabilities);
  const emitted = TARGETS[format].emit(simplified, options);
  return { ...emitted, bytes: () => TARGETS[format].bytes(simplified, options) };
}

/** The exports of the model's CommonJS module or ES5 script. */
export function load(format, model, options?) {
  const module = { exports: {} };
  new Function("module", "exports", emit(format, model, options).code)(module, module.exports);
  return module.exports;
}

export async function expectExact(engine, format, model, options = {}, rows = [...probeRows(model)]) {
  const answers = await runScript(engine, { format, text: emit(format, model, options).code }, model, rows);
  const wrong = differingRows(model, referencePredictions(model, rows), answers).map((row) => rows[row]);
  expect(wrong.slice(0, 3), `${engine}, ${format}, ${JSON.stringify(options)}`).toEqual([]);
}

/** Labels that alternate over ordered values: a chain of tests, each inside the last or each after it. */
export function chain(depth, missing) {
  let root = leaf(depth % 2);
  for (let step = depth - 1; step >= 0; step--) root = atMost(0, step + 0.5, leaf(step % 2), root, missing);
  return modelOf([numberFeature("x")], ["even", "odd"], [root]);
}

const AWKWARD = [
  ...['say "hi"', "line\nbreak", "*/", "2nd", "class", "__proto__", "a-b", "a_b", "constructor", "toString", ""],
  ...["input", "NaN", "category", "totals", "tree1", "Number", "back\\slash", "`$&", "</script>", "\u2028", "温度"],
];

/** Every awkward text as a column of this kind, a category, a label and in the target's name. */
export function awkwardModel(kind) {
  const features = AWKWARD.map((name) => (kind === "number" ? numberFeature(name) : categoryFeature(name, AWKWARD)));
  const root = AWKWARD.reduceRight(
    (rest, _, at) =>
      kind === "number" ? atMost(at, -1 - at, leaf(at), rest) : oneOf(at, [at], leaf(at), rest, "left", "right"),
    leaf(0),
  );
  return { ...modelOf(features, AWKWARD, [root]), target: AWKWARD.join(" ") };
}

/** The ensembles that `randomModel` lacks: other links, a multiplier, and thresholds on several totals. */
export function variants(model) {
  const { ensemble, task } = model;
  if (!ensemble) return [];
  const changes =
    task === "regression"
      ? ["exp", "softplus", "square", "sigmoid"].map((link) => ({ link, multiplier: 0.375 }))
      : ensemble.base.length === 1
        ? [{ multiplier: 2, threshold: { label: 1, above: -Number.MIN_VALUE } }]
        : [{ threshold: { label: 1, above: 1 } }, { link: "sigmoid", multiplier: 3 }];
  return changes.map((change) => ({ ...model, ensemble: { ...ensemble, ...change } }));
}

/** Splits on so many categories that they are sets: of awkward text or of numbers, and with or without a missing value. */
export function setModels() {
  const names = [[...AWKWARD, "null", "7", "other"], Array.from({ length: 20 }, (_, at) => String(at - 3))];
  return names.flatMap((categories) =>
    ["left", "right"].flatMap((missing) =>
      [1, 3].map((omitted) => {
        const codes = [...categories.keys()].slice(0, -omitted);
        const root = oneOf(0, codes, leaf(0), leaf(1), missing, "right");
        return modelOf([categoryFeature("Set", categories)], ["in", "out"], [root]);
      }),
    ),
  );
}
