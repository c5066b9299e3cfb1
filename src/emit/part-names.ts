// Names for the functions that a tree is cut into.

import type { Feature } from "../model/model.ts";
import { type Code, code } from "./code.ts";
import { fingerprint } from "./identifiers.ts";
import type { Routine } from "./program/program.ts";

/** A part is named after its first test, so that a change elsewhere does not rename it. */
export function partName(features: readonly Feature[], stem: Code, { entry }: Routine): Code {
  const key = entry ? `${features[entry.feature].name} ${entry.kind === "number" ? entry.threshold : ""}` : "";
  return code`${stem}_${fingerprint(key)}`;
}
