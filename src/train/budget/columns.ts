import { growPacked } from "../cart/builder.ts";
import { sharedInts } from "../columns/rank.ts";
import type { RankedColumn, TrainingData } from "../columns/training-data.ts";
import { growingWork, type Plan, type TrainingContext } from "../plan.ts";
import { candidateAlphas, FEWEST_TO_VALIDATE } from "../prune/learn.ts";
import { scorePruned } from "../prune/score-path.ts";
import { featureGains } from "../tree/packed.ts";
import { crossFolds, type Fold } from "../validation/folds.ts";
import { bestOf } from "../validation/scoring.ts";

/** Sets of columns are judged on about this many rows, counted over the folds. */
const JUDGED_ROWS = 6000;
/** So many of the weakest chosen columns may give way, each to one of so many of the strongest others. */
const PLACES = 4;
const RIVALS = 16;

interface ColumnsTask {
  readonly data: TrainingData;
  readonly rows: Int32Array;
  readonly folds: readonly Fold[];
  readonly plan: Plan;
}

/** A job. Importance alone would pick two copies of one sensor, so columns are then swapped while validation gains. */
export function chooseColumns(task: ColumnsTask): number[] {
  const { data, rows, folds, plan } = task;
  const { params: growth, tuning, maxColumns } = plan;
  const alphas = candidateAlphas(data, rows, { ...plan, prune: "cv" }).filter((_, at) => at % 3 === 0);
  const judged = new Map<string, number[]>();
  const judge = (chosen: readonly number[]): number[] => {
    const features = chosen.toSorted((a, b) => a - b);
    const known = judged.get(features.join());
    if (known) return known;
    const trials = folds.map(({ train: fit, validation: check }) =>
      scorePruned(growPacked(data, fit, growth, { features }), data, check, alphas, tuning),
    );
    const scores = alphas.map((_, at) => trials.map((byAlpha) => byAlpha[at].score));
    const best = scores[bestOf(scores, tuning)];
    judged.set(features.join(), best);
    return best;
  };
  const whole = growPacked(data, rows, { ...growth, maxDepth: Infinity, maxLeaves: Math.max(256, 4 * maxColumns) });
  const gains = featureGains([whole], data.columns.length);
  const ranked = [...gains.keys()].sort((a, b) => gains[b] - gains[a]).slice(0, maxColumns + RIVALS);
  const places = Math.min(PLACES, maxColumns);
  let chosen = ranked.slice(0, maxColumns);
  for (let turn = 0; turn < 2 * places; turn++) {
    const held = chosen;
    const swaps = ranked.flatMap((rival) =>
      held.includes(rival) ? [] : [held.with(maxColumns - 1 - (turn % places), rival)],
    );
    const sets = [held, ...swaps];
    chosen = sets[bestOf(sets.map(judge), tuning)];
  }
  return chosen.sort((a, b) => a - b);
}

/** The `plan.maxColumns` columns from which a tree predicts best, as ascending indices. */
export async function bestColumns(session: TrainingContext, rows: Int32Array, plan: Plan): Promise<number[]> {
  const { data, splitting, pool: crew } = session;
  if (data.columns.length <= plan.maxColumns) return [...data.columns.keys()];
  const stride = Math.ceil(rows.length / JUDGED_ROWS);
  const thinned = ({ train: fit, validation: check }: Fold): Fold => ({
    train: fit.filter((_, at) => at % stride === 0),
    validation: check,
  });
  const crossed = rows.length < FEWEST_TO_VALIDATE ? [] : crossFolds(data, rows, splitting, plan.folds, plan.seed);
  const folds =
    crossed.length > 0
      ? crossed.slice(0, Math.ceil(JUDGED_ROWS / rows.length)).map(thinned)
      : [{ train: rows, validation: rows }];
  const work = growingWork(data, rows, plan.params) + PLACES * RIVALS * JUDGED_ROWS * plan.maxColumns;
  return crew.run("chooseColumns", { data, rows, folds, plan }, work);
}

/** The session with every column but `features` made constant, so that no way of learning reads it. */
export function withColumns(session: TrainingContext, features: readonly number[]): TrainingContext {
  const { data } = session;
  const kept = new Set(features);
  const constant: RankedColumn = { kind: "number", ranks: sharedInts(data.rows), levels: new Float64Array(1), gaps: 0 };
  const columns = data.columns.map((column, feature) => (kept.has(feature) ? column : constant));
  return { ...session, data: { ...data, columns } };
}
