// Mutation tests over sums and linear leaves. A mutant counts as changing an answer when a seeded reading, or a probe of
// the model or of the mutant, shows that it does.

import { describe, expect, test } from "vitest";
import { FORMATS } from "../../src/emit/formats.ts";
import { predictRow } from "../../src/model/evaluate.ts";
import { featureFunction } from "../../src/model/features.ts";
import { simplify } from "../../src/model/simplify.ts";
import { isSum, sumUnits, totalAtMost } from "../../src/model/sums.ts";
import { linearLeaves } from "../../src/model/tree.ts";
import { fileCases, modelCases } from "../../src/verify/cases.ts";
import { runCases } from "../../src/verify/check.ts";
import { isSplit } from "../../src/verify/outline/outline.ts";
import { subjectOf } from "../../src/verify/subject.ts";
import { need } from "../support/command.ts";
import { headerFor, optionsFor } from "../support/headers.ts";
import { seeded } from "../support/models.ts";
import { randomSumCase } from "../support/sums.ts";
import { anyOf, casesFor, emitted, LAYOUTS, mutantOf } from "./mutation.ts";

const CASES = [0, 2, 5, 8, 10, 11, 12, 15].map((seed) => ({ seed, ...randomSumCase(seed, { leaves: 4 }) }));
const WRITERS = Object.entries(LAYOUTS).filter(([layout]) => !/C.*arrays/.test(layout));

const TERM_MUTATIONS = {
  weight: (term) => ({ ...term, weight: term.weight - Math.sign(term.weight) || 2 * term.weight }),
  shift: (term) => ({ ...term, shift: term.shift - 1 }),
  centre: (term) => ({ ...term, centre: term.centre + 1 }),
};

const changed = (terms, mutate) => terms.with(-1, mutate(terms.at(-1)));

/** The root-most sum with another term, and the same whole-number limits. */
function withOtherSum(model, mutate) {
  const at = model.trees[0].nodes.find(({ test }) => test && isSum(model.features[test.feature]))?.test.feature;
  if (at === undefined) return model;
  const { terms } = model.features[at];
  const other = changed(terms, mutate);
  const moved = ({ threshold, ...test }) => ({ ...test, threshold: sumUnits(other)(totalAtMost(terms, threshold)) });
  const trees = model.trees.map((tree) => ({
    ...tree,
    nodes: tree.nodes.map((node) => (node.test?.feature === at ? { ...node, test: moved(node.test) } : node)),
  }));
  return { ...model, trees, features: model.features.with(at, { ...model.features[at], terms: other }) };
}

const inLeaf = (change) => (_, node) => node.linear && { ...node, linear: { ...node.linear, ...change(node.linear) } };
const byTotal = (step) => (model, node) => {
  const terms = node.test && model.features[node.test.feature].terms;
  const threshold = terms && sumUnits(terms)(totalAtMost(terms, node.test.threshold) + step);
  return terms && { ...node, test: { ...node.test, threshold } };
};
const NODE_MUTATIONS = {
  "threshold up": byTotal(1),
  "threshold down": byTotal(-1),
  intercept: inLeaf(({ intercept }) => ({ intercept: intercept + 1 })),
  low: inLeaf(({ low }) => ({ low: low - 1 })),
  high: inLeaf(({ high }) => ({ high: high + 1 })),
  ...Object.fromEntries(
    Object.entries(TERM_MUTATIONS).map(([name, mutate]) => [
      `leaf's ${name}`,
      inLeaf(({ terms }) => ({ terms: changed(terms, mutate) })),
    ]),
  ),
};

function shower(model, mutant) {
  const [own, other] = [model, mutant].map(featureFunction);
  return ({ row }) => predictRow(model, own(row)) !== predictRow(mutant, other(row));
}

function mutantsOf({ seed, model }) {
  const random = seeded(seed);
  return [
    ...Object.entries(TERM_MUTATIONS).map(([name, mutate]) => [name, withOtherSum(model, mutate)]),
    ...Object.entries(NODE_MUTATIONS).map(([name, mutate]) => [name, mutantOf(model, mutate, random)]),
  ].filter(([, mutant]) => mutant !== model);
}

