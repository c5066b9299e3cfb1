// The intermediate program: all that generated code does, in no language. `lower` makes one from a model, and each
// language has a printer for it. A printer chooses spelling and names, and never which way a reading goes.

import type { ComputedFeature, Ensemble, Input, LinearLeaf, Model, Test } from "../../model/model.ts";
import type { FunctionLimits } from "./cut.ts";
import type { Scalar } from "./scalars.ts";

/** What lowering needs to know of a language. */
export interface Language {
  readonly limits: FunctionLimits;
  /** Whether inputs and totals have machine types. Otherwise every number is a double. */
  readonly typed: boolean;
  /** Whether a test names only the categories that can reach it, which is shorter, or all of one side. */
  readonly narrowsCategories: boolean;
  /** Whether a forest's leaf points into one list of probabilities, or adds its own to the totals. */
  readonly listsProbabilities: boolean;
  /** Whether a vote ends as soon as one label has a majority. */
  readonly stopsVoting: boolean;
}

/** An input as the target holds it. */
export interface TypedInput {
  readonly input: Input;
  readonly type: Scalar;
  /** The reading that means missing, for an integer type. */
  readonly sentinel?: number;
  /** The values of the type that mean missing, but for NaN: the sentinel, and the input's codes. */
  readonly missing: readonly number[];
  /** For a feature that is computed, and that the trees take as if it were an input. */
  readonly computed?: ComputedFeature;
}

/** What the caller passes. It depends on the model's inputs, and never on its trees. */
export interface Signature {
  readonly array: boolean;
  readonly inputs: readonly TypedInput[];
}

/** How the record that the trees take is computed from what the caller passes. */
export interface Computation {
  readonly caller: Signature;
  /** All of the model's features. */
  readonly features: readonly TypedInput[];
  /** The features to compute, in order. */
  readonly steps: readonly number[];
  /** The features that the record holds. */
  readonly record: readonly number[];
}

interface Reading {
  readonly feature: number;
  /** On the way through one routine: the `only` test of this feature, the `first` of several, or a `later` one. */
  readonly use: "only" | "first" | "later";
}

/** False for a missing number. */
export interface Comparison extends Reading {
  readonly kind: "compare";
  readonly operator: "<=" | ">";
  /** A value of the feature's type. `Infinity`, or an integer type's greatest value, parts present from missing. */
  readonly threshold: number;
  /** In a rule that was written with `<` or `>=`: the least value of the type that is over the threshold. */
  readonly bound?: number;
  /** The values that mean missing and would pass the comparison, and so have to be ruled out. */
  readonly excluded: readonly number[];
  /** Whether the feature has passed a test in this routine, and so is not missing. */
  readonly present: boolean;
}

/** False for an unseen category. */
export interface Membership extends Reading {
  readonly kind: "member";
  readonly codes: readonly number[];
  /** Whether a missing category passes. */
  readonly missing: boolean;
}

export type Condition = Comparison | Membership;

/** A feature as a whole number, as `quantiser` gives it. */
export interface Quantised {
  readonly feature: number;
  readonly shift: number;
  readonly centre: number;
  /** The same for two that are equal. */
  readonly key: string;
}

export interface WholeTerm {
  readonly column: Quantised;
  readonly weight: number;
}

/** Whether the total of the terms, which fits 32 signed bits, is at most `limit`. */
export interface SumComparison {
  readonly kind: "sum";
  readonly terms: readonly WholeTerm[];
  readonly limit: number;
  /** In the table's units, for a comment. It holds users' text. */
  readonly rule: string;
}

/** A linear leaf's prediction. */
export interface LinearValue extends Omit<LinearLeaf, "terms">, Pick<SumComparison, "terms" | "rule"> {
  readonly kind: "linear";
}

export type Expression =
  | LinearValue
  /** A label, by its index. */
  | { readonly kind: "label"; readonly label: number }
  /** A regression tree's value, or what a leaf adds to a total. */
  | { readonly kind: "number"; readonly value: number; readonly type: Scalar }
  /** The index of the label that a tree votes for. */
  | { readonly kind: "vote"; readonly label: number }
  /** Where a leaf's probabilities start in `Totals.rows`. */
  | { readonly kind: "row"; readonly start: number }
  | { readonly kind: "probabilities"; readonly values: readonly number[] }
  | { readonly kind: "call"; readonly routine: Routine };

/** The statements of a tree. The body of an `if` always ends with a `return`. */
export type Statement =
  | { readonly kind: "if"; readonly condition: Condition | SumComparison; readonly body: readonly Statement[] }
  /** Declares a variable for the statements after it. It comes before the first term that needs it. */
  | { readonly kind: "quantise"; readonly column: Quantised }
  | { readonly kind: "add"; readonly total: number; readonly amount: number }
  /** A routine that adds to the totals returns nothing. */
  | { readonly kind: "return"; readonly value?: Expression };

