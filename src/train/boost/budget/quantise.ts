// Turns a backfitted sum of trees into a model whose leaves are small whole numbers.

import type { Ensemble, Leaf, Tree } from "../../../model/model.ts";
import { buildTree } from "../../../model/tree.ts";
import { decimalExponent, roundTo } from "../../columns/rounding.ts";
import type { FittedTrees } from "../../plan.ts";
import type { DecisionThreshold } from "../../tree/leaves.ts";
import { marginThreshold } from "../objective.ts";
import { type BackfitTask, type Backfitter, type FitNode, type FitTree, listNodes } from "./backfitter.ts";
import { powerOfTwoAbove } from "./residuals.ts";

/** The range of a signed byte's leaves, and of two bytes'. */
export const BYTE_RANGE = 254;
export const WORD_RANGE = 65_534;

/** Rounding that adds less than this share to the squared error is harmless. */
const HARMLESS_ERROR = 0.004;
/** A second byte for each leaf costs about this share of the error, in the splits that no longer fit. */
const SECOND_BYTE_ERROR = 0.03;

/** Per tree and output, its entries' values; and what 1 stands for once they are whole numbers. */
interface Rounding {
  readonly values: readonly (readonly Float64Array[])[];
  readonly step: number;
}

/** Leaves of `1 / divisor` each. A value's divisor is a power of two, so that C can build the float from bits. */
export function createEnsemble(
  { classes, shared }: { readonly classes: number; readonly shared: boolean },
  base: readonly number[],
  divisor: number,
  decision?: DecisionThreshold,
): Ensemble {
  // Leaves add up to far less than the other half of 32 bits.
  const arithmetic = base.every((total) => Math.abs(total) < 1 << 30) ? "fixed" : "f64";
  const sum = { combine: shared ? "shares" : "sum", arithmetic, base, multiplier: 1, divisor } as const;
  if (classes !== 2) return { ...sum, link: classes > 0 ? "softmax" : "identity" };
  return { ...sum, link: "sigmoid", threshold: { label: 1, above: marginThreshold({ unit: 1 / divisor }, decision) } };
}

/** Softmax ignores a shift, so the least share is 0. */
export function createSharesLeaf(margins: readonly number[], divisor: number): Leaf {
  const least = Math.min(...margins);
  const shares = margins.map((margin) => Math.round((margin - least) * divisor));
  return { kind: "leaf", value: shares.indexOf(Math.max(...shares)), shares };
}

const rangeOf = (values: Iterable<number>): number => Math.max(...values) - Math.min(...values);
const middleOf = (values: Float64Array): number => (Math.max(...values) + Math.min(...values)) / 2;

function roundMargins({ trees }: Backfitter, shared: boolean): Rounding {
  const ranges = trees.flatMap(({ values }) =>
    shared ? [...values[0].keys()].map((leaf) => rangeOf(values.map((each) => each[leaf]))) : [rangeOf(values[0])],
  );
  const divisor = Math.max(1, Math.floor(BYTE_RANGE / Math.max(1, ...ranges)));
  return { values: trees.map(({ values }) => values), step: 1 / divisor };
}

/** A byte for each leaf if that costs little: finer steps clip the largest leaves, and other trees make up for it. */
function roundValues(fit: Backfitter): Rounding {
  const { trees, residuals } = fit;
  const exact = trees.map(({ values }) => values);
  const range = Math.max(0, ...exact.map(([values]) => rangeOf(values)));
  const error = residuals.meanSquare();
  // A uniform rounding error has a variance of a twelfth of the step's square. The base is rounded too.
  const harmless = Math.sqrt((12 * HARMLESS_ERROR * error) / (trees.length + 1));
  const coarsest = powerOfTwoAbove((range || harmless) / BYTE_RANGE);
  if (coarsest <= harmless) return { values: exact, step: coarsest };
  const state = residuals.state[0].slice();
  let best = { values: exact, step: powerOfTwoAbove(Math.max(range / WORD_RANGE, harmless / 4)) };
  let least = (1 + SECOND_BYTE_ERROR) * error;
  for (const step of [coarsest, coarsest / 2, coarsest / 4]) {
    const half = BYTE_RANGE / 2;
    for (const tree of [...trees, ...trees]) {
      const middle = Math.round(middleOf(tree.values[0]) / step);
      fit.refitTree(tree, (value) => step * Math.min(Math.max(Math.round(value / step), middle - half), middle + half));
    }
    const rounded = residuals.meanSquare();
    if (rounded < least) [best, least] = [{ values: trees.map(({ values }) => values), step }, rounded];
    else if (best.values !== exact) break;
  }
  residuals.state[0].set(state);
  for (const [at, tree] of trees.entries()) tree.values = exact[at];
  return best;
}

function createTree(fit: Backfitter, { root, output }: FitTree, createLeaf: (entry: number) => Leaf): Tree {
  const { unit } = fit.residuals;
  // Hessians in thousandths, rounded so that children add up to their parent.
  const covers = new Map<FitNode | undefined, number>();
  for (const node of listNodes(root).reverse()) {
    const { split, totals } = node;
    const hessian = totals.reduce((sum, total, at) => sum + (at & 1) * total, 0);
    const below = (covers.get(split?.left) ?? 0) + (covers.get(split?.right) ?? 0);
    covers.set(node, below || Math.round(1000 * hessian) || 1);
  }
  return buildTree(
    root,
    (node) => {
      const { split, rows } = node;
      const weight = (covers.get(node) as number) / 1000;
      if (!split) return { ...createLeaf(node.first), statistics: { weight, rows } };
      const test = fit.testOf(split.test);
      const exact = node.gain * unit * unit;
      const gain = exact > 0 ? roundTo(exact, decimalExponent(exact) - 2) : 0;
      return { kind: "split", test, left: split.left, right: split.right, statistics: { weight, rows, gain } };
    },
    output,
  );
}

export function quantise(fit: Backfitter, { data: { classes }, shared, params, train }: BackfitTask): FittedTrees {
  const { values, step } = classes > 0 ? roundMargins(fit, shared) : roundValues(fit);
  const base = [...fit.residuals.base];
  const trees = fit.trees.map((tree, at) => {
    const outputs = values[at];
    const marginsOf = (entry: number): number[] => outputs.map((each) => each[entry]);
    if (shared) return createTree(fit, tree, (entry) => createSharesLeaf(marginsOf(entry), 1 / step));
    // Each tree is centred on 0, and the base takes the difference.
    const middle = middleOf(outputs[0]);
    base[tree.output] += middle;
    const wholes = outputs[0].map((value) => Math.round((value - middle) / step) + 0);
    // Leaves that are already whole steps apart all round alike, so the base can take that too.
    base[tree.output] +=
      wholes.reduce((sum, whole, entry) => sum + outputs[0][entry] - middle - whole * step, 0) / wholes.length;
    return createTree(fit, tree, (entry) => ({ kind: "leaf", value: wholes[entry] }));
  });
  if (trees.length === 0) {
    const statistics = { weight: train.length, rows: train.length };
    trees.push({ nodes: [{ kind: "leaf", value: 0, statistics }], output: 0 });
  }
  const least = classes > 2 ? Math.min(...base) : 0;
  const totals = base.map((margin) => Math.round((margin - least) / step) + 0);
  const divisor = classes > 0 ? Math.round(1 / step) : 1 / (step * fit.residuals.unit);
  const layout = { classes, shared: shared && fit.trees.length > 0 };
  return { trees, ensemble: createEnsemble(layout, totals, divisor, params.decision) };
}
