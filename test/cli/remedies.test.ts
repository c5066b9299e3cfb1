// Each flag that a message suggests is pasted into a shell, and each config key into a config file, and the error clears.

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { build, loadModel } from "../../src/index.ts";
import { CLI, scratch } from "../support/command.ts";

const ROWS = Array.from({ length: 40 }, (_, row) => [
  `${row % 13}.5`,
  ["red", "blue"][row % 2],
  row % 13 > 5 ? "on" : "off",
]);
const csv = (rows, header = "temp,colour,y") => `${[header, ...rows.map((row) => row.join(","))].join("\n")}\n`;
const withCell = (column, text, rows = ROWS) => rows.with(7, rows[7].with(column, `"${text}"`));
const withColumn = (column, make) => ROWS.map((row, at) => row.with(column, make(at)));

/** A file, the flags that the message must suggest with a value or need none, and any options that cause the error. */
const CASES = {
  "a word among numbers": [csv(withCell(0, "sensor fault")), ["--na", "--categorical", "--ignore"]],
  "a word with a comma and a quote": [csv(withCell(0, "it's late, sorry")), ["--na", "--categorical", "--ignore"]],
  "a word that another column needs": [csv(withCell(0, "off")), ["--categorical", "--ignore"]],
  "a name with a comma and a space": [
    csv(withCell(0, "x"), '"temp, in C",colour,y'),
    ["--na", "--categorical", "--ignore"],
  ],
  "two units": [
    csv(
      withCell(
        0,
        "70F",
        withColumn(0, (at) => `${at}.5C`),
      ),
    ),
    ["--categorical", "--ignore"],
  ],
  "two readings": [csv(withColumn(0, (at) => `"1,${200 + at}"`)), ["--decimal", "--decimal"]],
  "two spellings of a label": [csv(withColumn(2, (at) => ["on", "On", "off"][at % 3])), ["--categorical"]],
  "a word in a target of numbers": [
    csv(
      withCell(
        2,
        "none",
        withColumn(2, (at) => at / 4),
      ),
    ),
    ["--na", "--categorical"],
  ],
  "a cut line": [csv(ROWS.with(9, ["4"])), ["--skip-bad-lines"]],
  "names that look like data": [csv(ROWS, "2023,colour,y"), ["--header"]],
  "a budget that nothing fits": [csv(ROWS), ["--max-bytes"], { maxBytes: 1 }],
  "an option for the other task": [csv(withColumn(2, (at) => at % 3)), ["--task"], { criterion: "mae" }],
};

const FLAG =
  /--(?:skip-bad-lines|header(?= if))|--(?:na|categorical|ignore|decimal|max-bytes|task) (?:(?:'[^']*'|\\')+|[.,](?= )|[\w-]+)/g;
const KEY = /"(?:skipBadLines|header)": true|"\w+": (?:\[.*?"\]|"[^"]*"|\d+)/g;

const flagsOf = (options) => Object.entries(options).map(([key, value]) => `--${key.replace("B", "-b")} ${value}`);

test.each(Object.entries(CASES))("%s", async (_, [table, expected, options = {}]) => {
  const folder = scratch({ "t.csv": table });
  const run = (flags) =>
    spawnSync(`"${process.execPath}" "${CLI}" train t.csv --target y --test none --out m.es5.js ${flags.join(" ")}`, {
      cwd: folder,
      shell: true,
      encoding: "utf8",
    });
  const [, ...remedy] = run(flagsOf(options)).stderr.split("\n");
  const flags = remedy.join("\n").match(FLAG) ?? [];
  expect(flags.map((flag) => flag.split(" ")[0])).toEqual(expected);
  for (const flag of flags) {
    const { status, stderr } = run([...flagsOf(options), flag]);
    expect(status, `${flag}: ${stderr}`).toBe(0);
  }

  const config = join(folder, "espalier.config.json");
  const entry = { data: "t.csv", target: "y", test: "none", out: ["b.es5.js", "b.json"], ...options };
  const buildWith = (key) => {
    writeFileSync(config, JSON.stringify({ models: [{ ...entry, ...JSON.parse(`{${key}}`) }] }));
    return build({ config });
  };
  const { message } = await buildWith("").catch((error) => error);
  expect(message).not.toMatch(/ --[a-z]/);
  const keys = message.slice(message.indexOf("\n")).match(KEY);
  expect(keys.length).toBeGreaterThanOrEqual(expected.length);
  // The names in a message are only an example.
  for (const key of keys.filter((each) => !each.startsWith('"names"'))) {
    await buildWith(key);
    // No remedy may cost the table more than the row at fault.
    expect((await loadModel(join(folder, "b.json"))).training.rows, key).toBeGreaterThanOrEqual(ROWS.length - 1);
  }
});

test("--na takes an amount whole, and a leading dollar sign settles its comma", async () => {
  const rows = withColumn(0, (at) => `"$${1 + (at % 13)},200"`);
  const folder = scratch({
    "t.csv": csv(rows),
    "c.json": '{"models":[{"data":"t.csv","target":"y","na":["$13,200"],"out":"m.json"}]}',
  });
  await build({ config: join(folder, "c.json") });
  expect((await loadModel(join(folder, "m.json"))).training.ranges[0]).toEqual([1200, 12_200]);
});
