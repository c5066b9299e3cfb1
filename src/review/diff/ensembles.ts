// Proves two ensembles equivalent, tree by tree.

import { isDeepStrictEqual } from "node:util";
import type { Feature, Leaf, Model, Rule, Tree } from "../../model/model.ts";
import { buildTree, type PendingSplit } from "../../model/tree.ts";
import { ExtentTable } from "./extents.ts";
import type { LeafPair } from "./joins.ts";
import { overlay } from "./overlay.ts";
import { labelKeys } from "./predictions.ts";

const DIFFERENT: LeafPair = { kind: 0, rows: [] };

/** All that a prediction rests on, besides the trees. A generated module shows no more than this. */
function combiningSettings(
  { ensemble, trees }: Model,
  labels: readonly string[],
  scaled: boolean,
  wholeTotals: boolean,
): unknown {
  if (!ensemble) return undefined;
  const { combine, arithmetic, base, threshold, link, multiplier, divisor } = ensemble;
  const sums = [labels, combine, arithmetic === "f32", base, threshold, trees.map((tree) => tree.output)];
  if (scaled) return [sums, multiplier, divisor, link];
  // A single margin is never scaled before the decision, and scaling cannot bring whole totals to a tie.
  return base.length === 1 || wholeTotals ? [sums, Math.sign(multiplier / divisor)] : [sums, multiplier, divisor];
}

function sameTree(features: readonly Feature[], first: Tree, second: Tree): boolean {
  const added = ({ value, shares }: Leaf): string => String(shares ?? value);
  const pairOf = (firstLeaf: number, secondLeaf: number): LeafPair | undefined =>
    added(first.nodes[firstLeaf] as Leaf) === added(second.nodes[secondLeaf] as Leaf) ? undefined : DIFFERENT;
  return isDeepStrictEqual(first, second) || overlay(new ExtentTable(features), first, second, pairOf)?.length === 0;
}

/** A tree that gives 1 where a rule holds, and 0 elsewhere. */
function ruleTree({ conditions }: Rule): Tree {
  return buildTree(0, (at): Leaf | PendingSplit<number> => {
    if (at < 0 || at === conditions.length) return { kind: "leaf", value: Number(at > 0) };
    const { test, side } = conditions[at];
    return { kind: "split", test, left: side === "left" ? at + 1 : -1, right: side === "left" ? -1 : at + 1 };
  });
}

/**
 * Whether two aligned ensembles have the same rules and add up the same numbers in the same way, which proves that
 * they always agree: in their answers, or in their `probabilities` too.
 */
export function sameEnsemble(models: readonly Model[], probabilities = false): boolean {
  const [before, after] = models;
  const wholeTotals = models.some(({ ensemble }) => ensemble?.arithmetic === "fixed");
  const keyOf = labelKeys(models);
  const [was, now] = models.map((model) =>
    combiningSettings(model, model.labels.map(keyOf), probabilities || model.task === "regression", wholeTotals),
  );
  const [oldRules, newRules] = models.map(({ rules = [], labels }) =>
    rules.map((rule) => ({
      answer: rule.value in labels ? keyOf(labels[rule.value]) : rule.value,
      tree: ruleTree(rule),
    })),
  );
  const sameRules =
    oldRules.length === newRules.length &&
    oldRules.every(
      ({ answer, tree }, at) => answer === newRules[at].answer && sameTree(before.features, tree, newRules[at].tree),
    );
  if (!sameRules) return false;
  // Single trees come here when their rules are too many to graft on.
  if (!before.ensemble && !after.ensemble) {
    const [first, second] = models.map(({ labels, trees }) => [labels.map(keyOf), trees]);
    return isDeepStrictEqual(first, second);
  }
  return (
    isDeepStrictEqual(was, now) &&
    before.trees.every((tree, index) => sameTree(before.features, tree, after.trees[index]))
  );
}
