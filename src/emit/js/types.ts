// The types of a module's input and answer, as ts-morph structures.

import type { StatementStructures } from "ts-morph";
import type { Feature, Model } from "../../model/model.ts";
import { featuresRead } from "../../model/tree.ts";
import type { EmitOptions } from "../target.ts";
import { isInherited, takesNumbers } from "./conditions.ts";
import { isPlainName, textLiteral, valueLiteral } from "./literals.ts";
import { loadMorph } from "./morph.ts";

function readingType(feature: Feature): string {
  if (feature.kind === "number") return "number | null";
  return takesNumbers(feature) ? "number | string | null" : "string | null";
}

function inputType(model: Model, { input }: EmitOptions): StatementStructures {
  const { StructureKind } = loadMorph();
  const { features } = model;
  if (input === "array") {
    const type = features.every((feature) => feature.kind === "number")
      ? "ArrayLike<number | null>"
      : `readonly [${features.map(readingType).join(", ")}]`;
    return { kind: StructureKind.TypeAlias, isExported: true, name: "Input", type };
  }
  const read = new Set(featuresRead(model));
  const properties = features.map((feature, index) => ({
    name: isPlainName(feature.name) ? feature.name : textLiteral(feature.name, "module"),
    hasQuestionToken: !read.has(index),
    // An object without the key still has the inherited method, which has to fit.
    type: !read.has(index) && isInherited(feature.name) ? "unknown" : readingType(feature),
  }));
  return { kind: StructureKind.Interface, isExported: true, name: "Input", properties };
}

export function typeStructures(model: Model, options: EmitOptions): StatementStructures[] {
  if (model.task === "regression") return [inputType(model, options)];
  const type = model.labels.map((label) => valueLiteral(label, "module")).join(" | ");
  return [
    { kind: loadMorph().StructureKind.TypeAlias, isExported: true, name: "Label", type },
    inputType(model, options),
  ];
}
