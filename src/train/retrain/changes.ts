import { quote } from "../../error.ts";
import type { Node, Test, Tree } from "../../model/model.ts";
import { counted } from "../../text.ts";
import type { TrainingContext } from "../plan.ts";

const MOST_LISTED = 8;

function testChange(name: string, was: Test, now: Test): string | undefined {
  if (was.kind === "number" && now.kind === "number" && was.threshold !== now.threshold) {
    return `moved a threshold on ${name} from ${was.threshold} to ${now.threshold}`;
  }
  if (was.kind === "category" && now.kind === "category" && String(was.categories) !== String(now.categories)) {
    return `changed a set of ${name} categories`;
  }
  return was.missing === now.missing ? undefined : `sent missing ${name} the other way`;
}

/** What a retrain kept of the old tree and what it changed, as sentences. */
export function describeChanges(
  { features, labels }: TrainingContext["schema"],
  before: Tree,
  after: Tree,
  leaves: number,
): string[] {
  const answer = (value: number): string => (labels.length > 0 ? quote(String(labels[value])) : String(value));
  const what = (node: Node): string =>
    node.kind === "leaf" ? "a leaf" : `a branch on ${quote(features[node.test.feature].name)}`;
  const changes: string[] = [];
  const kept = { split: 0, leaf: 0 };
  const waiting = [[0, 0]];
  for (let pair = waiting.pop(); pair; pair = waiting.pop()) {
    const [was, now] = [before.nodes[pair[0]], after.nodes[pair[1]]];
    let change: string | undefined = `replaced ${what(was)} with ${what(now)}`;
    if (was.kind === "leaf" && Number.isNaN(was.value)) {
      change = `put ${what(now)} where the old rules no longer fit the columns or labels`;
    } else if (was.kind === "leaf" && now.kind === "leaf") {
      change = was.value === now.value ? undefined : `changed a leaf from ${answer(was.value)} to ${answer(now.value)}`;
    } else if (was.kind === "split" && now.kind === "split" && was.test.feature === now.test.feature) {
      change = testChange(quote(features[was.test.feature].name), was.test, now.test);
      waiting.push([was.right, now.right], [was.left, now.left]);
    }
    if (change) changes.push(change);
    else kept[was.kind]++;
  }
  if (changes.length === 0) return ["Kept every split and leaf of the old tree."];
  const more = changes.length > MOST_LISTED ? `; and ${changes.length - MOST_LISTED} more` : "";
  return [
    `Kept ${kept.split} of the old tree's ${counted(leaves - 1, "split")}, and ${kept.leaf} of its ${counted(leaves, "leaf", "leaves")}.`,
    `The retrain ${changes.slice(0, MOST_LISTED).join("; ")}${more}.`,
  ];
}
