// The model: inputs, the features that are computed from them, and the trees that test those features.

import type { DateOrder } from "../spelling.ts";
import type { Formula } from "./formula.ts";
import type { StatisticKind } from "./stream/statistics.ts";

/** A class as the table spelled it. A model's labels are numbers, or booleans, only when all of them are. */
export type Label = string | number | boolean;

export type Side = "left" | "right";

export interface NumberFeature {
  readonly kind: "number";
  readonly name: string;
  /** The narrowest float that tells this column's values apart, and so its default type in C. */
  readonly precision: "f32" | "f64";
  /** How it is computed from earlier features. Every step is rounded to `precision`. */
  readonly formula?: Formula;
  /** It is a timestamp's own reading, which formulas take apart and no test names. */
  readonly timestamp?: true;
  /** It is a weighted sum that training found. Its value is its total in the table's units, and is never missing. */
  readonly terms?: readonly Term[];
}

export interface SumFeature extends NumberFeature {
  readonly terms: readonly Term[];
}

export interface ComputedFeature extends NumberFeature {
  readonly formula: Formula;
}

export interface CategoryFeature {
  readonly kind: "category";
  readonly name: string;
  /** A category's code is its place in this list. */
  readonly categories: readonly string[];
  /** The categories are `false` and `true`, and none is ever unseen. */
  readonly boolean?: true;
}

/** What a test names. */
export type Feature = NumberFeature | CategoryFeature;

interface CellReading {
  /** The readings that mean missing, as a table spells them: `-999`, `unknown`. */
  readonly missingCodes?: readonly string[];
  /**
   * Whether another library trained on it. Its cells are then read as pandas reads them: `None` and its like are
   * missing, and true and false are 1 and 0 among numbers. An underscore in its name may stand for a space.
   */
  readonly imported?: true;
}

export type IntegerType = "i8" | "i16" | "i32" | "u8" | "u16" | "u32";

export interface NumberInput extends Pick<NumberFeature, "kind" | "name" | "precision">, CellReading {
  /** The integer type that it was declared as for a formula over it or for a retrain, and so its default type in C. */
  readonly type?: IntegerType;
  /** The reading of that type that a retrain keeps as meaning missing. */
  readonly sentinel?: number;
  /** The training table's decimal mark, if it was a comma. */
  readonly decimal?: ",";
  /** Whether the training table set thousands apart with the other mark. */
  readonly grouped?: true;
  /** The unit of the training table's amounts, such as `$` or `kg`. Empty if they had none, as in `(30.00)`. */
  readonly unit?: string;
  /** Whether the training table wrote a dash for zero. */
  readonly dash?: true;
}

export interface CategoryInput extends Omit<CategoryFeature, "boolean">, CellReading {
  /** Whether training saw more categories than are listed. Each of the others behaves as an unseen one. */
  readonly partial?: true;
}

export interface BooleanInput extends CellReading {
  readonly kind: "boolean";
  readonly name: string;
  /** How the training table spelled its values, which is how a firmware interface names them. */
  readonly spellings: readonly string[];
  /** Whether training saw it missing. A typed language then gives it a type that can be. */
  readonly nullable?: true;
}

/** Its reading is whole seconds from 1970, on the clock that the cell shows. */
export interface TimestampInput extends CellReading {
  readonly kind: "timestamp";
  readonly name: string;
  /** How the training table wrote a date such as `01/02/03`. */
  readonly order?: DateOrder;
}

/** What the caller passes: a column of the table. */
export type Input = NumberInput | CategoryInput | BooleanInput | TimestampInput;

/** The code of a category that the feature does not list. */
export const UNSEEN = -1;

/** One number per feature, or per input: its value, or its category's code. NaN is missing. */
export type Row = ArrayLike<number>;

/** What training saw at a node. It never affects an answer, nor generated code. */
export interface Statistics {
  /** The total weight of the rows here; for boosted trees, their total hessian. */
  readonly weight: number;
  readonly rows?: number;
  /** Weight per class. */
  readonly counts?: readonly number[];
  readonly mean?: number;
  /** In place of `mean`, when the criterion is absolute error. */
  readonly median?: number;
  /** Per unit of weight, by the criterion that the tree was grown with. */
  readonly impurity?: number;
  /** At a split, the fall in weight times impurity (or in loss) that it gives. */
  readonly gain?: number;
}

/** Left when `x <= threshold`. A threshold of `Infinity` parts present from missing; `-Infinity` is not allowed. */
export interface NumberTest {
  readonly kind: "number";
  readonly feature: number;
  readonly threshold: number;
  readonly missing: Side;
}

/** Left for the `categories` listed (codes, ascending), right for the feature's other categories. */
export interface CategoryTest {
  readonly kind: "category";
  readonly feature: number;
  readonly categories: readonly number[];
  readonly missing: Side;
  readonly unseen: Side;
}

export type Test = NumberTest | CategoryTest;

export interface Split {
  readonly kind: "split";
  readonly test: Test;
  readonly left: number;
  readonly right: number;
  readonly statistics?: Statistics;
}

