// Lowering: from a simplified model to the intermediate program.

import { floatReading } from "../../maths.ts";
import type { Model } from "../../model/model.ts";
import { simplify } from "../../model/simplify.ts";
import { isStream, withStatistics } from "../../model/stream/read.ts";
import { leafProbabilities, leavesOf, linearLeaves } from "../../model/tree.ts";
import type { EmitOptions } from "../target.ts";
import { booleansAsNumbers } from "./booleans.ts";
import { withRecord } from "./formulas.ts";
import type { Language, Program, TreeBody } from "./program.ts";
import { lowerRules } from "./rules.ts";
import { type Scalar, TYPES } from "./scalars.ts";
import { type SignatureOptions, typedSignature, untypedSignature } from "./signature.ts";
import { type TypedStream, typeStream, wholeModel, windowOptions } from "./stream.ts";
import { columnsRead } from "./sums.ts";
import { fitThresholds } from "./thresholds.ts";
import { divisorShift, ensembleTypes, lowerEnsemble, lowerTotals } from "./totals.ts";
import { type Leaves, type Lowering, lowerTree } from "./trees.ts";

function valueType({ rules = [], trees }: Model): Scalar {
  if (linearLeaves({ trees }).length > 0) return TYPES.f32;
  return [...rules, ...leavesOf(trees[0])].every(({ value }) => floatReading(Math.fround(value)) === value)
    ? TYPES.f32
    : TYPES.f64;
}

function lowerSingleTree(lowering: Lowering, model: Model, type: Scalar, probabilities: boolean): TreeBody {
  const predictions: Leaves =
    model.task === "classification"
      ? { returns: "label", statements: ({ value }) => [{ kind: "return", value: { kind: "label", label: value } }] }
      : { returns: "number", statements: ({ value }) => [{ kind: "return", value: { kind: "number", value, type } }] };
  if (!probabilities) return { kind: "tree", predict: () => lowerTree(lowering, model.trees[0], predictions) };
  const rows: Leaves = {
    returns: "probabilities",
    statements: (leaf) => [
      { kind: "return", value: { kind: "probabilities", values: leafProbabilities(model, leaf) } },
    ],
  };
  return {
    kind: "tree",
    // A split that changes only probabilities would slow `predict` for nothing.
    predict: () => lowerTree(lowering, simplify(model, false).trees[0], predictions),
    probabilities: () => lowerTree(lowering, model.trees[0], rows),
  };
}

export function lower(
  source: Model,
  options: SignatureOptions & Pick<EmitOptions, "probabilities">,
  language: Language,
): Program {
  const { typed } = language;
  const { model: over, ...taken } = typed
    ? withRecord(source, typedSignature(source.inputs, options), columnsRead(source))
    : { model: source, signature: untypedSignature(source, options) };
  const { signature } = taken;
  const model = typed ? fitThresholds(booleansAsNumbers(over), signature) : over;
  const { ensemble, features, labels } = model;
  const probabilities = options.probabilities && labels.length > 0;
  const lowering = { language, signature, features };
  if (!ensemble) {
    const real = typed ? valueType(source) : TYPES.f64;
    const rules = lowerRules(lowering, model, source, real);
    return { model, ...taken, real, probabilities, rules, body: lowerSingleTree(lowering, model, real, probabilities) };
  }
  const { real, total } = typed ? ensembleTypes(source, ensemble) : { real: TYPES.f64, total: TYPES.f64 };
  const shift = labels.length === 0 && total.range && real === TYPES.f32 ? divisorShift(ensemble) : undefined;
  const totals = { ...lowerTotals(labels.length, ensemble, total, probabilities), shift };
  const rules = lowerRules(lowering, model, source, real);
  return { model, ...taken, real, probabilities, rules, body: lowerEnsemble(lowering, model, ensemble, totals) };
}

/** `lower` for a typed language. A stream's program is that of a window. */
export function lowerTyped(
  model: Model,
  options: Parameters<typeof lower>[1],
  language: Language,
): { program: Program; stream?: TypedStream } {
  if (!isStream(model)) return { program: lower(model, options, language) };
  const read = withStatistics(model);
  const program = lower(wholeModel(read), { ...options, ...windowOptions(read) }, language);
  return { program, stream: typeStream(read, options) };
}
