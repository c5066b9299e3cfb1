// Options that suit only some models, refused in the same words by every command.

import { EspalierError, quote } from "../../error.ts";
import type { Model } from "../../model/model.ts";

type Task = Model["task"];

const PREDICTS: Readonly<Record<Task, string>> = { classification: "classes", regression: "a value" };

/** Refuses `option` unless the model, or the one to be trained, is for the `needed` task. */
export function requireTask(
  model: Pick<Model, "task" | "target">,
  needed: Task,
  option: string,
  remedy?: string,
): void {
  if (model.task === needed) return;
  const problem = `${option} is for ${PREDICTS[needed]}, and ${quote(model.target)} is read as ${PREDICTS[model.task]}.`;
  throw new EspalierError(problem, { remedy });
}

/** Whether it knows each leaf's label and not how sure that is, like a module written without `--probabilities`. */
function hasOnlyLabels({ task, ensemble, training, trees }: Model): boolean {
  if (task === "regression" || ensemble || training) return false;
  return trees[0].nodes.every((node) => node.kind === "split" || !node.shares);
}

export function requireProbabilities(model: Model): void {
  requireTask(model, "classification", "--probabilities");
  if (!hasOnlyLabels(model)) return;
  throw new EspalierError("--probabilities needs a model that holds them, and this one holds only labels.", {
    remedy: "Give the model file, or a module that was written with --probabilities.",
  });
}

/** For results that rest on probabilities in part. */
export function probabilityNotices(model: Model): string[] {
  return hasOnlyLabels(model) ? ["This model holds only labels, so each of its answers counts as certain."] : [];
}
