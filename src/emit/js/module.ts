// TypeScript, ES and CommonJS modules. ts-morph builds all that they export. Internal functions, of which an
// ensemble can have millions of lines, follow as text: ts-morph would keep a syntax tree of them.

import type { StatementStructures } from "ts-morph";
import type { Model } from "../../model/model.ts";
import { BANNER, type EmitOptions, type Target } from "../target.ts";
import { loadMorph, printStatements } from "./morph.ts";
import { declarationText, exportedNames, type Program, writeProgram } from "./program.ts";
import { typeStructures } from "./types.ts";

export type ModuleKind = "typescript" | "es" | "commonjs";

/** The exports as `kind` spells them, or as a declaration file does. */
function exportStructures(
  model: Model,
  options: EmitOptions,
  program: Program,
  kind: ModuleKind | "types",
): StatementStructures[] {
  const { StructureKind, VariableDeclarationKind } = loadMorph();
  const declared = kind === "types";
  const typed = declared || kind === "typescript";
  const modifiers = { isExported: kind !== "commonjs", hasDeclareKeyword: declared };
  const constants = program.constants.map(
    ({ name, doc, value }): StatementStructures => ({
      kind: StructureKind.VariableStatement,
      ...modifiers,
      docs: doc ? [doc] : [],
      declarationKind: VariableDeclarationKind.Const,
      declarations: [
        declared ? { name, type: `readonly ${value}` } : { name, initializer: typed ? `${value} as const` : value },
      ],
    }),
  );
  const routines = program.routines.map(
    ({ name, doc, parameter, returns, body }): StatementStructures => ({
      kind: StructureKind.Function,
      ...modifiers,
      docs: doc ? [doc] : [],
      name,
      parameters: [typed ? parameter : { name: parameter.name }],
      returnType: typed ? returns : undefined,
      statements: declared ? undefined : (writer) => writer.write(body.replace(/^ {2}/gm, "").trimEnd()),
    }),
  );
  return [...(typed ? typeStructures(model, options) : []), ...constants, ...routines];
}

/** The text before and after what ts-morph prints. */
function surroundings(program: Program, kind: ModuleKind): string[] {
  const internals = program.internals.map((each) => `\n${declarationText(each, "const", kind === "typescript")}`);
  if (kind !== "commonjs") return [`// ${BANNER}\n\n`, internals.join("")];
  const exporting = `\nmodule.exports = { ${exportedNames(program).join(", ")} };\n`;
  return [`// ${BANNER}\n\n"use strict";\n\n`, exporting + internals.join("")];
}

const STAND_IN = "  return;\n";

export function moduleTarget(kind: ModuleKind): Target {
  const programOf = (model: Model, options: EmitOptions): Program =>
    writeProgram(model, options, "module", kind !== "typescript");
  // A search asks the size of many trees that differ only in their functions' bodies.
  const frameBytes = new Map<string, number>();
  return {
    emit(model, options) {
      const program = programOf(model, options);
      const [before, after] = surroundings(program, kind);
      const code = before + printStatements(exportStructures(model, options, program, kind)) + after;
      if (kind === "typescript") return { code };
      return { code, types: `// ${BANNER}\n\n${printStatements(exportStructures(model, options, program, "types"))}` };
    },
    bytes(model, options) {
      const program = programOf(model, options);
      const routines = program.routines.map((routine) => ({ ...routine, body: STAND_IN }));
      const frame = exportStructures(model, options, { ...program, routines }, kind);
      const key = JSON.stringify(frame);
      if (frameBytes.size > 1000) frameBytes.clear();
      if (!frameBytes.has(key))
        frameBytes.set(key, Buffer.byteLength(printStatements(frame)) - routines.length * STAND_IN.length);
      const texts = [...surroundings(program, kind), ...program.routines.map((routine) => routine.body)];
      return texts.reduce((sum, text) => sum + Buffer.byteLength(text), frameBytes.get(key) as number);
    },
  };
}
