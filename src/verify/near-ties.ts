// A change in one tree of an ensemble shows in a label only where the other trees nearly tie. Hill climbing with
// random restarts finds such rows.

import { predictionFromTotals, totalsOf } from "../model/evaluate.ts";
import type { Ensemble, Model, Row } from "../model/model.ts";

/** The steps without a gain after which a climb starts again, besides as many for each input. */
const PATIENCE = 10;

export interface Search {
  readonly model: Model;
  readonly ensemble: Ensemble;
  /** The inputs that are worth changing. */
  readonly inputs: readonly number[];
  readonly random: () => number;
  /** Whether a mix of two rows that were drawn is still in their region, which a formula over both may not be. */
  allows?(probe: Row): boolean;
  featuresOf(probe: readonly number[]): Row;
}

/** How far the totals are from a tie that `change` could decide, or -1 if it does change the label. */
function distance({ model, ensemble }: Search, totals: readonly number[], change?: readonly number[]): number {
  const winner = predictionFromTotals(model, ensemble, totals);
  const changed = change && totals.map((total, at) => total + change[at]);
  if (changed && predictionFromTotals(model, ensemble, changed) !== winner) return -1;
  const { threshold } = ensemble;
  let least = threshold ? Math.abs(totals[totals.length > 1 ? threshold.label : 0] - threshold.above) : Infinity;
  for (let rival = 0; rival < totals.length && totals.length > 1; rival++) {
    if (rival === winner || (change && change[rival] === change[winner])) continue;
    least = Math.min(least, Math.abs(totals[winner] - totals[rival]));
  }
  return least;
}

/** The best row of each climb, for `steps` in all, or until `change` changes a label. `draw` makes a row at random. */
export function* nearTies(
  search: Search,
  draw: () => number[] | undefined,
  steps: number,
  change?: readonly number[],
): Generator<number[]> {
  const { model, ensemble, inputs, random, featuresOf } = search;
  const measure = (probe: number[]): number =>
    distance(search, totalsOf(model.trees, ensemble, featuresOf(probe)), change);
  for (let left = steps; left > 0; left--) {
    let best = draw();
    if (!best) return;
    let least = measure(best);
    for (let idle = 0; idle < PATIENCE * (inputs.length + 1) && least >= 0 && left > 0; idle++, left--) {
      const input = inputs[Math.floor(random() * inputs.length)];
      const next: number[] = best.with(input, (draw() ?? best)[input]);
      const measured = search.allows?.(next) === false ? Number.NaN : measure(next);
      if (measured < least) idle = 0;
      if (measured <= least) [best, least] = [next, measured];
    }
    yield best;
    if (least < 0) return;
  }
}
