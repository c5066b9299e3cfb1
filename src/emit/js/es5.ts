import type { Model } from "../../model/model.ts";
import { BANNER, type EmitOptions, SIGNATURE, type Target } from "../target.ts";
import { declarationText, exportedNames, writeProgram } from "./program.ts";

/** MuJS cannot jump far into a script, and declaring this many functions takes it a sixth of the way. */
const MOST_BEFORE_A_JUMP = 1000;

/** Drops the spaces and semicolons that nothing needs. The code has no comment and no regular expression. */
function squeeze(code: string): string {
  return code.replace(/("(?:\\.|[^"\\])*"|(?<=[\w$]) (?=[\w$]))|;\s*(?=\})|\s+/g, "$1");
}

function script(model: Model, options: EmitOptions): string {
  const small = options.optimize === "size";
  const program = writeProgram(model, options, small ? "es5-size" : "es5", !small);
  const declarations = [...program.constants, ...program.routines, ...program.internals];
  const pieces = declarations.map((each) => declarationText(small ? { ...each, doc: undefined } : each, "var", false));
  const assignments = exportedNames(program).map((name) => `  exports.${name} = ${name};\n`);
  const exporting = `if (typeof exports === "object") {\n${assignments.join("")}}\n`;
  const far = declarations.length > MOST_BEFORE_A_JUMP;
  pieces.splice(
    program.constants.length + program.routines.length,
    0,
    far ? `(function () {\n${exporting}})();\n` : exporting,
  );
  return small ? `// ${SIGNATURE}\n${pieces.map(squeeze).join("")}\n` : [`// ${BANNER}\n`, ...pieces].join("\n");
}

/** A script for embedded engines. It is ASCII, so its length is its size. */
export const es5: Target = {
  emit: (model, options) => ({ code: script(model, options) }),
  bytes: (model, options) => script(model, options).length,
};
