// Reads and checks the config file.

import { readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { coversPath, expandPaths, isFolder, patternOf } from "../../data/read/wildcards.ts";
import { EspalierError, LowScoreError, quote, suggest } from "../../error.ts";
import { isRecord, isTooDeep, TOO_DEEP } from "../../json.ts";
import { CONFIG_FILE } from "../options/build.ts";
import { checkValues } from "../options/check.ts";
import { type ModelOptions, modelOptions, REQUIRED } from "../options/config.ts";
import { withKeys } from "./keys.ts";

/** One model of the config file, with its paths starting at the current folder. */
export interface ModelEntry {
  /** The entry's place in the list, from 1. */
  readonly number: number;
  /** The entry's JSON, which is the same from any folder. */
  readonly spelling: string;
  readonly data: readonly string[];
  readonly options: Omit<ModelOptions, "data" | "out"> & { readonly out: readonly string[] };
  /** Whether `from` is one of the entry's own outputs, which is then not among `inputs`. */
  readonly fromItself: boolean;
  /** The paths that it reads, with any wildcards still in them. */
  readonly inputs: readonly string[];
}

export interface Config {
  readonly path: string;
  readonly entries: readonly ModelEntry[];
}

const FIELDS = ["models", "$schema"];

/** A path that starts at the config file, as one that starts at the current folder. */
export function locate(config: string, path: string): string {
  const located = relative("", resolve(dirname(config), path)) || ".";
  // Alone, these names would mean standard input and no test file.
  return located === "-" || located === "none" ? `./${located}` : located;
}

/** Adds the config file and the model's number to a user's mistake, which then names keys and not flags. */
export function inModel(config: string, number: number, error: unknown): unknown {
  if (!(error instanceof EspalierError)) return error;
  const problem = `model ${number}: ${withKeys(error.message)}`;
  return error instanceof LowScoreError
    ? new LowScoreError(problem, error.score, { file: config })
    : new EspalierError(problem, { file: config });
}

function checkEntry(entry: unknown): asserts entry is ModelOptions {
  if (!isRecord(entry)) throw new EspalierError("a model is an object of options.");
  checkValues(modelOptions, entry);
  const absent = REQUIRED.find((name) => entry[name] === undefined);
  if (absent) throw new EspalierError(`it needs ${quote(absent)}.`);
}

function readEntry(config: string, entry: unknown, number: number): ModelEntry {
  checkEntry(entry);
  const located = (paths: string | readonly string[] = []): string[] =>
    [paths].flat().map((path) => locate(config, path));
  const { data: tables, ...given } = entry;
  const [data, out] = [tables, given.out].map(located);
  const [from] = located(given.from);
  const [test] = typeof given.test === "string" && given.test !== "none" ? located(given.test) : [];
  const fromItself = out.includes(from);
  return {
    number,
    spelling: JSON.stringify(entry),
    data,
    options: { ...given, out, from, test: test ?? given.test },
    fromItself,
    inputs: data.concat(test ?? [], from === undefined || fromItself ? [] : from),
  };
}

/** A file has one writer and is no model's input, so that the order of the models never matters. */
function checkApart({ path, entries }: Config): void {
  const inputs = entries.flatMap((entry) => entry.inputs).concat(relative("", path));
  const writers = new Map<string, number>();
  for (const { number, options } of entries) {
    for (const out of options.out) {
      const refuse = (problem: string): unknown => inModel(path, number, new EspalierError(problem));
      if (inputs.some((input) => coversPath(input, out)))
        throw refuse(`${quote(out)} is an input of the build, and would be overwritten.`);
      if (writers.has(out)) throw refuse(`it writes ${quote(out)}, which model ${writers.get(out)} already does.`);
      writers.set(out, number);
    }
  }
}

function readJson(file: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    if (error instanceof SyntaxError) throw new EspalierError(`this is not JSON (${error.message}).`, { file });
    throw new EspalierError(`the config file cannot be read (${(error as NodeJS.ErrnoException).code}).`, {
      file,
      remedy: 'Name one with --config, or write one: {"models": [{"data": "a.csv", "target": "y", "out": "a.ts"}]}',
    });
  }
}

export function readConfig(path = CONFIG_FILE): Config {
  const json = readJson(path);
  if (isTooDeep(json)) throw new EspalierError(`its JSON is ${TOO_DEEP}.`, { file: path });
  const fields = isRecord(json) ? json : {};
  const stray = Object.keys(fields).find((name) => !FIELDS.includes(name));
  if (stray !== undefined) {
    throw new EspalierError(`there is no field ${quote(stray)}.`, { file: path, remedy: suggest(stray, FIELDS) });
  }
  if (!Array.isArray(fields.models) || fields.models.length === 0) {
    throw new EspalierError('it needs a list of one or more "models".', { file: path });
  }
  const entries = fields.models.map((entry, index) => {
    try {
      return readEntry(path, entry, index + 1);
    } catch (error) {
      throw inModel(path, index + 1, error);
    }
  });
  checkApart({ path, entries });
  return { path, entries };
}

/**
 * The files to watch, and whether wildcards or a folder chose any. For a faulty config file, only the config file: the build will
 * report the fault.
 */
export function configInputs(path = CONFIG_FILE): { files: string[]; wildcards: boolean } {
  try {
    const inputs = readConfig(path).entries.flatMap((entry) => entry.inputs);
    return {
      files: [...new Set([path, ...expandPaths(inputs)])],
      wildcards: inputs.some((input) => patternOf(input) || isFolder(input)),
    };
  } catch {
    return { files: [path], wildcards: false };
  }
}

/** How often a watcher asks `configInputs` again, since wildcards may come to match other files. */
export const LIST_MS = 500;
