// The top of the page: what the model is, how good it is, and how that was found.

import { METRICS, type MetricName } from "../metrics/metric.ts";
import { metricTitle, scoreText } from "../metrics/wording.ts";
import { inputsRead } from "../model/features.ts";
import type { HeldOutScore, Label, Model } from "../model/model.ts";
import { sampleInputsFor } from "../model/stream/read.ts";
import { isSum } from "../model/sums.ts";
import { featuresRead, leafCount, linearLeaves } from "../model/tree.ts";
import { type Definition, formulasOf } from "../review/definitions.ts";
import { roughShareText, trainedShareNotices, trainedShareText } from "../review/trained-share.ts";
import { unitOf, windowOf, windowText } from "../review/windows.ts";
import { counted, figureText, percentText } from "../text.ts";
import type { PageFacts } from "./facts.ts";
import { type Content, listed, type Markup, markup, named } from "./markup.ts";
import { inputNoun } from "./phrases.ts";

interface Headline {
  readonly metric: string;
  readonly value: number;
  readonly guessing: number;
  readonly rows: string;
  readonly positive?: Label;
}

/** The fairest score there is: on the rows given, unless some trained the model and a held-out score was kept. */
function headline({ evaluation, model }: PageFacts): Headline {
  const score = model.training?.score;
  const unit = unitOf(model);
  if (evaluation.trainingData && score) return { ...score, rows: `${unit}s held out from training` };
  const { trainedShare } = evaluation;
  const given = `the ${counted(evaluation.rows, unit)} given${trainedShare ? ` (${roughShareText(trainedShare)} of them trained on)` : ""}`;
  const rows = trainedShare === 1 ? `its own training ${unit}s` : given;
  return evaluation.task === "regression"
    ? { metric: "r2", value: evaluation.r2, guessing: evaluation.guessing.r2, rows }
    : { metric: "accuracy", value: evaluation.accuracy, guessing: evaluation.guessing.accuracy, rows };
}

function whatSentence({ model, importances }: PageFacts): Markup {
  const { trees, target } = model;
  const means = model.ensemble
    ? `by combining ${counted(trees.length, "tree")}`
    : `with ${counted(leafCount(model), "rule")}`;
  const names = importances.map(({ column }) => named(column));
  const columns =
    names.length > 3
      ? [
          `${names.length} ${formulasOf(model).formulas ? "values" : `${inputNoun(model)}s`}, above all `,
          listed(names.slice(0, 2)),
        ]
      : listed(names);
  return names.length === 0
    ? markup`This model gives the same ${named(target)} for every ${unitOf(model)}, and reads no ${inputNoun(model)}.`
    : markup`This model predicts ${named(target)} ${means} that ${leafCount(model) > 1 ? "read" : "reads"} ${columns}.`;
}

function scoreSentence({ metric, value, guessing, rows, positive }: Headline, { task }: Model): Markup {
  const guess = `always giving the ${task === "regression" ? "average" : "commonest answer"}`;
  const [ours, theirs] = [value, guessing].map((score) => scoreText(metric, score));
  if (metric === "accuracy")
    return markup`On ${rows} it is right <strong>${ours}</strong> of the time, against ${theirs} for ${guess}.`;
  if (metric === "r2" && value > 0) {
    return markup`On ${rows} it accounts for <strong>${percentText(value)}</strong> of the variation, where ${guess} accounts for none.`;
  }
  return markup`On ${rows} its ${metricTitle(metric)}${positive !== undefined && markup` of ${named(positive)}`} is <strong>${ours}</strong>, against ${theirs} for ${guess}.`;
}

function warningSentence({ metric, value, guessing }: Headline, { evaluation, model }: PageFacts): Markup {
  const sign = METRICS[metric as MetricName]?.sign ?? 1;
  if (sign * (value - guessing) <= 0)
    return markup`That is <strong>no better than guessing</strong>, so it should not be relied on.`;
  const where = `In ${evaluation.trainedShare === 1 ? "the training" : "these"} ${unitOf(model)}s`;
  if (evaluation.task === "regression")
    return markup`${where} its answer is off by ${figureText(evaluation.mae, 3)} on average.`;
  const weakest = evaluation.classes
    .filter(({ support }) => support > 0)
    .reduce((a, b) => (b.recall < a.recall ? b : a));
  if (weakest.recall === 1)
    return markup`${where} it makes no mistake${evaluation.trainingData && ", which says little about new ones"}.`;
  const found = weakest.recall === 0 ? "none" : percentText(weakest.recall);
  return markup`${where} it does worst on ${named(weakest.label)}, finding ${found} of those cases.`;
}

