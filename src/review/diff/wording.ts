// Puts the difference between two models into text or markdown.

import { markdownCode, markdownTable } from "../../markdown.ts";
import { metricTitle, scoreText } from "../../metrics/wording.ts";
import { counted, figureText, nameText, percentText, quoted } from "../../text.ts";
import { definitionText } from "../definitions.ts";
import { leafFormulaText } from "../sums.ts";
import type { Change, ModelDifference } from "./compare.ts";
import type { Reading } from "./examples.ts";
import type { FixedAndBroken } from "./rows.ts";
import type { Example } from "./rules.ts";

function fixedWords({ score }: ModelDifference): [string, string] {
  return score?.metric === "rmse" ? ["closer", "further"] : ["fixed", "broken"];
}

function fixedText(difference: ModelDifference, { fixed, broken }: Partial<FixedAndBroken>): string {
  if (fixed === undefined || broken === undefined) return "";
  const [better, worse] = fixedWords(difference);
  return `: ${figureText(fixed)} ${better}, ${figureText(broken)} ${worse}`;
}

function interfaceTitle(difference: ModelDifference): string {
  const rules = difference.interface.filter(({ kind }) => kind === "rule").length;
  if (rules === 0) return "The interface changes";
  return rules === difference.interface.length ? "The rules change" : "The interface and the rules change";
}

function headline(difference: ModelDifference): string {
  const { equivalent, compared, reason, tolerance, totalChanges, probabilities, unit = "row" } = difference;
  if (compared === "interface") return "The models differ in what their trees are given, so no rules are compared.";
  if (compared === "rows") return `${reason}, so the models were compared only on the ${unit}s of the data.`;
  if (equivalent === null && unit === "row") {
    return `The models are not proved equivalent: ${counted(totalChanges, "rule")} may change a prediction, though no input was found that does.`;
  }
  if (totalChanges > 0) {
    const rules =
      totalChanges === 1
        ? "1 rule changes its prediction"
        : `${figureText(totalChanges)} rules change their predictions`;
    return `${rules}${tolerance ? ` by more than ${tolerance}` : ""}.`;
  }
  if (probabilities?.totalChanges) return "No label changes, but probabilities do.";
  if (!equivalent) return "No rule changes its prediction, but the change of interface affects callers.";
  return `The models are equivalent: every input gets the same prediction${tolerance ? `, to within ${tolerance}` : ""}.`;
}

/** Whole sentences that hold none of the user's text. */
function summary(difference: ModelDifference): string[] {
  const { rows, changedRows, changedWeight, score, tolerance, unit = "row" } = difference;
  const sentences = [headline(difference)];
  if (rows !== undefined && changedRows !== undefined) {
    const of = `of ${counted(rows, unit)} ${changedRows === 1 ? "changes" : "change"}`;
    const past = tolerance && difference.compared === "rows" ? ` by more than ${tolerance}` : "";
    const part =
      changedWeight === undefined ? percentText(changedRows / rows) : `${percentText(changedWeight)} of the weight`;
    const share = changedRows > 0 ? ` (${part})${fixedText(difference, difference)}` : "";
    sentences.push(`${figureText(changedRows)} ${of}${past}${share}.`);
  }
  if (score) {
    const [before, after] = [score.before, score.after].map((value) => scoreText(score.metric, value));
    sentences.push(`On these ${unit}s, ${metricTitle(score.metric)} was ${before} and is now ${after}.`);
  }
  return sentences;
}

/** What changes under a rule with a computed feature, a sum or a linear leaf. */
function exampleText({ row, reading }: Example): string | undefined {
  if (row !== undefined) return `row ${row}`;
  if (reading === undefined) return undefined;
  if (reading === null) return "none found, and there may be none";
  const cell = (value: Reading[string]): string =>
    typeof value === "string" ? quoted(value) : String(value ?? "missing");
  return Object.entries(reading)
    .map(([column, value]) => `${nameText(column)} is ${cell(value)}`)
    .join(", ");
}

function exampleLine(example: Example): string {
  const text = exampleText(example);
  return text ? `\n    example: ${text}` : "";
}

/** A table of changes. Where some have examples, those follow the rules. */
function changeTable(head: readonly string[], rows: readonly string[][], changes: readonly Example[]): string[] {
  if (rows.length === 0) return [];
  const examples = changes.map(exampleText);
  if (!examples.some(Boolean)) return [markdownTable(head, rows, 3)];
  const cells = rows.map((row, at) => row.toSpliced(3, 0, examples[at] ? markdownCode(examples[at]) : ""));
  return [markdownTable(head.toSpliced(3, 0, "Example"), cells, 4)];
}

function unlisted({ changes, totalChanges, changedRows, unit }: ModelDifference): string[] {
  const more = totalChanges - changes.length;
  if (more === 0) return [];
  const rows = changes.reduce((left, change) => left - (change.rows ?? 0), changedRows ?? 0);
  const holding =
    changedRows === undefined || changes.some((change) => change.rows === undefined)
      ? ""
      : `, with ${counted(rows, unit ?? "row")} in all`;
  return [`And ${figureText(more)} more${holding}. Give --max-rules all to list them.`];
}

