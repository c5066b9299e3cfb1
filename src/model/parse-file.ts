// Parsing a model file: JSON, migration to the current version, the schema, then names into indices.

import { EspalierError } from "../error.ts";
import { isTooDeep, TOO_DEEP } from "../json.ts";
import { nextDown } from "../maths.ts";
import { withInputs } from "./features.ts";
import {
  type Fail,
  MODEL_SIGNATURE,
  MODEL_VERSION,
  type StoredModel,
  shaped,
  storedModel,
  storedStrictSplit,
} from "./file-schema.ts";
import { renameFromVersion1, upgradeFromVersion1 } from "./migrate.ts";
import type { Model, Rule, Stream, Test } from "./model.ts";
import { type NamedModel, nodeReader, readTrees } from "./parse-nodes.ts";
import { damagedModel, validateModel } from "./validate.ts";

function readRules(stored: NamedModel, failModel: Fail): Rule[] {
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
  // Nothing recurses into the two large fields: their schemas have a fixed depth.
  if (isTooDeep({ ...json, trees: null, statistics: null })) fail(`its JSON is ${TOO_DEEP}`);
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
