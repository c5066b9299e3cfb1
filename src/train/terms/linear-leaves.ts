// Linear leaves in the model's whole numbers: rounding a fit, and fitting a leaf's terms again.

import { log } from "../../maths.ts";
import type { Channel, Leaf, LinearLeaf, Tree } from "../../model/model.ts";
import { LEAF_FRACTION_BITS, MAX_LEAF_UNITS, MAX_LEAF_WEIGHT, quantiser } from "../../model/sums.ts";
import { linearLeaves } from "../../model/tree.ts";
import { type TrainingData, valueAt } from "../columns/training-data.ts";
import { ForwardSelection, fitBuffers, MAX_FIT_ROWS } from "./least-squares.ts";

/** Predictions have about this many steps to the typical error, and at least half as many where that saves bytes. */
const STEPS_PER_ERROR = 24;

const SHORT = 1 << 15;
const FRACTION = 1 << LEAF_FRACTION_BITS;

/** A term before rounding: `coefficient` is per unit of the quantised feature. */
export interface Slope {
  readonly feature: number;
  readonly channel: Channel;
  readonly coefficient: number;
}

/** The power of two of a tree's leaves, from the root of its mean squared `error` and its largest prediction and coefficient. */
export function chooseLeafShift(error: number, peak: number, steepest: number): number {
  const within = (limit: number, size: number): number => Math.floor(log(limit / size) / Math.LN2);
  const wanted = Math.min(within(2 * STEPS_PER_ERROR, error), within(MAX_LEAF_WEIGHT - 1, steepest * FRACTION), 60);
  const short = within(SHORT - 2, peak);
  return Math.min(short === wanted - 1 ? short : wanted, within(MAX_LEAF_UNITS / 2, peak));
}

/** Undefined if no weight is left, or if the model's whole numbers cannot hold the leaf. */
export function roundLinearLeaf(
  { columns, targets, weights }: TrainingData,
  rows: Int32Array,
  slopes: readonly Slope[],
  shift: number,
): LinearLeaf | undefined {
  const scale = 2 ** shift;
  const kept = slopes.flatMap(({ feature, channel, coefficient }) => {
    const weight = Math.round(coefficient * scale * FRACTION);
    return weight === 0 ? [] : { column: columns[feature], quantise: quantiser(channel), term: { ...channel, weight } };
  });
  let [sum, count, low, high] = [0, 0, Infinity, -Infinity];
  for (const row of rows) {
    let total = 0;
    for (const { column, quantise, term } of kept) total += term.weight * quantise(valueAt(column, row));
    const [units, weight] = [targets[row] * scale, weights?.[row] ?? 1];
    sum += weight * (units - (total >> LEAF_FRACTION_BITS));
    count += weight;
    low = Math.min(low, Math.round(units) + 0);
    high = Math.max(high, Math.round(units) + 0);
  }
  const intercept = Math.round(sum / count) + 0;
  const terms = kept.map(({ term }) => term);
  const fits =
    Math.max(Math.abs(intercept), -low, high) < MAX_LEAF_UNITS &&
    terms.every(({ weight }) => Math.abs(weight) <= MAX_LEAF_WEIGHT);
  return fits && terms.length > 0 && low < high ? { intercept, terms, low, high, shift } : undefined;
}

/** The least-squares fit of the leaf's own terms to `rows`, or to an even sample of very many. `places` is by name. */
export function refitLinearLeaf(
  data: TrainingData,
  rows: Int32Array,
  { terms, shift }: LinearLeaf,
  places: ReadonlyMap<string, number>,
): LinearLeaf | undefined {
  const stride = Math.ceil(rows.length / MAX_FIT_ROWS);
  const sample = rows.filter((_, at) => at % stride === 0);
  const features = terms.map(({ name }) => places.get(name) as number);
  const quantisers = terms.map(quantiser);
  const { design, weights, responses } = fitBuffers;
  sample.forEach((row, at) => {
    weights[at] = data.weights?.[row] ?? 1;
    responses[at] = data.targets[row];
    for (const [term, feature] of features.entries())
      design[term * sample.length + at] = quantisers[term](valueAt(data.columns[feature], row));
  });
  const selection = new ForwardSelection(sample.length, terms.length);
  for (const term of terms.keys()) selection.add(term);
  const { coefficients } = selection.solve();
  const slopes = selection.chosen.map((term, at) => ({
    feature: features[term],
    channel: terms[term],
    coefficient: coefficients[at],
  }));
  return roundLinearLeaf(data, rows, slopes, shift);
}

/** The tree with its constant leaves rounded as its linear ones are. Undefined if one is too large for that. */
export function roundConstantLeaves(tree: Tree): Tree | undefined {
  const [first] = linearLeaves({ trees: [tree] });
  if (!first) return tree;
  const scale = 2 ** first.shift;
  const round = (leaf: Leaf): Leaf =>
    leaf.linear ? leaf : { ...leaf, value: Math.round(leaf.value * scale) / scale + 0 };
  const nodes = tree.nodes.map((node) => (node.kind === "leaf" ? round(node) : node));
  const fits = nodes.every((node) => node.kind === "split" || Math.abs(node.value * scale) < MAX_LEAF_UNITS);
  return fits ? { ...tree, nodes } : undefined;
}
