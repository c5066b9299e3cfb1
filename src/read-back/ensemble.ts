// An ensemble is read in two parts. The trees and what adds them up are read as code. The few lines that turn totals
// into an answer are searched for their numbers, then generated again from those and compared.

import type { ts as Syntax } from "ts-morph";
import { type Code, trusted } from "../emit/code.ts";
import { openScope, type Scope } from "../emit/js/scope.ts";
import { addRowBody, ensembleBody } from "../emit/js/totals.ts";
import { TYPES } from "../emit/program/scalars.ts";
import { lowerTotals } from "../emit/program/totals.ts";
import type { Ensemble, Leaf, Link, Model, Tree } from "../model/model.ts";
import type { Module } from "./conditions.ts";
import { storedAt } from "./formulas.ts";
import type { Routine } from "./outline.ts";
import { rounderName } from "./readers.ts";
import { binary, call, departure, keyIn, misread, nameOf, numberIn, tokensOf, ts } from "./syntax.ts";
import { calledBy, claim, type LeafReader, numberLeaves, readTree } from "./trees.ts";

type Facts = Pick<Model, "task" | "target" | "labels">;

/** What has been found of the adding. */
interface Sums {
  /** The name of the array of totals. */
  readonly totals: string;
  /** The name of the function that rounds to a float. */
  readonly rounder: string;
  /** For generating code again, with those two names. */
  readonly scope: Scope;
  readonly base: number[];
  readonly trees: Tree[];
  combine?: Ensemble["combine"];
  arithmetic?: Ensemble["arithmetic"];
}

/** The statements of a function that only calls and assigns, with those of such functions that it calls in turn. */
function stepsOf(module: Module, { parameter, body }: Routine, nested = false): [Syntax.Expression, string][] {
  return body.statements.flatMap((statement) => {
    if (!ts.isExpressionStatement(statement)) throw misread(statement, "a tree to be added");
    const [name, routine] = (!nested && calledBy(module, statement.expression, parameter)) || [];
    if (!name || !routine || !/addTrees\d+(_\d+)?$/.test(name)) return [[statement.expression, parameter]];
    claim(module, name, statement);
    return stepsOf(module, routine, true);
  });
}

function totalIn(sums: Sums, node: Syntax.Node): number | undefined {
  const index = keyIn(node, sums.totals);
  return typeof index === "number" && index in sums.base ? index : undefined;
}

/** `totals[index] += amount`, or the same rounded to a float. */
function additionIn(sums: Sums, node: Syntax.Node): { index: number; amount: Syntax.Node } {
  const { left, operator, right } = binary(node) ?? {};
  const index = left && totalIn(sums, left);
  const rounding = operator === "=" && right ? call(right) : undefined;
  const sum = rounding?.name === sums.rounder ? binary(rounding.argument) : undefined;
  const amount = operator === "+=" ? right : sum?.operator === "+" && totalIn(sums, sum.left) === index && sum.right;
  if (index === undefined || !amount) throw misread(node, "an addition to a total");
  sums.arithmetic ??= sum ? "f32" : "f64";
  if (sums.arithmetic !== (sum ? "f32" : "f64")) throw misread(node, "every addition to be rounded alike");
  return { index, amount };
}

/** Leaves that point into the list which `adder` adds from. */
function shareLeaves({ outline }: Module, sums: Sums, adder: Routine): LeafReader {
  const { base, totals, scope } = sums;
  const names = tokensOf(adder.body.statements).flatMap(({ node }) => nameOf(node) ?? []);
  const name = names.find((each) => each !== totals && outline.lists.has(each)) ?? "shares";
  const arithmetic = names.includes(sums.rounder) ? "f32" : "f64";
  const place =
    adder.parameter === "start"
      ? departure(adder.body, addRowBody(scope, { arithmetic, base }, trusted(name)))
      : adder.body;
  sums.arithmetic ??= arithmetic;
  if (place || arithmetic !== sums.arithmetic) throw misread(place ?? adder.body, "the function as it was generated");
  const read = (result: Syntax.Node): Leaf | undefined => {
    const start = numberIn(result) ?? Number.NaN;
    const shares = base.map((_, label) => outline.lists.get(name)?.[start + label] as number);
    if (!shares.every((share) => typeof share === "number" && share >= 0)) return undefined;
    return { kind: "leaf", value: shares.indexOf(Math.max(...shares)), shares };
  };
  return { expected: "the start of a row of shares", read };
}

/** How a step adds its tree: `addShares(tree(input))`, `totals[tree(input)] += 1` or `totals[0] += tree(input)`. */
function useIn(module: Module, sums: Sums, step: Syntax.Node): [Ensemble["combine"], Syntax.Node, LeafReader, number] {
  const called = call(step);
  const adder = called && module.outline.routines.get(called.name);
  if (adder) return ["shares", called.argument, shareLeaves(module, sums, adder), 0];
  const { left, operator, right } = binary(step) ?? {};
  const indexed = left && ts.isElementAccessExpression(left) && nameOf(left.expression) === sums.totals;
  if (indexed && call(left.argumentExpression) && operator === "+=" && right && numberIn(right) === 1) {
    return ["vote", left.argumentExpression, numberLeaves("a label's place", (value) => value in sums.base), 0];
  }
  const { index, amount } = additionIn(sums, step);
  const leaves =
    sums.arithmetic === "f32"
      ? numberLeaves("a number that a 32-bit float holds exactly", (value) => value === Math.fround(value))
      : numberLeaves("a number", Number.isFinite);
  return ["sum", amount, leaves, index];
}

