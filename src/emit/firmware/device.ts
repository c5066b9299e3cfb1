// The interface that a firmware image and a model update must agree on.

import { crc32 } from "node:zlib";
import { isTime } from "../../calendar.ts";
import { EspalierError } from "../../error.ts";
import { isComputed } from "../../model/features.ts";
import { operandNames } from "../../model/formula.ts";
import type { ComputedFeature, Ensemble, Label, Link, Model } from "../../model/model.ts";
import { isStream } from "../../model/stream/read.ts";
import { isSum } from "../../model/sums.ts";
import { withRecord } from "../program/formulas.ts";
import type { TypedInput } from "../program/program.ts";
import { type SignatureOptions, typedSignature } from "../program/signature.ts";
import { type TypedStream, typeStream, wholeModel, windowOptions } from "../program/stream.ts";
import type { ScalarType } from "../target.ts";

export type DeviceInput =
  | { readonly name: string; readonly type: ScalarType; readonly sentinel?: number }
  | ({ readonly type: ScalarType | "i64"; readonly missing?: readonly string[] } & Pick<
      ComputedFeature,
      "name" | "formula" | "precision"
    >)
  | { readonly name: string; readonly categories: readonly string[] };

/** All that an image and a model must agree on. It is the `interface` of the JSON, and its key order counts. */
export interface Device {
  readonly inputs: readonly DeviceInput[];
  readonly labels: readonly Label[];
  readonly probabilities: boolean;
  /** How a stream's image computes its `inputs`. */
  readonly stream?: object;
}

export function digestOf(device: Device): number {
  return crc32(JSON.stringify(device));
}

export const NARROW = 0;
const WIDE = -1;

/** How a split on `input` holds its test: in one word, in a pair, or in a set of so many words. */
export function widthOf(input: DeviceInput): number {
  if ("categories" in input) return (input.categories.length >> 5) + 1;
  return input.type === "f64" || input.type === "u32" || input.type === "i64" ? WIDE : NARROW;
}

export type DeviceRecord = ReturnType<typeof withRecord> & { readonly stream?: TypedStream };

/** An update may test any feature, so an image computes them all. A timestamp is tested only through its parts, and sums come with the update. */
export function deviceRecord(model: Model, options: SignatureOptions): DeviceRecord {
  if (isStream(model))
    return { ...deviceRecord(wholeModel(model), windowOptions(model)), stream: typeStream(model, options) };
  const testable = [...model.features.keys()].filter(
    (at) => model.inputs[at]?.kind !== "timestamp" && !isSum(model.features[at]),
  );
  return withRecord(model, typedSignature(model.inputs, options), testable);
}

/** The values that mean missing in an operand. A timestamp outside the calendar always does, whatever its type. */
export function missingText({ input, missing }: TypedInput): string {
  return (input.kind === "timestamp" ? missing.filter(isTime) : missing).join(" ");
}

function streamInterface({ stream, sample }: TypedStream): object {
  const { length, hop, features, channels, statistics } = stream;
  return {
    length,
    hop,
    inputs: sample.inputs.map((each) => ({ name: each.input.name, type: each.type.name, missing: missingText(each) })),
    computed: features.filter(isComputed).map(({ name, formula, precision }) => ({ name, formula, precision })),
    channels: channels.map(({ name, shift, centre }) => ({ name, shift, centre })),
    shifts: statistics.map(({ shift }) => shift),
  };
}

/** A boolean is a category here, under the training table's spellings, so that a released reader takes the update. */
export function deviceOf(
  { signature, computation, stream }: Omit<DeviceRecord, "model">,
  model: Pick<Model, "labels" | "labelSpellings">,
  probabilities: boolean,
): Device {
  // An image has these compiled into its formulas, so an update cannot bring others.
  const missingOf = new Map(computation?.caller.inputs.map((each) => [each.input.name, missingText(each)]));
  const inputs = signature.inputs.map(({ input, type, sentinel, computed }): DeviceInput => {
    const { name } = input;
    if (computed) {
      const { formula, precision } = computed;
      const missing = [...new Set(operandNames(formula))].map((operand) => missingOf.get(operand) ?? "");
      return { name, type: type.name as ScalarType, formula, precision, ...(missing.some(Boolean) && { missing }) };
    }
    if (input.kind === "number" || input.kind === "timestamp") return { name, type: type.name as ScalarType, sentinel };
    return { name, categories: input.kind === "boolean" ? input.spellings : input.categories };
  });
  const labels =
    model.labelSpellings ?? model.labels.map((label) => (typeof label === "boolean" ? String(label) : label));
  return { inputs, labels, probabilities, ...(stream && { stream: streamInterface(stream) }) };
}

/** The link, where the reader needs one. A label never does. Refuses one that the reader lacks. */
export function linkFor({ link }: Ensemble, device: Device): Link {
  const value = device.labels.length === 0;
  if (!value && !device.probabilities) return "identity";
  if ((value ? ["identity", "square"] : ["identity", "sigmoid", "softmax"]).includes(link)) return link;
  throw new EspalierError(
    `this model's ${value ? "value goes" : "probabilities go"} through the link "${link}", which a firmware update cannot hold.`,
    { remedy: `Write a plain C header (.h) instead${value ? "" : ", or leave out --probabilities"}.` },
  );
}
