// Makes the profile that a model keeps of its training rows.

import type { Column } from "../../data/dataset.ts";
import { gather } from "../../metrics/outcomes.ts";
import { type ColumnReader, predictBlocks } from "../../model/batch.ts";
import { inputsRead } from "../../model/features.ts";
import { type Cuts, type Distribution, type Input, type Model, type Profile, UNSEEN } from "../../model/model.ts";
import { ANY_NUMBER, addCategories, addLabels, addNumbers, emptyTally, sampleRows, type Tally } from "./tally.ts";

/** Counts are exact wherever the cuts fall, so a small sample is enough to place them. */
const CUT_SAMPLE = 100;
const ANSWER_SAMPLE = 2000;

/** Each sampled row gives the first value from there to the next that is neither zero nor missing, if there is one. */
function nonzeroSample(values: Float64Array): Float64Array {
  const rows = sampleRows(values.length, CUT_SAMPLE);
  const sample = new Float64Array(rows.length);
  let size = 0;
  for (let at = 0; at < rows.length; at++) {
    const end = at + 1 < rows.length ? rows[at + 1] : values.length;
    let row = rows[at];
    while (row < end && !values[row]) row++;
    if (row < end) sample[size++] = values[row];
  }
  return sample.subarray(0, size);
}

/** Rounded as far as their spread allows, which keeps them short and keeps a row's exact value out of the file. */
function cutsOf(values: Float64Array): Cuts | undefined {
  const sorted = nonzeroSample(values).sort();
  if (sorted.length === 0) return undefined;
  const [low, median, high] = [0.1, 0.5, 0.9].map((share) => sorted[Math.floor(share * sorted.length)]);
  const rounded = (cut: number): number => {
    const tolerance = Math.min(high - low || Infinity, Math.abs(cut)) / 20;
    let digits = 2;
    while (Math.abs(Number(cut.toPrecision(digits)) - cut) > tolerance) digits++;
    return Number(cut.toPrecision(digits));
  };
  return [rounded(low), rounded(median), rounded(high)];
}

function stored({ missing, unseen, zeros, belowLow, aboveMedian, aboveHigh }: Tally, cuts?: Cuts): Distribution {
  return {
    ...(missing > 0 && { missing }),
    ...(unseen > 0 && { unseen }),
    ...(zeros > 0 && { zeros }),
    ...(cuts && { cuts, beyond: [belowLow, aboveMedian, aboveHigh] }),
  };
}

function numberDistribution(values: Float64Array): Distribution {
  const tally = emptyTally();
  const cuts = cutsOf(values);
  addNumbers(tally, values, ANY_NUMBER, cuts);
  return stored(tally, cuts);
}

function columnDistribution(input: Input, column: Column): Distribution {
  if (column.kind === "number") return numberDistribution(column.values);
  const tally = emptyTally();
  const listed = input.kind === "category" && input.partial && new Set(input.categories);
  const unlisted = listed && column.categories.map((category) => !listed.has(category));
  addCategories(tally, unlisted ? column.values.map((code) => (unlisted[code] ? UNSEEN : code)) : column.values);
  return stored(tally);
}

function answersOf(model: Model, columns: readonly Column[], rows: number): Profile["answers"] {
  const sample = sampleRows(rows, ANSWER_SAMPLE);
  const read: ColumnReader = (feature, from, to) => gather(columns[feature].values, sample.subarray(from, to));
  const { values } = predictBlocks(model, read, sample.length, false);
  if (model.task === "regression") return { rows: sample.length, ...numberDistribution(values) };
  const labels = model.labels.map(() => 0);
  addLabels(labels, values);
  return { rows: sample.length, labels };
}

/** `fitted` is `model` with its categories in the codes of `columns`, as it was before its lists were shortened. */
export function profileOf(model: Model, fitted: Model, columns: readonly Column[], rows: number): Profile {
  const inputs = inputsRead(model).filter((input) => model.inputs[input].kind !== "timestamp");
  return {
    inputs: inputs.map((at) => ({ name: model.inputs[at].name, ...columnDistribution(model.inputs[at], columns[at]) })),
    answers: answersOf(fitted, columns, rows),
  };
}
