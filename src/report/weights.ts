// What weights and a moved threshold do to the page's figures, in words.

import type { Model } from "../model/model.ts";
import { unitOf } from "../review/windows.ts";
import { percentText } from "../text.ts";
import type { ReportFacts } from "./facts.ts";
import { type Content, listed, markup, named } from "./markup.ts";

/** What follows a share or an error that is measured on the rows given. */
export function byWeight({ data }: ReportFacts): string {
  return data.weights ? " by weight" : "";
}

/** The column that weighted the rows in training, and so in the held-out score. */
export function weightColumn({ training }: Model): string | undefined {
  return training?.settings.weight as string | undefined;
}

/** What training weighted its rows by, if anything. Only a notice records what a grid search chose. */
export function trainingWeights(model: Model): Content {
  const { settings, notices = [] } = model.training ?? {};
  const chosen = notices.some((notice) => /validation chose .*--class-weight (?!none)/.test(notice));
  const column = weightColumn(model);
  const sources = [
    ...(column === undefined ? [] : [named(column)]),
    ...(chosen || (settings?.classWeight ?? "none") !== "none" ? ["their label"] : []),
  ];
  return sources.length > 0 && listed(sources);
}

export function weightsEntry({ model, data }: ReportFacts): Content {
  const unit = unitOf(model);
  const trained = trainingWeights(model);
  if (!trained && !data.weights) return undefined;
  const effect =
    model.labels.length > 0 &&
    " The model's probabilities are weighted too, so they are not how often it is right, and a rule may give a prediction that is right less than half of the time.";
  const here = data.weights
    ? `On this page, scores, errors and the confusion matrix are by weight. Numbers of ${unit}s, and a rule's share of them, are plain counts.`
    : `In this page's tree, tables and pictures, every ${unit} counts once.`;
  return markup`${trained && markup`Training weighted the ${unit}s by ${trained}, so that some counted for more than others.${effect} `}${here}`;
}

export function thresholdEntry({ training }: Model): Content {
  const [moved] = Object.entries(training?.settings.threshold ?? {});
  if (!moved) return undefined;
  const [label, share] = moved;
  const level = typeof share === "number" ? percentText(share) : "a threshold that training chose (see the notes)";
  return markup`The model does not simply give the likeliest class. It predicts ${named(label)} when, and only when, the
    probability of that reaches ${level}. A low threshold finds more such cases at the price of more false alarms, so a rule
    may be right less than half of the time. A high one does the opposite.`;
}
