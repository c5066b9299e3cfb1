// The text that `train` prints: the held-out score, the model's size, and the sizes that validation compared.

import { metricMeanings, metricTitle, scoreLine, scoreText } from "../metrics/wording.ts";
import { featureText } from "../review/conditions.ts";
import { counted, figureText, MOST_LISTED, nameList, nameText, percentText, plural } from "../text.ts";
import { ruleListText, type Summary } from "../workflow/train/summary.ts";
import { textTable } from "./table.ts";

const SIZES_SHOWN = 6;

function taskLine(
  { task, target, labels, rows = 0, features, computed = [], window }: Summary,
  taskGiven: boolean,
): string {
  const kind = task === "regression" ? task : `classification, ${counted(labels.length, "class", "classes")}`;
  const numeric = labels.every((label) => Number.isFinite(Number(label)));
  const other = task === "regression" ? "classification" : "regression";
  const hint = numeric && !taskGiven ? `; --task ${other} overrides` : "";
  const source = window
    ? `${counted(rows, "window")} of ${counted(window, "sample")}`
    : `${counted(rows, "row")} of ${counted(features.length - computed.length, "column")}${computed.length > 0 ? ` and ${counted(computed.length, "computed feature")}` : ""}`;
  return `Predicting ${nameText(target)} (${kind}${hint}) from ${source}.`;
}

function rarerRows({ rarer }: NonNullable<Summary["score"]>): string[][] {
  if (!rarer) return [];
  const { label, rows, found, falsePositives } = rarer;
  if (rows === 0) return [["recall", `not measured: no held-out row is ${nameText(label)}`]];
  const share = `${figureText(found)} of ${counted(rows, "held-out row")} of class ${nameText(label)} (${percentText(found / rows)})`;
  return [["recall", `${share}, with ${counted(falsePositives, "false positive")}`]];
}

function scoreRows({ score, lastScore, task }: Summary): string[][] {
  if (!score) return [["score", lastScore ? `not measured; ${scoreLine({ lastScore })}` : "not measured"]];
  const text = (value: number): string => scoreText(score.metric, value);
  const held = { random: "", blocks: ", in blocks", latest: ", the most recent", groups: ", by group" }[score.split];
  const source = {
    holdout: `on ${counted(score.rows, "held-out row")}${held}`,
    "cross-validation": `± ${text(score.spread ?? 0)} over cross-validation folds${held}`,
    file: `on the ${counted(score.rows, "row")} of the test table`,
  }[score.method];
  return [
    [
      metricTitle(score.metric) + (score.positive === undefined ? "" : ` of ${nameText(score.positive)}`),
      `${text(score.value)} ${source}`,
    ],
    ...(score.greedy === undefined ? [] : [["greedy tree", `${text(score.greedy)} in the same budget`]]),
    [
      "baseline",
      `${text(score.guessing)} by always predicting the ${task === "regression" ? "mean" : "most frequent class"}`,
    ],
    ...rarerRows(score),
  ];
}

function sizeRows({
  trees,
  leaves,
  sums,
  linearLeaves,
  comparisons,
  reads,
  stateBytes,
  latency = 0,
  hop,
}: Summary): string[][] {
  const size = counted(leaves, "leaf", "leaves") + (trees > 1 ? ` in ${counted(trees, "tree")}` : "");
  return [
    [
      "size",
      size +
        (linearLeaves ? ` (${figureText(linearLeaves)} linear)` : "") +
        (sums ? `, with tests of ${counted(sums, "sum")}` : ""),
    ],
    ["comparisons", `at most ${figureText(comparisons.worst)}, and ${figureText(comparisons.mean, 3)} on average`],
    ["reads", reads.length > 0 ? nameList(reads, featureText) : "no column"],
    ...(stateBytes
      ? [
          ["state", counted(stateBytes, "byte")],
          [
            "predicts",
            `every ${counted(hop ?? 0, "sample")}, and up to ${counted(latency, "sample")} late after a change`,
          ],
        ]
      : []),
  ];
}

/** The chosen size, and others spread evenly from the smallest to the largest. */
function tradeOff({ metric, points }: NonNullable<Summary["sizes"]>): string {
  const chosen = points.findIndex((point) => point.chosen);
  const spread = (from: number, to: number, count: number): number[] =>
    Array.from({ length: count + 1 }, (_, step) => Math.round(from + ((to - from) * step) / count));
  const shown = new Set([...spread(0, chosen, SIZES_SHOWN / 2), ...spread(chosen, points.length - 1, SIZES_SHOWN / 2)]);
  const rows = points
    .filter((_, at) => shown.has(at))
    .map((point) => [figureText(point.leaves), scoreText(metric, point.score), point.chosen ? "<- chosen" : ""]);
  return textTable(["leaves", `${metricTitle(metric)} while tuning`, ""], rows, 0);
}

function importanceTable({ metric, columns }: NonNullable<Summary["importances"]>): string {
  const rows = columns.slice(0, MOST_LISTED).map(({ column, loss }) => [featureText(column), figureText(loss, 2)]);
  return textTable(["column", `${metricTitle(metric)} lost when shuffled, out of bag`], rows);
}

function pathTable(path: NonNullable<Summary["path"]>, metric?: string): string {
  const rows = path.map(({ alpha, leaves, impurity, score }) => [
    figureText(alpha, 6),
    figureText(leaves),
    figureText(impurity, 6),
    ...(metric ? [score === undefined ? "" : scoreText(metric, score)] : []),
  ]);
  return textTable(["alpha", "leaves", "impurity", ...(metric ? [`held-out ${metricTitle(metric)}`] : [])], rows, 0);
}

export function describeSummary(summary: Summary, taskGiven: boolean): string {
  const { score, sizes, path, importances } = summary;
  const meanings = metricMeanings([...new Set([score, sizes].flatMap((each) => each?.metric ?? []))]);
  const tables = [
    textTable([], [...scoreRows(summary), ...sizeRows(summary)], 2),
    ...(summary.rules
      ? [`Rules, tried in order before the ${plural(summary.trees, "tree")}:\n${ruleListText(summary.rules)}`]
      : []),
    ...(sizes && sizes.points.length > 1 ? [tradeOff(sizes)] : []),
    ...(importances ? [importanceTable(importances)] : []),
    ...(path ? [pathTable(path, summary.pathMetric)] : []),
    ...(meanings.length > 0 ? [meanings.join("\n")] : []),
  ];
  return [taskLine(summary, taskGiven), ...tables.map((table) => table.replace(/^/gm, "  "))].join("\n\n");
}
