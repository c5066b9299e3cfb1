// A translation unit: the program being printed as C, with its names and the helpers that it has called so far.

import type { Label } from "../../model/model.ts";
import { type Code, code } from "../code.ts";
import { Helpers } from "../helpers.ts";
import type { Language, Program } from "../program/program.ts";
import type { TypedStream } from "../program/stream.ts";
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
  /** For a stream, whose program is that of a window. */
  readonly stream?: TypedStream;
  readonly macros: Macros;
  readonly helpers: Helpers<Helper>;
  /** A helper's name. The header then defines it. */
  helper(name: Helper): Code;
}

/** The names that the caller uses, and those that the trees use. */
export function describeApis(
  { signature, computation }: Pick<Program, "signature" | "computation">,
  labels: readonly Label[],
  name: string,
  stream?: TypedStream,
): Pick<Unit, "caller" | "api"> {
  const caller = describeApi(stream?.sample ?? computation?.caller ?? signature, labels, name);
  if (!stream) return { caller, api: recordApi(caller, computation) };
  return { caller, api: { ...describeApi(signature, labels, name), inputType: code`${caller.prefix}_window` } };
}

export function openUnit(program: Program, name: string, stream?: TypedStream): Unit {
  const { caller, api } = describeApis(program, program.model.labels, name, stream);
  const macros = new Macros();
  const helper = (wanted: Helper): Code => {
    helpers.use(wanted);
    return code`${api.prefix}_${wanted}`;
  };
  const helpers = new Helpers(helperDefinitions({ program, caller, api, macros, helper }));
  return { program, caller, api, stream, macros, helpers, helper };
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
