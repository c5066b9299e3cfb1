// `--min-score`: refuses a model whose score is worse than a limit.

import { EspalierError, LowScoreError } from "../../error.ts";
import { METRICS, type MetricName } from "../../metrics/metric.ts";
import { metricTitle, scoreText } from "../../metrics/wording.ts";
import type { HeldOutScore, Model, Training } from "../../model/model.ts";
import { describeRules } from "../../review/rules.ts";
import { counted } from "../../text.ts";

/** A mean over folds may fall short of a limit that it equals, by rounding alone. */
const TOLERANCE = 1e-12;

/** Refuses, before any training, a limit that no score can reach or that none can miss. */
export function checkLimit(limit: number, metric: MetricName): void {
  const higher = METRICS[metric].sign > 0;
  if (higher ? limit <= 1 && (limit >= 0 || metric === "r2") : limit >= 0) return;
  const range = higher ? (metric === "r2" ? "is at most 1" : "runs from 0 to 1") : "is at least 0";
  throw new EspalierError(`--min-score ${limit} is out of range: ${metricTitle(metric)} ${range}.`, {
    remedy: higher ? "Write 85% as 0.85. --metric names another metric." : "Give the largest error that may pass.",
  });
}

/** The score that `old` last recorded. It does not stand for a `model` with other rules, which the data has not vetted. */
export function lastScoreOf(old: Model, model: Model): HeldOutScore | undefined {
  const [before, after] = [old, model].map((each) =>
    describeRules(each)
      .map(({ text }) => text)
      .join("\n"),
  );
  return before === after ? (old.training?.score ?? old.training?.lastScore) : undefined;
}

/** Judges this run's score or, where a retrain has none, the last that was recorded. */
export function checkScore({ score, lastScore, notices }: Training, limit: number, metric: MetricName): void {
  const judged = score ?? lastScore;
  if (judged?.metric !== metric) {
    const recorded = judged ? ` The last recorded score is of ${metricTitle(judged.metric)}.` : "";
    const why = notices.find((notice) => notice.startsWith("There is no score"));
    throw new EspalierError(`--min-score has no ${metricTitle(metric)} to judge.${recorded}`, {
      remedy: why ?? "Give --test a file of rows that are new to the model.",
    });
  }
  const { sign } = METRICS[metric];
  if (sign * (judged.value - limit) >= -TOLERANCE * Math.abs(limit)) return;
  const rounded = scoreText(metric, judged.value);
  const value = rounded === scoreText(metric, limit) ? String(judged.value) : rounded;
  throw new LowScoreError(
    `the ${score ? "held-out" : "last recorded"} ${metricTitle(metric)} is ${value} on ${counted(judged.rows, "row")}, ${sign > 0 ? "below" : "above"} the limit of ${limit} that --min-score sets. The baseline is ${scoreText(metric, judged.guessing)}.`,
    judged,
  );
}
