// Sums as verification sees them. Any total of terms, the model's or a file's, is a feature that can be solved for, and a
// linear leaf is a small tree that tests its total where the prediction is most easily got wrong.

import type { Feature, LinearLeaf, Model, Node, NumberTest, Term } from "../model/model.ts";
import {
  isSum,
  LEAF_FRACTION_BITS,
  MAX_LEAF_WEIGHT,
  MAX_TERMS,
  sumUnits,
  termsKey,
  totalAtMost,
} from "../model/sums.ts";
import { buildTree, linearLeaves } from "../model/tree.ts";
import type { Condition } from "./outline/conditions.ts";
import type { Outline, OutlineSplit } from "./outline/outline.ts";

/** A term as a file has it, which may make no sense. */
export type ReadTerm = Omit<Term, "name"> & { readonly feature: number | undefined };

type Limits = Pick<LinearLeaf, "intercept" | "low" | "high">;

function isWhole(value: number, most: number): boolean {
  return Number.isInteger(value) && Math.abs(value) <= most;
}

/** Makes tests of totals. `features` are the model's, and then the sums that the model lacks. */
export class SumTests {
  readonly features: Feature[];
  private readonly places = new Map<string, number>();
  private readonly tests = new Map<string, NumberTest>();

  constructor({ features, trees }: Model) {
    this.features = [...features];
    for (const [at, feature] of features.entries()) if (isSum(feature)) this.places.set(termsKey(feature.terms), at);
    // Many thresholds stand for one total. With the model's own, equal tests cut equal regions.
    for (const node of this.places.size > 0 ? trees.flatMap(({ nodes }) => nodes) : []) {
      if (node.kind === "leaf" || node.test.kind !== "number") continue;
      const { test } = node;
      const feature = features[test.feature];
      if (isSum(feature)) this.tests.set(`${test.feature} ${totalAtMost(feature.terms, test.threshold)}`, test);
    }
  }

  /** None, unless a model could have all of them. */
  named(read: readonly ReadTerm[]): Term[] {
    const terms = read.flatMap(({ feature = -1, weight, shift, centre }) => {
      const operand = this.features[feature];
      const sound = isWhole(weight, MAX_LEAF_WEIGHT) && isWhole(shift, 100) && isWhole(centre, 2 ** 31);
      return sound && operand?.kind === "number" && !isSum(operand)
        ? { name: operand.name, shift, centre, weight }
        : [];
    });
    return terms.length === read.length && terms.length <= MAX_TERMS ? terms.filter(({ weight }) => weight !== 0) : [];
  }

  /** That the total of `terms` is at most `limit`. */
  atMost(terms: readonly Term[], limit: number): Condition {
    if (terms.length === 0 || !Number.isFinite(limit)) return {};
    if (terms[0].weight < 0) {
      const opposite = terms.map((term) => ({ ...term, weight: -term.weight }));
      return { ...this.atMost(opposite, -limit - 1), negated: true };
    }
    const name = termsKey(terms);
    const feature = this.places.get(name) ?? this.features.push({ kind: "number", name, precision: "f64", terms }) - 1;
    this.places.set(name, feature);
    const threshold = sumUnits(terms)(limit);
    return { test: this.tests.get(`${feature} ${limit}`) ?? { kind: "number", feature, threshold, missing: "right" } };
  }

  split(terms: readonly Term[], limit: number, under: Outline, over: Outline): OutlineSplit {
    const { test, negated } = this.atMost(terms, limit);
    return negated ? { test, left: over, right: under } : { test, left: under, right: over };
  }

  /** A linear leaf, cut where each limit starts to clamp, and where the prediction steps up from `middle`. */
  linear(terms: readonly Term[], { intercept, low, high }: Limits, middle = Math.floor((low + high) / 2)): Outline {
    if (terms.length === 0 || low === high) return {};
    const cut = (units: number, under: Outline = {}, over: Outline = {}): Outline =>
      this.split(terms, (units + 1 - intercept) * 2 ** LEAF_FRACTION_BITS - 1, under, over);
    return cut(Math.max(low, Math.min(high - 1, middle)), cut(low - 1), cut(high));
  }
}

/** A model to probe in place of one with linear leaves. It has the same inputs, and its predictions mean nothing. */
export function withLinearCuts(model: Model): Model {
  if (linearLeaves(model).length === 0) return model;
  const sums = new SumTests(model);
  const [{ nodes }] = model.trees;
  const cuts = nodes.map((node) => {
    const { linear, value = 0 } = node.kind === "leaf" ? node : {};
    return linear && sums.linear(linear.terms, linear, Math.floor(value * 2 ** linear.shift));
  });
  const all: Node[] = [...nodes];
  const add = (outline: Outline): number => {
    const { test, left, right } = outline as OutlineSplit;
    return (
      all.push(test ? { kind: "split", test, left: add(left), right: add(right) } : { kind: "leaf", value: 0 }) - 1
    );
  };
  const places = cuts.map((cut, at) => (cut ? add(cut) : at));
  return { ...model, features: sums.features, trees: [buildTree(0, (at) => all[places[at] ?? at], 0)] };
}
