// Boundary-value probes: rows that reach every leaf of the model, on and beside every threshold.

import { featuresNeeded } from "../model/features.ts";
import type { Model, Test } from "../model/model.ts";
import { nodeRegions, type Range, type Region } from "../model/region.ts";
import { isSum } from "../model/sums.ts";
import { allTests, leafCount } from "../model/tree.ts";
import { seededRandom } from "../random.ts";
import { EXTREMES } from "./operands.ts";
import { type Domain, type Readings, readingsOf, type Words } from "./readings.ts";
import { pastRules, type RowMaker, ruleProbes } from "./rules.ts";
import { type Solver, solverFor } from "./solve.ts";
import { withLinearCuts } from "./sums.ts";

/** The times that a computed feature's threshold is solved for. A changed formula may show at only some operands. */
const SOLUTIONS = 6;

/** For each operand of a sum: both sides of the threshold, with it missing and with it clamped at each end. */
const PINNED_ROWS = 6;

export function readingsByInput({ inputs }: Model, domains: readonly Domain[], words: Words): Readings[] {
  return inputs.map((input, at) => readingsOf(input, domains[at], words[at]));
}

/** The readings at the ends of `range`, as far as the input can hold them. */
export function endsOf(range: Range, { missing, beside }: Readings): readonly number[] {
  if (range.kind === "category") return range.codes;
  const { above, atMost } = range;
  const [last, , before] = beside(atMost < Infinity ? atMost : 0);
  const first = above > -Infinity ? beside(above)[1] : last;
  // A missing-value code at an end stands in the way of the reading beside it.
  const ends = [missing.includes(last) ? before : last, missing.includes(first) ? beside(first)[1] : first];
  return ends.filter((end) => end > above && end <= atMost);
}

/** Makes a row in a region, or nothing if the inputs cannot hold one. Any other input gets one of its `free` readings. */
export function rowMaker(
  readings: readonly Readings[],
  free: readonly (readonly number[])[],
  random: () => number,
  solver: Solver,
): RowMaker {
  const pick = (choices: readonly number[]): number => choices[Math.floor(random() * choices.length)];
  return (region) => {
    const row = free.map(pick);
    for (const [input, range] of region) {
      if (input >= row.length) continue;
      const { missing } = readings[input];
      const drawn = row[input];
      const within = range.kind === "number" && drawn > range.above && drawn <= range.atMost;
      if (missing.includes(drawn) ? range.missing : within) continue;
      const ends = endsOf(range, readings[input]);
      if (ends.length === 0 && !(range.missing && missing.length > 0)) return undefined;
      row[input] = pick(ends.length > 0 ? ends : missing);
    }
    return solver.solve(row, region);
  };
}

/** Per input, its standing readings and those on both sides of each of `tests`. */
export function freeReadings(readings: readonly Readings[], tests: readonly Test[]): number[][] {
  const free = readings.map(({ standing }) => new Set(standing));
  for (const test of tests) {
    if (test.kind !== "number" || test.feature >= free.length) continue;
    for (const reading of readings[test.feature].beside(test.threshold).slice(0, 2)) free[test.feature].add(reading);
  }
  return free.map((choices) => [...choices]);
}

/** How many rows `probeRows` gives for the trees with no limit, if every node can be reached. */
export function probeCount(source: Model, domains: readonly Domain[] = [], words: Words = []): number {
  const model = withLinearCuts(source);
  const readings = readingsByInput(model, domains, words);
  const rows = model.features.map(({ kind }, feature) => {
    if (feature < readings.length) return readings[feature].standing.length + (kind === "number" ? 3 : 0);
    const operands = featuresNeeded(model, [feature]).flatMap((each) => readings[each] ?? []);
    const extremes = operands.reduce((sum, { standing }) => sum + standing.length + EXTREMES.length, EXTREMES.length);
    const pinned = isSum(model.features[feature]) ? PINNED_ROWS * operands.length : 0;
    return 2 * SOLUTIONS + extremes + pinned;
  });
  return allTests({ trees: model.trees }).reduce((sum, test) => sum + rows[test.feature], leafCount(model));
}

/**
 * Rows that reach every leaf, and that sit on, beside and far from the threshold of every split on the way, with
 * every kind of missing value and every category too. `domains` gives each input's readings; the default is every
 * double. Past `limit` they are a seeded sample of about that many, of which up to half are for leaves.
 * Every condition of every rule is probed, whatever the limit.
 */
export function* probeRows(
  source: Model,
  domains: readonly Domain[] = [],
  limit = Infinity,
  words: Words = [],
): Generator<number[]> {
  const model = withLinearCuts(source);
  const random = seededRandom(0);
  const readings = readingsByInput(model, domains, words);
  const solver = solverFor(model, domains, readings, random);
  const anyRow = rowMaker(readings, freeReadings(readings, allTests(model)), random, solver);
  const rowIn = pastRules(model, readings, anyRow);
  function* testRows(test: Test, region: Region, make: RowMaker, share: number): Generator<number[]> {
    if (test.kind === "number" && test.feature >= readings.length) {
      // A row costs far more to solve for than to run, so a sample takes or leaves the extremes of a split together.
      for (let round = 0; round <= SOLUTIONS; round++) {
        const row = random() < share && make(region);
        if (!row) continue;
        yield* round < SOLUTIONS
          ? solver.beside(row, region, test.feature, test.threshold)
          : [...solver.extremes(row, test.feature), ...solver.pinned(row, region, test.feature, test.threshold)];
      }
      return;
    }
    const { standing, beside } = readings[test.feature];
    const near = test.kind === "number" ? [0, 1, 2].filter(() => random() < share) : [];
    const tried = standing.filter(() => random() < share);
    if (test.kind === "number") tried.unshift(...near.map((place) => beside(test.threshold)[place]));
    const row = tried.length > 0 ? make(region) : undefined;
    if (row) for (const reading of tried) yield row.with(test.feature, reading);
  }
  for (const { test, region, make } of ruleProbes(model, readings, anyRow)) yield* testRows(test, region, make, 1);
  const leaves = leafCount(model);
  const forLeaves = Math.min(leaves, Math.ceil(limit / 2));
  const splitShare = (limit - forLeaves) / (probeCount(model, domains, words) - leaves);
  // The first leaf is always taken, so that no limit leaves nothing to run.
  let leafCredit = leaves - forLeaves;
  for (const tree of model.trees) {
    for (const { index, region } of nodeRegions(tree, model.features)) {
      const node = tree.nodes[index];
      if (node.kind === "leaf") {
        const row = leafCredit + forLeaves >= leaves ? rowIn(region) : null;
        if (row) yield row;
        if (row !== undefined) leafCredit = (leafCredit + forLeaves) % leaves;
        continue;
      }
      yield* testRows(node.test, region, rowIn, splitShare);
    }
  }
}
