// The build cache: a digest of each model's inputs and options, and of each output, so that a build can skip the
// model. Modification times play no part. A build without the cache trains again, and writes the same files.

import { createHash } from "node:crypto";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, readSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { expandPaths, patternOf } from "../../data/read/wildcards.ts";
import type { Training } from "../../model/model.ts";
import { packageVersion } from "../../package.ts";
import type { FileToWrite, Written } from "../files/write.ts";
import { type Config, locate, type ModelEntry } from "./config.ts";

export interface Stamp extends Pick<Training, "score" | "lastScore"> {
  /** The model's outputs, as pairs of a path from the config's folder and a digest. */
  readonly files: readonly (readonly [string, string])[];
}

/** By the digest of a model's inputs. */
export type Stamps = Map<string, Stamp>;

function digest(text: string | Uint8Array): string {
  return createHash("sha256").update(text).digest("hex");
}

/** Undefined for what is not an ordinary file: reading a pipe would consume its data. */
function fileDigest(path: string): string | undefined {
  if (!existsSync(path) || !statSync(path).isFile()) return undefined;
  const hash = createHash("sha256");
  const buffer = Buffer.allocUnsafe(1 << 18);
  const file = openSync(path, "r");
  try {
    for (let size = readSync(file, buffer); size > 0; size = readSync(file, buffer))
      hash.update(buffer.subarray(0, size));
  } finally {
    closeSync(file);
  }
  return hash.digest("hex");
}

/** Stands for espalier's version, the model's options and its inputs' names and content; undefined if one is unreadable. */
export function inputDigest({ spelling, inputs }: ModelEntry): string | undefined {
  const version = packageVersion();
  const files = inputs.flatMap((input) => {
    // A name is taken from where the wildcards start or the given folder ends, to be the same from any folder.
    const start = patternOf(input)?.folder.length ?? input.length;
    return expandPaths([input]).map((path) => ({ name: path.slice(start), content: fileDigest(path) }));
  });
  return files.some(({ content }) => !content) ? undefined : digest(JSON.stringify([version, spelling, files]));
}

function stampsPath({ path }: Pick<Config, "path">): string {
  return join(dirname(path), ".espalier", basename(path));
}

export function readStamps(config: Config): Stamps {
  try {
    const stamps: Stamps = new Map(JSON.parse(readFileSync(stampsPath(config), "utf8")));
    return new Map([...stamps].filter(([, { files }]) => files.length > 0 && files.every(([name]) => name.length > 0)));
  } catch {
    return new Map();
  }
}

export function stampOf(config: Config, files: readonly FileToWrite[], training?: Training): Stamp {
  return {
    files: files.map(({ name, text }) => [relative(dirname(config.path), name), digest(text)]),
    score: training?.score,
    lastScore: training?.lastScore,
  };
}

/** The stamped files, if every one is still on disk as it was written. */
export function intactFiles(config: Config, stamp: Stamp): Written[] | undefined {
  const files = stamp.files.map(([name, written]) => ({ name: locate(config.path, name), written }));
  if (files.some(({ name, written }) => fileDigest(name) !== written)) return undefined;
  return files.map(({ name }) => ({ name, bytes: statSync(name).size, changed: false }));
}

function writeCache(path: string, content: unknown): void {
  const text = JSON.stringify(content);
  try {
    if (mkdirSync(dirname(path), { recursive: true })) writeFileSync(join(dirname(path), ".gitignore"), "*\n");
    if (!existsSync(path) || readFileSync(path, "utf8") !== text) writeFileSync(path, text);
  } catch {
    // The outputs are right without the cache, as in a read-only checkout.
  }
}

export function writeStamps(config: Config, stamps: Stamps): void {
  writeCache(stampsPath(config), [...stamps]);
}

/** What tells a file from one that takes its place. */
function identity(path: string): string {
  try {
    const { ino, birthtimeMs } = statSync(path);
    return `${ino} ${birthtimeMs}`;
  } catch {
    return "absent";
  }
}

/** Writes the list of a config file's inputs, if one has come, gone or been replaced, and returns the list's path. */
export function writeInputList(config: string, inputs: readonly string[]): string {
  const path = `${stampsPath({ path: config })}.inputs`;
  writeCache(
    path,
    inputs.map((input) => [input, identity(input)]),
  );
  return path;
}
