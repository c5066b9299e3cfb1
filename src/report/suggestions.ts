// The page's closing section: what the rules suggest, from figures that are counted on the rows given.

import { type LeafRule, type OutlineNode, rankedLeaves, rulesOf } from "../review/outline.ts";
import { unitOf } from "../review/windows.ts";
import { counted, figureText, percentText } from "../text.ts";
import { targetAmount } from "./amounts.ts";
import type { PageFacts } from "./facts.ts";
import { gainsOf, gainsSentence } from "./gains.ts";
import { FEW_ROWS } from "./limits.ts";
import { type Content, type Markup, markup, named } from "./markup.ts";
import { noBetterThanGuessing } from "./opening.ts";
import { inputNoun } from "./phrases.ts";
import { clauses } from "./tree-section.ts";
import { byWeight } from "./weights.ts";

/** Among many small rules, the most extreme is likely to be so by chance. */
const LEAST_SUPPORT = 0.02;
const MOST_LABELS = 5;

function where(leaf: OutlineNode, facts: PageFacts): Markup {
  const [{ conditions, rows = 0 }]: LeafRule[] = rulesOf(facts.model, facts.tree, [leaf]);
  return markup`where ${clauses(conditions, facts)}${facts.model.rules && "and no given rule fits "}(${counted(rows, unitOf(facts.model))})`;
}

function valueFindings(leaves: readonly OutlineNode[], facts: PageFacts): Content[] {
  const value = ({ verdict }: OutlineNode): number => Number(verdict?.answer);
  const average = Number(facts.evaluation.guessing.answer);
  const ranked = leaves.toSorted((a, b) => value(b) - value(a));
  const finding = (leaf: OutlineNode | undefined, side: string): Content =>
    leaf &&
    markup`Expect a ${side} ${named(facts.model.target)} ${where(leaf, facts)}: the model ${leaf.verdict?.linear && "typically "}predicts
      <strong>${targetAmount(figureText(value(leaf)), facts.model)}</strong>, against an average of ${targetAmount(figureText(average), facts.model)}${byWeight(facts)}.`;
  return [
    finding(
      ranked.find((leaf) => value(leaf) > average),
      "high",
    ),
    finding(
      ranked.findLast((leaf) => value(leaf) < average),
      "low",
    ),
  ];
}

/** Of two labels, where one is most and least common. Of more, where each of the commonest is most common. */
function labelFindings(leaves: readonly OutlineNode[], facts: PageFacts): Content[] {
  const { evaluation, tallies, data, model } = facts;
  if (evaluation.task === "regression") return [];
  const total = evaluation.classes.reduce((sum, { support }) => sum + support, 0);
  const focus = gainsOf(facts)?.label;
  const classes = evaluation.classes.filter(({ label }) => focus === undefined || label === focus);
  return classes
    .sort((a, b) => b.support - a.support)
    .slice(0, MOST_LABELS)
    .flatMap(({ label, support }) => {
      const code = data.target.labels.indexOf(label);
      const rate = ({ node }: OutlineNode): number => (tallies[node].counts?.[code] ?? 0) / tallies[node].weight;
      const overall = support / total;
      const ranked = leaves.toSorted((a, b) => rate(b) - rate(a));
      const finding = (leaf: OutlineNode | undefined, side: string): Content =>
        leaf &&
        markup`${named(model.target)} is ${side} often ${named(label)} ${where(leaf, facts)}: <strong>${percentText(rate(leaf))}</strong>
        of the time${byWeight(facts)}, against ${percentText(overall)} overall.`;
      const most = ranked.find(
        (leaf) => rate(leaf) > overall && (focus !== undefined || leaf.verdict?.answer === label),
      );
      return [
        finding(most, "more"),
        focus !== undefined &&
          finding(
            ranked.findLast((leaf) => rate(leaf) < overall),
            "less",
          ),
      ];
    });
}

function columnFinding({ importances, model }: PageFacts): Content {
  const [first] = importances;
  if (importances.length < 2 || (first.permutation?.loss ?? 0) <= 0) return undefined;
  return markup`The predictions depend most on ${named(first.column)}, so that is the ${inputNoun(model)} to record with most care.`;
}

export function suggestionsSection(facts: PageFacts): Markup {
  const { model, outline, evaluation } = facts;
  if (noBetterThanGuessing(facts)) return markup`<p>Nothing: the model is no better than guessing.</p>`;
  const unit = unitOf(model);
  // No answer of an ensemble rests on one rule.
  const rules = model.ensemble ? [] : rankedLeaves(outline);
  const leaves = rules.filter(
    ({ depth, rows = 0, support = 0 }) => depth > 0 && rows >= FEW_ROWS && support >= LEAST_SUPPORT,
  );
  const gains = gainsOf(facts);
  const findings = [
    ...(model.task === "regression" ? valueFindings : labelFindings)(leaves, facts),
    gains && gainsSentence(gains, facts),
    columnFinding(facts),
  ].filter(Boolean);
  if (findings.length === 0) return markup`<p>No one rule covers enough of these ${unit}s to suggest anything.</p>`;
  const scope = model.ensemble
    ? "No single rule is quoted, since every prediction comes from many trees."
    : `Only rules that cover at least ${FEW_ROWS} ${unit}s and ${100 * LEAST_SUPPORT}% of the table are quoted.`;
  return markup`<ul class="findings">${findings.map((finding) => markup`<li>${finding}</li>`)}</ul>
    <p class="aside">These are patterns, and not causes: changing a value need not change ${named(model.target)}. ${scope}
    ${evaluation.trainingData && `The model was trained on ${unit}s that are counted here, so expect smaller differences in new ones.`}</p>`;
}
