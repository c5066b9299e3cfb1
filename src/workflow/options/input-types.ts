// Parses `--type` and `--sentinel`, and resolves them against a model's inputs.

import { TYPES } from "../../emit/program/scalars.ts";
import { type Declared, SCALAR_TYPES, type ScalarType } from "../../emit/target.ts";
import { EspalierError, quote, suggest } from "../../error.ts";
import type { Input } from "../../model/model.ts";
import type { OutputOptions, PerColumn } from "./output.ts";

/** Values by column name. The one under `undefined` is for every column that is not named. */
type ByColumn<Value> = ReadonlyMap<string | undefined, Value>;

export interface DeclaredInputs {
  readonly types: ByColumn<ScalarType>;
  readonly sentinels: ByColumn<number>;
}

// A comma parts two declarations only after a value, so that a column's name may hold one.
const BETWEEN = /(?<=(?:^|=)\s*[fiu+-]?\d+\s*),/;

function pairsOf(given: PerColumn): [string | undefined, string][] {
  if (typeof given === "object" && !Array.isArray(given)) {
    return Object.entries(given).map(([column, value]) => [column, String(value)]);
  }
  return [given]
    .flat()
    .flatMap((text) => String(text).split(BETWEEN))
    .map((text) => {
      const at = text.lastIndexOf("=");
      return [at < 0 ? undefined : text.slice(0, at).trim(), text.slice(at + 1).trim()];
    });
}

function readType(text: string): ScalarType {
  const type = SCALAR_TYPES.find((each) => each === text);
  if (type) return type;
  throw new EspalierError(`--type takes one of ${SCALAR_TYPES.join(", ")}, not ${quote(text)}.`);
}

function readSentinel(text: string): number {
  if (/^[+-]?\d+$/.test(text)) return Number(text);
  throw new EspalierError(`--sentinel takes a whole number, not ${quote(text)}.`);
}

/** Reads `--type` and `--sentinel`, as far as that can be done without a model. */
export function readDeclared({ type = [], sentinel = [] }: OutputOptions): DeclaredInputs {
  return {
    types: new Map(pairsOf(type).map(([column, text]) => [column, readType(text)])),
    sentinels: new Map(pairsOf(sentinel).map(([column, text]) => [column, readSentinel(text)])),
  };
}

function declareOne(input: Input, { types, sentinels }: DeclaredInputs): Declared {
  const column = input.name;
  const type = types.get(column) ?? types.get(undefined) ?? (input.kind === "number" ? input.type : undefined);
  // A type for all columns holds for a timestamp only if it is wide enough.
  if (input.kind === "timestamp") {
    return {
      type: types.has(column) || type === "i32" || type === "u32" ? type : undefined,
      sentinel: sentinels.get(column),
    };
  }
  // The signature settles which sentinel a boolean's type can have.
  if (input.kind === "boolean") return { type, sentinel: sentinels.get(column) };
  const range = input.kind === "number" && type ? TYPES[type].range : undefined;
  const kept = input.kind === "number" && type === input.type ? input.sentinel : undefined;
  const sentinel = sentinels.get(column) ?? (range && (sentinels.get(undefined) ?? kept));
  if (sentinel === undefined) return type ? { type } : {};
  if (!range) {
    throw new EspalierError("--sentinel is for numbers of an integer type.", {
      column,
      remedy: "A float is missing as NaN, and a category has a member for it. Declare an integer with --type.",
    });
  }
  if (sentinel < range[0] || sentinel > range[1]) {
    throw new EspalierError(`the sentinel ${sentinel} does not fit ${type}.`, {
      column,
      remedy: `Give --sentinel a number from ${range[0]} to ${range[1]}.`,
    });
  }
  return { type, sentinel };
}

/** What was declared of each input. */
export function declareInputs(inputs: readonly Input[], given: DeclaredInputs): Declared[] {
  const known = inputs.map(({ name }) => name);
  for (const column of [...given.types.keys(), ...given.sentinels.keys()]) {
    if (column !== undefined && !known.includes(column)) {
      throw new EspalierError(`the model has no input ${quote(column)}.`, { remedy: suggest(column, known) });
    }
  }
  const declared = inputs.map((input) => declareOne(input, given));
  if (given.sentinels.size > 0 && declared.every(({ sentinel }) => sentinel === undefined)) {
    throw new EspalierError("--sentinel is for integer inputs, and there are none.", {
      remedy: "Declare them with --type.",
    });
  }
  return declared;
}
