import type { Feature, Model } from "../../model/model.ts";
import { featuresRead } from "../../model/tree.ts";
import type { EmitOptions } from "../target.ts";
import { isInherited, takesNumbers } from "./conditions.ts";
import { isPlainName, textLiteral, valueLiteral } from "./literals.ts";

/** An alias or an interface. */
export type TypeDeclaration =
  | { readonly name: string; readonly type: string }
  | { readonly name: string; readonly properties: { name: string; hasQuestionToken: boolean; type: string }[] };

function readingType(feature: Feature): string {
  if (feature.kind === "number") return "number | null";
  return takesNumbers(feature) ? "number | string | null" : "string | null";
}

function inputType(model: Model, { input }: EmitOptions): TypeDeclaration {
  const { features } = model;
  if (input === "array") {
    const type = features.every((feature) => feature.kind === "number")
      ? "ArrayLike<number | null>"
      : `readonly [${features.map(readingType).join(", ")}]`;
    return { name: "Input", type };
  }
  const read = new Set(featuresRead(model));
  const properties = features.map((feature, index) => ({
    name: isPlainName(feature.name) ? feature.name : textLiteral(feature.name, "module"),
    hasQuestionToken: !read.has(index),
    // An object without the key still has the inherited method, which has to fit.
    type: !read.has(index) && isInherited(feature.name) ? "unknown" : readingType(feature),
  }));
  return { name: "Input", properties };
}

/** The types of a module's answer and input. */
export function writeTypes(model: Model, options: EmitOptions): TypeDeclaration[] {
  if (model.task === "regression") return [inputType(model, options)];
  const type = model.labels.map((label) => valueLiteral(label, "module")).join(" | ");
  return [{ name: "Label", type }, inputType(model, options)];
}
