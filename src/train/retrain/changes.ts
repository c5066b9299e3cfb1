// Describes what a retrain kept and changed, by walking the old and new trees together.

import { quote } from "../../error.ts";
import type { Leaf, Node, Test, Tree } from "../../model/model.ts";
import { linearKey, linearText } from "../../model/sums.ts";
import { counted } from "../../text.ts";
import type { TrainingContext } from "../plan.ts";

const MAX_LISTED_CHANGES = 8;

function describeTestChange(name: string, was: Test, now: Test): string | undefined {
  if (was.kind === "number" && now.kind === "number" && was.threshold !== now.threshold) {
    return `moved a threshold on ${name} from ${was.threshold} to ${now.threshold}`;
  }
  if (was.kind === "category" && now.kind === "category" && String(was.categories) !== String(now.categories)) {
    return `changed a set of ${name} categories`;
  }
  return was.missing === now.missing ? undefined : `sent missing ${name} the other way`;
}

export function describeChanges(
  { features, labels }: TrainingContext["schema"],
  before: Tree,
  after: Tree,
  leaves: number,
): string[] {
  const predictionText = ({ value, linear }: Leaf): string =>
    linear ? linearText(linear).formula : labels.length > 0 ? quote(String(labels[value])) : String(value);
  const nodeText = (node: Node): string =>
    node.kind === "leaf" ? "a leaf" : `a branch on ${quote(features[node.test.feature].name)}`;
  const changes: string[] = [];
  const kept = { split: 0, leaf: 0 };
  const pending = [[0, 0]];
  for (let pair = pending.pop(); pair; pair = pending.pop()) {
    const [was, now] = [before.nodes[pair[0]], after.nodes[pair[1]]];
    let change: string | undefined = `replaced ${nodeText(was)} with ${nodeText(now)}`;
    if (was.kind === "leaf" && Number.isNaN(was.value)) {
      change = `put ${nodeText(now)} where the old rules no longer fit the columns or labels`;
    } else if (was.kind === "leaf" && now.kind === "leaf") {
      const [before, after] = [was, now].map(({ value, linear }) => (linear ? linearKey(linear) : value));
      change = before === after ? undefined : `changed a leaf from ${predictionText(was)} to ${predictionText(now)}`;
    } else if (was.kind === "split" && now.kind === "split" && was.test.feature === now.test.feature) {
      change = describeTestChange(quote(features[was.test.feature].name), was.test, now.test);
      pending.push([was.right, now.right], [was.left, now.left]);
    }
    if (change) changes.push(change);
    else kept[was.kind]++;
  }
  if (changes.length === 0) return ["Kept every split and leaf of the old tree."];
  const more = changes.length > MAX_LISTED_CHANGES ? `; and ${changes.length - MAX_LISTED_CHANGES} more` : "";
  return [
    `Kept ${kept.split} of the old tree's ${counted(leaves - 1, "split")}, and ${kept.leaf} of its ${counted(leaves, "leaf", "leaves")}.`,
    `The retrain ${changes.slice(0, MAX_LISTED_CHANGES).join("; ")}${more}.`,
  ];
}
