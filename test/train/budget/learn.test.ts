import { describe, expect, test } from "vitest";
import { featuresRead, leafCount } from "../../../src/model/tree.ts";
import { readHeader } from "../../../src/verify/c/header.ts";
import { measureHeader } from "../../../src/verify/c/measure.ts";
import { byteCost, generate } from "../../../src/workflow/generate.ts";
import { need } from "../../support/command.ts";
import { drawColumns, trainOn } from "../../support/tables.ts";
import { mixed, parity, QUICK } from "../search/tables.ts";

describe.each([0, 0.2])("at effort %d", (effort) => {
  test.each([700, 1200])("the source fits %i bytes, and uses most of them", async (maxBytes) => {
    const model = await trainOn(mixed(8, "value"), { ...QUICK, effort, prune: "none", maxBytes, format: "es5" });
    const [{ text }] = await generate(model, { format: "es5" });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(maxBytes);
    expect(Buffer.byteLength(text)).toBeGreaterThan(0.75 * maxBytes);
  });

  test("flash, leaves and columns hold together", async () => {
    const output = { format: "c", chip: "atmega328p" };
    const model = await trainOn(mixed(8, "value"), {
      ...QUICK,
      ...output,
      effort,
      maxBytes: 400,
      maxLeaves: 12,
      maxColumns: 2,
    });
    expect((await byteCost(["model"], output))(model)).toBeLessThanOrEqual(400);
    expect(leafCount(model)).toBeLessThanOrEqual(12);
    expect(featuresRead(model).length).toBeLessThanOrEqual(2);
    expect(leafCount(model)).toBeGreaterThan(1);
  });

  test("too few bytes is an error that gives the least that works", async () => {
    const within = (maxBytes) => trainOn(parity(1), { ...QUICK, effort, maxBytes, format: "es5" });
    const { message } = await within(10).catch((error) => error);
    const least = Number(/Give --max-bytes (\d+)/.exec(message)[1]);
    expect(leafCount(await within(least))).toBe(1);
    await expect(within(least - 1)).rejects.toThrow("no model fits");
  });

  test("the best columns are not two copies of one sensor", async () => {
    const columns = drawColumns(9, 1000, (random) => {
      const [heat, damp] = [random(), random()];
      return { heat, copy: heat + random() / 50, damp, noise: random(), y: 5 * heat + damp };
    });
    const read = featuresRead(await trainOn(columns, { ...QUICK, effort: Math.ceil(effort), maxColumns: 2 }));
    expect(read).toHaveLength(2);
    expect(read).toContain(2);
  });
});

test("the best columns may say nothing alone", async () => {
  expect(featuresRead(await trainOn(parity(1), { ...QUICK, effort: 1, maxColumns: 2 }))).toEqual([1, 2]);
});

test("a header that fills its budget compiles to just under it", async (context) => {
  need(context, "arm-none-eabi-gcc");
  const output = { format: "c", optimize: "size" };
  const model = await trainOn(mixed(8, "value"), { ...QUICK, ...output, prune: "none", maxBytes: 800 });
  const [{ text }] = await generate(model, output);
  const { flash } = await measureHeader(readHeader(text, model), "cortex-m0");
  expect(flash).toBeLessThanOrEqual(800);
  expect(flash).toBeGreaterThan(0.8 * 800);
});
