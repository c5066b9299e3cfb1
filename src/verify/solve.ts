// A probe is a row of inputs, so a computed feature cannot be set: its operands are solved for. A seeded local search
// changes one operand at a time, and bisects when the feature passes over the values that are wanted.

import { rangeOver, type WholeRange, wholeRange } from "../emit/program/formulas.ts";
import { nextDown, nextUp, stepFloat } from "../maths.ts";
import { featureFunction, featuresNeeded, isComputed } from "../model/features.ts";
import type { Model, Row } from "../model/model.ts";
import type { NumberRange, Region } from "../model/region.ts";
import { isSum, sumUnits, totalAtMost } from "../model/sums.ts";
import { EXTREMES, operandOf } from "./operands.ts";
import type { Domain, Readings } from "./readings.ts";
import { clampedValues, type InputTerm, inputTerms, rowsNearTotal, termSpans } from "./solve-sums.ts";

/** The changes that are tried before a region is given up. */
const MOST_MOVES = 400;
/** The changes, and the bisections, that are tried for a row on each side of a threshold. */
const CROSSING = { moves: 40, bisections: 8 };
/** How often a change is kept though it leads away from a range, or meets one range and breaks others. */
const NOISE = 0.2;

const ANY_VALUE: NumberRange = { kind: "number", above: -Infinity, atMost: Infinity, missing: true };

/** A computed feature or a sum, as a function of a row of inputs. */
interface Target {
  readonly operands: readonly number[];
  valueAt(row: Row): number;
  /** Its bounds, if it is always a whole number. */
  readonly whole?: WholeRange;
  /** For a sum: its terms over inputs, and the total that a value stands for. */
  readonly sum?: { readonly terms: readonly InputTerm[]; totalAt(value: number): number };
  /** The last value of its type that is at most `threshold`, and the next. */
  around(threshold: number): [number, number];
}

/** Each function takes a row whose inputs are in the region's ranges. */
export interface Solver {
  /** Whether the row's computed features are in the region, and so are the inputs that they read. */
  holds(row: Row, region: Region): boolean;
  /** A row whose computed features are in the region too, if one is found. */
  solve(row: readonly number[], region: Region): number[] | undefined;
  /** The nearest rows found on each side of a computed feature's threshold, which are otherwise in the region. */
  beside(row: readonly number[], region: Region, feature: number, threshold: number): number[][];
  /** The row with its operands missing, zero, huge or tiny, one at a time and all at once. */
  extremes(row: readonly number[], feature: number): number[][];
  /** For a sum, `beside` with each operand in turn missing, and just clamped at each end. */
  pinned(row: readonly number[], region: Region, feature: number, threshold: number): number[][];
}

function within({ above, atMost, missing }: NumberRange, value: number): boolean {
  return Number.isNaN(value) ? missing : (value > above || above === -Infinity) && value <= atMost;
}

function targetsOf(model: Model, domains: readonly Domain[]): Map<number, Target> {
  const { inputs, features } = model;
  const wholes = new Map<string, WholeRange | undefined>();
  const targets = new Map<number, Target>();
  features.forEach((feature, at) => {
    const domain = domains[at];
    if (typeof domain === "object") wholes.set(feature.name, rangeOver([domain.least, domain.most]));
    if (!isComputed(feature) && !isSum(feature)) return;
    const range = feature.formula === undefined ? undefined : wholeRange(feature.formula, (name) => wholes.get(name));
    const whole = range && range.peak < 2 ** (feature.precision === "f32" ? 24 : 53) ? range : undefined;
    wholes.set(feature.name, whole);
    const needed = featuresNeeded(model, [at]);
    const operands = needed.filter((each) => each < inputs.length);
    const compute = featureFunction({
      inputs: operands.map((each) => inputs[each]),
      features: needed.map((each) => features[each]),
    });
    const { terms } = feature;
    const sum = terms && { terms: inputTerms(model, terms), totalAt: (value: number) => totalAtMost(terms, value) };
    const valueOfTotal = terms && sumUnits(terms);
    const around = (threshold: number): [number, number] => {
      if (sum && valueOfTotal) {
        const total = sum.totalAt(threshold);
        return [valueOfTotal(total), valueOfTotal(total + 1)];
      }
      if (whole) return [Math.floor(threshold), Math.floor(threshold) + 1];
      if (feature.precision === "f64") return [threshold, nextUp(threshold)];
      const float = Math.fround(threshold);
      return float > threshold ? [stepFloat(float, -1), float] : [float, stepFloat(float, 1)];
    };
    const valueAt = (row: Row): number => compute(operands.map((each) => row[each]))[needed.length - 1];
    targets.set(at, { operands, valueAt, whole, sum, around });
  });
  return targets;
}

