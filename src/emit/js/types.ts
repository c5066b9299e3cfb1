// The types of a module's prediction and input.

import { inputsRead } from "../../model/features.ts";
import type { Input, Label, Model } from "../../model/model.ts";
import { isStream, type StreamModel, sampleInputsFor, withStatistics } from "../../model/stream/read.ts";
import { featuresRead } from "../../model/tree.ts";
import { codeNumbers } from "../../spelling.ts";
import { type Code, code, join } from "../code.ts";
import type { EmitOptions } from "../target.ts";
import { isInherited, takesNumbers } from "./inputs.ts";
import { plainName, textLiteral, valueLiteral } from "./literals.ts";

interface Property {
  readonly name: Code;
  readonly hasQuestionToken: boolean;
  readonly type: Code;
}

/** An alias or an interface. */
export type TypeDeclaration = { readonly name: Code; readonly doc?: Code; readonly exported: boolean } & (
  | { readonly type: Code }
  | { readonly properties: Property[] }
);

/** A longer list of categories is typed as any text. */
const MOST_IN_UNION = 32;

const UNCHECKED: TypeDeclaration = {
  name: code`Unchecked`,
  doc: code`For a category that is new, or not known until run time: \`text as Unchecked\`.`,
  exported: true,
  type: code`(string | number) & { readonly unchecked: true }`,
};

/** The values of a small category, with the words that mean missing. */
function unionOf(input: Input): Label[] | undefined {
  if (input.kind !== "category" || input.partial || input.categories.length > MOST_IN_UNION) return undefined;
  const { categories, missingCodes = [] } = input;
  const words = missingCodes.filter((each) => codeNumbers([each]).length === 0);
  return [
    ...new Set([
      ...(takesNumbers(input) ? [...categories.map(Number), ...codeNumbers(missingCodes)] : []),
      ...categories,
      ...words,
    ]),
  ];
}

function union(values: readonly Label[]): Code {
  return join(
    values.map((value) => (typeof value === "number" ? code`${value}` : valueLiteral(value, "module"))),
    " | ",
  );
}

/** The type of a reading, with any text for a category. */
function openType(input: Input): Code {
  if (input.kind !== "category") return code`${input.kind === "boolean" ? "boolean" : "number"} | null`;
  return code`${takesNumbers(input) && "number | "}string | null`;
}

function readingType(input: Input): Code {
  if (input.kind === "timestamp") return code`string | Date | null`;
  const values = unionOf(input);
  return values?.length ? code`${union(values)} | ${UNCHECKED.name} | null` : openType(input);
}

function property({ name }: Input, optional: boolean, type: Code): Property {
  // An object without the key still has the inherited method, which has to fit.
  const fitting = optional && isInherited(name) ? code`unknown` : type;
  return { name: plainName(name) ?? textLiteral(name, "module"), hasQuestionToken: optional, type: fitting };
}

function streamTypes(model: StreamModel): TypeDeclaration[] {
  const properties = withStatistics(model).inputs.map((each) => property(each, false, code`number`));
  const answer = model.labels.length > 0 ? "Label" : "number";
  return [
    {
      name: code`WindowFeatures`,
      doc: code`A window's features, each scaled to a whole number.`,
      exported: true,
      properties,
    },
    { name: code`Stream`, exported: true, type: code`{ push(sample: Input): ${answer} | undefined }` },
  ];
}

function inputTypes(model: Model, options: EmitOptions): TypeDeclaration[] {
  const { stream } = model;
  const { inputs } = stream ?? model;
  const read = new Set(stream ? sampleInputsFor(stream, featuresRead(model)) : inputsRead(model));
  const input = { name: code`Input`, exported: true };
  if (options.input === "text") {
    const properties = inputs.flatMap((each, index) => (read.has(index) ? property(each, false, openType(each)) : []));
    return [
      { ...input, properties: inputs.map((each) => property(each, true, code`string | null | undefined`)) },
      ...(read.size > 0 || model.ensemble ? [{ name: code`Reading`, exported: false, properties }] : []),
    ];
  }
  const unchecked = inputs.some((each) => unionOf(each)?.length) ? [UNCHECKED] : [];
  if (options.input === "object") {
    const properties = inputs.map((each, index) => property(each, !read.has(index), readingType(each)));
    return [...unchecked, { ...input, properties }];
  }
  const type = inputs.every(({ kind }) => kind === "number")
    ? code`ArrayLike<number | null>`
    : code`readonly [${join(inputs.map(readingType), ", ")}]`;
  return [...unchecked, { ...input, type }];
}

export function declareTypes(model: Model, options: EmitOptions): TypeDeclaration[] {
  const { labels } = model;
  const type = labels.length === 2 && typeof labels[0] === "boolean" ? code`boolean` : union(labels);
  return [
    ...(labels.length > 0 ? [{ name: code`Label`, exported: true, type }] : []),
    ...inputTypes(model, options),
    ...(isStream(model) ? streamTypes(model) : []),
  ];
}