test("the rows made for a file show every mutant that changes an answer", async () => {
  const [missed, shown] = [[], new Set()];
  let turn = 0;
  for (const each of CASES) {
    const { seed, model, declared, rows } = each;
    const made = new Map();
    for (const [name, mutant] of mutantsOf(each)) {
      const [layout, write] = WRITERS[turn++ % WRITERS.length];
      const subject = subjectOf(model, await write(mutant, declared));
      const key = JSON.stringify(subject.domains);
      if (!made.has(key)) made.set(key, [...modelCases(model, subject, Infinity)]);
      const shows = shower(model, mutant);
      if (made.get(key).some(shows) || anyOf(fileCases(model, subject, 40_000), shows)) shown.add(name);
      else if (rows.some((row) => shows({ row })) || anyOf(modelCases(mutant, subject, Infinity), shows))
        missed.push(`${seed}: ${name} in ${layout}`);
    }
  }
  expect(missed).toEqual([]);
  expect([...shown].sort()).toEqual(Object.keys({ ...TERM_MUTATIONS, ...NODE_MUTATIONS }).sort());
});

const testsIn = (outline) =>
  isSplit(outline) ? [outline.test, ...testsIn(outline.left), ...testsIn(outline.right)] : [];

/** Trees that repeat their tests, and each add to several labels. */
function boosted({ model, ...rest }) {
  const shared = (node) => ({ ...node, value: 0, shares: [0, (node.value * 37) % 256, (node.value * 91) % 256] });
  const trees = [...model.trees, ...model.trees, ...model.trees].map((tree) => ({
    ...tree,
    nodes: tree.nodes.map((node) => (node.kind === "leaf" ? shared(node) : node)),
  }));
  const ensemble = { ...model.ensemble, combine: "shares", link: "softmax", base: [1100, 0, 0], divisor: 256 };
  return { ...rest, model: { ...model, task: "classification", labels: ["a", "b", "c"], trees, ensemble } };
}

describe.for(WRITERS)("in %s", ([, write]) => {
  test("the file's own sums and linear leaves are read as the model's", async () => {
    for (const { seed, model, declared } of [...CASES, boosted(CASES[6])]) {
      const { outlines, features } = subjectOf(model, await write(model, declared)).contents();
      const simple = simplify(model, false);
      const tests = outlines.flatMap(testsIn);
      const own = simple.trees.flatMap(({ nodes }) => nodes.flatMap((node) => node.test ?? []));
      const ofSums = (all) =>
        all.flatMap(({ feature, threshold }) => {
          const { terms } = model.features[feature] ?? {};
          return terms ? `${feature} ${totalAtMost(terms, threshold)}` : [];
        });
      expect(tests, `seed ${seed}`).not.toContain(undefined);
      expect(new Set(ofSums(tests)), `seed ${seed}`).toEqual(new Set(ofSums(own)));
      const unsigned = (terms) =>
        terms.map(({ name, shift, centre, weight }) => [name, shift, centre, Math.abs(weight)]).join();
      expect(
        new Set(features.slice(model.features.length).map(({ terms }) => unsigned(terms))),
        `seed ${seed}`,
      ).toEqual(new Set(linearLeaves(simple).flatMap(({ terms, low, high }) => (low < high ? unsigned(terms) : []))));
    }
  });
});

async function runOf(context, model, source) {
  const subject = subjectOf(model, source);
  if (!subject.named) need(context, subject.runner.engines[0]);
  const runner = { ...subject.runner, engines: subject.runner.engines.slice(0, 1) };
  return (await runCases(model, runner, casesFor(model, subject))).runs[0];
}

const withProbabilities = (format) => async (model, declared) => {
  const { emit } = await FORMATS[format].load();
  return { format, text: emit(simplify(model, true), optionsFor(model, { declared, probabilities: true })).code };
};
const header = (table) => (model, declared) => ({
  format: "c",
  text: headerFor(model, { declared, table, probabilities: true, rows: [] }).text,
});

test.for([
  ["a module", withProbabilities("cjs")],
  ["ES5", withProbabilities("es5")],
  ["firmware JSON", withProbabilities("firmware")],
  ["C ifs", header(false)],
  ["a C table", header(true)],
])("%s passes with probabilities", async ([, write], context) => {
  for (const { model, declared } of [CASES[1], boosted(CASES[7])]) {
    expect(await runOf(context, model, await write(model, declared))).toMatchObject({
      status: "same",
      probabilities: true,
    });
  }
});

test("a real run fails firmware JSON with another intercept", async (context) => {
  const { model, declared } = CASES[3];
  const mutant = mutantOf(model, NODE_MUTATIONS.intercept, seeded(0));
  expect((await runOf(context, model, await emitted("firmware")(mutant, declared))).status).toBe("differs");
});
