import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packUpdate, unpackUpdate } from "../../src/emit/firmware/binary.ts";
import { binaryMisfit, binaryReaderFor } from "../../src/verify/c/binary.ts";
import { checkRendered } from "../../src/workflow/build/check.ts";
import { byteCost, generate, renderOutputs, writeOutputs } from "../../src/workflow/generate.ts";
import { verify } from "../../src/workflow/verify.ts";
import { need, scratch } from "../support/command.ts";
import { randomFormulaModel } from "../support/formulas.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature } from "../support/models.ts";
import { randomStreamCase } from "../support/streams.ts";

const treeOf = (categories, labels = ["low", "high"]) =>
  modelOf([numberFeature("x"), numberFeature("y"), categoryFeature("colour", categories)], labels, [
    atMost(0, 1, leaf(0), leaf(1)),
  ]);
const model = treeOf(["blue", "red"]);
const voting = { combine: "vote", arithmetic: "fixed", link: "identity", multiplier: 1, divisor: 1, base: [0, 0] };
const written = async (each, format, options = {}) => (await generate(each, { format, ...options }))[0].text;
const update = async (each, options?) => (await written(each, "binary", options)).toString("latin1");

test.for([
  [model, { type: "y=i16" }, 'interface.inputs[1].type, of "y", is "i16", and the firmware has "f32"'],
  [model, { type: "u8", sentinel: 255 }, 'interface.inputs[0].type, of "x", is "u8", and the firmware has "f32"'],
  [model, { probabilities: true }, "interface.probabilities is true, and the firmware has false"],
  [
    treeOf(["blue", "red", "tan"]),
    {},
    'interface.inputs[2].categories[2], of "colour", is "tan", and the firmware has none',
  ],
  [treeOf(["blue", "red"], ["low", "top"]), {}, 'interface.labels[1] is "top", and the firmware has "high"'],
  [model, { type: "i16", sentinel: 77 }, expect.stringContaining("other --type or --sentinel")],
  [{ ...model, ensemble: voting }, {}, "it is an ensemble, and the image takes only a single tree"],
  [model, {}, undefined],
])("what keeps an update out of an image is named: %#", async ([each, options, reason]) => {
  expect(binaryMisfit(each, await update(each, options), await written(model, "binary-reader"))).toEqual(reason);
});

test("an update with unusual types needs its reader beside it, and a damaged one is called so", async () => {
  const options = { type: "i16", sentinel: 77 };
  const [text, reader] = [await update(model, options), await written(model, "binary-reader", options)];
  expect(() => binaryReaderFor(model, text, [])).toThrow("name its .firmware.bin.h too");
  expect(binaryReaderFor(model, text, [reader])).toBe(reader);
  expect(() => binaryReaderFor(model, text.slice(0, -1), [reader])).toThrow("damaged");
});

test("verify passes a pair and measures it within the aims, and finds a threshold that has moved", async (context) => {
  for (const program of ["gcc", "avr-gcc", "arm-none-eabi-gcc"]) need(context, program);
  const plain = modelOf(
    [..."pqrst"].map((name) => numberFeature(name)),
    ["a", "b"],
    [atMost(2, 1, leaf(0), leaf(1))],
  );
  const folder = scratch();
  const [reader, bin] = ["m.firmware.bin.h", "m.firmware.bin"].map((name) => join(folder, name));
  await writeOutputs(plain, [reader, bin]);
  const good = await verify(plain, [reader, bin], { chip: "atmega328p" });
  expect(good.passed).toBe(true);
  expect(good.files[0].size.flash).toBeLessThan(1200);
  const { digest, arrays } = unpackUpdate(readFileSync(bin));
  writeFileSync(bin, packUpdate({ digest, arrays: { ...arrays, operands: [arrays.operands[0] + 1] } }));
  const bad = await verify(plain, [reader, bin], { chip: "cortex-m0" });
  expect(bad.files.map(({ runs }) => runs[0].status)).toEqual(["differs", "differs"]);
  expect(bad.files[0].size.flash).toBeLessThan(800);
});

test("an update replaces only espalier's own, and is counted and checked by its bytes", async () => {
  const folder = scratch({ "other.firmware.bin": "espresso" });
  const [path, other] = ["m.firmware.bin", "other.firmware.bin"].map((name) => join(folder, name));
  await writeOutputs(model, path, { type: "i8" });
  const rendered = { model, files: await renderOutputs(model, [path]) };
  expect((await checkRendered({}, rendered)).stale.text).toContain("m.firmware.bin differs");
  expect(await writeOutputs(model, path)).toEqual([
    { name: path, bytes: (await byteCost([path]))(model), changed: true },
  ]);
  expect((await checkRendered({}, rendered)).stale).toBeUndefined();
  await expect(writeOutputs(model, other)).rejects.toThrow("espalier did not write it");
});

test.for([
  ["formulas", () => randomFormulaModel(3)],
  ["a stream", () => randomStreamCase(1).model],
])("an update of a model with %s passes alone", async ([, make], context) => {
  need(context, "gcc");
  const [each, path] = [make(), join(scratch(), "m.firmware.bin")];
  await writeOutputs(each, path);
  expect((await verify(each, path, { rows: 200 })).files).toMatchObject([{ status: "passed" }]);
});