/** One of a rule's conditions. A `negated` one holds where the condition is false. */
export interface Clause {
  readonly condition: Condition;
  readonly negated: boolean;
}

/** An `if` at the top of each entry point, which returns where all its clauses hold. With none, it always does. */
export interface RuleBranch {
  /** Its place among the model's rules, from 1. */
  readonly number: number;
  readonly clauses: readonly Clause[];
  readonly prediction: Extract<Expression, { kind: "label" | "number" }>;
  readonly probabilities: Extract<Expression, { kind: "probabilities" }>;
}

/** What an entry point returns. */
export type Answer = "prediction" | "probabilities";

/** One function of a tree. It takes the input. */
export interface Routine {
  readonly returns: Exclude<Expression["kind"], "call" | "linear"> | "nothing";
  readonly body: readonly Statement[];
  /** The features that its own conditions and terms read. */
  readonly reads: ReadonlySet<number>;
  /** Its first test, after which it is named, so that a change elsewhere does not rename it. */
  readonly entry?: Test;
}

/** A tree as functions: its root, and the `parts` that were cut from it, in pre-order. */
export interface TreeRoutines {
  readonly root: Routine;
  readonly parts: readonly Routine[];
  readonly depth: number;
}

/** How one tree of an ensemble joins the totals. */
export type Contribution = TreeRoutines &
  (
    | { readonly kind: "add"; readonly total: number }
    /** A label that reaches `decisive` votes is the prediction at once. */
    | { readonly kind: "vote"; readonly decisive?: number }
    | { readonly kind: "add-row" }
    /** The tree's leaves add to the totals themselves. */
    | { readonly kind: "call" }
  );

/** The prediction is `label` when a total is over `bound`. A boolean says that it always or never is. */
export interface DecisionThreshold {
  readonly label: number;
  readonly total: number;
  readonly bound: number | boolean;
}

/** From the totals to the prediction. */
export type Decision =
  /** The link of the only total's score. */
  | { readonly kind: "value" }
  /** Past the threshold, the first of `rivals` with the highest score. Without `rescale`, totals rank as scores do. */
  | {
      readonly kind: "label";
      readonly threshold?: DecisionThreshold;
      readonly rivals: readonly number[];
      readonly rescale: boolean;
    };

/**
 * From the totals to probabilities. Under `complement` there is one total, for the second label; `certain` is its
 * softmax, which is always 1. Under `each`, every score goes through the link alone.
 */
export type Normalisation = "complement" | "certain" | "each" | "softmax";

/** An ensemble's arithmetic. */
export interface Totals extends Pick<Ensemble, "arithmetic" | "base" | "multiplier" | "divisor" | "link"> {
  readonly type: Scalar;
  /** Whether a score differs from its total. */
  readonly scaled: boolean;
  /** Present when the prediction is a whole total of at most 24 bits over 2^shift, and so a float that needs no division. */
  readonly shift?: number;
  readonly decision: Decision;
  /** Present when probabilities are wanted. */
  readonly normalisation?: Normalisation;
}

export interface TreeBody {
  readonly kind: "tree";
  predict(): TreeRoutines;
  readonly probabilities?: () => TreeRoutines;
}

export interface EnsembleBody {
  readonly kind: "ensemble";
  readonly totals: Totals;
  /** Under `listsProbabilities`, the distinct leaves' probabilities, row after row. */
  readonly rows: readonly number[];
  /** Lowers a tree at a time, so that a large forest is never held twice. */
  trees(): Iterable<Contribution>;
}

export interface Program {
  /** With thresholds of the inputs' own types. A packed table is made from its trees. */
  readonly model: Model;
  /** What the trees take: the caller's inputs, or else the record of a `computation`. */
  readonly signature: Signature;
  /** In a typed language, where the trees test a computed feature. */
  readonly computation?: Computation;
  /** The type of a regressor's value, and of the steps from totals to probabilities. */
  readonly real: Scalar;
  readonly probabilities: boolean;
  readonly rules: readonly RuleBranch[];
  readonly body: TreeBody | EnsembleBody;
}

/** A comparison's operator and limit, as they were written. */
export function asWritten({ operator, threshold, bound }: Comparison): ["<=" | ">" | "<" | ">=", number] {
  return bound === undefined ? [operator, threshold] : [operator === "<=" ? "<" : ">=", bound];
}

/** Calls `visit` with every statement of a tree, nested or not. */
export function visitStatements({ root, parts }: TreeRoutines, visit: (statement: Statement) => void): void {
  const waiting = [root, ...parts].map(({ body }) => body);
  for (let body = waiting.pop(); body; body = waiting.pop()) {
    for (const statement of body) {
      visit(statement);
      if (statement.kind === "if") waiting.push(statement.body);
    }
  }
}
