// Writes a tree in Graphviz's DOT language.

import { SIGNATURE } from "../emit/target.ts";
import { unitOf } from "../review/windows.ts";
import { counted } from "../text.ts";
import type { ReportFacts } from "./facts.ts";
import { visible } from "./markup.ts";
import { answerPhrase, colourOf, evidencePhrase, fullPhrase } from "./phrases.ts";

/** Graphviz reads both backslash escapes and entities in a label. */
function label(...lines: readonly string[]): string {
  return `label="${lines.map((line) => visible(line).replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;")).join("\\n")}"`;
}

/** The whole tree in Graphviz's language: a column in each fork, and a condition on each branch. */
export function treeDot(facts: ReportFacts): string {
  const statements = facts.outline.flatMap((branch, index) => {
    const { parent, condition, verdict, rows = 0 } = branch;
    const node = verdict
      ? `${label(answerPhrase(verdict, facts), evidencePhrase(branch, verdict, facts))}, penwidth=2, color="${colourOf(verdict.answer ?? verdict.to, facts)}"`
      : label(facts.outline[index + 1].condition?.column ?? "", counted(rows, unitOf(facts.model)));
    const edge = `n${parent} -> n${index} [${label(condition ? fullPhrase(condition, facts, 50) : "always")}]`;
    return [`n${index} [${node}]`, ...(parent < 0 ? [] : [edge])];
  });
  const settings = [
    "rankdir=LR",
    "ordering=out",
    'node [shape=box, style=rounded, fontname="Helvetica"]',
    'edge [fontname="Helvetica"]',
  ];
  return `// ${SIGNATURE}.\ndigraph tree {\n${[...settings, ...statements].map((each) => `  ${each};\n`).join("")}}\n`;
}
