// The reference evaluator: what it answers is what a model means, and every target is tested against it.

import { exp, log } from "../maths.ts";
import {
  type Ensemble,
  type Leaf,
  type Link,
  type Model,
  type Row,
  type Rule,
  type Test,
  type Tree,
  UNSEEN,
} from "./model.ts";
import { linearPrediction, totalOfTerms } from "./sums.ts";
import { leafProbabilities } from "./tree.ts";

export function goesLeft(test: Test, value: number): boolean {
  if (Number.isNaN(value)) return test.missing === "left";
  if (test.kind === "number") return value <= test.threshold;
  if (value === UNSEEN) return test.unseen === "left";
  const { categories } = test;
  let low = 0;
  let high = categories.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (categories[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low < categories.length && categories[low] === value;
}

export function ruleHolds({ conditions }: Rule, row: Row): boolean {
  for (const { test, side } of conditions) if (goesLeft(test, row[test.feature]) !== (side === "left")) return false;
  return true;
}

/** The first rule that holds for `row`. */
export function ruleFor({ rules }: Pick<Model, "rules">, row: Row): Rule | undefined {
  return rules?.find((rule) => ruleHolds(rule, row));
}

/** The index of the leaf that `row` reaches. */
export function leafIndex(tree: Tree, row: Row): number {
  let index = 0;
  for (let node = tree.nodes[0]; node.kind === "split"; node = tree.nodes[index]) {
    index = goesLeft(node.test, row[node.test.feature]) ? node.left : node.right;
  }
  return index;
}

function leafOf(tree: Tree, row: Row): Leaf {
  return tree.nodes[leafIndex(tree, row)] as Leaf;
}

/** What a single tree's leaf predicts for a row that reaches it. */
export function leafPrediction({ features }: Pick<Model, "features">, { value, linear }: Leaf, row: Row): number {
  if (!linear) return value;
  const named = (name: string): number => row[features.findIndex((feature) => feature.name === name)];
  return linearPrediction(linear, totalOfTerms(linear.terms, named));
}

function rounded(ensemble: Ensemble, value: number): number {
  return ensemble.arithmetic === "f32" ? Math.fround(value) : value;
}

export function totalsOf(trees: readonly Tree[], ensemble: Ensemble, row: Row): number[] {
  const totals = [...ensemble.base];
  for (const tree of trees) {
    const { value, shares } = leafOf(tree, row);
    if (ensemble.combine === "vote") totals[value] += 1;
    else if (ensemble.combine === "sum") totals[tree.output] = rounded(ensemble, totals[tree.output] + value);
    else if (shares) {
      for (let label = 0; label < shares.length; label++)
        totals[label] = rounded(ensemble, totals[label] + shares[label]);
    }
  }
  return totals;
}

function scoreOf(ensemble: Ensemble, total: number): number {
  return rounded(ensemble, rounded(ensemble, total * ensemble.multiplier) / ensemble.divisor);
}

function linked(link: Link, scores: number[]): number[] {
  switch (link) {
    case "identity":
      return scores;
    case "sigmoid":
      return scores.map((score) => 1 / (1 + exp(-score)));
    case "exp":
      return scores.map(exp);
    case "softplus":
      return scores.map((score) => Math.max(score, 0) + log(1 + exp(-Math.abs(score))));
    case "square":
      return scores.map((score) => score * Math.abs(score));
    case "softmax": {
      const highest = Math.max(...scores);
      const powers = scores.map((score) => exp(score - highest));
      const sum = powers.reduce((a, b) => a + b);
      return powers.map((power) => power / sum);
    }
  }
}

/** The value, or the index of the label, that an ensemble's `totals` stand for. */
export function predictionFromTotals(model: Model, ensemble: Ensemble, totals: readonly number[]): number {
  if (model.task === "regression") return rounded(ensemble, linked(ensemble.link, [scoreOf(ensemble, totals[0])])[0]);
  const { threshold } = ensemble;
  if (threshold && totals.length === 1) return totals[0] > threshold.above ? 1 : 0;
  if (threshold && totals[threshold.label] > threshold.above) return threshold.label;
  let best = -1;
  let highest = 0;
  for (let label = 0; label < totals.length; label++) {
    const score = scoreOf(ensemble, totals[label]);
    if (label === threshold?.label || !(best < 0 || score > highest)) continue;
    best = label;
    highest = score;
  }
  return best;
}

export function probabilitiesFromTotals(model: Model, ensemble: Ensemble, totals: readonly number[]): number[] {
  const scores = totals.map((total) => scoreOf(ensemble, total));
  const shares = linked(ensemble.link, scores);
  return shares.length < model.labels.length ? [1 - shares[0], shares[0]] : shares;
}

/** The value, or the index of the label. */
export function predictRow(model: Model, row: Row): number {
  const { ensemble, trees } = model;
  const rule = ruleFor(model, row);
  if (rule) return rule.value;
  if (!ensemble) return leafPrediction(model, leafOf(trees[0], row), row);
  return predictionFromTotals(model, ensemble, totalsOf(trees, ensemble, row));
}

/** The prediction, and one probability per label, from one walk of the trees. */
export function predictWithProbabilities(model: Model, row: Row): { value: number; probabilities: readonly number[] } {
  const { ensemble, trees } = model;
  const rule = ruleFor(model, row);
  if (rule) return { value: rule.value, probabilities: model.labels.map((_, label) => Number(label === rule.value)) };
  if (!ensemble) {
    const leaf = leafOf(trees[0], row);
    return { value: leafPrediction(model, leaf, row), probabilities: leafProbabilities(model, leaf) };
  }
  const totals = totalsOf(trees, ensemble, row);
  return {
    value: predictionFromTotals(model, ensemble, totals),
    probabilities: probabilitiesFromTotals(model, ensemble, totals),
  };
}

/** One probability per label. */
export function predictProbabilities(model: Model, row: Row): readonly number[] {
  return predictWithProbabilities(model, row).probabilities;
}
