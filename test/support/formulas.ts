// Seeded models over random formulas, with readings that sit on and beside their thresholds.

import { TIME_RANGE } from "../../src/calendar.ts";
import { TYPES } from "../../src/emit/program/scalars.ts";
import { floatReading, nextDown } from "../../src/maths.ts";
import { featureFunction, withInputs } from "../../src/model/features.ts";
import { operandNames } from "../../src/model/formula.ts";
import { atMost, leaf, seeded, treeOf } from "./models.ts";

/** Float inputs; double inputs; integer inputs under whole-number formulas; integer inputs under any formula. */
export const FORMULA_KINDS = ["float", "double", "whole", "mixed"];

const SUM = { combine: "sum", arithmetic: "fixed", base: [0], multiplier: 1, divisor: 1, link: "identity" };

/** The model with `declared` types for C, and `rows` of readings that those types hold. */
export function randomFormulaCase(
  seed,
  { kind = FORMULA_KINDS[seed % 4], ensemble = seed % 8 < 4, dates = seed % 3 > 0, formulas = 4, cuts = 10 } = {},
) {
  const random = seeded(seed);
  const below = (count) => Math.floor(random() * count);
  const pick = (items) => items[below(items.length)];
  const integers = kind === "whole" || kind === "mixed";
  const precision = kind === "double" || kind === "whole" ? "f64" : "f32";
  const numbers = ["a", "b c", "d"].map((name) => ({
    kind: "number",
    name,
    precision,
    ...(integers && { type: pick(kind === "whole" ? ["i8", "u8", "i16"] : ["i8", "u16", "i32", "u32"]) }),
    ...(random() < 0.5 && { missingCodes: ["99"] }),
  }));
  const times = dates ? ["from", "to"].map((name) => ({ kind: "timestamp", name })) : [];
  const declared = [
    ...numbers.map(({ type }) => ({ type })),
    ...times.map(() => ({ type: pick([undefined, "u32", "i32"]) })),
  ];

  const computed = [];
  const operators = ["+", "-", "*", "min", "max", "abs", "negate", ...(kind === "whole" ? [] : ["/", "/", "sqrt"])];
  // A whole-number formula multiplies only at its leaves, so that it stays within 2^53.
  const operand = (factor) => {
    if (random() < 0.2) return pick(kind === "whole" ? [2, -7, 1000] : [2, -0.1, 3.7, 1e30, 0, 1e-30]);
    if (dates && random() < 0.3) {
      return factor || random() < 0.7
        ? [pick(["hour", "weekday", "month", "year"]), pick(times).name]
        : ["elapsed", "to", "from"];
    }
    return pick(factor ? numbers : [...numbers, ...computed]).name;
  };
  const grow = (depth) => {
    if (depth === 0) return operand(false);
    const operator = pick(operators);
    if (kind === "whole" && operator === "*") return [operator, operand(true), operand(true)];
    return [operator, grow(depth - 1), ...(/abs|negate|sqrt/.test(operator) ? [] : [grow(below(depth))])];
  };
  while (computed.length < formulas) {
    const formula = grow(1 + below(3));
    if (operandNames(formula).length > 0)
      computed.push({ kind: "number", name: `f${computed.length}`, precision, formula });
  }
  const schema = withInputs([...numbers, ...times], computed);

  const whole = ([low, high]) => pick([low, high, 0, 1, 99, below(100), low + below(high - low)]);
  const fraction = () => {
    const far = [
      0,
      -0,
      99,
      Number.NaN,
      Infinity,
      3e38,
      -3e38,
      1e-40,
      1e-20,
      ...(kind === "double" ? [1e300, 1e-310] : []),
    ];
    const value = random() < 0.25 ? pick(far) : (random() - 0.3) * 10 ** below(5);
    return kind === "double" || !Number.isFinite(value) ? value : floatReading(Math.fround(value));
  };
  const time = (type) => {
    const [low, high] = TYPES[type]?.range ?? TIME_RANGE;
    const midnight = 86_400 * Math.ceil((low + below(high - low - 86_400)) / 86_400);
    const newMonth = Date.UTC(1971 + below(60), below(4)) / 1000;
    return pick([low, high, midnight, newMonth, newMonth - 1, low + below(high - low), type ? 0 : Number.NaN]);
  };
  const rows = Array.from({ length: 60 }, () =>
    declared.map(({ type }, at) => (at >= numbers.length ? time(type) : type ? whole(TYPES[type].range) : fraction())),
  );

  const values = rows.map(featureFunction(schema));
  let leaves = 0;
  const search = (feature, thresholds, end) => {
    if (thresholds.length === 0) return end();
    const middle = thresholds.length >> 1;
    const [left, right] = [thresholds.slice(0, middle), thresholds.slice(middle + 1)].map((part) =>
      search(feature, part, end),
    );
    return atMost(feature, thresholds[middle], left, right, pick(["left", "right"]));
  };
  const searchOf = (feature, count, end = () => leaf(++leaves)) => {
    const met = values.map((row) => row[feature]).filter((value) => Math.abs(value) < 1e38);
    const chosen = met.length > 0 ? Array.from({ length: count }, () => pick(met)) : [0];
    const thresholds = [...new Set(chosen.flatMap((value) => [value + 0, nextDown(value)]))];
    // A whole-number type need not hold a threshold beyond its formula's least or greatest value.
    const inner = thresholds.filter((each) => !integers || (each >= Math.min(...met) && each < Math.max(...met)));
    return search(
      feature,
      inner.sort((a, b) => a - b),
      end,
    );
  };
  const tested = computed.map((_, at) => declared.length + at);
  const roots = ensemble
    ? [0, ...tested].map((feature) => searchOf(feature, cuts))
    : [searchOf(tested.at(-1), cuts / 2, () => searchOf(pick([0, ...tested]), Math.ceil(cuts / 100)))];
  const trees = roots.map((root) => treeOf(root));
  const model = { task: "regression", target: "y", ...schema, labels: [], trees, ...(ensemble && { ensemble: SUM }) };
  return { model, declared, rows };
}

export const randomFormulaModel = (seed, options?) => randomFormulaCase(seed, options).model;
