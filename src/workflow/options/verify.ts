// The options of `verify`.

import * as v from "valibot";
import { FORMAT_NAMES } from "../../emit/formats.ts";
import { CHIPS } from "../../emit/target.ts";
import { choice, type OptionsOf, option, requiring, wholeNumber } from "./declare.ts";
import { forceOption } from "./output.ts";
import { onlyIf, onlyWith } from "./requirements.ts";

export const verifyOptions = {
  format: choice(
    FORMAT_NAMES.filter((name) => name !== "model"),
    "the files' format, whatever their extensions",
  ),
  rows: option(wholeNumber(1), "N", "about how many test rows to generate (default: all, or a few seconds' worth)"),
  chip: choice(CHIPS, "also measure C's flash and stack, with this chip's cross compiler, and fit --vectors to it", {
    applies: [
      onlyIf(
        "formats",
        (formats) => formats.includes("c") || formats.includes("reader") || formats.includes("binary-reader"),
        "measures C, and none of these files is a .h",
      ),
    ],
  }),
  vectors: option(v.string(), "FILE", "write test vectors for a self-test, as .h, .js, .json or .csv", {
    applies: [
      onlyIf(
        "takesSamples",
        (takes) => !takes,
        "writes single rows, and a model that was trained with --window takes recordings",
      ),
    ],
  }),
  force: requiring(forceOption.force, onlyWith("vectors", { reason: "no other file is written" })),
};

export type VerifyOptions = OptionsOf<typeof verifyOptions>;
