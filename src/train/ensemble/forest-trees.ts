import { type Random, seededRandom } from "../../random.ts";
import { allRows, type TrainingData } from "../columns.ts";
import { growTree } from "../grow.ts";
import { apportion, labelOf } from "../leaves.ts";
import { splitStrengths, statisticsOf } from "../prune.ts";
import { type Sample, sampleOf } from "../sample.ts";
import type { Growth } from "../settings.ts";
import { BaggedGrower, growsByCounting } from "./bagged-tree.ts";
import type { Scale } from "./fixed-point.ts";
import { type Answerer, type PackedTree, Packer, Unpacker } from "./packed.ts";
import { reachedLeaves } from "./route.ts";

/** How each of a forest's trees is grown. */
export interface ForestGrowth {
  readonly growth: Growth;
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
  /** Whether a tree passes over the rows of `check` that it was grown on. */
  readonly outOfBag: boolean;
  /** The trees to grow, by their numbers in the forest. */
  readonly from: number;
  readonly to: number;
}

export interface ForestTree extends PackedTree {
  /** Per row of `check`, the leaf that it reaches, or -1 if it was passed over. */
  readonly reached: Int32Array;
  /** If prunable: per node, the least alpha at which it is a leaf, as a share of the root's impurity. */
  readonly strengths: Float64Array;
}

/** Draws rows with replacement, and gives each row that was drawn once. Its repeats go into its weight. */
function bootstrap(sample: Sample, rows: Int32Array, share: number, random: Random, weights: Float64Array): Int32Array {
  const bag = new Int32Array(rows.length);
  let size = 0;
  weights.fill(0);
  for (let left = Math.ceil(share * rows.length); left > 0; left--) weights[rows[(random() * rows.length) | 0]]++;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    bag[size] = row;
    size += Number(weights[row] > 0);
    if (sample.weights) weights[row] *= sample.weights[row];
  }
  return bag.subarray(0, size);
}

function answererOf({ scale, whole, prunable }: ForestGrowth): Answerer {
  return ({ counts, weight, mean = 0, median = mean }, splits) => {
    if (splits && !prunable) return undefined;
    if (!counts) return { value: Math.round(median / scale.unit) - scale.centre + 0, shares: undefined };
    const value = labelOf(counts, weight);
    return { value, shares: whole > 1 && counts[value] < weight ? apportion(counts, weight, whole) : undefined };
  };
}

/** The places in `check` of the rows that have no weight. */
function leftOut(check: Int32Array, weights: Float64Array): Int32Array {
  const places = new Int32Array(check.length);
  let size = 0;
  for (let at = 0; at < check.length; at++) {
    places[size] = at;
    size += Number(weights[check[at]] === 0);
  }
  return places.subarray(0, size);
}

/** A job. Each tree has its own stream of random numbers, so it is the same in whichever job it falls. */
export function growForestTrees(task: ForestTask): ForestTree[] {
  const { data, fit, check, features, drawn } = task;
  const sample = sampleOf(data, fit, task.growth);
  const growth: Growth = { ...task.growth, classWeight: undefined, missing: "learn", decision: undefined };
  const weights = new Float64Array(data.rows);
  const packer = new Packer(fit.length, answererOf(task));
  const counter = growsByCounting(sample, fit.length, growth) && new BaggedGrower(sample, weights, growth);
  const grow = (bag: Int32Array, random: Random): number | undefined => {
    if (counter) return counter.grow(bag, features, drawn, random, packer);
    const draw = drawn < features.length ? { count: drawn, random } : undefined;
    const tree = growTree({ ...sample, weights }, bag, growth, { features, draw });
    packer.addTree(tree);
    return statisticsOf(tree.nodes[0]).impurity;
  };
  return Array.from({ length: task.to - task.from }, (_, offset) => {
    const random = seededRandom(task.seed, task.from + offset);
    const impurity = grow(bootstrap(sample, fit, task.rowSample, random, weights), random) || 1;
    const tree = packer.finish();
    const places = task.outOfBag ? leftOut(check, weights) : allRows(check.length);
    const alphas = task.prunable ? splitStrengths(new Unpacker().unpack(tree)) : new Float64Array(0);
    return {
      ...tree,
      reached: reachedLeaves(tree, data.columns, check, places),
      strengths: alphas.map((alpha) => alpha / impurity),
    };
  });
}
