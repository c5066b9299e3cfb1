// A sensor log's neighbouring rows are near copies, so a random split tests a tree on rows that it has all but seen.

import { seededRandom } from "../../random.ts";
import type { RankedColumn, TrainingData } from "../columns/training-data.ts";

const FEWEST_ROWS = 100;
const PAIRS = 2000;

/** Neighbours that differ by less than this share of what distant rows do are far more alike. */
const ALIKE = 0.3;

/** Whether each class is one run of rows, or the values only rise or only fall. */
export function sortedByTarget({ rows, targets, classes }: TrainingData): boolean {
  let rises = 0;
  let falls = 0;
  for (let row = 1; row < rows; row++) {
    rises += Number(targets[row] > targets[row - 1]);
    falls += Number(targets[row] < targets[row - 1]);
  }
  return classes > 0 ? rises + falls < classes : rises === 0 || falls === 0;
}

interface Pairing {
  readonly row: number;
  /** Any row of the same class. The neighbour is `row + 1`, which has that class too. */
  readonly distant: number;
}

function drawPairings({ rows, targets, classes }: TrainingData): Pairing[] {
  const random = seededRandom(rows);
  const drawn = Array.from({ length: PAIRS }, () => Math.floor(random() * (rows - 1)));
  const classOf = (row: number): number => (classes > 0 ? targets[row] : 0);
  const lastDrawn = new Map<number, number>();
  return drawn.flatMap((row) => {
    const distant = lastDrawn.get(classOf(row));
    lastDrawn.set(classOf(row), row);
    return distant === undefined || classOf(row + 1) !== classOf(row) ? [] : { row, distant };
  });
}

/** How much neighbours differ, as a share of how much distant rows do; and whether the column counts one way. */
function likeness(
  values: ArrayLike<number>,
  ordered: boolean,
  pairings: readonly Pairing[],
): { ratio: number; counts: boolean } {
  let near = 0;
  let far = 0;
  let rises = 0;
  let falls = 0;
  for (const { row, distant } of pairings) {
    const step = values[row + 1] - values[row];
    const leap = values[distant] - values[row];
    near += Math.abs(ordered ? step : Math.sign(step));
    far += Math.abs(ordered ? leap : Math.sign(leap));
    rises += Number(step > 0);
    falls += Number(step < 0);
  }
  return { ratio: near / far, counts: 2 * Math.min(rises, falls) <= Math.max(rises, falls) };
}

function targetPersists({ rows, targets, classes }: TrainingData): boolean {
  const random = seededRandom(rows, 1);
  const draw = (): number => Math.floor(random() * (rows - 1));
  const pairings = Array.from({ length: PAIRS }, () => ({ row: draw(), distant: draw() }));
  return likeness(targets, classes === 0, pairings).ratio < ALIKE;
}

function isSorted({ kind, ranks, levels }: RankedColumn): boolean {
  if (kind === "category" || levels.length < 2) return false;
  const direction = Math.sign(ranks[ranks.length - 1] - ranks[0]);
  return direction !== 0 && ranks.every((rank, row) => row === 0 || (rank - ranks[row - 1]) * direction >= 0);
}

/**
 * Whether the rows are in time order. A reading wanders up and down, so a column that counts one way is no evidence:
 * it is a sort key, or a loop of the program that made the table.
 */
export function looksLikeLog(data: TrainingData): boolean {
  if (data.rows < FEWEST_ROWS) return false;
  const sorted = sortedByTarget(data);
  if (sorted && data.classes === 0) return false;
  const pairings = drawPairings(data);
  const ratios = data.columns
    .map(({ kind, ranks }) => likeness(ranks, kind === "number", pairings))
    .flatMap(({ ratio, counts }) => (counts || !Number.isFinite(ratio) ? [] : ratio));
  if (ratios.length === 0) return false;
  if (ratios.reduce((sum, ratio) => sum + ratio) / ratios.length < ALIKE) return true;
  // Among noisy sensors, one slow one is enough to tell the time by, and so to look up a target that seldom changes.
  return !sorted && ratios.some((ratio) => ratio < ALIKE / 2) && targetPersists(data) && !data.columns.some(isSorted);
}
