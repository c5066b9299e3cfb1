// The options that say how to read a table's files, and what each column is for.

import * as v from "valibot";
import type { ReadSettings } from "../../data/read/settings.ts";
import type { ColumnChoices } from "../../data/select.ts";
import {
  choice,
  type DeclarationsOf,
  names,
  type OptionsOf,
  option,
  repeated,
  toggle,
  wholeNumber,
} from "./declare.ts";
import { notWith, onlyIf } from "./requirements.ts";

const notForFormat = (format: string): string => `does not apply to ${format}`;
const onlyDelimited = onlyIf("tableFormat", (format) => format === "delimited", notForFormat);
const onlyRows = onlyIf("tableFormat", (format) => format === "delimited" || format === "a workbook", notForFormat);
const onlyText = onlyIf("tableFormat", (format) => format === "delimited" || format === "JSON", notForFormat);

/** How to read a file. */
export const readingOptions = {
  sheet: option(v.string(), "NAME", "the workbook's sheet (default: the only one that holds a table)", {
    applies: [
      onlyIf(
        "tableFormat",
        (format) => format === "a workbook",
        () => "applies only to a workbook",
      ),
    ],
  }),
  delimiter: option(
    v.string(),
    "TEXT",
    "the field separator: a character, tab or space (default: found from the file)",
    { applies: [onlyDelimited] },
  ),
  decimal: choice(
    [".", ","],
    "the decimal mark; the other one is then the thousands separator (default: found from the file)",
  ),
  encoding: option(v.string(), "NAME", "the text's encoding, such as windows-1252 or gbk", {
    default: "utf-8",
    applies: [onlyText],
  }),
  header: toggle("the first row is the header, even if it looks like data", {
    applies: [notWith("noHeader"), onlyRows],
  }),
  noHeader: toggle("the first row is data; the columns are c1, c2, ...", { applies: [onlyRows] }),
  names: option(names, "A,B", "the columns' names, for a file with no header; with --header, in place of its own", {
    applies: [onlyRows],
  }),
  skipLines: option(wholeNumber(0), "N", "the number of lines above the header (default: found from the file)", {
    applies: [onlyRows],
  }),
  unitsRow: toggle("skip the row under the header", { applies: [onlyRows] }),
  skipBadLines: toggle("leave out and count the lines that are truncated, garbled or not data", {
    applies: [onlyText],
  }),
  na: repeated("TEXT", "more strings that mean a missing value, such as -200 or none,unknown"),
  threads: option(
    wholeNumber(1, 256),
    "N",
    "the maximum number of threads, which never changes a result (default: all cores)",
  ),
} satisfies DeclarationsOf<Omit<ReadSettings, "verbatim">>;

/** What each column is for. */
export const columnOptions = {
  target: option(v.string(), "COL", "the column to predict"),
  ignore: option(names, "A,B", "columns to leave out"),
  keep: option(
    names,
    "A,B",
    "columns to use even if they look like ids or free text; a timestamp gives hour, weekday, month and year features",
  ),
  categorical: option(names, "A,B", "columns to read as categories, exactly as they are spelled"),
  task: choice(["classification", "regression"], "the kind of prediction (default: detected from the target)"),
  weight: option(v.string(), "COL", "the column of sample weights"),
  group: option(v.string(), "COL", "the column whose rows are held out together, such as a patient or a device"),
  derive: repeated("NAME=EXPR", "a feature from a formula, such as 'power=torque*speed'; may repeat"),
} satisfies DeclarationsOf<ColumnChoices & { derive?: readonly string[] }>;

export const recordingOption = option(
  v.string(),
  "COL",
  "the column that says which recording a sample is from; a new file always starts a new one",
  {
    applies: [onlyIf("takesSamples", Boolean, "is for a model that was trained with --window")],
  },
);

export type ReadingOptions = OptionsOf<typeof readingOptions>;
export type ColumnOptions = OptionsOf<typeof columnOptions>;
