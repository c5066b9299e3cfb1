// An ensemble as one function a tree, and the arithmetic of model/evaluate.ts step for step.

import type { Ensemble, Leaf, Link, Tree } from "../../model/model.ts";
import { leavesOf } from "../../model/tree.ts";
import { listLiteral, numberLiteral, valueLiteral } from "./literals.ts";
import { bodyOf, type Routine, type Scope } from "./scope.ts";
import { type Leaves, writeTree } from "./trees.ts";

/** More calls than this in one function, and V8 would not optimise it. */
const MOST_CALLS = 500;

/** ES5 has no `Math.fround`. Veltkamp's splitting keeps 24 bits, with ties to even; the ends of the range differ. */
export function floatRounder({ dialect }: Pick<Scope, "dialect">, name: string): Routine {
  const [leastNormal, subnormalShift, overflow] = [
    1.1754943508222875e-38, 9.466330862652142e-30, 3.4028235677973366e38,
  ].map((value) => numberLiteral(value, dialect));
  return {
    name,
    doc: "The nearest 32-bit float.",
    parameter: { name: "x", type: "number" },
    returns: "number",
    body: bodyOf([
      `if (Math.abs(x) < ${leastNormal}) return x + ${subnormalShift} - ${subnormalShift};`,
      `if (Math.abs(x) >= ${overflow}) return x * Infinity;`,
      "return x * 536870913 - (x * 536870913 - x);",
    ]),
  };
}

function rounded(scope: Scope, { arithmetic }: Ensemble, code: string): string {
  if (arithmetic !== "f32") return code;
  return `${scope.dialect === "module" ? "Math.fround" : scope.once("fround", (name) => floatRounder(scope, name))}(${code})`;
}

function totalsOf(scope: Scope, { base }: Ensemble): string {
  return scope.once("totals", (name) => ({
    name,
    doc: "Every call reuses these, so that predicting allocates nothing.",
    type: `[${base.map(() => "number").join(", ")}]`,
    value: `[${base.map(() => 0).join(", ")}]`,
  }));
}

function addition(scope: Scope, ensemble: Ensemble, index: number, amount: string): string {
  const total = `${totalsOf(scope, ensemble)}[${index}]`;
  if (ensemble.arithmetic !== "f32") return `${total} += ${amount};`;
  return `${total} = ${rounded(scope, ensemble, `${total} + ${amount}`)};`;
}

/** The body of the function that adds the row of `list` that begins at `start`. */
export function sharesBody(scope: Scope, ensemble: Ensemble, list: string): string {
  const share = (label: number): string => `${list}[start${label > 0 ? ` + ${label}` : ""}]`;
  // The row is always there, which a strict type check cannot know.
  const known = (code: string): string => (scope.dialect === "module" ? `(${code} ?? 0)` : code);
  return bodyOf(ensemble.base.map((_, label) => addition(scope, ensemble, label, known(share(label)))));
}

/** What a tree returns, and the statement that adds it. */
interface Contribution extends Leaves {
  add(call: string, tree: Tree): string;
}

/** Leaves point into one list. Were each to add its own shares, V8 would take five times as long to warm up. */
function shareRows(scope: Scope, ensemble: Ensemble): Contribution {
  const starts = new Map<string, number>();
  const startOf = new Map<Leaf, number>();
  for (const leaf of scope.model.trees.flatMap(leavesOf)) {
    const row = (leaf.shares ?? []).map((share) => numberLiteral(share, scope.dialect)).join(", ");
    if (!starts.has(row)) starts.set(row, starts.size * ensemble.base.length);
    startOf.set(leaf, starts.get(row) as number);
  }
  const doc = "Rows of one share for each label. A tree returns the place where its leaf's row starts.";
  const list = scope.once("shares", (name) => ({
    name,
    doc,
    type: "readonly number[]",
    value: listLiteral([...starts.keys()]),
  }));
  const adder = scope.once("addShares", (name) => ({
    name,
    parameter: { name: "start", type: "number" },
    returns: "void",
    body: sharesBody(scope, ensemble, list),
  }));
  return { returns: "number", code: (leaf) => String(startOf.get(leaf)), add: (call) => `${adder}(${call});` };
}

function contributionOf(scope: Scope, ensemble: Ensemble): Contribution {
  if (ensemble.combine === "shares") return shareRows(scope, ensemble);
  const code = ({ value }: Leaf): string => numberLiteral(value, scope.dialect);
  if (ensemble.combine === "sum") {
    return { returns: "number", code, add: (call, { output }) => addition(scope, ensemble, output, call) };
  }
  const returns = [...ensemble.base.keys()].join(" | ");
  return { returns, code, add: (call) => `${totalsOf(scope, ensemble)}[${call}] += 1;` };
}

/** The steps that leave every total ready, with the trees that they call going to the scope. */
function totalSteps(scope: Scope, ensemble: Ensemble): string[] {
  const contribution = contributionOf(scope, ensemble);
  const calls = scope.model.trees.map((tree, index) => {
    const stem = `tree${index + 1}`;
    const at = scope.internals.length;
    const routine = writeTree(scope, tree, contribution, scope.name(stem), stem);
    scope.internals.splice(at, 0, routine);
    return contribution.add(`${routine.name}(${scope.parameter.name})`, tree);
  });
  const totals = totalsOf(scope, ensemble);
  return [
    ...ensemble.base.map((base, index) => `${totals}[${index}] = ${numberLiteral(base, scope.dialect)};`),
    ...calls,
  ];
}

