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

const TYPED = [
  "0,1",
  "0.1",
  "−3",
  "-3",
  "+3",
  "1,234",
  "1.234",
  "1.234,5",
  "1 234",
  "3e2",
  "1e",
  "--3",
  "3-",
  "(3)",
].concat(["–3", "３", "0x10", "1,2,3", "$3", "3 kg", "3%", "NA", "?", " 2 ", "∞"]);

test.for([{}, { decimal: ",", grouped: true }, { unit: "kg" }])(
  "a number that is typed key by key into a column of %j gets predict's answer or is refused",
  { timeout: 60_000 },
  async (format, context) => {
    // Every way to misread one of the texts ends on another leaf.
    const cuts = [-1, 0.05, 0.5, 1.1, 1.5, 2.5, 5, 12, 100, 500, 1234.2, 5000];
    const root = cuts.reduceRight((rest, cut, place) => atMost(0, cut, leaf(place), rest), leaf(cuts.length));
    const model = modelOf([{ ...numberFeature("x"), ...format }], [], [atMost(0, Infinity, root, leaf(-1))]);
    const { page, noise } = await visit(context, await report(model, tableFromColumns({ x: [0, 1.125], y: [1, 4] })));
    const shown = () =>
      page.evaluate(() => ["answer", "cautions"].map((id) => document.getElementById(id).textContent));
    expect(await shown()).toEqual(["4", ""]);
    const answers = {};
    for (const text of TYPED) {
      await page.locator("input").selectText();
      await page.keyboard.type(text);
      const [answer, caution] = await shown();
      answers[text] = answer;
      if (answer === "") expect(caution, text).toContain(`"${text}" in "x"`);
      else expect(answer, text).toBe(String(predict(model, tableFromColumns({ x: [text] })).predictions[0]));
    }
    expect(answers).toMatchObject({ "0,1": "2", "−3": "0", "1 234": "10", NA: "-1", "--3": "", "1,2,3": "" });
    await page.fill("input", "900");
    expect(await shown()).toEqual(["10", expect.stringContaining("x is 900, outside the known range of 0 to 1.125")]);
    expect(noise).toEqual([]);
  },
);

/** A tree with a leaf for each of 1001, 1002 and so on, each split parting them at `share` of the way. */
function numbered(leaves, share, name = "x") {
  const grow = (from, to) => {
    const cut = from + Math.floor((to - from) * share);
    return from === to ? leaf(1000 + from) : atMost(0, cut + 0.5, grow(from, cut), grow(cut + 1, to));
  };
  return report(
    modelOf([numberFeature(name)], [], [grow(1, leaves)]),
    tableFromColumns({ [name]: [1, 2], y: [1001, 1002] }),
  );
}

test.for([
  [12, 0, "x"],
  [60, 0.4, "x"],
  [40, 0.3, "the_rather_long_name_of_a_column"],
])(
  "a tree of %d leaves parted at %d by %s is whole and legible everywhere",
  { timeout: 60_000 },
  async ([leaves, share, name], context) => {
    const { page } = await visit(context, await numbered(leaves, share, name));
    for (const [media, width] of [
      ["screen", 1200],
      ["screen", 720],
      ["screen", 360],
      ["print", 688],
    ]) {
      await page.emulateMedia({ media });
      await page.setViewportSize({ width, height: 800 });
      const text = (await page.locator("#tree, #parts").allInnerTexts()).join("\n");
      const { headings, scales, overflow } = await page.evaluate(() => {
        const visible = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
        return {
          headings: visible("[id^=part-] > h3").map((each) => each.textContent),
          scales: visible(".tree svg").map((each) => each.getScreenCTM().a),
          overflow: document.documentElement.scrollWidth - innerWidth,
        };
      });
      expect(text.match(/\b1,0\d\d\b/g)).toHaveLength(leaves);
      expect(new Set(text.match(/Part \d+/g))).toEqual(new Set(headings));
      expect(headings.length > 0).toBe(leaves > 16);
      expect(11.5 * Math.min(...scales)).toBeGreaterThanOrEqual(8.49);
      if (media === "print" && leaves > 16) expect(scales).toHaveLength(headings.length);
      expect(overflow).toBeLessThanOrEqual(0);
    }
  },
);

test("a part's link takes a click anywhere, survives a reload, and has a way back", {
  timeout: 60_000,
}, async (context) => {
  const { page } = await visit(context, await numbered(60, 0.5));
  const link = page.locator('svg a[href="#part-3"]');
  const { width, height } = await link.boundingBox();
  await link.click({ position: { x: 0.1 * width, y: height / 2 } });
  await page.reload();
  expect(await page.locator(":target h3").innerText()).toBe("Part 3");
  expect(Math.abs((await page.locator(":target").boundingBox()).y)).toBeLessThan(50);
  await page.locator("#part-3 > p a").click();
  expect(await page.locator(':target svg a[href="#part-3"]').isVisible()).toBe(true);
});

test("the form says that a probability is weighted, and that a threshold was moved", {
  timeout: 60_000,
}, async (context) => {
  const settings = { classWeight: "balanced", threshold: { b: 0.3 } };
  const model = {
    ...modelOf([numberFeature("x")], ["a", "b"], [atMost(0, 1.5, leaf(0), leaf(1, [0.6, 0.4]))]),
    training: { rows: 9, settings, ranges: [[1, 2]], notices: [] },
  };
  const { page } = await visit(context, await report(model, tableFromColumns({ x: [1, 2], y: ["a", "b"] })));
  expect(await page.textContent("#chance")).toMatch(/weighted probability of 40%.*threshold has been moved/);
  const method = await page.innerText("#method");
  expect(method).toMatch(/weighted the rows by their label.*every row counts once/);
  expect(method).toContain("It predicts b when, and only when, the probability of that reaches 30.0%");
  expect(await page.innerText("body")).not.toMatch(/--[a-z]|flash|bytes/);
  await page.click("summary");
  expect(await page.innerText("#technical")).toMatch(/--class-weight balanced.*flash/s);
});
