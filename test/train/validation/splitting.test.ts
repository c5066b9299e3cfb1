import { describe, expect, test } from "vitest";
import { tableFromColumns } from "../../../src/workflow/files/table.ts";
import { drawColumns, trainOn } from "../../support/tables.ts";

const coin = (random) => (random() < 0.5 ? "p" : "q");
const day = (count) => new Date(15e11 + count * 864e5).toISOString().slice(0, 10);
const trained = async (columns, options?) => (await trainOn(columns, options)).training;
const rowsOf = (columns, rows) =>
  Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, rows.map((row) => values[row])]));
const drawRows = (seed, count, from) =>
  drawColumns(seed, count, (random) => ({ row: Math.floor(random() * from) })).row;

describe("copies", () => {
  const flips = drawColumns(1, 600, (random) => ({ a: random(), b: random(), c: random(), y: coin(random) }));
  const oversampled = rowsOf(flips, drawRows(2, 2400, 600));

  test("stay on one side, for a tree and for a forest", async () => {
    for (const options of [{}, { ensemble: "forest", trees: 10 }]) {
      const { score, notices } = await trained(oversampled, options);
      expect(Math.abs(score.value - 0.5)).toBeLessThan(0.06);
      expect(notices.join()).toContain("copies are held out together");
    }
    expect((await trained(oversampled, { split: "random" })).score.value).toBeGreaterThan(0.85);
  });

  test("stay on one side under different dates", async () => {
    const { score } = await trained({ date: oversampled.y.map((_, row) => day(row)), ...oversampled });
    expect(Math.abs(score.value - 0.5)).toBeLessThan(0.08);
  });

  test("do not hide that a test table is the training table", async () => {
    expect((await trained(oversampled, { test: tableFromColumns(oversampled) })).score).toBeUndefined();
  });

  test.each([
    ["three flags", (k) => ({ a: k & 1, b: (k >> 1) & 1, c: (k >> 2) & 1, y: (k ^ (k >> 1) ^ (k >> 2)) & 1 })],
    ["one-hot columns", (k) => ({ a: +(k % 3 === 0), b: +(k % 3 === 1), c: +(k % 3 === 2), d: k % 7, y: k % 21 < 9 })],
    ["one column", (k) => ({ code: `c${k % 385}`, y: (k % 385) % 2 === 0 })],
    ["a few machines", (k) => ({ mass: Math.sqrt(k % 60), power: 1 / (1 + (k % 60)), y: (k % 60) % 3 })],
    ["a code beside its name", (k) => ({ code: k % 40, name: `n${k % 40}`, month: k % 11, y: (k % 440) % 3 })],
  ])("of a table of %s are chance", async (_name, makeRow) => {
    const columns = drawColumns(1, 4000, (random) => makeRow(Math.floor(random() * 9240)));
    const { score, notices } = await trained(columns);
    expect(notices.join()).not.toContain("copies");
    expect(score.value).toBeGreaterThan(0.95);
  });
});

describe("an id that repeats", () => {
  const patients = drawColumns(1, 400, (random) => ({ age: random(), height: random(), y: coin(random) }));
  const visits = (name, seed = 2, from = 0) => {
    const rows = drawRows(seed, 1600, 200).map((row) => row + from);
    return { [name]: rows.map((row) => `P${row}`), pulse: drawRows(seed + 1, 1600, 1e6), ...rowsOf(patients, rows) };
  };

  test.each([
    ["patient_id", {}],
    ["Subject", {}],
    ["customerID", { ignore: ["customerID"] }],
  ])("is the group and no feature, as %s with %j", async (name, options) => {
    const { inputs, training } = await trainOn(visits(name), options);
    expect(inputs.map((input) => input.name)).not.toContain(name);
    expect(training.score.split).toBe("groups");
    expect(training.score.value).toBeLessThan(0.62);
  });

  test("is a feature when it is kept, and in a retrain of a model that has it", async () => {
    const from = await trainOn(visits("patient_id"), { keep: ["patient_id"] });
    expect(from.training.score.split).toBe("random");
    expect((await trainOn(visits("patient_id"), { from })).inputs[0].name).toBe("patient_id");
  });

  test("keeps the same patients out of a test table's score", async () => {
    const scoreOn = (from) => trained(visits("id"), { group: "id", test: tableFromColumns(visits("id", 7, from)) });
    const [same, half, other] = await Promise.all([0, 100, 200].map(scoreOn));
    expect([same.score, other.score.rows]).toEqual([undefined, 1600]);
    expect(same.notices.join()).toContain('has a "id" that was trained on');
    expect(half.score.rows).toBe(visits("id", 7, 100).id.filter((id) => id.slice(1) >= 200).length);
  });
});

