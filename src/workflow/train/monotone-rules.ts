// `--rule` with `--monotone`: refuses a rule that goes against a direction, and says where.

import { EspalierError, quote } from "../../error.ts";
import type { Model } from "../../model/model.ts";
import type { Constraints } from "../../model/monotone.ts";
import { conditionOf, conditionsOf, conditionsText } from "../../review/conditions.ts";
import { findReversal, type StepSide, TREES } from "../../review/rule-directions.ts";
import { describeRules } from "../../review/rules.ts";
import { figureText, nameText, percentText } from "../../text.ts";

/** Completes the proof of the directions, for a model whose trees obey them. */
export function checkRuleDirections(model: Model, constraints: Constraints): void {
  const reversal = findReversal(model, constraints);
  if (!reversal) return;
  if (reversal === "too many rules") {
    throw new EspalierError("--monotone cannot be proved for rules that overlap in so many ways.", {
      remedy: "Give fewer --rule conditions, or do without --monotone.",
    });
  }
  const { features, labels, ensemble } = model;
  const { feature, threshold, region, below, above } = reversal;
  const rules = describeRules(model);
  const answerText = ({ place, value, probabilities }: StepSide): string => {
    const answer = labels.length > 0 ? nameText(labels[value]) : figureText(value);
    if (place !== TREES) return `the rule (${rules[place].text}) gives ${answer}`;
    const chance = labels.length > 0 ? ` with a probability of ${percentText(probabilities[value])}` : "";
    return `${ensemble ? "the trees may give" : "the tree gives"} ${answer}${chance}`;
  };
  const range = { kind: "number", above: threshold, atMost: Infinity, missing: false } as const;
  const past = conditionsText([conditionOf(features[feature], range) ?? []].flat());
  const others = conditionsOf(region, features);
  const where = others.length > 0 ? `Where ${conditionsText(others)}: once` : "Once";
  const certain = !ensemble || (below.place !== TREES && above.place !== TREES);
  throw new EspalierError(
    `a --rule ${certain ? "goes" : "may go"} against --monotone for ${quote(features[feature].name)}. ${where} ${past}, ${answerText(above)}, and just below that ${answerText(below)}.`,
    { remedy: "Change the rule's conditions or its answer, or do without that direction." },
  );
}
