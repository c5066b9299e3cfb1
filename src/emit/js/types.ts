// The types of a module's prediction and input.

import { inputsRead } from "../../model/features.ts";
import type { Input, Model } from "../../model/model.ts";
import { type Code, code, join } from "../code.ts";
import type { EmitOptions } from "../target.ts";
import { isInherited, takesNumbers } from "./inputs.ts";
import { plainName, textLiteral, valueLiteral } from "./literals.ts";

/** An alias or an interface. */
export type TypeDeclaration =
  | { readonly name: Code; readonly type: Code }
  | { readonly name: Code; readonly properties: { name: Code; hasQuestionToken: boolean; type: Code }[] };

function readingType(input: Input): Code {
  if (input.kind === "number") return code`number | null`;
  return code`${takesNumbers(input) && "number | "}string | null`;
}

function inputType(model: Model, options: EmitOptions): TypeDeclaration {
  const { inputs } = model;
  const name = code`Input`;
  if (options.input === "array") {
    const type = inputs.every((input) => input.kind === "number")
      ? code`ArrayLike<number | null>`
      : code`readonly [${join(inputs.map(readingType), ", ")}]`;
    return { name, type };
  }
  const read = new Set(inputsRead(model));
  const properties = inputs.map((input, index) => ({
    name: plainName(input.name) ?? textLiteral(input.name, "module"),
    hasQuestionToken: !read.has(index),
    // An object without the key still has the inherited method, which has to fit.
    type: !read.has(index) && isInherited(input.name) ? code`unknown` : readingType(input),
  }));
  return { name, properties };
}

export function declareTypes(model: Model, options: EmitOptions): TypeDeclaration[] {
  if (model.task === "regression") return [inputType(model, options)];
  const type = join(
    model.labels.map((label) => valueLiteral(label, "module")),
    " | ",
  );
  return [{ name: code`Label`, type }, inputType(model, options)];
}
