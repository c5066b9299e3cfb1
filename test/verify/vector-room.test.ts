import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { TOOLCHAINS } from "../../src/verify/c/measure.ts";
import { selfTest } from "../../src/verify/c/self-test.ts";
import { casesWithin, vectorRoom } from "../../src/verify/c/vector-room.ts";
import { need, scratch } from "../support/command.ts";
import { headerFor } from "../support/headers.ts";
import { randomModel } from "../support/models.ts";

test.for([
  ["atmega328p", 32_256],
  ["cortex-m0", 32_768],
])("the rows that there is room for on the %s take up to half its flash", ([chip, flash], context) => {
  const { tools, flags } = TOOLCHAINS[chip];
  const checks = ["classifier", "regressor", "sum"].map((kind, seed) => {
    const declared = [{ type: "u8" }, { type: chip === "atmega328p" ? "f32" : "f64" }, { type: "i16" }, {}];
    const header = headerFor(randomModel(seed, { kind, leaves: 3, trees: 2 }), { declared, name: `m${seed}` });
    const bytes = `${vectorRoom(header, chip)}L * sizeof(${header.api.prefix}_vector)`;
    return `${header.text}${selfTest(header, header.rows.slice(0, 1))}
      _Static_assert(${bytes} <= ${flash / 2} && ${bytes} > ${flash / 3}, "${kind}");\n`;
  });
  const cwd = scratch({ "main.c": checks.join("") });
  const compile = () => execFileSync(need(context, `${tools}gcc`), [...flags, "-fsyntax-only", "main.c"], { cwd });
  expect(compile().toString()).toBe("");
});

test("a large predictor leaves room for fewer rows, or for none", () => {
  const header = headerFor(randomModel(0, { kind: "classifier", leaves: 3 }));
  expect(vectorRoom(header, "atmega328p", 28_000)).toBeLessThan(20);
  expect(() => vectorRoom(header, "atmega328p", 29_000)).toThrow("no room");
});

test("a table's rows take half the room, or what the made rows leave", () => {
  const counts = (room, table, all) => {
    const cases = casesWithin(room, Array(table).fill("table"), (limit) =>
      Array(Math.min(all, limit + 3)).fill("made"),
    );
    return ["table", "made"].map((kind) => cases.filter((each) => each === kind).length);
  };
  expect([counts(100, 500, 500), counts(100, 500, 10), counts(100, 5, 10), counts(1, 5, 10)]).toEqual([
    [52, 48],
    [90, 10],
    [5, 10],
    [0, 1],
  ]);
});
