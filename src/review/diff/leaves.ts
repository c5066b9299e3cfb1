// What two trees' leaves predict. Linear leaves are matched by expression, and differ only for some of a region's inputs.

import type { Label, Leaf, LinearLeaf, Model } from "../../model/model.ts";
import { linearKey, linearPrediction } from "../../model/sums.ts";
import { type LeafFormula, leafFormula } from "../sums.ts";
import type { Constraint } from "./bounds.ts";
import { type Expression, type Step, sumStep } from "./expressions.ts";
import { type Differ, decodePrediction } from "./predictions.ts";

/** A linear leaf of an aligned model. Its terms name shared features. */
interface SharedLinear extends LinearLeaf {
  /** The same for two leaves exactly when they compute the same from the same cells. */
  readonly key: string;
  readonly expression: Expression;
}

/** A node outside the graph of features, where an `id` only orders the steps. */
function over(step: Step, operands: readonly Expression[]): Expression {
  return { ...step, id: 1 + Math.max(-1, ...operands.map(({ id }) => id)), operands };
}

/** `expressions` are those of the leaf's own model, and `sharedName` gives what both models call one of its features. */
export function shareLinear(
  linear: LinearLeaf,
  expressions: ReadonlyMap<string, Expression>,
  sharedName: (name: string) => string,
): SharedLinear {
  const operands = linear.terms.map(({ name }) => expressions.get(name) as Expression);
  const byId = linear.terms.map((term, at) => ({ ...term, name: String(operands[at].id) }));
  return {
    ...linear,
    terms: linear.terms.map((term) => ({ ...term, name: sharedName(term.name) })),
    key: linearKey({ ...linear, terms: byId.sort((a, b) => Number(a.name) - Number(b.name)) }),
    expression: over(
      sumStep(linear.terms, (total) => linearPrediction(linear, total)),
      operands,
    ),
  };
}

export interface Answer {
  /** Of a linear leaf, only a typical prediction. */
  readonly label: Label;
  readonly linear?: SharedLinear;
}

/** An aligned tree's distinct answers, and for each leaf the index of its own. */
export function distinctAnswers(model: Model): { answers: Answer[]; places: number[] } {
  const answers: Answer[] = [];
  const met = new Map<string | number, number>();
  const placeOf = (leaf: Leaf): number => {
    const linear = leaf.linear as SharedLinear | undefined;
    const key = linear?.key ?? leaf.value;
    if (!met.has(key)) met.set(key, answers.push({ label: decodePrediction(model, leaf.value), linear }) - 1);
    return met.get(key) as number;
  };
  return { answers, places: model.trees[0].nodes.map((node) => (node.kind === "leaf" ? placeOf(node) : 0)) };
}

/** False only if the two agree on every input. */
export function mayDiffer(from: Answer, to: Answer, differ: Differ): boolean {
  return from.linear || to.linear ? from.linear?.key !== to.linear?.key : differ(from.label, to.label);
}

/** Where either is linear: what a reading must meet for the two values to be more than `tolerance` apart. */
export function apart(from: Answer, to: Answer, tolerance: number): Constraint | undefined {
  if (!(from.linear || to.linear) || typeof from.label !== "number" || typeof to.label !== "number") return undefined;
  const values = [from, to].map(
    ({ label, linear }) => linear?.expression ?? over({ kind: "constant", value: label as number }, []),
  );
  const expression = over({ kind: "operation", operator: "abs" }, [over({ kind: "operation", operator: "-" }, values)]);
  return {
    feature: { kind: "number", name: "", precision: "f64", expression },
    // Ruling out a missing value would rule out missing operands too.
    span: { kind: "number", above: tolerance, atMost: Infinity, missing: true },
  };
}

/** The old and the new formula of a region, each where its leaf is linear. */
export interface LeafFormulas {
  readonly fromLinear?: LeafFormula;
  readonly toLinear?: LeafFormula;
}

export function leafFormulas(from: Answer, to: Answer): LeafFormulas {
  return {
    ...(from.linear && { fromLinear: leafFormula(from.linear) }),
    ...(to.linear && { toLinear: leafFormula(to.linear) }),
  };
}