/** A feature as a small whole number, times a whole weight. */
export interface Term extends Channel {
  readonly weight: number;
}

/**
 * A prediction of `clamp(intercept + floor(total of the terms / 1024), low, high) / 2^shift`. A tree's linear leaves share
 * their `shift`, and its other leaves' values are whole numbers over the same power of two.
 */
export interface LinearLeaf {
  readonly intercept: number;
  readonly terms: readonly Term[];
  readonly low: number;
  readonly high: number;
  readonly shift: number;
}

export interface Leaf {
  readonly kind: "leaf";
  /** In a classifying single tree, or under `vote` or `shares`, a label's index. Otherwise a value or a margin. */
  readonly value: number;
  /** One number per label: a single tree's probabilities (optional), or what the leaf adds under `shares`. */
  readonly shares?: readonly number[];
  /** In a single regression tree, what predicts in place of `value`, which is then only a typical prediction. */
  readonly linear?: LinearLeaf;
  readonly statistics?: Statistics;
}

export type Node = Split | Leaf;

export interface Tree {
  /**
   * In pre-order: the root is first, a left child follows its parent, and a subtree is one run of the list.
   * So a forward loop goes top down, a backward loop goes bottom up, and nothing needs to recurse.
   */
  readonly nodes: readonly Node[];
  /** The total that this tree adds to under `sum`; otherwise 0. */
  readonly output: number;
}

/** It holds for the readings that `test` sends to `side`. */
export interface RuleCondition {
  readonly test: Test;
  readonly side: Side;
}

/** An answer that holds, whatever the trees say, where all its conditions do. A label then has a probability of 1. */
export interface Rule {
  /** At least one. */
  readonly conditions: readonly RuleCondition[];
  /** A label's index, or the prediction itself: no base, scale or link applies to it. */
  readonly value: number;
}

/** `square` keeps the score's sign. Every link but `identity` and `square` is exact only to rounding. */
export type Link = "identity" | "sigmoid" | "softmax" | "exp" | "softplus" | "square";

/**
 * How trees combine. Each total starts at its `base` and takes the trees in order; its score is
 * `total * multiplier / divisor`; the link turns scores into probabilities or the value.
 * A label never depends on the link: it is the first of the highest scores, unless `threshold` says otherwise.
 */
export interface Ensemble {
  /** A leaf adds its value to its tree's total (`sum`), its shares to every total, or one `vote` to its label's. */
  readonly combine: "sum" | "shares" | "vote";
  /** `fixed` adds whole numbers whose totals fit 32 signed bits. `f32` rounds to a float after every step. */
  readonly arithmetic: "fixed" | "f32" | "f64";
  /** One per total: one for a value, one per label, or a single margin for the second of two labels. */
  readonly base: readonly number[];
  readonly multiplier: number;
  readonly divisor: number;
  readonly link: Link;
  /**
   * `label` is the answer exactly when its total is over `above`; otherwise the best of the others is.
   * Two labels with a single margin always have one, for label 1.
   */
  readonly threshold?: { readonly label: number; readonly above: number };
}

/** A score from rows that had no part in any choice. */
export interface HeldOutScore {
  readonly metric: string;
  readonly value: number;
  /** The score of always giving the training rows' commonest label, or their mean. */
  readonly guessing: number;
  /** The score on the rows that the scored model was fitted to. */
  readonly fitted: number;
  /** Where the rows came from. */
  readonly method: "holdout" | "cross-validation" | "file";
  readonly split: "random" | "blocks" | "latest" | "groups";
  readonly rows: number;
  /** The standard deviation over folds, under `cross-validation`. */
  readonly spread?: number;
  /** The score of the greedy tree of the same budget, when a search ran. */
  readonly greedy?: number;
  /** Of two labels, the one that a precision, recall or F1 is for. */
  readonly positive?: Label;
  /** Of two labels, the rarer: its held-out `rows`, how many were `found`, and how many others were given it. */
  readonly rarer?: {
    readonly label: Label;
    readonly rows: number;
    readonly found: number;
    readonly falsePositives: number;
  };
}

/** A bottom-k sample of the training rows' digests. Text is in the digits of base 64. */
export interface DigestSample {
  /** The inputs that are hashed with the target: a bit each, six to a digit, lowest first. */
  readonly inputs: string;
  /** The share of new rows that equal a training row by chance. */
  readonly chance: number;
  /** The sample holds every digest that is less than this. */
  readonly below: number;
  /** The digests, ascending, in three digits each. */
  readonly rows: string;
}

/** One of the sizes that validation chose between. Its score is a tuning score, never a test score. */
export interface SizeScore {
  readonly leaves: number;
  readonly score: number;
  readonly alpha?: number;
  readonly chosen: boolean;
}

/** A tree on the cost-complexity path, with the total impurity of its leaves, and its cross-validated score if it has one. */
export interface PruningStep {
  readonly alpha: number;
  readonly leaves: number;
  readonly impurity: number;
  readonly score?: number;
}

