// Reading a C header's interface back from its text.

import { type Api, describeApi, type Field } from "../../emit/c/api.ts";
import { declarations } from "../../emit/c/declarations.ts";
import { windowDeclaration } from "../../emit/c/stream.ts";
import { typeName } from "../../emit/c/syntax.ts";
import { trusted } from "../../emit/code.ts";
import { TYPES } from "../../emit/program/scalars.ts";
import { typedSignature } from "../../emit/program/signature.ts";
import { wholeModel, windowOptions } from "../../emit/program/stream.ts";
import { type Declared, SCALAR_TYPES } from "../../emit/target.ts";
import { EspalierError } from "../../error.ts";
import { spellingPlaces } from "../../model/features.ts";
import type { Input, Model } from "../../model/model.ts";
import { isStream, type StreamModel } from "../../model/stream/read.ts";
import { bare, checkDeclared, domainOf, mismatch, windowModels } from "../interface.ts";
import { RunFailure } from "../programs.ts";
import { type Domain, windowDomains } from "../readings.ts";
import type { Wire, WireField } from "../wire.ts";

export type HeaderField = Field & WireField;

type Interface = Pick<Model, "inputs" | "labels" | "labelSpellings">;

/** A header as it stands, with what it says of how to call it. */
export interface Header extends Wire {
  readonly text: string;
  readonly model: Model;
  readonly api: Omit<Api, "fields"> & { readonly fields: readonly HeaderField[] };
  readonly domains: readonly Domain[];
  /** For a stream, whose `api` is that of a sample: the header as a predictor of a window's whole numbers. */
  readonly window?: Header;
}

function readApi(code: string, model: Interface, name: string, inputType: string): Api {
  const struct = code.match(new RegExp(`typedefstruct\\{([^}]*)\\}${inputType};`))?.[1].split(";");
  const types = model.inputs.map((_, at) =>
    SCALAR_TYPES.find((type) => (struct ? struct[at] : inputType)?.startsWith(typeName(TYPES[type]))),
  );
  const describe = (declared: Declared[]): Api =>
    describeApi(typedSignature(model.inputs, { input: struct ? "object" : "array", declared }), model.labels, name);
  // Only with a sentinel for every integer does the description name the constants to look for.
  const { fields } = describe(types.map((type) => ({ type, sentinel: type && TYPES[type].range?.[1] })));
  return describe(
    fields.map(({ sentinelName }, at) => {
      const found = sentinelName && code.match(new RegExp(`#define${sentinelName}\\(+(-?\\d+)(-1)?`));
      return { type: types[at], sentinel: found ? Number(found[1]) + Number(found[2] ?? 0) : undefined };
    }),
  );
}

/** The interface that the header declares, or why it is not this one. */
function declaredApi(code: string, model: Interface, name: string, inputType: string): Api | RunFailure {
  let api: Api;
  try {
    api = readApi(code, model, name, inputType);
  } catch (error) {
    if (error instanceof EspalierError) return mismatch(error.problem);
    throw error;
  }
  return checkDeclared(declarations(api), (paragraph) => code.includes(bare(paragraph))) ?? api;
}

/** Readers in the field declare a boolean as an enum of the training table's spellings. */
function withSpelledBooleans({ inputs, labels, labelSpellings }: Interface): Interface {
  const spelled = (input: Input): Input =>
    input.kind === "boolean" ? { kind: "category", name: input.name, categories: input.spellings } : input;
  return { inputs: inputs.map(spelled), labels: labelSpellings ?? labels };
}

function windowHeader(header: Header, model: StreamModel, declared: string): Header {
  const { prefix } = header.api;
  for (const kept of windowModels(model)) {
    const whole = wholeModel(kept);
    const { fields } = describeApi(typedSignature(whole.inputs, windowOptions(whole)), whole.labels, prefix);
    const api = { ...header.api, array: false, inputType: trusted(`${prefix}_window`), fields };
    if (declared.includes(bare(windowDeclaration(api))))
      return { ...header, model: whole, api, domains: windowDomains(whole) };
  }
  throw mismatch(`its ${prefix}_window holds other statistics`);
}

/** Its group is the type of a sample. */
const PUSH = /\w_push\s*\(\s*\w+\s*\*\s*\w+\s*,\s*const\s+(\w+)\s*\*/;

/** Learns a header's names and types. Throws a `RunFailure` unless it declares the model's inputs and labels. */
export function readHeader(text: string, model: Model): Header {
  const code = bare(text);
  const [, returns, name, taken] = text.match(/\b(\w+)\s+(\w+)_predict\s*\(\s*const\s+(\w+)\s*\*/) ?? [];
  if (!name) throw new RunFailure("it defines no NAME_predict function");
  const real = [TYPES.f32, TYPES.f64].find((type) => typeName(type) === returns);
  if (!real !== (model.task === "classification")) throw mismatch(`it predicts a ${real ? "value" : "label"}`);

  const inputType = model.stream ? text.match(PUSH)?.[1] : taken;
  if (!inputType) throw mismatch(`it defines no ${name}_push function`);

  const callers = { ...model, inputs: (model.stream ?? model).inputs };
  const current = declaredApi(code, callers, name, inputType);
  const declared =
    current instanceof RunFailure ? declaredApi(code, withSpelledBooleans(callers), name, inputType) : current;
  if (declared instanceof RunFailure) throw current;
  const fields = declared.fields.map((field, at): HeaderField => {
    const input = callers.inputs[at];
    return input.kind === "boolean" && field.members ? { ...field, places: spellingPlaces(input) } : field;
  });
  const api = { ...declared, fields };

  const domains = fields.map(
    (field): Domain => (field.places ? { least: 0, most: 1, missing: true } : domainOf(field)),
  );
  const header = { text, model, api, domains, probabilities: code.includes(`${name}_probabilities(`), real };
  return isStream(model) ? { ...header, window: windowHeader(header, model, code) } : header;
}
