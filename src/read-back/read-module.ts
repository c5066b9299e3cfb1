// A generated module as a model. Its code is parsed and never run.

import type { ts as Syntax } from "ts-morph";
import { SHORT_BANNER } from "../emit/js/es5.ts";
import { EspalierError } from "../error.ts";
import type { Feature, Label, Leaf, Model, Node, Rule, Tree } from "../model/model.ts";
import { EVERYWHERE, narrow } from "../model/region.ts";
import { buildTree } from "../model/tree.ts";
import { validateModel } from "../model/validate.ts";
import { inputsOf, listedColumns, placed } from "./columns.ts";
import type { Module } from "./conditions.ts";
import { readEnsemble } from "./ensemble.ts";
import { type Outline, outlineOf, type Routine } from "./outline.ts";
import { entryOf } from "./readers.ts";
import { readRules } from "./rules.ts";
import { listIn, misread, numberIn, parse, ts, valueIn } from "./syntax.ts";
import { REGRESSION_LEAVES, readTree } from "./trees.ts";

/** The labels in the exported list, or else in the type. A regressor has neither. */
function listedLabels({ lists, types }: Outline): Label[] {
  const listed = lists.get("labels");
  if (listed) return listed.filter((label) => label !== null);
  const alias = types.get("Label");
  if (!alias || !ts.isTypeAliasDeclaration(alias)) return [];
  if (alias.type.kind === ts.SyntaxKind.BooleanKeyword) return [false, true];
  return (ts.isUnionTypeNode(alias.type) ? [...alias.type.types] : [alias.type]).map((type) => {
    const label = ts.isLiteralTypeNode(type) ? valueIn(type.literal) : undefined;
    if (label === undefined || label === null) throw misread(type, "a label");
    return label;
  });
}

/** The name in the comment on `predict`, where it is escaped as a string is. */
function targetIn(text: string): string {
  const [, escaped = ""] = /\* Predicts `((?:[^"\\\p{Cc}]|\\["\\bfnrt]|\\u[\da-f]{4})*)` /u.exec(text) ?? [];
  return JSON.parse(`"${escaped}"`);
}

/** A tree that answers as `answers` does, with the shares of `shares`. An edit may have made their splits differ. */
function withShares(answers: Tree, shares: Tree, features: readonly Feature[]): Tree {
  return buildTree({ at: [0, 0], region: EVERYWHERE }, (seed) => {
    let { at, region } = seed;
    for (;;) {
      const nodes: Node[] = [shares.nodes[at[0]], answers.nodes[at[1]]];
      const which = nodes[0].kind === "split" ? 0 : 1;
      const node = nodes[which];
      if (node.kind === "leaf") return { ...node, shares: (nodes[0] as Leaf).shares };
      const [left, right] = (["left", "right"] as const).flatMap((side) => {
        const narrowed = narrow(region, features, node.test, side);
        return narrowed ? { at: at.with(which, node[side]), region: narrowed } : [];
      });
      if (right) return { kind: "split", test: node.test, left, right };
      ({ at, region } = left);
    }
  });
}

/** The index of the label that is returned. One that an edit brought in joins `labels`. */
function labelIn(result: Syntax.Node, labels: Label[]): number | undefined {
  const label = valueIn(result) as Label;
  if (typeof label !== typeof labels[0]) return undefined;
  return labels.includes(label) ? labels.indexOf(label) : labels.push(label) - 1;
}

/** The index of the label that a list of probabilities is certain of. */
function certainIn(result: Syntax.Node): number | undefined {
  const shares = listIn(result);
  return shares.includes(1) && shares.filter((share) => share !== 0).length === 1 ? shares.indexOf(1) : undefined;
}

/** The rules, and what each entry point does where none holds. */
function readEntries(
  module: Module,
  entry: Routine,
  labels: Label[],
): { rules: readonly Rule[]; predict: Routine; probabilities?: Routine } {
  const { rules, rest: predict } = readRules(module, entry, (result) =>
    labels.length > 0 ? labelIn(result, labels) : numberIn(result),
  );
  const second = labels.length > 0 && entryOf(module.outline, "probabilities");
  if (!second) return { rules, predict };
  const shares = readRules(module, second, certainIn);
  if (JSON.stringify(shares.rules) !== JSON.stringify(rules))
    throw misread(second.body, "the rules that `predict` has");
  return { rules, predict, probabilities: shares.rest };
}

