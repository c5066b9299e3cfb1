// Conditions as Rust. Each is false for a missing value: NaN fails a comparison, a code that would pass is ruled out,
// and a missing category is named only if it belongs. program/route-missing.ts has turned the test to suit.

import { type Code, code, indent, join, lines, wrap } from "../code.ts";
import { asWritten, type Clause, type Comparison, type Condition, type Membership } from "../program/program.ts";
import { type Scalar, TYPES } from "../program/scalars.ts";
import { access, type Field, missingCode } from "./api.ts";
import { literal } from "./syntax.ts";

/** Undefined when every number passes. */
function thresholdCode(comparison: Comparison, type: Scalar, x: Code): Code | undefined {
  const { operator, threshold } = comparison;
  const [written, limit] = asWritten(comparison);
  if (type === TYPES.bool) return code`${operator === "<=" && "!"}${x}`;
  if (threshold === Infinity) return code`!${x}.is_nan()`;
  if (threshold === type.range?.[1]) return undefined;
  // Clippy refuses `<=` with a type's least value.
  return code`${x} ${written === "<=" && limit === type.range?.[0] ? "==" : written} ${literal(limit, type)}`;
}

function comparisonCode(condition: Comparison, field: Field): Code | undefined {
  if (condition.threshold === Infinity && condition.operator === ">") return undefined;
  const x = access(field);
  const exclusions = condition.excluded.map((value) => code`${x} != ${missingCode(field, value)}`);
  return join([thresholdCode(condition, field.type, x), ...exclusions], " && ");
}

function membershipCode({ codes, missing }: Membership, field: Field): Code | undefined {
  const { members = [], enumName, place } = field;
  const listed = [...codes, ...(missing ? [members.length - 1] : [])].map((at) => code`${enumName}::${members[at]}`);
  if (listed.length === 0) return undefined;
  const value = place ? code`${enumName}::from_code(${access(field)})` : access(field);
  if (listed.length === 1) return code`${value} == ${listed[0]}`;
  const rows = wrap(listed, " |");
  if (rows.length === 1) return code`matches!(${value}, ${rows[0]})`;
  return code`matches!(\n${indent(lines([code`${value},`, ...rows]), 4)}\n)`;
}

/** Undefined when no reading passes. */
export function conditionCode(condition: Condition, field: Field): Code | undefined {
  return condition.kind === "compare" ? comparisonCode(condition, field) : membershipCode(condition, field);
}

/** A rule's conditions, joined. */
export function conjunctionCode(clauses: readonly Clause[], fields: readonly Field[]): Code {
  const terms = clauses.map(({ condition, negated }) => {
    const printed = conditionCode(condition, fields[condition.feature]) ?? code`false`;
    if (!negated) return printed;
    if (/^!\S*$/.test(printed)) return printed.slice(1) as Code;
    if (/^\S+ == \S+$/.test(printed)) return printed.replace(" == ", " != ") as Code;
    return printed.startsWith("matches!") ? code`!${printed}` : code`!(${printed})`;
  });
  return join(terms, " && ") || code`true`;
}

/** `otherwise`, unless one of the `tests` finds a reading missing. */
export function unlessMissing(tests: readonly Code[], missing: Code, otherwise: Code): Code {
  return tests.length > 0 ? code`if ${join(tests, " || ")} { ${missing} } else { ${otherwise} }` : otherwise;
}

/** The conditions under which a field is missing, NaN aside. */
export function missingTests(field: Field, x = access(field)): Code[] {
  return field.missing.map((value) => code`${x} == ${missingCode(field, value)}`);
}
