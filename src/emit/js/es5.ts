import type { Model } from "../../model/model.ts";
import { BANNER, type EmitOptions, SIGNATURE, type Target } from "../target.ts";
import { declarationText, exportedNames, type Program, writeProgram } from "./program.ts";
import type { Constant, Declaration } from "./scope.ts";

// MuJS holds line numbers and jump addresses in 16 bits, and Duktape the number of a function's constants.
// These leave room for the user's code in the same script.
const MOST_LINES = 50_000;
const MOST_TOP_LEVEL = 1000;
const MOST_LIST_BYTES = 10_000;

/** The first line under `--optimize size`. */
export const SHORT_BANNER = `// ${SIGNATURE}\n`;

/** Drops the spaces and semicolons that nothing needs. The code has no comment and no regular expression. */
function squeeze(code: string): string {
  return code.replace(/("(?:\\.|[^"\\])*"|(?<=[\w$]) (?=[\w$]))|;\s*(?=\})|\s+/g, "$1");
}

function readable(declaration: Declaration): string {
  return declarationText(declaration, "var", false);
}

function squeezed(declaration: Declaration): string {
  return squeeze(readable({ ...declaration, doc: undefined }));
}

function oneLine(declaration: Declaration): string {
  return readable(declaration).split(/\n */).join("");
}

/** The lines that a declaration takes, with its comment and the gap after it. */
function lineCount(declaration: Declaration): number {
  const text = "body" in declaration ? declaration.body : declaration.value;
  let count = 4;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** A long list as pieces, each built in a function of its own. */
function inPieces(list: string): string {
  const pieces = [""];
  for (const line of list
    .slice(1, -1)
    .trim()
    .split(/(?<=,)\n */)) {
    if (pieces[pieces.length - 1].length > MOST_LIST_BYTES) pieces.push("");
    pieces[pieces.length - 1] += line;
  }
  const built = pieces.map((piece) => `(function () { return [${piece.replace(/,$/, "")}]; })()`);
  return `[].concat(\n  ${built.join(",\n  ")}\n)`;
}

function withListsApart(program: Program): Program {
  const isList = (each: Declaration): each is Constant => "value" in each && each.value.startsWith("[");
  if (program.internals.filter(isList).reduce((sum, { value }) => sum + value.length, 0) <= MOST_LIST_BYTES)
    return program;
  const apart = (each: Declaration): Declaration => (isList(each) ? { ...each, value: inPieces(each.value) } : each);
  return { ...program, internals: program.internals.map(apart) };
}

/** `text` inside one function, which hands out the functions that `names` lists. */
export function enclosed(text: string, names: readonly string[]): string {
  const unpacking = names.map((name, at) => `${name}=predict[${at}]`).reverse();
  return `var predict=(function(){${text}return[${names}]})(),${unpacking};`;
}

/** Every function and internal constant. A great many are enclosed. */
function definitions(
  { routines, internals }: Program,
  print: (declaration: Declaration) => string,
  gap: string,
): string {
  const text = [...routines, ...internals].map(print).join(gap);
  if (internals.length <= MOST_TOP_LEVEL) return text;
  const names = routines.map((routine) => routine.name);
  return enclosed(gap + text + gap, names) + gap;
}

function script(model: Model, options: EmitOptions): string {
  const small = options.optimize === "size";
  const program = withListsApart(writeProgram(model, options, small ? "es5-size" : "es5", !small));
  const assignments = exportedNames(program).map((name) => `  exports.${name} = ${name};\n`);
  const exporting = `if (typeof exports === "object") {\n${assignments.join("")}}\n`;
  if (small) {
    const lists = program.constants.map(squeezed).join("");
    return `${SHORT_BANNER}${lists}${definitions(program, squeezed, "")}${squeeze(exporting)}\n`;
  }
  const lines = [...program.routines, ...program.internals].reduce((sum, each) => sum + lineCount(each), 0);
  const defined = definitions(program, lines > MOST_LINES ? oneLine : readable, "\n");
  return [`// ${BANNER}\n`, ...program.constants.map(readable), defined, exporting].join("\n");
}

/** A script for embedded engines. It is ASCII, so its length is its size. */
export const es5: Target = {
  emit: (model, options) => ({ code: script(model, options) }),
  bytes: (model, options) => script(model, options).length,
};
