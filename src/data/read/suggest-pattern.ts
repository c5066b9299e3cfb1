// The error for a target that is no column, with the pattern that would take it from the files' names.

import { resolve } from "node:path";
import { EspalierError, quote } from "../../error.ts";
import { nameList } from "../../text.ts";
import { namedInCells } from "../long-format.ts";
import { noSuchColumn, shellWord, type Table } from "../table.ts";
import { matcher, matchingFiles, NAMED_WILDCARD, patternOf, segmentsOf } from "./wildcards.ts";

const SEPARATORS = ["_", "-", " ", "."];

function literal(text: string): string {
  return text.replace(/[*?[{]/g, "[$&]");
}

/** The longest start that `names` share and that `boundary` accepts. */
function commonStart(names: readonly string[], boundary: RegExp): string {
  let start = names[0];
  while (start && !(boundary.test(start) && names.every((name) => name.startsWith(start)))) start = start.slice(0, -1);
  return start;
}

/** The longest end that `names` share and that starts with a separator. */
function commonEnd(names: readonly string[]): string {
  let end = names[0];
  while (end && !(SEPARATORS.includes(end[0]) && names.every((name) => name.endsWith(end)))) end = end.slice(1);
  return end;
}

/** Ways to place `wildcard` in the differing `names` of one segment, the likeliest first. */
function placings(names: readonly string[], wildcard: string): string[] {
  const ending = commonEnd(names);
  const stems = names.map((name) => name.slice(0, name.length - ending.length));
  const start = literal(commonStart(stems, /[-_ .]$/));
  const end = literal(ending) || (names.every((name) => name.includes(".")) ? ".*" : "");
  const tails = [...SEPARATORS.map((each) => `${each}[0-9]*`), "[0-9]*", "", ...SEPARATORS.map((each) => `${each}*`)];
  const heads = [start, ...SEPARATORS.map((each) => `${start}*${each}`)];
  const word = commonStart(stems, /^\D+$/);
  const numbered = stems.every((stem) => /^\d+$/.test(stem.slice(word.length)));
  return [
    ...(numbered ? [literal(word) + wildcard + end] : []),
    ...heads.flatMap((head) => tails.map((tail) => head + wildcard + tail + end)),
  ];
}

/** For each segment of the paths, the names that it has. Folders of unequal depth are `**`. */
function namesBySegment(paths: readonly string[]): (string[] | "**")[] {
  const split = paths.map(segmentsOf);
  const namesAt = (at: number): string[] => [...new Set(split.map((segments) => segments.at(at) ?? ""))];
  if (split.every(({ length }) => length === split[0].length)) return split[0].map((_, at) => namesAt(at));
  const shared = split[0].findIndex((_, at) => namesAt(at).length > 1);
  return [...split[0].slice(0, shared).map((name) => [name]), "**", namesAt(-1)];
}

/** A pattern for the table's files in which `{column}` differs among them. Words are preferred to numbers. */
function likelyPattern({ files }: Table, column: string): { path: string; values: string[] } | undefined {
  const levels = namesBySegment(files.map(({ name }) => name));
  const given = segmentsOf(files[0].pattern ?? "");
  // The user's own named wildcards stay.
  const kept = (at: number): boolean => given.length === levels.length && NAMED_WILDCARD.test(given[at]);
  const plain = levels.map((names, at) => {
    if (kept(at)) return given[at];
    if (names === "**") return names;
    return names.length === 1 ? literal(names[0]) : `*${literal(commonEnd(names))}`;
  });
  const candidates = levels.map((names, at) => {
    if (names === "**" || kept(at)) return [];
    return placings(names, `{${column}}`).flatMap((segment) => {
      const match = matcher({ folder: "", segments: [segment.normalize()] });
      const values = [...new Set(names.map((name) => match(name)?.[0]?.[1] ?? ""))];
      return values.length < 2 || values.includes("") ? [] : { path: plain.with(at, segment).join("/"), values };
    });
  });
  const all = candidates.reverse().flat();
  return all.find(({ values }) => values.every((value) => /^\D+$/.test(value))) ?? all[0];
}

function patternRemedy(table: Table, column: string): string | undefined {
  if (table.files.length < 2 || /^\s*$|[{}/,]|\.\./.test(column)) return undefined;
  const likely = likelyPattern(table, column);
  const pattern = likely && patternOf(likely.path);
  if (!likely || !pattern) return undefined;
  const given = new Set(table.files.map(({ name }) => resolve(name)));
  const matched = matchingFiles(pattern).map(({ path }) => path);
  const others = matched.filter((path) => !given.has(resolve(path)));
  if (matched.length - others.length < given.size) return undefined;
  const values = nameList(likely.values, quote);
  const also = others.length > 0 ? `\nThat path also matches ${nameList(others, quote)}.` : "";
  return `To take it from the files' names (${values}), give the data as ${shellWord(likely.path)}${also}`;
}

/** `purpose` goes on from "there is no column NAME". */
export function noSuchTarget(table: Table, name: string, purpose: string): EspalierError {
  const error = namedInCells(table, name) ?? noSuchColumn(table, name, purpose);
  const remedy = patternRemedy(table, name);
  if (!remedy) return error;
  return new EspalierError(error.problem, { ...error.where, remedy: `${error.where.remedy}\n${remedy}` });
}
