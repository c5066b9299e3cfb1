import { execSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CLI, need, ROOT, scratch } from "./support/command.ts";

const pagesIn = (folder) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith(".md") && !name.includes("node_modules"))
    .map((name) => join(folder, name));
const PAGES = ["README.md", "CHANGELOG.md", ...pagesIn("docs"), ...pagesIn("examples")].map((page) => {
  const text = readFileSync(join(ROOT, page), "utf8");
  return { page, text, script: [...text.matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block).join("") };
});

const PROGRAMS = {
  "verify .*\\.h\\b": "cc",
  "verify .*atmega": "avr-gcc",
  "verify .*cortex": "arm-none-eabi-gcc",
  "^duk ": "duk",
};

test.for(PAGES.filter(({ script }) => script))(
  "the commands in $page run, in order, from the repository's root",
  ({ script }, context) => {
    for (const [pattern, program] of Object.entries(PROGRAMS))
      if (new RegExp(pattern, "m").test(script)) need(context, program);
    const folder = scratch({ "bin/espalier": `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n` });
    chmodSync(join(folder, "bin/espalier"), 0o755);
    cpSync(join(ROOT, "examples"), join(folder, "examples"), {
      recursive: true,
      filter: (path) => !path.endsWith("node_modules"),
    });
    const env = { ...process.env, PATH: join(folder, "bin") + delimiter + process.env.PATH };
    expect(() => execSync(`set -e\n${script}`, { cwd: folder, env, stdio: "pipe" })).not.toThrow();
  },
);

test("every link between pages leads to a file", () => {
  const broken = PAGES.flatMap(({ page, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]+)/g)]
      .map(([, target]) => join(dirname(page), target))
      .filter((path) => !existsSync(join(ROOT, path))),
  );
  expect(broken).toEqual([]);
});
