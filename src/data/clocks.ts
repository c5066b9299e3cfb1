// Tells a clock from a measurement that the table is sorted by. A clock ticks: its steps are nearly equal. The gaps
// between sorted measurements vary as much as they measure.

/** Fewer ticks than this in a recording are no evidence. */
const MIN_TICKS = 20;

/** The share of the steps that are within half of the median step. Of the gaps in a sorted sample, about 35% are. */
const MIN_STEADY_SHARE = 0.7;

const MAX_SAMPLED_STEPS = 5000;

export interface Ticking {
  /** The rows at which the column starts again, as a clock does in each recording. */
  readonly restarts: readonly number[];
  /** The median step, if the steps are steady. */
  readonly step?: number;
  /** Whether all steps are the same but for rounding, as when a program sweeps a setting. */
  readonly exact: boolean;
}

function median(values: readonly number[]): number {
  return Float64Array.from(values).sort()[values.length >> 1];
}

function shareNear(values: readonly number[], centre: number, tolerance: number): number {
  return values.filter((value) => Math.abs(value - centre) <= tolerance * centre).length / values.length;
}

/** How a column rises, or undefined if it does not rise for long runs of rows. The scan stops once that is clear. */
export function tickingOf(values: Float64Array): Ticking | undefined {
  const restarts: number[] = [];
  const steps: number[] = [];
  const rowsPerTick: number[] = [];
  let ticks = 0;
  for (let row = 1, since = 0; row < values.length; row++) {
    const step = values[row] - values[row - 1];
    if (step === 0) {
      if (row - since > 1000) return undefined;
      continue;
    }
    if (step > 0) {
      if (ticks++ < MAX_SAMPLED_STEPS) {
        steps.push(step);
        rowsPerTick.push(row - since);
      }
    } else if (restarts.push(row) > 3 + ticks / MIN_TICKS) return undefined;
    since = row;
  }
  if (ticks + 1 < MIN_TICKS * (restarts.length + 1)) return undefined;
  const step = median(steps);
  // Several devices may share each tick, but sorted whole numbers repeat unevenly.
  const steady =
    shareNear(steps, step, 0.5) >= MIN_STEADY_SHARE && shareNear(rowsPerTick, median(rowsPerTick), 0) >= 0.9;
  return { restarts, ...(steady && { step }), exact: shareNear(steps, step, 0.01) === 1 };
}
