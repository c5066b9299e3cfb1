// Each option is declared once, as a valibot schema with its help. The library's types and checks, the flags,
// the config file's schema and the table in the docs all come from that declaration.

import * as v from "valibot";
import { EspalierError, quote, suggest } from "../../error.ts";
import { isRecord } from "../../json.ts";

export interface Usage {
  /** What stands for the value in help, such as `N` or `COL=P`. Empty for a switch. */
  readonly placeholder: string;
  readonly help: string;
  /** Whether a list's flag is given once per item, so that an item may hold a comma. */
  readonly repeats?: boolean;
}

export type Option<Schema extends v.GenericSchema = v.GenericSchema> = v.OptionalSchema<Schema, undefined> & Usage;

/** Options by their library names: the flags, in camel case. */
export type Declarations = Readonly<Record<string, Option>>;

export type OptionsOf<D extends Declarations> = { readonly [Name in keyof D]?: v.InferOutput<D[Name]> };

export function option<Schema extends v.GenericSchema>(
  schema: Schema,
  placeholder: string,
  help: string,
): Option<Schema> {
  return { ...v.optional(schema), placeholder, help };
}

/** A list whose flag is given once per item. */
export function repeated(placeholder: string, help: string): Option<v.GenericSchema<readonly string[]>> {
  return { ...option(v.array(v.string()), placeholder, help), repeats: true };
}

export function toggle(help: string): Option<v.GenericSchema<boolean>> {
  return option(v.boolean(), "", help);
}

export function choice<const Word extends string>(words: readonly Word[], help: string): Option<v.GenericSchema<Word>> {
  return option(v.picklist(words), words.join("|"), help);
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): v.GenericSchema<number> {
  return v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));
}

export function numberFrom(least: number, most = Number.MAX_VALUE): v.GenericSchema<number> {
  return v.pipe(v.number(), v.minValue(least), v.maxValue(most));
}

/** Column names; `a,b` as a flag. */
export const names: v.GenericSchema<readonly string[]> = v.array(v.string());

export function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

function expectation(issue: v.BaseIssue<unknown>, usage: Usage): string {
  if (issue.type === "min_value") return `at least ${issue.requirement}`;
  if (issue.type === "max_value") return `at most ${issue.requirement}`;
  if (issue.type === "gt_value") return `more than ${issue.requirement}`;
  if (issue.type === "lt_value") return `less than ${issue.requirement}`;
  if (issue.type === "integer") return "a whole number";
  if (issue.type === "number") return "a number";
  if (issue.type === "array") return "a list";
  return usage.placeholder || "true or false";
}

/** Throws unless every option given is declared and valid. Those named in `others` are the caller's to check. */
export function checkOptions(declarations: Declarations, options: object, others: readonly string[] = []): void {
  if (!isRecord(options) || options instanceof Promise)
    throw new EspalierError("options are given as one object, with a field for each.");
  for (const [name, value] of Object.entries(options)) {
    if (others.includes(name)) continue;
    if (!Object.hasOwn(declarations, name)) {
      throw new EspalierError(`there is no option ${quote(name)}.`, {
        remedy: suggest(name, [...Object.keys(declarations), ...others]),
      });
    }
    const issue = v.safeParse(declarations[name], value).issues?.[0];
    if (issue) {
      throw new EspalierError(
        `${flagOf(name)} takes ${expectation(issue, declarations[name])}, not ${issue.received}.`,
      );
    }
  }
}

/** Those of `options` that `declarations` declares and that have a value. */
export function pickOptions<D extends Declarations>(declarations: D, options: OptionsOf<D>): OptionsOf<D> {
  const given = Object.keys(declarations).filter((name) => options[name] !== undefined);
  return Object.fromEntries(given.map((name) => [name, options[name]])) as OptionsOf<D>;
}
