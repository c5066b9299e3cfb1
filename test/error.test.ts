import { expect, test } from "vitest";
import { quote, suggest } from "../src/error.ts";
import { parseModel } from "../src/model/file.ts";

test("a quoted name cannot drive a terminal or turn the line around", () => {
  expect(quote("a\u009b2J\u202eb\u007f\u{e0001}")).toBe('"a\\u009b2J\\u202eb\\u007f\\udb40\\udc01"');
});

test("nor can a piece of a damaged file", () => {
  const text = JSON.stringify({ format: "espalier-model", version: 1, task: "\u001b[2J" });
  expect(() => parseModel(text)).toThrow('cannot be "\\u001b[2J"');
});

test("a long list of names is cut short, and says by how many", () => {
  const names = Array.from({ length: 2000 }, (_, index) => `c${index}`);
  expect(suggest("temperature", names)).toMatch(/"c11" and 1,988 more\.$/);
});
