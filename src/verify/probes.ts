// Boundary-value probes: rows that reach every leaf, on and beside every threshold.

import { floatReading, floatThreshold, nextDown, nextUp, stepFloat } from "../maths.ts";
import { type Feature, type Model, type Test, UNSEEN } from "../model/model.ts";
import { hasValues, nodeRegions, type Range, type Region } from "../model/region.ts";
import { leafCount } from "../model/tree.ts";
import { seededRandom } from "../random.ts";

/** The whole numbers in a range. Where `missing`, one of them may be the `sentinel` that stands for it. */
interface WholeNumbers {
  readonly least: number;
  readonly most: number;
  readonly missing: boolean;
  readonly sentinel?: number;
}

/** The readings that an input can hold: every double, every float, or some whole numbers. */
export type Domain = "f64" | "f32" | WholeNumbers;

/** What an input reads when it is given `value`, or undefined when it cannot be given that. */
export function heldAs(value: number, domain: Domain): number | undefined {
  if (domain === "f64") return value;
  if (domain === "f32") return value === 0 ? value : floatReading(Math.fround(value));
  if (Number.isNaN(value) || value === domain.sentinel) return domain.missing ? Number.NaN : undefined;
  return Number.isInteger(value) && value >= domain.least && value <= domain.most ? value : undefined;
}

/** Turns a row's number into what a caller gives: a number, a category's name, or null. `unseen` starts an unknown name. */
export function readerOf(feature: Feature, unseen = "unseen"): (value: number) => number | string | null {
  if (feature.kind === "number") return (value) => (Number.isNaN(value) ? null : value);
  let name = unseen;
  while (feature.categories.includes(name)) name += "?";
  return (value) => (Number.isNaN(value) ? null : value === UNSEEN ? name : feature.categories[value]);
}

/** The last reading at or under `threshold`, the next and the one before, as far as the domain has them. */
function around(threshold: number, domain: Domain): number[] {
  if (domain === "f64") return [threshold, nextUp(threshold), nextDown(threshold)];
  if (domain === "f32") {
    const float = floatThreshold(threshold);
    return [float, stepFloat(float, 1), stepFloat(float, -1)].map(floatReading);
  }
  const step = (from: number, by: number): number => from + (from + by === domain.sentinel ? 2 * by : by);
  const last = step(Math.floor(threshold) + 1, -1);
  const [least, most] = [step(domain.least - 1, 1), step(domain.most + 1, -1)];
  return [last, step(last, 1), step(last, -1)].map((whole) => Math.min(most, Math.max(least, whole)));
}

/** `around` for one input. Each threshold bounds many rows, and a float's neighbours are slow to find. */
function neighboursIn(domain: Domain): (threshold: number) => readonly number[] {
  const known = new Map<number, number[]>();
  return (threshold) => {
    if (!known.has(threshold)) known.set(threshold, around(threshold, domain));
    return known.get(threshold) as number[];
  };
}

/** The readings that every split on a feature is tried with: missing, and the far ends or every category. */
function standingReadings(feature: Feature, domain: Domain): number[] {
  if (feature.kind === "category") return [Number.NaN, UNSEEN, ...feature.categories.keys()];
  const far = [-Infinity, Infinity, 0].map((end) => around(end, domain)[0]);
  return [...far, ...(typeof domain === "string" ? [Number.NaN, -0] : domain.missing ? [Number.NaN] : [])];
}

/** A reading in `range`, or the nearest that the domain has. */
function inside(range: Range, domain: Domain, beside: (threshold: number) => readonly number[]): number {
  if (range.kind === "category") return range.codes.at(-1) ?? Number.NaN;
  const { above, atMost } = range;
  const reading =
    atMost < Infinity || above === -Infinity ? beside(atMost < Infinity ? atMost : 0)[0] : beside(above)[1];
  const fits = hasValues(range) && reading > above && reading <= atMost;
  return !fits && range.missing && (typeof domain === "string" || domain.missing) ? Number.NaN : reading;
}

function testsOf(model: Model): Test[] {
  return model.trees.flatMap(({ nodes }) => nodes.flatMap((node) => (node.kind === "split" ? [node.test] : [])));
}

function standingByFeature(model: Model, domains: readonly Domain[]): number[][] {
  return model.features.map((feature, index) => standingReadings(feature, domains[index] ?? "f64"));
}

/** How many rows `probeRows` gives with no limit, if every node can be reached. */
export function probeCount(model: Model, domains: readonly Domain[] = []): number {
  const standing = standingByFeature(model, domains);
  const rowsFor = (test: Test): number => standing[test.feature].length + (test.kind === "number" ? 3 : 0);
  return testsOf(model).reduce((sum, test) => sum + rowsFor(test), leafCount(model));
}

/**
 * Per feature, what a row may hold where it is free. In an ensemble that is a choice of readings beside thresholds,
 * so that a row made for one tree also tries the others, and the totals come out in many ways.
 */
function freeReadings(model: Model, domains: readonly Domain[], standing: readonly number[][]): number[][] {
  const free = model.features.map((feature, index) => [
    feature.kind === "number" ? around(0, domains[index] ?? "f64")[0] : UNSEEN,
  ]);
  for (const test of model.trees.length > 1 ? testsOf(model) : []) {
    const choices = free[test.feature];
    if (test.kind === "category") free[test.feature] = standing[test.feature];
    else if (choices.length < 1000) choices.push(...around(test.threshold, domains[test.feature] ?? "f64"));
  }
  return free;
}

/**
 * Rows that reach every leaf, and that sit on, beside and far from the threshold of every split on the way, with
 * missing values and every category too. `domains` gives each feature's readings; the default is every double.
 * Past `limit` they are a seeded sample of about that many, of which up to half are for leaves.
 */
export function* probeRows(model: Model, domains: readonly Domain[] = [], limit = Infinity): Generator<number[]> {
  const random = seededRandom(0);
  const standing = standingByFeature(model, domains);
  const free = freeReadings(model, domains, standing);
  const neighbours = model.features.map((_, feature) => neighboursIn(domains[feature] ?? "f64"));
  const rowIn = (region: Region): number[] =>
    free.map((choices, feature) => {
      const range = region.get(feature);
      return range
        ? inside(range, domains[feature] ?? "f64", neighbours[feature])
        : choices[Math.floor(random() * choices.length)];
    });
  const leaves = leafCount(model);
  const forLeaves = Math.min(leaves, Math.ceil(limit / 2));
  const splitShare = (limit - forLeaves) / (probeCount(model, domains) - leaves);
  // The first leaf is always taken, so that no limit leaves nothing to run.
  let leafCredit = leaves - forLeaves;
  for (const tree of model.trees) {
    for (const { index, region } of nodeRegions(tree, model.features)) {
      const node = tree.nodes[index];
      if (node.kind === "leaf") {
        leafCredit += forLeaves;
        if (leafCredit >= leaves) yield rowIn(region);
        leafCredit %= leaves;
        continue;
      }
      const { test } = node;
      const near = test.kind === "number" ? [0, 1, 2].filter(() => random() < splitShare) : [];
      const readings = standing[test.feature].filter(() => random() < splitShare);
      if (test.kind === "number" && near.length > 0) {
        const beside = neighbours[test.feature](test.threshold);
        readings.unshift(...near.map((place) => beside[place]));
      }
      const row = readings.length > 0 ? rowIn(region) : [];
      for (const reading of readings) yield row.with(test.feature, reading);
    }
  }
}