/** The sentence that leads the probabilities which change while the label stays. It holds none of the user's text. */
function probabilitySummary({ probabilities }: ModelDifference): string[] {
  const { totalChanges, changedRows, changes = [] } = probabilities ?? {};
  const places = [
    ...(totalChanges ? [`under ${counted(totalChanges, "rule")}`] : []),
    ...(changedRows ? [`for ${counted(changedRows, "row")}`] : []),
  ];
  if (places.length === 0) return [];
  const listed =
    changes.length < (totalChanges ?? 0)
      ? ` Give --max-rules all to list more than ${figureText(changes.length)}.`
      : "";
  return [`Where the label stays, the probabilities change ${places.join(", ")}.${listed}`];
}

/** For each rule, its text and the probabilities that change, before and after. */
function probabilityRows({ probabilities }: ModelDifference): ({ cells: string[]; rows?: number } & Example)[] {
  const { labels = [], changes = [] } = probabilities ?? {};
  return changes.map(({ rule, from, to, ...rest }) => {
    const changed = [...labels.keys()].filter((label) => from[label] !== to[label]);
    const text = (shares: readonly number[]): string =>
      changed.map((label) => `${nameText(labels[label])} ${shares[label]}`).join(", ");
    return { cells: [rule, text(from), text(to)], ...rest };
  });
}

/** The old answer and the new. Two formulas can read the same, and differ in their rounding or in a missing-value code. */
function answerTexts({ from, to, fromLinear, toLinear }: Change): string[] {
  const was = fromLinear ? leafFormulaText(fromLinear) : nameText(from);
  const now = toLinear ? leafFormulaText(toLinear) : nameText(to);
  return [was, toLinear && was === now ? `${now} (computed differently)` : now];
}

function paragraphs(blocks: readonly (readonly string[])[]): string {
  return blocks.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}

export function differenceText(difference: ModelDifference): string {
  const line = (change: Change): string => {
    const { rule, rows, fromLinear, toLinear } = change;
    const [from, to] = answerTexts(change);
    const count =
      rows === undefined
        ? ""
        : `  [${counted(rows, difference.unit ?? "row")}${rows > 0 ? fixedText(difference, change) : ""}]`;
    const answers =
      fromLinear || toLinear ? `${count}\n    was: ${from}\n    now: ${to}` : `: ${from} -> ${to}${count}`;
    return `  ${rule}${answers}${exampleLine(change)}`;
  };
  const changes = difference.interface.map(({ text }) => `  ${text}`);
  return paragraphs([
    changes.length > 0 ? [`${interfaceTitle(difference)}:`].concat(changes) : [],
    summary(difference),
    difference.changes.map(line),
    unlisted(difference),
    probabilitySummary(difference),
    probabilityRows(difference).map(
      ({ cells: [rule, from, to], rows, ...example }) =>
        `  ${rule}: ${from} -> ${to}${rows === undefined ? "" : `  [${counted(rows, "row")}]`}${exampleLine(example)}`,
    ),
    difference.formulas
      ? ["Computed features:", ...difference.formulas.map((each) => `  ${definitionText(each)}`)]
      : [],
  ]);
}

export function differenceMarkdown(difference: ModelDifference): string {
  const { changes, rows, score, unit } = difference;
  const [better, worse] = fixedWords(difference).map((word) => word[0].toUpperCase() + word.slice(1));
  const uncounted = rows === undefined || changes.some((change) => change.rows === undefined);
  const head = ["Where", "Was", "Now"].concat(
    uncounted ? [] : [unit ? "Windows" : "Rows", ...(score ? [better, worse] : [])],
  );
  const cells = (change: Change): string[] => [
    ...[change.rule, ...answerTexts(change)].map(markdownCode),
    ...[change.rows, change.fixed, change.broken].flatMap((count) => (count === undefined ? [] : figureText(count))),
  ];
  const shares = probabilityRows(difference).map((row) => [
    ...row.cells.map(markdownCode),
    ...(row.rows === undefined ? [] : [figureText(row.rows)]),
  ]);
  const [first, ...rest] = summary(difference);
  const items = difference.interface.map(({ text }) => `- ${markdownCode(text)}`);
  return paragraphs([
    items.length > 0 ? [`**${interfaceTitle(difference)}.**`, ""].concat(items) : [],
    [`**${first}**`, ...rest],
    changeTable(head, changes.map(cells), changes),
    unlisted(difference),
    probabilitySummary(difference),
    changeTable(head.slice(0, shares[0]?.length), shares, difference.probabilities?.changes ?? []),
    difference.formulas
      ? ["Computed features:", "", ...difference.formulas.map((each) => `- ${markdownCode(definitionText(each))}`)]
      : [],
  ]);
}
