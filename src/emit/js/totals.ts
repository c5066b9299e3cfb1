// An ensemble as JavaScript: a function for each tree, the totals that they add to, the decision and probabilities.

import type { Link } from "../../model/model.ts";
import { type Code, code, join } from "../code.ts";
import type { Contribution, EnsembleBody, Normalisation, Totals } from "../program/program.ts";
import { computeAll } from "./formulas.ts";
import { fround } from "./helpers.ts";
import { listLiteral, numberLiteral, valueLiteral } from "./literals.ts";
import { printTree } from "./routines.ts";
import { bodyOf, type FunctionDeclaration, type Scope } from "./scope.ts";
import { typedArrayFor } from "./typed-arrays.ts";

/** More calls than this in one function, and V8 would not optimise it. */
const MOST_CALLS = 500;

type Sums = Pick<Totals, "arithmetic" | "base">;

function rounded(scope: Scope, { arithmetic }: Sums, value: Code): Code {
  return arithmetic === "f32" ? code`${fround(scope)}(${value})` : value;
}

function totalsName(scope: Scope, { base }: Sums): Code {
  return scope.once(code`totals`, (name) => {
    const items = base.map(() => code`0`);
    return {
      name,
      doc: code`Every call reuses these, so that predicting allocates nothing.`,
      type: code`[${join(
        base.map(() => code`number`),
        ", ",
      )}]`,
      value: code`[${join(items, ", ")}]`,
      items,
    };
  });
}

function addition(scope: Scope, sums: Sums, index: number, amount: Code): Code {
  const total = code`${totalsName(scope, sums)}[${index}]`;
  if (sums.arithmetic !== "f32") return code`${total} += ${amount};`;
  return code`${total} = ${rounded(scope, sums, code`${total} + ${amount}`)};`;
}

/** The body of the function that adds the row of `list` that begins at `start`. */
export function addRowBody(scope: Scope, sums: Sums, list: Code): Code {
  const item = (label: number): Code => code`${list}[start${label > 0 && code` + ${label}`}]`;
  // The row is always there, which a strict type check cannot know.
  const known = (value: Code): Code => (scope.dialect === "module" ? code`(${value} ?? 0)` : value);
  return bodyOf(sums.base.map((_, label) => addition(scope, sums, label, known(item(label)))));
}

/** Declares the list of the leaves' probabilities, and the function that adds one row of it. */
function rowAdder(scope: Scope, { totals, rows }: EnsembleBody): Code {
  const width = totals.base.length;
  const list = scope.once(code`shares`, (name) => {
    const items = Array.from({ length: rows.length / width }, (_, row) =>
      join(
        rows.slice(row * width, (row + 1) * width).map((each) => numberLiteral(each, scope.dialect)),
        ", ",
      ),
    );
    const doc = code`Rows of one share for each label. A tree returns the place where its leaf's row starts.`;
    return {
      name,
      doc,
      type: code`readonly number[]`,
      maker: typedArrayFor(scope, rows),
      value: listLiteral(items),
      items,
    };
  });
  return scope.once(code`addShares`, (name) => ({
    name,
    parameters: [{ name: code`start`, type: code`number` }],
    returns: code`void`,
    body: addRowBody(scope, totals, list),
  }));
}

function contributionCode(scope: Scope, ensemble: EnsembleBody, tree: Contribution, call: Code): Code {
  if (tree.kind === "add") return addition(scope, ensemble.totals, tree.total, call);
  if (tree.kind === "vote") return code`${totalsName(scope, ensemble.totals)}[${call}] += 1;`;
  return code`${rowAdder(scope, ensemble)}(${call});`;
}

/** The statements that leave every total ready. The trees that they call go to the scope. */
function summation(scope: Scope, ensemble: EnsembleBody): Code[] {
  const totals = totalsName(scope, ensemble.totals);
  if (ensemble.rows.length > 0) rowAdder(scope, ensemble);
  const calls: Code[] = [];
  for (const tree of ensemble.trees()) {
    const stem = code`tree${calls.length + 1}`;
    const at = scope.internals.length;
    const root = printTree(scope, tree, scope.name(stem), [], stem);
    scope.internals.splice(at, 0, root);
    calls.push(contributionCode(scope, ensemble, tree, code`${root.name}(${scope.parameter.name})`));
  }
  const starts = ensemble.totals.base.map(
    (base, at) => code`${totals}[${at}] = ${numberLiteral(base, scope.dialect)};`,
  );
  return [...starts, ...calls];
}

/** Prints the trees to the scope, and returns the name of the function that adds them up. */
export function printTrees(scope: Scope, ensemble: EnsembleBody): Code {
  const { parameter, internals } = scope;
  const parameters = [parameter];
  const name = scope.name(code`addTrees`);
  totalsName(scope, ensemble.totals);
  const at = internals.length;
  const steps = summation(scope, ensemble);
  const returns = code`void`;
  const groups: FunctionDeclaration[] = [];
  for (let first = 0; steps.length > MOST_CALLS && first < steps.length; first += MOST_CALLS) {
    const body = bodyOf(steps.slice(first, first + MOST_CALLS));
    groups.push({ name: scope.name(code`addTrees${groups.length + 1}`), parameters, returns, body });
  }
  const adding = groups.length > 0 ? groups.map((group) => code`${group.name}(${parameter.name});`) : steps;
  const body = bodyOf([...computeAll(scope), ...adding]);
  internals.splice(at, 0, { name, parameters, returns, body }, ...groups);
  return name;
}

