// Fits a linear leaf for the search: terms by forward selection on a sample, then their coefficients on more rows.

import type { Random } from "../../random.ts";
import { ForwardSelection } from "../terms/least-squares.ts";
import { type RowRange, rowCount } from "./buffers.ts";
import type { LeafStats, LinearFit } from "./nodes.ts";
import { drawFeatures } from "./sum-step.ts";
import type { TermRows } from "./term-rows.ts";
import type { SearchWorkspace } from "./workspace.ts";

/** A large leaf chooses its terms on this many rows. */
const SELECTION_ROWS = 192;

const ROWS_PER_TERM = 12;

/** A term must save this many rows' worth of its own leaf's squared error, since a noisy leaf gains more by chance. */
const CHANCE_ROWS = 6;

/** The most that a prediction may move, in deviations of the target, over a deviation of a column. */
const MAX_SLOPE = 32;

function startFit(
  workspace: SearchWorkspace,
  rows: TermRows,
  sample: RowRange,
  features: readonly number[],
): ForwardSelection {
  rows.loadTargets(sample);
  rows.loadDesign(sample, features);
  workspace.steps += (features.length + 2) * rowCount(sample) * (1 + 0.2 * rows.space.maxTerms) + 300;
  return new ForwardSelection(rowCount(sample), features.length);
}

/** The `constant` leaf with the terms that each save more loss than `price`. At most `maxRows` fit the coefficients. */
export function addLinearTerms(
  workspace: SearchWorkspace,
  rows: TermRows,
  constant: LeafStats,
  range: RowRange,
  price: number,
  maxRows: number,
  random: Random,
): LeafStats {
  const { maxTerms, deviation = 0 } = rows.space;
  const { stats } = constant;
  const most = Math.min(maxTerms, Math.floor(stats.rows / ROWS_PER_TERM));
  if (most === 0 || constant.loss <= price) return constant;
  const pays = (selection: ForwardSelection): number =>
    Math.max(price / stats.weight, (CHANCE_ROWS * selection.residual) / stats.rows);

  let features = drawFeatures(rows, [], random);
  const few = rowCount(range) <= 2 * SELECTION_ROWS || features.length <= maxTerms + 1;
  let selection = startFit(
    workspace,
    rows,
    workspace.sampleRows(range, few ? Math.min(maxRows, 4096) : SELECTION_ROWS, 0.5),
    features,
  );
  while (selection.chosen.length < most && selection.add(selection.bestColumn(), pays(selection)));
  if (!few && selection.chosen.length > 0) {
    const offered = features;
    features = selection.chosen.map((column) => offered[column]);
    selection = startFit(workspace, rows, workspace.sampleRows(range, maxRows, 0.5), features);
    while (selection.add(selection.bestColumn(), pays(selection)));
  }
  const { coefficients, intercept } = selection.solve();
  if (coefficients.length === 0 || coefficients.some((each) => 1024 * Math.abs(each) > MAX_SLOPE * deviation))
    return constant;

  const terms = coefficients.map((weight, at) => ({ feature: features[selection.chosen[at]], weight }));
  const { low, high } = rows.extentOfTargets(range);
  const linear: LinearFit = { terms, intercept, low, high };
  workspace.steps += rows.project(range, terms) + 2 * rowCount(range);
  const loss = rows.measureErrors(range, linear);
  return loss + price * terms.length < constant.loss ? { stats, loss, labelLosses: undefined, linear } : constant;
}
