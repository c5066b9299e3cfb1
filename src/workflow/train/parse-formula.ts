// Parses `--derive 'NAME=EXPR'` into a formula. The text is never run.

import jsep from "jsep";
import { DATE_PARTS, type DatePart } from "../../calendar.ts";
import { columnFinder, type Table } from "../../data/table.ts";
import { EspalierError, quote, suggest } from "../../error.ts";
import { ARITHMETIC, type Formula, MAX_OPERATIONS, type Operator, operandText } from "../../model/formula.ts";
import { harmless } from "../../text.ts";

/** A formula over the table's own spellings of its columns. Subtracting timestamps is still a plain `-`. */
export interface Definition {
  readonly name: string;
  readonly formula: Formula;
  /** The error for a fault at the first mention of `part`. */
  mistake(problem: string, remedy?: string, part?: string | number): EspalierError;
}

const MAX_LENGTH = 2000;

const FUNCTIONS = ["abs", "min", "max", "sqrt", ...Object.keys(DATE_PARTS)];
const GRAMMAR = `A formula has columns, earlier formulas, numbers, + - * /, brackets, and ${FUNCTIONS.join(", ")}.`;

export function mistakesIn(flag: string, text: string, start: number): Definition["mistake"] {
  return (problem, remedy, part) => {
    const found =
      typeof part === "string" ? text.toLowerCase().indexOf(part.toLowerCase(), start) : start + (part ?? 0);
    const at = part === undefined || found < 0 ? undefined : found;
    const place = at === undefined ? "" : `, at character ${at + 1}`;
    const pointer =
      at === undefined ? [] : [`  ${harmless(text)}`, `  ${" ".repeat(harmless(text.slice(0, at)).length)}^`];
    return new EspalierError(`in ${flag} ${quote(text)}${place}: ${problem}.`, {
      remedy: [...pointer, ...(remedy ? [remedy] : [])].join("\n") || undefined,
    });
  };
}

function parseExpression(text: string, mistake: Definition["mistake"], names: readonly string[]): jsep.Expression {
  // A name with a space or a sign in it is the likeliest cause of any fault.
  const [unquoted] = names
    .filter((name) => operandText(name) !== name && /\p{L}/u.test(name))
    .filter((name) => text.replace(/"(\\.|[^"\\])*"/g, "").includes(name))
    .sort((a, b) => b.length - a.length);
  if (unquoted) {
    throw mistake(`the name ${quote(unquoted)} needs double quotes`, `Write it as ${operandText(unquoted)}.`, unquoted);
  }
  try {
    return jsep(text);
  } catch (error) {
    const { description, index } = error as { description?: string; index?: number };
    if (description === undefined) throw error;
    throw mistake(
      description.replace(/^\w/, (letter) => letter.toLowerCase()),
      GRAMMAR,
      index,
    );
  }
}

function convert(root: jsep.Expression, mistake: Definition["mistake"], resolve: (name: string) => string): Formula {
  let operations = 0;
  const operation = (operator: Operator, ...operands: Formula[]): Formula => {
    if (++operations <= MAX_OPERATIONS) return [operator, ...operands];
    throw mistake(
      `it has more than the limit of ${MAX_OPERATIONS} operations`,
      "Give a part of it a --derive of its own.",
    );
  };
  const call = ({ callee, arguments: given }: jsep.CallExpression): Formula => {
    const written = callee.type === "Identifier" ? String(callee.name) : "";
    const name = written.toLowerCase();
    if (!FUNCTIONS.includes(name))
      throw mistake(`there is no function ${quote(written)}`, suggest(name, FUNCTIONS), written);
    const operands = given.map(visit);
    const several = name === "min" || name === "max";
    if (several ? operands.length < 2 : operands.length !== 1) {
      throw mistake(`${name} takes ${several ? "two or more values" : "one value"}`, undefined, written);
    }
    if (several) return operands.reduce((a, b) => operation(name, a, b));
    if (Object.hasOwn(ARITHMETIC, name)) return operation(name as Operator, ...operands);
    if (typeof operands[0] !== "string") throw mistake(`${name} takes a column of timestamps`, undefined, written);
    operations++;
    return [name as DatePart, operands[0]];
  };
  const visit = (expression: jsep.Expression): Formula => {
    const node = expression as jsep.CoreExpression;
    if (node.type === "Identifier") return resolve(node.name);
    if (node.type === "CallExpression") return call(node);
    if (node.type === "Literal") {
      if (typeof node.value !== "number") return resolve(String(node.value));
      if (Number.isFinite(Math.fround(node.value))) return node.value;
      throw mistake(`${node.raw} is too large`, undefined, node.raw);
    }
    if (node.type === "UnaryExpression" && /^[+-]$/.test(node.operator)) {
      const operand = visit(node.argument);
      if (node.operator === "+") return operand;
      return typeof operand === "number" ? 0 - operand : operation("negate", operand);
    }
    if (node.type === "BinaryExpression" && /^[-+*/]$/.test(node.operator)) {
      return operation(node.operator as Operator, visit(node.left), visit(node.right));
    }
    if (node.type === "BinaryExpression" || node.type === "UnaryExpression") {
      const remedy = /^(\^|\*\*)$/.test(node.operator) ? "Write a square as x * x, and a root as sqrt(x)." : GRAMMAR;
      throw mistake(`a formula cannot have ${quote(node.operator)}`, remedy, node.operator);
    }
    throw mistake("this is not one formula", GRAMMAR, 0);
  };
  return visit(root);
}

/** `NAME` may be in double quotes too. */
function splitDefinition(text: string): { name: string; start: number } {
  const [head, quoted, bare] = /^\s*(?:"([^"]+)"|([^="]*[^="\s]))\s*=(?!=)/.exec(text) ?? [];
  if (head !== undefined && text.length <= MAX_LENGTH)
    return { name: (quoted ?? bare).normalize(), start: head.length };
  const problem = head ? `is longer than the limit of ${MAX_LENGTH} characters` : "does not start with a name and =";
  throw new EspalierError(`--derive ${quote(text)} ${problem}.`, {
    remedy: "Write it as in --derive 'power=torque*speed'.",
  });
}

/** A formula over the table's columns and the `earlier` formulas. */
export function parseFormula(
  text: string,
  mistake: Definition["mistake"],
  table: Table,
  target: string | undefined,
  earlier: readonly string[],
): Formula {
  const find = columnFinder(table);
  const names = [...table.columns.map((cells) => cells.name), ...earlier];
  const resolve = (written: string): string => {
    const found = earlier.includes(written.normalize()) ? written.normalize() : find(written)?.name;
    if (found === undefined) throw mistake(`there is no column ${quote(written)}`, suggest(written, names), written);
    if (target === undefined || found !== find(target)?.name) return found;
    throw mistake(
      `${quote(found)} is the target, which a predictor is not given`,
      "Leave it out of the formula.",
      written,
    );
  };
  return convert(parseExpression(text, mistake, names), mistake, resolve);
}

export function parseDefinitions(texts: readonly string[], table: Table, target: string | undefined): Definition[] {
  const find = columnFinder(table);
  const earlier: string[] = [];
  return texts.map((text) => {
    const { name, start } = splitDefinition(text);
    const mistake = mistakesIn("--derive", text, start);
    if (find(name) || earlier.includes(name)) {
      throw mistake(
        `there is already a ${find(name) ? "column" : "formula"} ${quote(name)}`,
        "Give this one another name.",
      );
    }
    const formula = parseFormula(text.slice(start), mistake, table, target, earlier);
    earlier.push(name);
    return { name, formula, mistake };
  });
}
