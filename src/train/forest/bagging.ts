import { descend, type RowBlock } from "../../model/flat.ts";
import { type Random, seededRandom } from "../../random.ts";
import { Grower } from "../cart/builder.ts";
import { type Sample, sampleOf } from "../columns/sample.ts";
import { allRows, type TrainingData } from "../columns/training-data.ts";
import type { Scale } from "../ensemble/fixed-point.ts";
import { splitStrengths } from "../prune/cost-complexity.ts";
import { apportion } from "../tree/leaves.ts";
import { CENTRE, FIGURES, isSplit, type PackedTree, rootImpurity, WEIGHT } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";

/** How each of a forest's trees is grown. */
export interface ForestGrowth {
  readonly growth: TreeParams;
  readonly features: readonly number[];
  /** The columns that a split chooses from. */
  readonly drawn: number;
  readonly rowSample: number;
  readonly seed: number;
  /** For values. */
  readonly scale: Scale;
  /** For classes: what a leaf's shares add up to. 1 is a vote. */
  readonly whole: number;
  /** Whether the trees may be cut back later. */
  readonly prunable: boolean;
}

export interface ForestTask extends ForestGrowth {
  readonly data: TrainingData;
  readonly fit: Int32Array;
  readonly check: Int32Array;
  /** Those of `check`. */
  readonly readings: RowBlock;
  /** Whether a tree passes over the rows of `check` that it was grown on. */
  readonly outOfBag: boolean;
  /** The trees to grow, by their numbers in the forest. */
  readonly from: number;
  readonly to: number;
}

export interface ForestTree {
  /** Its nodes' values are in the forest's units, and their counts are shares. */
  readonly tree: PackedTree;
  /** The places in `check` of the rows that it did not pass over, and the leaf that each one reaches. */
  readonly places: Int32Array;
  readonly reached: Int32Array;
  /** If prunable: per node, the least alpha at which it is a leaf, as a share of the root's impurity. */
  readonly strengths: Float64Array;
}

/** Draws rows with replacement, and gives each row that was drawn once. Its repeats go into its weight. */
function bootstrap(sample: Sample, rows: Int32Array, share: number, random: Random, weights: Float64Array): Int32Array {
  const draws = new Uint8Array(rows.length);
  draw(draws, Math.ceil(share * rows.length), random);
  const bag = new Int32Array(rows.length);
  return bag.subarray(0, fillBag(bag, draws, rows, sample.weights, weights));
}

function draw(draws: Uint8Array, count: number, random: Random): void {
  for (let left = count, { length } = draws; left > 0; left--) draws[(random() * length) | 0]++;
}

function fillBag(
  bag: Int32Array,
  draws: Uint8Array,
  rows: Int32Array,
  given: Float64Array | undefined,
  weights: Float64Array,
): number {
  let size = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    const count = draws[at];
    weights[row] = given ? count * given[row] : count;
    bag[size] = row;
    size = (size + Number(count > 0)) | 0;
  }
  return size;
}

function countInUnits({ figures }: PackedTree, { unit, centre }: Scale): void {
  for (let at = CENTRE; at < figures.length; at += FIGURES) figures[at] = Math.round(figures[at] / unit) - centre + 0;
}

/** Turns the counts of each node that may be a leaf into shares. A vote goes whole to the node's label. */
function countInShares(tree: PackedTree, { whole, prunable }: ForestGrowth): void {
  const { figures, starts, counts } = tree;
  for (let index = 0; index < tree.rights.length; index++) {
    const start = starts[index];
    const end = starts[index + 1];
    if (whole === 1 || end - start === 2) {
      const label = figures[index * FIGURES + CENTRE];
      for (let at = start; at < end; at += 2) counts[at + 1] = counts[at] === label ? whole : 0;
    } else if (prunable || !isSplit(tree, index)) {
      const weights: number[] = [];
      for (let at = start; at < end; at += 2) weights.push(counts[at + 1]);
      const shares = apportion(weights, figures[index * FIGURES + WEIGHT], whole);
      for (let at = start; at < end; at += 2) counts[at + 1] = shares[(at - start) >> 1];
    }
  }
}

/** Lists the places in `check` of the rows that have no weight, and gives their number. */
function listLeftOut(check: Int32Array, weights: Float64Array, places: Int32Array): number {
  let size = 0;
  for (let at = 0; at < check.length; at++) {
    places[size] = at;
    size += Number(weights[check[at]] === 0);
  }
  return size;
}

/** A job. Each tree has its own stream of random numbers, so it is the same in whichever job it falls. */
export function growForestTrees(task: ForestTask): ForestTree[] {
  const { data, fit, check, features, drawn } = task;
  const sample = sampleOf(data, fit, task.growth);
  const growth: TreeParams = { ...task.growth, classWeight: undefined, missing: "learn", decision: undefined };
  const weights = new Float64Array(data.rows);
  const grower = new Grower({ ...sample, weights }, fit.length, growth, { features, drawn });
  const listed = allRows(check.length);
  return Array.from({ length: task.to - task.from }, (_, offset) => {
    const random = seededRandom(task.seed, task.from + offset);
    const bag = bootstrap(sample, fit, task.rowSample, random, weights);
    grower.reweigh(!sample.weights);
    const tree = grower.grow(bag, random);
    if (data.classes > 0) countInShares(tree, task);
    else countInUnits(tree, task.scale);
    const places = task.outOfBag ? listed.slice(0, listLeftOut(check, weights, listed)) : listed;
    const reached = new Int32Array(places.length);
    descend(tree, task.readings, places, reached);
    const strengths = task.prunable ? splitStrengths(tree) : new Float64Array(0);
    for (let index = 0, whole = rootImpurity(tree) || 1; index < strengths.length; index++) strengths[index] /= whole;
    return { tree, places, reached, strengths };
  });
}
