// Tells whether a model holds probabilities. A module that was written without `--probabilities` holds only labels.

import type { Model } from "../model/model.ts";

export function hasOnlyLabels({ task, ensemble, training, trees }: Model): boolean {
  if (task === "regression" || ensemble || training) return false;
  return trees[0].nodes.every((node) => node.kind === "split" || !node.shares);
}

/** For results that rest on probabilities in part. */
export function probabilityNotices(model: Model): string[] {
  return hasOnlyLabels(model) ? ["This model holds only labels, so each of its predictions counts as certain."] : [];
}
