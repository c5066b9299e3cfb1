// An ES5 script for embedded engines. It has its own few lines to print a declaration, so it never loads ts-morph.

import type { Model } from "../../model/model.ts";
import { type Code, code, join, trusted } from "../code.ts";
import { BANNER, type EmitOptions, SIGNATURE, type Target } from "../target.ts";
import { type Declarations, declare, exportedNames, initialiser } from "./declarations.ts";
import type { ConstantDeclaration, Declaration } from "./scope.ts";

// MuJS holds line numbers and jump addresses in 16 bits, and Duktape the number of a function's constants.
// These leave room for the user's code in the same script.
const MOST_LINES = 50_000;
const MOST_TOP_LEVEL = 1000;
const MOST_LIST_BYTES = 10_000;

/** The first line under `--optimize size`. */
export const SHORT_BANNER: Code = code`// ${SIGNATURE}\n`;

/** Drops the spaces and semicolons that nothing needs. The code has no comment and no regular expression. */
function minify(source: Code): Code {
  return trusted(source.replace(/("(?:\\.|[^"\\])*"|(?<=[\w$]) (?=[\w$]))|;\s*(?=\})|\s+/g, "$1"));
}

export function readable(declaration: Declaration): Code {
  const { name } = declaration;
  const doc = declaration.doc && code`/** ${declaration.doc} */\n`;
  if ("value" in declaration) return code`${doc}var ${name} = ${initialiser(declaration)};\n`;
  return code`${doc}function ${name}(${join(
    declaration.parameters.map((each) => each.name),
    ", ",
  )}) {\n${declaration.body}}\n`;
}

function minified(declaration: Declaration): Code {
  return minify(readable({ ...declaration, doc: undefined }));
}

function oneLine(declaration: Declaration): Code {
  return trusted(readable(declaration).replace(/\n */g, ""));
}

/** The lines that a declaration takes, with its comment and the gap after it. */
function lineCount(declaration: Declaration): number {
  const text = "body" in declaration ? declaration.body : declaration.value;
  let count = 4;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** A long list as pieces, each built in a function of its own. */
function inPieces({ value, items = [] }: ConstantDeclaration): Code {
  const pieces: Code[][] = [[]];
  let bytes = 0;
  for (const item of items) {
    if (bytes > MOST_LIST_BYTES) [bytes, pieces[pieces.length]] = [0, []];
    pieces[pieces.length - 1].push(item);
    bytes += item.length + 1;
  }
  const lists = value.includes("\n") ? pieces.map((piece) => code`[${join(piece, ",")}]`) : [value];
  return code`[].concat(\n  ${join(
    lists.map((list) => code`(function () { return ${list}; })()`),
    ",\n  ",
  )}\n)`;
}

function withListsApart(declarations: Declarations): Declarations {
  const { internals } = declarations;
  const isList = (each: Declaration): each is ConstantDeclaration => "items" in each;
  if (internals.filter(isList).reduce((sum, { value }) => sum + value.length, 0) <= MOST_LIST_BYTES)
    return declarations;
  return {
    ...declarations,
    internals: internals.map((each) => (isList(each) ? { ...each, value: inPieces(each) } : each)),
  };
}

/** `text` inside one function, which hands out the functions that `names` lists. */
export function enclosed(text: Code, names: readonly Code[]): Code {
  const unpacking = names.map((name, at) => code`${name}=${names[0]}[${at}]`).reverse();
  return code`var ${names[0]}=(function(){${text}return[${join(names, ",")}]})(),${join(unpacking, ",")};`;
}

/** Every function and internal constant. A great many are enclosed. */
function definitions({ functions, internals }: Declarations, print: (each: Declaration) => Code, gap: "" | "\n"): Code {
  const text = join([...functions, ...internals].map(print), gap);
  if (internals.length <= MOST_TOP_LEVEL) return text;
  const names = functions.map(({ name }) => name);
  return code`${enclosed(code`${gap}${text}${gap}`, names)}${gap}`;
}

function script(model: Model, options: EmitOptions): Code {
  const small = options.optimize === "size";
  const declarations = withListsApart(declare(model, options, small ? "es5-size" : "es5", !small));
  const { constants, functions, internals } = declarations;
  const assignments = exportedNames(declarations).map((name) => code`  exports.${name} = ${name};\n`);
  const exporting = code`if (typeof exports === "object") {\n${join(assignments, "")}}\n`;
  if (small) {
    const lists = join(constants.map(minified), "");
    return code`${SHORT_BANNER}${lists}${definitions(declarations, minified, "")}${minify(exporting)}\n`;
  }
  const lines = [...functions, ...internals].reduce((sum, each) => sum + lineCount(each), 0);
  const defined = definitions(declarations, lines > MOST_LINES ? oneLine : readable, "\n");
  return join([code`// ${BANNER}\n`, ...constants.map(readable), defined, exporting], "\n");
}

/** The script is ASCII, so its length is its size. */
export const es5: Target = {
  emit: (model, options) => ({ code: script(model, options) }),
  bytes: (model, options) => script(model, options).length,
};
