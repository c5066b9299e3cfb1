import { TYPES } from "../../../src/emit/program/scalars.ts";
import { SCALAR_TYPES } from "../../../src/emit/target.ts";
import { withInputs } from "../../../src/model/features.ts";
import {
  atMost,
  categoryFeature,
  leaf,
  MODEL_KINDS,
  modelOf,
  numberFeature,
  oneOf,
  seeded,
} from "../../support/models.ts";

const LINKS = ["identity", "identity", "identity", "identity", "sigmoid", "exp", "softplus", "square"];

const CODES = "-9999 -999 -99.9 -99 -9 -1 0 77 88 99 255 777 999 9999 65535 88888 999999 1e30".split(" ");

/** Some inputs become booleans, and the others share a few lists of missing-value codes. */
function withBooleansAndCodes(inputs, random) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const [booleans, nullable] = [pick([0, 0.3, 0.3, 1]), pick([0, 0.5, 1])];
  const lists = Array.from({ length: pick([1, 1, 2, 4]) }, () => [
    ...new Set(Array.from({ length: pick([0, 1, 1, 2, 5, 30]) }, () => pick(CODES))),
  ]);
  return inputs.map((input) => {
    const missingCodes = pick(lists);
    if (random() >= booleans) return { ...input, missingCodes };
    const boolean = { kind: "boolean", name: input.name, spellings: ["false", "true"], missingCodes };
    return random() < nullable ? { ...boolean, nullable: true } : boolean;
  });
}

/**
 * A seeded model with options for its header, varied in all that changes the C: types, widths of fields and constants,
 * labels, arithmetic and links. Without `doubles`, it has none that AVR would refuse. With `coded`, it has booleans
 * and missing-value codes.
 */
export function variedCase(seed, { doubles = true, mostLeaves = 300, coded = false } = {}) {
  const random = seeded(seed);
  const below = (count) => Math.floor(random() * count);
  const pick = (items) => items[below(items.length)];
  const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

  const input = pick(["object", "object", "array"]);
  const declare = () => {
    const type = pick(["f32", "f32", "i16", ...SCALAR_TYPES.filter((each) => doubles || each !== "f64")]);
    const { range } = TYPES[type];
    return { type, sentinel: range && random() < 0.3 ? pick([...range, 0, 99]) : undefined };
  };
  const palette = times(input === "array" ? 1 : pick([1, 1, 2, 4]), declare);
  const categorical = pick([0, 0, 0, 0.3, 1]);
  const plain = times(pick([2, 5, 9, 30, 30, 140]), (at) =>
    random() < categorical
      ? categoryFeature(
          `x${at}`,
          times(pick([2, 5, 12, 40]), (code) => `c${code}`),
        )
      : numberFeature(`x${at}`),
  );
  const declared = plain.map(() => pick(palette));
  const { inputs, features } = withInputs(coded ? withBooleansAndCodes(plain, random) : plain);
  inputs.forEach(({ kind }, at) => {
    // A boolean's sentinel has to fit an int8_t, and be neither 0 nor 1.
    if (kind === "boolean")
      declared[at] = { type: declared[at].type, sentinel: declared[at].sentinel === 99 ? 99 : undefined };
  });

  const kind = pick(["classifier", "classifier", "regressor", ...MODEL_KINDS]);
  const single = kind === "classifier" || kind === "regressor";
  const classes = kind === "regressor" || kind === "sum" ? 0 : kind === "margin" ? 2 : pick([2, 3, 4, 7, 20]);
  const step = pick([0, 0, 1, 3, 900, 70000]);
  const labels = coded && classes === 2 ? [false, true] : times(classes, (at) => (step ? (at - 1) * step : `l${at}`));
  const arithmetic = kind === "vote" ? "fixed" : pick(["fixed", "fixed", "f32", ...(doubles ? ["f64"] : [])]);
  const unit = pick([100, 1000, 100000, 3000000]);
  const stored = (whole) => ({ fixed: whole, f32: Math.fround(whole / unit), f64: whole / unit })[arithmetic];
  const amount = () => stored(below(2 * unit) - unit);
  const [digits, pure] = [pick([1, 100, 7]), pick([0, 0.7])];
  const randomLeaf = () => {
    if (kind === "regressor") return leaf(below(pick([9, 100000])) / digits);
    if (kind === "vote") return leaf(below(classes));
    if (kind !== "classifier" && kind !== "shares") return leaf(amount());
    const label = below(classes);
    const certain = random() < pure;
    const counts = times(classes, (at) => (certain ? unit * Number(at === label) : below(unit / classes)));
    return leaf(label, counts.map(single ? (count) => count / unit : stored));
  };

  const reach = pick([100, 30000, 4e9]);
  const side = () => pick(["left", "right"]);
  const grow = (count) => {
    if (count === 1) return randomLeaf();
    const onLeft = 1 + below(count - 1);
    const [feature, left, right] = [below(features.length), grow(onLeft), grow(count - onLeft)];
    const { categories } = features[feature];
    if (categories)
      return oneOf(
        feature,
        [...categories.keys()].filter(() => random() < 0.5),
        left,
        right,
        side(),
        side(),
      );
    const [least, most] = TYPES[declared[feature].type].range ?? [-Infinity, Infinity];
    const [low, high] = [Math.max(least, -reach), Math.min(most, reach)];
    return atMost(feature, low + random() * (high - low), left, right, side());
  };

  const count = single ? 1 : pick([2, 5, 12]) * (kind === "softmax" ? Math.min(classes, 4) : 1);
  const leaves = Math.max(2, Math.round(mostLeaves / pick([1, 2, 4, 8, 16, 32, 80]) / Math.sqrt(count)));
  const scale = arithmetic === "fixed" ? unit : 1;
  const totals = kind === "margin" || kind === "sum" ? 1 : classes;
  const averaged = kind === "vote" || kind === "shares";
  const decides = kind === "margin" || (classes > 0 && random() < 0.25);
  const ensemble = {
    combine: averaged ? kind : "sum",
    arithmetic,
    base: times(totals, averaged ? () => 0 : amount),
    multiplier: averaged ? 1 : pick([1, 1, 1, 2, 0.75]),
    divisor: kind === "vote" ? count : averaged ? count * scale : scale * pick([1, 1, 3]),
    link: averaged
      ? "identity"
      : pick({ margin: ["sigmoid"], softmax: ["softmax", "softmax", "sigmoid"] }[kind] ?? LINKS),
    ...(decides && { threshold: { label: 1, above: kind === "vote" ? 1.5 : pick([0, -5e-324, 0.3 * scale]) } }),
  };
  const model = modelOf(
    inputs,
    labels,
    times(count, () => grow(leaves)),
    single ? undefined : ensemble,
  );
  return { model, options: { input, declared, probabilities: random() < 0.35 } };
}
