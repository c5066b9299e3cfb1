// Routines as JavaScript functions of nested ifs, in any dialect.

import { isSum } from "../../model/sums.ts";
import { type Code, code, join } from "../code.ts";
import { partName } from "../part-names.ts";
import type { Condition, Expression, Routine, RuleBranch, Statement, TreeRoutines } from "../program/program.ts";
import { ruleReads } from "../program/rules.ts";
import { conjunctionCode, printCondition } from "./conditions.ts";
import { computeAll, featureDeclaration, formulaSteps, storedFeature } from "./formulas.ts";
import { readInput } from "./inputs.ts";
import { numberLiteral, valueLiteral } from "./literals.ts";
import { bodyOf, type FunctionDeclaration, hoistVariables, type Scope, unused } from "./scope.ts";
import { needsTrampoline, trampoline } from "./stack.ts";
import { linearCode, quantisedDeclaration, ruleComment, sumCode } from "./sums.ts";

/** With more columns than this, reading them all before the first test starts to cost time. */
const MOST_READ_AHEAD = 8;

/** One function in the printing. */
interface Body {
  readonly scope: Scope;
  readonly labels: readonly Code[];
  /** The code so far. Joined once, it takes far less memory than a string that is added to. */
  readonly pieces: Code[];
  /** The features that were read or computed before the first test. */
  readonly readAhead: readonly number[];
  /** The variables that expressions have assigned to. */
  readonly assigned: Set<Code>;
  /** The declarations of quantised columns, where the function is one expression and so they come first. */
  readonly hoisted: Set<Code>;
  call(routine: Routine): Code;
}

function expressionCode({ scope, labels, call }: Body, expression: Expression): Code {
  const { dialect } = scope;
  switch (expression.kind) {
    case "linear":
      return linearCode(scope, expression);
    case "label":
      return labels[expression.label];
    case "number":
      return numberLiteral(expression.value, dialect);
    case "vote":
      return code`${expression.label}`;
    case "row":
      return code`${expression.start}`;
    case "probabilities":
      return code`[${join(
        expression.values.map((each) => numberLiteral(each, dialect)),
        ", ",
      )}]`;
    case "call":
      return call(expression.routine);
  }
}

/** A module leaves repeated reads to the compiler. Small engines only interpret, so ES5 reads once, when needed. */
function conditionCode({ scope, readAhead, pieces, assigned }: Body, condition: Condition, margin: Code): Code {
  const { feature, use } = condition;
  const { repeats, print } = printCondition(scope, condition);
  const variable = scope.variables[feature];
  if (readAhead.includes(feature)) return print(variable, variable);
  if (scope.computed.includes(feature)) return print(storedFeature(scope, feature), variable);
  if (scope.dialect === "module") return print(readInput(scope, feature, true), variable);
  if (use === "later") return print(variable, variable);
  const value = readInput(scope, feature);
  if (use === "only" && !repeats) return print(value, variable);
  assigned.add(variable);
  if (scope.dialect === "es5-size") return print(code`(${variable} = ${value})`, variable);
  pieces.push(code`${margin}var ${variable} = ${value};\n`);
  return print(variable, variable);
}

function operandCode({ scope, readAhead }: Body, feature: number): Code {
  if (readAhead.includes(feature)) return scope.variables[feature];
  return scope.computed.includes(feature) ? storedFeature(scope, feature) : readInput(scope, feature);
}

/** It recurses only as deep as one routine nests. The fewest bytes take one expression; otherwise it prints statements. */
function printStatements(body: Body, statements: readonly Statement[], margin: Code): void {
  const { pieces, scope } = body;
  const small = scope.dialect === "es5-size";
  for (const statement of statements) {
    if (statement.kind === "quantise") {
      const declaration = quantisedDeclaration(scope, statement.column, operandCode(body, statement.column.feature));
      if (small) body.hoisted.add(declaration);
      else pieces.push(code`${margin}${declaration}\n`);
    } else if (statement.kind === "if") {
      const asked = statement.condition;
      if (asked.kind === "sum") pieces.push(ruleComment(scope, asked, margin));
      const condition = asked.kind === "sum" ? sumCode(scope, asked) : conditionCode(body, asked, margin);
      pieces.push(small ? code`${condition}?` : code`${margin}if (${condition}) {\n`);
      printStatements(body, statement.body, code`${margin}  `);
      pieces.push(small ? code`:` : code`${margin}}\n`);
    } else if (statement.kind === "return" && statement.value) {
      if (statement.value.kind === "linear") pieces.push(ruleComment(scope, statement.value, margin));
      const value = expressionCode(body, statement.value);
      pieces.push(small ? value : code`${margin}return ${value};\n`);
    }
  }
}

/** TypeScript would narrow a boolean's variable past a rule, and then refuse a later test of it. */
function readsInPlace({ model, dialect }: Scope, feature: number): boolean {
  return dialect === "module" && model.inputs[feature]?.kind === "boolean";
}

