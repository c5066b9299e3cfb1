// The sections that measure the model: its answers, its size, its columns, and the details for engineers.

import { metricMeanings, metricTitle, scoreText } from "../metrics/wording.ts";
import { inputsRead } from "../model/features.ts";
import type { ClassificationEvaluation, RegressionEvaluation } from "../review/evaluation.ts";
import { samplingNotice } from "../review/importance.ts";
import { unitOf } from "../review/windows.ts";
import { counted, figureText, percentText } from "../text.ts";
import { targetAmount } from "./amounts.ts";
import type { PageFacts, ReportFacts } from "./facts.ts";
import { gainsPart } from "./gains.ts";
import { type Picture, svg } from "./look.ts";
import { bar, type Content, type Markup, markup, named, table } from "./markup.ts";
import { inputNoun } from "./phrases.ts";
import { confusionPictures, fitPictures, rocPictures, sizePictures, thresholdPictures } from "./plots.ts";
import { recordingPictures } from "./recording.ts";
import { byWeight } from "./weights.ts";

const MOST_ROWS = 25;

function figures(pictures: readonly Picture[]): Content {
  return pictures.map((picture) => markup`<figure style="--width:${picture.width}px">${svg(picture)}</figure>`);
}

/** A table of the first rows, with a count of the rest. */
export function shortTable(head: readonly string[], rows: readonly (readonly Content[])[], noun: string): Markup {
  const rest = rows.length - MOST_ROWS;
  return markup`${table(head, rows.slice(0, MOST_ROWS))}${rest > 0 && markup`<p class="aside">${counted(rest, `more ${noun}`)} not shown.</p>`}`;
}

function curvesPart(facts: ReportFacts): Content {
  const [roc, thresholds] = [rocPictures(facts), thresholdPictures(facts)];
  const rocText = `The ROC curve shows how many cases can be found at the price of how many false alarms; the nearer it comes to the top
    left corner, the better.`;
  const thresholdText = `Giving a label only when its probability reaches a higher threshold finds fewer of its cases (recall), but is
    usually right more often (precision).`;
  if (roc.length === 0) return undefined;
  if (roc.length === 1) {
    return markup`<h3>Finding more, or erring less</h3><p>${rocText} ${thresholdText}</p>
      <div class="pair">${figures([...roc, ...thresholds])}</div>`;
  }
  const some = roc.length < facts.outcomes.classes && ` These are the ${roc.length} most frequent classes.`;
  return markup`<h3>Each label against the rest</h3><p>${rocText}${some}</p><div class="multiples">${figures(roc)}</div>
    <h3>Moving the threshold</h3><p>${thresholdText}</p><div class="multiples">${figures(thresholds)}</div>`;
}

function classAnswers(evaluation: ClassificationEvaluation, facts: ReportFacts): Markup {
  const { accuracy, guessing, classes } = evaluation;
  const rows = (classes.length > MOST_ROWS ? classes.toSorted((a, b) => b.support - a.support) : classes).map(
    (each) => [
      named(each.label),
      figureText(each.support),
      each.support > 0 ? percentText(each.recall) : "–",
      each.given > 0 ? percentText(each.precision) : "–",
    ],
  );
  return markup`<p>On these ${unitOf(facts.model)}s the model is right ${percentText(accuracy)} of the time${byWeight(facts)}. Always predicting
    ${named(guessing.answer)} would be right ${percentText(guessing.accuracy)} of the time.</p>
    <div class="pair">${figures(confusionPictures(facts))}<div>${shortTable(["Label", facts.data.weights ? "Weight" : "Cases", "Recall", "Precision"], rows, "label")}
    <p class="aside">Recall is the share of a label's cases that the model finds. Precision is how often the model is right
    when it gives that label.</p></div></div>${gainsPart(facts)}${curvesPart(facts)}`;
}

