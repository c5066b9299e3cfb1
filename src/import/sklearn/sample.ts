// Checks a converted model against the answers that its library gave when it was exported.

import { EspalierError } from "../../error.ts";
import { predictRow, predictWithProbabilities } from "../../model/evaluate.ts";
import { missingNumbers } from "../../model/features.ts";
import type { Model } from "../../model/model.ts";
import { checkLengths } from "../source.ts";
import { type Export, librariesOf, type Sample } from "./saved.ts";

function encoded(model: Model, cells: Sample["rows"][number]): number[] {
  checkLengths(model.inputs.length, { "a row of the sample": cells });
  return cells.map((cell, at) => {
    const feature = model.features[at];
    if (cell === null) return Number.NaN;
    if (feature.kind === "number")
      return missingNumbers(model.inputs[at]).includes(Number(cell)) ? Number.NaN : Number(cell);
    return feature.categories.indexOf(feature.boolean ? String(cell).toLowerCase() : String(cell));
  });
}

/** Throws unless `model` gives the sample's answers. The error shows none of its cells. */
export function checkSample(model: Model, saved: Export, sample: Sample, probabilities: boolean): void {
  const { labels } = saved;
  checkLengths(sample.rows.length, { scores: sample.scores, ...(labels && { labels: sample.labels ?? [] }) });
  // A link's last digits, and the order in which threads add, are the library's own.
  const precision = model.ensemble?.arithmetic === "f32" ? 2e-6 : 1e-12;
  const tolerance =
    precision * sample.scores.reduce((most, [score]) => Math.max(most, Math.abs(score)), labels ? 1 : 0);
  const close = (ours: number, theirs: number): boolean => Math.abs(ours - theirs) <= tolerance;
  const agrees = (cells: Sample["rows"][number], at: number): boolean => {
    const [row, scores] = [encoded(model, cells), sample.scores[at]];
    if (!labels) return close(predictRow(model, row), scores[0]);
    const ours = predictWithProbabilities(model, row);
    const theirs = labels.indexOf(sample.labels?.[at] ?? "");
    if (!probabilities) return ours.value === theirs;
    const tied = close(scores[ours.value], scores[theirs]);
    return (ours.value === theirs || tied) && ours.probabilities.every((each, label) => close(each, scores[label]));
  };
  const differing = sample.rows.filter((cells, at) => !agrees(cells, at)).length;
  if (differing === 0) return;
  const versions = librariesOf(saved).map((each) => each.join(" "));
  throw new EspalierError(
    `the converted model does not give the library's own prediction for ${differing} of the ${sample.rows.length} rows in the export.`,
    {
      remedy: `Export it again with this release's export_sklearn.py, from rows whose missing values are NaN. If it still differs, espalier does not follow this model in ${versions.join(" and ")}.`,
    },
  );
}
