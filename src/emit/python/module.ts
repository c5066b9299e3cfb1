// A module for CPython and MicroPython.

import type { Model } from "../../model/model.ts";
import { channelFeatures, isStream, withStatistics } from "../../model/stream/read.ts";
import { isSum } from "../../model/sums.ts";
import { linearLeaves } from "../../model/tree.ts";
import { type Code, code } from "../code.ts";
import { lower } from "../program/lower.ts";
import type { Answer, EnsembleBody, Language, RuleBranch, TreeRoutines } from "../program/program.ts";
import { clauseCount, ruleReads } from "../program/rules.ts";
import { wholeModel } from "../program/stream.ts";
import { columnsInTrees, columnsRead } from "../program/sums.ts";
import { ensembleTypes, lowerTotals } from "../program/totals.ts";
import { BANNER, type EmitOptions, type Target } from "../target.ts";
import { callingFor } from "./inputs.ts";
import { columnNeedingDoubles, treesNeedingDoubles, wholeFormulas } from "./precision.ts";
import { printTree, ruleLines } from "./routines.ts";
import { featureVariables, openFile, type Scope } from "./scope.ts";
import { streamClass } from "./stream.ts";
import { define, docstring, escaped, longTuple, textLiteral } from "./syntax.ts";
import { decide, normalise, printTrees } from "./totals.ts";

const PROBABILITIES = code`The probability of each label, in the order of LABELS.`;

/** A jump in MicroPython spans at most 16 KB of bytecode, and a sum takes several times the bytes of a plain test. */
function languageFor(model: Model): Language {
  const splits = model.features.some(isSum) || linearLeaves(model).length > 0 ? 32 : 250;
  const limits = { splits, depth: splits };
  return { limits, typed: false, narrowsCategories: true, listsProbabilities: true, stopsVoting: false };
}

function treeFunction(scope: Scope, tree: TreeRoutines, rules: readonly RuleBranch[], name: Code, doc: Code): Code {
  const read = new Set([...ruleReads(rules), ...[tree.root, ...tree.parts].flatMap(({ reads }) => [...reads])]);
  const calling = callingFor(
    scope,
    [...read].sort((a, b) => a - b),
  );
  const { body, parts } = printTree(scope, calling, tree, code`_${name}`);
  scope.internals.push(...parts);
  const answer = tree.root.returns === "probabilities" ? "probabilities" : "prediction";
  return calling.entry(name, doc, [...ruleLines(scope, calling, rules, answer), ...body]);
}

function ensembleFunctions(
  scope: Scope,
  model: Model,
  body: EnsembleBody,
  rules: readonly RuleBranch[],
  name: Code,
  doc: Code,
): Code[] {
  const ensemble = model.ensemble as NonNullable<Model["ensemble"]>;
  // Typed as in C, whole totals are compared with whole numbers, and so never become floats.
  const { total } = ensembleTypes(model, ensemble);
  const totals = lowerTotals(model.labels.length, ensemble, total, !!body.totals.normalisation);
  const adding = printTrees(scope, callingFor(scope, columnsInTrees(model)), { ...body, totals });
  const entry = (own: Code, says: Code, answer: Answer, steps: readonly (Code | false)[]): Code => {
    if (rules.length === 0) return define(own, [scope.row], [docstring(says), ...steps]);
    const [calling, rest] = [callingFor(scope, ruleReads(rules)), scope.name(code`_${own}_from_trees`)];
    scope.internals.unshift(define(rest, [scope.row], steps));
    return calling.entry(own, says, [...ruleLines(scope, calling, rules, answer), code`return ${rest}(${scope.row})`]);
  };
  const predict = entry(name, doc, "prediction", [adding, ...decide(scope, totals)]);
  const { normalisation } = totals;
  if (!normalisation) return [predict];
  const steps = [normalisation !== "certain" && adding, ...normalise(scope, totals, normalisation)];
  return [predict, entry(code`probabilities`, PROBABILITIES, "probabilities", steps)];
}

function printModule(source: Model, options: EmitOptions): Code {
  const streaming = isStream(source) ? withStatistics(source) : undefined;
  const model = streaming ? wholeModel(streaming) : source;
  const stream = streaming?.stream;
  const { body, rules } = lower(
    model,
    { ...options, probabilities: options.probabilities && !stream },
    languageFor(model),
  );
  const read = stream ? channelFeatures(stream) : columnsRead(model);
  const file = openFile(columnNeedingDoubles(stream ?? model, read, options.declared) ?? treesNeedingDoubles(model));
  const array = options.input === "array";
  const scope: Scope = {
    ...file,
    model,
    array: array || !!stream,
    row: code`row`,
    variables: featureVariables(model),
    whole: stream ? model.features.map(() => true) : wholeFormulas(model),
    window: !!stream,
  };
  const name = stream ? code`predict_window` : code`predict`;
  const predicts = code`Predicts \`${escaped(model.target)}\``;
  const functions = streaming ? [streamClass(scope, streaming, array, name)] : [];
  if (body.kind === "tree") {
    const tree = body.predict();
    const most = clauseCount(rules) + tree.depth;
    const doc = code`${predicts} in at most ${most} comparison${most !== 1 && "s"}.`;
    functions.push(treeFunction(scope, tree, rules, name, doc));
    if (body.probabilities)
      functions.push(treeFunction(scope, body.probabilities(), rules, code`probabilities`, PROBABILITIES));
  } else {
    const { length } = model.trees;
    const doc = code`${predicts} from ${length} tree${length !== 1 && "s"}.`;
    functions.push(...ensembleFunctions(scope, model, body, rules, name, doc));
  }
  const constants = [
    ...(model.labels.length > 0 ? [code`LABELS = ${longTuple(model.labels.map(file.label))}`] : []),
    ...(array ? [code`FEATURES = ${longTuple((stream ?? model).inputs.map((each) => textLiteral(each.name)))}`] : []),
  ];
  const text = file.text(constants, functions);
  // Returning the test itself, as ruff would have it, gives NumPy's boolean for NumPy's numbers.
  const needlessBool = /^( +)if .*\n +return (True|False)\n\1return (True|False)$/m.test(text);
  return code`# ${BANNER}\n${needlessBool && "# ruff: noqa: SIM103\n"}\n${text}`;
}

export const python: Target = {
  emit: (model, options) => ({ code: printModule(model, options) }),
  bytes: (model, options) => Buffer.byteLength(printModule(model, options)),
};
