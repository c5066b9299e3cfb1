// Sums and linear leaves as C and JavaScript spell them: arithmetic on variables that hold quantised columns.

import type { Term } from "../../model/model.ts";
import type { ReadTerm } from "../sums.ts";
import { type Condition, inputIn, type Scope } from "./conditions.ts";
import type { Outline } from "./outline.ts";
import { literalValue, type Tokens } from "./tokens.ts";

type Span = readonly [from: number, to: number];

/** The variables that hold a quantised column. */
export type Columns = ReadonlyMap<string, Omit<ReadTerm, "weight">>;

/** The arguments of the call whose bracket opens at `open`. */
function argumentsAt(tokens: Tokens, open: number): Span[] {
  const spans: Span[] = [];
  for (let at = open; at < tokens.ends[open]; at = spans[spans.length - 1][1]) {
    spans.push([at + 1, tokens.find([","], at + 1, tokens.ends[open])]);
  }
  return spans;
}

/** Each is set to a call that takes a reading, its shift or scale, and its centre. */
export function columnsIn(scope: Scope, from: number, to: number): Columns {
  const { tokens } = scope;
  const { list, ends } = tokens;
  const columns = new Map<string, Omit<ReadTerm, "weight">>();
  for (let at = from; at < to; at++) {
    if (list[at] !== "=") continue;
    const end = tokens.find([";"], at, to);
    let open = at;
    while (ends[open] < end - 1) open = ends[open] + 1;
    const [reading, ...rest] = list[open] === "(" ? argumentsAt(tokens, open) : [];
    if (rest.length !== 2) continue;
    const [scale, centre] = rest.map((span) => Number(tokens.constant(...span)));
    const shift = scope.names.shiftOf(scale, list[open - 1]);
    columns.set(list[at - 1], { feature: inputIn(scope, ...reading), shift, centre });
  }
  return columns;
}

function termsIn({ tokens: { list }, names }: Scope, columns: Columns, [from, to]: Span): Term[] {
  const read: ReadTerm[] = [];
  for (let at = from; at < to; at++) {
    const column = columns.get(list[at]);
    if (!column) continue;
    const [size, sign] = list[at - 1] === "*" ? [Number(literalValue(list[at - 2])), list[at - 3]] : [1, list[at - 1]];
    read.push({ ...column, weight: sign === "-" ? -size : size });
  }
  return names.sums.named(read);
}

/** Undefined unless the condition compares a total. */
export function readSum(scope: Scope, columns: Columns, from: number, to: number): Condition | undefined {
  const { tokens, names } = scope;
  const at = tokens.find(["<=", "<"], from, to);
  const terms = termsIn(scope, columns, [from, at]);
  if (terms.length === 0) return undefined;
  return names.sums.atMost(terms, Number(tokens.constant(at + 1, to)) - Number(tokens.list[at] === "<"));
}

/** Undefined unless the code is `NAME_linear(intercept, total, low, high)` or `max(low, min(high, intercept + total))`. */
export function readLinear(scope: Scope, columns: Columns, from: number, to: number): Outline | undefined {
  const { tokens, names } = scope;
  const call = (name: RegExp): Span[] => {
    const at = tokens.list.slice(from, to).findIndex((token) => name.test(token));
    return at < 0 ? [] : argumentsAt(tokens, from + at + 1);
  };
  const inScript = (): Span[] => {
    const [[low], [high, units]] = [call(/^max$/), call(/^min$/)];
    return low && units ? [[units[0], tokens.find(["+"], ...units)], units, low, high] : [];
  };
  const spans = columns.size > 0 ? [call(/_linear$/), inScript()].find(({ length }) => length === 4) : undefined;
  if (!spans) return undefined;
  const [intercept, , low, high] = spans.map((span) => Number(tokens.constant(...span)));
  return names.sums.linear(termsIn(scope, columns, spans[1]), { intercept, low, high });
}
