import { withInputs } from "../../src/model/features.ts";
import { buildTree } from "../../src/model/tree.ts";

/** A seeded source of numbers in [0, 1). */
export function seeded(seed) {
  let state = ((Math.imul(seed + 1, 0x9e3779b1) >>> 0) % 2147483646) + 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return (state - 1) / 2147483646;
  };
}

export const numberFeature = (name, precision = "f32") => ({ kind: "number", name, precision });
export const categoryFeature = (name, categories) => ({ kind: "category", name, categories });

export const leaf = (value, shares?) => (shares ? { kind: "leaf", value, shares } : { kind: "leaf", value });

export const atMost = (feature, threshold, left, right, missing = "right") => ({
  kind: "split",
  test: { kind: "number", feature, threshold, missing },
  left,
  right,
});

export const oneOf = (feature, categories, left, right, missing = "right", unseen = "right") => ({
  kind: "split",
  test: { kind: "category", feature, categories, missing, unseen },
  left,
  right,
});

/** A tree from nested `atMost`, `oneOf` and `leaf` calls. */
export const treeOf = (root, output = 0) => buildTree(root, (node) => node, output);

/** A model of the given nested trees: a classifier when it has labels. */
export function modelOf(features, labels, roots, ensemble?) {
  const task = labels.length > 0 ? "classification" : "regression";
  const outputs = ensemble?.combine === "sum" ? ensemble.base.length : 1;
  const trees = roots.map((root, index) => treeOf(root, index % outputs));
  return { task, target: "y", ...withInputs(features), labels, trees, ...(ensemble && { ensemble }) };
}

export const MODEL_KINDS = ["classifier", "regressor", "vote", "shares", "margin", "softmax", "sum"];

function randomEnsemble(kind, classes, trees, arithmetic, number) {
  const unit = arithmetic === "fixed" ? 1000 : 1;
  const shared = { arithmetic, multiplier: 1, divisor: unit };
  const zeros = Array(classes).fill(0);
  return {
    vote: { ...shared, combine: "vote", arithmetic: "fixed", base: zeros, divisor: trees, link: "identity" },
    shares: { ...shared, combine: "shares", base: zeros, divisor: trees * unit, link: "identity" },
    margin: { ...shared, combine: "sum", base: [number()], link: "sigmoid", threshold: { label: 1, above: 0 } },
    softmax: { ...shared, combine: "sum", base: zeros.map(number), link: "softmax" },
    sum: { ...shared, combine: "sum", base: [number()], link: "identity" },
  }[kind];
}

/** A seeded model of any kind, with awkward thresholds, categories and both missing sides. `leaves` is per tree. */
export function randomModel(seed, { kind, leaves = 12, trees = 5, arithmetic = "fixed", categories = true } = {}) {
  const random = seeded(seed);
  const below = (count) => Math.floor(random() * count);
  const pick = (items) => items[below(items.length)];
  kind ??= pick(MODEL_KINDS);
  const single = kind === "classifier" || kind === "regressor";
  const classes = kind === "regressor" || kind === "sum" ? 0 : kind === "margin" ? 2 : 2 + below(3);
  const labels = pick([
    ["a", "b", "c", "d"],
    [-3, 0, 7, 100],
  ]).slice(0, classes);
  const features = ["x", "y2", "z"].map((name) => numberFeature(name));
  if (categories)
    features.push(
      categoryFeature(
        "colour",
        Array.from({ length: pick([3, 9, 40]) }, (_, i) => `c${10 + i}`),
      ),
    );

  const stored = (whole) => ({ fixed: whole, f32: Math.fround(whole / 1000), f64: whole / 1000 })[arithmetic];
  const number = () => stored(below(4001) - 2000);
  const randomLeaf = () => {
    if (kind === "regressor") return leaf((below(20001) - 10000) / 100);
    if (kind === "vote") return leaf(below(classes));
    if (kind !== "classifier" && kind !== "shares") return leaf(number());
    const counts = Array(classes).fill(0);
    for (let draw = 0; draw < 5; draw++) counts[below(classes)] += 200;
    return leaf(counts.indexOf(Math.max(...counts)), counts.map(single ? (count) => count / 1000 : stored));
  };
  const threshold = () =>
    pick([
      below(200) - 99.5,
      below(100),
      (below(20001) - 10000) / 100,
      (random() - 0.5) * 100,
      pick([0, -0.5, 1e-7, Infinity]),
    ]);
  const side = () => pick(["left", "right"]);
  const grow = (count) => {
    if (count === 1) return randomLeaf();
    const onLeft = 1 + below(count - 1);
    const feature = below(features.length);
    const [left, right] = [grow(onLeft), grow(count - onLeft)];
    if (features[feature].kind === "number") return atMost(feature, threshold(), left, right, side());
    const share = random();
    return oneOf(
      feature,
      [...features[feature].categories.keys()].filter(() => random() < share),
      left,
      right,
      side(),
      side(),
    );
  };
  const count = single ? 1 : kind === "softmax" ? trees * classes : trees;
  const roots = Array.from({ length: count }, () => grow(leaves));
  return modelOf(features, labels, roots, randomEnsemble(kind, classes, trees, arithmetic, number));
}
