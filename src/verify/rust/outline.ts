// The trees of a Rust module. Its few constructs that C lacks are respelled, and the reader of C's branches does the rest.

import { typeFeatures } from "../../emit/program/formulas.ts";
import { TYPES } from "../../emit/program/scalars.ts";
import { featureFields } from "../../emit/rust/formulas.ts";
import { UNSEEN } from "../../model/model.ts";
import { withoutComments } from "../interface.ts";
import { readBranches } from "../outline/branches.ts";
import type { Outline } from "../outline/outline.ts";
import type { Tokens } from "../outline/tokens.ts";
import type { SumTests } from "../sums.ts";
import type { RustModule } from "./module.ts";

/** The text whose tokens `rustOutlines` takes. */
export function respelled(text: string): string {
  return (
    withoutComments(text)
      // A lifetime would open a string.
      .replace(/"(?:\\.|[^"\\\n])*"|'static/g, "")
      .replace(/\)\s*->[^{]*\{/g, ") {")
      .replace(/=\s*if\b([^{};]*)\{([^{};]*)\}\s*else\s*\{([^{};]*?)\s*\}\s*;/g, "= $1 ? $2 : $3;")
      .replace(/\bif\b([^{};]*)\{/g, "if ($1) {")
      // In a condition, a number is equal only to its type's least value.
      .replace(/(\bif \([^=;{]*)==(?=\s*-?\d)/g, "$1<=")
      .replace(/\bmatches!\s*\(([^,]*),([^()]*?),?\s*\)/g, (_, value: string, variants: string) =>
        variants
          .split("|")
          .map((variant) => `${value} == ${variant}`)
          .join(" || "),
      )
      .replace(/\.is_nan\b/g, "._is_nan")
      .replaceAll("::", "$")
  );
}

export function rustOutlines({ model, api }: RustModule, tokens: Tokens, sums: SumTests): Outline[] {
  const fields = featureFields(api, { features: typeFeatures(model, { array: api.array, inputs: api.fields }) });
  const inputs = new Map<string, number>(
    fields.flatMap(({ name, place = name }, at) => [name, place].map((key) => [key, at] as const)),
  );
  const floats = new Set(fields.flatMap(({ computed, type }, at) => (computed && type === TYPES.f32 ? at : [])));
  const constants = new Map(
    api.fields.flatMap(({ enumName, members = [] }) => {
      const codes = [...[...members.keys()].slice(0, -2), UNSEEN, Number.NaN];
      return members.map((member, at) => [`${enumName}$${member}`, codes[at]] as const);
    }),
  );
  return readBranches(tokens, model, { inputs, constants, floats, sums, shiftOf: (shift) => shift });
}
