// Rules as splits ahead of each tree, so that an update with rules needs nothing of a reader that another does not.

import { EspalierError } from "../../error.ts";
import { nextDown, nextUp } from "../../maths.ts";
import { predictionFromTotals, probabilitiesFromTotals } from "../../model/evaluate.ts";
import type { Ensemble, Leaf, Model, Node, Rule, Tree } from "../../model/model.ts";
import { linearLeaves } from "../../model/tree.ts";

/** A margin whose sigmoid or softmax is exactly 1, and the most that a whole total may be. */
const CERTAIN = 1000;
const MOST_WHOLE = 2 ** 31 - 1;

/** A rule's conditions share the child where it fails, so the nodes are not in pre-order. Each follows its parents. */
function behindRules(rules: readonly Rule[], leafOf: (rule: number) => Leaf, { nodes, output }: Tree): Tree {
  const ahead: Node[] = [];
  for (const [at, { conditions }] of rules.entries()) {
    const fails = ahead.length + conditions.length + 1;
    for (const { test, side } of conditions) {
      const holds = ahead.length + 1;
      ahead.push({
        kind: "split",
        test,
        ...(side === "left" ? { left: holds, right: fails } : { left: fails, right: holds }),
      });
    }
    ahead.push(leafOf(at));
  }
  const moved = nodes.map((node) =>
    node.kind === "leaf" ? node : { ...node, left: node.left + ahead.length, right: node.right + ahead.length },
  );
  return { nodes: [...ahead, ...moved], output };
}

function refusal(rule: number, reason: string, remedy = ""): EspalierError {
  return new EspalierError(`a firmware update cannot hold the answer of rule ${rule + 1}, since ${reason}.`, {
    remedy: `${remedy}Write a plain C header (.h), which holds any rule.`,
  });
}

/** The totals that may stand for a rule's answer. */
function candidates({ task, trees }: Model, ensemble: Ensemble, { value }: Rule): number[][] {
  const { base, combine, arithmetic, multiplier, divisor, link } = ensemble;
  if (combine === "vote") return [base.map((start, label) => start + (label === value ? trees.length : 0))];
  const totalFor = (score: number): number => (score * divisor) / multiplier;
  const held = (total: number): number => {
    if (arithmetic === "fixed") return Math.max(-MOST_WHOLE, Math.min(MOST_WHOLE, Math.round(total)));
    return arithmetic === "f32" ? Math.fround(total) : total;
  };
  if (task === "regression") {
    const total = totalFor(link === "square" ? Math.sign(value) * Math.sqrt(Math.abs(value)) : value);
    return [total, nextDown(total), nextUp(total)].map((each) => [held(each)]);
  }
  const pairs = [
    [1, 0],
    [CERTAIN, -CERTAIN],
  ];
  return (link === "identity" ? pairs : pairs.toReversed()).map(([own, other]) =>
    base.map((_, total) => held(totalFor((base.length === 1 ? 1 : total) === value ? own : other))),
  );
}

/** Totals from which the ensemble gives the rule's answer, if there are any. */
function totalsFor(model: Model, ensemble: Ensemble, rule: Rule, probabilities: boolean): number[] | undefined {
  const isCertain = (totals: number[]): boolean =>
    probabilitiesFromTotals(model, ensemble, totals).every(
      (share, label) => Math.fround(share) === Number(label === rule.value),
    );
  return candidates(model, ensemble, rule).find(
    (totals) =>
      predictionFromTotals(model, ensemble, totals) === rule.value &&
      (!probabilities || model.task === "regression" || isCertain(totals)),
  );
}

/** Under a rule no tree adds anything. The totals start in trees of their own, which a rule gives those of its answer. */
function ensembleWithRules(model: Model, given: Ensemble, rules: readonly Rule[], probabilities: boolean): Model {
  const reaches = (rule: Rule): boolean => totalsFor(model, given, rule, probabilities) !== undefined;
  // Doubles add whole numbers exactly, and every image that predicts a value has them.
  const widens = model.task === "regression" && given.arithmetic === "fixed" && !rules.every(reaches);
  const ensemble: Ensemble = widens ? { ...given, arithmetic: "f64" } : given;
  const totals = rules.map((rule, at) => {
    const found = totalsFor(model, ensemble, rule, probabilities);
    if (!found) throw refusal(at, "no totals of these trees give exactly that");
    return found;
  });
  const { combine, base } = ensemble;
  if (combine === "vote") {
    const vote = (rule: number): Leaf => ({ kind: "leaf", value: rules[rule].value });
    return { ...model, trees: model.trees.map((tree) => behindRules(rules, vote, tree)) };
  }
  const zeros = base.map(() => 0);
  const adding = (shares: readonly number[], output: number): Leaf => ({ kind: "leaf", value: shares[output], shares });
  const starts = (combine === "sum" ? [...base.keys()] : [0]).map((output) =>
    behindRules(rules, (rule) => adding(totals[rule], output), { nodes: [adding(base, output)], output }),
  );
  const trees = model.trees.map((tree) => behindRules(rules, () => adding(zeros, 0), tree));
  return { ...model, ensemble: { ...ensemble, base: zeros }, trees: [...starts, ...trees] };
}

/** The same answers from trees alone. */
export function rulesAsSplits({ rules, ...model }: Model, probabilities: boolean): Model {
  if (!rules) return model;
  if (model.ensemble) return ensembleWithRules(model, model.ensemble, rules, probabilities);
  const [linear] = linearLeaves(model);
  const leafOf = (rule: number): Leaf => {
    const { value } = rules[rule];
    const units = linear ? value * 2 ** linear.shift : 0;
    if (units === (units | 0)) return { kind: "leaf", value };
    const step = 2 ** -linear.shift;
    const nearest = Math.max(-MOST_WHOLE, Math.min(MOST_WHOLE, Math.round(units))) * step;
    throw refusal(
      rule,
      `its linear leaves count in steps of ${step}`,
      `The nearest answer that it holds is ${nearest}. `,
    );
  };
  return { ...model, trees: [behindRules(rules, leafOf, model.trees[0])] };
}
