// Python's layout, and the only way that users' text reaches the output.

import { type Code, code, indent, join, lines, trusted, wrap } from "../code.ts";

/** What could end a line, or hide text from a reviewer. */
const UNSAFE = /(?! )[\p{Cc}\p{Cs}\p{Z}\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]/gu;

/** Text as it stands in a string, a docstring or a comment. */
export function escaped(text: string): Code {
  const unit = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return trusted(text.replace(/["\\]/g, "\\$&").replace(UNSAFE, unit));
}

export function textLiteral(text: string): Code {
  return code`"${escaped(text)}"`;
}

type Line = Code | false | undefined;

/** A compound statement. */
export function suite(head: Code, body: readonly Line[]): Code {
  return code`${head}:\n${indent(lines(body), 4)}`;
}

export function docstring(text: Code): Code {
  return code`"""${text}"""`;
}

export function define(name: Code, parameters: readonly Code[], body: readonly Line[]): Code {
  return suite(code`def ${name}(${join(parameters, ", ")})`, body);
}

export function tuple(items: readonly Code[]): Code {
  return code`(${join(items, ", ")}${items.length === 1 && ","})`;
}

/** A tuple at the top level, on several lines if one would be long. */
export function longTuple(items: readonly Code[]): Code {
  const wrapped = wrap(items, ",");
  return wrapped.length === 1 ? tuple(items) : code`(\n${indent(lines(wrapped), 4)},\n)`;
}
