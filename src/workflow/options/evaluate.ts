// The options of `evaluate`, which every command that scores a table shares.

import * as v from "valibot";
import { type OptionsOf, option } from "./declare.ts";
import { columnOptions, recordingOption } from "./reading.ts";
import { onlyIf } from "./requirements.ts";

export const labelSchema: v.GenericSchema<string | number | boolean> = v.union([v.string(), v.number(), v.boolean()]);

const ofTwoLabels = onlyIf(
  "classes",
  (classes) => classes === 2,
  (classes) => `picks one of two classes, and ${classes === 0 ? "this is a regression model" : `there are ${classes}`}`,
);

export const evaluateOptions = {
  weight: columnOptions.weight,
  recording: recordingOption,
  positive: option(
    labelSchema,
    "LABEL",
    "the positive class, for binary precision, recall and F1 (default: the rarer for --metric, or else the second)",
    { applies: [ofTwoLabels] },
  ),
};

export type EvaluateOptions = OptionsOf<typeof evaluateOptions>;
