import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, expect, test } from "vitest";
import { predictRow } from "../../src/model/evaluate.ts";
import { withInputs } from "../../src/model/features.ts";
import { sumFeature } from "../../src/model/sums.ts";
import { readTable, tableFromColumns } from "../../src/workflow/files/table.ts";
import { predict } from "../../src/workflow/predict.ts";
import { report } from "../../src/workflow/report.ts";
import { train } from "../../src/workflow/train/train.ts";
import { need, ROOT, scratch } from "../support/command.ts";
import {
  atMost,
  categoryFeature,
  leaf,
  modelOf,
  numberFeature,
  oneOf,
  randomModel,
  seeded,
} from "../support/models.ts";
import { shifts } from "../support/shifts.ts";

const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

let browser: Browser | undefined;
afterAll(() => browser?.close());

/** `noise` gathers whatever a clean page would not do: log, fail, ask, or fetch. */
async function visit(context, text, name = "report.html") {
  browser ??= await chromium.launch({ executablePath: need(context, "chromium"), args: OFFLINE });
  const address = pathToFileURL(join(scratch({ [name]: text }), name)).href;
  const page = await browser.newPage();
  context.onTestFinished(() => page.close());
  const noise = [];
  for (const event of ["console", "pageerror", "dialog"])
    page.on(event, (what) => noise.push(`${event}: ${what.text?.() ?? what}`));
  page.on("request", (request) => request.url() === address || noise.push(request.url()));
  await page.goto(address);
  return { page, noise };
}

const SCRIPT = "<script>alert(1)</script>";
const IMAGE = '"><img src=x onerror=alert(2)>&lt;';
const COMMENT = "<!--<script>%style%$&";
const hostile = {
  ...modelOf(
    [numberFeature("__proto__"), categoryFeature(COMMENT, [IMAGE, "晴"])],
    [SCRIPT, "好瓜"],
    [atMost(0, 2.5, leaf(0, [0.75, 0.25]), oneOf(1, [0], leaf(0), leaf(1), "right", "left"))],
  ),
  target: "</title>\u0001",
};
const hostileRows = tableFromColumns({
  ["__proto__"]: [1, 3, 4, null],
  [COMMENT]: [IMAGE, "晴", "晴", IMAGE],
  [hostile.target]: [SCRIPT, "好瓜", SCRIPT, SCRIPT],
});

test("the form answers, names stay text, and the page logs and loads nothing", { timeout: 60_000 }, async (context) => {
  const { page, noise } = await visit(context, await report(hostile, hostileRows));
  const shown = async () => [await page.textContent("#answer"), ...(await page.locator("#path li").allTextContents())];
  await page.fill("input", "2.5");
  expect(await shown()).toEqual([SCRIPT, "__proto__ is 2.5, which is up to 2.5"]);
  expect(await page.textContent("#chance")).toContain("75%");
  await page.fill("input", "2.51");
  await page.selectOption("select", "晴");
  expect(await shown()).toEqual(["好瓜", "__proto__ is 2.51, which is over 2.5", `${COMMENT} is 晴`]);
  await page.fill("input", "");
  await page.selectOption("select", "(something else)");
  expect((await shown()).slice(0, 2)).toEqual([SCRIPT, "__proto__ is missing, which goes with “over 2.5”"]);
  await page.selectOption("select", "(missing)");
  expect((await shown())[0]).toBe("好瓜");
  await page.locator("input").pressSequentially("1e");
  expect(await shown()).toEqual([""]);

  expect(await page.locator("script, img").count()).toBe(1);
  for (const name of [SCRIPT, IMAGE, COMMENT]) expect(await page.textContent("#rules")).toContain(name);
  expect(noise).toEqual([]);
});

test("the form takes a formula's operands and a date", { timeout: 60_000 }, async (context) => {
  const { page, noise } = await visit(context, await report(shifts.model, shifts.table));
  const shown = async () => [await page.textContent("#answer"), ...(await page.locator("#path li").allTextContents())];
  expect(await page.locator("label").allTextContents()).toEqual(["ts", "torque", "speed"]);
  expect(await shown()).toEqual(["low", "ts_weekday is Monday to Friday", "power is up to 10"]);
  await page.getByLabel("torque").fill("");
  expect(await shown()).toEqual([
    "high",
    "ts_weekday is Monday to Friday",
    "power is missing, which goes with “over 10”",
  ]);
  await page.getByLabel("ts").fill("2024-03-09T00:00");
  expect(await shown()).toEqual(["off", "ts_weekday is Saturday or Sunday"]);
  await page.getByLabel("ts").fill("");
  expect((await shown())[1]).toContain("ts_weekday is missing");
  expect(await page.textContent("#method")).toContain("power = torque * speed");
  expect(await page.textContent(".figures")).toContain("3 of 3");
  expect(noise).toEqual([]);
});

test.for(["tree", "confusion"])(
  "the %s picture is well-formed whatever the names",
  { timeout: 60_000 },
  async (picture, context) => {
    const { page, noise } = await visit(context, await report(hostile, hostileRows, { picture }), "picture.svg");
    expect(await page.locator("script, img, parsererror").count()).toBe(0);
    expect(await page.textContent("svg")).toContain("好瓜");
    expect(noise).toEqual([]);
  },
);

