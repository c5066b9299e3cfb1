// Explanations in words, written once for both a terminal and markdown.

import { EspalierError } from "../error.ts";
import { markdownCode, markdownTable } from "../markdown.ts";
import { metricMeanings, metricTitle, scoreText } from "../metrics/wording.ts";
import { type ColumnCondition, conditionsText, featureText, subjectText } from "../review/conditions.ts";
import { counted, figureText, nameText, percentText, quoted, signedText } from "../text.ts";
import { type Definition, definitionText } from "../workflow/evaluate.ts";
import {
  type AnyExplanation,
  asMet,
  type Explanation,
  leafFormulaText,
  ruleCountText,
  ruleListText,
  windowText,
} from "../workflow/explain/explain.ts";
import type { GainsExplanation } from "../workflow/explain/gains.ts";
import type { RowExplanation } from "../workflow/explain/row.ts";
import { describeSuggestions } from "./suggestions.ts";
import { textTable } from "./table.ts";

type Described = Pick<Explanation, "window" | "unusual">;
type OutlineNode = Explanation["outline"][number];
type LeafPrediction = NonNullable<OutlineNode["verdict"]>;

export interface Style {
  /** Text that holds a user's names. */
  code(text: string): string;
  /** A line of a list, which holds a user's names. */
  item(text: string): string;
  section(title: string, body: string): string;
  /** Lines whose spacing matters. No line starts with a user's text. */
  drawing(lines: readonly string[]): string;
  table(head: readonly string[], rows: readonly (readonly string[])[], firstNumber: number): string;
}

const STYLES: Readonly<Record<"text" | "markdown", Style>> = {
  text: {
    code: (text) => text,
    item: (text) => text,
    section: (title, body) => `${title}\n\n${body.replace(/^(?=.)/gm, "  ")}`,
    drawing: (lines) => lines.join("\n"),
    table: textTable,
  },
  markdown: {
    code: markdownCode,
    item: (text) => `- ${markdownCode(text)}`,
    section: (title, body) => `### ${title}\n\n${body}`,
    drawing: (lines) => ["```text", ...lines, "```"].join("\n"),
    table: markdownTable,
  },
};

function testText(whole: ColumnCondition, { unusual }: Described): string {
  const condition = asMet(whole, unusual);
  if (condition.kind === "missing") return conditionsText([condition]);
  const unseen =
    condition.kind === "category" && condition.unseen && !condition.except && condition.categories.length > 0;
  const text = conditionsText([{ ...condition, missing: false, ...(unseen && { unseen: false }) }]);
  return `${text}${unseen ? " or unseen" : ""}${condition.missing ? " or missing" : ""}`;
}

function predictionText({ answer, linear, adds = 0, to }: LeafPrediction): string {
  if (linear) return leafFormulaText(linear);
  if (answer !== undefined) return nameText(answer);
  return to === undefined ? signedText(adds) : `${signedText(adds)} to ${nameText(to)}`;
}

function unitIn({ window }: Described): string {
  return window ? "window" : "row";
}

function evidence(
  unit: string,
  { rows, support }: Pick<OutlineNode, "rows" | "support">,
  { confidence, error }: LeafPrediction = {},
): string[] {
  const figures =
    support === undefined ? [] : [rows === undefined ? `${percentText(support)} of the weight` : counted(rows, unit)];
  if (confidence !== undefined) figures.push(`${percentText(confidence)} right`);
  if (error !== undefined) figures.push(`off by ${figureText(error)} on average`);
  return figures;
}

function inBrackets(figures: readonly string[]): string {
  return figures.length > 0 ? `  [${figures.join(", ")}]` : "";
}

/** Margins grow with the square of a tree's depth, and the engine limits a string's length. */
const MOST_DRAWN_CHARACTERS = 100_000_000;

