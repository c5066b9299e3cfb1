// Parsing a model file: JSON, migration to the current version, the schema, then names into indices.

import * as v from "valibot";
import { EspalierError, quote } from "../error.ts";
import { isTooDeep, TOO_DEEP } from "../json.ts";
import { nextDown } from "../maths.ts";
import { withInputs } from "./features.ts";
import {
  MODEL_SIGNATURE,
  MODEL_VERSION,
  type StoredModel,
  storedCategorySplit,
  storedLabelLeaf,
  storedModel,
  storedNumberSplit,
  storedStrictSplit,
  storedValueLeaf,
} from "./file-schema.ts";
import { renameFromVersion1, upgradeFromVersion1 } from "./migrate.ts";
import type { Leaf, Model, Rule, Statistics, Stream, Test, Tree } from "./model.ts";
import { buildTree } from "./tree.ts";
import { damagedModel, leavesHoldLabels, validateModel } from "./validate.ts";

type Named = Omit<StoredModel, "inputs"> & Pick<Model, "features">;
type Fail = (fault: string) => never;

function shaped<Schema extends v.GenericSchema>(schema: Schema, value: unknown, fail: Fail): v.InferOutput<Schema> {
  const { success, output, issues } = v.safeParse(schema, value, { abortEarly: true });
  if (success) return output;
  const [issue] = issues;
  const field = quote(v.getDotPath(issue) ?? "");
  if (issue.expected === "never") return fail(`${field} is not a field of this format`);
  if (issue.input === undefined) return fail(`${field} is missing`);
  return fail(`${issue.path ? field : "it"} cannot be ${issue.received.slice(0, 80)}`);
}

function codesOf<Key>(keys: readonly Key[]): Map<Key, number> {
  return new Map(keys.map((key, code) => [key, code]));
}

/** Turns a stored node's names into indices. A name that is not listed becomes -1, which validation refuses. */
function nodeReader(stored: Named, fail: Fail): (node: unknown) => Leaf | Test {
  const features = codesOf(stored.features.map((feature) => feature.name));
  const labels = codesOf(stored.labels);
  const categories = stored.features.map((feature) => codesOf(feature.kind === "category" ? feature.categories : []));
  return (node) => {
    if (Object.hasOwn(Object(node), "in")) {
      const { if: name, in: listed, missing, unseen } = shaped(storedCategorySplit, node, fail);
      const feature = features.get(name) ?? -1;
      const codes = listed.map((category) => categories[feature]?.get(category) ?? -1).sort((a, b) => a - b);
      return { kind: "category", feature, categories: codes, missing, unseen };
    }
    if (Object.hasOwn(Object(node), "if")) {
      const { if: name, atMost, missing } = shaped(storedNumberSplit, node, fail);
      return { kind: "number", feature: features.get(name) ?? -1, threshold: Number(atMost), missing };
    }
    if (!leavesHoldLabels(stored)) return { kind: "leaf", ...shaped(storedValueLeaf, node, fail) };
    const { label, shares } = shaped(storedLabelLeaf, node, fail);
    const value = labels.get(label) ?? -1;
    return shares ? { kind: "leaf", value, shares } : { kind: "leaf", value };
  };
}

function readTrees(stored: Named, failModel: Fail): Tree[] {
  let number = 0;
  let read = 0;
  const fail: Fail = (fault) => failModel(`tree ${number}, node ${read}: ${fault}`);
  const readNode = nodeReader(stored, fail);
  return stored.trees.map(({ nodes, output }) => {
    const lists = Object.entries(stored.statistics?.[number] ?? {}).map(([name, list = []]) => ({ name, list }));
    number++;
    read = 0;
    const tree = buildTree(
      null,
      () => {
        if (read++ === nodes.length) fail("the list ends before the tree does");
        const node = readNode(nodes[read - 1]);
        const known: Record<string, unknown> = {};
        for (const { name, list } of lists) if (list[read - 1] != null) known[name] = list[read - 1];
        const statistics = "weight" in known ? (known as unknown as Statistics) : undefined;
        if (statistics?.counts && statistics.counts.length !== stored.labels.length) fail("it needs a count per label");
        if (node.kind === "leaf") {
          const { kind, value, shares } = node;
          if (!statistics) return node;
          if (node.linear) return { ...node, statistics };
          return shares ? { kind, value, shares, statistics } : { kind, value, statistics };
        }
        return { kind: "split", test: node, left: null, right: null, statistics };
      },
      output,
    );
    if (read < nodes.length) fail("the tree ends before the list does");
    return tree;
  });
}

