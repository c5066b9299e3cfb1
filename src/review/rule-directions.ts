// Whether a model's rules keep to its monotone constraints. The trees obey and a rule's answer is constant, so only the
// steps into and out of a rule's region can go against a direction.

import { nextDown, nextUp } from "../maths.ts";
import { predictWithProbabilities } from "../model/evaluate.ts";
import { flatten } from "../model/flat.ts";
import type { Leaf, Model, NumberTest, Split, Tree } from "../model/model.ts";
import { type Constraints, leafAmounts } from "../model/monotone.ts";
import { visitNeighbours } from "../model/neighbours.ts";
import { nodeRegions, type Range, type Region } from "../model/region.ts";
import { withoutRules } from "../model/rules.ts";
import { withRulesGrafted } from "./diff/graft.ts";

/** Stands for the trees where a rule's place is expected. */
export const TREES = -1;

/** The answer on one side of a step, from the rule at `place` or from the `TREES`. */
export interface StepSide {
  readonly place: number;
  readonly value: number;
  readonly probabilities: readonly number[];
}

/** A step of `feature` past `threshold`, with the other features in `region`, that goes against its direction. */
export interface Reversal {
  readonly feature: number;
  readonly threshold: number;
  readonly region: Region;
  readonly below: StepSide;
  readonly above: StepSide;
}

const stump = (leaf: Leaf, output = 0): Tree => ({ nodes: [leaf], output });

/**
 * The answer that `place` gives in `region` with the greatest amount, or with a `sign` of -1 the least. For an ensemble
 * it is a bound, since no one reading need reach every tree's extreme leaf.
 */
function extremeAnswer(
  model: Model,
  place: number,
  region: Region,
  amountOf: (leaf: Leaf) => number,
  sign: number,
): StepSide {
  const rule = model.rules?.[place];
  if (rule) return { place, ...predictWithProbabilities({ ...model, rules: [{ ...rule, conditions: [] }] }, []) };
  const trees = model.trees.map((tree) => {
    const leaves = [...nodeRegions(tree, model.features, region)]
      .map(({ index }) => tree.nodes[index])
      .filter((node) => node.kind === "leaf");
    return stump(
      leaves.reduce((best, leaf) => (sign * (amountOf(leaf) - amountOf(best)) > 0 ? leaf : best)),
      tree.output,
    );
  });
  return { place, ...predictWithProbabilities({ ...withoutRules(model), trees }, []) };
}

/** Readings pass from `from` to `to` as `feature` crosses `threshold` in its direction, with the others in `ranges`. */
function reversalAt(
  model: Model,
  from: number,
  to: number,
  { feature, threshold }: NumberTest,
  rises: boolean,
  ranges: readonly Range[],
): Reversal | undefined {
  const region = new Map(ranges.entries());
  region.delete(feature);
  const sides = [threshold, nextUp(threshold)].map((atMost) =>
    new Map(region).set(feature, { kind: "number", above: nextDown(atMost), atMost, missing: false }),
  );
  const [start, end] = rises ? sides : sides.reverse();
  for (const amountOf of leafAmounts(model)) {
    const [before, after] = [
      extremeAnswer(model, from, start, amountOf, 1),
      extremeAnswer(model, to, end, amountOf, -1),
    ];
    if (after.value < before.value || after.probabilities[1] < before.probabilities[1])
      return { feature, threshold, region, below: rises ? before : after, above: rises ? after : before };
  }
  return undefined;
}

/**
 * A step at a rule's edge that goes against a direction, or for an ensemble's trees one that may. Undefined proves that
 * there is none, given trees that obey.
 */
export function findReversal(model: Model, constraints: Constraints): Reversal | "too many rules" | undefined {
  const places = withRulesGrafted({
    ...model,
    ensemble: undefined,
    rules: model.rules?.map((rule, place) => ({ ...rule, value: place })),
    trees: [stump({ kind: "leaf", value: TREES })],
  });
  if (places.rules) return "too many rules";
  const [tree] = places.trees;
  let found: Reversal | undefined;
  const { ranges, directions } = constraints;
  visitNeighbours(flatten(tree), ranges, directions, {
    visit(lower, upper, split, box) {
      const [from, to] = [lower, upper].map((leaf) => (tree.nodes[leaf] as Leaf).value);
      const test = (tree.nodes[split] as Split).test as NumberTest;
      if (from !== to) found ??= reversalAt(model, from, to, test, directions[test.feature] > 0, box.ranges());
    },
  });
  return found;
}
