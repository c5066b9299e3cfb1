import * as v from "valibot";
import { numberFrom, type OptionsOf, option, wholeNumber } from "./declare.ts";
import { columnOptions } from "./reading.ts";

export const diffOptions = {
  target: option(v.string(), "COL", "the column of the data that holds the true answers (default: the models' target)"),
  weight: columnOptions.weight,
  tolerance: option(numberFrom(0), "AMOUNT", "the most that a value may move without counting as a change"),
  failAbove: option(numberFrom(0, 1), "SHARE", "fail only when more than this share of the data's rows change"),
  maxRules: option(
    v.union([wholeNumber(0), v.picklist(["all"])]),
    "N|all",
    "the most rules to list (default: 50 in text and markdown, otherwise all)",
  ),
};

export type DiffSettings = OptionsOf<typeof diffOptions>;
