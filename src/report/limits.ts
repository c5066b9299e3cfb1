// The page's section on the model's limits.

import { missingCodesRead } from "../model/features.ts";
import { UNSEEN } from "../model/model.ts";
import { isSum } from "../model/sums.ts";
import { linearLeaves } from "../model/tree.ts";
import { datePartOf } from "../review/conditions.ts";
import { trainingCounts } from "../review/node-counts.ts";
import { columnsRead } from "../review/sums.ts";
import { rangeOf } from "../review/trained-share.ts";
import { unitOf } from "../review/windows.ts";
import { counted, figureText, percentText } from "../text.ts";
import { columnAmount } from "./amounts.ts";
import type { ReportFacts } from "./facts.ts";
import { shortTable } from "./findings.ts";
import { type Content, listed, type Markup, markup, named } from "./markup.ts";
import { datesPhrase, inputNoun } from "./phrases.ts";

export const FEW_ROWS = 10;
const WEAK = 0.7;
const MOST_NAMED = 8;

function someOf(items: readonly Content[]): Content {
  const rest = items.length - MOST_NAMED;
  return listed(rest > 1 ? [...items.slice(0, MOST_NAMED), `${figureText(rest)} more`] : items);
}

function weakLabels({ evaluation, data }: ReportFacts): Content {
  if (evaluation.task === "regression") return undefined;
  const met = evaluation.classes.filter(({ support }) => support > 0).sort((a, b) => a.recall - b.recall);
  const weak = met.filter(({ recall }) => recall < WEAK);
  // Under weights, a label's support is no count of its cases.
  const cases = data.target.labels.map(() => 0);
  for (const label of data.target.values) cases[label]++;
  const rare = met.filter(({ label }) => cases[data.target.labels.indexOf(label)] < FEW_ROWS);
  const found = weak.map(
    ({ label, recall }) => markup`${recall > 0 ? percentText(recall) : "none"} of ${named(label)}`,
  );
  return markup`<dt>Weak labels</dt><dd>
    ${weak.length > 0 ? markup`The model finds ${someOf(found)}.` : `None: the model finds ${met[0].recall < 1 ? `at least ${percentText(met[0].recall)}` : "all"} of each label's cases.`}
    ${rare.length > 0 && markup`With fewer than ${FEW_ROWS} cases, little can be said of ${someOf(rare.map(({ label }) => named(label)))}.`}</dd>`;
}

function thinLeaves({ model, data, tree, tallies }: ReportFacts): Content {
  // An ensemble's leaves are thin by design, and no answer rests on one of them.
  if (model.ensemble) return undefined;
  const trained = trainingCounts(tree);
  const counts = trained?.[0].rows === undefined ? tallies : trained;
  const whose = counts === tallies ? `of these ${unitOf(model)}s` : `training ${unitOf(model)}s`;
  const leaves = [...tree.nodes.keys()].filter((node) => tree.nodes[node].kind === "leaf");
  const thin = leaves.filter((node) => (counts[node].rows ?? 0) < FEW_ROWS);
  const reached = thin.reduce((sum, node) => sum + (tallies[node].rows ?? 0), 0) / data.rows;
  const text =
    thin.length === 0
      ? `None: every rule rests on at least ${FEW_ROWS} ${whose}.`
      : `Rules that rest on fewer than ${FEW_ROWS} ${whose} may be accidents of the data. That is ${figureText(thin.length)} of
        the ${figureText(leaves.length)}, covering ${percentText(reached)} of the ${unitOf(model)}s.`;
  return markup`<dt>Thin rules</dt><dd>${text}</dd>`;
}

/** A feature's least and greatest value in training, or in the rows given if the model does not record them. */
export function knownRange({ model, data }: ReportFacts, feature: number): readonly [number, number] | null {
  return model.training ? model.training.ranges[feature] : rangeOf(data.columns[feature]);
}

function rangeRow(facts: ReportFacts, feature: number): Content[] {
  const { model, data } = facts;
  const column = data.columns[feature];
  const range = knownRange(facts, feature);
  const [least, greatest] = range ?? [-Infinity, Infinity];
  let outside = 0;
  let missing = 0;
  for (const value of column.values) {
    if (Number.isNaN(value)) missing++;
    else if (column.kind === "category" ? value === UNSEEN : value < least || value > greatest) outside++;
  }
  const part = datePartOf(model.features[feature]);
  const ends =
    range &&
    (part
      ? datesPhrase(part, ...range)
      : range.map((end) => columnAmount(figureText(end, 6), column.name, model)).join(" to "));
  const numbers = ends ?? "no value";
  const input = model.inputs.at(feature);
  // A category that a cut list leaves out cannot be told from a new one.
  const partial = input?.kind === "category" && input.partial;
  const categories = input?.kind === "category" && counted(input.categories.length, "category", "categories");
  const seen =
    input?.kind === "boolean" ? "true or false" : partial ? `${categories} named by rules` : categories || numbers;
  const cells = [named(column.name), seen, partial ? "not known" : figureText(outside)];
  return model.stream ? cells : [...cells, figureText(missing)];
}

function missingCodes({ model }: ReportFacts): Content {
  const codes = missingCodesRead(model);
  if (codes.length === 0) return undefined;
  return markup`<dt>Missing values</dt><dd>The model takes ${someOf(codes.map(named))} to mean that a value is missing.</dd>`;
}

export function limitsSection(facts: ReportFacts): Markup {
  const rows = columnsRead(facts.model).map((feature) => rangeRow(facts, feature));
  const { stream, training } = facts.model;
  const seen = training ? "Seen in training" : "Seen here";
  const head = stream ? ["Statistic", seen, "Windows outside"] : ["Column", seen, "Rows outside", "Rows missing"];
  const extrapolates = facts.model.features.some(isSum) || linearLeaves(facts.model).length > 0;
  const ranges = markup`<dt>Ranges</dt><dd>The model knows nothing beyond the values that it has seen. Past them it still predicts,
    ${extrapolates ? "by extending its sums and formulas" : "as it would at the nearest edge"}, and gives no warning.</dd>`;
  return markup`<dl>${weakLabels(facts)}${thinLeaves(facts)}${missingCodes(facts)}${rows.length > 0 && ranges}</dl>
    ${rows.length > 0 && markup`<div class="ranges">${shortTable(head, rows, inputNoun(facts.model))}</div>`}`;
}
