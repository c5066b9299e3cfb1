// Conditions as C. Each is false for a missing value: NaN fails the comparison of bits, a sentinel that would pass is
// ruled out, and a missing category is named only if it belongs. program/route-missing.ts has turned the test to suit.

import { type Code, code, join, wrap } from "../code.ts";
import type { Comparison, Membership } from "../program/program.ts";
import { type Scalar, TYPES } from "../program/scalars.ts";
import { access, type Field } from "./api.ts";
import type { Float } from "./helpers.ts";
import { literal } from "./syntax.ts";
import type { Unit } from "./unit.ts";

const GROUP = 32;

export function floatName(type: Scalar): Float {
  return type === TYPES.f32 ? "float" : "double";
}

/** Undefined when no reading passes. */
export function comparisonCode({ helper }: Unit, condition: Comparison, field: Field): Code | undefined {
  const { operator, threshold, excludesSentinel } = condition;
  const { type } = field;
  const x = access(field);
  if (type.range) {
    const compared = threshold < type.range[1] && code`${x} ${operator} ${literal(threshold, type)}`;
    return join([compared, excludesSentinel && code`${x} != ${field.sentinelName}`], " && ");
  }
  const float = floatName(type);
  if (threshold === Infinity) return operator === "<=" ? code`!${helper(`${float}_is_nan`)}(&${x})` : undefined;
  return code`${helper(`${float}_${operator === "<=" ? "at_most" : "above"}`)}(&${x}, ${literal(threshold, type)})`;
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
export function membershipCode({ helper }: Unit, condition: Membership, field: Field, locals: Set<Code>): Code[] {
  const { members = [], type, name } = field;
  const missing = members[members.length - 1];
  const listed = [...condition.codes.map((each) => members[each]), ...(condition.missing ? [missing] : [])];
  if (listed.length === 0) return [];
  const value = type.range ? access(field) : code`${name}_code`;
  if (!type.range) {
    locals.add(code`const long ${value} = ${helper(`${floatName(type)}_to_code`)}(&${access(field)}, ${missing});`);
  }
  return wrap(grouped(listed.map((member) => code`${value} == ${member}`)), " ||");
}
