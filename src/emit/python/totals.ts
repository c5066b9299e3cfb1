// An ensemble as Python: a function for each tree, the loop that adds them up, the decision and probabilities.

import type { Link } from "../../model/model.ts";
import { type Code, code, join } from "../code.ts";
import type { Contribution, EnsembleBody, Normalisation, Totals } from "../program/program.ts";
import type { Calling } from "./inputs.ts";
import { printTree } from "./routines.ts";
import type { Scope } from "./scope.ts";
import { define, longTuple, suite, tuple } from "./syntax.ts";

/** A single total is a variable, so that adding allocates no list. */
function totalAt({ base }: Totals, index: Code | number): Code {
  return base.length === 1 ? code`total` : code`totals[${index}]`;
}

function rounded(scope: Scope, { arithmetic }: Totals, value: Code): Code {
  return arithmetic === "f32" ? code`${scope.use("_float")}(${value})` : value;
}

function amountOf(scope: Scope, { arithmetic }: Totals): (value: number) => Code {
  return (value) => (arithmetic === "fixed" ? code`${value}` : scope.number(value));
}

function loop(scope: Scope, { totals, rows }: EnsembleBody, kind: Contribution["kind"], call: Code): Code {
  const add = (index: Code, amount: Code): Code => {
    const total = totalAt(totals, index);
    if (totals.arithmetic !== "f32") return code`${total} += ${amount}`;
    return code`${total} = ${rounded(scope, totals, code`${total} + ${amount}`)}`;
  };
  const { length } = totals.base;
  if (kind === "add") return suite(code`for ${length > 1 && "output, "}tree in _TREES`, [add(code`output`, call)]);
  if (kind === "vote") return suite(code`for tree in _TREES`, [code`${totalAt(totals, call)} += 1`]);
  const shares = scope.constant(code`_SHARES`, longTuple(rows.map(amountOf(scope, totals))));
  return suite(code`for tree in _TREES`, [
    code`start = ${call}`,
    suite(code`for label in range(${length})`, [add(code`label`, code`${shares}[start + label]`)]),
  ]);
}

/** Prints the trees to the scope, and returns the statement that adds them up for a row. */
export function printTrees(scope: Scope, calling: Calling, ensemble: EnsembleBody): Code {
  const { totals } = ensemble;
  const amount = amountOf(scope, totals);
  const several = totals.base.length > 1;
  const [listed, functions]: Code[][] = [[], []];
  let kind: Contribution["kind"] = "add";
  for (const tree of ensemble.trees()) {
    const name = scope.name(code`_tree${listed.length + 1}`);
    const { body, parts } = printTree(scope, calling, tree, name, amount);
    functions.push(define(name, calling.parameters, body), ...parts);
    listed.push(tree.kind === "add" && several ? tuple([code`${tree.total}`, name]) : name);
    kind = tree.kind;
  }
  const variable = several ? code`totals` : code`total`;
  const starts = join(totals.base.map(amount), ", ");
  const adder = calling.entry(code`_add_trees`, code`Adds up the trees for one row.`, [
    code`${variable} = ${several ? code`[${starts}]` : starts}`,
    loop(scope, ensemble, kind, code`tree(${join(calling.parameters, ", ")})`),
    code`return ${variable}`,
  ]);
  scope.internals.push(adder, join(functions, "\n\n\n"), code`_TREES = ${longTuple(listed)}`);
  return code`${variable} = _add_trees(${scope.row})`;
}

function scoreOf(scope: Scope, totals: Totals, total: Code): Code {
  const scaled = (value: Code, operator: "*" | "/", factor: number): Code =>
    factor === 1 ? value : rounded(scope, totals, code`${value} ${operator} ${scope.number(factor)}`);
  const score = scaled(scaled(total, "*", totals.multiplier), "/", totals.divisor);
  return totals.arithmetic === "fixed" && !totals.scaled ? code`float(${score})` : score;
}

/** Each link, of a variable named `score`. Softmax is still to be divided by its sum. */
const LINKS: Readonly<Record<Link, (scope: Scope) => Code>> = {
  identity: () => code`score`,
  sigmoid: ({ use }) => code`${use("_sigmoid")}(score)`,
  softmax: ({ use }) => code`${use("exp")}(score - highest)`,
  exp: ({ use }) => code`${use("exp")}(score)`,
  softplus: ({ use }) => code`max(score, 0) + ${use("log")}(1 + ${use("exp")}(-abs(score)))`,
  square: () => code`score * abs(score)`,
};

/** The statements from the totals to the prediction. */
export function decide(scope: Scope, totals: Totals): Code[] {
  const { decision, link } = totals;
  if (decision.kind === "value") {
    const score = scoreOf(scope, totals, code`total`);
    if (link === "identity") return [code`return ${score}`];
    return [code`score = ${score}`, code`return ${rounded(scope, totals, LINKS[link](scope))}`];
  }
  const { threshold, rivals, rescale } = decision;
  const answer = (label: number): Code => code`return ${scope.label(scope.model.labels[label])}`;
  const steps: Code[] = [];
  if (threshold) {
    const { total, bound, label } = threshold;
    const limit =
      typeof bound === "boolean" ? scope.number(bound ? -Infinity : Infinity) : amountOf(scope, totals)(bound);
    steps.push(suite(code`if ${totalAt(totals, total)} > ${limit}`, [answer(label)]));
  }
  if (rivals.length === 1) return [...steps, answer(rivals[0])];
  return [
    ...steps,
    ...(rescale ? [code`totals = [${scoreOf(scope, totals, code`total`)} for total in totals]`] : []),
    code`best = ${rivals[0]}`,
    suite(code`for label in ${tuple(rivals.slice(1).map((label) => code`${label}`))}`, [
      suite(code`if totals[label] > totals[best]`, [code`best = label`]),
    ]),
    code`return LABELS[best]`,
  ];
}

/** The statements from the totals to probabilities. */
export function normalise(scope: Scope, totals: Totals, normalisation: Normalisation): Code[] {
  if (normalisation === "certain") return [code`return (0.0, 1.0)`];
  const score = scoreOf(scope, totals, code`total`);
  const linked = LINKS[totals.link](scope);
  if (normalisation === "complement") {
    return [code`score = ${score}`, code`share = ${linked}`, code`return (1 - share, share)`];
  }
  const scores = code`scores = [${score}${totals.base.length > 1 && " for total in totals"}]`;
  if (normalisation === "each") {
    return [scores, code`return tuple(${totals.link !== "identity" && code`${linked} for score in `}scores)`];
  }
  return [
    scores,
    code`highest = max(scores)`,
    code`powers = [${linked} for score in scores]`,
    code`whole = sum(powers)`,
    code`return tuple(power / whole for power in powers)`,
  ];
}
