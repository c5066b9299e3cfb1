// Tells a clock from a measurement that the table is sorted by. A clock ticks: its steps are nearly equal. The gaps
// between sorted measurements vary as much as they measure.

/** Fewer ticks than this in a recording are no evidence. */
const MIN_TICKS = 20;

/** The share of the steps that are within half of the median step. Of the gaps in a sorted sample, about 35% are. */
const MIN_STEADY_SHARE = 0.7;

/** The share of a clock's range that the middle 80% of its rows span. For a normal sample it is about 45%. */
const MIN_MIDDLE_SPAN = 0.6;

const MAX_SAMPLED_STEPS = 5000;

export interface Ticking {
  /** The rows at which the column starts again, as a clock does in each recording. */
  readonly restarts: readonly number[];
  /** How many times it moves on. */
  readonly ticks: number;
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

/**
 * How a column moves in `direction`, or undefined if it does not for long runs of rows. Missing cells are passed over.
 * The scan stops once the answer is clear.
 */
export function tickingOf(values: Float64Array, direction: 1 | -1): Ticking | undefined {
  const restarts: number[] = [];
  const steps: number[] = [];
  const rowsPerTick: number[] = [];
  let ticks = 0;
  let missing = 0;
  for (let row = 0, last = NaN, since = 0; row < values.length; row++) {
    if (Number.isNaN(values[row])) {
      if (2 * ++missing > values.length) return undefined;
      continue;
    }
    const step = direction * (values[row] - last);
    last = values[row];
    since++;
    if (step === 0) {
      if (since > 1000) return undefined;
      continue;
    }
    if (step > 0 && ticks++ < MAX_SAMPLED_STEPS) {
      steps.push(step);
      rowsPerTick.push(since);
    }
    if (step < 0 && restarts.push(row) > 3 + ticks / MIN_TICKS) return undefined;
    since = 0;
  }
  if (ticks + 1 < MIN_TICKS * (restarts.length + 1)) return undefined;
  const step = median(steps);
  // Several devices may share each tick, but sorted whole numbers repeat unevenly.
  const steady =
    shareNear(steps, step, 0.5) >= MIN_STEADY_SHARE && shareNear(rowsPerTick, median(rowsPerTick), 0) >= 0.9;
  return { restarts, ticks, ...(steady && { step }), exact: shareNear(steps, step, 0.01) === 1 };
}

/** Whether sorted values crowd in a part of their range, as measurements do and the times of events do not. */
export function hasTails(sorted: Float64Array): boolean {
  const present = sorted.filter((value) => !Number.isNaN(value));
  const at = (share: number): number => present[Math.round(share * (present.length - 1))];
  return (at(0.9) - at(0.1)) / (at(1) - at(0)) < MIN_MIDDLE_SPAN;
}
