// The options of `diff`.

import * as v from "valibot";
import { numberFrom, type OptionsOf, option, requiring, wholeNumber } from "./declare.ts";
import { columnOptions } from "./reading.ts";
import { needsData, onlyFor } from "./requirements.ts";

/** As many rules as a reviewer reads, and a comment on a pull request holds. */
export const RULES_SHOWN = 50;

export const diffOptions = {
  target: option(
    v.string(),
    "COL",
    "the column of the data that holds the true labels or values (default: the models' target)",
    {
      applies: [needsData],
    },
  ),
  weight: requiring(columnOptions.weight, needsData),
  tolerance: option(numberFrom(0), "AMOUNT", "the largest difference in a regression prediction that is not a change", {
    applies: [onlyFor("regression")],
  }),
  failAbove: option(numberFrom(0, 1), "FRACTION", "fail only when more than this fraction of the data's rows change", {
    applies: [needsData],
  }),
  maxRules: option(
    v.union([wholeNumber(0), v.picklist(["all"])]),
    "N|all",
    `the maximum number of rules to list (default: ${RULES_SHOWN} in text and markdown, otherwise all)`,
  ),
};

export type DiffSettings = OptionsOf<typeof diffOptions>;
