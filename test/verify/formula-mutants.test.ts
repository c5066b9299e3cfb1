// Mutation tests over formulas. No search covers every reading here, so a mutant counts as changing an answer when one
// of many seeded readings, which owe nothing to the probes, shows that it does.

import { describe, expect, test } from "vitest";
import { predictRow } from "../../src/model/evaluate.ts";
import { featureFunction, isComputed, withInputs } from "../../src/model/features.ts";
import { runCases } from "../../src/verify/check.ts";
import { subjectOf } from "../../src/verify/subject.ts";
import { need } from "../support/command.ts";
import { randomFormulaCase } from "../support/formulas.ts";
import { seeded } from "../support/models.ts";
import { anyOf, casesFor, emitted, LAYOUTS, mutantOf, other } from "./mutation.ts";

const SEEDS = Array.from({ length: 8 }, (_, seed) => seed);

const SWAPS = {
  "+": "-",
  "-": "+",
  "*": "+",
  "/": "*",
  min: "max",
  max: "min",
  abs: "negate",
  negate: "abs",
  sqrt: "abs",
  hour: "month",
  weekday: "hour",
  month: "weekday",
  year: "month",
};

/** Each gives the replacement for a part of a formula, or nothing if it does not apply to the part. */
const FORMULA_MUTATIONS = {
  constant: (part) => typeof part === "number" && part + 1,
  operator: (part) => Array.isArray(part) && part[0] in SWAPS && part.with(0, SWAPS[part[0]]),
  operand: (part) => ({ a: "d", d: "a", from: "to", to: "from" })[typeof part === "string" && part],
  "swapped operands": (part) => Array.isArray(part) && /^(-|\/|elapsed)$/.test(part[0]) && [part[0], part[2], part[1]],
  "step removed": (part) => Array.isArray(part) && /^(abs|min|max)$/.test(part[0]) && part[1],
};

const NODE_MUTATIONS = {
  // Thresholds come in pairs, with one value of the feature between them.
  threshold: (_, node) =>
    node.test && {
      ...node,
      test: { ...node.test, threshold: node.test.threshold - Math.abs(node.test.threshold) * 2 ** -30 },
    },
  "missing side": (_, node) => node.test && { ...node, test: { ...node.test, missing: other(node.test.missing) } },
  "swapped sides": (_, node) => node.test && { ...node, left: node.right, right: node.left },
  leaf: (_, node) => !node.test && { ...node, value: node.value + 1 },
};

function variantsOf(part, mutate) {
  const inner = Array.isArray(part)
    ? part.flatMap((each, at) => (at > 0 ? variantsOf(each, mutate).map((variant) => part.with(at, variant)) : []))
    : [];
  return mutate(part) ? [mutate(part), ...inner] : inner;
}

function withOtherFormula(model, mutate, random) {
  const computed = model.features.filter(isComputed);
  const lists = computed.flatMap((feature, at) =>
    variantsOf(feature.formula, mutate).map((formula) => computed.with(at, { ...feature, formula })),
  );
  return { ...model, ...withInputs(model.inputs, lists[Math.floor(random() * lists.length)] ?? computed) };
}

function shower(model, mutant) {
  const [own, changed] = [model, mutant].map(featureFunction);
  return ({ row }) => predictRow(model, own(row)) !== predictRow(mutant, changed(row));
}

const CASES = SEEDS.map((seed) => ({ seed, ...randomFormulaCase(seed, { cuts: 4 }) }));

const MUTANTS = CASES.flatMap(({ seed, model, declared, rows }) => {
  const random = seeded(seed);
  const mutants = [
    ...Object.entries(FORMULA_MUTATIONS).map(([name, mutate]) => [name, withOtherFormula(model, mutate, random)]),
    ...Object.entries(NODE_MUTATIONS).map(([name, mutate]) => [name, mutantOf(model, mutate, random)]),
  ];
  return mutants
    .filter(([, mutant]) => rows.some((row) => shower(model, mutant)({ row })))
    .map(([name, mutant]) => ({ name: `${seed}: ${name}`, model, mutant, declared }));
});

/** An array in C has one type, which cannot be a float if there is a timestamp. */
const WRITERS = {
  ...Object.fromEntries(Object.entries(LAYOUTS).filter(([layout]) => !/C.*arrays/.test(layout))),
  "a firmware reader": emitted("reader"),
};

async function statusOf(context, model, source) {
  const subject = subjectOf(model, source);
  if (!subject.named) need(context, subject.runner.engines[0]);
  const runner = { ...subject.runner, engines: subject.runner.engines.slice(0, 1) };
  return (await runCases(model, runner, casesFor(model, subject))).runs[0];
}

describe.for(Object.keys(WRITERS))("in %s", (layout) => {
  const write = WRITERS[layout];
  const turn = Object.keys(WRITERS).indexOf(layout);

  test("the rows made for a file show every mutant that changes an answer", async () => {
    const missed = [];
    for (const { name, model, mutant, declared } of MUTANTS) {
      const subject = subjectOf(model, await write(mutant, declared));
      if (!anyOf(casesFor(model, subject), shower(model, mutant))) missed.push(name);
    }
    expect(MUTANTS.length).toBeGreaterThan(4 * SEEDS.length);
    expect(missed).toEqual([]);
  });

  test("a real run passes the model's own file", async (context) => {
    for (const { seed, model, declared } of CASES.filter(({ seed }) => (seed + turn) % 3 === 0)) {
      expect([seed, await statusOf(context, model, await write(model, declared))]).toMatchObject([
        seed,
        { status: "same" },
      ]);
    }
  });

  test("a real run fails a file that has another formula under the same name", async (context) => {
    const others = MUTANTS.filter(({ name }) => name.endsWith("operator"));
    const { model, mutant, declared } = others[turn % others.length];
    const { status } = await statusOf(context, model, await write(mutant, declared));
    expect(status).toBe(layout.includes("firmware") ? "failed" : "differs");
  });
});
