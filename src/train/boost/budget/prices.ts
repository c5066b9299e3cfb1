// Estimates what boosted trees cost in the budget's bytes, by measuring copies of a few small trees. The estimates only
// steer the search, on threads that cannot generate code. The model that is kept is measured itself.

import { countBelow } from "../../../maths.ts";
import type { Node, Test, Tree } from "../../../model/model.ts";
import { leafCount } from "../../../model/tree.ts";
import { seededRandom } from "../../../random.ts";
import { countBytes } from "../../budget/bytes.ts";
import { compactStatistics } from "../../ensemble/compact-nodes.ts";
import { estimateGrowWork, type TrainingContext } from "../../plan.ts";
import { unpack } from "../../tree/unpack.ts";
import type { BoostTask } from "../booster.ts";
import { BYTE_RANGE, createEnsemble, createSharesLeaf } from "./quantise.ts";

export interface Prices {
  /** The code that any such model needs. */
  readonly fixed: number;
  /** A leaf and its split, if another split makes the same test. */
  readonly leaf: number;
  /** What each distinct test adds. */
  readonly test: number;
}

const SAMPLE = { rows: 1000, trees: 4, depth: 3 };
const COPIES = 4;

export async function growSampleTrees({ data, pool }: TrainingContext, task: BoostTask): Promise<Tree[]> {
  const stride = Math.ceil(task.train.length / SAMPLE.rows);
  const train = task.train.filter((_, at) => at % stride === 0);
  const params = { ...task.params, maxDepth: SAMPLE.depth, maxLeaves: Infinity, minLeaf: 1, minSplit: 2, minGain: 0 };
  const rounds = data.classes > 2 ? 1 : SAMPLE.trees;
  const sample = { ...task, train, params, rounds, l1: 0, maxNodes: Infinity };
  const { trees } = await pool.run("boostTrees", sample, estimateGrowWork(data, train, params));
  const factory = compactStatistics();
  return trees.slice(0, SAMPLE.trees).map((tree) => unpack(tree, factory));
}

export function measurePrices(context: TrainingContext, sample: readonly Tree[], shared: boolean): Prices {
  const { classes, columns } = context.data;
  const base = Array.from({ length: classes > 2 ? classes : 1 }, (_, output) => output + 1);
  const random = seededRandom(0);
  const moved = (test: Test, ranks: number): Test => {
    if (test.kind !== "number" || ranks === 0) return test;
    const { distinctValues } = columns[test.feature];
    const rank = countBelow(distinctValues, test.threshold) + ranks;
    return rank + 1 < distinctValues.length ? { ...test, threshold: distinctValues[rank] } : test;
  };
  const measure = (copies: number, distinct: boolean): { bytes: number; leaves: number; tests: number } => {
    const tests = new Set<string>();
    const copyNode = (node: Node, copy: number): Node => {
      if (node.kind === "leaf") {
        const leaf = { kind: "leaf", value: Math.round((random() - 0.5) * BYTE_RANGE) } as const;
        return shared ? createSharesLeaf(base.map(random), BYTE_RANGE) : leaf;
      }
      const test = moved(node.test, distinct ? copy : 0);
      tests.add(JSON.stringify(test));
      return { ...node, test };
    };
    const trees = Array.from({ length: copies * sample.length }, (_, at) => ({
      nodes: sample[at % sample.length].nodes.map((node) => copyNode(node, Math.floor(at / sample.length))),
      output: shared ? 0 : at % base.length,
    }));
    const bytes = countBytes(context, { trees, ensemble: createEnsemble({ classes, shared }, base, 32) });
    return { bytes, leaves: leafCount({ trees }), tests: tests.size };
  };
  const [few, many, varied] = [measure(COPIES, false), measure(2 * COPIES - 1, false), measure(COPIES, true)];
  // Whole quarters add and subtract exactly.
  const quarters = (bytes: number): number => Math.round(4 * bytes) / 4;
  const leaf = Math.max(1, quarters((many.bytes - few.bytes) / (many.leaves - few.leaves)));
  const test = Math.max(0, quarters((varied.bytes - few.bytes) / Math.max(1, varied.tests - few.tests)));
  return { fixed: few.bytes - leaf * few.leaves - test * few.tests, leaf, test };
}
