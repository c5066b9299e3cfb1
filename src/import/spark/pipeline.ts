// Follows the stages before the model, to learn what each slot of its feature vector holds.

import * as v from "valibot";
import { quote } from "../../error.ts";
import { checkLengths, codeNames, count, damaged, MOST_NAMES, parse, unsupported } from "../source.ts";
import { readRows, type Stage } from "./folder.ts";

/** A column of the user's table, as it reaches the model. */
export interface Slot {
  /** Its name, or its place in a vector that no stage assembled. */
  readonly name: string | number;
  readonly categories?: readonly string[];
  /** The number that stands for a category's code. One past the last code is a missing or unseen category. */
  readonly encode: (code: number) => number;
}

/** The columns that stages have made, by name. Each is one slot, or a vector of them. */
export type StageOutputs = Map<string, readonly Slot[]>;

function plainSlot(name: string | number): Slot {
  return { name, encode: (code) => code };
}

/** A column that no stage made is a number, unless it turns out to be the whole vector. */
export function slotsOf(made: StageOutputs, name: string, size?: number): readonly Slot[] {
  const slots =
    made.get(name) ?? (size === undefined ? [plainSlot(name)] : Array.from({ length: size }, (_, at) => plainSlot(at)));
  if (slots.length === (size ?? slots.length)) return slots;
  throw unsupported(
    "a pipeline that assembles columns which are themselves vectors",
    "Import the model's own folder, under stages/, and name its columns with --features.",
  );
}

const StageColumns = v.object({
  inputCol: v.optional(v.string(), ""),
  inputCols: v.optional(v.array(v.string())),
  outputCol: v.optional(v.string(), ""),
  outputCols: v.optional(v.array(v.string())),
  handleInvalid: v.optional(v.string()),
  dropLast: v.optional(v.boolean()),
});

type StageColumns = v.InferOutput<typeof StageColumns>;

/** Gives a stage's output columns from its input columns. */
type StageReader = (
  stage: Stage,
  inputs: (readonly Slot[])[],
  settings: StageColumns,
  made: StageOutputs,
) => Promise<(readonly Slot[])[]>;

async function onlyRow<Row extends v.GenericSchema>(stage: Stage, row: Row): Promise<v.InferOutput<Row>> {
  const rows = await readRows(stage, "data", row);
  checkLengths(1, { [`the data of ${stage.kind}`]: rows });
  return rows[0];
}

const indexStrings: StageReader = async (stage, inputs) => {
  const { labelsArray } = await onlyRow(stage, v.object({ labelsArray: v.array(v.array(v.string())) }));
  checkLengths(inputs.length, { labelsArray });
  return inputs.map(([slot, ...rest], at) => {
    if (!slot || slot.categories || rest.length > 0) throw unsupported("a StringIndexer on another stage's output");
    return [{ ...slot, categories: labelsArray[at] }];
  });
};

const encodeOneHot: StageReader = async (stage, inputs, { handleInvalid, dropLast }) => {
  const { categorySizes } = await onlyRow(stage, v.object({ categorySizes: v.array(count) }));
  checkLengths(inputs.length, { categorySizes });
  if (categorySizes.reduce((sum, size) => sum + size, 0) > MOST_NAMES) {
    throw unsupported(`a OneHotEncoder with more than ${MOST_NAMES} slots`);
  }
  return inputs.map(([slot], at) => {
    if (!slot) throw damaged("a OneHotEncoder has no input");
    const size = categorySizes[at];
    const categories = slot.categories ?? codeNames(size);
    const length = size + (handleInvalid === "keep" ? 1 : 0) - (dropLast ? 1 : 0);
    return Array.from({ length }, (_, hot) => ({
      name: slot.name,
      categories,
      encode: (code) => (Math.min(slot.encode(code), size) === hot ? 1 : 0),
    }));
  });
};

/** A VectorIndexer turns each slot that has few different values into categories. */
const indexVector: StageReader = async (stage, _inputs, { inputCol }, made) => {
  const Row = v.object({ numFeatures: count, categoryMaps: v.record(v.string(), v.record(v.string(), count)) });
  const { numFeatures, categoryMaps } = await onlyRow(stage, Row);
  const indexed = slotsOf(made, inputCol, numFeatures).map((slot, at): Slot => {
    const indices = categoryMaps[at];
    if (!indices) return slot;
    const values = Object.keys(indices).sort((a, b) => Number(a) - Number(b));
    const indexOf = (value: string | number): number => indices[value] ?? values.length;
    if (slot.categories) return { ...slot, encode: (code) => indexOf(slot.encode(code)) };
    return { name: slot.name, categories: values, encode: (code) => indexOf(values[code]) };
  });
  return [indexed];
};

const STEPS = new Map<string, StageReader>([
  ["StringIndexerModel", indexStrings],
  ["OneHotEncoderModel", encodeOneHot],
  ["VectorIndexerModel", indexVector],
  ["VectorAssembler", async (_stage, inputs) => [inputs.flat()]],
]);

export function unsupportedStage(stage: Stage): Error {
  return unsupported(
    `Spark's ${quote(stage.kind)}`,
    `It takes one fitted tree, forest or boosted model, after any of ${[...STEPS.keys()].join(", ")}.`,
  );
}

/** Adds what `stage` makes to `made`. */
export async function runStage(stage: Stage, made: StageOutputs): Promise<void> {
  const step = STEPS.get(stage.kind);
  if (!step) throw unsupportedStage(stage);
  const settings = parse(StageColumns, stage.settings);
  const inputs = (settings.inputCols ?? [settings.inputCol]).map((name) => slotsOf(made, name));
  const outputs = await step(stage, inputs, settings, made);
  const names = settings.outputCols ?? [settings.outputCol];
  checkLengths(outputs.length, { outputCols: names });
  for (const [at, name] of names.entries()) made.set(name, outputs[at]);
}
