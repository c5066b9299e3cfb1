// Detects a table in time order. Neighbouring rows of a time series are near copies, so a random split would test a
// tree on rows that it has all but seen.

import { seededRandom } from "../../random.ts";
import type { RankedColumn, TrainingData } from "../columns/training-data.ts";

const MIN_ROWS = 100;
const SAMPLED_PAIRS = 2000;

/** The first few columns with few values are each tried as naming the device, on a smaller sample. */
const MAX_DEVICES = 64;
const DEVICE_COLUMNS = 4;
const PAIRS_PER_DEVICE_COLUMN = 300;

/** Neighbours are alike if they differ by less than this fraction of what distant rows differ by. */
const MAX_NEIGHBOUR_RATIO = 0.3;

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

interface RowPair {
  readonly row: number;
  /** The next row of the same device, which has the same class. */
  readonly next: number;
  /** Any row of the same device and class. */
  readonly distant: number;
}

/** With no `device` column, all rows are of one device. */
function drawRowPairs({ rows, targets, classes }: TrainingData, count: number, device?: RankedColumn): RowPair[] {
  const random = seededRandom(rows);
  const drawn = Array.from({ length: count }, () => Math.floor(random() * (rows - 1)));
  const keyAt = (row: number): number => (classes > 0 ? targets[row] : 0) + (device?.ranks[row] ?? 0) * (classes + 1);
  const lastDrawn = new Map<number, number>();
  return drawn.flatMap((row) => {
    let next = row + 1;
    while (device && next < Math.min(rows - 1, row + 4 * MAX_DEVICES) && device.ranks[next] !== device.ranks[row])
      next++;
    const distant = lastDrawn.get(keyAt(row));
    lastDrawn.set(keyAt(row), row);
    return distant === undefined || keyAt(next) !== keyAt(row) ? [] : { row, next, distant };
  });
}

/** How much neighbours differ, as a fraction of how much distant rows do; and whether most steps go one way. */
function compareNeighbours(
  values: ArrayLike<number>,
  ordered: boolean,
  rowPairs: readonly RowPair[],
): { ratio: number; monotonic: boolean } {
  let near = 0;
  let far = 0;
  let rises = 0;
  let falls = 0;
  for (const { row, next, distant } of rowPairs) {
    const neighbourStep = values[next] - values[row];
    const distantStep = values[distant] - values[row];
    near += Math.abs(ordered ? neighbourStep : Math.sign(neighbourStep));
    far += Math.abs(ordered ? distantStep : Math.sign(distantStep));
    rises += Number(neighbourStep > 0);
    falls += Number(neighbourStep < 0);
  }
  return { ratio: near / far, monotonic: 2 * Math.min(rises, falls) <= Math.max(rises, falls) };
}

function targetPersists({ rows, targets, classes }: TrainingData): boolean {
  const random = seededRandom(rows, 1);
  const draw = (): number => Math.floor(random() * (rows - 1));
  const rowPairs = Array.from({ length: SAMPLED_PAIRS }, draw).map((row) => ({ row, next: row + 1, distant: draw() }));
  return compareNeighbours(targets, classes === 0, rowPairs).ratio < MAX_NEIGHBOUR_RATIO;
}

function isSorted({ kind, ranks, distinctValues }: RankedColumn): boolean {
  if (kind === "category" || distinctValues.length < 2) return false;
  const direction = Math.sign(ranks[ranks.length - 1] - ranks[0]);
  return direction !== 0 && ranks.every((rank, row) => row === 0 || (rank - ranks[row - 1]) * direction >= 0);
}

/** The ratio of each column that varies both ways. */
function neighbourRatios({ columns }: TrainingData, rowPairs: readonly RowPair[]): number[] {
  return columns
    .map(({ kind, ranks }) => compareNeighbours(ranks, kind === "number", rowPairs))
    .flatMap(({ ratio, monotonic }) => (monotonic || !Number.isFinite(ratio) ? [] : ratio));
}

function areAlike(ratios: readonly number[]): boolean {
  return ratios.reduce((sum, ratio) => sum + ratio, 0) / ratios.length < MAX_NEIGHBOUR_RATIO;
}

/** Whether the rows are several devices' logs, interleaved. */
function interleavesLogs(data: TrainingData): boolean {
  return data.columns
    .filter(({ distinctValues: { length } }) => length > 1 && length <= MAX_DEVICES)
    .slice(0, DEVICE_COLUMNS)
    .map((device) => drawRowPairs(data, PAIRS_PER_DEVICE_COLUMN, device))
    .some((rowPairs) => rowPairs.length >= MIN_ROWS && areAlike(neighbourRatios(data, rowPairs)));
}

/**
 * Whether the rows are in time order. A sensor's values wander up and down, so a monotonic column is no evidence: such
 * a column is a sort key, or a loop counter of the program that made the table.
 */
export function looksLikeLog(data: TrainingData): boolean {
  if (data.rows < MIN_ROWS) return false;
  const sorted = sortedByTarget(data);
  if (sorted && data.classes === 0) return false;
  const ratios = neighbourRatios(data, drawRowPairs(data, SAMPLED_PAIRS));
  if (ratios.length === 0) return false;
  if (areAlike(ratios) || interleavesLogs(data)) return true;
  // Among noisy sensors, one slow sensor is enough to tell the time, and so to look up a target that seldom changes.
  return (
    !sorted &&
    ratios.some((ratio) => ratio < MAX_NEIGHBOUR_RATIO / 2) &&
    targetPersists(data) &&
    !data.columns.some(isSorted)
  );
}
