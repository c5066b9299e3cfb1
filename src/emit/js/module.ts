// TypeScript, ES and CommonJS modules. ts-morph prints every declaration. A function's body or a table comes from
// the program, and is put in afterwards: an ensemble has a million lines, which ts-morph would scan one by one.

import type { StatementStructures } from "ts-morph";
import type { Model } from "../../model/model.ts";
import { type Code, code, join, trusted } from "../code.ts";
import { BANNER, type EmitOptions, type Emitted, type Target } from "../target.ts";
import { declare, exportedNames, initialiser } from "./declarations.ts";
import { printStructure, StructureKind, VariableDeclarationKind } from "./printer.ts";
import type { ConstantDeclaration, Declaration, FunctionDeclaration } from "./scope.ts";
import { declareTypes, type TypeDeclaration } from "./types.ts";

export type ModuleKind = "typescript" | "es" | "commonjs";

/** How a declaration is printed. An `ambient` one is in a declaration file. */
interface Style {
  readonly exported: boolean;
  readonly typed: boolean;
  readonly ambient?: boolean;
}

const HEADING = code`// ${BANNER}\n`;

function print(structure: StatementStructures): Code {
  return trusted(printStructure(structure, { indentNumberOfSpaces: 2 }));
}

function printType({ doc, exported, ...declaration }: TypeDeclaration): Code {
  const shared = { isExported: exported, docs: doc ? [doc] : [] };
  // An interface with no member would take any value but null and undefined.
  if ("properties" in declaration && declaration.properties.length === 0) {
    return printType({ name: declaration.name, doc, exported, type: code`object` });
  }
  return "type" in declaration
    ? print({ kind: StructureKind.TypeAlias, ...shared, ...declaration })
    : print({ kind: StructureKind.Interface, ...shared, ...declaration });
}

function printConstant(constant: ConstantDeclaration, { exported, typed, ambient }: Style): Code {
  const { name, doc, type, value } = constant;
  const bare = print({
    kind: StructureKind.VariableStatement,
    isExported: exported,
    hasDeclareKeyword: ambient,
    docs: doc ? [doc] : [],
    declarationKind: VariableDeclarationKind.Const,
    declarations: [{ name, type: ambient ? `readonly ${value}` : typed ? type : undefined }],
  });
  return ambient
    ? bare
    : code`${trusted(bare.slice(0, -1))} = ${initialiser(constant)}${typed && !type && " as const"};`;
}

function printFunction({ name, doc, parameters, returns, body }: FunctionDeclaration, style: Style): Code {
  const empty = print({
    kind: StructureKind.Function,
    isExported: style.exported,
    hasDeclareKeyword: style.ambient,
    docs: doc ? [doc] : [],
    name,
    parameters: parameters.map(({ name, type, optional }) =>
      style.typed ? { name, type, hasQuestionToken: optional } : { name },
    ),
    returnType: style.typed ? returns : undefined,
  });
  return style.ambient ? empty : code`${trusted(empty.slice(0, -1))}${body}}`;
}

function printAll(declarations: readonly Declaration[], style: Style): Code[] {
  return declarations.map((each) => ("body" in each ? printFunction(each, style) : printConstant(each, style)));
}

function file(paragraphs: readonly Code[]): Code {
  return code`${HEADING}\n${join(paragraphs, "\n\n")}\n`;
}

function printModule(model: Model, options: EmitOptions, kind: ModuleKind): Emitted {
  const typed = kind === "typescript";
  const declarations = declare(model, options, "module", !typed);
  const types = declareTypes(model, options).flatMap((type) => (typed || type.exported ? printType(type) : []));
  const exports = [...declarations.constants, ...declarations.functions];
  const exported = printAll(exports, { exported: kind !== "commonjs", typed });
  const internals = printAll(declarations.internals, { exported: false, typed });
  if (typed) return { code: file([...types, ...exported, ...internals]) };
  const exporting = code`module.exports = { ${join(exportedNames(declarations), ", ")} };`;
  return {
    code: file(
      kind === "es" ? [...exported, ...internals] : [code`"use strict";`, ...exported, exporting, ...internals],
    ),
    types: file([...types, ...printAll(exports, { exported: true, typed: true, ambient: true })]),
  };
}

export function moduleTarget(kind: ModuleKind): Target {
  return {
    emit: (model, options) => printModule(model, options, kind),
    bytes: (model, options) => Buffer.byteLength(printModule(model, options, kind).code),
  };
}
