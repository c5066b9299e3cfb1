// The notices that reading gives.

import { basename } from "node:path";
import { quote } from "../error.ts";
import { counted, nameList, plural } from "../text.ts";

const MOST_NOTICES = 6;

/** A model file keeps its notices, so they name no folder. */
export function fileText(file: string): string {
  return quote(basename(file));
}

/** Such as `lines 2, 3 of "log.csv"`. */
export function linesText(lines: readonly number[], file: string): string {
  return `${plural(lines.length, "line")} ${nameList(lines, String)} of ${fileText(file)}`;
}

/** Each of a thousand files may have a notice. */
export function fewNotices(notices: readonly string[]): string[] {
  if (notices.length <= MOST_NOTICES) return [...notices];
  const shown = notices.slice(0, MOST_NOTICES - 1);
  return [...shown, `Reading gave ${counted(notices.length - shown.length, "more note")} on what it left out.`];
}
