// The options of `build`.

import * as v from "valibot";
import { type OptionsOf, option, requiring, toggle } from "./declare.ts";
import { forceOption } from "./output.ts";
import { notWith } from "./requirements.ts";

export const CONFIG_FILE = "espalier.config.json";

export const buildOptions = {
  config: option(v.string(), "FILE", "the config file", { default: CONFIG_FILE }),
  check: toggle("write nothing, and fail if any output is stale", { applies: [notWith("watch")] }),
  force: requiring(forceOption.force, notWith("check", { reason: "a check writes nothing" })),
};

export type BuildOptions = OptionsOf<typeof buildOptions>;
