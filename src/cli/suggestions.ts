// The suggestions of `explain --suggest`, in words.

import { metricTitle, scoreText } from "../metrics/wording.ts";
import { counted } from "../text.ts";
import type { SuggestionsExplanation } from "../workflow/explain/suggest.ts";
import type { Style } from "./explanation.ts";

export function describeSuggestions(
  { metric, score, rows, suggestions }: SuggestionsExplanation,
  style: Style,
): string {
  const [title, scored] = [metricTitle(metric), counted(rows, "validation row")];
  if (suggestions.length === 0)
    return `No formula or date clearly improves ${title}, which is ${scoreText(metric, score)} on ${scored}.`;
  const cells = suggestions.map((each) => [
    style.code(each.flag),
    scoreText(metric, each.score),
    `${each.gain > 0 ? "+" : ""}${scoreText(metric, each.gain)}`,
  ]);
  return style.section(
    `Flags to add to train, each scored with those above it on ${scored}`,
    style.table(["flag", title, "change"], [["(none)", scoreText(metric, score), ""], ...cells], 1),
  );
}
