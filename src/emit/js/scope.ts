// The names and top-level declarations of one JavaScript file, as its functions are printed.

import { isComputed } from "../../model/features.ts";
import type { Model } from "../../model/model.ts";
import { type Code, code, join, trusted } from "../code.ts";
import { distinctIdentifiers, fingerprint, identifier, nameGiver } from "../identifiers.ts";
import type { Language, Quantised } from "../program/program.ts";
import { columnsRead } from "../program/sums.ts";
import type { EmitOptions } from "../target.ts";
import type { Dialect } from "./literals.ts";

export const JAVASCRIPT: Language = {
  // V8 stops optimising a function at about 2,000 splits and is fastest well below; MuJS refuses 48 levels.
  limits: { splits: 250, depth: 32 },
  typed: false,
  narrowsCategories: true,
  // Were each leaf to add its own probabilities, V8 would take five times as long to warm up.
  listsProbabilities: true,
  stopsVoting: false,
};

export interface ConstantDeclaration {
  readonly name: Code;
  readonly doc?: Code;
  readonly type?: Code;
  readonly value: Code;
  /** The items, where `value` is an array. */
  readonly items?: readonly Code[];
  /** What is called on `value`, such as `new Set`. */
  readonly maker?: Code;
}

export interface Parameter {
  readonly name: Code;
  readonly type?: Code;
  readonly optional?: boolean;
}

export function parameter(name: Code, type?: Code): Parameter {
  return { name, type };
}

export interface FunctionDeclaration {
  readonly name: Code;
  readonly doc?: Code;
  readonly parameters: readonly Parameter[];
  readonly returns?: Code;
  /** Whole lines, indented. It is the same in TypeScript as in JavaScript. */
  readonly body: Code;
}

export type Declaration = ConstantDeclaration | FunctionDeclaration;

export interface Scope {
  readonly model: Pick<Model, "inputs" | "features" | "labels" | "ensemble">;
  readonly dialect: Dialect;
  readonly input: EmitOptions["input"];
  /** The parameter that holds the input. */
  readonly parameter: Parameter;
  /** Per feature, the name of a variable for its value. */
  readonly variables: readonly Code[];
  /** The computed features that the trees test. */
  readonly computed: readonly number[];
  /** What the file declares and does not export. */
  readonly internals: Declaration[];
  /** The name of a variable for a quantised column. */
  quantised(column: Quantised): Code;
  /** An unused top-level name. */
  name(wanted: Code): Code;
  /** The name of an internal, which is declared when it is first asked for under this `key`. */
  once(wanted: Code, declare: (name: Code) => Declaration, key?: string): Code;
}

const RESERVED = `arguments await break case catch class const continue debugger default delete do else enum eval export
  extends false finally for function if implements import in instanceof interface let new null package private protected
  public return static super switch this throw true try typeof var void while with yield undefined NaN Infinity Math
  Number Object Set String parseInt Date RegExp Error Float32Array JSON Map Reflect exports module of input predict probabilities labels features
  AggregateError Array ArrayBuffer Atomics BigInt BigInt64Array BigUint64Array Boolean DataView EvalError
  FinalizationRegistry Float16Array Float64Array Function Int8Array Int16Array Int32Array Intl Iterator Promise Proxy
  RangeError ReferenceError SharedArrayBuffer Symbol SyntaxError Temporal TypeError URIError Uint8Array Uint8ClampedArray
  Uint16Array Uint32Array WeakMap WeakRef WeakSet constructor decodeURI decodeURIComponent encodeURI encodeURIComponent
  escape globalThis hasOwnProperty isFinite isNaN isPrototypeOf parseFloat propertyIsEnumerable toLocaleString toString
  unescape valueOf`.split(/\s+/);

/** a to z, aa to zz, and so on. */
function letters(count: number): Code {
  return code`${count >= 26 && letters(Math.floor(count / 26) - 1)}${trusted(String.fromCharCode(97 + (count % 26)))}`;
}

/** Per feature, the name of a variable for its value. A `small` script has the shortest. */
export function featureVariables({ features }: Pick<Model, "features">, small: boolean): Code[] {
  const texts = features.map((feature, index) => (small ? letters(index) : feature.name));
  return distinctIdentifiers(texts, "column", RESERVED);
}

export function openScope(
  model: Scope["model"] & Pick<Model, "trees">,
  options: Pick<EmitOptions, "name" | "input">,
  dialect: Dialect,
): Scope {
  const small = dialect === "es5-size";
  const variables = featureVariables(model, small);
  const give = nameGiver([...RESERVED, ...variables]);
  const computed = model.features.some(isComputed)
    ? columnsRead(model).filter((feature) => isComputed(model.features[feature]))
    : [];
  const internals: Declaration[] = [];
  const declared = new Map<string, Code>();
  let count = 0;

  // A script's names are global, so they carry a mark of the file's name, to keep clear of other scripts'.
  const name = (wanted: Code): Code => {
    if (small) return code`_${fingerprint(options.name, 2)}${letters(count++)}`;
    return give(dialect === "es5" ? code`${identifier(options.name, "model")}_${wanted}` : wanted);
  };
  const once: Scope["once"] = (wanted, declare, key = wanted) => {
    if (!declared.has(key)) {
      const given = name(wanted);
      declared.set(key, given);
      internals.push(declare(given));
    }
    return declared.get(key) as Code;
  };
  const columns = new Map<string, Code>();
  const quantised = ({ key, feature }: Quantised): Code => {
    if (!columns.has(key)) columns.set(key, give(code`${variables[feature]}${small ? "Q" : "_q"}`));
    return columns.get(key) as Code;
  };
  const input = parameter(code`${small ? "$" : "input"}`, code`${options.input === "text" ? "Reading" : "Input"}`);
  return {
    model,
    dialect,
    input: options.input,
    parameter: input,
    variables,
    computed,
    internals,
    quantised,
    name,
    once,
  };
}

/** The word that declares a variable which is never assigned again. */
export function keyword({ dialect }: Pick<Scope, "dialect">): "const" | "var" {
  return dialect === "module" ? "const" : "var";
}

/** A `var` belongs to its whole function, so in ES5 those of loops and inner blocks are declared once, at the top of `body`. */
export function hoistVariables({ dialect }: Pick<Scope, "dialect">, body: Code): Code {
  if (dialect !== "es5") return body;
  const inner = new Set(Array.from(body.matchAll(/^(?: {3,}| +for \()var (\w+) = /gm), ([, name]) => name));
  if (inner.size === 0) return body;
  const assigning = body.replace(/^( +(?:for \()?)var (\w+) = /gm, (all, margin, name) =>
    inner.has(name) ? `${margin}${name} = ` : all,
  );
  return trusted(`  var ${[...inner].join(", ")};\n${assigning}`);
}

/** The statement that tells type checkers and linters that a parameter is unused by design. */
export function unused({ dialect }: Pick<Scope, "dialect">, name: Code): Code[] {
  return dialect === "es5-size" ? [] : [code`void ${name};`];
}

/** Lines as the body of a function. */
export function bodyOf(statements: readonly Code[]): Code {
  return join(
    statements.map((line) => code`  ${line}\n`),
    "",
  );
}
