// The `evaluate` command: prints scores, per-class scores and the confusion matrix.

import type { Command } from "commander";
import { metricMeanings, metricTitle, scoreText } from "../../metrics/wording.ts";
import { counted, figureText, nameText } from "../../text.ts";
import { definitionText, type Evaluation, evaluate, SCORE_FIELDS } from "../../workflow/evaluate.ts";
import { loadModel } from "../../workflow/files/model.ts";
import { readTable } from "../../workflow/files/table.ts";
import { pickOptions } from "../../workflow/options/declare.ts";
import { evaluateOptions } from "../../workflow/options/evaluate.ts";
import { readingOptions } from "../../workflow/options/reading.ts";
import { addFlags } from "../flags.ts";
import { jsonOption, print, printJson, printNotices } from "../print.ts";
import { textTable } from "../table.ts";

type OfClasses = Extract<Evaluation, { task: "classification" }>;

const CLASS_FIGURES = ["precision", "recall", "f1"] as const;

/** A wider matrix would wrap in any terminal. */
const MOST_LABELS = 30;

function scoresTable(evaluation: Evaluation): string {
  const { task, guessing } = evaluation;
  const positive = task === "classification" ? evaluation.positive : undefined;
  const whose = positive === undefined ? ", macro average" : ` of ${nameText(positive)}`;
  const rows = Object.entries(SCORE_FIELDS[task]).map(([field, metric]) => [
    metricTitle(metric) + (CLASS_FIGURES.some((figure) => figure === metric) ? whose : ""),
    ...[evaluation, guessing].map((scores) => scoreText(metric, Reflect.get(scores, field))),
  ]);
  const guess = task === "regression" ? figureText(Number(guessing.answer)) : nameText(guessing.answer);
  return textTable(["", "model", `always ${guess}`], rows);
}

function classesTable({ classes, averages }: OfClasses, weighted: boolean): string {
  const cells = (figures: OfClasses["averages"]["macro"]): string[] =>
    CLASS_FIGURES.map((metric) => scoreText(metric, figures[metric]));
  return textTable(
    ["label", ...CLASS_FIGURES.map(metricTitle), weighted ? "weight" : "rows"],
    [
      ...classes.map((each) => [nameText(each.label), ...cells(each), figureText(each.support)]),
      ...Object.entries(averages).map(([kind, figures]) => [`${kind} average`, ...cells(figures), ""]),
    ],
  );
}

function confusionTable({ labels, confusion }: OfClasses): string {
  if (labels.length > MOST_LABELS) return `--json gives the confusion matrix of all ${labels.length} labels.`;
  const names = labels.map(nameText);
  const rows = confusion.map((row, truth) => [names[truth], ...row.map((weight) => figureText(weight))]);
  return textTable([`${typeof labels[0] === "boolean" ? "actual" : "true"} \\ predicted`, ...names], rows);
}

function describe(evaluation: Evaluation, weighted: boolean): string {
  const parts = [`${nameText(evaluation.target)}, on ${counted(evaluation.rows, "row")}`, scoresTable(evaluation)];
  if (evaluation.task === "classification") parts.push(classesTable(evaluation, weighted), confusionTable(evaluation));
  const formulas = evaluation.formulas?.map((each) => `\n  ${definitionText(each)}`);
  if (formulas) parts.push(`Computed features:${formulas.join("")}`);
  parts.push(metricMeanings(Object.values(SCORE_FIELDS[evaluation.task])).join("\n"));
  return parts.join("\n\n");
}

export function define(command: Command): void {
  command
    .argument("<model>", "a model file or a generated module, on disk or as REV:path")
    .argument("<data...>", "a table that has the model's target");
  addFlags(command, "Scoring", { ...evaluateOptions, ...jsonOption });
  addFlags(command, "Reading", readingOptions);
  command.action(async (path: string, data: string[], flags) => {
    const model = await loadModel(path);
    const table = await readTable(data, pickOptions(readingOptions, flags));
    const evaluation = evaluate(model, table, pickOptions(evaluateOptions, flags));
    if (flags.json) printJson(evaluation);
    else print(describe(evaluation, flags.weight !== undefined));
    printNotices(evaluation.notices);
  });
}
