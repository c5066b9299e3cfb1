import * as v from "valibot";
import { type OptionsOf, option, toggle } from "./declare.ts";
import { forceOption } from "./output.ts";

export const CONFIG_FILE = "espalier.config.json";

export const buildOptions = {
  config: option(v.string(), "FILE", `the config file (default: ${CONFIG_FILE})`),
  check: toggle("write nothing, and fail if any output is stale"),
  ...forceOption,
};

export type BuildOptions = OptionsOf<typeof buildOptions>;
