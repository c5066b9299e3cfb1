import type { Dataset } from "../data/dataset.ts";
import { leafIndex } from "../model/evaluate.ts";
import type { Leaf, Statistics, Tree } from "../model/model.ts";
import { featuresRead } from "../model/tree.ts";

/** Rows in a model's codes, with their targets. */
export type Scorable = Dataset;

/** Rows in a model's codes, with or without their targets. */
export type Readings = Pick<Dataset, "rows" | "columns"> & Partial<Dataset>;

/** The rows that reach a node. */
export interface Tally extends Statistics {
  /** At a leaf, the weighted sum of the distances from its value to the targets. */
  readonly distance?: number;
}

/** Per node, what training saw; undefined for a tree that does not record it. */
export function trainingTallies({ nodes }: Tree): Tally[] | undefined {
  const tallies = nodes.flatMap((node) => node.statistics ?? []);
  return tallies.length === nodes.length ? tallies : undefined;
}

/** Per node, the rows of `data` that reach it. Only leaves tally the targets. */
export function tallyNodes(tree: Tree, data: Readings): Tally[] {
  const { columns, target, weights } = data;
  const classes = target?.labels.length ?? 0;
  const tallies = tree.nodes.map((node) => ({
    weight: 0,
    rows: 0,
    counts: node.kind === "leaf" && classes > 0 ? new Array<number>(classes).fill(0) : undefined,
    distance: node.kind === "leaf" && target && classes === 0 ? 0 : undefined,
  }));
  const read = featuresRead({ trees: [tree] });
  const row = new Float64Array(columns.length);
  for (let index = 0; index < data.rows; index++) {
    for (const feature of read) row[feature] = columns[feature].values[index];
    const leaf = leafIndex(tree, row);
    const tally = tallies[leaf];
    const weight = weights ? weights[index] : 1;
    const truth = target?.values[index] ?? 0;
    tally.rows += 1;
    tally.weight += weight;
    if (tally.counts) tally.counts[truth] += weight;
    if (tally.distance !== undefined) tally.distance += weight * Math.abs(truth - (tree.nodes[leaf] as Leaf).value);
  }
  for (let index = tallies.length - 1; index >= 0; index--) {
    const node = tree.nodes[index];
    if (node.kind === "leaf") continue;
    tallies[index].rows = tallies[node.left].rows + tallies[node.right].rows;
    tallies[index].weight = tallies[node.left].weight + tallies[node.right].weight;
  }
  return tallies;
}
