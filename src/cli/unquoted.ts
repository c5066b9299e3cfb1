// Recognises a name that the shell cut at its spaces, since it had no quotes. It is asked only once a command has failed.

import { existsSync } from "node:fs";
import type { Command } from "commander";
import { harmless } from "../text.ts";
import { shellWord } from "../workflow/files/table.ts";

/** The placeholders of the flags whose values are the user's own text. */
const TAKES_TEXT = /COL|LABEL|NAME|TEXT|TITLE|FILE|DATA|OLD|A,B/i;
const TAKES_PATH = /FILE|DATA|OLD/;
/** Standard input, a wildcard or `REV:path`, none of which is on the disk under that name. */
const SPECIAL_PATH = /^-$|[*?{]|:./;
const HAS_ENDING = /.\.[a-z]\w*$/i;

/** The words from `start` that are operands and that name no file. */
function strayWords(command: Command, words: readonly string[], start: number, isPath: boolean): string[] {
  const strays: string[] = [];
  for (const word of words.slice(start)) {
    if (!command.args.includes(word) || word.startsWith("--") || SPECIAL_PATH.test(word) || existsSync(word)) break;
    // A path ends with its ending. After any other value, such a word is a file that is misspelt.
    if (isPath ? HAS_ENDING.test(words[start + strays.length - 1]) : HAS_ENDING.test(word)) break;
    strays.push(word);
  }
  return strays;
}

/** What `words`, the command line after `espalier`, were probably meant to hold. */
function meant(command: Command, words: readonly string[]): string | undefined {
  for (const [at, word] of words.entries()) {
    const joined = word.startsWith("--") && word.includes("=");
    const name = joined ? word.slice(0, word.indexOf("=")) : word;
    const placeholder = command.options.find(({ long }) => long === name)?.flags.slice(name.length) ?? "";
    if (!TAKES_TEXT.test(placeholder)) continue;
    const value = joined ? word.slice(name.length + 1) : words[at + 1];
    const strays = strayWords(command, words, at + (joined ? 1 : 2), TAKES_PATH.test(placeholder));
    if (strays.length > 0 && command.args.length - strays.length >= command.registeredArguments.length)
      return `${name} ${shellWord([value, ...strays].join(" "))}`;
  }
  const { args } = command;
  for (let start = 0; start < args.length; start++) {
    if (existsSync(args[start])) continue;
    for (let end = start + 2; end <= args.length; end++) {
      const path = args.slice(start, end).join(" ");
      if (existsSync(path)) return shellWord(path);
    }
  }
  return undefined;
}

export function quotingAdvice(program: Command, words: readonly string[]): string | undefined {
  const command = program.commands.find((each) => each.name() === words[0]);
  const quoted = command && meant(command, words);
  return quoted && harmless(`A name with a space needs quotes. Did you mean ${quoted}?`);
}
