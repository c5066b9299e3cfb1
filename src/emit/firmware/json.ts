// Firmware JSON: the trees as flat arrays of words. The format is specified in docs/firmware-json.md, and read by templates/firmware-reader.h.

import { jsonBlock } from "../../json.ts";
import { powerOfTen } from "../../maths.ts";
import { spellingPlaces } from "../../model/features.ts";
import type { CategoryTest, Ensemble, Input, Leaf, Link, Model, Test } from "../../model/model.ts";
import { isSum, totalAtMost } from "../../model/sums.ts";
import { leafProbabilities, leavesOf, linearLeaves } from "../../model/tree.ts";
import { trusted } from "../code.ts";
import type { Signature, TypedInput } from "../program/program.ts";
import { fitThresholds } from "../program/thresholds.ts";
import { Records } from "../records.ts";
import type { EmitOptions, Target } from "../target.ts";
import { withChecksum } from "./checksum.ts";
import { type Device, type DeviceInput, deviceOf, deviceRecord, linkFor, NARROW, widthOf } from "./device.ts";
import { rulesAsSplits } from "./rules.ts";
import { TermWords } from "./terms.ts";
import { keyOfValue, numberWords, pairOf } from "./words.ts";

const FORMAT = "espalier-firmware";

/** The arrays that are laid out as four words a line. */
const LISTED = ["splits", "terms"];

/** The fields that say how leaves make an answer, and the words of a leaf. */
interface LeafEncoding {
  readonly fields: {
    readonly combine: "tree" | Ensemble["combine"];
    readonly arithmetic: Ensemble["arithmetic"];
    readonly link: Link;
    readonly scale: number[];
    readonly threshold: number[];
    readonly base: number[];
  };
  readonly record: (leaf: Leaf) => number[];
}

function thresholdWords({ threshold, arithmetic }: Ensemble): number[] {
  if (!threshold) return [];
  if (arithmetic !== "fixed") return [threshold.label, ...numberWords(threshold.above, "f64")];
  const withinReach = Math.max(-0x1_0000_0000, Math.min(0x1_0000_0000, Math.floor(threshold.above)));
  return [threshold.label, ...pairOf(BigInt(withinReach))];
}

function ensembleEncoding(ensemble: Ensemble, device: Device): LeafEncoding {
  const { combine, arithmetic, multiplier, divisor, base } = ensemble;
  const words = (number: number): number[] => numberWords(number, arithmetic);
  const scale = [multiplier, divisor].flatMap((factor) => numberWords(factor, "f64"));
  const link = linkFor(ensemble, device);
  return {
    fields: { combine, arithmetic, link, scale, threshold: thresholdWords(ensemble), base: base.flatMap(words) },
    record: ({ value, shares = [] }) => {
      if (combine === "vote") return [value];
      return combine === "sum" ? words(value) : shares.flatMap(words);
    },
  };
}

/** A single tree of values is a sum of one: of whole numbers over a power of ten if that is exact, else of doubles. */
function valueEncoding(model: Model, device: Device, terms: TermWords): LeafEncoding {
  const values = leavesOf(model.trees[0]).map(({ value }) => value);
  const divisor = Array.from({ length: 23 }, (_, digits) => powerOfTen(digits)).find((power) =>
    values.every((value) => (Math.round(value * power) | 0) / power === value),
  );
  const sum = { combine: "sum", base: [0], multiplier: 1, link: "identity" } as const;
  const [linear] = linearLeaves(model);
  if (linear) {
    const { fields } = ensembleEncoding({ ...sum, arithmetic: "fixed", divisor: 2 ** linear.shift }, device);
    return { fields, record: (leaf) => terms.leaf(leaf, linear.shift) };
  }
  if (!divisor) return ensembleEncoding({ ...sum, arithmetic: "f64", divisor: 1 }, device);
  const { fields } = ensembleEncoding({ ...sum, arithmetic: "fixed", divisor }, device);
  return { fields, record: ({ value }) => [Math.round(value * divisor)] };
}

function leafEncoding(model: Model, device: Device, terms: TermWords): LeafEncoding {
  if (model.ensemble) return ensembleEncoding(model.ensemble, device);
  if (model.task === "regression") return valueEncoding(model, device, terms);
  return {
    fields: { combine: "tree", arithmetic: "fixed", link: "identity", scale: [], threshold: [], base: [] },
    record: (leaf) => [
      leaf.value,
      ...(device.probabilities ? leafProbabilities(model, leaf) : []).flatMap((share) => numberWords(share, "f32")),
    ],
  };
}

/** The key of a threshold that is a value of its input's type. */
function thresholdKey(threshold: number, input: DeviceInput): bigint {
  return keyOfValue(threshold, "type" in input ? input.type : undefined);
}

function keyOperand(key: bigint, input: DeviceInput, pool: Records): number {
  return widthOf(input) === NARROW ? Number(key) : pool.place(pairOf(key));
}

/** The bits of a set: the codes that go left, where the one after the last category is for an unknown one. */
function leftCodes(test: CategoryTest, input: Input, unknown: number): readonly number[] {
  const unseen = test.unseen === "left" ? [unknown] : [];
  if (input.kind !== "boolean") return [...test.categories, ...unseen];
  const places = spellingPlaces(input);
  return [...test.categories.map((value) => places[value]), ...(places.includes(unknown) ? [] : unseen)];
}