/** Near the 10th, 50th and 90th percentiles of the values other than zero. */
export type Cuts = readonly [number, number, number];

/** How many rows had each kind of value. A count of none is absent. */
export interface Distribution {
  readonly missing?: number;
  /** Of a category that a partial list leaves out. */
  readonly unseen?: number;
  readonly zeros?: number;
  readonly cuts?: Cuts;
  /** Of the values other than zero: those below the first cut, above the second, and above the third. */
  readonly beyond?: readonly [number, number, number];
}

/** What later tables are compared with, to find drift. */
export interface Profile {
  /** Those that the model reads, but for timestamps. */
  readonly inputs: readonly (Distribution & { readonly name: string })[];
  /** To a sample of the training `rows`: a count for each label, or else the values' distribution. */
  readonly answers: Distribution & { readonly rows: number; readonly labels?: readonly number[] };
}

/** The training rows that a rule answers. */
export interface RuleCount {
  readonly rows: number;
  /** Those whose label is not the rule's. */
  readonly disagreeing?: number;
  /** In a regression, their mean target. */
  readonly mean?: number;
}

/** How a model was made. It never affects an answer, nor generated code. */
export interface Training {
  readonly rows: number;
  /** The options that were given and that shaped the model, by their library names. */
  readonly settings: Readonly<Record<string, unknown>>;
  /** What the table's cells meant where they alone did not show it. Later tables are read in the same way. */
  readonly reading?: {
    /** The target's missing-value codes, which a retrain also gives to every input. */
    readonly na?: readonly string[];
    readonly decimal?: ",";
    readonly unnamedColumns?: number;
    readonly target?: Pick<NumberInput, "unit" | "dash">;
  };
  /** Per feature, the least and greatest value seen; null for categories and for empty columns. */
  readonly ranges: readonly (readonly [number, number] | null)[];
  /** The features that the model reads and that were missing in some row. Absent when there are none. */
  readonly missing?: readonly string[];
  readonly profile?: Profile;
  readonly digests?: readonly DigestSample[];
  readonly score?: HeldOutScore;
  /** For a retrain with no `score`: the last that was measured, on an earlier version of the model. */
  readonly lastScore?: HeldOutScore;
  readonly sizes?: { readonly metric: string; readonly points: readonly SizeScore[] };
  /** On request, each step of the greedy tree's cost-complexity path, and the metric of their scores. */
  readonly path?: readonly PruningStep[];
  readonly pathMetric?: string;
  /** For a forest: the score lost when each column is shuffled in out-of-bag rows, greatest first. */
  readonly importances?: {
    readonly metric: string;
    readonly columns: readonly { readonly column: string; readonly loss: number }[];
  };
  /** One for each of the model's rules. */
  readonly rules?: readonly RuleCount[];
  /** Whole sentences on what was left out, chosen or found wanting. */
  readonly notices: readonly string[];
}

/** A feature as a whole number: `floor(fround(x) * 2^shift) - centre`, clamped. */
export interface Channel {
  readonly name: string;
  readonly shift: number;
  readonly centre: number;
}

/** A statistic of a channel's window, divided by `2^shift`, rounded down and clamped to 16 bits. */
export interface WindowStatistic {
  readonly kind: StatisticKind;
  readonly channel: string;
  readonly shift: number;
}

/** What lies before the trees of a model that takes samples. The model's own inputs are then a window's statistics. */
export interface Stream {
  /** A window's samples, which are 1, 2 or 4 times those of a `hop`. */
  readonly length: number;
  readonly hop: number;
  /** What the caller passes as one sample, and the features of one sample, as a model has them. All are numbers. */
  readonly inputs: readonly Input[];
  readonly features: readonly Feature[];
  /** In a table, a recording ends with its file, where one of `columns` changes, or where the clock jumps. */
  readonly breaks: {
    readonly columns: readonly string[];
    readonly clock?: { readonly column: string; readonly maxStep: number };
  };
  readonly channels: readonly Channel[];
  /** One for each of the model's inputs. */
  readonly statistics: readonly WindowStatistic[];
}

/** The target of an imported model whose source does not name one. */
export const DEFAULT_TARGET = "target";

export interface Model {
  readonly task: "classification" | "regression";
  readonly target: string;
  /** Every column offered to the trainer, in the table's order, whether or not a tree reads it. */
  readonly inputs: readonly Input[];
  /** Each input's own reading, at the input's index, then the computed features, and then the sums. */
  readonly features: readonly Feature[];
  /** Sorted, when trained; a retrain adds to the old order, and an imported model keeps its source's order, which breaks its ties. Empty for regression. */
  readonly labels: readonly Label[];
  /** For boolean labels: how the training table spelled each, which is how a firmware interface names it. */
  readonly labelSpellings?: readonly string[];
  readonly stream?: Stream;
  /** Tried in order before the trees. Absent when there are none. */
  readonly rules?: readonly Rule[];
  readonly trees: readonly Tree[];
  /** Absent for a single tree, whose leaf is the answer. */
  readonly ensemble?: Ensemble;
  readonly training?: Training;
}
