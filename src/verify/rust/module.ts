// Reading a Rust module's interface back from its text.

import { type Scalar, TYPES } from "../../emit/program/scalars.ts";
import { typedSignature } from "../../emit/program/signature.ts";
import { wholeModel, windowOptions } from "../../emit/program/stream.ts";
import { type Api, declarations, describeApi } from "../../emit/rust/api.ts";
import { windowApi, windowDeclaration } from "../../emit/rust/stream.ts";
import { type Declared, SCALAR_TYPES } from "../../emit/target.ts";
import { EspalierError } from "../../error.ts";
import type { Model } from "../../model/model.ts";
import { isStream, type StreamModel } from "../../model/stream/read.ts";
import { bare, checkDeclared, domainOf, mismatch, windowModels } from "../interface.ts";
import { RunFailure } from "../programs.ts";
import { type Domain, windowDomains } from "../readings.ts";

/** A module as it stands, with what it says of how to call it. */
export interface RustModule {
  readonly text: string;
  readonly model: Model;
  readonly api: Api;
  readonly domains: readonly Domain[];
  readonly probabilities: boolean;
  /** The type of a regressor's value. */
  readonly real?: Scalar;
  /** For a stream, whose `api` is that of a sample: the module as a predictor of a window's whole numbers. */
  readonly window?: RustModule;
}

/** rustfmt also adds and drops the comma that ends a list. */
function bareRust(text: string): string {
  return bare(text).replace(/,(?=[\]})])/g, "");
}

function readApi(code: string, { inputs, labels }: Pick<Model, "inputs" | "labels">): Api {
  const element = /pubtypeInput=\[(\w+);/.exec(code)?.[1];
  const members = /pubstructInput\{([^}]*)\}/.exec(code)?.[1].split(",");
  const types = inputs.map((_, at) => SCALAR_TYPES.find((type) => type === (element ?? members?.[at]?.split(":")[1])));
  const describe = (declared: Declared[]): Api =>
    describeApi(typedSignature(inputs, { input: element ? "array" : "object", declared }), labels);
  // Only with a sentinel for every integer does the description name the constants to look for.
  const { fields } = describe(types.map((type) => ({ type, sentinel: type && TYPES[type].range?.[1] })));
  return describe(
    fields.map(({ sentinelName }, at) => {
      const found = sentinelName && code.match(new RegExp(`pubconst${sentinelName}:\\w+=(-?\\d+);`));
      return { type: types[at], sentinel: found ? Number(found[1]) : undefined };
    }),
  );
}

function windowModule(module: RustModule, model: StreamModel, code: string): RustModule {
  for (const whole of windowModels(model).map(wholeModel)) {
    const api = windowApi(typedSignature(whole.inputs, windowOptions(whole)), whole.labels);
    if (code.includes(bareRust(windowDeclaration(api))))
      return { ...module, model: whole, api, domains: windowDomains(whole) };
  }
  throw mismatch("its Window holds other statistics");
}

/** Learns a module's types. Throws a `RunFailure` unless it declares the model's inputs and labels. */
export function readRustModule(text: string, model: Model): RustModule {
  const code = bareRust(text);
  const returns = /pubfnpredict\([^)]*\)->(\w+)/.exec(code)?.[1];
  if (!returns) throw new RunFailure("it defines no predict function");
  const real = [TYPES.f32, TYPES.f64].find(({ name }) => name === returns);
  if (!real !== (model.task === "classification")) throw mismatch(`it predicts a ${real ? "value" : "label"}`);
  let api: Api;
  try {
    api = readApi(code, { ...model, inputs: (model.stream ?? model).inputs });
  } catch (error) {
    throw error instanceof EspalierError ? mismatch(error.problem) : error;
  }
  const absent = checkDeclared(declarations(api), (paragraph) => code.includes(bareRust(paragraph)));
  if (absent) throw absent;
  const probabilities = code.includes("pubfnprobabilities(");
  const module = { text, model, api, domains: api.fields.map(domainOf), probabilities, real };
  return isStream(model) ? { ...module, window: windowModule(module, model, code) } : module;
}
