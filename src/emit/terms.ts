// Parts of a formula as code, for the languages that write arithmetic as formulas do.

import { infix, type Term } from "../model/formula.ts";
import type { Code } from "./code.ts";

export type CodeTerm = Term<Code>;

/** Code that needs no brackets around it. */
export function atom(text: Code): CodeTerm {
  return { text, binding: 2 };
}

export function operationTerm(operator: Parameters<typeof infix>[0], operands: readonly CodeTerm[]): CodeTerm {
  return infix(operator, operands) as CodeTerm;
}
