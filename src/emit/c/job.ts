import { floatReading } from "../../maths.ts";
import type { Ensemble, Model, Tree } from "../../model/model.ts";
import { featuresRead, leavesOf } from "../../model/tree.ts";
import type { EmitOptions } from "../target.ts";
import { type Api, describeApi, type Input } from "./api.ts";
import { fitThresholds } from "./thresholds.ts";
import { type CType, holds, INT, TYPES, unsignedUpTo } from "./types.ts";

/** All that is settled about a header before its trees are laid out as ifs or as a table. */
export interface Job {
  /** With thresholds of the inputs' own types. */
  readonly model: Model;
  readonly api: Api;
  readonly read: readonly Input[];
  readonly probabilities: boolean;
  /** The type of a regressor's value, and of the steps from totals to probabilities. */
  readonly real: CType;
  /** The type of an ensemble's totals. */
  readonly total: CType;
}

/** A bound on the magnitude of every total, at every step. */
function reachOf(trees: readonly Tree[], { base, combine }: Ensemble): number {
  const reach = base.map(Math.abs);
  const shared = combine === "sum" ? 0 : Math.max(...reach);
  for (const tree of trees) {
    let most = combine === "vote" ? 1 : 0;
    for (const { value, shares = [] } of leavesOf(tree)) {
      if (combine === "sum") most = Math.max(most, Math.abs(value));
      else if (combine === "shares") for (const share of shares) most = Math.max(most, Math.abs(share));
    }
    reach[tree.output] += most;
  }
  return shared + Math.max(...reach);
}

function arithmeticOf({ trees, ensemble, task }: Model): Pick<Job, "real" | "total"> {
  const { f32, f64 } = TYPES;
  if (!ensemble) {
    const floats = leavesOf(trees[0]).every(({ value }) => floatReading(Math.fround(value)) === value);
    return { real: floats ? f32 : f64, total: f32 };
  }
  const { arithmetic, combine, base, multiplier, divisor, link } = ensemble;
  if (arithmetic !== "fixed") return { real: TYPES[arithmetic], total: TYPES[arithmetic] };
  const reach = reachOf(trees, ensemble);
  const counts = combine === "vote" && base.every((start) => start >= 0);
  // One division of two exact floats rounds once, so it gives the float nearest to the value.
  const oneRounding = reach <= 0x1000000 && multiplier === 1 && Math.fround(divisor) === divisor && link === "identity";
  return {
    real: task === "classification" || oneRounding ? f32 : f64,
    total: counts ? unsignedUpTo(reach) : holds(INT, reach) ? INT : TYPES.i32,
  };
}

export function describeJob(source: Model, options: EmitOptions): Job {
  const api = describeApi(source, options);
  const model = { ...source, trees: source.trees.map((tree) => fitThresholds(tree, api.inputs)) };
  return {
    model,
    api,
    read: featuresRead(model).map((feature) => api.inputs[feature]),
    probabilities: options.probabilities && model.task === "classification",
    ...arithmeticOf(source),
  };
}

/** What needs a 64-bit `double`, which AVR lacks: an input that the model reads, or its sums. */
export function needsDouble({ read, total }: Job): Input | "sums" | undefined {
  return total === TYPES.f64 ? "sums" : read.find(({ type }) => type === TYPES.f64);
}

/** The trees of a job as C. The bodies have `input` in scope. */
export interface Layout {
  /** Paragraphs at file scope. */
  readonly definitions: readonly string[];
  /** For a single tree, the body of `predict`. For an ensemble, statements that add every tree to `totals`. */
  readonly body: string;
  /** For a single tree, statements that fill `probabilities`. */
  readonly shares?: string;
}

/** A statement that adds to a total. C++20 warns of `+=` on a volatile, which a floating total is. */
export function addTo({ total }: Job, index: string | number, amount: string): string {
  return total.range ? `totals[${index}] += ${amount};` : `totals[${index}] = totals[${index}] + ${amount};`;
}

/** How `totals` is declared. Volatile keeps each rounding, in order, under -ffast-math and on x87. */
export function totalsType({ total }: Job): string {
  return total.range ? total.name : `volatile ${total.name}`;
}
