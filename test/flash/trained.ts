// Models like those that people train, from seeded synthetic tables.

import { tableFromColumns, train } from "../../src/index.ts";
import { sumFeature, sumUnits } from "../../src/model/sums.ts";
import { seeded } from "../support/models.ts";
import { cached } from "./cache.ts";

function drawsOf(seed) {
  const random = seeded(seed);
  const below = (count) => Math.floor(random() * count);
  const bell = () => 2 * (random() + random() + random()) - 3;
  return { random, below, bell, pick: (items) => items[below(items.length)] };
}

/** The C types that hold each kind of column, and a column's spread, mean and decimal places. */
const STYLES = {
  decimal: { types: ["f32"], scale: (pick) => [pick([0.05, 1, 1, 30, 900]), pick([0, 2, 3, 10]), pick([2, 3, 5])] },
  positive: { types: ["f32"], scale: (pick) => [pick([0.05, 1, 30, 900]), pick([3, 4, 20]), pick([1, 3])] },
  small: { types: ["f32", "u8", "i16", "i32"], scale: (pick) => [pick([2, 15, 40]), 3, 0] },
  wide: { types: ["f32", "i16", "i16", "i32"], scale: (pick) => [pick([9, 60, 500, 3000]), pick([0, 1, 3]), 0] },
  counts: { types: ["u16", "i16", "u32"], scale: (pick) => [pick([20, 170, 700]), 3, 0] },
};

function syntheticTable({ random, below, bell, pick }, { rows, style, classes, categories }) {
  const scales = Array.from({ length: pick([3, 5, 8, 12, 16, 24, 40, 60]) }, () => STYLES[style].scale(pick));
  const values = scales.map(() => Array.from({ length: rows }, bell));
  const waves = Array.from({ length: pick([2, 4, 12]) }, () => [below(scales.length), below(scales.length), random()]);
  const noise = pick([0.05, 0.3, 1]);
  const signal = (row) => waves.reduce((sum, [a, b, mix]) => sum + Math.sin(values[a][row] + mix * values[b][row]), 0);
  const y = Array.from({ length: rows }, (_, row) => signal(row) + noise * bell());
  const [sorted, unit] = [y.toSorted((a, b) => a - b), pick([0.1, 10, 1000])];
  const label = (value) => `c${Math.floor((sorted.indexOf(value) * classes) / rows)}`;
  const columns = scales.map(([spread, mean, places], at) => [
    `x${at}`,
    values[at].map((value) =>
      at < categories
        ? `k${Math.floor((value + 3) * (1 + (at % 3)))}`
        : Number(((value + mean) * spread).toFixed(places)),
    ),
  ]);
  const target = y.map(classes ? label : (value) => Number(((value + 5) * unit).toPrecision(5)));
  return { scales, columns: { ...Object.fromEntries(columns), y: target } };
}

/** Boosted trees with leaves of fewer bits, as a tight budget gives them. */
function coarsened(model, step) {
  const { ensemble, trees } = model;
  const coarse = (value) => Math.round(value / step) + 0;
  const node = (each) => (each.kind === "leaf" ? { ...each, value: coarse(each.value) } : each);
  return {
    ...model,
    ensemble: { ...ensemble, base: ensemble.base.map(coarse), divisor: ensemble.divisor / step },
    trees: trees.map((tree) => ({ ...tree, nodes: tree.nodes.map(node) })),
  };
}

