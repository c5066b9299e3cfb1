// Counting the parts of sums and linear leaves.

import type { Statement } from "../../program/program.ts";
import { type Route, routeOf } from "../sums.ts";
import type { Table } from "../table/pack.ts";
import type { Unit } from "../unit.ts";
import type { Count } from "./parts.ts";

/** The helpers that quantise by these routes. */
export function countRoutes(routes: ReadonlySet<Route>, count: Count): void {
  count("quantise short", routes.has("short"));
  count("quantise bits", routes.size > Number(routes.has("short")));
  for (const route of routes) if (route !== "short" && route !== "float") count(`round ${route}`);
}

export function countTableTerms({ terms, tested, arrays }: Table, count: Count): void {
  if (!terms) return;
  count("total terms");
  count("huge field", terms.arrays.columns.type.bytes === 8);
  count("huge field", tested.sums && arrays.thresholds.type.bytes === 8);
  count("test sum", tested.sums);
  count("test sum and column", tested.sums && tested.columns);
  count("total call", tested.sums && !!arrays.starts);
  count("look up linear", !!arrays.starts);
  count("to float", !!arrays.starts);
  count("quantise group", 3 * (terms.groups.length - 1));
  for (const { field, route } of terms.groups) {
    count("quantise code", field.missing.length);
    countRoutes(new Set([route]), count);
  }
}

/** Counts a statement's terms, and adds to `routes` the one that it quantises by. */
export function countStatementTerms({ api }: Unit, statement: Statement, routes: Set<Route>, count: Count): void {
  if (statement.kind === "quantise") {
    const { type, missing } = api.fields[statement.column.feature];
    const route = routeOf(type, statement.column.shift);
    routes.add(route);
    count("if column");
    count("quantise short", route === "short");
    count("quantise group", route !== "float");
    count("quantise code", missing.length);
  } else if (statement.kind === "if" && statement.condition.kind === "sum") {
    count("if sum");
    count("if term", statement.condition.terms.length);
  } else if (statement.kind === "return" && statement.value?.kind === "linear") {
    count("return linear");
    count("if term", statement.value.terms.length);
  }
}
