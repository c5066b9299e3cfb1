// Prepares `--from`: checks that the old tree fits the new dataset, and translates the tree to the dataset's indices.

import { isDeepStrictEqual } from "node:util";
import type { Dataset } from "../../data/dataset.ts";
import { EspalierError, quote } from "../../error.ts";
import type { Model, Training } from "../../model/model.ts";
import { leafCount } from "../../model/tree.ts";
import type { ThresholdGrid } from "../../train/columns/training-data.ts";
import type { Plan } from "../../train/plan.ts";
import { translateTree, withOldCategories } from "../../train/retrain/translate.ts";

function checkFits(old: Model, { target, columns }: Dataset): void {
  const remedy = "Train without --from.";
  if (old.ensemble) throw new EspalierError("--from takes a single tree, and this model is an ensemble.", { remedy });
  if ((old.task === "regression") !== (target.labels.length === 0)) {
    throw new EspalierError(`the old model's task is ${old.task}, and ${quote(target.name)} is not read so.`, {
      remedy: `Give --task ${old.task}, or train without --from.`,
    });
  }
  if (old.features.length > 0 && !old.features.some(({ name }) => columns.some((column) => column.name === name))) {
    throw new EspalierError("the old model has none of this table's columns.", { remedy });
  }
}

/** The dataset to retrain on, and what a plan needs of the old model. */
export function startFrom(
  old: Model,
  selected: Dataset,
  grids: ReadonlyMap<number, ThresholdGrid>,
  settings: Training["settings"],
): { dataset: Dataset; from: Plan["from"] } {
  checkFits(old, selected);
  const dataset = withOldCategories(selected, old);
  const shaping = (all: Training["settings"] = {}): object => ({ ...all, from: true, test: "none" });
  const sameOptions = isDeepStrictEqual(shaping(old.training?.settings), shaping(settings));
  return { dataset, from: { tree: translateTree(old, dataset, grids), leaves: leafCount(old), sameOptions } };
}
