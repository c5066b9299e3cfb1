// The options of `evaluate`, which every command that scores a table shares.

import * as v from "valibot";
import { type OptionsOf, option } from "./declare.ts";
import { columnOptions, recordingOption } from "./reading.ts";
import { onlyIf } from "./requirements.ts";

export const labelSchema: v.GenericSchema<string | number | boolean> = v.union([v.string(), v.number(), v.boolean()]);

const ofTwoLabels = onlyIf(
  "classes",
  (classes) => classes === 2,
  (classes) => `picks one of two labels, and ${classes === 0 ? "this model predicts a value" : `there are ${classes}`}`,
);

export const evaluateOptions = {
  weight: columnOptions.weight,
  recording: recordingOption,
  positive: option(
    labelSchema,
    "LABEL",
    "of two labels, the one that precision, recall and F1 are for (default: the rarer for --metric, or else the second)",
    { applies: [ofTwoLabels] },
  ),
};

export type EvaluateOptions = OptionsOf<typeof evaluateOptions>;
