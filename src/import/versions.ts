// Tells the user when a model comes from a newer library than any that the importers were tested with.

import type { SourceModel } from "./source.ts";

/** LightGBM's file has only the version of its format. */
const NEWEST_TESTED: Readonly<Record<SourceModel["library"], readonly number[]>> = {
  "scikit-learn": [1, 9],
  XGBoost: [3, 4],
  LightGBM: [4],
  Spark: [4, 1],
};

/** A notice if `version`, such as `3.5.0` or `v5`, is newer than the newest tested release. Patches do not count. */
export function versionNotices(library: SourceModel["library"], version = ""): string[] {
  const tested = NEWEST_TESTED[library];
  const found = (version.match(/\d+/g) ?? []).slice(0, tested.length).map(Number);
  const at = found.findIndex((part, place) => part !== tested[place]);
  if (at < 0 || found[at] < tested[at]) return [];
  return [
    `${library} ${found.join(".")} saved this model, and the newest that espalier was tested with is ${tested.join(".")}. Compare their predictions on some rows.`,
  ];
}
