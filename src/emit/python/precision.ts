// Whether a model can be exact where floats have single precision, as on most boards, and the check at import.

import { featuresNeeded, isComputed } from "../../model/features.ts";
import type { Model } from "../../model/model.ts";
import { allTests } from "../../model/tree.ts";
import { type Code, code, lines } from "../code.ts";
import { typeFeatures, WHOLE_FLOATS } from "../program/formulas.ts";
import { TYPES } from "../program/scalars.ts";
import { typedSignature } from "../program/signature.ts";
import { divisorShift, ensembleTypes } from "../program/totals.ts";
import type { Declared } from "../target.ts";
import { suite, textLiteral } from "./syntax.ts";

type Columns = Pick<Model, "inputs" | "features">;

const BUILD = "Use a MicroPython build with MICROPY_FLOAT_IMPL_DOUBLE";

/** Per feature, whether it is a formula over timestamps alone, which Python's integers compute exactly. */
export function wholeFormulas(columns: Columns): boolean[] {
  const signature = typedSignature(columns.inputs, { input: "object", declared: [] });
  return typeFeatures(columns, signature).map(({ computed, type }) => !!computed && !!type.range);
}

/** The message for the first column or formula that needs doubles, of those that the `read` features rest on. */
export function columnNeedingDoubles(
  { inputs, features }: Columns,
  read: readonly number[],
  declared: readonly Declared[],
): string | undefined {
  const whole = wholeFormulas({ inputs, features });
  const numbers = declared.map((each, at) => (inputs[at]?.kind === "number" ? { type: each.type } : {}));
  // Typed as floats, formulas keep a range only where every step is a whole number that a float holds.
  const asFloats = features.map((each) => (isComputed(each) ? { ...each, precision: "f32" as const } : each));
  const typed = typeFeatures({ features: asFloats }, typedSignature(inputs, { input: "object", declared: numbers }));
  const wide = featuresNeeded({ features }, read).find((at) => {
    const feature = features[at];
    if (!isComputed(feature)) return typed[at].type === TYPES.f64;
    return feature.precision === "f64" && !whole[at] && !typed[at].type.range;
  });
  if (wide === undefined) return undefined;
  const remedy = wide < inputs.length ? "generate with --type f32" : "train with --type f32";
  return `'${features[wide].name}' needs double precision. ${BUILD}, or ${remedy}.`;
}

/** The same for an ensemble's arithmetic, and for a threshold where floats skip a column's whole numbers. */
export function treesNeedingDoubles(model: Model): string | undefined {
  const { ensemble, inputs } = model;
  for (const test of allTests(model)) {
    if (test.kind !== "number") continue;
    const [input, size] = [inputs[test.feature], Math.abs(test.threshold)];
    if (input?.kind === "number" && input.precision === "f64" && size >= WHOLE_FLOATS && Math.fround(size) < Infinity)
      return `'${input.name}' needs double precision. ${BUILD}, or generate C.`;
  }
  if (!ensemble || ensembleTypes(model, ensemble).real === TYPES.f32) return undefined;
  const { arithmetic, multiplier, link } = ensemble;
  const oneRounding = multiplier === 1 && link === "identity" && divisorShift(ensemble) !== undefined;
  if (arithmetic === "fixed" && oneRounding) return undefined;
  return `These trees add up in double precision. ${BUILD}, or generate C.`;
}

/** The statement that fails the import where floats are too short. An ESP8266's have 22 bits. */
export function precisionCheck(needsDoubles: string | undefined): Code {
  const whole = WHOLE_FLOATS + (needsDoubles ? 1 : -1);
  const message = needsDoubles ?? "Floats have under 24 bits here. Use another MicroPython build, or generate C.";
  return lines([suite(code`if int(float(${whole})) != ${whole}`, [code`raise ImportError(${textLiteral(message)})`])]);
}
