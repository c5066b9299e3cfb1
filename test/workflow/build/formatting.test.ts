import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { build } from "../../../src/index.ts";
import { sameCode } from "../../../src/read-back/same-code.ts";
import { need, ROOT, scratch } from "../../support/command.ts";
import { project, ROOM_MODEL } from "../../support/project.ts";
import { variedScripts } from "../../support/scripts.ts";

const OUT = ["out/a.ts", "out/b.cjs", "out/c.es5.js", "out/d.json", "out/e.firmware.json", "out/f.h", "out/g.py"];

const FORMATTERS = {
  Prettier: (context) => [
    need(context, "prettier"),
    "--write --single-quote --no-semi --use-tabs --print-width=60 out",
  ],
  Biome: () => [join(ROOT, "node_modules/.bin/biome"), "format --write --javascript-formatter-quote-style=single out"],
};

function format(formatter, context, cwd) {
  const [program, words] = FORMATTERS[formatter](context);
  execFileSync(program, words.split(" "), { cwd, stdio: "pipe" });
}

async function built(entry = {}) {
  const room = project([{ ...ROOM_MODEL, out: OUT, ...entry }]);
  await build({ config: room.config });
  const stale = async () => {
    const { models } = await build({ config: room.config, check: true });
    return models[0].files.filter(({ changed }) => changed).map(({ name }) => name.slice(name.lastIndexOf("out/")));
  };
  return { ...room, stale };
}

test.for(Object.keys(FORMATTERS))(
  "files that %s has formatted are not stale, until they are edited",
  async (name, context) => {
    const room = await built({ from: "out/d.json" });
    const before = OUT.map(room.read);
    format(name, context, room.folder);
    expect(OUT.filter((file, at) => room.read(file) !== before[at])).toEqual(OUT.slice(0, 5));
    expect(await room.stale()).toEqual([]);
    room.write("out/a.ts", room.read("out/a.ts").replace("39.5", "39.6"));
    room.write("out/e.firmware.json", room.read("out/e.firmware.json").replace('"light"', '"light "'));
    expect(await room.stale()).toEqual(["out/a.ts", "out/e.firmware.json"]);
  },
);

test("CRLF line endings are not stale, and Python's indentation is", async () => {
  const room = await built();
  for (const name of OUT) room.write(name, room.read(name).replaceAll("\n", "\r\n"));
  expect(await room.stale()).toEqual([]);
  room.write("out/g.py", room.read("out/g.py").replace("        return", "    return"));
  room.write("out/d.json", room.read("out/d.json").replace("39.5", "39. 5"));
  expect(await room.stale()).toEqual(["out/d.json", "out/g.py"]);
});

let scripts: Promise<Record<string, string>>;

test.for(Object.keys(FORMATTERS))("%s leaves every kind of module the same code", async (name, context) => {
  scripts ??= variedScripts(2, 1);
  const files = Object.entries(await scripts).map(([file, text]) => [`out/${file}`, text]);
  const cwd = scratch(Object.fromEntries(files));
  format(name, context, cwd);
  const differing = files.filter(([file, text]) => !sameCode(readFileSync(join(cwd, file), "utf8"), text));
  expect(differing.map(([file]) => file)).toEqual([]);
});

test.for([
  ["(a + b) * c", "a + b * c"],
  ["a + (b + c)", "a + b + c"],
  ["x = 0", "x = -0"],
  ["x = -a", "x = +a"],
  ["a++", "a--"],
  ["a <= 1", "a < 1"],
  ["x = 1", 'x = "1"'],
  ["x = a", 'x = "a"'],
  ['x = "a b"', 'x = "a  b"'],
  ["x = /a/", "x = /a/i"],
  ["x = `a`", "x = `b`"],
  ["x = { a: 1 }", "x = { b: 1 }"],
  ["x = { a: 1 }", "x = { [a]: 1 }"],
  ["x = [1]", "x = [1] as const"],
  ["const a = 1", "let a = 1"],
  ["export const a = 1", "const a = 1"],
  ["type A = readonly B[]", "type A = keyof B[]"],
  ["interface A { b: 1 }", "interface A { b?: 1 }"],
  ["f(function () { return 1; })", "f(() => { return 1; })"],
  ["function f() { return 1; }", "function f() { return\n1; }"],
  ["if (a) b();", "if (a); b();"],
  ["for (a; ; ) b();", "for (; a; ) b();"],
  ["/** Predicts a. */ f()", "/** Predicts b. */ f()"],
  ["f()", "// @ts-nocheck\nf()"],
  ["f()", "f("],
])("%j is not the same code as %j", ([generated, edited]) => {
  expect(sameCode(`\n${generated}\n`, generated)).toBe(true);
  expect(sameCode(edited, generated)).toBe(false);
});
