// Which value XGBoost took for missing. It is the caller's to say, and only the scikit-learn wrapper before 2.0 saves
// it. Nor does any file say that training read a sparse matrix, whose zeros are all missing.

import * as v from "valibot";
import { EspalierError } from "../../error.ts";
import { floatBelow } from "../boundaries.ts";
import { parseJson } from "../json.ts";
import { parse, type SourceModel } from "../source.ts";
import { Wrapper, XgboostLearner } from "./saved.ts";

const Saved = v.object({ learner: v.pick(XgboostLearner, ["attributes", "feature_types"]) });

/** Whether this is where one of XGBoost's tree methods parts missing from present in a column whose only value is 1. */
function partsOnesFromMissing(threshold: number): boolean {
  return threshold === floatBelow(2.00001) || (threshold < -1e-7 && threshold > -2e-5);
}

/** Whether some column seems to have held only ones and gaps, as a one-hot column of a sparse matrix does. */
function looksSparse({ trees }: SourceModel): boolean {
  const [ones, others] = [new Set<number>(), new Set<number>()];
  for (const { nodes } of trees) {
    for (const node of nodes) {
      if (node.kind === "leaf") continue;
      const { test } = node;
      (test.kind === "number" && partsOnesFromMissing(test.threshold) ? ones : others).add(test.feature);
    }
  }
  return [...ones].some((column) => !others.has(column));
}

/** `source`, which was read from `content`, with the missing value that it records. Without one, it asks for `na`. */
export function withMissingValue(source: SourceModel, content: unknown, na: readonly string[] = []): SourceModel {
  const { attributes, feature_types } = parse(Saved, content).learner;
  const { missing } = parse(Wrapper, parseJson(attributes.scikit_learn ?? "{}"));
  if (typeof missing === "number") {
    return { ...source, columns: source.columns.map((column) => ({ ...column, missingCodes: [String(missing)] })) };
  }
  if (na.length > 0) return source;
  // A data frame leaves its columns' types in the file, and is never read as sparse.
  if (feature_types.length === 0 && looksSparse(source)) {
    throw new EspalierError("the file does not say whether 0 is missing, and its splits suggest that it is.", {
      remedy:
        "Give --na 0 if it was trained on a sparse matrix, such as OneHotEncoder makes, or with missing=0. If not, give --na nan.",
    });
  }
  if (missing === null) return source;
  const notice =
    "The file does not record XGBoost's missing value, so it is taken to be NaN. If you trained with missing=-999, give --na -999; on a sparse matrix, --na 0.";
  return { ...source, notices: [...(source.notices ?? []), notice] };
}
