// What the mutation tests share: each way to write a model, a model with one node changed, and the rows for a file.

import { FORMATS } from "../../src/emit/formats.ts";
import { simplify } from "../../src/model/simplify.ts";
import { buildTree } from "../../src/model/tree.ts";
import { fileCases, modelCases } from "../../src/verify/cases.ts";
import { rowLimit } from "../../src/verify/check.ts";
import { headerFor, optionsFor } from "../support/headers.ts";

export const emitted = (format, given) => async (model, declared?) => {
  const { emit } = await FORMATS[format].load();
  return { format, text: emit(simplify(model, false), optionsFor(model, { declared, ...given })).code };
};
const header = (given) => async (model, declared?) => ({
  format: "c",
  text: headerFor(model, { declared, ...given, rows: [] }).text,
});

/** Each takes a model, and the types that its inputs are declared with where the layout sets none. */
export const LAYOUTS = {
  TypeScript: emitted("ts"),
  "a module of arrays": emitted("mjs", { input: "array" }),
  "a module of text": emitted("cjs", { input: "text" }),
  ES5: emitted("es5"),
  "small ES5": emitted("es5", { optimize: "size" }),
  "C ifs": header({}),
  "C ifs of arrays": header({ input: "array", declared: { type: "f64" } }),
  "a C table": header({ table: true }),
  "a C table of arrays": header({ table: true, input: "array", declared: { type: "f64" } }),
  "firmware JSON": emitted("firmware"),
  Rust: emitted("rust"),
};

export const other = (side) => (side === "left" ? "right" : "left");

export function mutantOf(model, mutate, random) {
  const choices = model.trees.flatMap(({ nodes }, tree) =>
    nodes
      .map((node, index) => ({ tree, index, replacement: mutate(model, node, random) }))
      .filter((each) => each.replacement !== undefined && each.replacement !== false),
  );
  if (choices.length === 0) return model;
  const { tree, index, replacement } = choices[Math.floor(random() * choices.length)];
  const { nodes, output } = model.trees[tree];
  const expand = (seed) => (seed === index ? expand(replacement) : typeof seed === "number" ? nodes[seed] : seed);
  return { ...model, trees: model.trees.with(tree, buildTree(0, expand, output)) };
}

export function* casesFor(model, subject) {
  const limit = rowLimit(model, subject.interpreted);
  yield* modelCases(model, subject, limit);
  yield* fileCases(model, subject, limit);
}

export function anyOf(items, holds) {
  for (const item of items) if (holds(item)) return true;
  return false;
}
