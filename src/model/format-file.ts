// A model file is laid out for a line diff: a node a line, named and not numbered, so that a changed rule changes
// its own lines alone. What changes with every retrain comes last, on few lines.

import { jsonBlock } from "../json.ts";
import { isComputed } from "./features.ts";
import { MODEL_SIGNATURE, MODEL_VERSION, storedModel, storedStatistics } from "./file-schema.ts";
import type { Input, Label, LinearLeaf, Model, Node, Rule, Statistics, Stream, Term, Tree } from "./model.ts";
import { strictLimit } from "./rules.ts";
import { isSum } from "./sums.ts";
import { nodeDepths } from "./tree.ts";
import { leavesHoldLabels } from "./validate.ts";

/** By depth. The indent stops growing, or a long chain of splits would take quadratic space. */
const INDENTS = Array.from({ length: 25 }, (_, depth) => " ".repeat(depth));

function fields(record: object): string[] {
  return Object.entries(record).flatMap(([key, value]) =>
    value === undefined ? [] : `"${key}": ${JSON.stringify(value)}`,
  );
}

function inline(record: object): string {
  return `{ ${fields(record).join(", ")} }`;
}

function storedTerms(terms: readonly Term[]): Term[] {
  return terms.map(({ name, weight, shift, centre }) => ({ name, weight, shift, centre }));
}

function storedLinear({ intercept, terms, low, high, shift }: LinearLeaf): LinearLeaf {
  return { intercept, terms: storedTerms(terms), low, high, shift };
}

/** In a model of more labels than this, a leaf in which most have no share lists only the others. */
const MOST_LABELS_IN_FULL = 8;

/** The fields for a leaf's `shares`, given the quoted `labels`. */
function sharesText(shares: readonly number[], labels: readonly string[]): string {
  if (labels.length > MOST_LABELS_IN_FULL) {
    const some: number[] = [];
    for (let label = 0; label < shares.length; label++) if (shares[label] !== 0) some.push(label);
    if (2 * some.length < labels.length)
      return `"labels": [${some.map((label) => labels[label])}], "shares": [${some.map((label) => shares[label])}]`;
  }
  return `"shares": ${JSON.stringify(shares)}`;
}

/** Writes nodes as `inline` would, from names that are quoted once: a forest has millions. */
function nodeWriter(model: Model): (node: Node) => string {
  const quoted = (names: readonly Label[]): string[] => names.map((name) => JSON.stringify(name));
  const labels = leavesHoldLabels(model) && quoted(model.labels);
  const features = quoted(model.features.map(({ name }) => name));
  const categories = model.features.map((feature) => quoted(feature.kind === "category" ? feature.categories : []));
  return (node) => {
    if (node.kind === "leaf") {
      if (node.linear) return inline({ value: node.value, linear: storedLinear(node.linear) });
      if (!labels) return `{ "value": ${node.value} }`;
      return `{ "label": ${labels[node.value]}${node.shares ? `, ${sharesText(node.shares, labels)}` : ""} }`;
    }
    const { test } = node;
    const { feature, missing } = test;
    if (test.kind === "number") {
      const limit = test.threshold === Infinity ? '"Infinity"' : test.threshold;
      return `{ "if": ${features[feature]}, "atMost": ${limit}, "missing": "${missing}" }`;
    }
    const names = test.categories.map((code) => categories[feature][code]);
    return `{ "if": ${features[feature]}, "in": [${names}], "missing": "${missing}", "unseen": "${test.unseen}" }`;
  };
}

function formatTree(tree: Tree, write: (node: Node) => string): string {
  const depths = nodeDepths(tree);
  const lines = tree.nodes.map((node, index) => INDENTS[Math.min(depths[index], INDENTS.length - 1)] + write(node));
  return jsonBlock(`{ "output": ${tree.output}, "nodes": [`, lines, "] }", "    ");
}

