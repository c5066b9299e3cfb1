import { describe, expect, test } from "vitest";
import { header } from "../../../src/emit/c/header.ts";
import { CHIPS } from "../../../src/emit/target.ts";
import { simplify } from "../../../src/model/simplify.ts";
import { readHeader } from "../../../src/verify/c/header.ts";
import { measureHeader, measureSource, TOOLCHAINS } from "../../../src/verify/c/measure.ts";
import { trainedCase } from "../../flash/trained.ts";
import { need } from "../../support/command.ts";
import { FORMULA_KINDS, randomFormulaCase } from "../../support/formulas.ts";
import { optionsFor } from "../../support/headers.ts";
import { atMost, leaf, modelOf, numberFeature, seeded } from "../../support/models.ts";
import { randomStreamCase } from "../../support/streams.ts";
import { randomSumCase } from "../../support/sums.ts";
import { variedCase } from "./varied.ts";
import { variedStream } from "./varied-streams.ts";

/** A few bytes more in one comparison show in only about one case in fifteen, so CI tries many. */
const CASES = Number(process.env.ESPALIER_FLASH_CASES ?? (process.env.CI ? 60 : 9));

/** Balanced trees over a dozen numbers, with no two leaves alike side by side. Several trees vote. */
function plainModel(leaves, trees) {
  const random = seeded(leaves);
  const features = Array.from({ length: 12 }, (_, at) => numberFeature(`x${at}`));
  let labels = 0;
  const grow = (count, depth) => {
    if (count === 1) return leaf(labels++ % 3);
    return atMost(
      2 * depth + (count & 1),
      random() * 100,
      grow(count >> 1, depth + 1),
      grow((count + 1) >> 1, depth + 1),
    );
  };
  const vote = {
    combine: "vote",
    arithmetic: "fixed",
    base: [0, 0, 0],
    multiplier: 1,
    divisor: trees,
    link: "identity",
  };
  const roots = Array.from({ length: trees }, () => grow(leaves, 0));
  return modelOf(features, ["a", "b", "c"], roots, trees > 1 ? vote : undefined);
}

async function compiled(model, given) {
  const options = optionsFor(model, given);
  const simple = simplify(model, options.probabilities);
  const { code } = header.emit(simple, options);
  const { flash, ram } = await measureHeader(readHeader(code, model), options.chip);
  return { flash, ram, ratio: header.bytes(simple, options) / flash, table: code.includes("model_walk(") };
}

describe.for(CHIPS)("on the %s", (chip) => {
  test("the bound is never under a real compile, and no RAM is static", async (context) => {
    need(context, `${TOOLCHAINS[chip].tools}gcc`);
    for (let index = 0; index < CASES; index++) {
      const seed = 3 * index + CHIPS.indexOf(chip);
      const [optimize, mostLeaves] = index % 3 > 0 ? ["size", 300] : ["speed", 60];
      const { model, options } = variedCase(seed, { doubles: chip !== "atmega328p", mostLeaves });
      const { flash, ram, ratio, table } = await compiled(model, { ...options, optimize, chip });
      expect.soft(ram, `seed ${seed}`).toBe(0);
      expect.soft(ratio, `seed ${seed}`).toBeGreaterThanOrEqual(1);
      // In a small table the walker counts for most, and its size is the compiler's choice.
      if (table) expect.soft(ratio, `seed ${seed}`).toBeLessThanOrEqual(flash > 1500 ? 1.15 : 1.4);
    }
  });

  test("the bound is never under a real compile with booleans and missing-value codes", async (context) => {
    need(context, `${TOOLCHAINS[chip].tools}gcc`);
    const seeds = Array.from({ length: 2 * CASES }, (_, index) => 3 * index + CHIPS.indexOf(chip));
    const layouts = new Set();
    for (const [index, seed] of seeds.entries()) {
      const [optimize, mostLeaves] = index % 3 > 0 ? ["size", 300] : ["speed", 60];
      const { model, options } = variedCase(seed, { doubles: chip !== "atmega328p", mostLeaves, coded: true });
      const { ram, ratio, table } = await compiled(model, { ...options, optimize, chip });
      expect.soft(ram, `seed ${seed}`).toBe(0);
      expect.soft(ratio, `seed ${seed}`).toBeGreaterThanOrEqual(1);
      layouts.add(table);
    }
    expect(layouts.size).toBe(2);
  });

  test("the bound for trained trees as ifs is never under, and within 40 percent at the median", async (context) => {
    need(context, `${TOOLCHAINS[chip].tools}gcc`);
    const ratios = [];
    for (let seed = 0; seed < CASES; seed++) {
      const { model, options } = await trainedCase(seed, { mostLeaves: 120 });
      ratios.push((await compiled(model, { ...options, chip })).ratio);
    }
    ratios.sort((a, b) => a - b);
    expect(ratios[0]).toBeGreaterThanOrEqual(1);
    expect(ratios[CASES >> 1]).toBeLessThanOrEqual(1.4);
  });

  test("the bound is never under a real compile with sums and linear leaves", async (context) => {
    need(context, `${TOOLCHAINS[chip].tools}gcc`);
    for (let index = 0; index < CASES; index++) {
      const { model, declared } = randomSumCase(
        5 * index,
        chip === "atmega328p" && index % 4 === 1 ? { kind: "float" } : {},
      );
      const { ratio } = await compiled(model, { declared, optimize: index % 3 ? "size" : "speed", chip });
      expect.soft(ratio, `seed ${5 * index}`).toBeGreaterThanOrEqual(1);
    }
  });

  // The models that have needed the highest prices: many codes, many totals, and votes of small trees.
  test.for([
    [299, { coded: true, mostLeaves: 60 }, "speed"],
    [3091, { coded: true }, "size"],
    [6181, { coded: true }, "size"],
    [10063, { coded: true, mostLeaves: 60 }, "speed"],
    [5023, {}, "size"],
    [5033, {}, "size"],
    [5047, {}, "size"],
    [5048, { mostLeaves: 60 }, "speed"],
    [58, { mostLeaves: 20 }, "speed"],
    [436, { mostLeaves: 20 }, "speed"],
  ])("the bound covers the costly case %d", async ([seed, kind, optimize], context) => {
    need(context, `${TOOLCHAINS[chip].tools}gcc`);
    const { model, options } = variedCase(seed, { doubles: chip !== "atmega328p", ...kind });
    expect((await compiled(model, { ...options, optimize, chip })).ratio).toBeGreaterThanOrEqual(1);
  });

  test.for([
    ["i8", 60, 1],
    ["i16", 40, 1],
    ["f32", 20, 1],
    ["i16", 12, 5],
  ])(
    "the bound is within 15 percent for the usual small table: %s, %d leaves, %d trees",
    async ([type, leaves, trees], context) => {
      need(context, `${TOOLCHAINS[chip].tools}gcc`);
      const model = plainModel(leaves, trees);
      const { ratio, table } = await compiled(model, { declared: { type }, optimize: "size", chip });
      expect([table, ratio]).toEqual([true, expect.toSatisfy((value) => value >= 1 && value <= 1.15)]);
    },
  );
});

