import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { explain, tableFromColumns } from "../../../src/index.ts";
import { CLI, espalier, scratch } from "../../support/command.ts";
import { drawColumns, trainOn } from "../../support/tables.ts";

const suggest = async (columns, options = {}) =>
  explain(await trainOn(columns, { threads: 1, ...options }), tableFromColumns(columns), { suggest: true });
const flagsFor = async (columns, options) => (await suggest(columns, options)).suggestions.map(({ flag }) => flag);
const iso = (hours) => new Date(Date.UTC(2024, 0, 1) + hours * 3_600_000).toISOString().slice(0, 19);

const loans = (extra = () => ({})) =>
  drawColumns(1, 800, (random) => {
    const [debt, income] = [2 + 18 * random(), 1 + 9 * random()];
    return { debt, income, age: random(), ...extra(random), y: debt / income > 2 ? "late" : "paid" };
  });
const daily = (spell = iso) =>
  drawColumns(2, 600, (random, row) => ({ at: spell(row), temp: random(), y: (row % 24 > 8 ? 5 : 0) + random() }));

describe("explain --suggest", () => {
  test("finds a quotient, and not again once the model has it", async () => {
    const { score, suggestions, rows } = await suggest(loans());
    expect(suggestions).toMatchObject([{ option: "derive", value: "debt_per_income=debt / income" }]);
    expect(suggestions[0].gain).toBeCloseTo(suggestions[0].score - score);
    expect(suggestions[0].score).toBeGreaterThan(0.99);
    expect(rows).toBe(400);
    expect(await flagsFor(loans(), { derive: [suggestions[0].value] })).toEqual([]);
  });

  test("finds a quotient that only a rule computes", async () => {
    expect(await flagsFor(loans(), { rule: ["debt / income > 15 -> late"] })).toEqual([
      "--derive 'debt_per_income=debt / income'",
    ]);
  });

  test("takes no name that a column has, and reads no ignored column", async () => {
    const columns = loans((random) => ({ Debt_Per_Income: random() }));
    expect(await flagsFor(columns)).toEqual(["--derive 'debt_per_income_2=debt / income'"]);
    expect((await flagsFor(columns, { ignore: ["income"] })).join()).not.toMatch(/=.*\bincome/);
  });

  test("finds a pair among many columns, though neither says much alone", async () => {
    const columns = drawColumns(3, 600, (random) => {
      const row = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`x${at}`, random()]));
      const level = 100 * random();
      return { ...row, inner: level + 2, outer: level + random(), y: 0 };
    });
    columns.y = columns.inner.map((inner, row) => inner - columns.outer[row]);
    expect((await flagsFor(columns))[0]).toBe("--derive 'inner_minus_outer=inner - outer'");
  });

  test("finds a date, unless it is kept or ignored", async () => {
    expect(await flagsFor(daily())).toEqual(["--keep at"]);
    expect(await flagsFor(daily(), { keep: ["at"] })).toEqual([]);
    expect(await flagsFor(daily(), { ignore: ["at"] })).toEqual([]);
  });

  test("finds the time between two timestamps", async () => {
    const columns = drawColumns(4, 400, (random, row) => {
      const hours = 3 * random();
      return { start: iso(7 * row), end: iso(7 * row + hours), x: random(), y: hours + random() };
    });
    expect(await flagsFor(columns)).toEqual(["--derive 'end_since_start=end - start'"]);
  });

  test.for([1, 2, 3, 4, 5, 6])("suggests nothing on noise, seed %i", async (seed) => {
    const columns = drawColumns(seed, 100 * seed, (random, row) => ({
      ...Object.fromEntries([..."abcdef"].map((name) => [name, random()])),
      at: iso(5 * row),
      y: seed % 2 ? random() : random() < 0.3,
    }));
    expect(await flagsFor(columns)).toEqual([]);
  });

  test("keeps a group's rows together, so a formula that only names the group gains nothing", async () => {
    const targets = drawColumns(5, 30, (random) => ({ y: random() })).y;
    const columns = drawColumns(6, 1500, (random, row) => {
      const b = 1000 * random();
      return { unit: `u${row % 30}`, a: b + 2 + (row % 30), b, y: targets[row % 30] };
    });
    expect(await flagsFor(columns, { ignore: ["unit"], split: "random" })).toContain("--derive 'a_minus_b=a - b'");
    expect(await flagsFor(columns, { group: "unit" })).toEqual([]);
  });

  test("refuses a table that is too small to validate on", async () => {
    await expect(suggest({ a: [1, 2, 3, 4], b: [4, 1, 2, 2], y: [0.5, 1.5, 2.5, 1] })).rejects.toThrow(/too few rows/);
  });

  test("prints flags that a shell passes on unchanged", () => {
    const { debt, income, y } = loans();
    const head = `"it's $(touch x) ""owed""",in\`come\` \\ [€],y`;
    const folder = scratch({ "t.csv": [head, ...y.map((label, row) => [debt[row], income[row], label])].join("\n") });
    espalier(folder, "train t.csv --target y --out m.json");
    const [{ flag, value }] = JSON.parse(
      espalier(folder, "explain m.json --data t.csv --suggest --json").stdout,
    ).suggestions;
    expect(espalier(folder, "explain m.json --data t.csv --suggest").stdout).toContain(flag);
    const script = `"$0" "$1" train t.csv --target y --out n.json ${flag}`;
    execFileSync("sh", ["-c", script, process.execPath, CLI], { cwd: folder, stdio: "pipe" });
    expect(JSON.parse(readFileSync(join(folder, "n.json"), "utf8")).training.settings.derive).toEqual([value]);
  });
});

describe("the note on a date that is left out", () => {
  const PLAIN = 'Left out "at", which holds timestamps. To use it, give --keep at.';
  const noteFor = async (columns) => (await trainOn(columns, { threads: 1 })).training.notices[0];

  test("says so when --keep would clearly help", async () => {
    expect(await noteFor(daily())).toMatch(
      /--keep at\. On a sample, --keep at takes a small tree's R² from .* to 0\.9/,
    );
  });

  test("is made for a tree that tests a sum", async () => {
    const columns = drawColumns(1, 240, (random) => {
      const [a, b] = [random(), random()];
      return { at: iso(1e3 * random()), a, b, y: a + b > 1 ? "high" : "low" };
    });
    const { features, training } = await trainOn(columns, { threads: 1, terms: 2, maxLeaves: 2, effort: 0.02 });
    expect([features.some(({ terms }) => terms), training.notices[0]]).toEqual([true, PLAIN]);
  });

  test("names the date that helps", async () => {
    const born = drawColumns(7, 600, (random) => ({ born: iso(-1e5 * random()) }));
    expect(await noteFor({ ...born, ...daily() })).toMatch(/--keep born,at\. On a sample, --keep at takes/);
  });

  test("says no more when it would not", async () => {
    const columns = daily();
    expect(await noteFor({ ...columns, y: columns.temp.map((temp, row) => temp + (row % 5) / 10) })).toBe(PLAIN);
  });

  test("says no more where day and month are in doubt, and --suggest says what it could not try", async () => {
    const columns = daily(
      (row) => `${1 + (Math.floor(row / 24) % 12)}/${1 + Math.floor(row / 288)}/2024 ${row % 24}:00`,
    );
    expect(await noteFor(columns)).toBe(PLAIN);
    expect((await suggest(columns)).notices.join()).toContain('The dates in "at" were not tried.');
  });
});