describe("time", () => {
  const drifting = drawColumns(1, 1500, (random, row) => ({
    date: day(row),
    price: row * 0.02 + random(),
    noise: random(),
    y: row * 0.05 + 10 * random(),
  }));

  test.each([
    ["in order", [...Array(1500).keys()]],
    ["newest first", [...Array(1500).keys()].reverse()],
    ["shuffled", [...Array(1500).keys()].map((row) => (row * 611) % 1500)],
  ])("a dated table is scored on its latest rows: %s", async (_name, order) => {
    const { score } = await trained(rowsOf(drifting, order));
    expect(score).toMatchObject({ split: "latest", rows: 300 });
    expect(score.value).toBeLessThan(0.5);
  });

  test.each([
    ["20240305", (text) => Number(text.replaceAll("-", ""))],
    ["05MAR2024", (text) => new Date(text).toUTCString().slice(5, 16).replaceAll(" ", "").toUpperCase()],
    ["Mar 2024", (text) => new Date(text).toUTCString().slice(8, 16)],
  ])("dates such as %s are known under any name", async (_name, spell) => {
    const { date, ...rest } = rowsOf(drifting, drawRows(1, 300, 1500));
    expect((await trained({ ...rest, sold: date.map(spell) })).score.split).toBe("latest");
  });

  test("a dated table whose ids repeat is scored on the latest rows of other ids", async () => {
    const store_id = drawRows(3, 1500, 30);
    const { score } = await trained({ store_id, ...drifting });
    expect(score).toMatchObject({ split: "groups", rows: 300 });
    expect(score.value).toBeLessThan(0.5);
    const stores = rowsOf(
      drawColumns(4, 30, (random) => ({ area: random(), y: random() })),
      store_id,
    );
    expect((await trained({ store_id, date: drifting.date, ...stores })).score.value).toBeLessThan(0.5);
  });

  test("a date of birth does not date a row", async () => {
    const { date, ...rest } = rowsOf(drifting, drawRows(1, 400, 1500));
    expect((await trained({ birth_date: date, ...rest })).score.split).toBe("random");
  });

  test("where the latest rows lack a label, each label is held out in blocks", async () => {
    const columns = drawColumns(1, 1200, (random, row) => ({
      date: day(row),
      x: random() + (row >= 600),
      y: row >= 600,
    }));
    expect((await trained(columns)).score).toMatchObject({ split: "blocks", value: expect.closeTo(1, 1) });
  });

  test.each([true, false])("devices that take turns are a log, with timestamps: %s", async (dated) => {
    const devices = [0, 1, 2, 3].map((at) => ({ device: `d${at}`, a: 0, b: 0, c: 0, y: "p" }));
    const columns = drawColumns(1, 6000, (random, row) => {
      const now = devices[row % 4];
      for (const sensor of "abc") now[sensor] += random() - 0.5;
      if (row % 120 < 4) now.y = coin(random);
      return { ...(dated && { at: 17e8 + 60 * (row >> 2), when: day(row >> 2) }), ...now };
    });
    const { score } = await trained(columns);
    expect(score.split).toBe(dated ? "latest" : "blocks");
    expect(score.value).toBeLessThan(0.62);
  });
});

describe("a column that rises", () => {
  const staysIn = async (name, value, label = (row) => "abac"[Math.floor(row / 100)]) => {
    const make = (random, row) => ({ [name]: value(row, random), a: random(), b: random(), y: label(row) });
    return (await trainOn(drawColumns(1, 400, make), { test: "none" })).inputs[0].name === name;
  };

  const episodes = (row) => "ab"[Math.floor(row / 30) % 2];

  test.each([
    ["seconds_elapsed", (row) => row * 0.16],
    ["t", (row) => row],
    ["time[ms]", (row, random) => 5000 + 20 * row + Math.floor(19 * random())],
    ["zeit", (row, random) => 81_234 + 10 * row + Math.floor(3 * random())],
    ["k", (row) => 700 + 5 * row],
    ["shared", (row) => (row >> 2) / 10],
    ["again", (row) => (row % 100) * 16],
    ["gappy", (row) => (row % 15 === 3 ? null : row / 2)],
    ["seconds", (row) => 900 - row / 2],
    ["newest first", (row) => 900 - row / 2, episodes],
    ["uneven", (row) => row ** 3, episodes],
  ])("%s is a clock", async (name, value, label) => {
    expect(await staysIn(name, value, label)).toBe(false);
  });

  const sorted = (draw) => drawColumns(3, 400, (random) => ({ x: draw(random) })).x.sort((a, b) => a - b);
  const [incomes, ages] = [sorted((random) => 1e5 * random()), sorted((random) => Math.floor(18 + 60 * random()))];

  test.each([
    ["income", (row) => incomes[row], undefined],
    ["age", (row) => ages[row], undefined],
    ["pressure", (row) => 900 + row / 2, (row) => (row > 250 ? "high" : "low")],
    ["speed [m/s]", (row) => 3 + row / 10, (row) => (row > 250 ? "high" : "low")],
    ["delivery_time", (row) => Math.exp(incomes[row] / 1e4), (row) => (row > 250 ? "late" : "early")],
    ["time_left", (row) => 80 - (row % 80), (row) => (row % 80 > 70 ? "hurry" : "wait")],
    ["charge", (row) => 100 - row / 5, (row) => (row > 250 ? "low" : "high")],
    ["hour", (row) => row % 24, (row) => (row % 24 > 7 && row % 24 < 18 ? "day" : "night")],
    ["wear", (row) => (row % 80) * 3, (row) => (row % 80 > 70 && row % 3 === 0 ? "fails" : "works")],
  ])("%s is a feature", async (name, value, label) => {
    expect(await staysIn(name, value, label)).toBe(true);
  });
});
