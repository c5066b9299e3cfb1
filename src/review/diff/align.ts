// Renumbers two models' features and categories by name, since each model may have its own order.

import { goesLeft } from "../../model/evaluate.ts";
import { type Feature, type Model, type Test, UNSEEN } from "../../model/model.ts";
import { featuresRead } from "../../model/tree.ts";

function keyOf({ kind, name }: Feature): string {
  return `${kind} ${name}`;
}

/** The features that either model reads. A column that is numbers to one and categories to the other comes twice. */
function sharedFeatures(models: readonly Model[]): Feature[] {
  const shared = new Map<string, Feature>();
  for (const model of models) {
    for (const feature of featuresRead(model).map((index) => model.features[index])) {
      const key = keyOf(feature);
      const other = shared.get(key);
      if (!other) shared.set(key, feature);
      else if (other.kind === "category" && feature.kind === "category") {
        shared.set(key, { ...other, categories: [...new Set(other.categories.concat(feature.categories))].sort() });
      }
    }
  }
  return [...shared.values()];
}

/** For each category of `shared`, its code in `own`. */
function ownCodes(own: Feature, shared: Feature | undefined): number[] {
  if (own.kind !== "category" || shared?.kind !== "category") return [];
  const codes = new Map(own.categories.map((category, code) => [category, code]));
  return shared.categories.map((category) => codes.get(category) ?? UNSEEN);
}

function onFeatures(model: Model, features: readonly Feature[]): Model {
  const byKey = new Map(features.map((feature, place) => [keyOf(feature), place]));
  const places = model.features.map((own) => byKey.get(keyOf(own)) ?? -1);
  const codes = model.features.map((own, index) => ownCodes(own, features[places[index]]));
  const moved = (test: Test): Test => {
    const feature = places[test.feature];
    if (test.kind === "number") return { ...test, feature };
    const categories = codes[test.feature].flatMap((own, code) => (goesLeft(test, own) ? code : []));
    return { ...test, feature, categories };
  };
  const trees = model.trees.map((tree) => ({
    ...tree,
    nodes: tree.nodes.map((node) => (node.kind === "split" ? { ...node, test: moved(node.test) } : node)),
  }));
  return { ...model, features, trees };
}

/** The same two models, on one list of features. */
export function align(before: Model, after: Model): [Model, Model] {
  const features = sharedFeatures([before, after]);
  return [onFeatures(before, features), onFeatures(after, features)];
}
