import { nextDown } from "../../src/maths.ts";
import { withInputs } from "../../src/model/features.ts";
import { allTests } from "../../src/model/tree.ts";
import { MODEL_KINDS, randomModel, seeded } from "./models.ts";

const FLAG = { kind: "boolean", name: "flag", spellings: ["false", "true"], nullable: true };

/** The model with up to three rules, whose conditions are `more` and some of its trees' own, on either side. */
export function withRandomRules(model, seed, more = []) {
  const random = seeded(seed);
  const below = (count) => Math.floor(random() * count);
  const pick = (items) => items[below(items.length)];
  const side = () => pick(["left", "right"]);
  const own = allTests(model).filter(({ feature }) => !model.features[feature].terms);
  const condition = () => ({
    test: { ...pick(more.length > 0 && random() < 0.6 ? more : own), missing: side() },
    side: side(),
  });
  const value = () => (model.labels.length > 0 ? below(model.labels.length) : pick([0, -4, 64, 1024]));
  const rule = () => ({ conditions: Array.from({ length: 1 + below(3) }, condition), value: value() });
  return own.length + more.length > 0 ? { ...model, rules: Array.from({ length: 1 + below(3) }, rule) } : model;
}

/** Each kind of model in turn, with rules that also test a boolean and a number that no tree reads. */
export function ruledModel(seed, options = {}) {
  const [kind, arithmetic] = [MODEL_KINDS[seed % 7], ["fixed", "f32", "f64"][seed % 3]];
  const model = randomModel(seed, { kind, arithmetic, leaves: 6, trees: 2, ...options });
  const at = model.inputs.length;
  const score = { kind: "number", name: "score", precision: "f32", ...(seed % 4 === 0 && { missingCodes: ["-99"] }) };
  const more = [
    ...[nextDown(90), nextDown(0.1), nextDown(0), -7, Infinity].map((threshold) => ({
      kind: "number",
      feature: at,
      threshold,
    })),
    ...[0, 1].map((code) => ({ kind: "category", feature: at + 1, categories: [code], unseen: "right" })),
  ];
  return withRandomRules({ ...model, ...withInputs([...model.inputs, score, FLAG]) }, seed, more);
}
