import { createRequire } from "node:module";
import type { CodeBlockWriter, Project, StatementStructures } from "ts-morph";

let project: Project | undefined;

/** ts-morph is slow to load, so it waits until it is needed. `require` takes about half as long as `import`. */
export function loadMorph(): typeof import("ts-morph") {
  return createRequire(import.meta.url)("ts-morph");
}

/** A source file of these statements, with a blank line before each. */
export function printStatements(statements: readonly StatementStructures[]): string {
  const { Project, IndentationText } = loadMorph();
  project ??= new Project({
    useInMemoryFileSystem: true,
    skipLoadingLibFiles: true,
    manipulationSettings: { indentationText: IndentationText.TwoSpaces },
  });
  const spaced = statements.flatMap((statement, index) =>
    index > 0 ? [(writer: CodeBlockWriter) => writer.blankLineIfLastNot(), statement] : statement,
  );
  return project.createSourceFile("predictor.ts", { statements: spaced }, { overwrite: true }).getFullText();
}
