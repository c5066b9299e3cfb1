// What a forest can say of itself from the rows that each tree's bootstrap left out.

import { METRICS } from "../../metrics/metric.ts";
import { gather } from "../../metrics/outcomes.ts";
import { metricTitle, scoreText } from "../../metrics/wording.ts";
import { descend } from "../../model/flat.ts";
import type { Training } from "../../model/model.ts";
import { seededRandom, shuffle } from "../../random.ts";
import { counted } from "../../text.ts";
import { fillReadings, readingsOf } from "../columns/training-data.ts";
import type { Plan, TrainingContext } from "../plan.ts";
import { featureGains } from "../tree/packed.ts";
import { judgeOf } from "../validation/choose-size.ts";
import type { ForestGrowth, ForestTree } from "./bagging.ts";
import { answeredPlaces, type Ballot, ballotOf, Poll, standIns } from "./oob-predictions.ts";

/** Columns are shuffled over this many rows; and only so many are, those that gained most. */
const SHUFFLED_ROWS = 4000;
const SHUFFLED_COLUMNS = 24;

/** Trees as they were grown, the rows that they checked (in no order), and the size that was kept. */
export interface Bagged {
  readonly forest: ForestGrowth;
  readonly grown: readonly ForestTree[];
  readonly check: Int32Array;
  readonly count: number;
  /** If the trees were pruned. */
  readonly alpha?: number;
}

/** Scores ballots on those of the checked rows that are at `places`. */
function scorerOf(
  { data }: TrainingContext,
  { tuning }: Plan,
  { forest, check, count }: Bagged,
  places: Int32Array,
): (ballots: readonly Ballot[]) => number {
  const poll = new Poll(gather(data.targets, check), data.classes, forest, METRICS[tuning.metric].needsProbabilities);
  const judge = judgeOf(data, data, check, places, { ...tuning, labelWeights: undefined });
  return (ballots) => judge(poll.answers(ballots, [count])[0]).score;
}

export function outOfBagNotices(session: TrainingContext, plan: Plan, bagged: Bagged): string[] {
  const { grown, check, alpha } = bagged;
  const places = answeredPlaces(grown, check.length);
  const score = scorerOf(session, plan, bagged, places)(grown.map((tree) => ballotOf(tree, alpha)));
  if (Number.isNaN(score)) return [];
  const { metric } = plan.tuning;
  const rows = counted(places.length, "row");
  const caveat = alpha === undefined ? "" : " Those rows chose its size, so that is a tuning score.";
  return [`Out of bag, the forest's ${metricTitle(metric)} is ${scoreText(metric, score)} on ${rows}.${caveat}`];
}

/** Permutation importance: what the out-of-bag score of the kept trees loses when a column that they `read` is shuffled. */
export function shuffledLosses(
  session: TrainingContext,
  plan: Plan,
  bagged: Bagged,
  read: readonly number[],
): Training["importances"] {
  const { data, schema: frame } = session;
  const { count, alpha = -1 } = bagged;
  const check = bagged.check.subarray(0, SHUFFLED_ROWS);
  const kept = bagged.grown.slice(0, count);
  const voters = kept.map((each) => ({
    tree: each.tree,
    places: each.places.filter((place) => place < check.length),
    leaves: standIns(each, alpha),
  }));
  const scoreOf = scorerOf(session, plan, { ...bagged, check }, answeredPlaces(voters, check.length));
  const readings = readingsOf(data, check, read);
  const score = (): number =>
    scoreOf(
      voters.map(({ tree, places, leaves }) => {
        const stops = new Int32Array(places.length);
        descend(tree, readings, places, stops);
        for (let at = 0; at < stops.length; at++) stops[at] = leaves[stops[at]];
        return { tree, places, stops };
      }),
    );
  const { metric } = plan.tuning;
  const intact = score();
  const gains = featureGains(
    kept.map(({ tree }) => tree),
    data.columns.length,
  );
  const columns = read
    .toSorted((a, b) => gains[b] - gains[a])
    .slice(0, SHUFFLED_COLUMNS)
    .map((feature) => {
      fillReadings(readings, feature, data.columns[feature], shuffle(check.slice(), seededRandom(plan.seed, feature)));
      const loss = METRICS[metric].sign * (intact - score());
      fillReadings(readings, feature, data.columns[feature], check);
      return { column: frame.features[feature].name, loss: Number(loss.toPrecision(4)) + 0 };
    })
    .sort((a, b) => b.loss - a.loss);
  return columns.length > 0 && !Number.isNaN(intact) ? { metric, columns } : undefined;
}