function readRules(stored: Named, failModel: Fail): Rule[] {
  let number = 0;
  const fail: Fail = (fault) => failModel(`rule ${number}: ${fault}`);
  const readNode = nodeReader(stored, fail);
  const readTest = (given: object): Test => {
    if (Object.hasOwn(given, "below")) {
      const { below, ...rest } = shaped(storedStrictSplit, given, fail);
      return readTest({ ...rest, atMost: nextDown(below) });
    }
    const node = readNode(given);
    return node.kind === "leaf" ? fail("a condition is not a test") : node;
  };
  return (stored.rules ?? []).map(({ when, label, value }) => {
    number++;
    const conditions = when.map(({ side, ...test }) => ({ test: readTest(test), side }));
    if (stored.task === "regression")
      return value === undefined || label !== undefined
        ? fail("it needs a value, and no label")
        : { conditions, value };
    if (label === undefined || value !== undefined) return fail("it needs a label, and no value");
    return { conditions, value: stored.labels.indexOf(label) };
  });
}

function featuresOf({
  inputs,
  computed = [],
  sums = [],
}: Pick<StoredModel, "inputs" | "computed" | "sums">): Pick<Model, "inputs" | "features"> {
  return withInputs(inputs, [
    ...computed.map((feature) => ({ kind: "number", ...feature }) as const),
    ...sums.map(({ name, terms }) => ({ kind: "number", name, precision: "f64", terms }) as const),
  ]);
}

function streamOf({ computed, ...stream }: NonNullable<StoredModel["stream"]>): Stream {
  return { ...stream, ...featuresOf({ ...stream, computed }) };
}

function parseJson(text: string, file?: string): { format?: unknown; version?: unknown } {
  try {
    return Object(JSON.parse(text));
  } catch (error) {
    if (text.includes(MODEL_SIGNATURE)) throw damagedModel(`its JSON is broken (${(error as Error).message})`, file);
    return {};
  }
}

/** Reads and validates the text of a model file. `file` is only for messages. */
export function parseModel(text: string, file?: string): Model {
  const json = parseJson(text, file);
  if (json.format !== MODEL_SIGNATURE) {
    throw new EspalierError("this is not an espalier model file.", {
      file,
      remedy: "`espalier train` writes one with `--out NAME.json`, and `espalier import` converts another library's.",
    });
  }
  if (typeof json.version === "number" && json.version > MODEL_VERSION) {
    throw new EspalierError(
      `the model has format version ${json.version}, newer than the ${MODEL_VERSION} known here.`,
      {
        file,
        remedy: "Upgrade espalier.",
      },
    );
  }
  const fail: Fail = (fault) => {
    throw damagedModel(fault, file);
  };
  if (isTooDeep(json)) fail(`its JSON is ${TOO_DEEP}`);
  const current = shaped(storedModel, json.version === 1 ? renameFromVersion1(json) : json, fail);
  const stored = { ...current, ...featuresOf(current) };
  const {
    format: _format,
    version: _version,
    computed: _computed,
    sums: _sums,
    statistics: _statistics,
    rules,
    stream,
    ...rest
  } = stored;
  const model: Model = {
    ...rest,
    ...(stream && { stream: streamOf(stream) }),
    ...(rules?.length && { rules: readRules(stored, fail) }),
    trees: readTrees(stored, fail),
  };
  validateModel(model, file);
  return json.version === 1 ? upgradeFromVersion1(model) : model;
}
