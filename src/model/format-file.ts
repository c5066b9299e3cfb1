// A model file is laid out for a line diff: a node a line, named and not numbered, so that a changed rule changes
// its own lines alone. What changes with every retrain comes last, on few lines.

import { MODEL_SIGNATURE, MODEL_VERSION, type StoredNode, storedStatistics } from "./file-schema.ts";
import type { Model, Node, Statistics, Tree } from "./model.ts";
import { nodeDepths } from "./tree.ts";
import { leavesHoldLabels } from "./validate.ts";

/** Past this depth the indent stops growing, or a long chain of splits would take quadratic space. */
const DEEPEST_INDENT = 24;

function block(open: string, lines: readonly string[], close: string, indent: string): string {
  return lines.length === 0 ? open + close : `${open}\n${indent}  ${lines.join(`,\n${indent}  `)}\n${indent}${close}`;
}

function fields(record: object): string[] {
  return Object.entries(record).flatMap(([key, value]) =>
    value === undefined ? [] : `"${key}": ${JSON.stringify(value)}`,
  );
}

function inline(record: object): string {
  return `{ ${fields(record).join(", ")} }`;
}

function storeNode(model: Model, node: Node): StoredNode {
  if (node.kind === "leaf") {
    if (!leavesHoldLabels(model)) return { value: node.value };
    return { label: model.labels[node.value], shares: node.shares as number[] | undefined };
  }
  const { test } = node;
  const feature = model.features[test.feature];
  if (test.kind === "number") {
    return {
      if: feature.name,
      atMost: test.threshold === Infinity ? "Infinity" : test.threshold,
      missing: test.missing,
    };
  }
  const names = feature.kind === "category" ? test.categories.map((code) => feature.categories[code]) : [];
  return { if: feature.name, in: names, missing: test.missing, unseen: test.unseen };
}

function formatTree(model: Model, tree: Tree): string {
  const depths = nodeDepths(tree);
  const lines = tree.nodes.map(
    (node, index) => " ".repeat(Math.min(depths[index], DEEPEST_INDENT)) + inline(storeNode(model, node)),
  );
  return block(`{ "output": ${tree.output}, "nodes": [`, lines, "] }", "    ");
}

function formatStatistics({ nodes }: Tree): string {
  const names = Object.keys(storedStatistics.entries) as (keyof Statistics)[];
  const lists = names
    .filter((name) => nodes.some((node) => node.statistics?.[name] !== undefined))
    .map((name) => [name, nodes.map((node) => node.statistics?.[name] ?? null)]);
  return block("{", fields(Object.fromEntries(lists)), "}", "    ");
}

/** The text of a model file. */
export function formatModel(model: Model): string {
  const { task, target, labels, ensemble, training, trees } = model;
  const features = model.features.map(({ name, ...rest }) => inline({ name, ...rest }));
  const lines = [
    ...fields({ format: MODEL_SIGNATURE, version: MODEL_VERSION, task, target, labels }),
    block('"features": [', features, "]", "  "),
    ...(ensemble ? [`"ensemble": ${inline(ensemble)}`] : []),
    block(
      '"trees": [',
      trees.map((tree) => formatTree(model, tree)),
      "]",
      "  ",
    ),
  ];
  if (training) lines.push(block('"training": {', fields(training), "}", "  "));
  if (trees.some((tree) => tree.nodes[0].statistics)) {
    lines.push(block('"statistics": [', trees.map(formatStatistics), "]", "  "));
  }
  return `${block("{", lines, "}", "")}\n`;
}