function readClassifier(module: Module, predict: Routine, probabilities: Routine | undefined, labels: Label[]): Tree {
  const listed = labels.length;
  const readLabel = (result: Syntax.Node): Leaf | undefined => {
    const value = labelIn(result, labels);
    return value === undefined ? undefined : { kind: "leaf", value };
  };
  const readShares = (result: Syntax.Node): Leaf | undefined => {
    const shares = listIn(result) as number[];
    if (shares.length !== listed || !shares.every((share) => typeof share === "number" && share >= 0)) return undefined;
    return { kind: "leaf", value: 0, shares: labels.map((_, label) => shares[label] ?? 0) };
  };
  const answers = readTree(module, predict, { expected: "a label", read: readLabel });
  if (!probabilities) return answers;
  const shares = readTree(module, probabilities, { expected: "a probability for each label", read: readShares });
  const both = placed(module.columns, { trees: [answers, shares] }).trees;
  return withShares(both[0], both[1], inputsOf(module.columns).features);
}

/** A module's model, and whether it takes an array and exports `probabilities`. */
interface ReadBack {
  readonly model: Model;
  readonly module: { readonly array: boolean; readonly probabilities: boolean };
}

function streamRefusal(file: string): EspalierError {
  const remedy = "Use its model file, which `--out NAME.json` writes.";
  return new EspalierError("a generated stream cannot be read back.", { file, remedy });
}

function modelIn(text: string, file: string): ReadBack {
  const source = parse(text, file);
  const declares = (name: RegExp): boolean =>
    source.statements.some((each) => ts.isFunctionDeclaration(each) && name.test(each.name?.text ?? ""));
  if (declares(/^createStream$/)) throw streamRefusal(file);
  if (declares(/^textCell(_\d+)?$/)) {
    const remedy = "Use the model file.";
    throw new EspalierError("a module written with --input text cannot be read back.", { file, remedy });
  }
  const outline = outlineOf(source);
  const entry = entryOf(outline, "predict");
  if (!entry) {
    throw new EspalierError("this has no `predict` function, so espalier did not generate it.", { file });
  }
  const module: Module = {
    outline,
    columns: listedColumns(outline),
    visited: new Set(["predict"]),
    readers: new Map(),
    helpers: new Map(),
    checked: new Set(),
  };
  const labels = listedLabels(outline);
  const facts = { task: labels.length > 0 ? "classification" : "regression", target: targetIn(text), labels } as const;
  const { rules, predict, probabilities } = readEntries(module, entry, labels);
  const found = readEnsemble(module, predict, probabilities, facts) ?? {
    trees: [
      labels.length > 0
        ? readClassifier(module, predict, probabilities, labels)
        : readTree(module, predict, REGRESSION_LEAVES),
    ],
  };
  const tests = placed(module.columns, { trees: found.trees, ...(rules.length > 0 && { rules }) });
  const model = { ...facts, ...inputsOf(module.columns), ...found, ...tests };
  validateModel(model, file);
  return { model, module: { array: module.columns.ordered, probabilities: outline.routines.has("probabilities") } };
}

/**
 * Reads a generated `.ts`, `.js`, `.mjs`, `.cjs` or `.es5.js` file into a model with the same answers, after any
 * reformatting and any change of a threshold, category, label, value or formula. Any other edit is an error with its line.
 * The model has no statistics, and only the categories that some test names.
 */
export function readModule(text: string, file: string): Model {
  return readPredictor(text, file).model;
}

export function readPredictor(text: string, file: string): ReadBack {
  if (text.startsWith(SHORT_BANNER)) {
    if (/\bfunction createStream\(/.test(text)) throw streamRefusal(file);
    const remedy = "Use the model file, or a script written with --optimize speed.";
    throw new EspalierError("a script written with --optimize size cannot be read back.", { file, remedy });
  }
  try {
    return modelIn(text, file);
  } catch (error) {
    // The parser recurses, though never far on generated code.
    throw error instanceof RangeError ? new EspalierError("this code nests too deeply to read.", { file }) : error;
  }
}
