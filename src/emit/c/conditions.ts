// Conditions as C. Each is false for a missing value: NaN fails the comparison of bits, a code that would pass is
// ruled out, and a missing category is named only if it belongs. program/route-missing.ts has turned the test to suit.

import { type Code, code, join, wrap } from "../code.ts";
import { asWritten, type Comparison, type Membership } from "../program/program.ts";
import { type Scalar, TYPES } from "../program/scalars.ts";
import { access, type Field } from "./api.ts";
import type { Float } from "./helpers.ts";
import { literal } from "./syntax.ts";
import type { Unit } from "./unit.ts";

const GROUP = 32;

export interface Lvalue {
  readonly value: Code;
  readonly address: Code;
}

export function floatName(type: Scalar): Float {
  return type === TYPES.f32 ? "float" : "double";
}

/** Whether a field holds `value`, which means missing; or with `negated`, whether it does not. */
export function holdsMissing({ helper }: Unit, field: Field, value: number, x: Lvalue, negated = false): Code {
  const { type, sentinel, sentinelName } = field;
  if (!type.range)
    return code`${negated && "!"}${helper(`${floatName(type)}_equals`)}(${x.address}, ${literal(value, type)})`;
  return code`${x.value} ${negated ? "!=" : "=="} ${value === sentinel ? sentinelName : literal(value, type)}`;
}

/** Undefined when every number passes. */
function thresholdCode({ helper }: Unit, comparison: Comparison, type: Scalar, x: Lvalue): Code | undefined {
  const { operator, threshold } = comparison;
  const [written, limit] = asWritten(comparison);
  if (type === TYPES.bool) return code`${operator === "<=" && "!"}${x.value}`;
  if (type.range) return threshold < type.range[1] ? code`${x.value} ${written} ${literal(limit, type)}` : undefined;
  const float = floatName(type);
  if (threshold === Infinity) return code`!${helper(`${float}_is_nan`)}(${x.address})`;
  return code`${helper(`${float}_${operator === "<=" ? "at_most" : "above"}`)}(${x.address}, ${literal(threshold, type)})`;
}

/** Undefined when no reading passes. */
export function comparisonCode(unit: Unit, condition: Comparison, field: Field): Code | undefined {
  if (condition.threshold === Infinity && condition.operator === ">") return undefined;
  const x = { value: access(field), address: code`&${access(field)}` };
  const exclusions = condition.excluded.map((value) => holdsMissing(unit, field, value, x, true));
  return join([thresholdCode(unit, condition, field.type, x), ...exclusions], " && ");
}

/** A long run of clauses in brackets of `GROUP`, since clang takes time in the square of one run's length. */
function grouped(clauses: readonly Code[]): readonly Code[] {
  if (clauses.length <= GROUP) return clauses;
  return clauses.map((clause, at) => {
    const closes = at % GROUP === GROUP - 1 || at === clauses.length - 1;
    const opens = at % GROUP === 0;
    return opens === closes ? clause : opens ? code`(${clause}` : code`${clause})`;
  });
}

/** The condition's lines, of which there are none when no category passes. A code outside the enum is unknown. */
export function membershipCode(
  { helper }: Unit,
  condition: Membership,
  field: Field,
  locals: Set<Code>,
  suffix: "code" | "ruled" = "code",
): Code[] {
  const { members = [], type, name } = field;
  const missing = members[members.length - 1];
  const listed = [...condition.codes.map((each) => members[each]), ...(condition.missing ? [missing] : [])];
  if (listed.length === 0) return [];
  const value = type.range ? access(field) : code`${name}_${suffix}`;
  if (!type.range) {
    locals.add(code`const long ${value} = ${helper(`${floatName(type)}_to_code`)}(&${access(field)}, ${missing});`);
  }
  return wrap(grouped(listed.map((member) => code`${value} == ${member}`)), " ||");
}
