// Counting the parts of sums and linear leaves.

import type { Statement, WholeTerm } from "../../program/program.ts";
import { type Route, routeOf } from "../../program/sums.ts";
import type { Table } from "../table/pack.ts";
import type { Unit } from "../unit.ts";
import type { Count } from "./count.ts";

/** The helpers that nested ifs call to quantise by these routes. */
export function countRoutes(routes: ReadonlySet<Route>, count: Count): void {
  count("quantise bits", routes.size > Number(routes.has("short")));
  for (const route of routes) if (route !== "short" && route !== "float") count(`round ${route}`);
  count("multiply terms", routes.size > 0);
}

export function countTableTerms({ terms, tested, arrays }: Table, count: Count): void {
  if (!terms) return;
  const { columns } = terms.arrays;
  count("total terms");
  count("huge field", columns.type.bytes === 8);
  count("huge field", tested.sums && arrays.thresholds.type.bytes === 8);
  count("column byte", Math.min(columns.type.bytes, 4) - 1);
  count("test sum", tested.sums);
  count("test sum and column", tested.sums && tested.columns);
  count("total call", tested.sums && !!arrays.starts);
  count("look up linear", !!arrays.starts);
  count("quantise group", terms.groups.length - 1);
  for (const { field, route } of terms.groups) {
    count(field.type.range ? "total code whole" : "total code float", field.missing.length);
    count(`total ${route}`);
  }
}

function countTerms(terms: readonly WholeTerm[], count: Count): number {
  for (const { weight } of terms) {
    count("if term");
    count("weight", Math.abs(weight) > 1);
    count("large weight", Math.abs(weight) > 0xff);
  }
  return terms.length;
}

/** Adds to `routes` the one that a statement quantises by, and returns about how many terms' worth of code it is. */
export function countStatementTerms({ api }: Unit, statement: Statement, routes: Set<Route>, count: Count): number {
  if (statement.kind === "quantise") {
    const { type, missing } = api.fields[statement.column.feature];
    const route = routeOf(type, statement.column.shift);
    routes.add(route);
    count(`column ${route}`);
    count("quantise code", missing.length * (1 + (type.bytes >> 2)));
    count("centre", statement.column.centre !== 0);
    return 2;
  }
  if (statement.kind === "if" && statement.condition.kind === "sum") {
    count("if sum");
    return 1 + countTerms(statement.condition.terms, count);
  }
  if (statement.kind !== "return" || statement.value?.kind !== "linear") return 0;
  count("return linear");
  return 3 + countTerms(statement.value.terms, count);
}
