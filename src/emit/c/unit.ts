// A translation unit: the program being printed as C, with its names and the helpers that it has called so far.

import { type Code, code } from "../code.ts";
import { Helpers } from "../helpers.ts";
import type { Language, Program } from "../program/program.ts";
import { type Api, describeApi } from "./api.ts";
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
  readonly api: Api;
  readonly macros: Macros;
  readonly helpers: Helpers<Helper>;
  /** A helper's name. The header then defines it. */
  helper(name: Helper): Code;
}

export function openUnit(program: Program, name: string): Unit {
  const api = describeApi(program.signature, program.model.labels, name);
  const macros = new Macros();
  const helper = (wanted: Helper): Code => {
    helpers.use(wanted);
    return code`${api.prefix}_${wanted}`;
  };
  const helpers = new Helpers(helperDefinitions({ program, api, macros, helper }));
  return { program, api, macros, helpers, helper };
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
