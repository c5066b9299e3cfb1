// Makes commander's flags from option declarations.

import { type Command, Option as Flag } from "commander";
import { type Declarations, flagOf, type Option } from "../workflow/options/declare.ts";
import { readValue } from "../workflow/options/flag-text.ts";

function flagFor(name: string, option: Option): Flag {
  if (!option.placeholder) return new Flag(flagOf(name), option.help);
  return new Flag(`${flagOf(name)} <${option.placeholder}>`, option.help).argParser((text, earlier: unknown) =>
    option.repeats ? [...((earlier as string[] | undefined) ?? []), text] : readValue(option.schema, text, earlier),
  );
}

/** Lists the flags of the options `names` first in the help of `command`. Call it after `addFlags`. */
export function listFirst(command: Command, names: readonly string[]): void {
  const common = names.flatMap((name) => command.options.filter((flag) => flag.long === flagOf(name)));
  for (const flag of common) flag.helpGroup("Common options:");
  // Commander orders the groups by their first flags, and has no call that moves a flag.
  Object.assign(command, { options: [...new Set([...common, ...command.options])] });
}

/** Gives `command` a flag for each option, under `heading` in its help. */
export function addFlags(command: Command, heading: string, declarations: Declarations): void {
  for (const [name, option] of Object.entries(declarations)) {
    const flag = flagFor(name, option).helpGroup(`${heading}:`);
    // To commander `--no-header` negates `header`; here the flag is the option `noHeader`, as in the library.
    flag.negate = false;
    command.addOption(flag);
  }
}
