// The inputs that a formula reads: the values to try in each, and the number halfway between two of them.

import { DAY, TIME_RANGE } from "../calendar.ts";
import type { Input } from "../model/model.ts";
import { type Domain, heldAs, type Readings, wholeSeconds } from "./readings.ts";

const FLOAT = { least: 2 ** -149, most: (2 - 2 ** -23) * 2 ** 127 };

/** Values that make a divisor zero, a root imaginary, or a step overflow or underflow. */
export const EXTREMES = [0, 1, -1, FLOAT.most, -FLOAT.most, FLOAT.least, Number.MAX_VALUE, Number.MIN_VALUE];

/** A shift by up to `most` of a unit changes one part of a date, and mostly keeps the others. */
const SHIFTS = [
  { unit: 1, most: 3600 },
  { unit: 3600, most: 23 },
  { unit: DAY, most: 6 },
  { unit: 7 * DAY, most: 52 },
  { unit: 364 * DAY, most: 8 },
];

/** Where a model does not record what it was trained on. The times are the years 2000 to 2030. */
const USUAL = { number: [-100, 100], timestamp: [946_684_800, 1_924_991_999] };

export interface Operand {
  /** The nearest value that the input's type holds. A float is its exact value here, and not yet a reading. */
  nearest(value: number): number;
  /** The reading that such a value stands for. */
  reading(value: number): number;
  /** A value like those of the training table. */
  usual(): number;
  /** A value to try in place of `value`, which may be near it, far from it or missing. */
  other(value: number): number;
  /** A value between two others, or one of them if there is none. */
  between(a: number, b: number): number;
}

/** Halves the number of floats between two, more or less, so that no search takes over a hundred steps. */
function floatBetween(a: number, b: number, { least, most }: typeof FLOAT): number {
  if (Math.sign(a) * Math.sign(b) < 0) return 0;
  const low = Math.max(least, Math.min(Math.abs(a), Math.abs(b)));
  const high = Math.min(most, Math.max(Math.abs(a), Math.abs(b)));
  return Math.sign(a + b) * (high > 4 * low ? Math.sqrt(low) * Math.sqrt(high) : low + (high - low) / 2);
}

/** `seen` is the input's range in the training table. */
export function operandOf(
  input: Input,
  given: Domain,
  { standing, missing }: Readings,
  seen: readonly number[] | null | undefined,
  random: () => number,
): Operand {
  const timed = input.kind === "timestamp";
  const domain = timed ? wholeSeconds(given) : given;
  const pick = <Item>(items: readonly Item[]): Item => items[Math.floor(random() * items.length)];
  const signed = (): number => 2 * random() - 1;
  const [low, high] = seen?.every(Number.isFinite) ? seen : USUAL[timed ? "timestamp" : "number"];
  const nearest = (value: number): number => {
    if (typeof domain === "string") return domain === "f32" ? Math.fround(value) : value;
    return Math.min(domain.most, Math.max(domain.least, Math.round(value) + 0));
  };
  const usual = (): number => nearest(low + random() * (high - low));
  const far = (): number =>
    timed ? TIME_RANGE[0] + random() * (TIME_RANGE[1] - TIME_RANGE[0]) : signed() * 2 ** (pick([20, 130]) * signed());
  const near = (value: number): number => {
    if (!timed) return value + signed() * (Math.abs(value) + high - low) * 2 ** (4 - 12 * random());
    const { unit, most } = pick(SHIFTS);
    return value + unit * Math.round(most * signed());
  };
  return {
    nearest,
    usual,
    reading: (value) => heldAs(value, domain, missing) ?? value,
    other(value) {
      const choice = random();
      if (choice < 0.1) return pick(standing);
      if (choice < 0.15) return nearest(pick(EXTREMES));
      if (choice < 0.35) return nearest(far());
      return choice < 0.5 || !Number.isFinite(value) ? usual() : nearest(near(value));
    },
    between(a, b) {
      if (typeof domain !== "string") return nearest(a / 2 + b / 2);
      return nearest(
        floatBetween(a, b, domain === "f32" ? FLOAT : { least: Number.MIN_VALUE, most: Number.MAX_VALUE }),
      );
    },
  };
}
