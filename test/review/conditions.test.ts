import { expect, test } from "vitest";
import { markdownCode, markdownTable } from "../../src/markdown.ts";
import { conditionsOf, conditionsText } from "../../src/review/conditions.ts";
import { nameText } from "../../src/text.ts";
import { categoryFeature, numberFeature } from "../support/models.ts";

const features = [numberFeature("light"), numberFeature("co2"), categoryFeature("room", [..."abcdefgh"])];
const between = (above, atMost, missing = false) => ({ kind: "number", above, atMost, missing });
const among = (codes, missing = false) => ({ kind: "category", codes, missing });
const regionOf = (ranges) => new Map(Object.entries(ranges).map(([feature, range]) => [Number(feature), range]));

test.each([
  [{}, "always"],
  [{ 0: between(-Infinity, Infinity, true), 2: among([-1, 0, 1, 2, 3, 4, 5, 6, 7], true) }, "always"],
  [{ 0: between(350, 365), 1: between(460, Infinity) }, "350 < light <= 365 and co2 > 460"],
  [{ 0: between(-Infinity, 1), 1: between(2, Infinity, true) }, "light <= 1 and co2 > 2 (co2 may be missing)"],
  [{ 0: between(-Infinity, 1, true), 1: between(2, Infinity, true) }, "light <= 1 and co2 > 2 (any may be missing)"],
  [{ 0: between(5, 3, true), 1: between(-Infinity, Infinity) }, "light is missing and co2 is present"],
  [{ 2: among([1]) }, 'room is "b"'],
  [{ 2: among([1, 2], true) }, 'room in {"b", "c"} (room may be missing)'],
  [{ 2: among([-1, 1, 2, 3, 4, 5, 6, 7]) }, 'room is not "a"'],
  [{ 2: among([-1, 2, 3, 4, 5, 6, 7]) }, 'room not in {"a", "b"}'],
  [{ 2: among([-1]) }, "room is unseen"],
  [{ 2: among([-1, 0]) }, 'room in {"a", unseen}'],
  [{ 2: among([1, 2, 3, 4, 5, 6, 7]) }, 'room not in {"a", unseen}'],
  [{ 2: among([], true) }, "room is missing"],
])("says region %# as: $1", (ranges, words) => {
  expect(conditionsText(conditionsOf(regionOf(ranges), features))).toBe(words);
});

test("conditions hold no infinity, which JSON would lose", () => {
  expect(conditionsOf(regionOf({ 1: between(460, Infinity, true) }), features)).toEqual([
    { kind: "number", column: "co2", above: 460, missing: true },
  ]);
});

test("a name that could pass for syntax or a number, or that a terminal would obey, is quoted", () => {
  expect(["co2", "größe", 7, "7", "and", "a b", "\u001b[2J\u009b\u202e\n"].map(nameText)).toEqual([
    "co2",
    "größe",
    "7",
    '"7"',
    '"and"',
    '"a b"',
    '"\\u001b[2J\\u009b\\u202e\\n"',
  ]);
});

test("markdown shows users' text as text", () => {
  expect(markdownCode("a``b`")).toBe("``` a``b` ```");
  expect(markdownTable(["Rule", "Rows"], [["`a|b`", "3"]], 1)).toBe("| Rule | Rows |\n| --- | ---: |\n| `a\\|b` | 3 |");
});
