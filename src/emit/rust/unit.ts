// The program being printed as Rust, with its names.

import type { Code } from "../code.ts";
import type { Program } from "../program/program.ts";
import type { Api } from "./api.ts";
import type { Call } from "./helpers.ts";

export interface Unit {
  readonly program: Program;
  /** The names that the trees use. They differ from the caller's where features are computed. */
  readonly api: Api;
  readonly call: Call;
}

/** The statements of a function, which have `input` in scope. The last is its value. */
export interface Body {
  readonly text: Code;
  readonly readsInput: boolean;
}

/** The trees of a program as Rust. */
export interface Layout {
  /** Paragraphs of the module. */
  readonly definitions: readonly Code[];
  readonly predict: Body;
  readonly probabilities?: Body;
}
