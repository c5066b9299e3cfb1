import type { Leaf, Node } from "../../model/model.ts";
import { type Random, seededRandom } from "../../random.ts";
import type { TrainingData } from "../columns.ts";
import { growTree } from "../grow.ts";
import { apportion } from "../leaves.ts";
import { splitStrengths, statisticsOf } from "../prune.ts";
import { type Sample, sampleOf } from "../sample.ts";
import type { Growth } from "../settings.ts";
import type { Scale } from "./fixed-point.ts";
import { type PackedTree, packTree } from "./packed.ts";
import { leafOfRow } from "./route.ts";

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

function answerAt(node: Node, { scale, whole, prunable }: ForestGrowth): Pick<Leaf, "value" | "shares"> | undefined {
  if (node.kind === "split" && !prunable) return undefined;
  const { counts, weight, mean = 0, median = mean } = statisticsOf(node);
  if (!counts) return { value: Math.round(median / scale.unit) - scale.centre + 0 };
  let value = 0;
  for (let label = 1; label < counts.length; label++) if (counts[label] > counts[value]) value = label;
  return { value, shares: whole > 1 && counts[value] < weight ? apportion(counts, weight, whole) : undefined };
}

/** A job. Each tree has its own stream of random numbers, so it is the same in whichever job it falls. */
export function growForestTrees(task: ForestTask): ForestTree[] {
  const { data, fit, check, features, drawn } = task;
  const sample = sampleOf(data, fit, task.growth);
  const growth: Growth = { ...task.growth, classWeight: undefined, missing: "learn", decision: undefined };
  const weights = new Float64Array(data.rows);
  const trees: ForestTree[] = [];
  for (let number = task.from; number < task.to; number++) {
    const random = seededRandom(task.seed, number);
    const bag = bootstrap(sample, fit, task.rowSample, random, weights);
    const draw = drawn < features.length ? { count: drawn, random } : undefined;
    const tree = growTree({ ...sample, weights }, bag, growth, { features, draw });
    const reached = new Int32Array(check.length);
    for (let at = 0; at < check.length; at++) {
      reached[at] = task.outOfBag && weights[check[at]] > 0 ? -1 : leafOfRow(tree, data.columns, check[at]);
    }
    const impurity = statisticsOf(tree.nodes[0]).impurity || 1;
    const strengths = task.prunable ? splitStrengths(tree).map((alpha) => alpha / impurity) : new Float64Array(0);
    trees.push({ ...packTree(tree, (node) => answerAt(node, task)), reached, strengths });
  }
  return trees;
}
