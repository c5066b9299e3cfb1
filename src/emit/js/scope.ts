import type { Model } from "../../model/model.ts";
import { distinctIdentifiers, fingerprint, identifier, nameGiver } from "../passes/identifiers.ts";
import type { EmitOptions } from "../target.ts";
import type { Dialect } from "./literals.ts";

export interface Constant {
  readonly name: string;
  readonly doc?: string;
  readonly type?: string;
  readonly value: string;
  /** What is called on `value`, such as `new Set`. */
  readonly maker?: string;
}

export interface Routine {
  readonly name: string;
  readonly doc?: string;
  readonly parameter: { readonly name: string; readonly type: string };
  readonly returns: string;
  /** Whole lines, indented. It is the same in TypeScript as in JavaScript. */
  readonly body: string;
}

export type Declaration = Constant | Routine;

/** What the writers of one file share. */
export interface Scope {
  readonly model: Model;
  readonly dialect: Dialect;
  readonly input: EmitOptions["input"];
  /** The parameter that holds the input. */
  readonly parameter: Routine["parameter"];
  /** Per feature, the name of a variable for its reading. */
  readonly variables: readonly string[];
  /** What the file declares and does not export. */
  readonly internals: Declaration[];
  /** An unused top-level name. */
  name(wanted: string): string;
  /** The name of an internal, which is declared when it is first asked for under this `key`. */
  once(wanted: string, declare: (name: string) => Declaration, key?: string): string;
}

const RESERVED = `arguments await break case catch class const continue debugger default delete do else enum eval export
  extends false finally for function if implements import in instanceof interface let new null package private protected
  public return static super switch this throw true try typeof var void while with yield undefined NaN Infinity Math
  Number Object Set String parseInt exports module of input predict probabilities labels features`.split(/\s+/);

/** a to z, aa to zz, and so on. */
function letters(count: number): string {
  return (count >= 26 ? letters(Math.floor(count / 26) - 1) : "") + String.fromCharCode(97 + (count % 26));
}

export function openScope(model: Model, options: Pick<EmitOptions, "name" | "input">, dialect: Dialect): Scope {
  const small = dialect === "es5-size";
  const texts = model.features.map((feature, index) => (small ? letters(index) : feature.name));
  const variables = distinctIdentifiers(texts, "column", RESERVED);
  const give = nameGiver([...RESERVED, ...variables]);
  const internals: Declaration[] = [];
  const declared = new Map<string, string>();
  let count = 0;

  // A script's names are global, so they carry a mark of the file's name, to keep clear of other scripts'.
  const name = (wanted: string): string => {
    if (small) return `_${fingerprint(options.name).slice(-2)}${letters(count++)}`;
    return give(dialect === "es5" ? `${identifier(options.name, "model")}_${wanted}` : wanted);
  };
  const once: Scope["once"] = (wanted, declare, key = wanted) => {
    if (!declared.has(key)) {
      const given = name(wanted);
      declared.set(key, given);
      internals.push(declare(given));
    }
    return declared.get(key) as string;
  };
  const parameter = { name: small ? "$" : "input", type: "Input" };
  return { model, dialect, input: options.input, parameter, variables, internals, name, once };
}

/** Lines as the body of a function. */
export function bodyOf(lines: readonly string[]): string {
  return lines.map((line) => `  ${line}\n`).join("");
}
