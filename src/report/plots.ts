// Draws the charts: confusion matrix, ROC curve, thresholds, predicted against true values, and score by size.

import * as Plot from "@observablehq/plot";
import { createDocument } from "domino";
import { areaUnderCurve, type CurvePoint, thresholdCurve } from "../metrics/curves.ts";
import { metricTitle, scoreText } from "../metrics/wording.ts";
import { unitOf } from "../review/windows.ts";
import { counted, figureText } from "../text.ts";
import type { ReportFacts } from "./facts.ts";
import { FONT, fitted, GREEN, INK, MUTED, type Picture, RUST, textWidth } from "./look.ts";
import { Markup, markup } from "./markup.ts";
import { fittedApart, spacedTickText, TICK_SIZE, tickText } from "./plot-text.ts";

const document = createDocument();

const HEADER = 42;
const LARGE = { width: 400, height: 310 };
const SMALL = { width: 174, height: 164 };
const SHARES = { domain: [0, 1], ticks: [0, 0.5, 1], tickFormat: (share: number): string => `${share * 100}%` };
export const GRID = { stroke: INK, strokeOpacity: 0.1 };

const MOST_CURVES = 12;
const MOST_IN_CONFUSION = 20;

function plotOf(options: Plot.PlotOptions): ReturnType<typeof Plot.plot> {
  return Plot.plot({ document, marginTop: 10, marginRight: 18, marginBottom: 40, ...options });
}

/** Room for the texts of the upright axis's ticks, and for its label. */
function leftMargin(options: Plot.PlotOptions): number {
  const ticks = Array.from<{ textContent: string }>(
    plotOf(options).querySelectorAll('[aria-label="y-axis tick label"] text'),
  );
  return Math.max(56, ...ticks.map(({ textContent }) => 24 + textWidth(textContent, TICK_SIZE)));
}

/** A chart as a part of a picture, `top` pixels down. */
export function chart(top: number, options: Plot.PlotOptions): Markup {
  const plot = plotOf({ ...options, marginLeft: options.marginLeft ?? leftMargin(options) });
  // Plot's own sheet would size the drawing for a page, and here it is a part of a picture.
  plot.querySelector("style")?.remove();
  // XML lacks this name, and a picture is also a file of its own.
  const drawing = plot.innerHTML.replaceAll("&nbsp;", "&#160;");
  return markup`<g transform="translate(0 ${top})" font-family="${FONT}" font-size="${TICK_SIZE}" text-anchor="middle" color="${MUTED}"
      fill="${MUTED}">${new Markup(drawing)}</g>`;
}

export function picture(title: string, subtitle: string | Markup, options: Plot.PlotOptions & typeof LARGE): Picture {
  const { width, height } = options;
  const body = markup`<text y="15" font-size="14" font-weight="600">${fitted(title, 14, width)}</text>
    <text y="33" font-size="12" fill="${MUTED}">${subtitle}</text>
    ${chart(HEADER, options)}`;
  return { title, width, height: height + HEADER, body };
}

export function axis(label: string, scale: Plot.ScaleOptions = {}): Plot.ScaleOptions {
  return { label, labelAnchor: "center", labelArrow: "none", tickSize: 0, tickPadding: 6, ...scale };
}

/** About `most` of `items`, evenly spread, with the first and the last. */
function thinned<Item>(items: readonly Item[], most: number): Item[] {
  const step = Math.ceil(items.length / most);
  return items.filter((_, index) => index % step === 0 || index === items.length - 1);
}

/** The places of the `most` labels with the greatest `supports`, in order. */
function commonest(supports: readonly number[], most: number): number[] {
  const places = [...supports.keys()].sort((a, b) => supports[b] - supports[a]);
  return places.slice(0, most).sort((a, b) => a - b);
}

