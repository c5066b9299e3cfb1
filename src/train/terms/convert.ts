// From the search's tree with terms to a model's: sums become features, and every node gets its statistics.

import type { Channel, SumFeature, Term } from "../../model/model.ts";
import { quantiser, sumFeature, sumUnits, termsKey } from "../../model/sums.ts";
import { buildTree, linearLeaves } from "../../model/tree.ts";
import { Partitioner } from "../cart/partition.ts";
import { createRefitData } from "../cart/refit.ts";
import { preprocess } from "../columns/preprocess.ts";
import { thresholdBetween } from "../columns/rounding.ts";
import { partitionRows, type TrainingData, valueAt } from "../columns/training-data.ts";
import { type NodeStats, splitStatistics } from "../criteria/criterion.ts";
import type { FittedTrees, TrainingContext } from "../plan.ts";
import { shrinkLeaves } from "../prune/shrinkage.ts";
import { type Division, divideByRanks } from "../search/convert.ts";
import type { LinearFit, SearchTerm, Subtree } from "../search/nodes.ts";
import { createLeaf } from "../tree/leaves.ts";
import type { TreeParams } from "../tree/params.ts";
import { chooseLeafShift, roundConstantLeaves, roundLinearLeaf } from "./linear-leaves.ts";
import type { TermSpace } from "./space.ts";

export interface Conversion {
  readonly data: TrainingData;
  readonly schema: TrainingContext["schema"];
  readonly rows: Int32Array;
  readonly params: TreeParams;
  readonly space: TermSpace;
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? Math.abs(a) : greatestCommonDivisor(b, a % b);
}

function linearFits({ asLeaf, split }: Subtree): LinearFit[] {
  if (split) return [...linearFits(split.left), ...linearFits(split.right)];
  return asLeaf.linear ? [asLeaf.linear] : [];
}

function leafShift(root: Subtree, { targets }: TrainingData, rows: Int32Array): number {
  const coefficients = linearFits(root).flatMap(({ terms }) => terms.map(({ weight }) => Math.abs(weight)));
  return chooseLeafShift(
    Math.sqrt(root.loss / root.asLeaf.stats.weight),
    rows.reduce((most, row) => Math.max(most, Math.abs(targets[row])), 0),
    coefficients.reduce((most, each) => Math.max(most, each), 0),
  );
}

/** The function from a search's sum and the rows at its node to the model's test. It adds each new sum to `sums`. */
function sumDivider(
  { data, schema, space }: Conversion,
  sums: SumFeature[],
): (terms: readonly SearchTerm[], low: number, rows: Int32Array) => Division {
  const totals = new Int32Array(data.rows);
  const names = new Set(schema.features.map(({ name }) => name));
  const places = new Map<string, number>();
  const placeOf = (terms: readonly Term[]): number => {
    const key = termsKey(terms);
    if (!places.has(key)) {
      const sum = sumFeature(terms, (name) => names.has(name));
      names.add(sum.name);
      places.set(key, schema.features.length + sums.push(sum) - 1);
    }
    return places.get(key) as number;
  };
  return (found, low, rows) => {
    // The heaviest term leads, with a positive weight, and the weights have no common factor.
    const sorted = found.toSorted((a, b) => Math.abs(b.weight) - Math.abs(a.weight) || a.feature - b.feature);
    const factor = Math.sign(sorted[0].weight) * sorted.map(({ weight }) => weight).reduce(greatestCommonDivisor);
    const terms = sorted.map(({ feature, weight }) => ({
      ...(space.channels[feature] as Channel),
      weight: weight / factor,
    }));
    for (const row of rows) totals[row] = 0;
    terms.forEach((term, at) => {
      const [quantise, column] = [quantiser(term), data.columns[sorted[at].feature]];
      for (const row of rows) totals[row] += term.weight * quantise(valueAt(column, row));
    });
    const swapped = factor < 0;
    const [onLeft, onRight] = partitionRows(rows, (row) => factor * totals[row] <= low !== swapped);
    const inUnits = sumUnits(terms);
    const threshold = thresholdBetween(
      inUnits(onLeft.reduce((most, row) => Math.max(most, totals[row]), -Infinity)),
      inUnits(onRight.reduce((least, row) => Math.min(least, totals[row]), Infinity)),
    );
    return { test: { kind: "number", feature: placeOf(terms), threshold, missing: "right" }, onLeft, onRight, swapped };
  };
}

/** Every leaf must have some of the rows. */
export function toFittedTrees(root: Subtree, conversion: Conversion): FittedTrees {
  const { data, params, space } = conversion;
  const { criterion, rows: all } = createRefitData(data, conversion.rows, params);
  const preprocessed = preprocess(data, all, params);
  const partitioner = new Partitioner(data.rows);
  const sums: SumFeature[] = [];
  const divideBySum = sumDivider(conversion, sums);
  const shift = space.deviation ? leafShift(root, data, all) : 0;
  const measure = (subtree: Subtree, rows: Int32Array): { subtree: Subtree; rows: Int32Array; stats: NodeStats } => ({
    subtree,
    rows,
    stats: criterion.computeStats(rows, 0, rows.length),
  });
  const tree = buildTree(measure(root, all), ({ subtree: { asLeaf, split }, rows, stats }) => {
    if (!split) {
      const slopes = asLeaf.linear?.terms.map(({ feature, weight }) => ({
        feature,
        channel: space.channels[feature] as Channel,
        coefficient: weight,
      }));
      const linear = slopes && roundLinearLeaf(data, rows, slopes, shift);
      return { ...createLeaf(stats, params.decision), ...(linear && { linear }) };
    }
    const { terms, low } = split.test;
    const { test, onLeft, onRight, swapped } = terms
      ? divideBySum(terms, low, rows)
      : divideByRanks(split.test, preprocessed, partitioner, rows);
    const [left, right] = [
      measure(swapped ? split.right : split.left, onLeft),
      measure(swapped ? split.left : split.right, onRight),
    ];
    return { kind: "split", test, left, right, statistics: splitStatistics(stats, left.stats, right.stats) };
  });
  const linear = linearLeaves({ trees: [tree] }).length > 0;
  return { trees: [linear ? (roundConstantLeaves(tree) ?? tree) : shrinkLeaves(tree, params)], sums };
}
