import fc from "fast-check";
import { expect, test } from "vitest";
import { distinctIdentifiers } from "../../src/emit/identifiers.ts";
import { cutTree } from "../../src/emit/program/cut.ts";
import { randomModel } from "../support/models.ts";

test("every function keeps to both limits, and together they hold every split once", () => {
  for (let seed = 0; seed < 50; seed++) {
    const [tree] = randomModel(seed, { kind: "regressor", leaves: 200 }).trees;
    const limits = { splits: 1 + (seed % 17), depth: 1 + (seed % 5) };
    const starts = cutTree(tree, limits);
    const depthsFrom = (index, depth) => {
      const node = tree.nodes[index];
      if (node.kind === "leaf" || (depth > 1 && starts.has(index))) return [];
      return [depth, ...depthsFrom(node.left, depth + 1), ...depthsFrom(node.right, depth + 1)];
    };
    const functions = [...starts].map((start) => depthsFrom(start, 1));
    expect(Math.max(...functions.map((depths) => depths.length))).toBeLessThanOrEqual(limits.splits);
    expect(Math.max(...functions.flat())).toBeLessThanOrEqual(limits.depth);
    expect(functions.flat()).toHaveLength(199);
  }
});

test("a tree within the limits is one function", () => {
  const [tree] = randomModel(1, { kind: "regressor", leaves: 11 }).trees;
  expect([...cutTree(tree, { splits: 10, depth: 10 })]).toEqual([0]);
});

test("identifiers stay close to their text", () => {
  const texts = ["a-b", "a_b", "class", "2nd", "température (°C)", "温度", "__proto__"];
  const names = ["a_b_2", "a_b", "class_2", "x_2nd", "temperature_C", "x", "proto"];
  expect(distinctIdentifiers(texts, "x", ["class"])).toEqual(names);
});

test("any texts give distinct identifiers that are not reserved", () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: fc.constantFrom(..."a_2-"), maxLength: 4 }));
  fc.assert(
    fc.property(fc.array(text), (texts) => {
      const names = distinctIdentifiers(texts, "x", ["a"]);
      expect(new Set([...names, "a"]).size).toBe(texts.length + 1);
      for (const name of names) expect(name).toMatch(/^[A-Za-z](_?[A-Za-z0-9])*$/);
    }),
    { seed: 1 },
  );
});
