import { expect, test } from "vitest";
import { nextDown } from "../../src/maths.ts";
import { withInputs } from "../../src/model/features.ts";
import { need, scratch } from "../support/command.ts";
import { randomFormulaCase } from "../support/formulas.ts";
import {
  atMost,
  categoryFeature,
  leaf,
  MODEL_KINDS,
  modelOf,
  numberFeature,
  oneOf,
  randomModel,
} from "../support/models.ts";
import { differencesInRust, lintRust, runIn, rustFor, rustText } from "../support/rust.ts";
import { randomStreamCase } from "../support/streams.ts";
import { randomSumCase } from "../support/sums.ts";
import { variedCase } from "./c/varied.ts";

/** A longer run takes other seeds. */
const FIRST = Number(process.env.ESPALIER_SEED ?? 0);
const times = (count, make) => Array.from({ length: count }, (_, at) => make(FIRST + at));

const INPUTS = [
  {},
  { input: "array" },
  { declared: { type: "i16" } },
  { declared: { type: "i8", sentinel: -128 }, input: "array" },
  { declared: { type: "f64" }, input: "array" },
];

const TEXTS = [
  "type",
  "Self",
  "self",
  "a b",
  "a_b",
  "A B C",
  "MaxTemp",
  "1.5",
  "15",
  "<=50K",
  ">50K",
  "色",
  "",
  "input",
  "foo",
].concat(["Unknown", "missing", 'say "hi" \\', "line\nbreak\r", "\u202eover", "*/ //", "\ud800", "{x}", "Option"]);

function awkward() {
  const features = [categoryFeature("match", TEXTS), ...TEXTS.slice(0, -1).map((name) => numberFeature(name || "-"))];
  const chain = features.slice(1).reduce((rest, _, at) => atMost(at + 1, 3.14, leaf(at), rest), leaf(0));
  const root = oneOf(0, [...TEXTS.keys()].slice(2), chain, leaf(TEXTS.length - 1), "left");
  const model = { ...modelOf(features, TEXTS, [root]), target: TEXTS.join() };
  return [rustFor(model), rustFor(model, { input: "array" })];
}

/** Trees that test nothing, only for presence, or at a type's least value, and one that is cut into functions. */
function edges() {
  const of = (root) => modelOf([numberFeature("x")], [false, true], [root]);
  return [
    rustFor(of(leaf(1)), { probabilities: true }),
    rustFor(of(atMost(0, Infinity, leaf(0), leaf(1)))),
    rustFor(of(atMost(0, 0.5, leaf(1), leaf(0))), { declared: { type: "u8" } }),
    rustFor(of(atMost(0, 99, leaf(1), leaf(0))), { declared: { type: "u8", sentinel: 99 } }),
    rustFor(
      modelOf(
        [numberFeature("x")],
        [],
        [Array.from({ length: 60 }).reduce((rest, _, at) => atMost(0, at, rest, leaf(at)), leaf(-1))],
      ),
    ),
    rustFor(randomModel(FIRST, { kind: "shares", leaves: 700, trees: 1 }), { probabilities: true }),
  ];
}

/** Each square root must be the very float that the threshold is. */
function roots(precision) {
  const round = precision === "f32" ? Math.fround : (value) => value;
  const values = [1e-310, 2e-310, 1e-44, 3e-40, 7e-39, 0.1, 2, 3, 4, 1e30, 3e38].map(round).filter((x) => x > 0);
  const cuts = values.flatMap((x) => [nextDown(round(Math.sqrt(x))), round(Math.sqrt(x))]);
  const root = cuts.reduceRight((rest, cut, at) => atMost(1, cut, leaf(at), rest), leaf(-1));
  const schema = withInputs(
    [numberFeature("x", precision)],
    [{ ...numberFeature("r", precision), formula: ["sqrt", "x"] }],
  );
  return rustFor(
    { ...modelOf([], [], [root]), ...schema },
    { rows: [...values, 0, -0, -1, Number.NaN].map((x) => [x]) },
  );
}

function stream(seed) {
  const { model, declared, recordings } = randomStreamCase(seed);
  if (seed % 3 > 0) return rustFor(model, { declared, recordings });
  const nodes = model.trees[0].nodes.map((node, at) => (node.kind === "leaf" ? leaf(at % 3) : node));
  const trees = [{ nodes, output: 0 }];
  const classifier = { ...model, task: "classification", labels: ["a", "b", "c"], trees, ensemble: undefined };
  return rustFor(classifier, { declared, recordings });
}

const withRows = ({ model, ...given }) => rustFor(model, given);

const all = [
  ...times(21, (seed) => {
    const [kind, arithmetic] = [MODEL_KINDS[seed % 7], ["fixed", "f32", "f64"][seed % 3]];
    const model = randomModel(seed, { kind, arithmetic, leaves: 8, trees: 3 });
    return rustFor(model, { ...INPUTS[seed % 5], probabilities: seed % 4 > 0 });
  }),
  ...times(40, (seed) => {
    const { model, options } = variedCase(seed, { mostLeaves: 24, coded: seed % 2 === 0 });
    return rustFor(model, options);
  }),
  ...times(24, (seed) => withRows(randomFormulaCase(seed))),
  ...times(16, (seed) => withRows(randomSumCase(seed))),
  ...times(12, stream),
  ...["f32", "f64"].map(roots),
  ...awkward(),
  ...edges(),
];

test("random models answer as the model does, with no overflow in a debug build", (context) => {
  expect(differencesInRust(context, all)).toEqual([]);
});

test("they need only core, and pass clippy with warnings denied", (context) => {
  expect(() => lintRust(context, all)).not.toThrow();
});

test("a caller needs only the documented names", (context) => {
  const features = [numberFeature("Wind Speed"), categoryFeature("sky", ["clear", "light rain"])];
  const model = modelOf(features, ["go", 'stay "in"'], [oneOf(1, [1], atMost(0, 2.5, leaf(0), leaf(1)), leaf(0))]);
  const cwd = scratch({
    "named.rs": rustText(model),
    "listed.rs": rustText(model, { input: "array" }),
    "dated.rs": rustText(randomFormulaCase(1).model),
    "main.rs": `mod dated; mod listed; mod named;
fn main() {
    let label = named::predict(&named::Input { wind_speed: 3.0, sky: named::SkyCategory::LightRain });
    let mut row = [3.0; 2];
    let answers = [listed::SkyCategory::LightRain.code(), 1.5, -1.0].map(|code| {
        row[listed::INDEX_SKY] = code;
        listed::predict(&row)
    });
    print!("{} {:?} {}", label.name(), answers, dated::seconds(2024, 2, 29, 23, 59, 1));
}`,
  });
  runIn(cwd, need(context, "rustc"), ["--edition=2021", "-Dwarnings", "main.rs"]);
  expect(runIn(cwd, `${cwd}/main`)).toBe(`stay "in" [StayIn, Go, Go] ${Date.UTC(2024, 1, 29, 23, 59, 1) / 1000}`);
});
