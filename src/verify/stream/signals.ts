// Seeded test signals for one input of a stream, at the sizes that the model's statistics had in training.

import { missingNumbers } from "../../model/features.ts";
import { type StreamModel, sampleInputsFor } from "../../model/stream/read.ts";
import { channelOf, SHORT, STATISTICS } from "../../model/stream/statistics.ts";
import { allTests } from "../../model/tree.ts";
import type { Random } from "../../random.ts";
import { type Domain, heldAs, readingsOf } from "../readings.ts";

/** Each gives a value from -1 to 1, after so many `cycles`. */
const WAVES: readonly ((cycles: number, random: Random) => number)[] = [
  () => 0,
  (_, random) => 2 * random() - 1,
  (cycles) => 2 * (cycles % 1) - 1,
  (cycles) => 1 - 2 * (cycles % 1),
  (cycles) => 4 * Math.abs((cycles % 1) - 0.5) - 1,
  (cycles) => (cycles % 1 < 0.5 ? -1 : 1),
  (_, random) => Number(random() < 0.05),
  (_, random) => -Number(random() < 0.05),
];

/** A constant, noise, a ramp, steps or spikes, with more noise on top. */
export interface Signal {
  readonly wave: number;
  readonly level: number;
  readonly amplitude: number;
  readonly period: number;
  readonly noise: number;
  /** How fast all but the level dies away, per sample. A total that outlives its hop then shows. */
  readonly fade: number;
}

export interface SignalSource {
  /** Whether any statistic depends on the input. */
  readonly read: boolean;
  draw(): Signal;
  /** The signal's reading at a sample, as the input can hold it. */
  reading(signal: Signal, at: number): number;
  /** A reading at an end of the input's type or its channel's range, a missing one, or a code. */
  extreme(): number;
}

export function pick<Item>(items: readonly Item[], random: Random): Item {
  return items[Math.floor(random() * items.length)];
}

/** A power of two from 2^low to under 2^high, times a number from 1 to 2. It is the same in every engine. */
function scaleBetween(low: number, high: number, random: Random): number {
  return 2 ** Math.floor(low + random() * (high - low)) * (1 + random());
}

export function signalSource(model: StreamModel, input: number, domain: Domain, random: Random): SignalSource {
  const { stream, training } = model;
  const own = [...stream.statistics.keys()].filter((at) => sampleInputsFor(stream, [at]).includes(input));
  const tests = allTests(model);
  const valuesOf = (measures: string): number[] =>
    own
      .filter((at) => STATISTICS[stream.statistics[at].kind].measures === measures)
      .flatMap((at) => [
        ...(training?.ranges[at] ?? []),
        ...tests.flatMap((test) => (test.kind === "number" && test.feature === at ? test.threshold : [])),
      ])
      .filter(Number.isFinite);
  const channels = own.map((at) => channelOf(stream, stream.statistics[at]));
  const limits = channels.flatMap(({ shift, centre }) =>
    SHORT.flatMap((end) => [-1, 0, 1].map((by) => (centre + end + by) * 2 ** -shift)),
  );
  const [levels, differences] = [valuesOf("level"), valuesOf("difference").map(Math.abs)];
  const codes = missingNumbers(stream.inputs[input]);
  const { standing, beside } = readingsOf(stream.inputs[input], domain);
  const held = (value: number): number =>
    heldAs(typeof domain === "string" ? value : Math.round(value) + 0, domain, codes) ?? beside(value)[0];
  const extremes = [...standing, ...limits.map(held)];
  const { shift, centre } = channels[0] ?? { shift: 0, centre: 0 };
  const unit = 2 ** -shift;

  const size = (): number => {
    const kind = random();
    if (kind < 0.55 && differences.length > 0) return pick(differences, random) * scaleBetween(-3, 2, random);
    if (kind < 0.85 && levels.length > 0)
      return Math.abs(pick(levels, random) - pick(levels, random)) * scaleBetween(-6, 0, random);
    return unit * scaleBetween(-1, 16, random);
  };
  const level = (): number => {
    if (levels.length === 0 || random() < 0.15) return centre * unit + (random() - 0.5) * 4 * size();
    const [from, to] = [pick(levels, random), pick(levels, random)];
    return from + (to - from) * (1.2 * random() - 0.1);
  };
  return {
    read: own.length > 0,
    draw: () => ({
      wave: Math.floor(random() * WAVES.length),
      level: level(),
      amplitude: size(),
      period: scaleBetween(1, 34 - Math.clz32(stream.length), random),
      noise: random() < 0.5 ? 0 : size() / 2,
      fade: random() < 0.5 ? 0 : scaleBetween(-2, 2, random) / stream.length,
    }),
    reading: ({ wave, level, amplitude, period, noise, fade }, at) =>
      held(level + (amplitude * WAVES[wave](at / period, random) + noise * (2 * random() - 1)) / (1 + fade * at)),
    extreme: () => pick(extremes, random),
  };
}
