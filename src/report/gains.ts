// The cumulative gains table of two labels.

import { rarerLabel } from "../metrics/classes.ts";
import { thresholdCurve } from "../metrics/curves.ts";
import type { Label } from "../model/model.ts";
import { unitOf } from "../review/windows.ts";
import { figureText, percentText } from "../text.ts";
import type { ReportFacts } from "./facts.ts";
import { bar, type Content, markup, named, table } from "./markup.ts";
import { byWeight } from "./weights.ts";

export interface Gains {
  readonly label: Label;
  /** The weight of the label's cases, and their share of all rows. */
  readonly cases: number;
  readonly rate: number;
  /** The share of those cases in the likeliest tenth of the rows, the likeliest two tenths, and so on. */
  readonly found: readonly number[];
}

/** For the positive label, or else the rarer. Rows that tie are taken in proportion, so their order plays no part. */
export function gainsOf({ outcomes }: ReportFacts): Gains | undefined {
  if (outcomes.classes !== 2) return undefined;
  const label = outcomes.positive ?? rarerLabel(outcomes);
  const points = thresholdCurve(outcomes, label);
  const { given: total, support: cases, falsePositiveRate } = points[points.length - 1];
  if (cases === 0 || falsePositiveRate === 0) return undefined;
  const found = Array.from({ length: 10 }, (_, tenth) => {
    const taken = total * ((tenth + 1) / 10);
    const place = points.findIndex(({ given }) => given >= taken);
    const [from, to] = [points[place - 1] ?? { given: 0, recall: 0 }, points[place]];
    return to.recall - ((to.recall - from.recall) * (to.given - taken)) / (to.given - from.given);
  });
  return { label: outcomes.labels[label], cases, rate: cases / total, found };
}

export function gainsSentence({ label, found }: Gains, facts: ReportFacts): Content {
  const { model } = facts;
  return markup`The tenth of these ${unitOf(model)}s where the model finds it likeliest that ${named(model.target)} is ${named(label)}
    holds <strong>${percentText(found[0])}</strong> of all such cases${byWeight(facts)}. A tenth picked at random would hold 10%.`;
}

export function gainsPart(facts: ReportFacts): Content {
  const gains = gainsOf(facts);
  if (!gains) return undefined;
  const unit = unitOf(facts.model);
  const rows = gains.found.map((found, tenth) => {
    const lift = (10 * found) / (tenth + 1);
    const cases = figureText(facts.data.weights ? found * gains.cases : Math.round(found * gains.cases));
    return [
      `${10 * (tenth + 1)}%`,
      bar(found, percentText(found)),
      cases,
      percentText(lift * gains.rate),
      `${lift.toFixed(1)}×`,
    ];
  });
  const head = [
    `Likeliest ${unit}s`,
    "Share of all cases",
    facts.data.weights ? "Weight" : "Cases",
    "Hit rate",
    "Lift",
  ];
  return markup`<div id="gains"><h3>Taking the likeliest first</h3><p>${gainsSentence(gains, facts)}</p>
    <div class="bars">${table(head, rows)}</div><p class="aside">The hit rate is the share of those ${unit}s that are cases, and
    the lift compares it with the ${percentText(gains.rate)} among all ${unit}s. Where the model ranks ${unit}s alike, their cases are shared out evenly.</p></div>`;
}
