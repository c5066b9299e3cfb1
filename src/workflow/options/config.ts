// The keys of one model in the config file.

import * as v from "valibot";
import { type OptionsOf, option } from "./declare.ts";
import { outputOptions } from "./output.ts";
import { columnOptions, readingOptions } from "./reading.ts";
import { trainingOptions } from "./training.ts";

const paths = v.union([v.string(), v.pipe(v.array(v.string()), v.minLength(1))]);

// `--force` replaces another program's file, so a person must give the flag each time.
const { force: _force, ...writing } = outputOptions;

/** What the config file may say of one model: the `train` command's arguments. */
export const modelOptions = {
  data: option(paths, "a path or a list of paths", "the table: one file, or several with the same columns"),
  out: option(paths, "a path or a list of paths", "the files to write, whose extensions set their formats"),
  ...columnOptions,
  ...readingOptions,
  ...trainingOptions,
  ...writing,
};

export const REQUIRED = ["data", "target", "out"] as const;

export type ModelOptions = OptionsOf<typeof modelOptions>;
