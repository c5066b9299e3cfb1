// Exact path-dependent TreeSHAP, for many rows at once.
//
// On the way to a leaf, let z be the fraction of training weight that passes a feature's tests, and o be 1 if a row
// passes the tests and 0 if not. The Shapley weights are Beta integrals, so the leaf gives feature i its value times
//
//     the integral over t in (0, 1) of  (o_i - z_i) * the product over the other features j of f_j(t),
//     where f(t) = z * (1 - t) + o * t.
//
// That is a polynomial, which a few Gauss-Legendre points integrate exactly, with no cancellation at any depth.
// The integral depends on a row only through the o's, so rows that pass the same tests form a group, computed once.

import { goesLeft } from "../model/evaluate.ts";
import type { Leaf, Split, Test, Tree } from "../model/model.ts";
import { gaussLegendre } from "./quadrature.ts";

export interface BatchColumn {
  readonly values: Float64Array;
  /** The SHAP values so far. */
  readonly effects: Float64Array;
}

export interface Batch {
  column(feature: number): BatchColumn;
  /** A buffer for each row's group: the same for the same `place`. */
  groups(place: number): Int32Array;
}

/** The way to a node. */
interface ShapPath {
  readonly node: number;
  /** The features tested so far, once each, and the z of each. */
  readonly features: readonly number[];
  readonly fractions: readonly number[];
  readonly groupOf: Int32Array;
  /** For each of `features`, the o of each group. */
  readonly passes: readonly Uint8Array[];
}

/** Partitions each group by `test`, into `parted`. A new group's origin is twice its old group, plus 1 for the left. */
function regroup({ groupOf, passes }: ShapPath, test: Test, column: Float64Array, parted: Int32Array): number[] {
  const places = new Int32Array(2 * (passes[0]?.length ?? 1));
  const origins: number[] = [];
  const threshold = test.kind === "number" ? test.threshold : Number.NaN;
  for (let row = 0; row < groupOf.length; row++) {
    const value = column[row];
    // A plain comparison compiles to no branch, which matters since the branch would be unpredictable.
    const left = Number.isNaN(value + threshold) ? +goesLeft(test, value) : +(value <= threshold);
    const origin = 2 * groupOf[row] + left;
    if (places[origin] === 0) places[origin] = origins.push(origin);
    parted[row] = places[origin] - 1;
  }
  return origins;
}

function inherited(passes: Uint8Array, origins: readonly number[]): Uint8Array {
  const result = new Uint8Array(origins.length);
  for (let group = 0; group < origins.length; group++) result[group] = passes[origins[group] >> 1];
  return result;
}

/** Adds to `effects` each group's fraction of a leaf's `value`, for each of the path's features. */
function addGroupEffects({ fractions, passes }: ShapPath, value: number, effects: readonly Float64Array[]): void {
  const groups = passes[0].length;
  const products = new Float64Array(groups);
  const byPass = new Float64Array(2);
  const { points, weights } = gaussLegendre((passes.length + 1) >> 1);
  for (const [point, t] of points.entries()) {
    products.fill(value * weights[point]);
    for (let slot = 0; slot < passes.length; slot++) {
      const passed = passes[slot];
      byPass[0] = fractions[slot] * (1 - t);
      byPass[1] = byPass[0] + t;
      for (let group = 0; group < groups; group++) products[group] *= byPass[passed[group]];
    }
    for (let slot = 0; slot < passes.length; slot++) {
      const passed = passes[slot];
      const effect = effects[slot];
      // (o - z) / f(t), with z cancelled where o is 0, so that nothing divides by a z of 0.
      byPass[0] = -1 / (1 - t);
      byPass[1] = (1 - fractions[slot]) / (fractions[slot] * (1 - t) + t);
      for (let group = 0; group < groups; group++) effect[group] += products[group] * byPass[passed[group]];
    }
  }
}

function addByGroup(into: Float64Array, effects: Float64Array, groupOf: Int32Array): void {
  for (let row = 0; row < groupOf.length; row++) into[row] += effects[groupOf[row]];
}

/** Per node: the size of its subtree, and the value that all its leaves have, or NaN if the leaves differ. */
function summariseSubtrees(
  { nodes }: Tree,
  valueAt: (leaf: Leaf) => number,
): { sizes: Int32Array; values: Float64Array } {
  const sizes = new Int32Array(nodes.length);
  const values = new Float64Array(nodes.length);
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index];
    if (node.kind === "leaf") {
      values[index] = valueAt(node);
      continue;
    }
    sizes[index] = 1 + sizes[node.left] + sizes[node.right];
    values[index] = values[node.left] === values[node.right] ? values[node.left] : Number.NaN;
  }
  return { sizes, values };
}

/** Adds `tree`'s SHAP values to the batch's, and returns its mean value. `weights` holds each node's training weight. */
export function addTreeShap(
  tree: Tree,
  weights: readonly number[],
  valueAt: (leaf: Leaf) => number,
  batch: Batch,
): number {
  const { sizes, values } = summariseSubtrees(tree, valueAt);
  if (!Number.isNaN(values[0])) return values[0];
  const waiting: ShapPath[] = [{ node: 0, features: [], fractions: [], groupOf: batch.groups(0).fill(0), passes: [] }];
  let mean = 0;
  for (let path = waiting.pop(); path; path = waiting.pop()) {
    const { test, left, right } = tree.nodes[path.node] as Split;
    // A waiting path's groups are at its own place or below, so this place is free.
    const groupOf = batch.groups(waiting.length);
    const origins = regroup(path, test, batch.column(test.feature).values, groupOf);
    const features = path.features.includes(test.feature) ? path.features : [...path.features, test.feature];
    const slot = features.indexOf(test.feature);
    const before = path.passes.map((passes) => inherited(passes, origins));
    before[slot] ??= new Uint8Array(origins.length).fill(1);
    const total = weights[left] + weights[right];
    // Two leaves of one split have the same groups, so their effects go to the rows together.
    let effects: Float64Array[] = [];
    // The smaller side is taken first, so that few paths wait however deep the tree is.
    for (const child of sizes[left] > sizes[right] ? [left, right] : [right, left]) {
      if (values[child] === 0) continue;
      const fractions = [...path.fractions];
      fractions[slot] = (fractions[slot] ?? 1) * (total > 0 ? weights[child] / total : 0.5);
      const passed = before[slot].slice();
      for (let group = 0; group < passed.length; group++) passed[group] &= origins[group] ^ +(child === right);
      const onward = { node: child, features, fractions, groupOf, passes: before.with(slot, passed) };
      if (Number.isNaN(values[child])) {
        waiting.push(onward);
        continue;
      }
      mean += fractions.reduce((product, fraction) => product * fraction, values[child]);
      if (effects.length === 0) effects = features.map(() => new Float64Array(origins.length));
      addGroupEffects(onward, values[child], effects);
    }
    for (const [at, effect] of effects.entries()) addByGroup(batch.column(features[at]).effects, effect, groupOf);
  }
  return mean;
}
