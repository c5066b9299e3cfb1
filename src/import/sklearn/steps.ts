// What a pipeline's steps do to one column, and which of its readings end up on each side of a test.

import { nextUp } from "../../maths.ts";
import type { Side } from "../../model/model.ts";
import { lastFailing } from "../boundaries.ts";
import type { Interval } from "../intervals.ts";
import type { Cell, Step } from "./saved.ts";

export const numberCell = (number: number): Cell => ({ number, text: null });

export const MISSING = numberCell(Number.NaN);

/** A category that no step names. */
export const UNSEEN_CELL = numberCell(Infinity);

export function categoryCell(text: string): Cell {
  return { number: text === "True" ? 1 : text === "False" ? 0 : Number(text), text };
}

const isMissing = ({ number, text }: Cell): boolean => text === null && Number.isNaN(number);

function matches(cell: Cell, named: Cell): boolean {
  if (isMissing(named)) return isMissing(cell);
  return cell.text !== null && named.text !== null ? cell.text === named.text : cell.number === named.number;
}

function applied(cell: Cell, step: Step): Cell {
  const { number, text } = cell;
  switch (step.kind) {
    case "round":
      return { number: Math.fround(number), text };
    case "add":
      return numberCell(number + step.by);
    case "subtract":
      return numberCell(number - step.by);
    case "multiply":
      return numberCell(number * step.by);
    case "divide":
      return numberCell(number / step.by);
    case "clip":
      return numberCell(Math.min(Math.max(number, step.low), step.high));
    case "replace":
      return matches(cell, step.cell) ? step.by : cell;
    case "indicate":
      return numberCell(Number(matches(cell, step.cell)));
    case "encode":
      return numberCell(isMissing(cell) ? step.missing : (step.values.get(text ?? String(number)) ?? step.other));
  }
}

/** The number that the trees are given for `cell`. */
export function valueAfter(steps: readonly Step[], cell: Cell): number {
  return steps.reduce(applied, cell).number;
}

/** The number that a step singles out, or NaN. */
export function numberNamed(step: Step): number {
  return step.kind === "replace" || step.kind === "indicate" ? step.cell.number : Number.NaN;
}

/** Bisection adds two readings, which must not overflow. */
const GREATEST = Number.MAX_VALUE / 2;

/** Most boundaries are small numbers, and trying these first saves a thousand halvings. */
const BRACKETS = [1e3, -1e3, 1e18, -1e18];

/** The last reading above `above`, and short of `atMost`, before `side` changes. It changes at most once there. */
function boundaryIn<Value>(side: (x: number) => Value, above: number, atMost: number): number[] {
  let [low, high] = [Math.max(nextUp(above), -GREATEST), Math.min(atMost, GREATEST)];
  const first = side(low);
  if (first === side(high)) return [];
  for (const bracket of BRACKETS) {
    if (bracket <= low || bracket >= high) continue;
    if (side(bracket) === first) low = bracket;
    else high = bracket;
  }
  return [lastFailing((x) => side(x) !== first, low, high)];
}

function cutWhereChanging<Value>(ends: readonly number[], side: (x: number) => Value): number[] {
  return ends.flatMap((end, at) => [...boundaryIn(side, ends[at - 1] ?? -Infinity, end), end]);
}

/**
 * The upper ends of the intervals within which `steps` keep the order of readings. Arithmetic and rounding always do,
 * so only a number that a step singles out starts a new one.
 */
export function monotonicIntervals(steps: readonly Step[]): number[] {
  let ends = [Infinity];
  steps.forEach((step, at) => {
    const named = numberNamed(step);
    if (Number.isNaN(named)) return;
    const before = steps.slice(0, at);
    ends = cutWhereChanging(ends, (x) => valueAfter(before, numberCell(x)) < named);
    ends = cutWhereChanging(ends, (x) => valueAfter(before, numberCell(x)) <= named);
  });
  return ends;
}

/** The readings that go to each side, ascending. `ends` come from `monotonicIntervals`. Neighbours differ. */
export function intervalsOf(ends: readonly number[], sideOf: (x: number) => Side): Interval[] {
  return cutWhereChanging(ends, sideOf)
    .map((end) => ({ end, side: sideOf(Math.min(end, GREATEST)) }))
    .filter(({ side }, at, all) => side !== all[at + 1]?.side);
}