/** A split's second word: its threshold, or where that or its set of categories starts in the pool. */
function operandOf(test: Test, { input }: TypedInput, held: DeviceInput, pool: Records): number {
  if (test.kind === "number") return keyOperand(thresholdKey(test.threshold, held), held, pool);
  const set: number[] = Array(widthOf(held)).fill(0);
  for (const bit of leftCodes(test, input, "categories" in held ? held.categories.length : 0)) {
    set[bit >> 5] |= 1 << (bit & 31);
  }
  return pool.place(set);
}

/**
 * The missing-value codes that a test would send the wrong way. An image knows no codes, so each takes two splits ahead
 * of the test: at most the code, and then not below it.
 */
function misroutedCodes(test: Test, input: TypedInput | undefined): readonly number[] {
  if (test.kind === "category" || !input) return [];
  const { missing, sentinel } = input;
  return missing.filter((code) => code !== sentinel && code <= test.threshold !== (test.missing === "left"));
}

function flatten(
  model: Model,
  { inputs }: Signature,
  device: Device,
  encoding: LeafEncoding,
  terms: TermWords,
): Record<"leaves" | "pool" | "splits" | "trees", number[]> {
  const [leaves, pool] = [new Records(), new Records()];
  const splits: number[] = [];
  const trees: number[] = [];
  for (const { nodes, output } of model.trees) {
    let next = splits.length / 4;
    const references = nodes.map((node) => {
      if (node.kind === "split") {
        const reference = next;
        next += 1 + 2 * misroutedCodes(node.test, inputs[node.test.feature]).length;
        return reference;
      }
      const record = encoding.record(node);
      return -1 - leaves.place(record) / record.length;
    });
    trees.push(references[0], output);
    for (const node of nodes) {
      if (node.kind === "leaf") continue;
      const { test, left, right } = node;
      const { feature, missing } = test;
      const tested = model.features[feature];
      if (isSum(tested) && test.kind === "number") {
        const limit = totalAtMost(tested.terms, test.threshold);
        splits.push(-1 - terms.place(tested.terms), limit, references[left], references[right]);
        continue;
      }
      const held = device.inputs[feature];
      for (const code of misroutedCodes(test, inputs[feature])) {
        const [key, onward, target] = [thresholdKey(code, held), splits.length / 4 + 2, references[node[missing]]];
        // Nothing is below the least word.
        const least = widthOf(held) === NARROW && key === -0x80000000n;
        splits.push(2 * feature, keyOperand(key, held, pool), onward - 1, onward);
        splits.push(2 * feature, keyOperand(least ? key : key - 1n, held, pool), least ? target : onward, target);
      }
      const operand = operandOf(test, inputs[feature], held, pool);
      splits.push(2 * feature + (missing === "left" ? 1 : 0), operand, references[left], references[right]);
    }
  }
  return { leaves: leaves.items, pool: pool.items, splits, trees };
}

/** One field a line, and one input, split or term a line, so that a line diff of two models can be read. */
function laidOut(document: { interface: Device }): string {
  const fields = (object: object, indent: string, special: Record<string, string>): string => {
    const lines = Object.entries(object).map(([name, value]) => `"${name}": ${special[name] ?? JSON.stringify(value)}`);
    return jsonBlock("{", lines, "}", indent);
  };
  const inputs = document.interface.inputs.map((input) => JSON.stringify(input));
  const listed = Object.entries<unknown>(document).flatMap(([name, words]) => {
    if (!LISTED.includes(name) || !Array.isArray(words)) return [];
    const fours = Array.from({ length: words.length / 4 }, (_, at) => words.slice(4 * at, 4 * at + 4).join());
    return [[name, jsonBlock("[", fours, "]", "  ")]];
  });
  return fields(document, "", {
    interface: fields(document.interface, "  ", { inputs: jsonBlock("[", inputs, "]", "    ") }),
    ...Object.fromEntries(listed),
  });
}

/** The arrays of version 2. Each linear leaf's record is parted into its intercept and its three words of `linear`. */
function termArrays(model: Model, records: readonly number[], { codes, terms }: TermWords): Record<string, number[]> {
  if (linearLeaves(model).length === 0) return { codes, terms, linear: [] };
  const [leaves, linear] = [true, false].map((first) => records.filter((_, at) => (at % 4 === 0) === first));
  return { leaves, codes, terms, linear };
}

type Body = LeafEncoding["fields"] & ReturnType<typeof flatten>;

/** What an update holds, in either format. */
export function firmwareArrays(source: Model, options: EmitOptions): { device: Device; version: number; body: Body } {
  const record = deviceRecord(source, options);
  const { signature } = record;
  const model = rulesAsSplits(fitThresholds(record.model, signature), options.probabilities);
  const device = deviceOf(record, model, options.probabilities);
  const terms = new TermWords(signature.inputs);
  const encoding = leafEncoding(model, device, terms);
  const trees = flatten(model, signature, device, encoding, terms);
  // A model with no terms stays in the version that every reader takes.
  const version = terms.terms.length > 0 ? 2 : 1;
  const body = { ...encoding.fields, ...trees, ...(version === 2 && termArrays(model, trees.leaves, terms)) };
  return { device, version, body };
}

function firmwareJson(model: Model, options: EmitOptions): string {
  const { device, version, body: arrays } = firmwareArrays(model, options);
  const body = withChecksum(arrays);
  const words = Object.values(body).reduce((sum, field) => sum + (Array.isArray(field) ? field.length : 0), 0);
  const document = { format: FORMAT, version, interface: device, words, ...body };
  return `${options.optimize === "size" ? JSON.stringify(document) : laidOut(document)}\n`;
}

export const firmware: Target = {
  emit: (model, options) => ({ code: trusted(firmwareJson(model, options)) }),
  bytes: (model, options) => Buffer.byteLength(firmwareJson(model, options)),
};
