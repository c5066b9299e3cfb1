import * as v from "valibot";
import { type OptionsOf, option } from "./declare.ts";
import { columnOptions } from "./reading.ts";

export const labelSchema: v.GenericSchema<string | number> = v.union([v.string(), v.number()]);

export const evaluateOptions = {
  weight: columnOptions.weight,
  positive: option(
    labelSchema,
    "LABEL",
    "of two labels, the one that precision, recall and F1 are for (default: the second)",
  ),
};

export type EvaluateOptions = OptionsOf<typeof evaluateOptions>;
