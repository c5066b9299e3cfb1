// Reading a C header's interface back from its text.

import { type Api, describeApi } from "../../emit/c/api.ts";
import { declarations } from "../../emit/c/declarations.ts";
import { typeName } from "../../emit/c/syntax.ts";
import { type Scalar, TYPES } from "../../emit/program/scalars.ts";
import { typedSignature } from "../../emit/program/signature.ts";
import { type Declared, SCALAR_TYPES } from "../../emit/target.ts";
import { EspalierError } from "../../error.ts";
import type { Model } from "../../model/model.ts";
import type { Domain } from "../probes.ts";
import { RunFailure } from "../programs.ts";

/** A header as it stands, with what it says of how to call it. */
export interface Header {
  readonly text: string;
  readonly model: Model;
  readonly api: Api;
  readonly domains: readonly Domain[];
  readonly probabilities: boolean;
  /** The type of a regressor's value. */
  readonly real?: Scalar;
}

/** C without its comments, or any space that a formatter might move. */
function bare(code: string): string {
  return code.replace(/("(?:\\.|[^"\\\n])*")|\/\*[\s\S]*?\*\/|\/\/.*|\s+/g, "$1");
}

function mismatch(problem: string): RunFailure {
  return new RunFailure(`it was not generated from this model: ${problem}`);
}

function readApi(code: string, model: Model, name: string, inputType: string): Api {
  const struct = code.match(new RegExp(`typedefstruct\\{([^}]*)\\}${inputType};`))?.[1].split(";");
  const types = model.inputs.map((_, at) =>
    SCALAR_TYPES.find((type) => (struct ? struct[at] : inputType)?.startsWith(typeName(TYPES[type]))),
  );
  const describe = (declared: Declared[]): Api =>
    describeApi(typedSignature(model.inputs, { input: struct ? "object" : "array", declared }), model.labels, name);
  // Only with a sentinel for every integer does the description name the constants to look for.
  const { fields } = describe(types.map((type) => ({ type, sentinel: type && TYPES[type].range?.[0] })));
  return describe(
    fields.map(({ sentinelName }, at) => {
      const found = sentinelName && code.match(new RegExp(`#define${sentinelName}\\(+(-?\\d+)(-1)?`));
      return { type: types[at], sentinel: found ? Number(found[1]) + Number(found[2] ?? 0) : undefined };
    }),
  );
}

/** Learns a header's names and types. Throws a `RunFailure` unless it declares the model's inputs and labels. */
export function readHeader(text: string, model: Model): Header {
  const code = bare(text);
  const [, returns, name, inputType] = text.match(/\b(\w+)\s+(\w+)_predict\s*\(\s*const\s+(\w+)\s*\*/) ?? [];
  if (!name) throw new RunFailure("it defines no NAME_predict function");
  const real = [TYPES.f32, TYPES.f64].find((type) => typeName(type) === returns);
  if (!real !== (model.task === "classification")) throw mismatch(`it predicts a ${real ? "value" : "label"}`);

  let api: Api;
  try {
    api = readApi(code, model, name, inputType);
  } catch (error) {
    throw error instanceof EspalierError ? mismatch(error.problem) : error;
  }
  const absent = declarations(api).find((paragraph) => !code.includes(bare(paragraph)));
  if (absent) {
    const shown = absent
      .replace(/\s*\/\*.*?\*\//g, "")
      .replace(/\s+/g, " ")
      .trim();
    throw mismatch(`it should declare ${shown.length > 200 ? `${shown.slice(0, 200)}...` : shown}`);
  }

  const domains = api.fields.map(({ type, sentinel }): Domain => {
    if (!type.range) return type === TYPES.f32 ? "f32" : "f64";
    return { least: type.range[0], most: type.range[1], missing: sentinel !== undefined, sentinel };
  });
  return { text, model, api, domains, probabilities: code.includes(`${name}_probabilities(`), real };
}
