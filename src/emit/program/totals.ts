// Lowering an ensemble: the type of its totals, how each tree joins them, and the decision. It follows
// model/evaluate.ts step for step.

import { stepFloat } from "../../maths.ts";
import type { Ensemble, Leaf, Model } from "../../model/model.ts";
import { totalsBound } from "../../model/totals.ts";
import { leafProbabilities, leavesOf } from "../../model/tree.ts";
import { Records } from "../records.ts";
import type { Contribution, Decision, EnsembleBody, Normalisation, Statement, Totals } from "./program.ts";
import { holds, type Scalar, TYPES, unsignedUpTo } from "./scalars.ts";
import { type Leaves, type Lowering, lowerTree } from "./trees.ts";

/** The types of a typed language's totals, and of the steps after them. */
export function ensembleTypes({ trees, task }: Model, ensemble: Ensemble): { real: Scalar; total: Scalar } {
  const { arithmetic, combine, base, multiplier, divisor, link } = ensemble;
  if (arithmetic !== "fixed") return { real: TYPES[arithmetic], total: TYPES[arithmetic] };
  const bound = totalsBound(trees, ensemble);
  const counts = combine === "vote" && base.every((start) => start >= 0);
  // One division of two exact floats rounds once, so it gives the float nearest to the value.
  const oneRounding = bound <= 0x1000000 && multiplier === 1 && Math.fround(divisor) === divisor && link === "identity";
  return {
    real: task === "classification" || oneRounding ? TYPES.f32 : TYPES.f64,
    total: counts ? unsignedUpTo(bound) : holds(TYPES.int, bound) ? TYPES.int : TYPES.i32,
  };
}

/** The divisor's power of two, if it is one that leaves every total a normal float. */
export function divisorShift({ divisor }: Ensemble): number | undefined {
  const shift = Math.round(Math.log2(divisor));
  return 2 ** shift === divisor && Math.abs(shift) <= 100 ? shift : undefined;
}

/**
 * What the series of src/maths.ts take in a float or a double: ln 2 in a `high` and a `low` part, the `limit` past which
 * `exp` is 0 or infinite, its count of `terms`, and the last odd power in the logarithm's.
 */
export function linkSeries(real: Scalar): Record<"high" | "low" | "limit" | "terms" | "lastOdd", number> {
  return real === TYPES.f64
    ? { high: 0.6931471803691238, low: 1.9082149292705877e-10, limit: 746, terms: 13, lastOdd: 35 }
    : { high: 0.693145751953125, low: 1.4286068e-6, limit: 104, terms: 7, lastOdd: 15 };
}

/** The greatest value of `type` that is not over `above`, or whether every value of the type is over it. */
function boundIn(type: Scalar, above: number): number | boolean {
  const { range } = type;
  const nearest = type === TYPES.f32 ? Math.fround(above) : above;
  const bound = range ? Math.floor(above) : nearest > above ? stepFloat(nearest, -1) : nearest;
  if (bound < (range?.[0] ?? -Number.MAX_VALUE)) return true;
  return bound < (range?.[1] ?? Infinity) && bound;
}

function decisionOf(classes: number, { threshold, base }: Ensemble, type: Scalar, scaled: boolean): Decision {
  if (classes === 0) return { kind: "value" };
  return {
    kind: "label",
    threshold: threshold && {
      label: threshold.label,
      total: base.length === 1 ? 0 : threshold.label,
      bound: boundIn(type, threshold.above),
    },
    rivals: Array.from({ length: classes }, (_, label) => label).filter((label) => label !== threshold?.label),
    // Scaling keeps whole totals in order, but may round two floating ones to a tie.
    rescale: scaled && !type.range,
  };
}

function normalisationOf(classes: number, { base, link }: Ensemble): Normalisation {
  if (base.length < classes) return link === "softmax" ? "certain" : "complement";
  return link === "softmax" ? "softmax" : "each";
}

export function lowerTotals(classes: number, ensemble: Ensemble, type: Scalar, probabilities: boolean): Totals {
  const { arithmetic, base, multiplier, divisor, link } = ensemble;
  const scaled = multiplier !== 1 || divisor !== 1;
  const decision = decisionOf(classes, ensemble, type, scaled);
  const normalisation = probabilities ? normalisationOf(classes, ensemble) : undefined;
  return { type, arithmetic, base, multiplier, divisor, link, scaled, decision, normalisation };
}

function additions(model: Model, leaf: Leaf): Statement[] {
  const statements: Statement[] = [];
  leafProbabilities(model, leaf).forEach((amount, total) => {
    if (amount !== 0) statements.push({ kind: "add", total, amount });
  });
  return [...statements, { kind: "return" }];
}

function leavesFor(model: Model, { combine }: Ensemble, type: Scalar, starts?: ReadonlyMap<Leaf, number>): Leaves {
  if (combine === "sum") {
    return {
      returns: "number",
      statements: ({ value }) => [{ kind: "return", value: { kind: "number", value, type } }],
    };
  }
  if (combine === "vote") {
    return {
      returns: "vote",
      statements: ({ value }) => [{ kind: "return", value: { kind: "vote", label: value } }],
    };
  }
  if (!starts) return { returns: "nothing", statements: (leaf) => additions(model, leaf) };
  return {
    returns: "row",
    statements: (leaf) => [{ kind: "return", value: { kind: "row", start: starts.get(leaf) as number } }],
  };
}

/** The count of votes that no other label can reach, when a vote may stop there. */
function majority({ trees }: Model, { threshold, base }: Ensemble, totals: Totals): number {
  const plain = !threshold && base.every((start) => start === 0) && totals.type.range && !totals.normalisation;
  return plain ? (trees.length >> 1) + 1 : Infinity;
}

export function lowerEnsemble(lowering: Lowering, model: Model, ensemble: Ensemble, totals: Totals): EnsembleBody {
  const { combine } = ensemble;
  const { listsProbabilities, stopsVoting } = lowering.language;
  const rows = new Records();
  const listed = combine === "shares" && listsProbabilities;
  const starts = listed
    ? new Map(model.trees.flatMap(leavesOf).map((leaf) => [leaf, rows.place(leafProbabilities(model, leaf))]))
    : undefined;
  const leaves = leavesFor(model, ensemble, totals.type, starts);
  const enough = stopsVoting ? majority(model, ensemble, totals) : Infinity;
  function* trees(): Generator<Contribution> {
    for (const [index, tree] of model.trees.entries()) {
      const routines = lowerTree(lowering, tree, leaves);
      if (combine === "sum") yield { ...routines, kind: "add", total: tree.output };
      else if (combine === "shares") yield { ...routines, kind: listed ? "add-row" : "call" };
      else yield { ...routines, kind: "vote", decisive: index + 1 >= enough ? enough : undefined };
    }
  }
  return { kind: "ensemble", totals, rows: rows.items, trees };
}