/** Writes the trees to the scope, and returns the name of the function that adds them up. */
export function writeTrees(scope: Scope, ensemble: Ensemble): string {
  const { parameter, internals } = scope;
  const name = scope.name("addTrees");
  totalsOf(scope, ensemble);
  const at = internals.length;
  const steps = totalSteps(scope, ensemble);
  const groups: Routine[] = [];
  for (let first = 0; steps.length > MOST_CALLS && first < steps.length; first += MOST_CALLS) {
    const body = bodyOf(steps.slice(first, first + MOST_CALLS));
    groups.push({ name: scope.name(`addTrees${groups.length + 1}`), parameter, returns: "void", body });
  }
  const body = bodyOf(groups.length > 0 ? groups.map((group) => `${group.name}(${parameter.name});`) : steps);
  internals.splice(at, 0, { name, parameter, returns: "void", body }, ...groups);
  return name;
}

/** Per total, the expression for its score. */
function scoresOf(scope: Scope, ensemble: Ensemble): string[] {
  const scaled = (code: string, operator: string, factor: number): string =>
    factor === 1 ? code : rounded(scope, ensemble, `${code} ${operator} ${numberLiteral(factor, scope.dialect)}`);
  return ensemble.base.map((_, index) =>
    scaled(scaled(`${totalsOf(scope, ensemble)}[${index}]`, "*", ensemble.multiplier), "/", ensemble.divisor),
  );
}

/** Each link, of a variable named `score`. Softmax is still to be divided by its sum. */
const LINKS: Readonly<Record<Link, string>> = {
  identity: "score",
  sigmoid: "1 / (1 + Math.exp(-score))",
  softmax: "Math.exp(score - highest)",
  exp: "Math.exp(score)",
  softplus: "Math.max(score, 0) + Math.log(1 + Math.exp(-Math.abs(score)))",
  square: "score * Math.abs(score)",
};

function answerSteps(scope: Scope, ensemble: Ensemble): string[] {
  const { model, dialect } = scope;
  const { threshold, link } = ensemble;
  const constant = dialect === "module" ? "const" : "var";
  if (model.task === "regression") {
    const [score] = scoresOf(scope, ensemble);
    if (link === "identity") return [`return ${score};`];
    return [`${constant} score = ${score};`, `return ${rounded(scope, ensemble, LINKS[link])};`];
  }
  const labels = model.labels.map((label) => valueLiteral(label, dialect));
  const steps: string[] = [];
  if (threshold) {
    const total = `${totalsOf(scope, ensemble)}[${ensemble.base.length === 1 ? 0 : threshold.label}]`;
    steps.push(`if (${total} > ${numberLiteral(threshold.above, dialect)}) return ${labels[threshold.label]};`);
  }
  const rivals = [...labels.keys()].filter((label) => label !== threshold?.label);
  const last = labels[rivals.pop() as number];
  if (rivals.length === 0) return [...steps, `return ${last};`];
  const scores = scoresOf(scope, ensemble);
  return [
    ...steps,
    `${constant} highest = Math.max(${scores.filter((_, label) => label !== threshold?.label).join(", ")});`,
    ...rivals.map((label) => `if (${scores[label]} === highest) return ${labels[label]};`),
    `return ${last};`,
  ];
}

function probabilitySteps(scope: Scope, ensemble: Ensemble): string[] {
  const { link, base } = ensemble;
  const modern = scope.dialect === "module";
  const constant = modern ? "const" : "var";
  const lambda = (parameters: string, result: string): string =>
    modern ? `(${parameters}) => ${result}` : `function (${parameters}) { return ${result}; }`;
  const scores = scoresOf(scope, ensemble);
  if (base.length < scope.model.labels.length) {
    const share = link === "softmax" ? "1" : LINKS[link];
    return [`${constant} score = ${scores[0]};`, `${constant} share = ${share};`, "return [1 - share, share];"];
  }
  const list = `[${scores.join(", ")}]`;
  if (link === "identity") return [`return ${list};`];
  const each = `.map(${lambda("score", LINKS[link])})`;
  if (link !== "softmax") return [`return ${list}${each};`];
  return [
    `${constant} scores = ${list};`,
    `${constant} highest = ${modern ? "Math.max(...scores)" : "Math.max.apply(null, scores)"};`,
    `${constant} powers = scores${each};`,
    `${constant} sum = powers.reduce(${lambda("a, b", "a + b")});`,
    `return powers.map(${lambda("power", "power / sum")});`,
  ];
}

/** The body of `predict` or of `probabilities`, given the function that adds up the trees. */
export function ensembleBody(scope: Scope, ensemble: Ensemble, adder: string, probabilities: boolean): string {
  const steps = (probabilities ? probabilitySteps : answerSteps)(scope, ensemble);
  return bodyOf([`${adder}(${scope.parameter.name});`, ...steps]);
}
