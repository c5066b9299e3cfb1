// A program as JavaScript's top-level declarations, which a module or an ES5 script then lays out.

import { inputsRead } from "../../model/features.ts";
import type { Model } from "../../model/model.ts";
import { isStream, withStatistics } from "../../model/stream/read.ts";
import { type Code, code } from "../code.ts";
import { lower } from "../program/lower.ts";
import {
  type EnsembleBody,
  type RuleBranch,
  type TreeBody,
  type TreeRoutines,
  visitStatements,
} from "../program/program.ts";
import { clauseCount } from "../program/rules.ts";
import { wholeModel, windowOptions } from "../program/stream.ts";
import type { EmitOptions } from "../target.ts";
import { floatGuard, floatsNeedDecimals } from "./float-arrays.ts";
import { commentText, type Dialect, listLiteral, textLiteral, valueLiteral } from "./literals.ts";
import { printTree, rulesBefore } from "./routines.ts";
import {
  type ConstantDeclaration,
  type Declaration,
  type FunctionDeclaration,
  JAVASCRIPT,
  openScope,
  parameter,
  type Scope,
} from "./scope.ts";
import { scriptLanguage } from "./stack.ts";
import { streamFunction } from "./stream.ts";
import { declareRowParser } from "./text-input.ts";
import { ensembleBody, printTrees } from "./totals.ts";

export interface Declarations {
  /** The exported lists. */
  readonly constants: readonly ConstantDeclaration[];
  /** The exported functions. */
  readonly functions: readonly FunctionDeclaration[];
  readonly internals: readonly Declaration[];
}

const PREDICT_WINDOW = code`predictWindow`;

const PROBABILITIES = {
  name: code`probabilities`,
  doc: code`The probability of each label, in the order of \`labels\`.`,
};

/** Where it saves bytes, each label is spelled once, in a variable. */
function shortLabels(scope: Scope, tree: TreeRoutines): Code[] {
  const uses = scope.model.labels.map(() => 0);
  visitStatements(tree, (statement) => {
    if (statement.kind === "return" && statement.value?.kind === "label") uses[statement.value.label]++;
  });
  return scope.model.labels.map((label, index) => {
    const value = valueLiteral(label, scope.dialect);
    return uses[index] * (value.length - 4) > value.length + 10
      ? scope.once(value, (name) => ({ name, value }))
      : value;
  });
}

function treeFunctions(
  scope: Scope,
  { predict, probabilities }: TreeBody,
  rules: readonly RuleBranch[],
  predicts: Code,
): FunctionDeclaration[] {
  const tree = predict();
  const name = code`predict`;
  const labels = scope.dialect === "es5-size" ? shortLabels(scope, tree) : undefined;
  const most = clauseCount(rules) + tree.depth;
  const doc = code`${predicts} in at most ${most} comparison${most !== 1 && "s"}.`;
  return [
    { ...printTree(scope, tree, name, rules, name, labels), doc },
    ...(probabilities ? [{ ...printTree(scope, probabilities(), PROBABILITIES.name, rules), ...PROBABILITIES }] : []),
  ];
}

function ensembleFunctions(scope: Scope, ensemble: EnsembleBody, doc: Code): FunctionDeclaration[] {
  const parameters = [scope.parameter];
  const { totals } = ensemble;
  const adder = printTrees(scope, ensemble);
  const returns = totals.decision.kind === "label" ? code`Label` : code`number`;
  const predict = { name: code`predict`, doc, parameters, returns, body: ensembleBody(scope, totals, adder) };
  if (!totals.normalisation) return [predict];
  const body = ensembleBody(scope, totals, adder, totals.normalisation);
  return [predict, { ...PROBABILITIES, parameters, returns: code`number[]`, body }];
}

/** An ensemble's exported function, as one that tries the rules and then calls the original. */
function withRules(scope: Scope, rules: readonly RuleBranch[], entry: FunctionDeclaration): FunctionDeclaration {
  if (rules.length === 0) return entry;
  const name = scope.name(code`${entry.name}FromTrees`);
  scope.internals.unshift({ ...entry, name, doc: undefined });
  const returns = entry.name === PROBABILITIES.name ? "probabilities" : "label";
  return { ...entry, body: rulesBefore(scope, rules, returns, name) };
}

/** Puts ahead of each exported function what turns its argument into readings, where anything has to. */
function withInputStep(
  scope: Scope,
  model: Model,
  entries: readonly FunctionDeclaration[],
): readonly FunctionDeclaration[] {
  if (scope.input === "array" && floatsNeedDecimals(model)) {
    return entries.map((entry) => ({ ...entry, body: code`  ${floatGuard(scope, entry.name)}\n${entry.body}` }));
  }
  if (scope.input !== "text") return entries;
  const constant = inputsRead(model).length === 0 && !model.ensemble;
  const row = constant ? scope.parameter.name : scope.name(code`row`);
  const step = !constant && code`  const ${scope.parameter.name} = ${declareRowParser(scope, model)}(${row});\n`;
  return entries.map((entry) => ({
    ...entry,
    parameters: [parameter(row, code`Input`)],
    body: code`${step}${entry.body}`,
  }));
}

/** With `listLabels`, a classifier exports its labels even without probabilities, since it has no type to list them. */
export function declare(source: Model, options: EmitOptions, dialect: Dialect, listLabels: boolean): Declarations {
  const streaming = isStream(source) && withStatistics(source);
  const model = streaming ? wholeModel(streaming) : source;
  const taken = streaming ? { ...options, ...windowOptions(model) } : options;
  const { body, rules, probabilities } = lower(model, taken, dialect === "module" ? JAVASCRIPT : scriptLanguage(model));
  const opened = openScope(model, taken, dialect);
  const scope = streaming ? { ...opened, parameter: { ...opened.parameter, type: code`WindowFeatures` } } : opened;
  const predicts = code`Predicts \`${commentText(model.target, dialect)}\``;
  const { length: trees } = model.trees;
  const entries =
    body.kind === "tree"
      ? treeFunctions(scope, body, rules, predicts)
      : ensembleFunctions(scope, body, code`${predicts} from ${trees} tree${trees !== 1 && "s"}.`).map((entry) =>
          withRules(scope, rules, entry),
        );
  const functions = streaming
    ? [streamFunction(scope, streaming, options.input, PREDICT_WINDOW), { ...entries[0], name: PREDICT_WINDOW }]
    : withInputStep(scope, model, entries);
  const constants: ConstantDeclaration[] = [];
  if (model.labels.length > 0 && (listLabels || probabilities)) {
    constants.push({
      name: code`labels`,
      value: listLiteral(model.labels.map((label) => valueLiteral(label, dialect))),
    });
  }
  if (options.input === "array") {
    const value = listLiteral((source.stream ?? model).inputs.map(({ name }) => textLiteral(name, dialect)));
    constants.push({ name: code`features`, doc: code`The columns, in the order that the input holds them.`, value });
  }
  return { constants, functions, internals: scope.internals };
}

export function exportedNames({ constants, functions }: Declarations): Code[] {
  return [...functions, ...constants].map((declaration) => declaration.name);
}

export function initialiser({ maker, value }: ConstantDeclaration): Code {
  return maker ? code`${maker}(${value})` : value;
}
