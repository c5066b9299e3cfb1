// ts-morph's printer. In `dist`, the build replaces this file with only the code that these exports need, which loads
// without the TypeScript compiler: see bundle/printer.ts.

export { printStructure, StructureKind, VariableDeclarationKind } from "ts-morph";
