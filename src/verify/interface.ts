// What reading a file's interface back takes in any typed language.

import type { TypedInput } from "../emit/program/program.ts";
import { TYPES } from "../emit/program/scalars.ts";
import { simplify } from "../model/simplify.ts";
import { type StreamModel, withStatistics } from "../model/stream/read.ts";
import { RunFailure } from "./programs.ts";
import type { Domain } from "./readings.ts";

const STRING_OR_COMMENT = /("(?:\\.|[^"\\\n])*")|\/\*[\s\S]*?\*\/|\/\/.*/g;

export function withoutComments(code: string): string {
  return code.replace(STRING_OR_COMMENT, "$1");
}

/** C or Rust without its comments, or any space that a formatter might move. */
export function bare(code: string): string {
  return code.replace(new RegExp(`${STRING_OR_COMMENT.source}|\\s+`, "g"), "$1");
}

export function mismatch(problem: string): RunFailure {
  return new RunFailure(`it was not generated from this model: ${problem}`);
}

/** The failure that names the first of the `paragraphs` that a file lacks. */
export function checkDeclared(
  paragraphs: readonly string[],
  declares: (paragraph: string) => boolean,
): RunFailure | undefined {
  const absent = paragraphs.find((paragraph) => !declares(paragraph));
  if (!absent) return undefined;
  const shown = withoutComments(absent).replace(/\s+/g, " ").trim();
  return mismatch(`it should declare ${shown.length > 200 ? `${shown.slice(0, 200)}...` : shown}`);
}

export function domainOf({ type, sentinel }: TypedInput): Domain {
  if (!type.range) return type === TYPES.f32 ? "f32" : "f64";
  return { least: type.range[0], most: type.range[1], missing: sentinel !== undefined, sentinel };
}

/** The statistics that a window may hold: a reader's has every one, and any other only those that its trees test. */
export function windowModels(model: StreamModel): StreamModel[] {
  return [model, withStatistics(model), withStatistics({ ...model, ...simplify(model, false) })];
}
