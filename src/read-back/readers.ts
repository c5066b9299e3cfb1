// The helper functions that a reading goes through. Each is generated again from its missing values, and compared.

import type { ts as Syntax } from "ts-morph";
import { code, trusted } from "../emit/code.ts";
import { arrayConverter, decimalFinder, floatGuardCode } from "../emit/js/float-arrays.ts";
import { booleanReader, categoryReader, floatRounder, numberReader } from "../emit/js/helpers.ts";
import type { FunctionDeclaration } from "../emit/js/scope.ts";
import type { Label } from "../model/model.ts";
import type { Outline, Routine } from "./outline.ts";
import { binary, call, departure, misread, nameOf, tokensOf, ts, valueIn } from "./syntax.ts";

export interface Reader {
  /** What it returns: a number or NaN, a category as text or as a whole number, a boolean, or a timestamp. */
  readonly form: "number" | "text" | "whole" | "boolean" | "timestamp";
  /** The values that it takes for missing, besides null and undefined. */
  readonly missing: readonly Label[];
}

export const AS_GENERATED = "the function as it was generated";

export function departureFrom(routine: Routine, { parameters, body }: FunctionDeclaration): Syntax.Node | undefined {
  return routine.parameter === parameters[0].name ? departure(routine.body, body) : routine.body;
}

export function requireGenerated(routine: Routine, expected: FunctionDeclaration): void {
  const place = departureFrom(routine, expected);
  if (place) throw misread(place, AS_GENERATED);
}

/** The meaning of the first of the `candidates` that has the routine's code. */
export function firstGenerated<Meaning>(
  routine: Routine,
  candidates: readonly [Meaning, FunctionDeclaration][],
): Meaning {
  let furthest: Syntax.Node = routine.body;
  for (const [meaning, declaration] of candidates) {
    const place = departureFrom(routine, declaration);
    if (!place) return meaning;
    if (place.pos > furthest.pos) furthest = place;
  }
  throw misread(furthest, AS_GENERATED);
}

/** The values that a reader's first `if` compares with, besides null and undefined. */
export function missingValuesIn({ body }: Routine): Label[] {
  const nodes = new Set(tokensOf(body.statements.filter(ts.isIfStatement).slice(0, 1)).map(({ node }) => node));
  return [...nodes].flatMap((node) => {
    const parts = binary(node);
    return (parts?.operator === "===" && nameOf(parts.left) ? valueIn(parts.right) : undefined) ?? [];
  });
}

export function readerOf(routine: Routine, { dialect }: Outline): Reader {
  const missing = missingValuesIn(routine);
  const name = code`read`;
  return firstGenerated<Reader>(routine, [
    [{ form: "text", missing }, categoryReader(name, false, missing, dialect)],
    [{ form: "whole", missing }, categoryReader(name, true, missing, dialect)],
    // Version 0.1.0 tested for NaN as only the smallest script does now.
    [{ form: "text", missing }, categoryReader(name, false, missing, "es5-size")],
    [{ form: "whole", missing }, categoryReader(name, true, missing, "es5-size")],
    [{ form: "number", missing }, numberReader(name, missing, dialect)],
    [{ form: "boolean", missing: [] }, booleanReader(name, dialect)],
  ]);
}

/** The name of the function that rounds to a 32-bit float. */
export function rounderName({ routines, dialect }: Outline): string {
  const rounder = floatRounder(code`fround`, dialect);
  return [...routines].find(([, routine]) => !departureFrom(routine, rounder))?.[0] ?? "Math.fround";
}

/** The exported function `entry`, with the statement that converts a Float32Array checked and set apart. */
export function entryOf(outline: Outline, entry: string): Routine | undefined {
  const { routines, lists } = outline;
  const routine = routines.get(entry);
  const first = routine?.body.statements[0];
  if (!routine || !first || !ts.isIfStatement(first)) return routine;
  const namesIn = (node: Syntax.Node): string[] => tokensOf([node]).flatMap((token) => nameOf(token.node) ?? []);
  if (!namesIn(first.expression).includes("Float32Array")) return routine;

  const calledIn = (node: Syntax.Node): [string, Routine] => {
    const names = tokensOf([node]).flatMap((token) => call(token.node)?.name ?? []);
    const name = names.find((each) => each !== entry && routines.has(each));
    if (!name) throw misread(node, AS_GENERATED);
    return [name, routines.get(name) as Routine];
  };
  const [convert, converter] = calledIn(first);
  const [decimal, finder] = calledIn(converter.body);
  const list = namesIn(converter.body).find((name) => lists.get(name)?.length === 0) ?? "decimals";
  requireGenerated(converter, arrayConverter(trusted(convert), outline, trusted(list), trusted(decimal)));
  requireGenerated(finder, decimalFinder(trusted(decimal), outline, trusted(rounderName(outline))));
  const guard = floatGuardCode(outline, trusted(routine.parameter), trusted(entry), trusted(convert));
  const place = departure(routine.body, guard, 1);
  if (place) throw misread(place, AS_GENERATED);
  return { ...routine, guard };
}
