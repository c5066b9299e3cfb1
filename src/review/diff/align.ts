// Matches two models' features, and puts both models on one list of them.

import { isComputed } from "../../model/features.ts";
import type { Feature, Model, Node, NumberTest, SumFeature, Test, Tree } from "../../model/model.ts";
import { isSum, totalAtMost } from "../../model/sums.ts";
import { featuresRead, mapTests } from "../../model/tree.ts";
import { isSpelledOut } from "../conditions.ts";
import type { Definition } from "../definitions.ts";
import { type Expression, expressionsOf, sharedDefinitions } from "./expressions.ts";
import { shareLinear } from "./leaves.ts";
import { shareReading } from "./readings.ts";
import type { SharedFeature } from "./spans.ts";

/** What a generated module shows besides its model. */
export interface ModuleInterface {
  /** Whether `predict` takes an array. */
  readonly array: boolean;
  /** Whether it exports `probabilities`. */
  readonly probabilities: boolean;
}

/** One side of a comparison. */
export interface Predictor {
  readonly model: Model;
  /** Absent for a model file. */
  readonly module?: ModuleInterface;
}

export interface AlignedModel extends Model {
  readonly features: readonly SharedFeature[];
  /** By feature: the points that this model takes for missing. */
  readonly missingPoints: ReadonlyMap<number, readonly number[]>;
  /** The computed features and sums that either model needs. */
  readonly definitions: ReadonlyMap<Expression, Definition>;
}

/** Features match when their keys do. A column that is numbers to one model and categories to the other has two. */
function keyOf(feature: Feature, expressions: ReadonlyMap<string, Expression>): string {
  return isComputed(feature) || isSum(feature)
    ? `formula ${expressions.get(feature.name)?.id}`
    : `${feature.kind} ${feature.name}`;
}

/** For each feature that either model reads: the sides that read it or list its categories, with its index there. */
function matchFeatures(
  models: readonly Model[],
  expressions: readonly ReadonlyMap<string, Expression>[],
): { side: number; index: number }[][] {
  const matches = new Map<string, { side: number; index: number }[]>();
  models.forEach((model, side) => {
    for (const index of featuresRead(model)) {
      const key = keyOf(model.features[index], expressions[side]);
      matches.set(key, [...(matches.get(key) ?? []), { side, index }]);
    }
  });
  // A category is unseen only if neither model lists it, whether or not both read its column.
  models.forEach(({ inputs, features }, side) => {
    features.forEach((feature, index) => {
      const uses = inputs[index]?.kind === "category" ? matches.get(keyOf(feature, expressions[side])) : undefined;
      const listed =
        uses?.length === 1 && uses[0].side !== side && models[uses[0].side].inputs[uses[0].index].kind === "category";
      if (listed) uses.splice(side, 0, { side, index });
    });
  });
  // A linear leaf finds its operands by name, so a column's numbers come before its categories.
  const isCategory = ([{ side, index }]: { side: number; index: number }[]): number =>
    Number(models[side].features[index].kind === "category");
  return [...matches.values()].sort((a, b) => isCategory(a) - isCategory(b));
}

/** Moves tests of a sum to `feature`. Thresholds that part the same totals become one. */
function sumTranslator({ terms }: SumFeature, feature: number): (test: Test) => Test {
  const thresholds = new Map<number, number>();
  return (test) => {
    const total = totalAtMost(terms, (test as NumberTest).threshold);
    const threshold = thresholds.get(total) ?? (test as NumberTest).threshold;
    thresholds.set(total, threshold);
    return { kind: "number", feature, threshold, missing: "right" };
  };
}

/** The same models, on one list of features. Formulas are named as in `fuller`: the same models, with more of their splits. */
export function align(sides: readonly Predictor[], fuller = sides): AlignedModel[] {
  const models = sides.map(({ model }) => model);
  const moves = models.map(() => new Map<number, (test: Test) => Test>());
  const points = models.map(() => new Map<number, readonly number[]>());
  const whole = fuller.map(({ model }) => model);
  const expressions = expressionsOf(whole);
  const definitions = sharedDefinitions(whole, expressions);
  const features = matchFeatures(models, expressions).map((uses, feature): SharedFeature => {
    const [source] = uses;
    const first = models[source.side].features[source.index];
    if (isSum(first) || isComputed(first)) {
      const move = isSum(first) ? sumTranslator(first, feature) : (test: Test): Test => ({ ...test, feature });
      for (const { side, index } of uses) moves[side].set(index, move);
      const expression = expressions[source.side].get(first.name) as Expression;
      const { name } = definitions.get(expression) as Definition;
      return {
        kind: "number",
        name,
        precision: first.precision,
        expression,
        source,
        ...(name === first.name && isSpelledOut(first) && { spelledOut: true }),
      };
    }
    const shared = shareReading(
      first,
      uses.map(({ side, index }) => ({ input: models[side].inputs[index], module: sides[side].module !== undefined })),
    );
    uses.forEach(({ side, index }, reader) => {
      moves[side].set(index, (test) => ({ ...shared.translators[reader](test), feature }));
      if (shared.missingPoints) points[side].set(feature, shared.missingPoints[reader]);
    });
    return shared.feature;
  });
  const withSharedLeaves = ({ nodes, output }: Tree, side: number): Tree => {
    const sharedName = (name: string): string =>
      definitions.get(expressions[side].get(name) as Expression)?.name ?? name;
    const shared = (node: Node): Node =>
      node.kind === "leaf" && node.linear
        ? { ...node, linear: shareLinear(node.linear, expressions[side], sharedName) }
        : node;
    return { nodes: nodes.map(shared), output };
  };
  return models.map((model, side) => {
    const moved = mapTests(model, (test) => moves[side].get(test.feature)?.(test) ?? test);
    const trees = moved.trees.map((tree) => withSharedLeaves(tree, side));
    return { ...model, ...moved, features, trees, missingPoints: points[side], definitions };
  });
}
