// An ensemble as one function a tree, and the arithmetic of model/evaluate.ts step for step.

import type { Ensemble, Link } from "../../model/model.ts";
import { numberLiteral, valueLiteral } from "./literals.ts";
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

/** The steps that leave every total ready, with the trees that they call going to the scope. */
function totalSteps(scope: Scope, ensemble: Ensemble): string[] {
  const { model, dialect } = scope;
  const totals = totalsOf(scope, ensemble);
  const add = (index: number, amount: string): string =>
    ensemble.arithmetic === "f32"
      ? `${totals}[${index}] = ${rounded(scope, ensemble, `${totals}[${index}] + ${amount}`)}`
      : `${totals}[${index}] += ${amount}`;
  const leaves: Leaves =
    ensemble.combine === "shares"
      ? {
          returns: "void",
          code: ({ shares = [] }) =>
            shares.flatMap((share, label) => (share === 0 ? [] : add(label, numberLiteral(share, dialect)))),
        }
      : {
          returns: ensemble.combine === "vote" ? [...model.labels.keys()].join(" | ") : "number",
          code: ({ value }) => [numberLiteral(value, dialect)],
        };
  const calls = model.trees.map((tree, index) => {
    const stem = `tree${index + 1}`;
    const at = scope.internals.length;
    const routine = writeTree(scope, tree, leaves, scope.name(stem), stem);
    scope.internals.splice(at, 0, routine);
    const call = `${routine.name}(${scope.parameter.name})`;
    return { shares: `${call};`, vote: `${totals}[${call}] += 1;`, sum: `${add(tree.output, call)};` }[
      ensemble.combine
    ];
  });
  return [...ensemble.base.map((base, index) => `${totals}[${index}] = ${numberLiteral(base, dialect)};`), ...calls];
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
