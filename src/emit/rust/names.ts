// Rust identifiers from users' text, in the cases that the compiler's lints ask for.

import { type Code, code, trusted } from "../code.ts";
import { distinctIdentifiers, identifier, nameGiver, spelled } from "../identifiers.ts";

// The keywords of every edition, and the names that clippy takes for placeholders.
const RESERVED = `abstract as async await become box break const continue crate do dyn else enum extern false final fn
  for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait true
  try type typeof unsafe unsized use virtual where while yield foo baz quux`.split(/\s+/);

/** `MaxTemp` is two words. */
function inWords(text: string): string {
  return spelled(text).replace(/(?<=[a-z])(?=[A-Z])/g, "_");
}

/** A different name in snake_case for each text, and none that is `taken`. */
export function snakeNames(texts: readonly string[], taken: readonly string[] = []): Code[] {
  const wanted = texts.map((text) => inWords(text).normalize("NFKD").toLowerCase());
  return distinctIdentifiers(wanted, "column", [...RESERVED, ...taken]);
}

export function constantName(snake: Code): Code {
  return trusted(snake.toUpperCase());
}

/** A function that hands out names in CamelCase, each once. `noun` goes before a digit, and stands in for no letters. */
export function camelGiver(noun: "Label" | "Value" | "Column", taken: readonly string[] = []): (text: string) => Code {
  const give = nameGiver(["Self", ...taken], "No");
  return (text) => {
    // An underscore stays only between digits, as in `Value1_5`.
    const words = identifier(inWords(text), "")
      .toLowerCase()
      .replace(/(?:^|_)([a-z])/g, (_, first: string) => first.toUpperCase())
      .replace(/(?<!\d)_/g, "");
    return give(code`${!/^[A-Z]/.test(words) && noun}${trusted(words)}`);
  };
}
