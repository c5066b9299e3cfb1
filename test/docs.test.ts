import { execSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { recordedPipelines } from "./import/pipelines/compare.mjs";
import { savedModel } from "./import/saved.ts";
import { CLI, need, ROOT, scratch } from "./support/command.ts";
import { blocksIn, QUICK_NPM } from "./support/pages.ts";

const pagesIn = (folder) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith(".md") && !name.includes("node_modules"))
    .map((name) => join(folder, name));
const PAGES = ["README.md", "CHANGELOG.md", ...pagesIn("docs"), ...pagesIn("examples")];

/** Benchmarks need Python's libraries, tables that are not distributed, or thousands of compiles. */
const BENCHMARK = /\bpython |micromamba |npm run (bench|fit-flash) /;

/** `.ci/run` is what runs `npm ci` and `npm test`, and package.test.ts installs the tarball. */
function scriptOf(page) {
  const blocks = blocksIn(page, "sh|console").filter((block) => !BENCHMARK.test(block) && !block.includes(".tgz"));
  return blocks.join("").replace(/^npm ci && (npm test\n)?/gm, "");
}

const PROGRAMS = {
  "verify .*\\.h\\b|^cc ": "cc",
  "verify .*atmega|^avr-gcc ": "avr-gcc",
  "verify .*cortex": "arm-none-eabi-gcc",
  "verify .*\\.rs\\b": "rustc",
  "^duk ": "duk",
  "^git ": "git",
  "--out \\S+\\.(pdf|png)": "chromium",
};

/** What a page's reader is taken to have already. */
const GIVEN = {
  "docs/build.md": (folder) => {
    writeFileSync(join(folder, "espalier.config.json"), blocksIn("docs/build.md", "json")[0]);
    cpSync(join(ROOT, "examples/weather/weather.csv"), join(folder, "data/weather.csv"));
  },
  "docs/import.md": (folder) => cpSync(savedModel("xgboost-3.4/two.ubj"), join(folder, "churn.ubj")),
  "docs/import-scikit-learn.md": (folder) => {
    const [recorded] = recordedPipelines(join(ROOT, "test/import/pipelines/recorded.json.gz"));
    writeFileSync(join(folder, "churn.sklearn.json"), recorded.export);
  },
  "docs/review.md": (folder) => execSync("git init", { cwd: folder, stdio: "pipe" }),
  "docs/spark.md": (folder) => cpSync(savedModel("spark-4.1/tree-many"), join(folder, "pipeline"), { recursive: true }),
  "docs/tables.md": (folder) => {
    const files = ["ann", "bob", "cy"].flatMap((subject) => [
      [`logs/${subject}/sit1.csv`, `ax,ay\n${"1,2\n2,1\n".repeat(10)}`],
      [`logs/${subject}/walk12.csv`, `ax,ay\n${"8,2\n9,1\n".repeat(10)}`],
    ]);
    cpSync(scratch(Object.fromEntries(files)), folder, { recursive: true });
  },
};

/** A stand-in for the built repository, which commands may write in. It has no `prepare`, so nothing builds it again. */
function repository() {
  const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const folder = scratch({
    "bin/espalier": `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`,
    "package.json": JSON.stringify({ ...manifest, scripts: { demo: manifest.scripts.demo } }),
  });
  chmodSync(join(folder, "bin/espalier"), 0o755);
  for (const name of ["dist", "templates"]) symlinkSync(join(ROOT, name), join(folder, name));
  const filter = (path) => basename(path) !== "node_modules";
  cpSync(join(ROOT, "examples"), join(folder, "examples"), { recursive: true, filter });
  return folder;
}

test.for(PAGES.filter(scriptOf))("the commands in %s run, in order, from the repository's root", (page, context) => {
  const script = scriptOf(page);
  for (const [pattern, program] of Object.entries(PROGRAMS))
    if (new RegExp(pattern, "m").test(script)) need(context, program);
  const folder = repository();
  GIVEN[page]?.(folder);
  const env = { ...process.env, ...QUICK_NPM, PATH: join(folder, "bin") + delimiter + process.env.PATH };
  const printed = execSync(`set -e\n${script}`, { cwd: folder, env, stdio: "pipe" }).toString();
  // Other pages also show output from data that is not here.
  const shown = page.includes("walkthroughs") ? blocksIn(page, "text") : [];
  expect(printed.split("\n")).toEqual(expect.arrayContaining(shown.flatMap((block) => block.trimEnd().split("\n"))));
});

test("no command escapes being run by standing in a block of text", () => {
  const commands = PAGES.flatMap((page) => blocksIn(page, "text")).filter((block) =>
    /^(espalier|npx|npm|node|git|cc) /m.test(block),
  );
  expect(commands.filter((block) => !BENCHMARK.test(block))).toEqual([]);
});

test("no command fetches espalier by its name, which may be another package's", () => {
  const fetching = /\b(npx|bunx|dlx|npm exec)( -\S+)* espalier/;
  expect(PAGES.filter((page) => fetching.test(readFileSync(join(ROOT, page), "utf8")))).toEqual([]);
});

test("every link between pages leads to a file, and to a heading if it names one", () => {
  const read = (page) => readFileSync(join(ROOT, page), "utf8");
  const anchorsOf = (page) =>
    read(page)
      .match(/(?<=^#+ ).*/gm)
      .map((heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, target, anchor]) => {
      const path = target ? join(dirname(page), target) : page;
      return existsSync(join(ROOT, path)) && (!anchor || anchorsOf(path).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