function readSums(module: Module, adder: Routine, facts: Facts): Sums {
  const { dialect, lists } = module.outline;
  const stored = storedAt(module, adder.body.statements[0], adder.parameter);
  const steps = stepsOf(module, adder).slice(stored ? 1 : 0);
  const first = steps[0] && binary(steps[0][0])?.left;
  const totals = (first && ts.isElementAccessExpression(first) && nameOf(first.expression)) || "";
  const count = lists.get(totals)?.length ?? 0;
  if (count === 0 || steps.length <= count) throw misread(adder.body, "totals to be set and trees to be added");
  const rounder = rounderName(module.outline);
  const base = steps.slice(0, count).map(([step], index) => {
    const parts = binary(step);
    const start = parts?.operator === "=" && keyIn(parts.left, totals) === index ? numberIn(parts.right) : undefined;
    if (start === undefined) throw misread(step, "each total to be set in turn");
    return start;
  });

  const once = (wanted: Code): Code => trusted(wanted === "totals" ? totals : rounder);
  const scope = {
    ...openScope({ ...facts, inputs: [], features: [], trees: [] }, { name: "", input: "object" }, dialect),
    once,
  };
  const sums: Sums = { totals, rounder, scope, base, trees: [] };
  for (const [step, parameter] of steps.slice(count)) {
    const [combine, use, leaves, output] = useIn(module, sums, step);
    const called = calledBy(module, use, parameter);
    sums.combine ??= combine;
    if (!called || combine !== sums.combine) throw misread(step, "a tree to be added as the others are");
    claim(module, called[0], step);
    sums.trees.push(readTree(module, called[1], leaves, output, stored));
  }
  return sums;
}

/** The ensembles that `routines` could be the code of, given the first number after each operator. */
function* candidates(sums: Sums, routines: readonly Routine[], classifies: boolean): Generator<Ensemble> {
  const parts = tokensOf(routines.flatMap(({ body, guard }) => body.statements.slice(guard ? 1 : 0))).flatMap(
    ({ node }) => (numberIn(node) === undefined ? (binary(node) ?? []) : []),
  );
  const [times, over, above] = ["*", "/", ">"].map((wanted) =>
    parts.find(({ operator, right }) => operator === wanted && numberIn(right) !== undefined),
  );
  const [multiplier, divisor] = [times, over].map((part) => (part && numberIn(part.right)) ?? 1);
  const { base, combine = "sum" } = sums;
  const label = base.length === 1 ? 1 : above && totalIn(sums, above.left);
  const threshold = above && label !== undefined && { threshold: { label, above: numberIn(above.right) as number } };
  // Without probabilities nothing shows a classifier's link, so the likeliest is first.
  const likeliest = classifies && combine === "sum" ? (base.length === 1 ? "sigmoid" : "softmax") : "identity";
  for (const link of new Set<Link>([likeliest, "identity", "sigmoid", "softmax", "exp", "softplus", "square"])) {
    for (const arithmetic of sums.arithmetic ? [sums.arithmetic] : (["f64", "f32"] as const)) {
      yield { combine, arithmetic, base, multiplier, divisor, link, ...threshold };
    }
  }
}

/** `body` with its softmax as version 0.1.0 wrote it: one call of `Math.max`, and a sum with no initial value. */
function withReleasedSoftmax(body: string, dialect: Scope["dialect"]): string {
  const maximum = dialect === "module" ? "Math.max(...scores);" : "Math.max.apply(null, scores);";
  return body.replace(/scores\.reduce.*/, maximum).replace(/(powers\.reduce.*), 0\);/, "$1);");
}

/** The trees and the ensemble, or undefined when `predict` does not start by adding up trees. */
export function readEnsemble(
  module: Module,
  predict: Routine,
  probabilities: Routine | undefined,
  facts: Facts,
): Pick<Model, "trees" | "ensemble"> | undefined {
  if (predict.afterRules) return undefined;
  const opening = predict.body.statements[predict.guard ? 1 : 0];
  const adder = opening && ts.isExpressionStatement(opening) && calledBy(module, opening.expression, predict.parameter);
  if (!adder || storedAt(module, opening, predict.parameter)) return undefined;
  const sums = readSums(module, adder[1], facts);
  const routines = probabilities ? [predict, probabilities] : [predict];

  let furthest: Syntax.Node = opening;
  for (const ensemble of candidates(sums, routines, facts.task === "classification")) {
    const totals = lowerTotals(facts.labels.length, ensemble, TYPES.f64, true);
    const [place] = routines.flatMap(({ parameter: name, body, guard = "" }) => {
      const named = { ...sums.scope, parameter: { name: trusted(name) } };
      const normalisation = body === predict.body ? undefined : totals.normalisation;
      const expected = guard + ensembleBody(named, totals, trusted(adder[0]), normalisation);
      const place = departure(body, expected);
      return place && departure(body, withReleasedSoftmax(expected, module.outline.dialect)) ? place : [];
    });
    if (!place) return { trees: sums.trees, ensemble };
    if (place.pos > furthest.pos) furthest = place;
  }
  throw misread(furthest, "the arithmetic as it was generated");
}
