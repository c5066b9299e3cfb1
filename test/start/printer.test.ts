import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import * as whole from "ts-morph";
import { expect, test } from "vitest";
import * as built from "../../dist/emit/js/printer.js";
import { ROOT, scratch } from "../support/command.ts";

test("the built printer prints as the whole of ts-morph does, whatever the names and types", () => {
  const pieces = ["a", "é", "温", "😀", "1", " ", '"', "[", "]", "//", "/*", "*/", "\n", "`", ",", "\\u0061"];
  const text = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 5 }).map((each) => each.join(""));
  const members = fc.array(fc.record({ name: text, type: text, hasQuestionToken: fc.boolean() }), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.property(text, members, (name, members) => {
    const { Interface, TypeAlias, VariableStatement } = whole.StructureKind;
    for (const structure of [
      { kind: Interface, properties: members },
      { kind: TypeAlias, type: name },
      { kind: VariableStatement, declarations: members },
      { kind: whole.StructureKind.Function, parameters: members, returnType: name },
    ]) {
      const named = { ...structure, name, docs: [name] };
      expect(built.printStructure(named)).toBe(whole.printStructure(named));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("training to a module loads no TypeScript compiler", () => {
  const words = ["train", join(ROOT, "examples/weather/weather.csv"), "--target", "weather", "--out", "weather.js"];
  const cwd = scratch({ "list.cjs": 'process.on("exit", () => console.log(Object.keys(require.cache).join()));' });
  const command = ["--require", "./list.cjs", join(ROOT, "dist/espalier.cjs"), ...words];
  const printed = execFileSync(process.execPath, command, { cwd, encoding: "utf8", stdio: "pipe" });
  expect(printed).toMatch(/wrote weather\.js[\s\S]*espalier\.cjs/);
  expect(printed).not.toContain("ts-morph");
});

test("the licences of the bundled packages go with them", () => {
  const licences = readFileSync(join(ROOT, "dist/LICENSES.txt"), "utf8");
  for (const name of ["ts-morph", "@ts-morph/common", "code-block-writer", "commander", "csv-parse"])
    expect(licences).toContain(readFileSync(join(ROOT, "node_modules", name, "LICENSE"), "utf8").trim());
});