/** Puts sums and linear leaves into greedy trees, scaled as the search scales them. The search takes far longer. */
function withTerms(model, scales, { random, below, bell, pick }) {
  const channels = model.inputs.flatMap(({ kind, name }) => {
    if (kind !== "number") return [];
    const [spread, mean] = scales[Number(name.slice(1))];
    const shift = Math.round(Math.log2(1024 / spread));
    return { name, shift, centre: 1024 * Math.round((mean * spread * 2 ** shift) / 1024) };
  });
  const most = pick([2, 3, 4, 8]);
  const drawTerms = (fewest, heaviest) =>
    channels
      .map((channel) => ({ channel, order: random() }))
      .sort((a, b) => a.order - b.order)
      .slice(0, fewest + below(most - fewest + 1))
      .map(({ channel }, at) => ({ ...channel, weight: (1 + below(heaviest)) * (at === 0 ? 1 : pick([1, -1])) }));
  const features = [...model.features];
  const linear = model.task === "regression" && !model.ensemble && random() < 0.85;
  const [share, heaviest, shift] = [pick([linear ? 0 : 0.5, 0.4, 0.7, 1]), pick([900, 8191]), pick([-3, 4, 9, 12])];
  const [middle, reach] = [pick([0, 0, 20_000, 40_000, 300_000]), pick([3000, 6000])];
  const node = (each, at, nodes) => {
    if (each.kind === "split") {
      if (channels.length < 2 || random() >= share) return each;
      const sum = sumFeature(drawTerms(2, 31), (name) => features.some((feature) => feature.name === name));
      const threshold = sumUnits(sum.terms)(Math.round(20_000 * bell()));
      return { ...each, test: { kind: "number", feature: features.push(sum) - 1, threshold, missing: "right" } };
    }
    if (!linear) return each;
    const intercept = middle + Math.round(reach * bell());
    const leaf = { kind: "leaf", value: intercept * 2 ** -shift };
    if (at < nodes.length - 1 && random() < 0.15) return leaf;
    const limits = { low: intercept - 1 - below(reach), high: intercept + below(reach) };
    return { ...leaf, linear: { intercept, terms: drawTerms(1, heaviest), ...limits, shift } };
  };
  return { ...model, features, trees: model.trees.map((tree) => ({ ...tree, nodes: tree.nodes.map(node) })) };
}

/** A greedy tree of 8 to `mostLeaves` leaves, or a "boost" or "forest" `ensemble` of about as many, with its options. */
export async function trainedCase(seed, { ensemble = undefined, terms = false, mostLeaves = 500 } = {}) {
  const draws = drawsOf(seed);
  const { random, pick } = draws;
  const leaves = Math.round(8 * (mostLeaves / 8) ** (random() ** 1.7));
  const style = pick(["decimal", "decimal", "positive", "positive", "small", "wide", "wide", "counts"]);
  const classes = pick([0, 0, terms || ensemble ? 0 : 2, 2, 2, 3, ensemble ? 2 : 5, ensemble ? 5 : 10]);
  const categories = pick([0, 0, 0, 0, 0, 0, 0, 2]);
  const rows = 100 + (classes ? 6 : 2) * leaves;
  const { scales, columns } = syntheticTable(draws, { rows, style, classes, categories });
  const maxDepth = pick([1, 2, 3, 4]) + (ensemble === "forest" ? 2 : 0);
  const perRound = 2 ** maxDepth * (ensemble === "boost" && classes > 2 ? classes : 1);
  const trees = Math.max(2, Math.round((2 * leaves) / perRound));
  const shape = ensemble ? { ensemble, trees, maxDepth } : { maxLeaves: leaves, effort: 0, prune: "none" };
  const settings = {
    target: "y",
    task: classes ? "classification" : "regression",
    keep: Object.keys(columns).slice(0, -1),
    test: "none",
    threads: 1,
    ...shape,
    ...(ensemble === "forest" && classes && { vote: pick(["soft", "hard"]) }),
  };
  let model = await cached([columns, settings], async () => ({
    ...(await train(tableFromColumns(columns), settings)),
    training: undefined,
  }));
  if (ensemble === "boost") {
    const greatest = Math.max(...model.trees.flatMap(({ nodes }) => nodes.map(({ value = 0 }) => Math.abs(value))));
    const bits = pick([7, 7, 11, 31]);
    model = coarsened(model, 2 ** Math.max(Math.ceil(Math.log2(greatest + 1)) - bits, 0));
  }
  if (terms) model = withTerms(model, scales, draws);
  const type = pick(STYLES[style].types);
  const declared = model.inputs.map(({ kind }) => (kind === "number" ? { type } : {}));
  return { model, options: { declared, probabilities: classes > 0 && random() < 0.08 } };
}
