// The top of the page: what the model is, and how good it is.

import { METRICS, type MetricName } from "../metrics/metric.ts";
import { metricMeanings, metricTitle, scoreText } from "../metrics/wording.ts";
import { inputsRead } from "../model/features.ts";
import type { Label, Model } from "../model/model.ts";
import { sampleInputsFor } from "../model/stream/read.ts";
import { featuresRead, leafCount } from "../model/tree.ts";
import { formulasOf } from "../review/definitions.ts";
import { roughShareText, trainedShareText } from "../review/trained-share.ts";
import { unitOf } from "../review/windows.ts";
import { counted, figureText, percentText } from "../text.ts";
import { targetAmount } from "./amounts.ts";
import type { PageFacts } from "./facts.ts";
import { listed, type Markup, markup, named } from "./markup.ts";
import { inputNoun } from "./phrases.ts";
import { byWeight, weightColumn } from "./weights.ts";

interface Headline {
  readonly metric: string;
  readonly value: number;
  readonly guessing: number;
  readonly rows: string;
  readonly positive?: Label;
}

/** The fairest score there is: on the rows given, unless some trained the model and a held-out score was kept. */
function headline({ evaluation, model, data }: PageFacts): Headline {
  const score = model.training?.score;
  const unit = unitOf(model);
  const weighted = (yes: boolean): string => (yes ? " (weighted)" : "");
  if (evaluation.trainingData && score)
    return { ...score, rows: `${unit}s held out from training${weighted(weightColumn(model) !== undefined)}` };
  const { trainedShare } = evaluation;
  const given = `the ${counted(evaluation.rows, unit)} given${trainedShare ? ` (${roughShareText(trainedShare)} of them trained on)` : ""}`;
  const rows = (trainedShare === 1 ? `its own training ${unit}s` : given) + weighted(data.weights !== undefined);
  return evaluation.task === "regression"
    ? { metric: "r2", value: evaluation.r2, guessing: evaluation.guessing.r2, rows }
    : { metric: "accuracy", value: evaluation.accuracy, guessing: evaluation.guessing.accuracy, rows };
}

function whatSentence({ model, importances }: PageFacts): Markup {
  const { trees, target } = model;
  const given = model.rules ? `${counted(model.rules.length, "given rule")} and ` : "";
  const means = model.ensemble
    ? `by combining ${given}${counted(trees.length, "tree")}`
    : `with ${given}${counted(leafCount(model), given ? "learned rule" : "rule")}`;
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
    : markup`This model predicts ${named(target)} ${means} that ${leafCount(model) > 1 || given ? "read" : "reads"} ${columns}.`;
}

function scoreSentence({ metric, value, guessing, rows, positive }: Headline, { task }: Model): Markup {
  const guess = `always giving the ${task === "regression" ? "average" : "most frequent class"}`;
  const [ours, theirs] = [value, guessing].map((score) => scoreText(metric, score));
  if (metric === "accuracy")
    return markup`On ${rows} it is right <strong>${ours}</strong> of the time, against ${theirs} for ${guess}.`;
  if (metric === "r2" && value > 0) {
    return markup`On ${rows} it accounts for <strong>${percentText(value)}</strong> of the variation, where ${guess} accounts for none.`;
  }
  return markup`On ${rows} its ${metricTitle(metric)}${positive !== undefined && markup` of ${named(positive)}`} is <strong>${ours}</strong>, against ${theirs} for ${guess}.`;
}

export function noBetterThanGuessing(facts: PageFacts): boolean {
  const { metric, value, guessing } = headline(facts);
  return (METRICS[metric as MetricName]?.sign ?? 1) * (value - guessing) <= 0;
}

function warningSentence(facts: PageFacts): Markup {
  const { evaluation, model } = facts;
  if (noBetterThanGuessing(facts))
    return markup`That is <strong>no better than guessing</strong>, so it should not be relied on.`;
  const where = `In ${evaluation.trainedShare === 1 ? "the training" : "these"} ${unitOf(model)}s`;
  if (evaluation.task === "regression")
    return markup`${where} its prediction is off by ${targetAmount(figureText(evaluation.mae, 3), model)} on average${byWeight(facts)}.`;
  const weakest = evaluation.classes
    .filter(({ support }) => support > 0)
    .reduce((a, b) => (b.recall < a.recall ? b : a));
  if (weakest.recall === 1)
    return markup`${where} it makes no mistake${evaluation.trainingData && ", which says little about new ones"}.`;
  const found = weakest.recall === 0 ? "none" : percentText(weakest.recall);
  return markup`${where} it does worst on ${named(weakest.label)}, finding ${found} of those cases${byWeight(facts)}.`;
}

export function opening(facts: PageFacts): Markup {
  const { model, evaluation } = facts;
  const score = headline(facts);
  const read = model.stream ? sampleInputsFor(model.stream, featuresRead(model)) : inputsRead(model);
  const figures = [
    [scoreText(score.metric, score.value), `${metricTitle(score.metric)} on ${score.rows}`],
    [scoreText(score.metric, score.guessing), `baseline ${metricTitle(score.metric)}, from always guessing`],
    [
      figureText(leafCount(model) + (model.ensemble ? 0 : (model.rules?.length ?? 0))),
      model.ensemble ? `leaves in ${counted(model.trees.length, "tree")}` : "rules in all",
    ],
    [`${read.length} of ${(model.stream ?? model).inputs.length}`, "columns are read"],
  ];
  const flatters = markup`<p class="warning"><strong>${trainedShareText(model, evaluation.trainedShare ?? 0, evaluation.rows)}.</strong>
    A model does better on ${unitOf(model)}s that it has seen, so the counts and pictures below are optimistic.
    ${model.training?.score ? "The held-out score above is the one to expect." : `Only new ${model.stream ? "recordings" : "rows"} can show how good it is.`}</p>`;
  return markup`<p class="summary">${whatSentence(facts)} ${scoreSentence(score, model)} ${warningSentence(facts)}</p>
    <ul class="figures">${figures.map(([figure, meaning]) => markup`<li><b>${figure}</b> ${meaning}</li>`)}</ul>
    ${metricMeanings([score.metric]).map((meaning) => markup`<p class="aside">${meaning}</p>`)}
    ${evaluation.trainingData && flatters}`;
}