function valueAnswers({ mae, rmse, r2, guessing }: RegressionEvaluation, facts: ReportFacts): Markup {
  const amount = (figure: string): string => targetAmount(figure, facts.model);
  return markup`<p>On these ${unitOf(facts.model)}s the model is off by ${amount(figureText(mae, 3))} on average${byWeight(facts)} (RMSE ${amount(scoreText("rmse", rmse))}, R²
    ${scoreText("r2", r2)}). Always predicting the average, ${amount(figureText(Number(guessing.answer)))}, would be off by
    ${amount(figureText(guessing.mae, 3))}.</p><p class="aside">${metricMeanings(["rmse", "r2"]).join(" ")}</p>
    <div class="pair">${figures(fitPictures(facts))}</div>`;
}

function recordingPart(facts: ReportFacts): Content {
  if (!facts.excerpt) return undefined;
  const { undrawn } = facts.excerpt;
  return markup`<h3>Along a recording</h3><p>This is the stretch where ${named(facts.model.target)} changes most often, above the
    channels that the model reads${undrawn > 0 && `, but for ${figureText(undrawn)} more`}. Each prediction is drawn from the end of its
    window until the next, so it lags as it would on a device.</p>${figures(recordingPictures(facts))}`;
}

export function answersSection(facts: ReportFacts): Markup {
  const { evaluation } = facts;
  const scores = evaluation.task === "regression" ? valueAnswers(evaluation, facts) : classAnswers(evaluation, facts);
  return markup`${scores}${recordingPart(facts)}`;
}

export function sizeSection(facts: ReportFacts): Markup {
  const pictures = sizePictures(facts);
  if (pictures.length === 0)
    return markup`<p>This model records no comparison of sizes, so there is no trade-off to show.</p>`;
  return markup`<div class="pair"><div><p>A larger model can follow the data more closely, but it is harder to check, and past some
    size it only learns noise. Several sizes were tried during training, each on ${unitOf(facts.model)}s that it had not been fitted to.</p>
    <p class="aside">These scores guided the choice, so they are not a test of it.</p></div>${figures(pictures)}</div>`;
}

export function importanceSection({ importances, metric, model, data }: PageFacts): Markup {
  const column = inputNoun(model);
  if (importances.length === 0) return markup`<p>The model reads no ${column}.</p>`;
  const losses = importances.map(({ permutation }) => permutation?.loss ?? 0);
  const mostGain = importances.reduce((most, { impurity = 0 }) => Math.max(most, impurity), 0);
  const lossText = (loss: number): string =>
    metric === "accuracy" ? `${(Math.round(1000 * loss) / 10).toFixed(1)} points` : scoreText(metric, loss);
  const rows = importances.map(({ column, impurity = 0 }, place) => [
    named(column),
    bar(losses[place] / losses[0], lossText(losses[place])),
    ...(mostGain > 0 ? [bar(impurity / mostGain, percentText(impurity))] : []),
  ]);
  const unread = model.inputs.length - inputsRead(model).length;
  const head = [
    model.stream ? "Statistic" : "Column",
    `Loss of ${metricTitle(metric)} when shuffled`,
    ...(mostGain > 0 ? ["Impurity importance"] : []),
  ];
  return markup`<p>Shuffling a ${column}'s values among the ${unitOf(model)}s shows how much the predictions depend on it. That tells what the model
    leans on, and not what causes ${named(model.target)}.${unread > 0 && ` It never reads the other ${unread > 1 ? counted(unread, column) : column}.`}
    ${samplingNotice(importances, data.rows, unitOf(model))}</p>
    <div class="bars">${shortTable(head, rows, column)}</div>`;
}

export function technicalSection({ model, flags, costs, comparisons: { worst, mean } }: PageFacts): Markup {
  const settings = flags.length > 0 ? flags.map((flag) => markup`<code>${flag}</code> `) : "The defaults.";
  const chosen = model.training?.notices.filter((notice) => notice.includes("grid points"));
  const rows = costs.map(({ device, measure, bytes }) => [
    device,
    measure,
    bytes === undefined ? "–" : counted(bytes, "byte"),
  ]);
  return markup`${model.training && markup`<h3>Training settings</h3><p>${settings} ${chosen}</p>`}
    <h3>What it costs on a device</h3><p>The model compiles to code that needs no library. One prediction takes at most
    ${counted(worst, "comparison")}${mean > 0 && `, and ${figureText(mean, 3)} on average`}.</p>${table(["Runs on", "Needs", "Size"], rows, 2)}`;
}
