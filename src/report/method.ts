// The page's section on how the model was made and tested.

import { metricTitle, scoreText } from "../metrics/wording.ts";
import type { HeldOutScore, Model } from "../model/model.ts";
import { isSum } from "../model/sums.ts";
import { linearLeaves } from "../model/tree.ts";
import { type Definition, formulasOf } from "../review/definitions.ts";
import { trainedShareNotices, trainedShareText } from "../review/trained-share.ts";
import { unitOf, windowOf, windowText } from "../review/windows.ts";
import { counted } from "../text.ts";
import { addsUp, averagesValues } from "./ensembles.ts";
import type { PageFacts } from "./facts.ts";
import { type Content, type Markup, markup, named } from "./markup.ts";
import { thresholdEntry, weightsEntry } from "./weights.ts";

function kindOf(model: Model): string {
  const { ensemble, trees, labels } = model;
  const gives = labels.length > 0 ? `one of ${counted(labels.length, "label")}` : "a number";
  if (!ensemble) return `One decision tree: a series of questions about a ${unitOf(model)}, which ends in ${gives}.`;
  const joins = {
    vote: "Each casts a vote",
    shares: "Their probabilities are averaged",
    sum: "What each gives is added up",
  };
  const join = averagesValues(model)
    ? "Their predictions are averaged"
    : joins[addsUp(model) ? "sum" : ensemble.combine];
  return `${counted(trees.length, "decision tree")}. ${join}, to give ${gives}.`;
}

function testOf({ method, split, rows, metric, value, spread }: HeldOutScore, unit: string): string {
  const picked = {
    random: "at random",
    blocks: "in blocks of consecutive rows",
    latest: "as the latest in time",
    groups: "by whole groups",
  }[split];
  const how = {
    holdout: `${counted(rows, unit)} were set aside ${picked}, to score a model made in the same way from the rest`,
    "cross-validation": `${unit === "row" ? "Rows" : "Windows"} were set aside ${picked}, each in its turn, to score models made in the same way from the rest`,
    file: `A separate table of ${counted(rows, unit)} was kept for scoring`,
  }[method];
  return `${how}: ${metricTitle(metric)} ${scoreText(metric, value)}${spread ? ` ± ${scoreText(metric, spread)}` : ""}.`;
}

function definition({ name, formula, note }: Definition): Markup {
  return markup`<p>${named(name)} = ${named(formula)}${note && ` (${note})`}</p>`;
}

function sumsEntry(model: Model): Content {
  const uses = [
    ...(model.features.some(isSum) ? ["Some questions are about a weighted sum of columns."] : []),
    ...(linearLeaves(model).length > 0 ? ["A rule may predict with a formula, which is kept within two limits."] : []),
  ];
  if (uses.length === 0) return undefined;
  return `${uses.join(" ")} The weights are shown rounded. A column that is missing there counts as a typical value.`;
}

function windowsEntry(model: Model): Content {
  const { window } = windowOf(model);
  const meanings = window?.statistics.map(({ kind, meaning }) => markup`<p>${named(kind)} is ${meaning}.</p>`);
  return window && markup`<p>${windowText(window)}</p>${meanings}`;
}

/** A notice without the sentences that name a flag, which a reader of the page cannot act on. Names are in quotes. */
function withoutAdvice(notice: string): string {
  const sentences = notice.match(/(?:"(?:[^"\\]|\\.)*"|[^.]|\.(?=\S))+\.?/g) ?? [];
  const advises = (sentence: string): boolean => /(^|\s)--[a-z]/.test(sentence.replace(/"(?:[^"\\]|\\.)*"/g, ""));
  return sentences.filter((sentence) => !advises(sentence)).join("");
}

export function method(facts: PageFacts): Markup {
  const { model, evaluation } = facts;
  const { training } = model;
  const unit = unitOf(model);
  const { trainedShare, rows } = evaluation;
  const own = trainedShare
    ? `${trainedShareText(model, trainedShare, rows)}.`
    : "They are a fair test if none of them was used in training.";
  const saidAbove = trainedShare ? trainedShareNotices(model, trainedShare, rows) : [];
  const notes = [...new Set([...(training?.notices ?? []), ...evaluation.notices])]
    .filter((notice) => !saidAbove.includes(notice))
    .map(withoutAdvice)
    .filter(Boolean);
  const entries: [string, Content][] = [
    ["Model", kindOf(model)],
    [
      "Training",
      training
        ? `${counted(training.rows, unit)} of ${counted((model.stream ?? model).inputs.length, "column")}.`
        : "The model holds no record of its training.",
    ],
    ["Windows", windowsEntry(model)],
    ["Sums", sumsEntry(model)],
    ["Computed", formulasOf(model).formulas?.map(definition)],
    [
      "Testing",
      training && (training.score ? testOf(training.score, unit) : `No ${unit}s were set aside for a score.`),
    ],
    ["Weights", weightsEntry(facts)],
    ["Threshold", thresholdEntry(model)],
    ["This report", `Its counts and pictures are of ${counted(evaluation.rows, unit)}. ${own}`],
    ["Notes", notes.length > 0 && notes.map((note) => markup`<p>${note}</p>`)],
  ];
  return markup`<dl>${entries.map(([term, text]) => text && markup`<dt>${term}</dt><dd>${text}</dd>`)}</dl>`;
}
