import { expect, test } from "vitest";
import { formatModel, generate, predict, tableFromColumns } from "../../../src/index.ts";
import { drawColumns, TEXTBOOK, trainOn } from "../../support/tables.ts";

const customers = drawColumns(1, 3000, (random) => {
  const age = Math.floor(random() * 60);
  return { surname: `Surname${Math.floor(random() * 400)}`, age, y: age > 30 ? "stays" : "leaves" };
});

test("a long list of categories that no test reads is in no output", async () => {
  const model = await trainOn(customers, { ...TEXTBOOK, keep: ["surname"] });
  const outputs = await Promise.all(["ts", "c", "firmware"].map((format) => generate(model, { format })));
  for (const text of [formatModel(model), ...outputs.flat().map(({ text }) => text)]) {
    expect(text).not.toMatch(/surname\d/i);
  }
  expect(predict(model, tableFromColumns(customers)).predictions).toEqual(customers.y);
});

test("a long list that is read keeps the categories that a test names, and every prediction", async () => {
  const y = customers.surname.map((name) => (/^Surname\d$/.test(name) ? "a" : "b"));
  const model = await trainOn({ surname: customers.surname, y }, { ...TEXTBOOK, keep: ["surname"] });
  expect(model.inputs[0]).toMatchObject({ partial: true, categories: Array.from("0123456789", (n) => `Surname${n}`) });
  expect(predict(model, tableFromColumns(customers)).predictions).toEqual(y);
});

test("--categorical keeps a whole list", async () => {
  const model = await trainOn(customers, { ...TEXTBOOK, categorical: ["surname"] });
  expect(model.inputs[0].categories).toHaveLength(new Set(customers.surname).size);
});

test("whole numbers past 2^24 are doubles in C, even where floats tell the training values apart", async () => {
  const model = await trainOn({ x: [2e7, 3e7, 4e7, 5e7], y: ["a", "a", "b", "b"] }, { ...TEXTBOOK, keep: ["x"] });
  expect((await generate(model, { format: "c" }))[0].text).toContain("double x;");
});
