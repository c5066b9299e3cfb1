// Counts the rows that reach each node of a tree, from a dataset or from the tree's training statistics.

import type { Column, Dataset } from "../data/dataset.ts";
import { leafIndex } from "../model/evaluate.ts";
import type { Leaf, Statistics, Tree } from "../model/model.ts";
import { linearPrediction, totalOfTerms } from "../model/sums.ts";
import { featuresTested } from "../model/tree.ts";

/** Rows in a model's codes, with their targets. */
export type Scorable = Dataset;

/** Rows in a model's codes, with or without their targets. */
export type FeatureRows = Pick<Dataset, "rows" | "columns"> & Partial<Dataset>;

/** The rows that reach a node. */
export interface NodeCounts extends Statistics {
  /** At a leaf, the weighted sum of the distances from its predictions to the targets. */
  readonly distance?: number;
}

/** Per node, the training statistics; undefined for a tree that records none. */
export function trainingCounts({ nodes }: Tree): NodeCounts[] | undefined {
  const nodeCounts = nodes.flatMap((node) => node.statistics ?? []);
  return nodeCounts.length === nodes.length ? nodeCounts : undefined;
}

/** The rows of `data` that reach each node. Only leaves count the targets. */
export function countNodeRows(tree: Tree, data: FeatureRows): NodeCounts[] {
  const { columns, target, weights } = data;
  const classes = target?.labels.length ?? 0;
  const nodeCounts = tree.nodes.map((node) => ({
    weight: 0,
    rows: 0,
    counts: node.kind === "leaf" && classes > 0 ? new Array<number>(classes).fill(0) : undefined,
    distance: node.kind === "leaf" && target && classes === 0 ? 0 : undefined,
  }));
  const read = featuresTested({ trees: [tree] });
  const row = new Float64Array(columns.length);
  const byName = new Map(columns.map((column) => [column.name, column]));
  const predictionAt = ({ value, linear }: Leaf, index: number): number => {
    if (!linear) return value;
    return linearPrediction(
      linear,
      totalOfTerms(linear.terms, (name) => (byName.get(name) as Column).values[index]),
    );
  };
  for (let index = 0; index < data.rows; index++) {
    for (const feature of read) row[feature] = columns[feature].values[index];
    const leaf = leafIndex(tree, row);
    const reached = nodeCounts[leaf];
    const weight = weights ? weights[index] : 1;
    const truth = target?.values[index] ?? 0;
    reached.rows += 1;
    reached.weight += weight;
    if (reached.counts) reached.counts[truth] += weight;
    if (reached.distance !== undefined)
      reached.distance += weight * Math.abs(truth - predictionAt(tree.nodes[leaf] as Leaf, index));
  }
  for (let index = nodeCounts.length - 1; index >= 0; index--) {
    const node = tree.nodes[index];
    if (node.kind === "leaf") continue;
    nodeCounts[index].rows = nodeCounts[node.left].rows + nodeCounts[node.right].rows;
    nodeCounts[index].weight = nodeCounts[node.left].weight + nodeCounts[node.right].weight;
  }
  return nodeCounts;
}
