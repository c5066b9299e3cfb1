// A translation unit: the program being printed as C, with its names and the helpers that it has called so far.

import { type Code, code } from "../code.ts";
import { Helpers } from "../helpers.ts";
import type { Language, Program } from "../program/program.ts";
import { type Api, describeApi } from "./api.ts";
import { recordApi } from "./formulas.ts";
import { type Helper, helperDefinitions } from "./helpers.ts";
import { Macros } from "./macros.ts";

export const C: Language = {
  // Well within the nesting that C99 promises, and small enough that compile time stays linear.
  limits: { splits: 250, depth: 24 },
  typed: true,
  narrowsCategories: false,
  listsProbabilities: false,
  stopsVoting: true,
};

export interface Unit {
  readonly program: Program;
  /** The names that the caller uses, and those that the trees use. They differ where features are computed. */
  readonly caller: Api;
  readonly api: Api;
  readonly macros: Macros;
  readonly helpers: Helpers<Helper>;
  /** A helper's name. The header then defines it. */
  helper(name: Helper): Code;
}

export function openUnit(program: Program, name: string): Unit {
  const { signature, computation, model } = program;
  const caller = describeApi(computation?.caller ?? signature, model.labels, name);
  const api = recordApi(caller, computation);
  const macros = new Macros();
  const helper = (wanted: Helper): Code => {
    helpers.use(wanted);
    return code`${api.prefix}_${wanted}`;
  };
  const helpers = new Helpers(helperDefinitions({ program, caller, api, macros, helper }));
  return { program, caller, api, macros, helpers, helper };
}

/** The trees of a program as C. The bodies have `input` in scope. */
export interface Layout {
  /** Paragraphs at file scope. */
  readonly definitions: readonly Code[];
  /** For a single tree, the body of `predict`. For an ensemble, statements that add every tree to `totals`. */
  readonly body: Code;
  /** For a single tree, statements that fill `probabilities`. */
  readonly probabilities?: Code;
}
