// Exact path-dependent TreeSHAP, in time that grows with nodes times depth rather than with depth squared.
//
// On the way to a leaf, let z be the share of training weight that passes a feature's tests, and o be 1 if the row
// passes them and 0 if not. The Shapley weights are Beta integrals, so the leaf gives feature i its value times
//
//     the integral over t in (0, 1) of  (o_i - z_i) * product over the other features j of f_j(t),
//     where f(t) = z * (1 - t) + o * t.
//
// That is a polynomial, so a few Gauss-Legendre points integrate it exactly. One pass down multiplies the factors
// at those points, and one pass up sums the leaves below each split. A split on a feature that was tested above
// swaps the earlier factor and credit for its own. A divisor always has o = 1, so it is at least t and never 0.

import { goesLeft } from "../model/evaluate.ts";
import type { Row, Split, Tree } from "../model/model.ts";
import { gaussLegendre } from "./quadrature.ts";

/** For each split, the node that the last test of its feature led to, or else the root. */
function earlierTests({ nodes }: Tree): { earlier: Int32Array; mostFeatures: number } {
  const earlier = new Int32Array(nodes.length);
  const parents = new Int32Array(nodes.length);
  const features = new Int32Array(nodes.length);
  let mostFeatures = 1;
  nodes.forEach((node, index) => {
    if (node.kind === "leaf") return;
    let above = index;
    while (above > 0 && (nodes[parents[above]] as Split).test.feature !== node.test.feature) above = parents[above];
    earlier[index] = above;
    parents[node.left] = parents[node.right] = index;
    features[node.left] = features[node.right] = features[index] + (above === 0 ? 1 : 0);
    mostFeatures = Math.max(mostFeatures, features[node.left]);
  });
  return { earlier, mostFeatures };
}

/** One tree, made ready to explain many rows. */
export class TreeShap {
  readonly #splits: readonly Split[];
  /** Where each of the splits is among the nodes. */
  readonly #places: Int32Array;
  readonly #earlier: Int32Array;
  readonly #points: number;
  /** Per node, its share of its parent's weight. */
  readonly #shares: Float64Array;
  /** Per node, o and point: what the test that leads here multiplies the product by, and the credit for it. */
  readonly #factors: Float64Array;
  readonly #credits: Float64Array;
  /** Per node, the o of the feature that leads here. */
  readonly #passes: Uint8Array;
  /** Per node and point: the product on the way down; at a split on the way up, the sum over its leaves. */
  readonly #products: Float64Array;

  /** `weights` holds the training weight that reached each node. */
  constructor(tree: Tree, weights: ArrayLike<number>) {
    const { nodes } = tree;
    const { earlier, mostFeatures } = earlierTests(tree);
    const rule = gaussLegendre((mostFeatures + 1) >> 1);
    const points = rule.points.length;
    this.#splits = nodes.filter((node) => node.kind === "split");
    this.#places = Int32Array.from(nodes.keys()).filter((index) => nodes[index].kind === "split");
    this.#earlier = earlier;
    this.#points = points;
    this.#shares = new Float64Array(nodes.length);
    this.#factors = new Float64Array(nodes.length * 2 * points);
    this.#credits = new Float64Array(nodes.length * 2 * points);
    this.#passes = new Uint8Array(nodes.length).fill(1);
    this.#products = new Float64Array(nodes.length * points);

    const passing = new Float64Array(nodes.length).fill(1);
    this.#splits.forEach(({ left, right }, split) => {
      const total = weights[left] + weights[right];
      const before = passing[earlier[this.#places[split]]];
      for (const child of [left, right]) {
        this.#shares[child] = total > 0 ? weights[child] / total : 0.5;
        const z = before * this.#shares[child];
        passing[child] = z;
        rule.points.forEach((t, point) => {
          const old = before * (1 - t) + t;
          const at = child * 2 * points + point;
          this.#factors[at] = (z * (1 - t)) / old;
          this.#factors[at + points] = (z * (1 - t) + t) / old;
          this.#credits[at] = rule.weights[point] * (-1 / (1 - t) - (1 - before) / old);
          this.#credits[at + points] = rule.weights[point] * ((1 - z) / (z * (1 - t) + t) - (1 - before) / old);
        });
      }
    });
  }

  /** The mean of the leaves' `values` over the training weight. */
  expectation(values: Float64Array): number {
    const means = values.slice();
    for (let split = this.#splits.length - 1; split >= 0; split--) {
      const { left, right } = this.#splits[split];
      means[this.#places[split]] = this.#shares[left] * means[left] + this.#shares[right] * means[right];
    }
    return means[0];
  }

  /** Adds each feature's Shapley value to `into`, from `offset`. `values` holds one per node, and 1 at a split. */
  add(row: Row, values: Float64Array, into: Float64Array, offset: number): void {
    this.#descend(row);
    this.#ascend(values, into, offset);
  }

  #descend(row: Row): void {
    const splits = this.#splits;
    const points = this.#points;
    const products = this.#products;
    const factors = this.#factors;
    const passes = this.#passes;
    for (let point = 0; point < points; point++) products[point] = 1;
    for (let split = 0; split < splits.length; split++) {
      const { test, left, right } = splits[split];
      const place = this.#places[split];
      const from = place * points;
      const toLeft = left * points;
      const toRight = right * points;
      if (passes[this.#earlier[place]]) {
        const side = goesLeft(test, row[test.feature]) ? 1 : 0;
        passes[left] = side;
        passes[right] = 1 - side;
        const ofLeft = 2 * toLeft + side * points;
        const ofRight = 2 * toRight + (1 - side) * points;
        for (let point = 0; point < points; point++) {
          const product = products[from + point];
          products[toLeft + point] = product * factors[ofLeft + point];
          products[toRight + point] = product * factors[ofRight + point];
        }
      } else {
        // The row has already failed this feature, so only z changes.
        passes[left] = passes[right] = 0;
        const leftShare = this.#shares[left];
        const rightShare = this.#shares[right];
        for (let point = 0; point < points; point++) {
          const product = products[from + point];
          products[toLeft + point] = product * leftShare;
          products[toRight + point] = product * rightShare;
        }
      }
    }
  }

  #ascend(values: Float64Array, into: Float64Array, offset: number): void {
    const splits = this.#splits;
    const points = this.#points;
    const products = this.#products;
    const credits = this.#credits;
    const passes = this.#passes;
    for (let split = splits.length - 1; split >= 0; split--) {
      const { test, left, right } = splits[split];
      const to = this.#places[split] * points;
      const fromLeft = left * points;
      const fromRight = right * points;
      const ofLeft = 2 * fromLeft + passes[left] * points;
      const ofRight = 2 * fromRight + passes[right] * points;
      const leftValue = values[left];
      const rightValue = values[right];
      let credit = 0;
      for (let point = 0; point < points; point++) {
        const onLeft = leftValue * products[fromLeft + point];
        const onRight = rightValue * products[fromRight + point];
        credit += onLeft * credits[ofLeft + point] + onRight * credits[ofRight + point];
        products[to + point] = onLeft + onRight;
      }
      // Below a test that the row failed, the feature's credit is already counted in full.
      into[offset + test.feature] += credit * (passes[left] | passes[right]);
    }
  }
}
