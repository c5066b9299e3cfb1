import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { firmware } from "../../src/emit/firmware/json.ts";
import { reader } from "../../src/emit/firmware/reader.ts";
import { withInputs } from "../../src/model/features.ts";
import { declaredInterface } from "../../src/verify/c/declared-interface.ts";
import { listedInterface, misfit } from "../../src/verify/c/fit.ts";
import { verify } from "../../src/workflow/verify.ts";
import { awkwardModel } from "../emit/js/support.ts";
import { need, ROOT, scratch } from "../support/command.ts";
import { optionsFor } from "../support/headers.ts";
import { atMost, categoryFeature, leaf, modelOf, numberFeature } from "../support/models.ts";

const released = (name) => readFileSync(join(ROOT, "test/released/fixtures", name), "utf8");
const features = [numberFeature("x"), categoryFeature("colour", ["blue", "red"])];
const model = modelOf(features, ["low", "high"], [atMost(0, 1, leaf(0), leaf(1))]);
const [json, header] = [firmware, reader].map(
  ({ emit }) =>
    (each, given?) =>
      emit(each, optionsFor(each, given)).code,
);

test.for([
  ['"i16"', '"u8"', 'interface.inputs[1].type, of "humidity", is "u8", and the firmware has "i16"'],
  [',"sentinel":-1', "", 'interface.inputs[1].sentinel, of "humidity", is absent, and the firmware has -1'],
  ['"store"', '"store","yard"', 'interface.inputs[2].categories[4], of "room", is "yard", and the firmware has none'],
  ['"temp"', '"heat"', 'interface.inputs[0].name is "heat", and the firmware has "temp"'],
  ['"damp"', '"dry"', 'interface.labels[1] is "dry", and the firmware has "damp"'],
  ["true", "false", "interface.probabilities is false, and the firmware has true"],
  ['"hall"', '"Hall"', "interface differs in the spelling of a name, or in the order of its keys"],
  ['"version": 1', '"version": 2', "version is 2, and the image takes no sums or linear leaves"],
  ['"fixed"', '"f32"', 'arithmetic is "f32", and the image sums only in fixed point'],
  ["[0,0]", "[0,0]", undefined],
])("a released image, and an update with %s as %s", ([from, to, reason]) => {
  const update = released("860b80f/tree.firmware.json").replace(from, to);
  expect(misfit(update, released("860b80f/tree.firmware.h"))).toBe(reason);
});

test("a reader lists its interface whole, whatever the names", () => {
  const awkward = awkwardModel("category");
  expect(listedInterface(header(awkward))).toEqual(JSON.parse(json(awkward)).interface);
  const recased = { ...model, ...withInputs(features.with(1, categoryFeature("colour", ["blue", "Red"]))) };
  expect(misfit(json(recased), header(model))).toBe(
    'interface.inputs[1].categories[1], of "colour", is "Red", and the firmware has "red"',
  );
});

test.for(["object", "array"])("the declarations for %s input show the interface", (input) => {
  const named = [numberFeature("a b"), categoryFeature("é", ["x/y", "*/"])];
  const odd = modelOf(named, ['say "é"', "no?"], [leaf(0)]);
  const given = { input, declared: { type: "i32", sentinel: -(2 ** 31) } };
  expect(declaredInterface(header(odd, given))).toEqual(JSON.parse(json(odd, given)).interface);
});

test("verify fails each update that does not fit, and not the image", async (context) => {
  need(context, "gcc");
  const files = {
    "wide.firmware.json": json(model, { declared: { type: "f64" } }),
    "m.firmware.h": header(model),
    "m.firmware.json": json(model),
  };
  const cwd = scratch(files);
  const checks = (
    await verify(
      model,
      Object.keys(files).map((name) => join(cwd, name)),
    )
  ).files;
  expect(checks.map(({ status }) => status)).toEqual(["failed", "passed", "passed"]);
  expect(checks[0].message).toMatch(/m\.firmware\.h:\ninterface\.inputs\[0\]\.type, of "x", is "f64", .* "f32"$/);
});
