// XGBoost's and LightGBM's scikit-learn classes: the library's own file, and what the class does around it.

import { quote } from "../../error.ts";
import { UNSEEN } from "../../model/model.ts";
import { parseJson } from "../json.ts";
import { readLightgbm } from "../lightgbm/lightgbm.ts";
import { codeNames, type SourceModel, unsupported } from "../source.ts";
import { readXgboost } from "../xgboost/xgboost.ts";
import type { Fitted } from "./estimators.ts";
import type { Booster, Export, Step } from "./saved.ts";
import { MISSING, numberCell } from "./steps.ts";

/** The class decides whether the model predicts labels, whatever its objective. */
function fittedOf({ estimator, labels }: Export, source: SourceModel): Fitted {
  const { trees, columns, roundsInputs, kind } = source;
  if (labels && source.labels === undefined) throw unsupported(`an ${estimator} with the objective ${quote(kind)}`);
  const ensemble = source.ensemble && (labels ? source.ensemble : { ...source.ensemble, threshold: undefined });
  return { trees, columns, roundsInputs, ensemble };
}

export function xgboostOf(saved: Export, { booster, missing, sparse }: Booster): Fitted {
  const source = readXgboost(parseJson(booster));
  // A sparse matrix leaves its zeros out, and XGBoost takes what is left out for missing.
  const absent = (number: number): Step => ({ kind: "replace", cell: numberCell(number), by: MISSING });
  const steps: Step[] = sparse ? [absent(0)] : [];
  if (!Number.isNaN(missing)) steps.push({ kind: "round" }, absent(Math.fround(missing)));
  const ownProbabilities = source.kind === "binary:hinge" || source.kind === "binary:logitraw";
  return { ...fittedOf(saved, source), steps, unseenCode: UNSEEN, ownProbabilities };
}

export function lightgbmOf(saved: Export, { booster, categorical }: Booster, features: number): Fitted {
  const source = categorical
    ? readLightgbm(booster, codeNames(features), categorical.map(String))
    : readLightgbm(booster, saved.names ?? undefined);
  return fittedOf(saved, source);
}
