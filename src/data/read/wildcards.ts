// Wildcards in a data path: which files it matches, in what order, and what each `{name}` stands for.

import { existsSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, relative, sep } from "node:path";
import { EspalierError, quote } from "../../error.ts";
import { isMarker, isPart, partitionsOf, partsOf } from "./folders.ts";

export interface DataFile {
  readonly path: string;
  /** Each named wildcard, with the text that it matched. */
  readonly captures: readonly (readonly [string, string])[];
}

export interface Pattern {
  /** The leading folders, which are taken as they are written. Empty, or ends with a slash. */
  readonly folder: string;
  /** What follows `folder`, cut at each slash. */
  readonly segments: readonly string[];
}

export const NAMED_WILDCARD: RegExp = /\{[^{}/]+\}/;
/** The first member may be a `]`. */
const BRACKETS = /\[(?:[!^]|(?![!^]))(?:\[:\w+:\]|[^/])(?:\[:\w+:\]|[^\]/])*\]/;
const WILDCARD = new RegExp(String.raw`(${NAMED_WILDCARD.source}|\*+|\?|${BRACKETS.source})`);

/** As in a shell, a name that starts with a dot is matched only by a dot. */
const VISIBLE = String.raw`(?!\.)`;

const CLASSES = new Map(
  Object.entries({ digit: "0-9", alpha: "\\p{L}", alnum: "\\p{L}0-9", upper: "\\p{Lu}", lower: "\\p{Ll}" }),
);

export function segmentsOf(path: string): string[] {
  return path.replaceAll(sep, "/").split("/");
}

