// The helper functions that formulas and timestamps go through. Each is generated again, and compared.

import type { ts as Syntax } from "ts-morph";
import { DATE_PARTS, type DatePart } from "../calendar.ts";
import { type Code, code, trusted } from "../emit/code.ts";
import { datePartReader, timestampReader } from "../emit/js/calendar.ts";
import { stepRounder } from "../emit/js/formulas.ts";
import { openScope, type Scope } from "../emit/js/scope.ts";
import type { ComputedFeature } from "../model/model.ts";
import { BLANKS } from "../spelling.ts";
import type { Outline, Routine } from "./outline.ts";
import { AS_GENERATED, departureFrom, firstGenerated, missingValuesIn, requireGenerated } from "./readers.ts";
import { misread } from "./syntax.ts";

/** What a function in a formula does: it rounds a step to a precision, or takes a part of a timestamp. */
export type Helper = ComputedFeature["precision"] | DatePart;

/** A scope in which each helper has the name of the module's own, provided that its code is the same. */
function scopeOf({ dialect, routines, timeHelpers }: Outline): Scope {
  const once: Scope["once"] = (wanted, declare): Code => {
    const expected = declare(wanted);
    let edit: Syntax.Node | undefined;
    for (const [name, helper] of timeHelpers) if (helper === wanted) return trusted(name);
    for (const [name, routine] of "body" in expected ? routines : []) {
      const place = "body" in expected ? departureFrom(routine, expected) : undefined;
      if (!place) return trusted(name);
      if (name.replace(/_\d+$/, "").endsWith(wanted)) edit = place;
    }
    if (edit) throw misread(edit, AS_GENERATED);
    // No call in the module can equal this.
    return code`void 0`;
  };
  const nothing = { inputs: [], features: [], labels: [], trees: [] };
  return { ...openScope(nothing, { name: "", input: "object" }, dialect), once };
}

export function helperOf(routine: Routine, outline: Outline): Helper {
  const [scope, name] = [scopeOf(outline), code`helper`];
  return routine.parameter === "seconds"
    ? firstGenerated<Helper>(
        routine,
        (Object.keys(DATE_PARTS) as DatePart[]).map((part) => [part, datePartReader(scope, name, part)]),
      )
    : firstGenerated<Helper>(
        routine,
        (["f32", "f64"] as const).map((precision) => [precision, stepRounder(scope, name, precision)]),
      );
}

/** The missing-value codes of the function that reads a timestamp. */
export function timestampCodes(routine: Routine, outline: Outline): string[] {
  const codes = missingValuesIn(routine).slice(BLANKS.length).map(String);
  requireGenerated(routine, timestampReader(scopeOf(outline), code`read`, [...BLANKS, ...codes]));
  return codes;
}
