// Finds the formulas and dates that raise the validation score. Half of the rows pick them, and the other half score them.

import type { Dataset } from "../../data/dataset.ts";
import { allRows, partitionRows, prepareData, type TrainingData } from "../columns/training-data.ts";
import type { Plan } from "../plan.ts";
import { crossFolds, type Fold, holdoutFolds, type Splitting } from "../validation/folds.ts";
import { meanScore } from "../validation/model-selection.ts";
import { foldsWithin } from "./sample.ts";
import { type Addition, columnsOf, type Operands, screen, valuesByName } from "./screen.ts";
import { isGain, type LeastGain, validateColumns, withColumns } from "./validate.ts";

const FOLDS = 10;
const LEAST_GAIN: LeastGain = { standardErrors: 2, errorShare: 0.01 };
const MIN_ROWS = 60;

/** By their places in a sample: the rows that pick the candidates, and folds that validate on none of those. */
export interface Division {
  readonly screening: Int32Array;
  readonly folds: readonly Fold[];
}

export interface Additions {
  /** With no addition. */
  readonly score: number;
  /** Each score is with the additions before it too. */
  readonly additions: readonly (Addition & { readonly score: number })[];
}

/** Undefined if there are too few rows or groups. */
export function divideSample(
  data: TrainingData,
  sample: Int32Array,
  splitting: Splitting,
  seed: number,
): Division | undefined {
  const [halves] = sample.length < MIN_ROWS ? [] : holdoutFolds(data, sample, splitting, 0.5, seed);
  const parts = halves ? crossFolds(data, halves.validation, splitting, FOLDS, seed) : [];
  if (parts.length < 2) return undefined;
  const [{ train: screening }, ...folds] = foldsWithin(sample, [halves, ...parts]);
  return {
    screening,
    folds: folds.map(({ validation }) => {
      const held = new Set(validation);
      return { train: partitionRows(allRows(sample.length), (row) => !held.has(row))[0], validation };
    }),
  };
}

export function findAdditions(dataset: Dataset, operands: Operands, division: Division, plan: Plan): Additions {
  const columns = valuesByName([...dataset.columns, ...operands.timestamps]);
  let data = prepareData(dataset);
  let before = validateColumns(data, division.folds, plan);
  const score = meanScore(before);
  const additions: Additions["additions"][number][] = [];
  for (const addition of screen(dataset, operands, division.screening, plan.params)) {
    const wider = withColumns(data, columnsOf(addition, columns));
    const after = validateColumns(wider, division.folds, plan);
    if (!isGain(before, after, plan.tuning, LEAST_GAIN)) continue;
    additions.push({ ...addition, score: meanScore(after) });
    [data, before] = [wider, after];
  }
  return { score, additions };
}
