// Writes a tree in Graphviz's DOT language.

import { SIGNATURE } from "../emit/target.ts";
import { type ColumnCondition, isSumCondition } from "../review/conditions.ts";
import type { LeafPrediction } from "../review/outline.ts";
import { limitsText } from "../review/sums.ts";
import { unitOf } from "../review/windows.ts";
import { counted } from "../text.ts";
import type { ReportFacts } from "./facts.ts";
import { visible } from "./markup.ts";
import { answerPhrase, colourOf, evidencePhrase, fullPhrase, impurityPhrases, termsOf } from "./phrases.ts";

/** Graphviz reads both backslash escapes and entities in a label. */
function label(...lines: readonly string[]): string {
  return `label="${lines.map((line) => visible(line).replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;")).join("\\n")}"`;
}

function answerLines(verdict: LeafPrediction, facts: ReportFacts): string[] {
  const { linear } = verdict;
  return linear ? [...termsOf(linear.formula), limitsText(linear)] : [answerPhrase(verdict, facts)];
}

function forkLines(condition: ColumnCondition | undefined): string[] {
  const column = condition?.column ?? "";
  return isSumCondition(condition) ? termsOf(column) : [column];
}

/** The whole tree in Graphviz's language: a column in each fork, and a condition on each branch. */
export function treeDot(facts: ReportFacts): string {
  const statements = facts.outline.flatMap((branch, index) => {
    const { parent, condition, verdict, rows = 0 } = branch;
    const impurity = impurityPhrases(branch, facts);
    const node = verdict
      ? `${label(...answerLines(verdict, facts), evidencePhrase(branch, verdict, facts), ...impurity)}, penwidth=2, color="${colourOf(verdict.answer ?? verdict.to, facts)}"`
      : label(...forkLines(facts.outline[index + 1].condition), counted(rows, unitOf(facts.model)), ...impurity);
    const edge = `n${parent} -> n${index} [${label(condition ? fullPhrase(condition, facts) : "always")}]`;
    return [`n${index} [${node}]`, ...(parent < 0 ? [] : [edge])];
  });
  const settings = [
    "rankdir=LR",
    "ordering=out",
    ...(facts.givenRules.length > 0
      ? ["labelloc=t", label("Rules that are tried before this tree:", ...facts.givenRules.map(({ text }) => text))]
      : []),
    'node [shape=box, style=rounded, fontname="Helvetica"]',
    'edge [fontname="Helvetica"]',
  ];
  return `// ${SIGNATURE}.\ndigraph tree {\n${[...settings, ...statements].map((each) => `  ${each};\n`).join("")}}\n`;
}
