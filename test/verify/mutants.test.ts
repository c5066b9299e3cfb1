// Mutation tests. A mutant is the file of a model with one change, so a plain search of every cell between the two
// models' thresholds says whether it changes an answer.

import { describe, expect, test } from "vitest";
import { predictRow } from "../../src/model/evaluate.ts";
import { featureFunction, withInputs } from "../../src/model/features.ts";
import { allTests, leafCount } from "../../src/model/tree.ts";
import { runCases } from "../../src/verify/check.ts";
import { overlaps } from "../../src/verify/overlay.ts";
import { subjectOf } from "../../src/verify/subject.ts";
import { need } from "../support/command.ts";
import { atMost, leaf, MODEL_KINDS, modelOf, numberFeature, randomModel, seeded } from "../support/models.ts";
import { anyOf, casesFor, LAYOUTS, mutantOf, other } from "./mutation.ts";

const SEEDS = 3;

/** A random model whose thresholds are eighths, which every type holds, with a missing-value code and a boolean. */
function original(seed, kind) {
  const model = randomModel(seed, {
    kind,
    leaves: ["classifier", "regressor"].includes(kind) ? 20 : 4,
    trees: kind === "softmax" ? 2 : 4,
  });
  const [x, y, , colour] = model.inputs;
  const categories = colour.categories.slice(0, 5);
  const on = { kind: "boolean", name: "on", spellings: ["False", "True"], nullable: true };
  const retyped = (test) => {
    if (test.feature === 3) return { ...test, categories: test.categories.filter((code) => code < categories.length) };
    if (test.feature < 2) return { ...test, threshold: Math.round(test.threshold * 8) / 8 };
    return {
      kind: "category",
      feature: 2,
      categories: [Number(test.threshold > 0)],
      missing: test.missing,
      unseen: "right",
    };
  };
  const trees = model.trees.map(({ nodes, output }) => ({
    nodes: nodes.map((node) => (node.test ? { ...node, test: retyped(node.test) } : node)),
    output,
  }));
  return { ...model, ...withInputs([{ ...x, missingCodes: ["-999"] }, y, on, { ...colour, categories }]), trees };
}

function otherLeaf({ task, labels, ensemble }, leaf, random) {
  if (ensemble?.combine === "shares") return { ...leaf, shares: [...leaf.shares.slice(1), leaf.shares[0]] };
  if (task === "regression" || ensemble?.combine === "sum")
    return { ...leaf, value: leaf.value + Math.ceil(random() * 600) };
  return { kind: "leaf", value: (leaf.value + 1) % labels.length };
}

/** Each gives a node's replacement, or nothing if it does not apply to the node. */
const MUTATIONS = {
  threshold: (_, node) =>
    node.test?.kind === "number" && { ...node, test: { ...node.test, threshold: node.test.threshold + 0.125 } },
  category: (_, node) =>
    node.test?.feature === 3 && {
      ...node,
      test: {
        ...node.test,
        categories: [0, 1, 2]
          .filter((code) => (code === 1) !== node.test.categories.includes(code))
          .concat(node.test.categories.filter((code) => code > 2)),
      },
    },
  "missing side": (_, node) => node.test && { ...node, test: { ...node.test, missing: other(node.test.missing) } },
  "unseen side": (_, node) =>
    node.test?.feature === 3 && { ...node, test: { ...node.test, unseen: other(node.test.unseen) } },
  "swapped sides": (_, node) => node.test && { ...node, left: node.right, right: node.left },
  leaf: (model, node, random) => !node.test && otherLeaf(model, node, random),
  "split removed": (_, node) => node.test && node.left,
  // A band an eighth wide, which no row chosen by chance would meet.
  "splits added": (model, node, random) => {
    const [feature, threshold] = [Math.floor(random() * 2), Math.floor(random() * 1600) / 8 - 100];
    return (
      !node.test &&
      atMost(feature, threshold, node, atMost(feature, threshold + 0.125, otherLeaf(model, node, random), node))
    );
  },
};

function answersDiffer(model, mutant) {
  const tests = [model, mutant].flatMap(allTests);
  const cells = model.features.map((feature, at) => {
    if (feature.kind === "category") return [NaN, ...(feature.boolean ? [] : [-1]), ...feature.categories.keys()];
    return [...new Set([NaN, Infinity, ...tests.filter((each) => each.feature === at).map((each) => each.threshold)])];
  });
  const rows = cells.reduce(
    (starts, values) => starts.flatMap((start) => values.map((value) => [...start, value])),
    [[]],
  );
  return rows.some((row) => predictRow(model, row) !== predictRow(mutant, row));
}

const MUTANTS = MODEL_KINDS.flatMap((kind, at) =>
  Array.from({ length: SEEDS }, (_, round) => {
    const seed = 100 * round + at;
    const [model, random] = [original(seed, kind), seeded(seed)];
    return Object.entries(MUTATIONS).map(([mutation, mutate]) => {
      const mutant = mutantOf(model, mutate, random);
      return { name: `${kind} ${seed}: ${mutation}`, model, mutant, differs: answersDiffer(model, mutant) };
    });
  }).flat(),
);

describe.for(Object.keys(LAYOUTS))("in %s", (layout) => {
  const write = LAYOUTS[layout];

  test("the rows made for a file show every mutant that changes an answer", async () => {
    const changing = MUTANTS.filter(({ differs }) => differs);
    const missed = [];
    for (const { name, model, mutant } of changing) {
      const featuresOf = featureFunction(model);
      const shows = ({ row }) => predictRow(model, featuresOf(row)) !== predictRow(mutant, featuresOf(row));
      if (!anyOf(casesFor(model, subjectOf(model, await write(mutant))), shows)) missed.push(name);
    }
    expect(changing.length).toBeGreaterThan(MUTANTS.length / 2);
    expect(missed).toEqual([]);
  });

  test("an ensemble's own file is read as having the model's leaves", async () => {
    for (const kind of MODEL_KINDS.slice(2)) {
      const model = original(1, kind);
      const { outlines } = subjectOf(model, await write(model)).contents();
      expect([kind, [...overlaps(model, outlines)]]).toEqual([kind, []]);
    }
  });

  test("a tree that is cut into functions is read whole", async () => {
    const steps = (from, to) => {
      const middle = (from + to) >> 1;
      return from === to ? leaf(from) : atMost(0, middle, steps(from, middle), steps(middle + 1, to));
    };
    const model = modelOf([numberFeature("x")], [], [steps(0, 1500)]);
    const { outlines } = subjectOf(model, await write(model)).contents();
    const leaves = (outline) => (outline.left ? leaves(outline.left) + leaves(outline.right) : 1);
    expect(outlines.map(leaves)).toEqual([leafCount(model)]);
  });

  test("a real run fails a mutant if and only if it changes an answer", async (context) => {
    const start = 5 * Object.keys(LAYOUTS).indexOf(layout);
    for (const { name, model, mutant, differs } of MUTANTS.filter((_, at) => (at + start) % 37 === 0)) {
      const source = await write(mutant);
      const subject = subjectOf(model, source);
      if (!subject.named) need(context, subject.runner.engines[0]);
      const runner = { ...subject.runner, engines: subject.runner.engines.slice(0, 1) };
      const { runs } = await runCases(model, runner, casesFor(model, subject));
      expect([name, runs[0].status]).toEqual([name, differs ? "differs" : "same"]);
    }
  });
});
