// What a forest can say of itself from the rows that each tree's bootstrap left out.

import { METRICS } from "../../metrics/metric.ts";
import { counted, metricTitle, scoreText } from "../../metrics/wording.ts";
import type { Training, Tree } from "../../model/model.ts";
import { seededRandom, shuffle } from "../../random.ts";
import { allRows, type RankedColumn } from "../columns.ts";
import type { Plan, Session } from "../plan.ts";
import { scoreAnswers, truthsOf } from "../scoring.ts";
import { countBallots, prunedLeaves } from "./forest-answers.ts";
import type { ForestGrowth, ForestTree } from "./forest-trees.ts";
import { reachedLeaves } from "./route.ts";

/** Columns are shuffled over about this many rows; and only so many are, those that gained most. */
const SHUFFLED_ROWS = 4000;
const SHUFFLED_COLUMNS = 24;

/** Trees as they were grown, the rows that they checked, and the size that was kept. */
export interface Bagged {
  readonly forest: ForestGrowth;
  readonly grown: readonly ForestTree[];
  readonly check: Int32Array;
  readonly count: number;
  /** If the trees were pruned. */
  readonly alpha?: number;
}

/** The places in their `check` of the rows that some tree answered. */
export function answeredPlaces(trees: readonly ForestTree[]): Int32Array {
  return allRows(trees[0].reached.length).filter((place) => trees.some(({ reached }) => reached[place] >= 0));
}

function stopsOf({ grown, alpha }: Bagged): Int32Array[] | undefined {
  return alpha === undefined ? undefined : grown.map((tree) => prunedLeaves(tree, alpha).stops);
}

function scoreOf({ data }: Session, { tuning }: Plan, bagged: Bagged, stops: Int32Array[] | undefined): number {
  const { forest, grown, check, count } = bagged;
  const places = answeredPlaces(grown);
  const [ballots] = countBallots(grown, stops, [count], data.classes, forest);
  const rows = places.map((place) => check[place]);
  return scoreAnswers(truthsOf(data, rows, { ...tuning, labelWeights: undefined }), ballots.answers(places), tuning);
}

export function outOfBagNotices(session: Session, plan: Plan, bagged: Bagged): string[] {
  const score = scoreOf(session, plan, bagged, stopsOf(bagged));
  if (Number.isNaN(score)) return [];
  const { metric } = plan.tuning;
  const rows = counted(answeredPlaces(bagged.grown).length, "row");
  const caveat = bagged.alpha === undefined ? "" : " Those rows chose its size, so that is a tuning score.";
  return [`Out of bag, the forest's ${metricTitle(metric)} is ${scoreText(metric, score)} on ${rows}.${caveat}`];
}

function strongestFeatures(trees: readonly Tree[]): number[] {
  const gains = new Map<number, number>();
  for (const { nodes } of trees) {
    for (const node of nodes) {
      if (node.kind === "leaf") continue;
      gains.set(node.test.feature, (gains.get(node.test.feature) ?? 0) + (node.statistics?.gain ?? 0));
    }
  }
  return [...gains].sort((a, b) => b[1] - a[1]).map(([feature]) => feature);
}

/** Permutation importance: what the out-of-bag score of the kept `trees` loses when one column is shuffled. */
export function shuffledLosses(
  session: Session,
  plan: Plan,
  bagged: Bagged,
  trees: readonly Tree[],
): Training["importances"] {
  const { data, frame } = session;
  const { check } = bagged;
  const stride = Math.ceil(check.length / SHUFFLED_ROWS);
  const kept = { ...bagged, grown: bagged.grown.slice(0, bagged.count) };
  const stops = stopsOf(kept);
  const picked = shuffle(allRows(check.length), seededRandom(plan.seed)).subarray(0, check.length / stride);
  const places = kept.grown.map(({ reached }) => picked.filter((place) => reached[place] >= 0));
  const scoreWith = (columns: readonly RankedColumn[]): number => {
    const grown = kept.grown.map((tree, at) => ({ ...tree, reached: reachedLeaves(tree, columns, check, places[at]) }));
    return scoreOf(session, plan, { ...kept, grown }, stops);
  };
  const { metric } = plan.tuning;
  const { sign } = METRICS[metric];
  const intact = scoreWith(data.columns);
  const columns = strongestFeatures(trees)
    .slice(0, SHUFFLED_COLUMNS)
    .map((feature) => {
      const column = data.columns[feature];
      const ranks = shuffle(column.ranks.slice(), seededRandom(plan.seed, feature));
      const loss = sign * (intact - scoreWith(data.columns.with(feature, { ...column, ranks })));
      return { column: frame.features[feature].name, loss: Number(loss.toPrecision(4)) + 0 };
    })
    .sort((a, b) => b.loss - a.loss);
  return columns.length > 0 && !Number.isNaN(intact) ? { metric, columns } : undefined;
}
