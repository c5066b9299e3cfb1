// Finds changes to a predictor's interface: its columns, labels and task.

import type { Feature, Label, Model } from "../../model/model.ts";
import { featuresRead, leavesOf } from "../../model/tree.ts";
import { nameText } from "../../text.ts";

/** A change that the code around a predictor must allow for. */
export interface InterfaceChange {
  readonly kind:
    | "task"
    | "label-type"
    | "column-kind"
    | "column-needed"
    | "column-dropped"
    | "column-order"
    | "label-new"
    | "label-gone";
  /** The column or the label. */
  readonly name?: Label;
  readonly text: string;
}

function columnsRead(model: Model): Map<string, Feature> {
  return new Map(featuresRead(model).map((index) => [model.features[index].name, model.features[index]]));
}

function columnChanges(before: Model, after: Model): InterfaceChange[] {
  const [was, now] = [before, after].map(columnsRead);
  const change = (kind: InterfaceChange["kind"], name: string, what: string): InterfaceChange => ({
    kind,
    name,
    text: `column ${nameText(name)} ${what}`,
  });
  const changes = [...now.values()].flatMap(({ name, kind }) => {
    if (!was.has(name)) return change("column-needed", name, "is now needed");
    if (was.get(name)?.kind === kind) return [];
    return change(
      "column-kind",
      name,
      `now holds ${kind === "number" ? "numbers, not categories" : "categories, not numbers"}`,
    );
  });
  const dropped = [...was.keys()].filter((name) => !now.has(name));
  return changes.concat(dropped.map((name) => change("column-dropped", name, "is no longer read")));
}

function orderChanges(before: Model, after: Model): InterfaceChange[] {
  const places = new Map(before.features.map(({ name }, place) => [name, place]));
  const moved = featuresRead(after).some((place) => (places.get(after.features[place].name) ?? place) !== place);
  return moved ? [{ kind: "column-order", text: "columns are in other places, which matters to array input" }] : [];
}

/** The labels that a simplified model can predict, by their spelling. A generated module may know of no others. */
function predictableLabels({ labels, trees, ensemble }: Model): Map<string, Label> {
  const given = new Set(leavesOf(trees[0]).map((leaf) => leaf.value));
  return new Map(labels.filter((_, index) => ensemble || given.has(index)).map((label) => [String(label), label]));
}

function predictionChanges(before: Model, after: Model): InterfaceChange[] {
  if (before.task !== after.task) {
    const now = after.task === "regression" ? "a value, not a label" : "a label, not a value";
    return [{ kind: "task", text: `the answer is now ${now}` }];
  }
  const [was, now] = [before, after].map(predictableLabels);
  const changes: InterfaceChange[] = [];
  if (typeof before.labels[0] !== typeof after.labels[0]) {
    const type = typeof after.labels[0] === "number" ? "numbers, not text" : "text, not numbers";
    changes.push({ kind: "label-type", text: `labels are now ${type}` });
  }
  for (const [spelling, name] of was) {
    if (!now.has(spelling)) changes.push({ kind: "label-gone", name, text: `label ${nameText(name)} is gone` });
  }
  for (const [spelling, name] of now) {
    if (!was.has(spelling)) changes.push({ kind: "label-new", name, text: `label ${nameText(name)} is new` });
  }
  return changes;
}

/** How what two simplified models take and give differs. */
export function interfaceChanges(before: Model, after: Model, ordered: boolean): InterfaceChange[] {
  return columnChanges(before, after).concat(
    ordered ? orderChanges(before, after) : [],
    predictionChanges(before, after),
  );
}
