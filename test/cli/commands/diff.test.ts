import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { formatModel } from "../../../src/model/file.ts";
import { CLI, espalier, need, scratch } from "../../support/command.ts";
import { atMost, leaf, modelOf, numberFeature, randomModel } from "../../support/models.ts";

const FEATURES = [numberFeature("light"), numberFeature("co2")];
const lit = (threshold) =>
  formatModel(
    modelOf(
      FEATURES,
      ["empty", "occupied"],
      [atMost(0, threshold, leaf(0), atMost(1, 460, leaf(0), leaf(1), "left"), "left")],
    ),
  );
const RULE = "350 < light <= 365 and co2 > 460: occupied -> empty";
const files = () =>
  scratch({
    "old.json": lit(350),
    "new.json": lit(365),
    "rows.csv": "co2,light,y\n500,360,empty\n500,400,occupied\n100,0,empty\n100,400,empty\n",
    "unlabelled.csv": "light;co2\n360;500\n",
    "forest.json": formatModel(randomModel(1, { kind: "vote" })),
  });

test("exits with 1 and prints the rule on a difference, and with 0 on none", () => {
  const folder = files();
  expect(espalier(folder, "diff old.json new.json")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(RULE),
  });
  expect(espalier(folder, "diff old.json old.json")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("equivalent"),
  });
  expect(espalier(folder, "diff old.json new.json --format markdown").stdout).toContain("| `occupied` | `empty` |");
});

test("--fail-above passes a share that is not over it", () => {
  const folder = files();
  const run = (share) => espalier(folder, `diff old.json new.json --data rows.csv --json --fail-above ${share}`);
  const { status, stdout } = run(0.25);
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    equivalent: false,
    changedRows: 1,
    score: { metric: "accuracy", before: 0.75, after: 1 },
    changes: [{ from: "occupied", to: "empty", rows: 1, fixed: 1, broken: 0 }],
  });
  expect(run(0.2).status).toBe(1);
});

test("a table without the target is counted and not scored", () => {
  const { stdout } = espalier(files(), "diff old.json new.json --data unlabelled.csv");
  expect(stdout).toContain("1 of 1 row changes (100%).");
  expect(stdout).not.toContain("accuracy");
});

test("--json lists every rule, and text the first 50", () => {
  const [before, after] = [1, 2].map((seed) => formatModel(randomModel(seed, { kind: "regressor", leaves: 3000 })));
  const folder = scratch({ "old.json": before, "new.json": after });
  const { changes, totalChanges } = JSON.parse(espalier(folder, "diff old.json new.json --json").stdout);
  expect(totalChanges).toBeGreaterThan(400);
  expect(changes).toHaveLength(totalChanges);
  expect(espalier(folder, "diff old.json new.json").stdout.match(/ -> /g)).toHaveLength(50);
  expect(JSON.parse(espalier(folder, "diff old.json old.json --json").stdout).changes).toEqual([]);
});

test.each([
  ["old.json", "two models"],
  ["old.json new.json new.json", "two models"],
  ["old.json absent.ts", "no such"],
  ["old.json rows.csv", "not an espalier model"],
  ["old.json new.json --fail-above 0.1", "--fail-above needs --data"],
  ["old.json new.json --delimiter tab", "--delimiter needs --data"],
  ["old.json new.json --data rows.csv --target z", 'no column "z"'],
  ["old.json new.json --tolerance 1", "--tolerance is for regression"],
  ["old.json new.json --json --format markdown", "--format does not apply with --json"],
  ["old.json new.json --format html", "--format takes"],
  ["old.json forest.json", "Give --data"],
])("diff %s is refused", (words, message) => {
  expect(espalier(files(), `diff ${words}`)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

describe("in git", () => {
  function repository(context) {
    need(context, "git");
    const folder = scratch({
      "a room.json": lit(350),
      "gone.json": lit(1),
      ".gitattributes": "*.json diff=espalier\n",
    });
    const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false"];
    const git = (...words) =>
      execFileSync("git", [...settings.flatMap((setting) => ["-c", setting]), ...words], {
        cwd: folder,
        encoding: "utf8",
      });
    git("init", "--quiet");
    git("add", ".");
    git("commit", "--quiet", "--message", "Add the models");
    writeFileSync(join(folder, "a room.json"), lit(365));
    return { folder, git };
  }

  test("either side may be REV:path", (context) => {
    const { folder } = repository(context);
    expect(espalier(folder, ["diff", "HEAD:a room.json", "a room.json"]).stdout).toContain(RULE);
    expect(espalier(folder, ["diff", "a room.json", "HEAD:./a room.json"]).stdout).toContain("empty -> occupied");
    expect(espalier(folder, "diff HEAD:absent.json gone.json")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("git says"),
    });
  });

  test("a revision is never taken for an option, nor a file with a colon for a revision", (context) => {
    const { folder } = repository(context);
    expect(espalier(folder, "diff -- --batch-check=x:gone.json gone.json").stderr).toContain(
      "cannot start with a dash",
    );
    writeFileSync(join(folder, "HEAD:gone.json"), lit(365));
    expect(espalier(folder, ["diff", "HEAD:gone.json", "a room.json"]).status).toBe(0);
  });

  test("the diff driver shows rules, and goes on past new, deleted and damaged files", (context) => {
    const { folder, git } = repository(context);
    rmSync(join(folder, "gone.json"));
    writeFileSync(join(folder, "new.json"), lit(2));
    git("add", ".");
    git("config", "diff.espalier.command", `"${process.execPath}" "${CLI}" diff --git-driver --`);
    const shown = git("diff", "--no-renames", "HEAD");
    expect(shown).toContain(RULE);
    expect(shown).toContain("espalier diff gone.json\nThe file is deleted.");
    expect(shown).toContain("espalier diff new.json\nThe file is new.");
    writeFileSync(join(folder, "a room.json"), "<<<<<<<");
    expect(git("diff", "--no-renames", "HEAD")).toMatch(/No rules can be shown[\s\S]*new\.json/);
  });
});

test("a generated module is read back, and a hand edit is an error with its line", () => {
  const folder = files();
  espalier(folder, "generate old.json --out old.ts");
  expect(espalier(folder, "diff old.ts new.json --data rows.csv").stdout).toContain(
    `${RULE}  [1 row: 1 fixed, 0 broken]`,
  );
  const lines = readFileSync(join(folder, "old.ts"), "utf8").split("\n");
  const at = lines.findIndex((line) => line.includes("if ("));
  writeFileSync(join(folder, "old.ts"), lines.toSpliced(at, 0, "  process.exit(7);").join("\n"));
  expect(espalier(folder, "diff old.ts new.json")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`old.ts, line ${at + 1}`),
  });
});