export function confusionPictures({ evaluation }: ReportFacts): Picture[] {
  if (evaluation.task === "regression") return [];
  const { labels, confusion, classes } = evaluation;
  const shown = commonest(
    classes.map(({ support }) => support),
    MOST_IN_CONFUSION,
  );
  const cells = shown.flatMap((truth) =>
    shown.map((answer) => {
      const weight = confusion[truth][answer];
      return { truth, answer, weight, share: weight / (classes[truth].support || 1), text: figureText(weight, 3) };
    }),
  );
  const names = fittedApart(
    shown.map((label) => String(labels[label])),
    TICK_SIZE,
    110,
  );
  const nameOf = (label: number): string => names[shown.indexOf(label)];
  const longest = Math.max(...shown.map((label) => textWidth(nameOf(label), TICK_SIZE)));
  const side = Math.max(
    Math.min(96, Math.floor(290 / shown.length)),
    ...cells.map(({ text }) => textWidth(text, 12) + 6),
    28,
  );
  const slanted = longest > side;
  const marginLeft = longest + 34;
  const marginBottom = slanted ? Math.ceil(longest * 0.72) + 40 : 40;
  const marginRight = Math.max(2, 330 - marginLeft - side * shown.length);
  const subtitle =
    shown.length < labels.length
      ? `The ${shown.length} most frequent of ${labels.length} labels`
      : "Correct predictions are in the outlined cells";
  const right = ({ truth, answer }: (typeof cells)[number]): boolean => truth === answer;
  const place = { x: "answer", y: "truth" };
  return [
    picture("Confusion matrix", subtitle, {
      width: marginLeft + side * shown.length + marginRight,
      height: 4 + side * shown.length + marginBottom,
      marginTop: 4,
      marginRight,
      marginLeft,
      marginBottom,
      padding: 0,
      x: axis("Predicted", { type: "band", tickFormat: nameOf, tickRotate: slanted ? -45 : 0 }),
      y: axis("Actual", { type: "band", tickFormat: nameOf }),

      marks: [
        Plot.cell(cells, {
          ...place,
          inset: 1.5,
          rx: 3,
          fill: (cell) => (right(cell) ? "#2f9a70" : cell.weight ? "#e07a3c" : MUTED),
          fillOpacity: ({ share }) => 0.05 + 0.6 * share,
        }),
        Plot.cell(cells.filter(right), { ...place, inset: 1.5, rx: 3, stroke: GREEN, strokeWidth: 1.5 }),
        Plot.text(cells, {
          ...place,
          text: "text",
          fontSize: side > 60 ? 15 : 12,
          fill: ({ weight }) => (weight ? INK : "#a9b2ad"),
        }),
      ],
    }),
  ];
}

/** The labels that get curves: the positive one of two, or else the commonest. A curve needs rows on both sides. */
function curveLabels({ evaluation, outcomes }: ReportFacts): number[] {
  if (evaluation.task === "regression") return [];
  const supports = evaluation.classes.map(({ support }) => support);
  if (supports.filter(Boolean).length < 2) return [];
  return supports.length === 2
    ? [outcomes.positive ?? 1]
    : commonest(supports, MOST_CURVES).filter((label) => supports[label] > 0);
}

function curves(facts: ReportFacts): { label: number; points: CurvePoint[]; size: typeof LARGE; name: string }[] {
  const { outcomes, model } = facts;
  const size = outcomes.classes === 2 ? LARGE : SMALL;
  const labels = curveLabels(facts);
  const whole = labels
    .map((label) => outcomes.labels[label])
    .map((name) => (typeof name === "string" ? name : `${model.target} = ${name}`));
  const names = fittedApart(whole, 14, size.width);
  return labels.map((label, place) => ({
    label,
    points: thinned(thresholdCurve(outcomes, label), 400),
    size,
    name: names[place],
  }));
}

export function rocPictures(facts: ReportFacts): Picture[] {
  return curves(facts).map(({ label, points, size, name }) => {
    const curve = [[0, 0], ...points.map(({ falsePositiveRate, recall }) => [falsePositiveRate, recall])];
    const area = scoreText("auc", areaUnderCurve(facts.outcomes, label));
    return picture(
      size === LARGE ? `ROC curve for ${name}` : name,
      size === LARGE ? `Area ${area}; guessing has 0.5` : `ROC area ${area}`,
      {
        ...size,
        x: axis("False positive rate", SHARES),
        y: axis("Recall", SHARES),
        marks: [
          Plot.gridY(SHARES.ticks, GRID),
          Plot.areaY(curve, { x: "0", y: "1", fill: GREEN, fillOpacity: 0.08 }),
          Plot.line([0, 1], {
            x: Plot.identity,
            y: Plot.identity,
            stroke: MUTED,
            strokeWidth: 1,
            strokeDasharray: "2 4",
          }),
          Plot.line(curve, { stroke: GREEN, strokeWidth: 2.2 }),
        ],
      },
    );
  });
}

export function thresholdPictures(facts: ReportFacts): Picture[] {
  const key = markup`<tspan fill="${GREEN}">━ Precision</tspan><tspan dx="8" fill="${RUST}">╍ Recall</tspan>`;
  return curves(facts).map(({ points, size, name }) => {
    const steps = [...points, { ...points[points.length - 1], threshold: 0 }];
    const along = { x: "threshold", curve: "step-after", strokeWidth: 2 } as const;
    return picture(size === LARGE ? `Moving the threshold for ${name}` : name, key, {
      ...size,
      x: axis("Threshold", SHARES),
      y: axis("", SHARES),
      marks: [
        Plot.gridY(SHARES.ticks, GRID),
        Plot.line(steps, { ...along, y: "precision", stroke: GREEN }),
        Plot.line(steps, { ...along, y: "recall", stroke: RUST, strokeDasharray: "4 5" }),
      ],
    });
  });
}