function rulesCode(body: Body, rules: readonly RuleBranch[], { returns }: Routine): Code {
  const { scope } = body;
  const readingOf = (feature: number): Code =>
    readsInPlace(scope, feature) ? readInput(scope, feature) : operandCode(body, feature);
  const branches = rules.map((rule) => {
    const condition = conjunctionCode(scope, rule.clauses, readingOf);
    const value = expressionCode(body, returns === "probabilities" ? rule.probabilities : rule.prediction);
    const note = scope.dialect !== "es5-size" && code`  /* Rule ${rule.number} */\n`;
    return code`${note}  if (${condition}) return ${value};\n`;
  });
  return join(branches, "");
}

/** A function that is `alone` computes the features that it tests. Otherwise the `first` of several computes them for all. */
type Role = "alone" | "first" | "other";

function printBody(
  scope: Scope,
  routine: Routine,
  rules: readonly RuleBranch[],
  role: Role,
  labels: readonly Code[],
  call: Body["call"],
): Code {
  const { model, dialect, computed } = scope;
  const all = !model.ensemble && model.features.filter((each) => !isSum(each)).length <= MOST_READ_AHEAD;
  const inputs = [...(dialect === "module" ? routine.reads : [])].filter(
    (feature) => !computed.includes(feature) && (all || model.features[feature].kind === "category"),
  );
  const ruled = ruleReads(rules);
  inputs.push(...ruled.filter((feature) => !computed.includes(feature) && !readsInPlace(scope, feature)));
  const formulas = role === "alone" && computed.length > 0 ? formulaSteps(scope, [...ruled, ...routine.reads]) : [];
  const readAhead = [...new Set([...inputs, ...formulas])].sort((a, b) => a - b);
  const declarations = bodyOf([
    ...(role === "first" ? computeAll(scope) : []),
    ...readAhead.map((feature) => featureDeclaration(scope, feature)),
  ]);
  const pieces: Code[] = [];
  const [assigned, hoisted] = [new Set<Code>(), new Set<Code>()];
  const body = { scope, labels, pieces, readAhead, assigned, hoisted, call };
  const opening = code`${declarations}${rulesCode(body, rules, routine)}`;
  printStatements(body, routine.body, code`  `);
  if (dialect !== "es5-size") return code`${opening}${hoistVariables(scope, join(pieces, ""))}`;
  return code`${opening}${join([...hoisted], "")}${assigned.size > 0 && code`var ${join([...assigned], ",")};`}return ${join(pieces, "")}`;
}

function returnType({ model }: Scope, { returns }: Routine): Code {
  if (returns === "vote") return join([...model.labels.keys()], " | ");
  return code`${returns === "label" ? "Label" : returns === "probabilities" ? "number[]" : "number"}`;
}

function labelLiterals({ model, dialect }: Scope): Code[] {
  return model.labels.map((label) => valueLiteral(label, dialect));
}

/** The body of a function that tries the rules, and then leaves the answer to the function `rest`. */
export function rulesBefore(scope: Scope, rules: readonly RuleBranch[], returns: Routine["returns"], rest: Code): Code {
  const callee: Routine = { returns, body: [], reads: new Set() };
  const routine: Routine = { ...callee, body: [{ kind: "return", value: { kind: "call", routine: callee } }] };
  return printBody(scope, routine, rules, "alone", labelLiterals(scope), () => code`${rest}(${scope.parameter.name})`);
}

/** The function `name` for a tree's root, which opens with the `rules`. Its parts go to the scope, named after `stem` and their first test. */
export function printTree(
  scope: Scope,
  tree: TreeRoutines,
  name: Code,
  rules: readonly RuleBranch[] = [],
  stem = name,
  labels = tree.root.returns === "label" ? labelLiterals(scope) : [],
): FunctionDeclaration {
  const { root, parts } = tree;
  const named = [{ name, routine: root }];
  const runner = scope.dialect !== "module" && needsTrampoline(tree) && scope.once(code`trampoline`, trampoline);
  const callFrom =
    (caller: Routine) =>
    (routine: Routine): Code => {
      const part = scope.name(partName(scope.model.features, stem, routine));
      named.push({ name: part, routine });
      if (!runner) return code`${part}(${scope.parameter.name})`;
      return caller === root ? code`${runner}(${part}, ${scope.parameter.name})` : part;
    };
  const readsInput = (routine: Routine): boolean =>
    (routine === root && ruleReads(rules).length > 0) ||
    [...routine.reads].some((feature) => role === "alone" || !scope.computed.includes(feature));
  const returns = returnType(scope, root);
  const role = scope.model.ensemble ? "other" : parts.length > 0 ? "first" : "alone";
  const functions: FunctionDeclaration[] = [];
  for (const { name: own, routine } of named) {
    const known = named.length;
    const body = printBody(
      scope,
      routine,
      routine === root ? rules : [],
      routine === root ? role : "other",
      labels,
      callFrom(routine),
    );
    const passesOn = named.length > known && (!runner || routine === root);
    const opening = passesOn || readsInput(routine) ? [] : unused(scope, scope.parameter.name);
    functions.push({ name: own, parameters: [scope.parameter], returns, body: code`${bodyOf(opening)}${body}` });
  }
  for (const part of functions.slice(1)) scope.internals.push(part);
  return functions[0];
}
