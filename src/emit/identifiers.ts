// Identifiers from users' text: valid in every target language, distinct, and stable from one retrain to the next.

import { type Code, code, trusted } from "./code.ts";

/**
 * Users' text as ASCII letters, digits and single underscores, starting with a letter: an identifier in C and in
 * JavaScript, unless it is a reserved word. `fallback` stands in for text with none of those, and goes before a digit.
 */
export function identifier(text: string, fallback: "model" | "column" | ""): Code {
  const unaccented = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  const words = unaccented.match(/[A-Za-z0-9]+/g)?.join("_") ?? fallback;
  return trusted(/^\d/.test(words) ? `${fallback}_${words}` : words);
}

const SIGNS: Readonly<Record<string, string>> = {
  "<=": "le",
  ">=": "ge",
  "<": "lt",
  ">": "gt",
  "+": "plus",
  "-": "minus",
};

/**
 * Spells out what would otherwise be dropped and leave two names alike: `<=50K` beside `>50K`, and letters outside the
 * Latin alphabet. A name then depends on its own text, and keeps its meaning when a retrain adds another.
 */
export function spelled(text: string): string {
  return text
    .replace(/[<>]=?|\+|^-|-$/g, (sign) => ` ${SIGNS[sign]} `)
    .replace(/(?!\p{Script=Latin})\p{L}/gu, (letter) => ` u${letter.codePointAt(0)?.toString(16)} `);
}

/** A function that hands out each name once and never a reserved one, by adding `joint` and 2, 3 and so on. */
export function nameGiver(reserved: Iterable<string> = [], joint: "_" | "No" = "_"): (wanted: Code) => Code {
  const taken = new Set(reserved);
  const lastSuffix = new Map<string, number>();
  return (wanted) => {
    let name = wanted;
    let suffix = lastSuffix.get(wanted) ?? 1;
    while (taken.has(name)) name = code`${wanted}${joint}${++suffix}`;
    lastSuffix.set(wanted, suffix);
    taken.add(name);
    return name;
  };
}

/** A different identifier for each text. A text that is one already keeps its spelling: `a_b` does, beside `a-b`. */
export function distinctIdentifiers(texts: readonly string[], fallback: "column", reserved?: Iterable<string>): Code[] {
  const banned = new Set(reserved);
  const give = nameGiver(banned);
  const wanted = texts.map((text) => identifier(text, fallback));
  const kept = texts.map((text, index) =>
    text === wanted[index] && !banned.has(text) ? give(wanted[index]) : undefined,
  );
  return kept.map((name, index) => name ?? give(wanted[index]));
}

/** A few letters and digits that depend on `text` alone (FNV-1a). Unlike a serial number, it shifts no other name. */
export function fingerprint(text: string, length = 4): Code {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return trusted((hash >>> 0).toString(36).padStart(4, "0").slice(-length));
}
