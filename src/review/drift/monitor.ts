// Compares the rows that a model is given, a block at a time, with its profile of the training rows.

import type { Column } from "../../data/dataset.ts";
import { quote } from "../../error.ts";
import type { Distribution, Model, Training } from "../../model/model.ts";
import {
  type Comparison,
  knownComparison,
  numberComparisons,
  rangeComparison,
  share,
  shiftText,
  type Watched,
} from "./comparisons.ts";
import { ANY_NUMBER, addCategories, addLabels, addNumbers, emptyTally, sampleRows } from "./tally.ts";

/** Of a longer block, this many rows give a share to within a few points, where a shift is tens of them. */
const BLOCK_SAMPLE = 512;
/** Further columns are only named. */
const MOST_DESCRIBED = 5;

/** Whether a sample would have too few values other than zero. */
function isSparse({ missing = 0, zeros = 0 }: Distribution, rows: number): boolean {
  return missing + zeros > rows / 2;
}

/** Holds a few counts for each column, however many rows pass. A model with no `training` has nothing to compare with. */
export class DriftMonitor {
  private readonly model: Model;
  private readonly watched: readonly Watched[];
  private readonly values = emptyTally();
  private readonly labels: number[];
  private rows = 0;

  /** `read` are the inputs that the model reads. */
  constructor(model: Model, read: readonly number[]) {
    const { inputs, training } = model;
    const profiles = new Map(training?.profile?.inputs.map((each) => [each.name, each]));
    this.model = model;
    this.labels = model.labels.map(() => 0);
    this.watched = read.flatMap((input) => {
      const trained = profiles.get(inputs[input].name);
      // A later table's dates are expected to be later.
      const range = inputs[input].kind === "number" ? training?.ranges[input] : undefined;
      return trained || range ? { input, range: range ?? ANY_NUMBER, trained, tally: emptyTally() } : [];
    });
  }

  /** Takes a block's columns, and per row its value or the index of its label. */
  add(columns: readonly Column[], answers: Float64Array): this {
    const { training } = this.model;
    if (!training) return this;
    this.rows += answers.length;
    const sample = answers.length > BLOCK_SAMPLE ? sampleRows(answers.length, BLOCK_SAMPLE) : undefined;
    const sampleFor = (trained: Distribution | undefined, rows: number): Int32Array | undefined =>
      trained && !isSparse(trained, rows) ? sample : undefined;
    for (const { input, range, trained, tally } of this.watched) {
      const { kind, values } = columns[input];
      if (kind === "number") addNumbers(tally, values, range, trained?.cuts, sampleFor(trained, training.rows));
      else addCategories(tally, values);
    }
    const trained = training.profile?.answers;
    if (trained?.labels) addLabels(this.labels, answers);
    else if (trained) addNumbers(this.values, answers, ANY_NUMBER, trained.cuts, sampleFor(trained, trained.rows));
    return this;
  }

  private columnShift(watched: Watched, { rows }: Training): string | undefined {
    const { input, trained, tally } = watched;
    const isNumber = this.model.inputs[input].kind === "number";
    const outside = isNumber ? shiftText([rangeComparison(watched, rows, this.rows)], this.rows) : undefined;
    if (outside || !trained) return outside;
    const absent: Comparison = {
      words: () => "cells are missing",
      before: share(trained.missing ?? 0, rows),
      now: share(tally.missing, this.rows),
      novel: !trained.missing,
    };
    const others = (isNumber ? numberComparisons : knownComparison)(trained, rows, tally, this.rows);
    return shiftText([absent].concat(others), this.rows);
  }

  private answerShift({ profile }: Training): string | undefined {
    if (!profile) return undefined;
    const { answers } = profile;
    const comparisons = answers.labels?.map((count, label) => ({
      words: () => `them are ${quote(String(this.model.labels[label]))}`,
      before: share(count, answers.rows),
      now: share(this.labels[label], this.rows),
      rareMatters: true,
    }));
    return shiftText(comparisons ?? numberComparisons(answers, answers.rows, this.values, this.rows), this.rows);
  }

  /** A sentence for each column that has drifted, and one for the answers. */
  notices(): string[] {
    const { inputs, ensemble, training } = this.model;
    if (!training) return [];
    const drifted = this.watched.flatMap((watched) => {
      const shift = this.columnShift(watched, training);
      return shift ? { name: inputs[watched.input].name, shift } : [];
    });
    const notices = drifted.slice(0, MOST_DESCRIBED).map(({ name, shift }) => `${quote(name)} has drifted: ${shift}.`);
    const rest = drifted.slice(MOST_DESCRIBED).map(({ name }) => quote(name));
    if (rest.length > 0) notices.push(`Also drifted: ${rest.join(", ")}.`);
    // An ensemble may learn its training rows by heart, and so answer any new rows differently, with no drift at all.
    const answers = ensemble && drifted.length === 0 ? undefined : this.answerShift(training);
    return answers ? [...notices, `The predictions have drifted: ${answers}.`] : notices;
  }
}
