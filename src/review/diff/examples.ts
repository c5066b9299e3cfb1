// Looks for a reading that reaches a box, by a seeded local search that moves one input at a time.

import { DAY, isTime, secondsAt, TIME_RANGE } from "../../calendar.ts";
import { UNSEEN } from "../../model/model.ts";
import { hasValues } from "../../model/region.ts";
import { strictLimit } from "../../model/rules.ts";
import { TERM_RANGE } from "../../model/sums.ts";
import { seededRandom } from "../../random.ts";
import { codeNumbers } from "../../spelling.ts";
import { timestampText } from "../definitions.ts";
import type { Constraint } from "./bounds.ts";
import type { Drawable, Draws } from "./draws.ts";
import { type Expression, stepsOf, stepValue } from "./expressions.ts";
import { holds } from "./spans.ts";

/** By column, as `predict` takes it. Null is missing. A column that is not named may hold anything. */
export type Reading = Readonly<Record<string, number | string | boolean | null>>;

/** By column, the least and greatest number that training saw. */
export type SeenRanges = ReadonlyMap<string, readonly [number, number]>;

interface Variable extends Drawable {
  readonly timestamp: boolean;
  /** Values to try: those like the training rows', the best first, and then any others. */
  readonly usual: readonly number[];
  readonly extreme: readonly number[];
}

/** How the constraints stand at one value of a variable. Each state is 0 if met, -1 if too low, and otherwise 1. */
interface Probe {
  readonly value: number;
  readonly states: readonly number[];
  readonly unmet: number;
}

/** The first starts keep to usual values, which make better examples. */
const USUAL_STARTS = 5;
const STARTS = 14;
const MOVES_PER_START = 8;
const MOST_PROBES = 400;
const MAGNITUDES = [0, ...[1, 10, 0.1, 1e3, 1e-3, 1e6, 1e-6, 1e12, 1e38, 1e308].flatMap((size) => [size, -size])];
/** Quantised values: the ends of the usual ones, some between, and the two where clamping begins. */
const LANDMARKS = [-2048, 2048, -1024, 1024, -512, 512, ...TERM_RANGE];
const FIRST_TIME = secondsAt(2024, 1, 1);
const TIME_STEPS = [3600, DAY, 28 * DAY, 364 * DAY].flatMap((unit) =>
  Array.from({ length: 12 }, (_, count) => [(count + 1) * unit, -(count + 1) * unit]).flat(),
);

/** A number of few digits near the middle of two others. */
function between(low: number, high: number): number {
  const middle = low / 2 + high / 2;
  for (let digits = 1; digits < 17; digits++) {
    const short = Number(middle.toPrecision(digits));
    if (Math.abs(short - middle) <= high / 4 - low / 4) return short;
  }
  return middle;
}

/** For a column that a sum quantises: the values at each of `LANDMARKS`. */
function landmarksOf(name: string, steps: readonly Expression[]): number[] {
  for (const step of steps) {
    const at = step.operands.findIndex((operand) => operand.kind === "input" && operand.name === name);
    if (step.kind !== "sum" || at < 0) continue;
    const { centre, shift } = step.terms[at];
    return LANDMARKS.map((place) => between((centre + place - 64) * 2 ** -shift, (centre + place + 64) * 2 ** -shift));
  }
  return [];
}

function variableOf(
  name: string,
  own: Constraint | undefined,
  codes: readonly number[],
  seen: SeenRanges,
  landmarks: readonly number[],
): Variable {
  const [least = 0, greatest = 2] = seen.get(name) ?? landmarks;
  const { above = -Infinity, atMost = Infinity } = own?.span.kind === "number" ? own.span : {};
  // The last double under a rule's `x < 30` is no example to show, so a rounder number near it is tried.
  const top =
    strictLimit(atMost) === undefined
      ? atMost
      : between(Math.max(above, atMost - Math.abs(atMost) / 50 - 0.01), atMost);
  const [low, high] = [Math.max(least, strictLimit(above) ?? above), Math.min(greatest, top)];
  const inside = [between(low, high), high, low, top, between(above, atMost), above + Math.abs(above) + 1];
  const usual = [...inside, ...landmarks.slice(0, -2), ...(own?.span.points ?? []), ...codes].filter(Number.isFinite);
  const at = (share: number): number => {
    const start = least + 0.99 * share * (greatest - least);
    return between(start, start + 0.01 * (greatest - least));
  };
  return { name, at, timestamp: false, usual, extreme: [...landmarks.slice(-2), ...MAGNITUDES] };
}

/** Values of one variable, with more wherever neighbours differ by enough to hide another state between them. */
function probeLine(
  { usual, extreme, timestamp }: Variable,
  from: number,
  far: boolean,
  probe: (value: number) => Probe,
): Probe[] {
  const now = Number.isNaN(from) ? usual[0] : from;
  const values = timestamp ? TIME_STEPS.map((step) => now + step).filter(isTime) : usual;
  const probes = [...new Set([...values, ...(far ? extreme : [])])].map(probe);
  const sorted = probes.toSorted((a, b) => a.value - b.value);
  const gaps = sorted.slice(1).map((high, at) => [sorted[at], high]);
  for (const [low, high] of gaps) {
    if (probes.length > MOST_PROBES) break;
    if (low.states.reduce((sum, state, at) => sum + Math.abs(state - high.states[at]), 0) < 2) continue;
    const value = timestamp ? Math.floor((low.value + high.value) / 2) : between(low.value, high.value);
    if (!(low.value < value && value < high.value)) continue;
    const middle = probe(value);
    probes.push(middle);
    gaps.push([low, middle], [middle, high]);
  }
  return [...probes, probe(Number.NaN)];
}