test.for(["regressor", "shares", "margin"])(
  "a %s's form gives the model's answer",
  { timeout: 60_000 },
  async (kind, context) => {
    const model = randomModel(5, { kind, leaves: 20, categories: false });
    const random = seeded(5);
    const column = () => Array.from({ length: 50 }, () => Math.round(200 * random() - 100));
    const columns = { x: column(), y2: column(), z: column() };
    const y = columns.x.map((value, row) => model.labels[row % model.labels.length] ?? value);
    const { page, noise } = await visit(context, await report(model, tableFromColumns({ ...columns, y })));
    const row = Object.values(columns).map(([value]) => value);
    for (const [index, value] of row.entries()) await page.locator("input").nth(index).fill(String(value));
    const answer = predictRow(model, row);
    expect(await page.textContent("#answer")).toBe(String(model.labels[answer] ?? answer));
    expect(await page.textContent("main")).not.toMatch(/NaN|undefined|\[object/);
    expect(noise).toEqual([]);
  },
);

test("a trained model's page says that it is of the training data, fits a phone, and prints", {
  timeout: 60_000,
}, async (context) => {
  const table = await readTable(join(ROOT, "examples/weather/weather.csv"));
  const model = await train(table, { target: "weather", maxDepth: 3, effort: 0, threads: 1 });
  const { page, noise } = await visit(context, await report(model, table));
  expect(await page.textContent(".warning")).toContain("the data that the model was trained on");
  const summary = await page.textContent(".summary");
  expect(summary).toContain(`${(100 * model.training.score.value).toFixed(1)}%`);
  expect(summary.split(/\.\s/)).toHaveLength(3);
  expect(await page.textContent("#size")).toContain("The ring marks the chosen size");
  await page.setViewportSize({ width: 360, height: 700 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  expect((await page.pdf()).toString("latin1").match(/\/Type \/Page\b/g).length).toBeLessThan(8);
  expect(noise).toEqual([]);
});

test("the form answers as predict does for booleans and missing codes", { timeout: 60_000 }, async (context) => {
  const inputs = [
    { kind: "boolean", name: "open", spellings: ["False", "True"], nullable: true },
    { ...numberFeature("temp"), missingCodes: ["-999"] },
  ];
  const [no, yes] = [leaf(0), leaf(1)];
  const root = oneOf(0, [0], atMost(1, 5, yes, no), oneOf(0, [1], atMost(1, 5, no, yes), no));
  const model = modelOf(inputs, [false, true], [root]);
  const cells = ["True", "False", ""].flatMap((open) => ["-999", "1", "9", ""].map((temp) => ({ open, temp })));
  const table = tableFromColumns({
    open: cells.map(({ open }) => open),
    temp: cells.map(({ temp }) => temp),
    y: cells.map((_, row) => (row % 3 ? "FALSE" : "TRUE")),
  });
  const { page, noise } = await visit(context, await report(model, table));
  expect(await page.locator("option").allTextContents()).toEqual(["false", "true", "(missing)"]);
  const answers = [];
  for (const { open, temp } of cells) {
    await page.selectOption("select", open.toLowerCase() || "(missing)");
    await page.fill("input", temp);
    answers.push(await page.textContent("#answer"));
  }
  expect(answers).toEqual(predict(model, table).predictions.map(String));

  await page.selectOption("select", "false");
  await page.fill("input", "-999");
  expect(await page.locator("#path li").allTextContents()).toEqual([
    "open is false",
    "temp is -999, which means missing and goes with “over 5”",
  ]);
  expect(await page.textContent("#chance")).toContain("100%");
  expect(await page.textContent("main")).toContain("The model takes -999 to mean that a value is missing.");
  expect(await page.textContent("main")).not.toMatch(/NaN|undefined|categories/);
  expect(noise).toEqual([]);
});

test("the form follows a sum, and answers with a leaf's formula", async (context) => {
  const terms = ["a", "b"].map((name) => ({ name, weight: 1, shift: 4, centre: 0 }));
  const linear = { intercept: 16, terms: [{ ...terms[1], weight: 2048 }], low: 0, high: 1600, shift: 4 };
  const model = {
    ...modelOf([numberFeature("a"), numberFeature("b")], [], [atMost(2, 50, leaf(1), { ...leaf(9), linear })]),
    ...withInputs([numberFeature("a"), numberFeature("b")], [sumFeature(terms, () => false)]),
  };
  const rows = tableFromColumns({ a: [10, 60], b: [4, 8], [model.target]: [1, 20] });
  const { page, noise } = await visit(context, await report(model, rows));
  expect(await page.textContent("#answer")).toBe("17");
  expect(await page.textContent("#path")).toBe("a + b is over 50");
  expect(await page.textContent("#evidence")).toContain("1 + 2 * b, kept within 0 to 100");
  await page.locator("form input").first().fill("");
  expect(await page.textContent("#path")).toBe("a + b is up to 50");
  expect(noise).toEqual([]);
});