function treeLines(explanation: Explanation, unit: string): string[] {
  const { outline } = explanation;
  const lastChild = new Map(outline.map(({ parent }, index) => [parent, index]));
  const margins: string[] = [];
  const lines = outline.map((branch, index) => {
    const { parent, condition, verdict } = branch;
    const last = lastChild.get(parent) === index;
    margins.push(parent < 0 ? "" : margins[parent] + (last ? "   " : "│  "));
    const stem =
      parent < 0
        ? "all"
        : `${margins[parent]}${last ? "└─" : "├─"} ${condition ? testText(condition, explanation) : "always"}`;
    return stem + (verdict ? ` -> ${predictionText(verdict)}` : "") + inBrackets(evidence(unit, branch, verdict));
  });
  if (lines.reduce((sum, line) => sum + line.length, 0) <= MOST_DRAWN_CHARACTERS) return lines;
  throw new EspalierError("the tree is too large to draw as text.", { remedy: "Give --json." });
}

function ruleLines({ rules, unusual, givenRules }: Explanation, unit: string, style: Style): string[] {
  return rules.map((rule, index) => {
    const { support, rows } = rule;
    const figures = evidence(unit, rule, rule);
    if (support !== undefined && rows !== undefined)
      figures[0] += ` (${percentText(support)} of ${givenRules ? "the tree's" : "all"})`;
    const number = `${index + 1}. `;
    const conditions = rule.conditions.map((condition) => asMet(condition, unusual));
    const text = style.code(`${conditionsText(conditions)} -> ${predictionText(rule)}`);
    return number + text + (figures.length > 0 ? `\n${" ".repeat(number.length)}${figures.join(", ")}` : "");
  });
}

function importanceTable({ importances, metric }: Explanation, style: Style): string | undefined {
  const head = ["column"];
  const scale = metric ?? "";
  if (metric) head.push(`${metricTitle(metric)} lost when shuffled`);
  if (importances[0]?.impurity !== undefined) head.push("impurity importance");
  if (importances.length === 0 || head.length === 1) return undefined;
  const rows = importances.map(({ column, permutation, impurity }) => [
    style.code(featureText(column)),
    ...(permutation ? [`${scoreText(scale, permutation.loss)} ± ${scoreText(scale, permutation.spread)}`] : []),
    ...(impurity === undefined ? [] : [percentText(impurity)]),
  ]);
  const shuffling =
    "Shuffling a column's values shows how much the predictions depend on it, which need not be a cause.";
  return [style.table(head, rows, 1), ...(metric ? [[shuffling, ...metricMeanings([metric])].join("\n")] : [])].join(
    "\n\n",
  );
}

function formulaSection(formulas: readonly Definition[] | undefined, style: Style, more = ""): string[] {
  if (!formulas) return [];
  return [
    style.section("Computed features", formulas.map((each) => style.item(definitionText(each))).join("\n") + more),
  ];
}

function windowSection({ window }: Described, style: Style): string[] {
  if (!window) return [];
  const meanings = window.statistics.map(({ kind, meaning }) => style.item(`${kind}: ${meaning}`));
  return [style.section("Windows", `${windowText(window)}\n\n${meanings.join("\n")}`.trimEnd())];
}

function describeModel(explanation: Explanation, style: Style): string {
  const { target, tree, trees, countedOn, missingCodes, givenRules } = explanation;
  const which = trees > 1 ? `Tree ${tree} of ${trees}` : "Tree";
  const unit = unitIn(explanation);
  const whose = { data: ", counted on the data", training: `, counted on the training ${unit}s`, none: "" }[
    countedOn ?? "none"
  ];
  const importances = importanceTable(explanation, style);
  return [
    ...(givenRules ? [style.section("Rules that are tried first", ruleListText(givenRules, style.code))] : []),
    style.section(
      `${which} for ${style.code(nameText(target))}${givenRules ? " where no rule holds" : ""}${whose}`,
      style.drawing(treeLines(explanation, unit)),
    ),
    ...windowSection(explanation, style),
    ...formulaSection(explanation.formulas, style),
    ...(missingCodes
      ? [`These values count as missing: ${missingCodes.map((code) => style.code(quoted(code))).join(", ")}.`]
      : []),
    style.section(
      trees > 1 ? `Rules of tree ${tree}` : givenRules ? "Rules of the tree" : "Rules",
      ruleLines(explanation, unit, style).join("\n"),
    ),
    ...(importances ? [style.section(trees > 1 ? "Importance over all trees" : "Importance", importances)] : []),
  ].join("\n\n");
}

