// A model as declarations, which each target then prints in its own way.

import type { Leaf, Model, Tree } from "../../model/model.ts";
import { simplify } from "../../model/simplify.ts";
import { leafProbabilities, treeDepth } from "../../model/tree.ts";
import { plural } from "../../text.ts";
import type { EmitOptions } from "../target.ts";
import { ensembleBody, writeTrees } from "./ensemble.ts";
import { type Dialect, listLiteral, numberLiteral, textLiteral, valueLiteral } from "./literals.ts";
import { type Constant, type Declaration, openScope, type Routine, type Scope } from "./scope.ts";
import { writeTree } from "./trees.ts";

export interface Program {
  /** The exported lists. */
  readonly constants: readonly Constant[];
  /** The exported functions. */
  readonly routines: readonly Routine[];
  readonly internals: readonly Declaration[];
}

function treePredict(scope: Scope, tree: Tree, returns: string): Routine {
  const { model, dialect } = scope;
  const labels = model.labels.map((label) => valueLiteral(label, dialect));
  const code = ({ value }: Leaf): string => labels[value] ?? numberLiteral(value, dialect);
  if (dialect !== "es5-size" || labels.length === 0) return writeTree(scope, tree, { returns, code }, "predict");

  // Where it saves bytes, each label is spelled once, in a variable.
  const uses = labels.map(() => 0);
  for (const node of tree.nodes) if (node.kind === "leaf") uses[node.value]++;
  const short = labels.map((value, label) =>
    uses[label] * (value.length - 4) > value.length + 10 ? scope.once(value, (name) => ({ name, value })) : value,
  );
  return writeTree(scope, tree, { returns, code: ({ value }) => short[value] }, "predict");
}

function treeProbabilities(scope: Scope, tree: Tree): Routine {
  const code = (leaf: Leaf): string => {
    const each = leafProbabilities(scope.model, leaf);
    return `[${each.map((share) => numberLiteral(share, scope.dialect)).join(", ")}]`;
  };
  return writeTree(scope, tree, { returns: "number[]", code }, "probabilities");
}

function writeRoutines(scope: Scope, withProbabilities: boolean): Routine[] {
  const { model, dialect, parameter } = scope;
  const { ensemble, trees } = model;
  const returns = model.task === "classification" ? "Label" : "number";
  const predicts = `Predicts \`${textLiteral(model.target, dialect).slice(1, -1)}\``;
  const doc = "The probability of each label, in the order of `labels`.";
  if (ensemble) {
    const adder = writeTrees(scope, ensemble);
    const body = (probabilities: boolean): string => ensembleBody(scope, ensemble, adder, probabilities);
    return [
      {
        name: "predict",
        doc: `${predicts} from ${trees.length} ${plural(trees.length, "tree")}.`,
        parameter,
        returns,
        body: body(false),
      },
      ...(withProbabilities ? [{ name: "probabilities", doc, parameter, returns: "number[]", body: body(true) }] : []),
    ];
  }
  // A split that changes only probabilities would slow `predict` for nothing.
  const [tree] = withProbabilities ? simplify(model, false).trees : trees;
  const depth = treeDepth(tree);
  return [
    { ...treePredict(scope, tree, returns), doc: `${predicts} in at most ${depth} ${plural(depth, "comparison")}.` },
    ...(withProbabilities ? [{ ...treeProbabilities(scope, trees[0]), doc }] : []),
  ];
}

/** With `listLabels`, a classifier exports its labels even without probabilities, since it has no type to list them. */
export function writeProgram(model: Model, options: EmitOptions, dialect: Dialect, listLabels: boolean): Program {
  const scope = openScope(model, options, dialect);
  const classifies = model.task === "classification";
  const routines = writeRoutines(scope, classifies && options.probabilities);
  const constants: Constant[] = [];
  if (classifies && (listLabels || options.probabilities)) {
    constants.push({ name: "labels", value: listLiteral(model.labels.map((label) => valueLiteral(label, dialect))) });
  }
  if (options.input === "array") {
    const value = listLiteral(model.features.map((feature) => textLiteral(feature.name, dialect)));
    constants.push({ name: "features", doc: "The columns, in the order that the input holds them.", value });
  }
  return { constants, routines, internals: scope.internals };
}

/** A declaration that is not exported, as text. */
export function declarationText(declaration: Declaration, keyword: "const" | "var", typed: boolean): string {
  const doc = declaration.doc ? `/** ${declaration.doc} */\n` : "";
  const type = (annotation?: string): string => (typed && annotation ? `: ${annotation}` : "");
  if ("value" in declaration) {
    const { name, value, maker } = declaration;
    return `${doc}${keyword} ${name}${type(declaration.type)} = ${maker ? `${maker}(${value})` : value};\n`;
  }
  const { name, parameter, returns, body } = declaration;
  return `${doc}function ${name}(${parameter.name}${type(parameter.type)})${type(returns)} {\n${body}}\n`;
}

export function exportedNames({ constants, routines }: Program): string[] {
  return [...routines, ...constants].map((declaration) => declaration.name);
}