export function solverFor(
  model: Model,
  domains: readonly Domain[],
  readings: readonly Readings[],
  random: () => number,
): Solver {
  const targets = targetsOf(model, domains);
  const read = [...new Set([...targets.values()].flatMap(({ operands }) => operands))];
  const spans = termSpans(model);
  const operands = model.inputs.map((input, at) =>
    operandOf(input, domains[at] ?? "f64", readings[at], model.training?.ranges[at] ?? spans.get(input.name), random),
  );
  const pick = (items: readonly number[]): number => items[Math.floor(random() * items.length)];
  const targetAt = (feature: number): Target => targets.get(feature) as Target;
  const rangeAt = (region: Region, feature: number): NumberRange => (region.get(feature) ?? ANY_VALUE) as NumberRange;
  const allows = (region: Region, input: number, value: number): boolean =>
    within(rangeAt(region, input), readings[input].missing.includes(value) ? Number.NaN : value);
  const unmet = (row: Row, region: Region): number[] =>
    [...region.keys()].filter((at) => targets.has(at) && !within(rangeAt(region, at), targetAt(at).valueAt(row)));
  const holds = (row: Row, region: Region): boolean =>
    read.every((input) => allows(region, input, row[input])) && unmet(row, region).length === 0;

  /** Whether the feature's type has anything in the range. */
  function possible({ whole, sum, around }: Target, { above, atMost, missing }: NumberRange): boolean {
    if (sum) return above === -Infinity || atMost === Infinity || around(above)[1] <= atMost;
    const first = Math.max(around(above)[1], whole?.low ?? -Infinity);
    return missing || first <= Math.min(atMost, whole?.high ?? Infinity);
  }

  /** Another reading for an operand, which is in its own range. */
  function moved(row: readonly number[], region: Region, input: number): number {
    const value = operands[input].other(row[input]);
    if (allows(region, input, value)) return value;
    if (Number.isNaN(value)) return row[input];
    const { above, atMost } = rangeAt(region, input);
    const inside = above + random() * (atMost - above);
    const end = value > atMost ? atMost : readings[input].beside(above)[1];
    const next = operands[input].nearest(Number.isFinite(inside) ? inside : end);
    return allows(region, input, next) ? next : row[input];
  }

  /**
   * The row at two neighbouring values of an operand, between its own and `to`: the feature is on its present side of
   * `range` at the first, and not at the second. It stops early if the second is in the range.
   */
  function bisect(row: readonly number[], input: number, to: number, target: Target, range: NumberRange): number[][] {
    const { between, nearest, reading } = operands[input];
    const under = target.valueAt(row) <= range.above;
    const probe = [...row];
    let [near, far] = [nearest(row[input]), nearest(to)];
    for (let middle = between(near, far); (middle > near && middle < far) || (middle < near && middle > far); ) {
      probe[input] = middle;
      const value = target.valueAt(probe);
      if (under ? value <= range.above : value > range.atMost) near = middle;
      else far = middle;
      if (within(range, value)) break;
      middle = between(near, far);
    }
    return [near, far].map((value) => row.with(input, reading(value)));
  }

  function search(start: readonly number[], region: Region): number[] | undefined {
    if ([...targets].some(([at, target]) => region.has(at) && !possible(target, rangeAt(region, at)))) return undefined;
    let row = [...start];
    let open = unmet(row, region);
    for (let move = 0; move < MOST_MOVES && open.length > 0; move++) {
      const feature = pick(open);
      const [target, range] = [targetAt(feature), rangeAt(region, feature)];
      if (target.operands.length === 0) return undefined;
      const input = pick(target.operands);
      const to = moved(row, region, input);
      let next = row.with(input, to);
      const [before, after] = [target.valueAt(row), target.valueAt(next)];
      const passed = Math.min(before, after) <= range.above && Math.max(before, after) > range.atMost;
      next = passed ? bisect(row, input, to, target, range)[1] : next.with(input, operands[input].reading(to));
      if (!allows(region, input, next[input])) continue;
      const reached = target.valueAt(next);
      const lost = Number.isNaN(reached) && !Number.isNaN(before) && !range.missing;
      const farther = !passed && (before <= range.above ? reached < before : reached > before);
      if (lost || (farther && random() > NOISE)) continue;
      const left = unmet(next, region);
      if (left.length <= open.length || (!left.includes(feature) && random() < NOISE)) [row, open] = [next, left];
    }
    return open.length === 0 ? row : undefined;
  }

  function solve(start: readonly number[], region: Region): number[] | undefined {
    const row = [...start];
    for (const input of read) {
      const { usual, other, reading } = operands[input];
      const value = reading(random() < 0.75 ? usual() : other(usual()));
      if (allows(region, input, value)) row[input] = value;
    }
    return search(row, region);
  }

  /** A crossing's two rows, and for a sum those that come nearer to `threshold` by moving two operands. */
  function* refined(rows: readonly number[][], { sum, valueAt }: Target, threshold: number): Generator<number[]> {
    yield* rows;
    if (!sum || sum.terms.length < 2 || rows.length === 0) return;
    const { terms, totalAt } = sum;
    const first = Math.floor(random() * terms.length);
    const second = (first + 1 + Math.floor(random() * (terms.length - 1))) % terms.length;
    const change = totalAt(threshold) - totalAt(valueAt(rows[0]));
    for (const side of [0, 1]) yield* rowsNearTotal(rows[0], change + side, [terms[first], terms[second]], operands);
  }

  function beside(start: readonly number[], region: Region, feature: number, threshold: number): number[][] {
    const target = targetAt(feature);
    const others = new Map(region).set(feature, { ...ANY_VALUE, missing: false });
    const edge: NumberRange = { kind: "number", above: threshold, atMost: threshold, missing: false };
    const wanted = target.around(threshold);
    const best: (number[] | undefined)[] = [undefined, undefined];
    const gaps = [Infinity, Infinity];
    let row: number[] | undefined;
    for (let move = 0, bisections = 0; move < CROSSING.moves && bisections < CROSSING.bisections; move++) {
      row ??= solve(start, others);
      if (!row || target.operands.length === 0 || gaps[0] + gaps[1] === 0) break;
      const input = pick(target.operands);
      const to = moved(row, region, input);
      const [before, after] = [target.valueAt(row), target.valueAt(row.with(input, to))];
      const crosses = Math.min(before, after) <= threshold && Math.max(before, after) > threshold;
      for (const found of refined(crosses ? bisect(row, input, to, target, edge) : [], target, threshold)) {
        if (gaps[0] + gaps[1] === 0) break;
        const value = target.valueAt(found);
        const side = Number(value > threshold);
        const gap = Math.abs(value - wanted[side]);
        if (gap < gaps[side] && holds(found, others)) [best[side], gaps[side]] = [found, gap];
      }
      if (crosses) bisections++;
      if (crosses || move % 8 === 7) row = undefined;
    }
    // A weekday changes only at midnight, which the region may not allow. Any time of each day will do.
    return wanted.flatMap((value, side) => {
      const exactly = new Map(region).set(feature, { ...edge, above: nextDown(value), atMost: value });
      const found = (target.whole && gaps[side] > 0 ? solve(start, exactly) : undefined) ?? best[side];
      return found ? [found] : [];
    });
  }

  function extremes(row: readonly number[], feature: number): number[][] {
    const inputs = targetAt(feature).operands;
    const held = (input: number, value: number): number => operands[input].reading(operands[input].nearest(value));
    const singly = inputs.flatMap((input) =>
      [...new Set([...readings[input].standing, ...EXTREMES.map((value) => held(input, value))])].map((value) =>
        row.with(input, value),
      ),
    );
    const together = EXTREMES.map((value) => row.map((own, at) => (inputs.includes(at) ? held(at, value) : own)));
    return [...singly, ...together];
  }

  function pinned(row: readonly number[], region: Region, feature: number, threshold: number): number[][] {
    return (targetAt(feature).sum?.terms ?? []).flatMap((term) => {
      const { input } = term;
      const { missing } = readings[input];
      const clamped = clampedValues(term).map((value) => operands[input].reading(operands[input].nearest(value)));
      return [...(missing.length > 0 ? [pick(missing)] : []), ...clamped].flatMap((value) => {
        if (!allows(region, input, value)) return [];
        const only = missing.includes(value)
          ? { ...ANY_VALUE, above: 0, atMost: 0 }
          : { ...ANY_VALUE, above: nextDown(value), atMost: value, missing: false };
        return beside(row.with(input, value), new Map(region).set(input, only), feature, threshold);
      });
    });
  }

  return { holds, solve, beside, extremes, pinned };
}
