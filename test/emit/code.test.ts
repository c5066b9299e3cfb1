import { join } from "node:path";
import { Project } from "ts-morph";
import { expect, test } from "vitest";
import { ROOT } from "../support/command.ts";

test("users' text cannot stand in code until it is quoted", () => {
  const project = new Project({ compilerOptions: { strict: true, noEmit: true, allowImportingTsExtensions: true } });
  const tagged = (...values) => `code\`${values.map((value) => `\${${value}}`).join(" ")}\``;
  const uses = {
    [tagged("quoted", "1", "false", "operator")]: true,
    'lines([quoted, "b", undefined])': true,
    [tagged("text")]: false,
    [tagged("prefixed")]: false,
    "lines([quoted, text])": false,
    "join([quoted], text)": false,
    "block(text, [quoted])": false,
  };
  const file = project.createSourceFile(
    join(ROOT, "src/emit/example.ts"),
    [
      'import { block, type Code, code, join, lines } from "./code.ts";',
      `declare const text: string, quoted: Code, operator: "<" | ">", prefixed: \`a\${string}\`;`,
      ...Object.keys(uses).map((use) => `${use};`),
    ].join("\n"),
  );
  const refused = new Set(file.getPreEmitDiagnostics().map((each) => each.getLineNumber()));
  expect(Object.keys(uses).map((_, at) => !refused.has(at + 3))).toEqual(Object.values(uses));
});
