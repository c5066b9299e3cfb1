// What a module exports, built and printed by ts-morph.

import type { CodeBlockWriter, Project, StatementStructures } from "ts-morph";
import { loadMorph } from "./morph.ts";
import type { Constant, Routine } from "./scope.ts";
import type { TypeDeclaration } from "./types.ts";

export interface Exports {
  readonly kind: "typescript" | "es" | "commonjs" | "declarations";
  readonly types: readonly TypeDeclaration[];
  readonly constants: readonly Constant[];
  readonly routines: readonly Routine[];
}

let project: Project | undefined;

function structuresOf({ kind, types, constants, routines }: Exports): StatementStructures[] {
  const { StructureKind, VariableDeclarationKind } = loadMorph();
  const declared = kind === "declarations";
  const typed = declared || kind === "typescript";
  const modifiers = { isExported: kind !== "commonjs", hasDeclareKeyword: declared };
  const type = (declaration: TypeDeclaration): StatementStructures =>
    "type" in declaration
      ? { kind: StructureKind.TypeAlias, isExported: true, ...declaration }
      : { kind: StructureKind.Interface, isExported: true, ...declaration };
  const constant = ({ name, doc, value }: Constant): StatementStructures => ({
    kind: StructureKind.VariableStatement,
    ...modifiers,
    docs: doc ? [doc] : [],
    declarationKind: VariableDeclarationKind.Const,
    declarations: [
      declared ? { name, type: `readonly ${value}` } : { name, initializer: typed ? `${value} as const` : value },
    ],
  });
  const routine = ({ name, doc, parameter, returns, body }: Routine): StatementStructures => ({
    kind: StructureKind.Function,
    ...modifiers,
    docs: doc ? [doc] : [],
    name,
    parameters: [typed ? parameter : { name: parameter.name }],
    returnType: typed ? returns : undefined,
    statements: declared ? undefined : (writer) => writer.write(body.replace(/^ {2}/gm, "").trimEnd()),
  });
  return [...(typed ? types.map(type) : []), ...constants.map(constant), ...routines.map(routine)];
}

export function printExports(exports: Exports): string {
  const { IndentationText, Project } = loadMorph();
  project ??= new Project({
    useInMemoryFileSystem: true,
    skipLoadingLibFiles: true,
    manipulationSettings: { indentationText: IndentationText.TwoSpaces },
  });
  const gap = (writer: CodeBlockWriter): unknown => writer.blankLineIfLastNot();
  const statements = structuresOf(exports).flatMap((structure, index) => (index > 0 ? [gap, structure] : [structure]));
  return project.createSourceFile("predictor.ts", { statements }, { overwrite: true }).getFullText();
}