/** Numbers for the `variables` that meet all the `constraints`. */
function solve(
  variables: readonly Variable[],
  constraints: readonly Constraint[],
  steps: readonly Expression[],
  budget: number,
): Map<string, number> | undefined {
  const reading = new Map<string, number>();
  const values = new Map<Expression, number>();
  const read = (step: Expression): number => values.get(step) as number;
  const cell = (name: string): number => reading.get(name) as number;
  const codes = constraints.map(({ feature }) => codeNumbers(feature.missingCodes));
  const stateOf = ({ feature, span }: Constraint, at: number): number => {
    const value = feature.expression ? read(feature.expression) : (reading.get(feature.name) as number);
    if (holds(feature, span, codes[at].includes(value) ? Number.NaN : value)) return 0;
    return span.kind === "number" && hasValues(span) && value <= span.above ? -1 : 1;
  };
  const probe = (name: string, value: number): Probe => {
    budget--;
    reading.set(name, value);
    for (const step of steps) values.set(step, stepValue(step, step.operands.map(read), cell));
    const states = constraints.map(stateOf);
    return { value, states, unmet: states.filter(Boolean).length };
  };
  const sources = constraints.map(({ feature: { name, expression } }) => {
    const inputs = expression
      ? stepsOf([expression]).flatMap((step) => (step.kind === "input" ? step.name : []))
      : [name];
    return variables.filter((variable) => inputs.includes(variable.name));
  });
  const random = seededRandom(0);
  const any = <Item>(items: readonly Item[]): Item => items[Math.floor(random() * items.length)];
  for (let start = 0; start < STARTS && budget > 0; start++) {
    const far = start >= USUAL_STARTS;
    for (const { name, usual, extreme } of variables) {
      reading.set(name, any([...usual, ...extreme].slice(0, far ? 3 * start : Math.min(start + 1, usual.length))));
    }
    let now = probe(variables[0].name, reading.get(variables[0].name) as number);
    for (let move = 0; now.unmet > 0 && budget > 0 && move < MOVES_PER_START + constraints.length; move++) {
      const { states } = now;
      const variable = any(any(sources.filter((_, at) => states[at] !== 0)));
      const probes = probeLine(variable, reading.get(variable.name) as number, far, (value) =>
        probe(variable.name, value),
      );
      const fewest = Math.min(...probes.map(({ unmet }) => unmet));
      const best = probes.filter(({ unmet }) => unmet === fewest);
      now = probe(variable.name, (fewest === 0 || start === 0 ? best[0] : any(best)).value);
    }
    if (now.unmet === 0) return reading;
  }
  return undefined;
}

function categoryIn({ feature, span }: Constraint): Reading[string] {
  const code = span.kind === "category" ? span.codes.at(-1) : undefined;
  if (code === undefined || feature.kind !== "category") return null;
  if (code !== UNSEEN) return feature.boolean ? code === 1 : feature.categories[code];
  let other = "other";
  while (feature.categories.some((category) => category.toLowerCase() === other)) other += "?";
  return other;
}

/** A reading that meets all the `constraints`, if it is among the `draws` or the search finds one within about `budget` trials. */
export function findReading(
  constraints: readonly Constraint[],
  seen: SeenRanges,
  draws: Draws,
  budget: number,
): Reading | undefined {
  const numbers = constraints.filter(({ span }) => span.kind === "number");
  const categories = constraints.filter(({ span }) => span.kind === "category");
  const steps = stepsOf(numbers.flatMap(({ feature }) => feature.expression ?? []));
  const inputs = steps.filter((step) => step.kind === "input");
  const own = new Map(numbers.flatMap((each) => (each.feature.expression ? [] : [[each.feature.name, each]])));
  const times = new Set(inputs.flatMap(({ name, timestamp }) => (timestamp ? name : [])));
  const plain = new Set([...inputs.flatMap(({ name, timestamp }) => (timestamp ? [] : name)), ...own.keys()]);
  const names = [...times, ...plain, ...categories.map(({ feature }) => feature.name)];
  // No one value suits a column that the models read as different kinds.
  if (new Set(names).size < names.length) return undefined;

  const codesOf = (name: string): number[] => inputs.flatMap((input) => (input.name === name ? input.codes : []));
  const variables = [
    ...[...times].map((name) => ({
      name,
      at: () => seen.get(name)?.[0] ?? FIRST_TIME,
      timestamp: true,
      usual: seen.get(name) ?? [FIRST_TIME],
      extreme: TIME_RANGE,
    })),
    ...[...plain].map((name) => variableOf(name, own.get(name), codesOf(name), seen, landmarksOf(name, steps))),
  ];
  const drawn = steps.some(({ kind }) => kind === "sum") ? draws.find(variables, numbers) : undefined;
  const solved = drawn ?? solve(variables, numbers, steps, budget);
  const cell = (name: string, value: number): Reading[string] =>
    Number.isNaN(value) ? null : times.has(name) ? timestampText(value) : value;
  return (
    solved &&
    Object.fromEntries([
      ...[...solved].map(([name, value]) => [name, cell(name, value)]),
      ...categories.map((each) => [each.feature.name, categoryIn(each)]),
    ])
  );
}
