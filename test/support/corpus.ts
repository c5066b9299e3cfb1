import { variedCase } from "../emit/c/varied.ts";
import { awkwardModel, chain, setModels, variants } from "../emit/js/support.ts";
import { randomModel } from "./models.ts";

/** The options of `generate` for every format and layout. */
function outputsFor(model, { input = "object", probabilities = false, declared = [] }) {
  const calling = { input, probabilities: probabilities && model.labels.length > 0 };
  const byColumn = (field) => {
    const pairs = declared.map((each, at) => [model.features[at].name, each[field], model.features[at].kind]);
    const given = pairs.filter(([, value, kind]) => value !== undefined && (field === "type" || kind === "number"));
    return given.length > 0 && { [field]: Object.fromEntries(given) };
  };
  const typed = { ...calling, ...byColumn("type"), ...byColumn("sentinel") };
  return [
    ...["ts", "mjs", "cjs", "es5"].map((format) => ({ ...calling, format })),
    { ...calling, format: "es5", optimize: "size" },
    ...["c", "firmware", "reader"].map((format) => ({ ...typed, format })),
    { ...typed, format: "c", optimize: "size" },
  ];
}

/** Models of every kind, size and awkwardness, of which `count` are random in each of two ways. */
export function* corpus(count) {
  const entry = (name, model, options) => ({ name, model, outputs: outputsFor(model, options) });
  for (let seed = 0; seed < count; seed++) {
    const { model, options } = variedCase(seed, { mostLeaves: seed % 8 === 0 ? 900 : 120 });
    yield entry(`varied-${seed}`, model, options);
    const random = randomModel(seed, { arithmetic: ["fixed", "f32", "f64"][seed % 3], leaves: 1 + (seed % 14) });
    const calling = { input: seed % 5 === 0 ? "array" : "object", probabilities: seed % 2 === 0 };
    for (const [at, each] of [random, ...variants(random)].entries())
      yield entry(`random-${seed}-${at}`, each, calling);
  }
  const odd = [
    awkwardModel("number"),
    awkwardModel("category"),
    chain(100, "left"),
    chain(100, "right"),
    ...setModels(),
  ];
  for (const [at, model] of odd.entries()) yield entry(`odd-${at}`, model, { probabilities: at % 2 === 1 });
  yield entry("many-trees", randomModel(1, { kind: "vote", trees: 1100, leaves: 2 }), {});
  yield entry("many-shares", randomModel(2, { kind: "shares", trees: 60, leaves: 40, arithmetic: "f64" }), {});
}
