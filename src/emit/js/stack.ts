// Keeping an ES5 script within MuJS's stack, which holds 256 values: three for each call in progress, and its variables.

import type { Model } from "../../model/model.ts";
import { type Code, code } from "../code.ts";
import { type Language, type Routine, type TreeRoutines, visitStatements } from "../program/program.ts";
import { columnsRead } from "../program/sums.ts";
import { bodyOf, type FunctionDeclaration, JAVASCRIPT, parameter } from "./scope.ts";

const VALUES_A_CALL = 3;

/** A tree's calls may take this much, which leaves the rest to its caller. */
const MOST_VALUES = 128;

/** Under a trampoline two of a tree's functions are in progress at once. */
const MOST_VARIABLES = 90;

/** A function has a variable for each column that it tests, so a model of many columns gets smaller functions. */
export function scriptLanguage(model: Model): Language {
  if (model.features.length <= MOST_VARIABLES || columnsRead(model).length <= MOST_VARIABLES) return JAVASCRIPT;
  return { ...JAVASCRIPT, limits: { ...JAVASCRIPT.limits, splits: MOST_VARIABLES } };
}

/** Whether the tree's functions would take too much of the stack if they called one another. */
export function needsTrampoline({ root, parts }: TreeRoutines): boolean {
  if (parts.length === 0) return false;
  const values = new Map<Routine, number>();
  // A part comes after its caller.
  for (const routine of [root, ...parts].reverse()) {
    let [own, callee] = [VALUES_A_CALL + routine.reads.size, 0];
    visitStatements({ root: routine, parts: [], depth: 0 }, (statement) => {
      if (statement.kind === "quantise") own++;
      if (statement.kind === "return" && statement.value?.kind === "call")
        callee = Math.max(callee, values.get(statement.value.routine) ?? 0);
    });
    values.set(routine, own + callee);
  }
  return (values.get(root) as number) > MOST_VALUES;
}

export function trampoline(name: Code): FunctionDeclaration {
  return {
    name,
    doc: code`Each part of a large tree returns the next part or the answer, so that the stack stays small.`,
    parameters: [parameter(code`next`), parameter(code`input`)],
    body: bodyOf([code`while (typeof next === "function") next = next(input);`, code`return next;`]),
  };
}
