// Whether trees that were not grown under a plan keep to its limits on columns, RAM and bytes.

import { inputsRead } from "../../model/features.ts";
import { sampleInputsFor } from "../../model/stream/read.ts";
import { featuresRead } from "../../model/tree.ts";
import { type FittedTrees, modelOf, type Plan, type TrainingContext, withRules } from "../plan.ts";
import { countRam, fitsBytes } from "./bytes.ts";

export function fitsBudget(context: TrainingContext, fitted: FittedTrees, plan: Plan): boolean {
  const model = withRules(context, modelOf(context, fitted));
  const { stream } = model;
  const inputs = stream ? sampleInputsFor(stream, featuresRead(model)) : inputsRead(model);
  const ram = countRam(context, featuresRead(model));
  return inputs.length <= plan.maxColumns && ram <= plan.maxRam && fitsBytes(context, fitted, plan.maxBytes);
}