test("size gives ifs for a small tree and a table for a large one, and the chip never changes the text", () => {
  const texts = (leaves) => {
    const model = plainModel(leaves, 1);
    return new Set(CHIPS.map((chip) => header.emit(model, optionsFor(model, { optimize: "size", chip })).code));
  };
  expect([...texts(3)]).toEqual([expect.not.stringContaining("model_walk(")]);
  expect([...texts(60)]).toEqual([expect.stringContaining("model_walk(")]);
});

test.for(CHIPS)("on the %s, the bound counts formulas", async (chip, context) => {
  need(context, `${TOOLCHAINS[chip].tools}gcc`);
  for (let seed = 0; seed < CASES; seed++) {
    const { model, declared } = randomFormulaCase(seed, { formulas: 1 + (seed % 5), cuts: 2 });
    if (chip === "atmega328p" && FORMULA_KINDS[seed % 4] === "double") continue;
    const options = optionsFor(model, { declared, chip, optimize: seed % 3 ? "size" : "speed" });
    const simple = simplify(model, false);
    const source = `${header.emit(simple, options).code}\nfloat entry(const model_input *input) { return model_predict(input); }`;
    const { flash } = await measureSource({}, source, ["entry"], chip);
    expect(header.bytes(simple, options), `seed ${seed}`).toBeGreaterThanOrEqual(flash);
  }
});

test.for(CHIPS)("on the %s, the bound counts a stream's code", async (chip, context) => {
  need(context, `${TOOLCHAINS[chip].tools}gcc`);
  const ratioOf = async ({ model, declared }, optimize) => {
    const options = optionsFor(model, { declared, chip, optimize });
    const simple = simplify(model, false);
    const source = `${header.emit(simple, options).code}
int push(model_state *state, const model_input *sample, void *answer) { return model_push(state, sample, answer); }
void reset(model_state *state) { model_reset(state); }`;
    return header.bytes(simple, options) / (await measureSource({}, source, ["push", "reset"], chip)).flash;
  };
  const ratios = [];
  for (let seed = 0; seed < CASES; seed++) {
    const optimize = seed % 3 ? "size" : "speed";
    const varied = await ratioOf(variedStream(seed, { doubles: chip !== "atmega328p" }), optimize);
    expect.soft(varied, `varied seed ${seed}`).toBeGreaterThanOrEqual(1);
    ratios.push(varied);
    expect.soft(await ratioOf(randomStreamCase(seed), optimize), `seed ${seed}`).toBeGreaterThanOrEqual(1);
  }
  expect(ratios.sort((a, b) => a - b)[CASES >> 1]).toBeLessThanOrEqual(1.5);
});