/** Per total, the expression for its score. */
function scoresOf(scope: Scope, totals: Totals): Code[] {
  const scaled = (value: Code, operator: "*" | "/", factor: number): Code =>
    factor === 1 ? value : rounded(scope, totals, code`${value} ${operator} ${numberLiteral(factor, scope.dialect)}`);
  return totals.base.map((_, index) =>
    scaled(scaled(code`${totalsName(scope, totals)}[${index}]`, "*", totals.multiplier), "/", totals.divisor),
  );
}

/** Each link, of a variable named `score`. Softmax is still to be divided by its sum. */
const LINKS: Readonly<Record<Link, Code>> = {
  identity: code`score`,
  sigmoid: code`1 / (1 + Math.exp(-score))`,
  softmax: code`Math.exp(score - highest)`,
  exp: code`Math.exp(score)`,
  softplus: code`Math.max(score, 0) + Math.log(1 + Math.exp(-Math.abs(score)))`,
  square: code`score * Math.abs(score)`,
};

/** DeviceScript's `Math.max` ignores a third argument. Taking halves keeps the nesting within small engines' limits. */
function maximum(values: readonly Code[]): Code {
  if (values.length === 1) return values[0];
  const half = Math.ceil(values.length / 2);
  return code`Math.max(${maximum(values.slice(0, half))}, ${maximum(values.slice(half))})`;
}

function decide(scope: Scope, totals: Totals): Code[] {
  const { model, dialect } = scope;
  const { decision, link } = totals;
  const constant = dialect === "module" ? "const" : "var";
  if (decision.kind === "value") {
    const [score] = scoresOf(scope, totals);
    if (link === "identity") return [code`return ${score};`];
    return [code`${constant} score = ${score};`, code`return ${rounded(scope, totals, LINKS[link])};`];
  }
  const { threshold, rivals } = decision;
  const labels = model.labels.map((label) => valueLiteral(label, dialect));
  const steps: Code[] = [];
  if (threshold) {
    const { total, bound, label } = threshold;
    const over =
      typeof bound === "boolean"
        ? code`${bound ? "true" : "false"}`
        : code`${totalsName(scope, totals)}[${total}] > ${numberLiteral(bound, dialect)}`;
    steps.push(code`if (${over}) return ${labels[label]};`);
  }
  const last = code`return ${labels[rivals[rivals.length - 1]]};`;
  if (rivals.length === 1) return [...steps, last];
  const scores = scoresOf(scope, totals);
  return [
    ...steps,
    code`${constant} highest = ${maximum(rivals.map((label) => scores[label]))};`,
    ...rivals.slice(0, -1).map((label) => code`if (${scores[label]} === highest) return ${labels[label]};`),
    last,
  ];
}

function normalise(scope: Scope, totals: Totals, normalisation: Normalisation): Code[] {
  const { link } = totals;
  const modern = scope.dialect === "module";
  const constant = modern ? "const" : "var";
  const lambda = (parameters: Code, result: Code): Code =>
    modern ? code`(${parameters}) => ${result}` : code`function (${parameters}) { return ${result}; }`;
  const scores = scoresOf(scope, totals);
  if (normalisation === "complement" || normalisation === "certain") {
    const share = normalisation === "certain" ? 1 : LINKS[link];
    return [
      code`${constant} score = ${scores[0]};`,
      code`${constant} share = ${share};`,
      code`return [1 - share, share];`,
    ];
  }
  const list = code`[${join(scores, ", ")}]`;
  const each = link !== "identity" && code`.map(${lambda(code`score`, LINKS[link])})`;
  if (normalisation === "each") return [code`return ${list}${each};`];
  // DeviceScript's `reduce` needs its initial value.
  return [
    code`${constant} scores = ${list};`,
    code`${constant} highest = scores.reduce(${lambda(code`a, b`, code`Math.max(a, b)`)}, -Infinity);`,
    code`${constant} powers = scores${each};`,
    code`${constant} sum = powers.reduce(${lambda(code`a, b`, code`a + b`)}, 0);`,
    code`return powers.map(${lambda(code`power`, code`power / sum`)});`,
  ];
}

/** The body of `predict`, or with a `normalisation` of `probabilities`, given the function that adds up the trees. */
export function ensembleBody(scope: Scope, totals: Totals, adder: Code, normalisation?: Normalisation): Code {
  const steps = normalisation ? normalise(scope, totals, normalisation) : decide(scope, totals);
  return bodyOf([code`${adder}(${scope.parameter.name});`, ...steps]);
}
