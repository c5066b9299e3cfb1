// A binary update and its reader, run together as firmware JSON and its reader are. An update's text is its bytes, as Latin-1.

import { ARITHMETICS, binaryUpdate, type Update, unpackUpdate } from "../../emit/firmware/binary.ts";
import { binaryReader } from "../../emit/firmware/binary-reader.ts";
import { type Device, deviceOf, deviceRecord, digestOf } from "../../emit/firmware/device.ts";
import { TYPES } from "../../emit/program/scalars.ts";
import { type Chip, type Declared, type EmitOptions, SCALAR_TYPES } from "../../emit/target.ts";
import { EspalierError } from "../../error.ts";
import type { Model } from "../../model/model.ts";
import { simplify } from "../../model/simplify.ts";
import { RunFailure } from "../programs.ts";
import type { Footprint } from "../runner.ts";
import { entriesOf, measureEntries, optionsFor, ownOptions, readerOptions, withLoadedModel } from "./firmware.ts";
import { interfaceDifference, listedInterface } from "./fit.ts";
import type { Header } from "./header.ts";

/** Beyond so many inputs, changing one at a time would take seconds. */
const MOST_VARIED = 100;

/** Each type, with no sentinel and with the usual ones. */
const DECLARATIONS: readonly Declared[] = SCALAR_TYPES.flatMap((type) => {
  const { range } = TYPES[type];
  const sentinels = range ? new Set([...range, Math.max(range[0], -1), 0]) : [];
  return [undefined, ...sentinels].map((sentinel) => ({ type, sentinel }));
});

function unpacked(update: string): Update | undefined {
  return unpackUpdate(Buffer.from(update, "latin1"));
}

/** The options that an update may have been written with: a reader's, the defaults, one type for all, or one input changed. */
function* likelyOptions(model: Model, readers: readonly string[]): Generator<EmitOptions> {
  const { inputs } = model.stream ?? model;
  const listed = readers.flatMap((reader) => listedInterface(reader) ?? []);
  const known = listed.map((device) => readerOptions(model, JSON.stringify({ interface: device })).declared);
  const bases = [...known, inputs.map((input): Declared => (input.kind === "number" ? { type: input.type } : {}))];
  const uniform = DECLARATIONS.map((each) => inputs.map(({ kind }) => (kind === "number" ? each : {})));
  const varied = [...inputs.keys()].flatMap((at) =>
    inputs.length > MOST_VARIED
      ? []
      : DECLARATIONS.map((each) => bases[0].map((kept, index) => (index === at ? each : kept))),
  );
  for (const declared of [...bases, ...uniform, ...varied]) {
    for (const probabilities of model.labels.length > 0 ? [false, true] : [false])
      yield optionsFor(declared, probabilities);
  }
}

/** An update holds only the digest of its interface, so this looks for an interface of the model's that has it. */
function interfaceOf(model: Model, { digest }: Update, readers: readonly string[]): Device | undefined {
  for (const options of likelyOptions(model, readers)) {
    try {
      const device = deviceOf(deviceRecord(model, options), model, options.probabilities);
      if (digestOf(device) === digest) return device;
    } catch (error) {
      if (!(error instanceof EspalierError)) throw error;
    }
  }
  return undefined;
}

/** Why the image would refuse the update. Undefined if it fits, or if either file is left for a run to refuse. */
export function binaryMisfit(model: Model, text: string, reader: string): string | undefined {
  const setting = (name: string): number =>
    Number(new RegExp(String.raw`#\s*define\s+ESPALIER_IMAGE_${name}\s+(0x[\dA-Fa-f]+|\d)`).exec(reader)?.[1]);
  const [update, listed] = [unpacked(text), listedInterface(reader)];
  if (!update || !listed) return undefined;
  if (update.digest !== setting("DIGEST")) {
    const device = interfaceOf(model, update, [reader]);
    const difference = device && interfaceDifference(device, listed);
    return difference ?? "its interface differs: it was written from another model, or with other --type or --sentinel";
  }
  const { rule, terms } = update.arrays;
  if (terms && !setting("TERMS")) return "it has sums or linear leaves, and the image takes none";
  if (rule && !setting("TOTALS")) return "it is an ensemble, and the image takes only a single tree";
  if (rule?.[1] && !setting("FLOATS"))
    return `arithmetic is "${ARITHMETICS[rule[1]]}", and the image sums only in fixed point`;
  return undefined;
}

/** The model's own reader for the update, whose input types one of `readers` may tell. */
export function binaryReaderFor(model: Model, text: string, readers: readonly string[]): string {
  const update = unpacked(text);
  if (!update) throw new RunFailure("it is damaged, cut short, or not a binary update");
  const device = interfaceOf(model, update, readers);
  if (!device) {
    const other =
      readers.length > 0 ? "" : ", or has input types that only its reader can tell: name its .firmware.bin.h too";
    throw new RunFailure(`it was not generated from this model${other}`);
  }
  const options = readerOptions(model, JSON.stringify({ interface: device }));
  return binaryReader.emit(model, { ...options, terms: !!update.arrays.terms }).code;
}

/** The update's arrays as firmware JSON lays them out, from which its trees are read. */
function asJson(reader: string, { arrays }: Update): string {
  const { tests = [], operands = [], children = [], rule } = arrays;
  return JSON.stringify({
    trees: [tests.length > 0 ? 0 : -1, 0],
    ...arrays,
    interface: listedInterface(reader),
    arithmetic: ARITHMETICS[rule?.[1] ?? 0],
    splits: tests.flatMap((test, at) => [test, operands[at], children[2 * at], children[2 * at + 1]]),
  });
}

/** A reader that has loaded `update`, or else the model's own, and a given update as firmware JSON. */
export function loadedBinaryReader(model: Model, text: string, update?: string): { header: Header; json?: string } {
  const header = withLoadedModel(model, text, "binary update", (read) => {
    const bytes =
      update === undefined
        ? binaryUpdate(simplify(model, read.probabilities), ownOptions(read))
        : Buffer.from(update, "latin1");
    return {
      data: `static const unsigned char bytes[] = {${[...bytes, 0].join()}};`,
      given: "bytes, sizeof bytes - 1",
    };
  });
  const given = unpacked(update ?? "");
  return { header, json: given && asJson(text, given) };
}

export function measureBinaryReader(text: string, header: Header, chip: Chip): Promise<Footprint | undefined> {
  return measureEntries(text, entriesOf(header), chip);
}