/** Undefined for a plain path. A file or a leading folder that exists is itself, whatever characters its name has. */
export function patternOf(path: string): Pattern | undefined {
  if (!WILDCARD.test(path)) return undefined;
  const all = segmentsOf(path);
  const first = all.findIndex((each, at) => WILDCARD.test(each) && !existsSync(all.slice(0, at + 1).join("/")));
  if (first < 0) return undefined;
  const segments = all.slice(first).filter((each) => each !== "" && each !== ".");
  if (segments.at(-1) === "**") segments.push("*");
  return { folder: [...all.slice(0, first), ""].join("/"), segments: segments.map((each) => each.normalize()) };
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function bracketSource(brackets: string): string {
  const [, not, members] = /^\[([!^]?)(.*)\]$/s.exec(brackets) as string[];
  const source = members.replace(/\[:(\w+):\]|./gsu, (each, name) => CLASSES.get(name) ?? escaped(each));
  return `(?!/)[${not && "^"}${source}]`;
}

/** A function that gives the captures of a path from the pattern's folder, or undefined if it does not match. */
export function matcher({ folder, segments }: Pattern): (path: string) => DataFile["captures"] | undefined {
  const file = folder + segments.join("/");
  const names: string[] = [];
  const sourceOf = (token: string, at: number): string => {
    if (at % 2 === 0) return escaped(token);
    if (token[0] === "*") return "[^/]*";
    if (token === "?") return "[^/]";
    if (token[0] === "[") return bracketSource(token);
    const name = token.slice(1, -1).trim();
    if (/^$|,|\.\./.test(name)) {
      throw new EspalierError(`braces hold the name of one column, which ${quote(token)} is not.`, {
        file,
        remedy: "To choose among files, give several paths, or use *, ? or [...].",
      });
    }
    if (names.includes(name)) return `(?:\\${names.indexOf(name) + 1})`;
    names.push(name);
    return "([^/]+?)";
  };
  const sources = segments.map((segment) =>
    segment === "**"
      ? `(?:${VISIBLE}[^/]+/)*`
      : `${segment[0] === "." ? "" : VISIBLE}${segment.split(WILDCARD).map(sourceOf).join("")}/`,
  );
  let expression: RegExp;
  try {
    expression = new RegExp(`^${sources.join("")}$`, "u");
  } catch {
    throw new EspalierError("a range in brackets must run upwards, as [0-9] does.", { file });
  }
  return (path) => {
    const found = expression.exec(`${path.normalize()}/`);
    return found ? names.map((name, at) => [name, found[at + 1]]) : undefined;
  };
}

/** A glob that matches all that `segment` does, and perhaps more, with no character that tinyglobby reads otherwise. */
function widened(segment: string): string {
  if (segment === "**") return segment;
  const literals = segment.split(WILDCARD).filter((_, at) => at % 2 === 0);
  return literals.join("*").replace(/[^\w.-]+/g, "*");
}

/** Sorts folder by folder and by character code, with runs of digits by their value. No locale plays a part. */
function sortKey(path: string): string {
  const key = path
    .normalize()
    .replaceAll("/", "\x01")
    .replace(/0*(\d+)/g, (_, digits) => `0${String.fromCharCode(digits.length)}${digits}`);
  return `${key}\0${path}`;
}

/** A link such as `latest` gives a folder a second path. Its files count once, by the path without a link if any. */
function withoutRepeats(files: readonly DataFile[], folder: string): DataFile[] {
  const kept = new Map<string, DataFile>();
  for (const file of files) {
    const real = join(realpathSync(dirname(file.path)), basename(file.path));
    if (!kept.has(real) || real === join(realpathSync(folder), relative(folder, file.path))) kept.set(real, file);
  }
  const once = new Set(kept.values());
  return files.filter((file) => once.has(file));
}

export function matchingFiles(pattern: Pattern): DataFile[] {
  const match = matcher(pattern);
  const { globSync }: typeof import("tinyglobby") = createRequire(import.meta.url)("tinyglobby");
  const files = globSync(pattern.segments.map(widened).join("/"), { cwd: pattern.folder, expandDirectories: false })
    .map((path) => ({ path, key: sortKey(path) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .flatMap(({ path }) => {
      const captures = match(path);
      return captures ? { path: pattern.folder + path, captures } : [];
    });
  return withoutRepeats(files, pattern.folder || ".");
}

export function isFolder(path: string): boolean {
  return path !== "-" && existsSync(path) && statSync(path).isDirectory();
}

function filesInFolder(folder: string): DataFile[] {
  const paths = partsOf(folder).sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
  if (paths.length === 0) throw new EspalierError("this folder holds no table.", { file: folder });
  return paths.map((path) => ({ path, captures: [] }));
}

/** The files that a data path stands for, of which there is at least one. */
function dataFiles(path: string): DataFile[] {
  const pattern = patternOf(path);
  if (!pattern) return isFolder(path) ? filesInFolder(path) : [{ path, captures: [] }];
  const files = matchingFiles(pattern);
  if (files.length > 0) return files;
  const folder = pattern.folder || ".";
  throw new EspalierError("no file matches this path.", {
    file: path,
    remedy: existsSync(folder)
      ? "A wildcard matches within one name, and letter case counts. **/ matches any number of folders."
      : `There is no folder ${quote(folder)}.`,
  });
}

export interface TableFile extends DataFile {
  /** The path with wildcards that matched it. */
  readonly pattern?: string;
  readonly partitions: DataFile["captures"];
}

/** The files of one table. A folder such as `lr=0.1` that merely holds a user's files makes no column. */
export function tableFiles(paths: readonly string[]): TableFile[] {
  const listed = paths.flatMap((given) => {
    const pattern = patternOf(given) && given;
    // How many partitions are in the given path itself, and not found inside it.
    const stated = isFolder(given) ? partitionsOf(join(given, "part")).length : Infinity;
    return dataFiles(given).map((file) => ({ ...file, pattern, stated, partitions: partitionsOf(file.path) }));
  });
  const files = listed.length > 1 ? listed.filter(({ path }) => !isMarker(path)) : listed;
  const parts = files.every(({ path }) => isPart(path));
  const shared = (files[0]?.partitions ?? [])
    .map(([name]) => name)
    .filter((name) => {
      const values = new Set(files.map(({ partitions }) => new Map(partitions).get(name)));
      return !values.has(undefined) && (parts || values.size > 1);
    });
  return files.map(({ stated, ...file }) => {
    const captured = (name: string): boolean =>
      file.captures.some(([each]) => each === name) || !!file.pattern?.includes(`${name}={`);
    const partitions = file.partitions.filter(
      ([name], at) => (at >= stated || shared.includes(name)) && !captured(name),
    );
    return { ...file, partitions };
  });
}

/** The paths of the files that `paths` stand for. A faulty pattern stays as it is, for reading to report. */
export function expandPaths(paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    try {
      return dataFiles(path).map((file) => file.path);
    } catch (error) {
      // A folder may be removed while it is being listed.
      if (error instanceof EspalierError || (error as NodeJS.ErrnoException).code === "ENOENT") return path;
      throw error;
    }
  });
}

/** Whether the data path `input` stands for the file at `path`, or will once it exists. Both are in normal form. */
export function coversPath(input: string, path: string): boolean {
  const pattern = patternOf(input);
  if (!pattern) return input === path || (isFolder(input) && path.startsWith(join(input, sep)));
  const slashed = segmentsOf(path).join("/");
  return slashed.startsWith(pattern.folder) && !!matcher(pattern)(slashed.slice(pattern.folder.length));
}
