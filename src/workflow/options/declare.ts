// Declares an option: its valibot schema, help, default and requirements. The library's types and checks, the flags,
// the grid, the config file's schema and the table in the docs all come from that one declaration.

import * as v from "valibot";
import { isRecord } from "../../json.ts";
import type { Requirement } from "./requirements.ts";

export interface Option<Value = unknown, Default = unknown> {
  readonly schema: v.GenericSchema<Value>;
  /** What stands for the value in help, such as `N` or `COL=P`. Empty for a switch. */
  readonly placeholder: string;
  readonly help: string;
  /** Undefined where the default depends on the data or on other options. The help then describes the default. */
  readonly default: Default;
  /** Where the option applies. The first requirement that is not met refuses the option. */
  readonly applies: readonly Requirement<never>[];
  /** Whether `--grid` may vary the option. */
  readonly tunable?: boolean;
  /** Whether a list's flag is given once per item, so that an item may hold a comma. */
  readonly repeats?: boolean;
}

/** The parts of a declaration that may be left out. */
interface Traits<Value, Default> extends Pick<Option, "tunable" | "repeats"> {
  readonly default?: Default;
  readonly applies?: readonly Requirement<NoInfer<Value>>[];
}

/** Options by their library names: the flags, in camel case. */
export type Declarations = Readonly<Record<string, Option>>;

type ValueOf<O extends Option> = v.InferOutput<O["schema"]>;

export type OptionsOf<D extends Declarations> = { readonly [Name in keyof D]?: ValueOf<D[Name]> | undefined };

/** For `satisfies`, where a lower folder has the options' type: exactly one declaration for each field. */
export type DeclarationsOf<Options> = { readonly [Name in keyof Options]-?: Option<NonNullable<Options[Name]>> };

export function option<Value, const Default extends Value | undefined = undefined>(
  schema: v.GenericSchema<Value>,
  placeholder: string,
  help: string,
  traits: Traits<Value, Default> = {},
): Option<Value, NoInfer<Default>> {
  return {
    ...traits,
    schema,
    placeholder,
    help: traits.default === undefined ? help : `${help} (default: ${traits.default})`,
    default: traits.default as Default,
    applies: traits.applies ?? [],
  };
}

/** A list whose flag is given once per item. */
export function repeated(placeholder: string, help: string): Option<readonly string[], undefined> {
  return option(names, placeholder, help, { repeats: true });
}

export function toggle(help: string, traits?: Traits<boolean, undefined>): Option<boolean, undefined> {
  return option(v.boolean(), "", help, traits);
}

export function choice<const Word extends string, const Default extends Word | undefined = undefined>(
  words: readonly Word[],
  help: string,
  traits?: Traits<Word, Default>,
): Option<Word, NoInfer<Default>> {
  return option<Word, Default>(v.picklist(words), words.join("|"), help, traits);
}

/** Another command's option, with further requirements. */
export function requiring<O extends Option>(declared: O, ...requirements: Requirement[]): O {
  return { ...declared, applies: [...declared.applies, ...requirements] };
}

export function eachRequiring<D extends Declarations>(declarations: D, requirement: Requirement): D {
  const entries = Object.entries(declarations).map(([name, declared]) => [name, requiring(declared, requirement)]);
  return Object.fromEntries(entries);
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

/** The flags that give an option this value: one flag, or one for each `KEY=VALUE` pair. */
export function flagsFor(name: string, value: unknown): string[] {
  if (value === true) return [flagOf(name)];
  const texts = isRecord(value) ? Object.entries(value).map((pair) => pair.join("=")) : [value];
  return texts.map((text) => `${flagOf(name)} ${text}`);
}

/** The options that `declarations` declares and that have a value. */
export function pickOptions<D extends Declarations>(declarations: D, options: OptionsOf<D>): OptionsOf<D> {
  const given = Object.keys(declarations).filter((name) => options[name] !== undefined);
  return Object.fromEntries(given.map((name) => [name, options[name]])) as OptionsOf<D>;
}

/** Every declared option's value, or else its default. */
export function withDefaults<D extends Declarations>(
  declarations: D,
  options: OptionsOf<D>,
): { readonly [Name in keyof D]: ValueOf<D[Name]> | D[Name]["default"] } {
  const entries = Object.entries(declarations).map(([name, declared]) => [name, options[name] ?? declared.default]);
  return Object.fromEntries(entries);
}
