// Compares the rows that a model is given, a block at a time, with its profile of the training rows.

import type { Column } from "../../data/dataset.ts";
import { quote } from "../../error.ts";
import type { Distribution, Model, Training } from "../../model/model.ts";
import { figureText, percentText } from "../../text.ts";
import { fraction, gStatistic, hasShifted, type Share } from "./shift.ts";
import { ANY_NUMBER, addCategories, addLabels, addNumbers, emptyTally, type Range, type Tally } from "./tally.ts";

/** Fewer rows are often neighbours, and alike for that reason. Only values that training never had count among them. */
const LEAST_ROWS = 30;
/** Further columns are only named. */
const MOST_DESCRIBED = 5;

/** The share of some rows of which a thing is true, in training and now. */
interface Comparison {
  /** Such as `values are above 70`. */
  readonly words: string;
  readonly before: Share;
  readonly now: Share;
  readonly rareMatters?: boolean;
  /** Whether any shift is to values that training never had. */
  readonly novel?: boolean;
}

interface Watched {
  readonly input: number;
  readonly range: Range;
  /** Absent where the model has only ranges. */
  readonly trained?: Distribution;
  readonly tally: Tally;
}

function comparison(words: string, count: number, of: number, countNow: number, ofNow: number): Comparison {
  return { words, before: { count, of }, now: { count: countNow, of: ofNow } };
}

function numberComparisons(trained: Distribution, rows: number, tally: Tally, rowsNow: number): Comparison[] {
  const { missing = 0, zeros = 0, cuts, beyond } = trained;
  const [present, presentNow] = [rows - missing, rowsNow - tally.missing];
  const zero = comparison("values are 0", zeros, present, tally.zeros, presentNow);
  if (!cuts || !beyond) return [zero];
  const values = zeros + tally.zeros > 0 ? "nonzero values" : "values";
  const past = (side: string, cut: number, count: number): Comparison => {
    const words = `${values} are ${side} ${figureText(cuts[cut], 15)}`;
    return comparison(words, beyond[cut], present - zeros, count, presentNow - tally.zeros);
  };
  return [
    zero,
    past("below", 0, tally.belowLow),
    past("above", 1, tally.aboveMedian),
    past("above", 2, tally.aboveHigh),
  ];
}

function rangeComparison({ range: [least, most], trained, tally }: Watched, rows: number, rowsNow: number): Comparison {
  const words = `values are outside ${figureText(least)} to ${figureText(most)}`;
  const [present, presentNow] = [rows - (trained?.missing ?? 0), rowsNow - tally.missing];
  if (trained?.zeros)
    return comparison(`nonzero ${words}`, 0, present - trained.zeros, tally.outside, presentNow - tally.zeros);
  return comparison(words, 0, present, tally.outside + (least > 0 || most < 0 ? tally.zeros : 0), presentNow);
}

/** The surest shift, in words. Of two that are as sure, a share that rose is the clearer. */
function shiftText(comparisons: readonly Comparison[], rowsNow: number): string | undefined {
  const rose = ({ before, now }: Comparison): number => Number(fraction(now) > fraction(before));
  const sureness = ({ before, now }: Comparison): number => Math.round(gStatistic(before, now));
  const [surest] = comparisons
    .filter(({ novel }) => novel || rowsNow >= LEAST_ROWS)
    .filter(({ before, now, rareMatters }) => hasShifted(before, now, rareMatters))
    .sort((a, b) => sureness(b) - sureness(a) || rose(b) - rose(a));
  if (!surest) return undefined;
  const { words, before, now } = surest;
  return `${percentText(fraction(now))} of ${words}, against ${percentText(fraction(before))} in training`;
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
    this.rows += answers.length;
    for (const { input, range, trained, tally } of this.watched) {
      const { kind, values } = columns[input];
      if (kind === "number") addNumbers(tally, values, range, trained?.cuts);
      else addCategories(tally, values);
    }
    const trained = this.model.training?.profile?.answers;
    if (trained?.labels) addLabels(this.labels, answers);
    else if (trained) addNumbers(this.values, answers, ANY_NUMBER, trained.cuts);
    return this;
  }

  private columnShift(watched: Watched, { rows }: Training): string | undefined {
    const { input, trained, tally } = watched;
    const isNumber = this.model.inputs[input].kind === "number";
    const outside = isNumber
      ? shiftText([{ ...rangeComparison(watched, rows, this.rows), novel: true }], this.rows)
      : undefined;
    if (outside || !trained) return outside;
    const { missing = 0, unseen = 0 } = trained;
    const absent = comparison("cells are missing", missing, rows, tally.missing, this.rows);
    const [present, presentNow] = [rows - missing, this.rows - tally.missing];
    const known = comparison(
      "values are categories that the model knows",
      present - unseen,
      present,
      presentNow - tally.unseen,
      presentNow,
    );
    const others = isNumber
      ? numberComparisons(trained, rows, tally, this.rows)
      : [{ ...known, rareMatters: true, novel: unseen === 0 }];
    return shiftText([{ ...absent, novel: missing === 0 }, ...others], this.rows);
  }

  private answerShift({ profile }: Training): string | undefined {
    if (!profile) return undefined;
    const { answers } = profile;
    const comparisons = answers.labels?.map((count, label) => ({
      ...comparison(
        `them are ${quote(String(this.model.labels[label]))}`,
        count,
        answers.rows,
        this.labels[label],
        this.rows,
      ),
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
    return answers ? [...notices, `The answers have drifted: ${answers}.`] : notices;
  }
}