export const VALUES: Plot.ScaleOptions = { ticks: 5, tickFormat: tickText };
const LEVEL_VALUES: Plot.ScaleOptions = { ticks: 5, tickFormat: spacedTickText(300) };

export function fitPictures({ outcomes, model }: ReportFacts): Picture[] {
  if (model.task !== "regression") return [];
  const { truths, predictions: answers } = outcomes;
  const dots = thinned([...truths.keys()], 1500).map((row) => [truths[row], answers[row]]);
  const ends = [Math.min(...dots.flat()), Math.max(...dots.flat())];
  const sample =
    dots.length < truths.length
      ? `${figureText(dots.length)} of the ${unitOf(model)}s`
      : `Each dot is a ${unitOf(model)}`;
  const errors = answers.map((answer, row) => answer - truths[row]);
  return [
    picture("Predicted against actual", `${sample}; on the line is exactly right`, {
      ...LARGE,
      grid: true,
      marginRight: 30,
      x: axis("Actual", { ...LEVEL_VALUES, domain: ends }),
      y: axis("Predicted", { ...VALUES, domain: ends }),
      marks: [
        Plot.dot(dots, { r: 2.2, fill: GREEN, fillOpacity: dots.length > 500 ? 0.25 : 0.5 }),
        Plot.line(ends, { x: Plot.identity, y: Plot.identity, stroke: INK, strokeWidth: 1, strokeDasharray: "4 4" }),
      ],
    }),
    picture("Prediction errors", "Too low on the left, too high on the right", {
      ...LARGE,
      x: axis("Predicted minus actual", LEVEL_VALUES),
      y: axis(model.stream ? "Windows" : "Rows", { ...VALUES, grid: true }),
      marks: [
        Plot.rectY(errors, {
          ...Plot.binX({ y: "count" }, { x: Plot.identity, thresholds: 30 }),
          fill: GREEN,
          fillOpacity: 0.75,
        }),
        Plot.ruleX([0], { stroke: INK, strokeDasharray: "4 4" }),
      ],
    }),
  ];
}

/** As scores are shown elsewhere, unless that would round a tick. */
function scoreTickText(metric: string): typeof tickText {
  return (score, place, ticks = [score]) => {
    const texts = ticks.map((tick) => scoreText(metric, tick));
    const inPercent = texts[0].endsWith("%");
    const values = ticks.map((tick) => Number((inPercent ? 100 * tick : tick).toPrecision(12)));
    const exact = texts.every((text, at) => Number(text.replace(/[,%]/g, "")) === values[at]);
    return exact ? scoreText(metric, score) : tickText(values[place], place, values) + (inPercent ? "%" : "");
  };
}

export function sizePictures({ model }: ReportFacts): Picture[] {
  if (!model.training?.sizes?.points.length) return [];
  const { metric } = model.training.sizes;
  const points = model.training.sizes.points.toSorted((a, b) => a.leaves - b.leaves);
  const chosen = points.filter((point) => point.chosen);
  const [least, most] = [points[0].leaves, points[points.length - 1].leaves];
  const place = { x: "leaves", y: "score" };
  const ticks = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((power) =>
    most / least > 300 ? [power] : [power, 2 * power, 5 * power],
  );
  const inRange = ticks.filter((tick) => tick >= least && tick <= most);
  const subtitle = chosen
    .map(({ leaves }) => `The ring marks the chosen size: ${counted(leaves, "leaf", "leaves")}`)
    .join("");
  return [
    picture("Score against size", subtitle, {
      ...LARGE,
      height: 250,
      inset: 12,
      x: axis("Leaves (rules)", { ...VALUES, type: "log", ticks: inRange.length > 1 ? inRange : [least, most] }),
      y: axis(`Tuning ${metricTitle(metric)}`, {
        grid: true,
        ticks: 5,
        tickFormat: scoreTickText(metric),
      }),
      marks: [
        Plot.line(points, { ...place, stroke: GREEN, strokeWidth: 2 }),
        Plot.dot(thinned(points, 40), { ...place, r: 2.5, fill: GREEN }),
        Plot.dot(chosen, { ...place, r: 8, stroke: RUST, strokeWidth: 2.2 }),
      ],
    }),
  ];
}
