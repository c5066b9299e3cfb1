// Draws the charts that have a bar for each column: importances, and one answer's SHAP values.

import * as Plot from "@observablehq/plot";
import type { Label } from "../model/model.ts";
import { type Importance, samplingNotice } from "../review/importance.ts";
import type { ShapScale } from "../review/shap.ts";
import { unitOf } from "../review/windows.ts";
import { counted, figureText, percentText, signedText } from "../text.ts";
import { columnAmount, targetAmount } from "./amounts.ts";
import type { ReportFacts } from "./facts.ts";
import { fitted, GREEN, INK, type Picture, RUST, textWidth } from "./look.ts";
import { inputNoun } from "./phrases.ts";
import { fittedApart, spacedTickText, TICK_SIZE } from "./plot-text.ts";
import { axis, GRID, picture } from "./plots.ts";

/** What `explain` says of one row, as far as it is drawn. */
export interface ExplainedAnswer {
  readonly row: number;
  readonly lastSample?: number;
  readonly prediction: Label;
  readonly input: Readonly<Record<string, number | boolean | string | null>>;
  readonly shap?: {
    readonly label?: Label;
    readonly scale: ShapScale;
    readonly base: number;
    readonly values: Readonly<Record<string, number>>;
  };
}

/** A bar that starts where it ends is drawn as a dot. */
interface Bar {
  readonly name: string;
  readonly from: number;
  readonly to: number;
  readonly text: string;
  readonly colour: string;
}

const MOST_IMPORTANCES = 25;
const MOST_EFFECTS = 12;
const NAME_WIDTH = 260;
const BARS_WIDTH = 380;
const BAR_HEIGHT = 26;

function barPicture(
  title: string,
  subtitle: string,
  measure: string,
  bars: readonly Bar[],
  marks: Plot.Markish,
): Picture {
  const marginLeft = 12 + Math.max(...bars.map(({ name }) => textWidth(name, TICK_SIZE)));
  const marginRight = 20 + Math.max(...bars.map(({ text }) => textWidth(text, TICK_SIZE)));
  const y = (_: Bar, place: number): number => place;
  return picture(title, subtitle, {
    width: Math.max(marginLeft + BARS_WIDTH + marginRight, textWidth(subtitle, 12)),
    height: 50 + BAR_HEIGHT * bars.length,
    marginLeft,
    marginRight,
    x: axis(measure, { ticks: 5, tickFormat: spacedTickText(BARS_WIDTH), insetLeft: 8 }),
    y: axis("", { type: "band", padding: 0.3, tickFormat: (place: number) => bars[place].name }),
    marks: [
      Plot.gridX({ ...GRID, ticks: 5 }),
      Plot.barX(bars, { y, x1: "from", x2: "to", fill: "colour" }),
      marks,
      Plot.text(bars, {
        y,
        x: ({ from, to }) => Math.max(from, to),
        text: "text",
        textAnchor: "start",
        dx: 8,
        fill: INK,
      }),
    ],
  });
}

/** By the loss of accuracy, or of R², when a column is shuffled. */
export function importancePictures(importances: readonly Importance[], { model, data }: ReportFacts): Picture[] {
  if (importances.length === 0) return [];
  const shown = importances.slice(0, MOST_IMPORTANCES);
  const names = fittedApart(
    shown.map(({ column }) => column),
    TICK_SIZE,
    NAME_WIDTH,
  );
  const forValue = model.task === "regression";
  const bars = shown.map(({ permutation }, place): Bar => {
    const loss = (permutation?.loss || 0) * (forValue ? 1 : 100);
    const text = figureText(Number(loss.toFixed(forValue ? 3 : 1)));
    return { name: names[place], from: 0, to: loss, text, colour: loss < 0 ? RUST : GREEN };
  });
  const [noun, unit] = [inputNoun(model), unitOf(model)];
  const some =
    shown.length < importances.length ? `: the first ${shown.length} of ${figureText(importances.length)}` : "";
  return [
    barPicture(
      `Which ${noun}s matter${some}`,
      samplingNotice(importances, data.rows, unit) ??
        `Each ${noun} was shuffled in turn among ${counted(data.rows, unit)}`,
      `${forValue ? "R²" : "Points of accuracy"} lost when shuffled`,
      bars,
      Plot.ruleX([0], { stroke: INK }),
    ),
  ];
}

/** A waterfall, from the average over the training rows to this answer, with the greatest effect first. */
export function shapPictures(answer: ExplainedAnswer | undefined, { model }: ReportFacts): Picture[] {
  if (!answer?.shap) return [];
  const { row, lastSample, prediction, input, shap } = answer;
  const columns = Object.keys(input).sort((a, b) => Math.abs(shap.values[b]) - Math.abs(shap.values[a]));
  const rest = columns.length > MOST_EFFECTS + 1 ? columns.splice(MOST_EFFECTS) : [];
  const names = fittedApart(columns, TICK_SIZE, NAME_WIDTH);
  const effects = columns.map((column, place) => {
    const value = input[column] ?? "missing";
    const text = fitted(
      typeof value === "number" ? columnAmount(figureText(value, 6), column, model) : String(value),
      TICK_SIZE,
      140,
    );
    return { name: `${names[place]} = ${text}`, effect: shap.values[column] };
  });
  if (rest.length > 0) {
    const effect = rest.reduce((sum, column) => sum + shap.values[column], 0);
    effects.push({ name: counted(rest.length, `other ${inputNoun(model)}`), effect });
  }

  const inPercent = shap.scale === "probability";
  const factor = inPercent ? 100 : 1;
  const level = (name: string, value: number): Bar => {
    const text = inPercent ? percentText(Number(value.toFixed(9))) : figureText(value);
    return { name, from: factor * value, to: factor * value, text, colour: INK };
  };
  let total = shap.base;
  const steps = effects.map(({ name, effect }): Bar => {
    const from = factor * total;
    total += effect;
    const text = signedText(inPercent ? Number((100 * effect).toFixed(1)) : effect);
    return { name, from, to: factor * total, text, colour: effect < 0 ? RUST : GREEN };
  });
  const bars = [level("Average in training", shap.base), ...steps, level(`This ${unitOf(model)}`, total)];
  const places = [...bars.keys()];
  const end = (place: number): number => bars[place].to;

  const subject = lastSample ? `The window that ends at row ${figureText(lastSample)}` : `Row ${figureText(row)}`;
  const answered = model.task === "regression" ? targetAmount(figureText(Number(prediction), 6), model) : prediction;
  const outcome = shap.label === undefined ? model.target : `${model.target} = ${shap.label}`;
  const measure = shap.scale === "value" ? "" : `${shap.scale[0].toUpperCase()}${shap.scale.slice(1)} of `;
  return [
    barPicture(
      `${subject}: ${model.target} is predicted to be ${answered}`,
      `SHAP values: how far each ${inputNoun(model)} moves the prediction from the average`,
      `${measure}${fitted(outcome, TICK_SIZE, NAME_WIDTH)}${inPercent ? " (%)" : ""}`,
      bars,
      [
        Plot.ruleX(places.slice(0, -1), { x: end, y1: (place) => place, y2: (place) => place + 1, strokeOpacity: 0.6 }),
        Plot.dot([0, bars.length - 1], { x: end, y: (place) => place, r: 4.5, fill: INK }),
      ],
    ),
  ];
}
