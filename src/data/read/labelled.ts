// Lines such as `temp:23,hum:41`, which a serial plotter takes.

import { EspalierError, quote } from "../../error.ts";
import { ONE_READING, PIVOT } from "../long-format.ts";
import { isNumber } from "../numerals.ts";
import type { Table } from "../table.ts";
import { type LineSource, readRecordLines } from "./record-lines.ts";
import type { ReadSettings } from "./settings.ts";

const WORD = String.raw`[\p{L}_][^\s:=,;|"]{0,60}`;
const NAME = `${WORD}(?: [^\\s:=,;|"]{1,30}){0,3}`;
const SEPARATOR = /[,;|\t]/;
/** A value runs up to the next name. That has spaces in it only where something else parts the pairs. */
const PAIR = new RegExp(
  String.raw`(${NAME}) ?[:=](.{0,500}?)(?:[,;|\t]\s*(?=${NAME} ?[:=])| (?=${WORD} ?[:=])|[,;|]?$)`,
  "guy",
);

/** A line's names and values, if it has nothing else. */
function pairsOf(line: string): Map<string, string> | undefined {
  const text = line.trim().replace(/^>/, "");
  const pairs = new Map<string, string>();
  let length = 0;
  for (const [whole, name, written] of text.matchAll(PAIR)) {
    const value = written.trim();
    if (pairs.has(name) || (SEPARATOR.test(value) && !isNumber(value))) return undefined;
    pairs.set(name, value.replace(/^"(.*)"$/, "$1"));
    length += whole.length;
  }
  return length === text.length && length > 0 ? pairs : undefined;
}

/** The rows, if most of the `sample` of first lines are labelled readings, with no header over them. */
export function readLabelled(
  source: LineSource,
  sample: readonly string[],
  settings: ReadSettings,
): AsyncIterable<Table> | undefined {
  const { file, bad } = source;
  const parsed = sample.map(pairsOf);
  const readings = parsed.flatMap((pairs) =>
    pairs && [...pairs.values()].some((value) => /^[-+.]*\d/.test(value)) ? [pairs] : [],
  );
  if (readings.length * 2 < sample.length) return undefined;
  const top = parsed.indexOf(readings[0]);
  const width = (line: string): number => line.split(SEPARATOR).length;
  if (top > 0 && !parsed[top - 1] && width(sample[top]) > 1 && width(sample[top - 1]) === width(sample[top]))
    return undefined;
  // Notes such as `Site: 7` may stand above a short table.
  if (!parsed.slice(-2).some(Boolean) || (readings.length < sample.length && readings.length < 2)) return undefined;

  const lists = readings.map((pairs) => [...pairs.keys()].join());
  const count = (list: string): number => lists.filter((each) => each === list).length;
  const usual = lists.reduce((best, list) => (count(list) > count(best) ? list : best));
  const names = usual.split(",");
  if (readings.every(({ size }) => size === 1) && new Set(lists).size > 1) {
    if (count(usual) === 1) return undefined;
    throw new EspalierError(`${ONE_READING}, as in ${quote(sample[top])}.`, { file, remedy: PIVOT });
  }
  if (settings.names) {
    throw new EspalierError(`the lines name their own columns, as in ${quote(sample[top])}.`, {
      file,
      remedy: "Leave out --names.",
    });
  }
  const fixed = count(usual) >= 0.9 * lists.length;
  const isCut = (keys: readonly string[]): boolean =>
    (fixed && usual.startsWith(`${keys},`)) || (fixed && !names.includes(keys[0]) && usual.endsWith(keys.join()));
  const known = new Set(
    lists.filter((list) => list === usual || list.includes(",")).flatMap((list) => list.split(",")),
  );
  let begun = false;
  return readRecordLines(source, (text, line) => {
    const pairs = pairsOf(text);
    const keys = [...(pairs?.keys() ?? [])];
    const isReading = keys.some((name) => known.has(name));
    if (pairs && isReading && !isCut(keys)) {
      begun = true;
      return Object.fromEntries(pairs);
    }
    // What a device prints as it starts is a title.
    if (begun || isReading)
      bad.reject(line, `${quote(text)} is not a whole line of names and values, as the others are.`);
    return undefined;
  });
}
