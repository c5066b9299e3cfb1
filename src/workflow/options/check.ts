// Checks given options against their declarations: first each value, and then whether each option applies.

import * as v from "valibot";
import { EspalierError, quote, suggest } from "../../error.ts";
import { isRecord } from "../../json.ts";
import { type Declarations, flagOf, flagsFor, type Option } from "./declare.ts";
import { isGiven, type OptionFacts } from "./requirements.ts";

function expectation(issue: v.BaseIssue<unknown>, { placeholder }: Option): string {
  if (issue.type === "min_value") return `at least ${issue.requirement}`;
  if (issue.type === "max_value") return `at most ${issue.requirement}`;
  if (issue.type === "gt_value") return `more than ${issue.requirement}`;
  if (issue.type === "lt_value") return `less than ${issue.requirement}`;
  if (issue.type === "integer") return "a whole number";
  if (issue.type === "number") return "a number";
  if (issue.type === "array") return "a list";
  return placeholder || "true or false";
}

/** Throws unless every option is declared and has a valid value. The caller checks the values named in `others`. */
export function checkValues(declarations: Declarations, options: object, others: readonly string[] = []): void {
  if (!isRecord(options) || options instanceof Promise)
    throw new EspalierError("options are given as one object, with a field for each.");
  for (const [name, value] of Object.entries(options)) {
    if (others.includes(name)) continue;
    if (!Object.hasOwn(declarations, name)) {
      throw new EspalierError(`there is no option ${quote(name)}.`, {
        remedy: suggest(name, [...new Set([...Object.keys(declarations), ...others])]),
      });
    }
    const issue = value === undefined ? undefined : v.safeParse(declarations[name].schema, value).issues?.[0];
    if (issue) {
      throw new EspalierError(
        `${flagOf(name)} takes ${expectation(issue, declarations[name])}, not ${issue.received}.`,
      );
    }
  }
}

/**
 * Throws for the first given option that does not apply, judging by the other options and by `facts`. A command calls
 * this again as it learns more facts. The values must have been checked. `file` is the file that the facts describe.
 */
export function checkApplicable(
  declarations: Declarations,
  options: object,
  facts: OptionFacts = {},
  file?: string,
): void {
  const given = options as Readonly<Record<string, never>>;
  for (const [name, { applies }] of Object.entries(declarations)) {
    if (!isGiven(given[name])) continue;
    for (const requirement of applies) {
      const refusal = requirement(given[name], given, facts);
      if (!refusal) continue;
      const subject = (refusal.ofValue && flagsFor(name, given[name]).join(" ")) || flagOf(name);
      throw new EspalierError(`${subject} ${refusal.problem}.`, { ...(file && { file }), remedy: refusal.remedy });
    }
  }
}

/** Both checks. */
export function checkOptions(
  declarations: Declarations,
  options: object,
  facts?: OptionFacts,
  others?: readonly string[],
): void {
  checkValues(declarations, options, others);
  checkApplicable(declarations, options, facts);
}
