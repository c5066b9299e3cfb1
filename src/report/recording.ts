// Draws a stretch of a recording: the truth, the model's answers, and the channels that it reads.

import * as Plot from "@observablehq/plot";
import { figureText } from "../text.ts";
import type { Excerpt, ReportFacts } from "./facts.ts";
import { GREEN, INK, MUTED, type Picture, RUST, textWidth } from "./look.ts";
import { type Content, markup } from "./markup.ts";
import { colourOf } from "./phrases.ts";
import { fittedApart } from "./plot-text.ts";
import { axis, chart, VALUES } from "./plots.ts";

const WIDTH = 840;
const LEFT = 132;
const RIGHT = 24;

/** One of the charts that are stacked over the same rows. */
interface Strip {
  readonly name: string;
  readonly height: number;
  readonly options: Plot.PlotOptions;
}

/** The runs of one label among `codes`. */
function runsOf({ edges }: Excerpt, codes: readonly number[]): { from: number; to: number; code: number }[] {
  const starts = [...codes.keys()].filter((at) => !Object.is(codes[at], codes[at - 1]));
  return starts
    .map((at, run) => ({ from: edges[at], to: edges[starts[run + 1] ?? codes.length], code: codes[at] }))
    .filter(({ code }) => !Number.isNaN(code));
}

function labelNames({ labels }: Excerpt): string[] {
  return fittedApart(labels.map(String), 12, 160);
}

function labelStrip(name: string, codes: readonly number[], excerpt: Excerpt, facts: ReportFacts): Strip {
  const { edges, labels } = excerpt;
  const runs = runsOf(excerpt, codes);
  const pixels = (WIDTH - LEFT - RIGHT) / (edges[edges.length - 1] - edges[0]);
  const names = labelNames(excerpt);
  const text = ({ code }: { code: number }): string => names[code];
  const roomy = runs.filter((run) => textWidth(text(run), 11.5) < (run.to - run.from) * pixels);
  const marks = [
    Plot.barX(runs, {
      x1: "from",
      x2: "to",
      fill: ({ code }) => colourOf(labels[code], facts),
      fillOpacity: 0.55,
      title: text,
    }),
    Plot.text(roomy, { x: ({ from, to }) => (from + to) / 2, text, fill: INK }),
  ];
  return { name, height: 32, options: { marginTop: 2, marginBottom: 2, marks } };
}

function valueStrip({ edges, truths, answers }: Excerpt, target: string): Strip {
  const x = edges.slice(1);
  const marks = [
    Plot.lineY(truths, { x, stroke: INK, strokeWidth: 1.2 }),
    Plot.lineY(answers, { x, stroke: RUST, curve: "step-after" }),
  ];
  return { name: target, height: 150, options: { y: axis("", { ...VALUES, grid: true }), marks } };
}

function channelStrip({ edges }: Excerpt, { name, extremes }: Excerpt["channels"][number]): Strip {
  const band = Plot.areaY(extremes, {
    x: edges.slice(1),
    y1: "0",
    y2: "1",
    fill: GREEN,
    stroke: GREEN,
    strokeWidth: 0.8,
  });
  return { name, height: 68, options: { y: axis("", { ...VALUES, ticks: 2, grid: true }), marks: [band] } };
}

/** What each colour stands for, in lines that fit the picture, from `top` down. */
function legend(excerpt: Excerpt, facts: ReportFacts, top: number): { body: Content; bottom: number } {
  const { labels, truths, answers } = excerpt;
  const names = labelNames(excerpt);
  const entries =
    labels.length === 0
      ? [
          ["True", INK],
          ["Predicted", RUST],
        ]
      : [...new Set([...truths, ...answers])]
          .filter((code) => !Number.isNaN(code))
          .map((code) => [names[code], colourOf(labels[code], facts)]);
  let [x, y] = [LEFT, top];
  const body = entries.map(([text, colour]) => {
    const width = textWidth(text, 12) + 26;
    if (x + width > WIDTH) [x, y] = [LEFT, y + 18];
    x += width;
    return markup`<rect x="${x - width}" y="${y - 10}" width="11" height="11" fill="${colour}" fill-opacity="${labels.length > 0 ? 0.55 : 1}"/>
      <text x="${x - width + 15}" y="${y}" font-size="12">${text}</text>`;
  });
  return { body, bottom: y + 10 };
}

export function recordingPictures(facts: ReportFacts): Picture[] {
  const { excerpt, model } = facts;
  if (!excerpt) return [];
  const { edges, truths, answers, channels } = excerpt;
  const domain = [edges[0], edges[edges.length - 1]];
  const strips: Strip[] = [
    ...(model.task === "regression"
      ? [valueStrip(excerpt, model.target)]
      : [labelStrip("True", truths, excerpt, facts), labelStrip("Predicted", answers, excerpt, facts)]),
    ...channels.map((channel) => channelStrip(excerpt, channel)),
    {
      name: "",
      height: 40,
      options: { marginTop: 0, marginBottom: 38, x: axis("Row of the data", { domain, ticks: 6, tickSize: 4 }) },
    },
  ];
  const key = legend(excerpt, facts, 38);
  let top = key.bottom;
  const names = fittedApart(
    strips.map(({ name }) => name),
    12,
    LEFT - 48,
  );
  const charts = strips.map(({ height, options }, place) => {
    const frame = { width: WIDTH, height, marginLeft: LEFT, marginRight: RIGHT, marginTop: 8, marginBottom: 6 };
    const drawn = markup`<text y="${top + height / 2 + 4}" font-size="12" fill="${MUTED}">${names[place]}</text>
      ${chart(top, { ...frame, x: { domain, axis: null }, ...options })}`;
    top += height;
    return drawn;
  });
  const title = `Rows ${figureText(domain[0] + 1)} to ${figureText(domain[1])}, from one recording`;
  const heading = markup`<text y="15" font-size="14" font-weight="600">${title}</text>`;
  return [{ title, width: WIDTH, height: top, body: [heading, key.body, charts] }];
}
