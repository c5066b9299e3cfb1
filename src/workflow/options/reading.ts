import * as v from "valibot";
import { choice, names, type OptionsOf, option, repeated, toggle, wholeNumber } from "./declare.ts";

/** How to read a file. */
export const readingOptions = {
  delimiter: option(
    v.string(),
    "TEXT",
    "what parts the cells: a character, tab or space (default: found from the file)",
  ),
  decimal: choice(
    [".", ","],
    "the decimal mark; the other one then sets thousands apart (default: found from the file)",
  ),
  encoding: option(v.string(), "NAME", "the text's encoding, such as windows-1252 or gbk (default: utf-8)"),
  header: toggle("the first row is the header, even if it looks like data"),
  noHeader: toggle("the first row is data; the columns are c1, c2, ..."),
  names: option(names, "A,B", "the columns' names, for a file with no header; with --header, in place of its own"),
  skipLines: option(wholeNumber(0), "N", "the number of lines above the header (default: found from the file)"),
  unitsRow: toggle("skip the row under the header"),
  na: repeated("TEXT", "more ways that a missing cell is written, such as -200 or none,unknown"),
  threads: option(
    wholeNumber(1, 256),
    "N",
    "the most threads to use, which never changes a result (default: all cores)",
  ),
};

/** What each column is for. */
export const columnOptions = {
  target: option(v.string(), "COL", "the column to predict"),
  ignore: option(names, "A,B", "columns to leave out"),
  keep: option(names, "A,B", "columns to use though they look like ids, timestamps or free text"),
  categorical: option(names, "A,B", "columns to read as categories, exactly as they are spelled"),
  task: choice(["classification", "regression"], "whether the target is classes or a value (default: found from it)"),
  weight: option(v.string(), "COL", "the column that holds each row's weight"),
  group: option(v.string(), "COL", "the column whose rows are held out together, such as a patient or a device"),
};

export type ReadingOptions = OptionsOf<typeof readingOptions>;
export type ColumnOptions = OptionsOf<typeof columnOptions>;