function shapSection(
  { shap, input, target }: RowExplanation,
  cells: (column: string) => string[],
  style: Style,
): string[] {
  if (!shap) return [];
  const columns = Object.keys(input).sort((a, b) => Math.abs(shap.values[b]) - Math.abs(shap.values[a]));
  const total = columns.reduce((sum, column) => sum + shap.values[column], shap.base);
  const effects = [
    ["(base)", "", figureText(shap.base)],
    ...columns.map((column) => [...cells(column), signedText(shap.values[column])]),
    ["(total)", "", figureText(total)],
  ];
  const explained = `the ${shap.scale} of ${style.code(nameText(shap.label ?? target))}`;
  const table = style.table(["column", "value", "effect"], effects, 2);
  const reading =
    "The base is what the model gives on average, and each effect is how far one value moves it from there.";
  return [style.section(`SHAP values for ${explained}`, `${table}\n\n${reading}`)];
}

function describeRow(explanation: RowExplanation, style: Style): string {
  const { row, target, prediction, probabilities, input, tree, trees, path, leaf, rule } = explanation;
  const { formulas, sums, operands = {}, window, lastSample } = explanation;
  const values = { ...operands, ...input };
  const cells = (column: string): string[] => {
    const exact = values[column];
    const sum = sums?.includes(column);
    // Nine digits tell any two 32-bit floats apart.
    const rounded =
      typeof exact === "number" && !Number.isInteger(exact) && (sum || formulas?.some(({ name }) => name === column));
    const value = rounded ? Number(exact.toPrecision(9)) : exact;
    return [subjectText(column, sum), typeof value === "string" ? quoted(value) : String(value ?? "missing")].map(
      style.code,
    );
  };
  const steps = path.map(({ column, condition }) => [...cells(column), style.code(testText(condition, explanation))]);
  const count = rule && ruleCountText(rule);
  const end = rule
    ? style.code(rule.text) + inBrackets(count ? [count] : [])
    : `Leaf: ${style.code(predictionText(leaf.verdict ?? {}))}${inBrackets(evidence(unitIn(explanation), leaf, leaf.verdict))}`;

  const chance = probabilities ? `, with probability ${percentText(probabilities[String(prediction)])}` : "";
  const subject =
    window && lastSample ? `The window of rows ${lastSample - window.length + 1} to ${lastSample}` : `Row ${row}`;
  const from = style.table(["from", "value"], Object.keys(operands).map(cells), 2);
  return [
    `${subject}: ${style.code(nameText(target))} is predicted to be ${style.code(nameText(prediction))}${chance}.`,
    ...windowSection(explanation, style),
    ...formulaSection(formulas, style, window ? "" : `\n\n${from}`),
    ...(!formulas && explanation.operands ? [style.section("Operands", from)] : []),
    style.section(
      rule
        ? `Rule ${rule.number}, which is tried before any tree`
        : trees > 1
          ? `Path through tree ${tree} of ${trees}`
          : "Path",
      steps.length > 0 ? `${style.table(["column", "value", "branch"], steps, 3)}\n\n${end}` : end,
    ),
    ...shapSection(explanation, cells, style),
  ].join("\n\n");
}

function describeGains(explanation: GainsExplanation, style: Style): string {
  const { criterion, rows, impurity, gains, formulas, sums } = explanation;
  const measure = criterion === "gain-ratio" ? "entropy" : criterion;
  const cells = gains.map(({ name, gain, ratio }) => [
    style.code(subjectText(name, sums?.includes(name))),
    gain.toFixed(4),
    ratio.toFixed(4),
  ]);
  const section = style.section(
    `Gains at the root, where ${measure} is ${impurity.toFixed(4)} over ${counted(rows, unitIn(explanation))}`,
    style.table(["column", "gain", "gain ratio"], cells, 1),
  );
  return [section, ...windowSection(explanation, style), ...formulaSection(formulas, style)].join("\n\n");
}

export function describeExplanation(explanation: AnyExplanation, format: keyof typeof STYLES): string {
  if ("suggestions" in explanation) return describeSuggestions(explanation, STYLES[format]);
  if ("gains" in explanation) return describeGains(explanation, STYLES[format]);
  return "path" in explanation ? describeRow(explanation, STYLES[format]) : describeModel(explanation, STYLES[format]);
}
