// Matches two models' features, and puts both models on one list of them.

import type { Feature, Model, Test } from "../../model/model.ts";
import { featuresRead, mapTests } from "../../model/tree.ts";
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
}

/** Features match when their keys do. A column that is numbers to one model and categories to the other has two. */
function keyOf({ kind, name }: Feature): string {
  return `${kind} ${name}`;
}

/** For each feature that either model reads: the sides that read it or list its categories, with its index there. */
function matchFeatures(models: readonly Model[]): { side: number; index: number }[][] {
  const matches = new Map<string, { side: number; index: number }[]>();
  models.forEach((model, side) => {
    for (const index of featuresRead(model)) {
      const key = keyOf(model.features[index]);
      matches.set(key, [...(matches.get(key) ?? []), { side, index }]);
    }
  });
  // A category is unseen only if neither model lists it, whether or not both read its column.
  models.forEach(({ inputs, features }, side) => {
    features.forEach((feature, index) => {
      const uses = inputs[index].kind === "category" ? matches.get(keyOf(feature)) : undefined;
      const listed =
        uses?.length === 1 && uses[0].side !== side && models[uses[0].side].inputs[uses[0].index].kind === "category";
      if (listed) uses.splice(side, 0, { side, index });
    });
  });
  return [...matches.values()];
}

/** The same models, on one list of features. */
export function align(sides: readonly Predictor[]): AlignedModel[] {
  const models = sides.map(({ model }) => model);
  const moves = models.map(() => new Map<number, (test: Test) => Test>());
  const points = models.map(() => new Map<number, readonly number[]>());
  const features = matchFeatures(models).map((uses, feature) => {
    const shared = shareReading(
      models[uses[0].side].features[uses[0].index],
      uses.map(({ side, index }) => ({ input: models[side].inputs[index], module: sides[side].module !== undefined })),
    );
    uses.forEach(({ side, index }, reader) => {
      moves[side].set(index, (test) => ({ ...shared.translators[reader](test), feature }));
      if (shared.missingPoints) points[side].set(feature, shared.missingPoints[reader]);
    });
    return shared.feature;
  });
  return models.map((model, side) => ({
    ...model,
    features,
    trees: mapTests(model.trees, (test) => moves[side].get(test.feature)?.(test) ?? test),
    missingPoints: points[side],
  }));
}