export function opening(facts: PageFacts): Markup {
  const { model, evaluation } = facts;
  const score = headline(facts);
  const read = model.stream ? sampleInputsFor(model.stream, featuresRead(model)) : inputsRead(model);
  const figures = [
    [scoreText(score.metric, score.value), `${metricTitle(score.metric)} on ${score.rows}`],
    [scoreText(score.metric, score.guessing), `${metricTitle(score.metric)} of always guessing`],
    [
      figureText(leafCount(model)),
      model.ensemble ? `leaves in ${counted(model.trees.length, "tree")}` : "rules in all",
    ],
    [`${read.length} of ${(model.stream ?? model).inputs.length}`, "columns are read"],
  ];
  const flatters = markup`<p class="warning"><strong>${trainedShareText(model, evaluation.trainedShare ?? 0, evaluation.rows)}.</strong>
    A model does better on ${unitOf(model)}s that it has seen, so the counts and pictures below flatter it.
    ${model.training?.score ? "The held-out score above is the one to expect." : `Only new ${model.stream ? "recordings" : "rows"} can show how good it is.`}</p>`;
  return markup`<p class="summary">${whatSentence(facts)} ${scoreSentence(score, model)} ${warningSentence(score, facts)}</p>
    <ul class="figures">${figures.map(([figure, meaning]) => markup`<li><b>${figure}</b> ${meaning}</li>`)}</ul>
    ${evaluation.trainingData && flatters}`;
}

function kindOf(model: Model): string {
  const { ensemble, trees, labels } = model;
  const gives = labels.length > 0 ? `one of ${counted(labels.length, "label")}` : "a number";
  if (!ensemble) return `One decision tree: a series of questions about a ${unitOf(model)}, which ends in ${gives}.`;
  const joins = {
    vote: "Each casts a vote",
    shares: "Their probabilities are averaged",
    sum: "What each gives is added up",
  };
  return `${counted(trees.length, "decision tree")}. ${joins[ensemble.combine]}, to choose ${gives}.`;
}

function testOf({ method, split, rows, metric, value, spread }: HeldOutScore, unit: string): string {
  const picked = {
    random: "at random",
    blocks: "in runs of neighbours",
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
    ...(linearLeaves(model).length > 0 ? ["A rule may answer with a formula, which is kept within two limits."] : []),
  ];
  if (uses.length === 0) return undefined;
  return `${uses.join(" ")} The weights are shown rounded. A column that is missing there counts as a typical value.`;
}

function windowsEntry(model: Model): Content {
  const { window } = windowOf(model);
  const meanings = window?.statistics.map(({ kind, meaning }) => markup`<p>${named(kind)} is ${meaning}.</p>`);
  return window && markup`<p>${windowText(window)}</p>${meanings}`;
}

export function method({ model, evaluation, flags }: PageFacts): Markup {
  const { training } = model;
  const unit = unitOf(model);
  const { trainedShare, rows } = evaluation;
  const own = trainedShare
    ? `${trainedShareText(model, trainedShare, rows)}.`
    : "They are a fair test if none of them was used in training.";
  const saidAbove = trainedShare ? trainedShareNotices(model, trainedShare, rows) : [];
  const notes = [...new Set([...(training?.notices ?? []), ...evaluation.notices])].filter(
    (notice) => !saidAbove.includes(notice),
  );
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
    ["Settings", training && (flags.length > 0 ? flags.map((flag) => markup`<code>${flag}</code> `) : "The defaults.")],
    ["This report", `Its counts and pictures are of ${counted(evaluation.rows, unit)}. ${own}`],
    ["Notes", notes.length > 0 && notes.map((note) => markup`<p>${note}</p>`)],
  ];
  return markup`<dl>${entries.map(([term, text]) => text && markup`<dt>${term}</dt><dd>${text}</dd>`)}</dl>`;
}
