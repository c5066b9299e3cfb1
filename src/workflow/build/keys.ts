// Rewords a message for the config file: each flag that it names becomes a key, and each value becomes JSON.

import * as v from "valibot";
import { modelOptions } from "../options/config.ts";
import { flagOf, type Option } from "../options/declare.ts";
import { readValue } from "../options/flag-text.ts";

const KEYS = new Map<string, [string, Option]>(Object.entries(modelOptions).map((entry) => [flagOf(entry[0]), entry]));

const USERS_TEXT = /"(?:[^"\\\n]|\\.)*"|`[^`\n]*`/;
const QUOTED_WORD = /(?:'[^'\n]*'|\\')+/;
/** A bare word is a flag's value, and not the sentence going on, where a clause ends after it. */
const BARE_WORD =
  /(?!(?:and|or|is) |--)[^\s"'`]+?(?=[.,:;)]*$|[.,:;)]+\s| (?:if|to|or|for|and|makes|sets|says|scores|does|needs|--\w))/;
const PARTS = new RegExp(
  `${USERS_TEXT.source}|(?<![\\w-])(--[a-z][a-z\\d-]*)(?: (${QUOTED_WORD.source}|${BARE_WORD.source}))?`,
  "gm",
);

function unquoted(word: string): string {
  return word.startsWith("'") ? word.slice(1, -1).replaceAll("'\\''", "'") : word;
}

function asKey(key: string, option: Option, word: string | undefined): string {
  const name = JSON.stringify(key);
  const rest = word === undefined ? "" : ` ${word}`;
  if (!option.placeholder) return `${name}: true${rest}`;
  if (word === undefined) return name;
  if (/^[A-Z]+$/.test(word) && option.placeholder.split("|").includes(word)) return `${name}: ${word}`;
  const value = option.repeats ? [unquoted(word)] : readValue(option.schema, unquoted(word));
  return v.is(option.schema, value) ? `${name}: ${JSON.stringify(value)}` : name + rest;
}

export function withKeys(message: string): string {
  return message.replace(PARTS, (whole, flag: string | undefined, word: string | undefined) => {
    const known = flag === undefined ? undefined : KEYS.get(flag);
    return known ? asKey(...known, word) : whole;
  });
}