function formatRule({ task, labels, features }: Model, { conditions, value }: Rule): string {
  const lines = conditions.map(({ test, side }) => {
    const feature = features[test.feature];
    const { missing } = test;
    if (test.kind === "category") {
      const names = feature.kind === "category" && test.categories.map((code) => feature.categories[code]);
      return inline({ if: feature.name, in: names, missing, unseen: test.unseen, side });
    }
    const below = strictLimit(test.threshold);
    const limit =
      below === undefined ? { atMost: test.threshold === Infinity ? "Infinity" : test.threshold } : { below };
    return inline({ if: feature.name, ...limit, missing, side });
  });
  const [answer] = fields(task === "regression" ? { value } : { label: labels[value] });
  return jsonBlock(`{ ${answer}, "when": [`, lines, "] }", "    ");
}

function formatStatistics({ nodes }: Tree): string {
  // The fields keep the schema's order, and one that no node has is left out.
  const lists: Record<string, unknown[] | undefined> = {};
  for (const name of Object.keys(storedStatistics.entries)) lists[name] = undefined;
  for (let index = 0; index < nodes.length; index++) {
    const { statistics } = nodes[index];
    for (const name in statistics) {
      const value = statistics[name as keyof Statistics];
      if (value === undefined || !(name in lists)) continue;
      lists[name] ??= Array(nodes.length).fill(null);
      lists[name][index] = value;
    }
  }
  return jsonBlock("{", fields(lists), "}", "    ");
}

/** With its fields in the schema's order, whatever order they were set in. */
function formatInput(input: Input): string {
  const schema = storedModel.entries.inputs.item.options.find(({ entries }) => entries.kind.literal === input.kind);
  return inline(Object.fromEntries(Object.keys(schema?.entries ?? input).map((key) => [key, Reflect.get(input, key)])));
}

function featureLists({ inputs, features }: Pick<Model, "inputs" | "features">, indent: string): string[] {
  const computed = features
    .filter(isComputed)
    .map(({ name, formula, precision }) => inline({ name, formula, precision }));
  const sums = features.filter(isSum).map(({ name, terms }) => inline({ name, terms: storedTerms(terms) }));
  return [
    jsonBlock('"inputs": [', inputs.map(formatInput), "]", indent),
    ...(computed.length > 0 ? [jsonBlock('"computed": [', computed, "]", indent)] : []),
    ...(sums.length > 0 ? [jsonBlock('"sums": [', sums, "]", indent)] : []),
  ];
}

function formatStream(stream: Stream): string {
  const { length, hop, breaks, channels, statistics } = stream;
  const lists = Object.entries({ channels, statistics }).map(([name, list]) =>
    jsonBlock(`"${name}": [`, list.map(inline), "]", "    "),
  );
  return jsonBlock(
    '"stream": {',
    [...fields({ length, hop, breaks }), ...featureLists(stream, "    "), ...lists],
    "}",
    "  ",
  );
}

/** The text of a model file. */
export function formatModel(model: Model): string {
  const { task, target, labels, labelSpellings, ensemble, training, rules, trees } = model;
  const write = nodeWriter(model);
  const lines = [
    ...fields({ format: MODEL_SIGNATURE, version: MODEL_VERSION, task, target, labels, labelSpellings }),
    ...(model.stream ? [formatStream(model.stream)] : []),
    ...featureLists(model, "  "),
    ...(ensemble ? [`"ensemble": ${inline(ensemble)}`] : []),
    ...(rules
      ? [
          jsonBlock(
            '"rules": [',
            rules.map((rule) => formatRule(model, rule)),
            "]",
            "  ",
          ),
        ]
      : []),
    jsonBlock(
      '"trees": [',
      trees.map((tree) => formatTree(tree, write)),
      "]",
      "  ",
    ),
  ];
  if (training) lines.push(jsonBlock('"training": {', fields(training), "}", "  "));
  if (trees.some((tree) => tree.nodes[0].statistics)) {
    lines.push(jsonBlock('"statistics": [', trees.map(formatStatistics), "]", "  "));
  }
  return `${jsonBlock("{", lines, "}", "")}\n`;
}
