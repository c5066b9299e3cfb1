// Writes files atomically, all or none, and replaces another program's file only with `--force`.

import { randomUUID } from "node:crypto";
import { fstatSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { copyFile, mkdir, open, readFile, readlink, realpath, rm, rmdir, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve, sep } from "node:path";
import { getSystemErrorMap } from "node:util";
import { expandPaths } from "../../data/read/wildcards.ts";
import { BINARY_MAGIC, SIGNATURE } from "../../emit/target.ts";
import { EspalierError } from "../../error.ts";
import { deferringSignals } from "../../signals.ts";

export interface OutputFile<Text = string> {
  /** The path to write. */
  readonly name: string;
  readonly text: Text;
  /** Whether it holds test vectors, which replace only test vectors unless forced. */
  readonly vectors?: true;
}

/** A PDF, a PNG or a binary update has bytes in place of text. */
export type FileToWrite = OutputFile<string | Uint8Array>;

export interface Written {
  readonly name: string;
  readonly bytes: number;
  /** False when the file already held this text, and so was not touched. */
  readonly changed: boolean;
}

export interface WriteOptions {
  readonly force?: boolean;
  /** How a file that may be replaced opens, for a format that cannot hold espalier's signature. */
  readonly ours?: RegExp;
}

/** The last step of a run, taken once its files are in place. If it fails, they are put back as they were. */
export type Confirm<Result> = (result: Result) => Promise<void>;

/** Where a name leads once links are followed, and the file that is there. */
interface Destination {
  readonly name: string;
  readonly path: string;
  readonly existing?: { readonly mode: number; readonly size: number; readonly opening: string };
}

interface PendingWrite extends Destination {
  readonly text: FileToWrite["text"] | AsyncIterable<string>;
  readonly draft: string;
  readonly backup: string;
}

/** Enough for a wide table's header. */
const OPENING_BYTES = 65_536;

/** A text file opens with espalier's comment (after any doctype or XML declaration), or with its `format` field. */
const OUR_TEXT = String.raw`\s*(?:(?:<[!?]\w[^>]*>\s*)?(?://|/\*+|<!--|#)\s*${SIGNATURE}|\{\s*"format"\s*:\s*"espalier-)`;
/** A PDF or a PNG has the comment after its header. */
const OUR_BYTES = String.raw`(?:%PDF-.*\n.*\n% |.PNG[^]{0,40}tEXtComment\0)${SIGNATURE}`;
const OURS = new RegExp(`^(?:${OUR_TEXT}|${OUR_BYTES}|${BINARY_MAGIC})`);
export const MODEL_FILE = /^\s*\{\s*"format"\s*:\s*"espalier-model"/;
const VECTORS = /^\s*\{\s*"format"\s*:\s*"espalier-vectors"|^function selfTest\(|^\/\* Include it after the header /m;

function undefinedIfAbsent(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}

/** Runs `step`, and reports the system's refusal against the user's name for the file and not a draft's. */
async function onFile<Result>(file: string, step: () => Promise<Result>): Promise<Result> {
  try {
    return await step();
  } catch (error) {
    const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw reason ? new EspalierError(`cannot be written: ${reason}.`, { file }) : error;
  }
}

/** Like `realpath`, for a path whose last parts may not exist yet. */
async function followLinks(path: string): Promise<string> {
  const real = await realpath(path).catch(undefinedIfAbsent);
  if (real) return real;
  const folder = await followLinks(dirname(path));
  const link = await readlink(path).catch(undefinedIfAbsent);
  return link ? followLinks(resolve(folder, link)) : join(folder, basename(path));
}

async function locate(name: string): Promise<Destination> {
  const path = await followLinks(resolve(name));
  const found = await stat(name).catch(undefinedIfAbsent);
  if (found ? !found.isFile() : name === "" || name.endsWith("/") || name.endsWith(sep)) {
    throw new EspalierError("this is not an ordinary file, so it cannot be written.", { file: name });
  }
  if (!found) return { name, path };
  const handle = await open(path);
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(OPENING_BYTES)).finally(() => handle.close());
  return {
    name,
    path,
    existing: { mode: found.mode, size: found.size, opening: buffer.toString("utf8", 0, bytesRead) },
  };
}

async function locateAll(names: readonly string[]): Promise<Destination[]> {
  const found = new Map<string, Destination>();
  for (const name of names) {
    const destination = await onFile(name, () => locate(name));
    // Names that differ only in case are one file on macOS and Windows, so such names are refused everywhere.
    const key = destination.path.normalize().toLowerCase();
    const other = found.get(key);
    if (other) {
      throw new EspalierError(`two outputs would be written here${other.name === name ? "" : ` (${other.name})`}.`, {
        file: name,
        remedy: "Give each its own name. A JavaScript module also takes the name of its types.",
      });
    }
    found.set(key, destination);
  }
  return [...found.values()];
}

function checkReplaceable(
  { name, existing }: Destination,
  { force, ours = OURS }: WriteOptions,
  file?: FileToWrite,
): void {
  if (!existing || force) return;
  const where = { file: name, remedy: "Choose another name, or give --force to replace it." };
  if (!ours.test(existing.opening)) throw new EspalierError("this file exists, and espalier did not write it.", where);
  if (!file) return;
  const { text, vectors } = file;
  if (MODEL_FILE.test(existing.opening) && !MODEL_FILE.test(String(text))) {
    throw new EspalierError("this is a model file, and what would replace it is not.", where);
  }
  if (!VECTORS.test(existing.opening.slice(0, 512)) && vectors) {
    throw new EspalierError("test vectors would replace this file, which holds something else.", where);
  }
}

/** What stands for a file or a folder under any of its names. `-` is standard input, which a shell may take from a file. */
function identity(path: string): string | undefined {
  try {
    const { dev, ino } = path === "-" ? fstatSync(0, { bigint: true }) : statSync(path, { bigint: true });
    // Some network and FAT volumes have no file numbers.
    return ino === 0n ? realpathSync.native(path) : `${dev}:${ino}`;
  } catch {
    // Reading the input reports what is wrong with it.
    return undefined;
  }
}

/** Whether the file at `path` is one of `inputs`, which may hold wildcards, or lies in one that is a folder. */
function isAmong(path: string, inputs: readonly string[]): boolean {
  const read = new Set([...inputs, ...expandPaths(inputs)].flatMap((input) => identity(input) ?? []));
  for (let at = path; at !== dirname(at); at = dirname(at)) if (read.has(identity(at) ?? "")) return true;
  return false;
}

/** Fails as `writeFiles` would for these names, as far as that shows without their text, or if one is of `inputs`. */
export async function checkWritable(
  names: readonly string[],
  options: WriteOptions = {},
  inputs: readonly string[] = [],
): Promise<void> {
  for (const destination of await locateAll(names)) {
    if (destination.existing && isAmong(destination.path, inputs)) {
      const where = { file: destination.name, remedy: "Choose another name." };
      throw new EspalierError("this file is an input too, which not even --force replaces.", where);
    }
    checkReplaceable(destination, options);
  }
}

/** Does all that needs room on the disk, beside the file, which is not touched. New folders join `made`. */
async function prepare(
  { path, text, existing, draft, backup }: PendingWrite,
  made: string[],
  signal: AbortSignal,
): Promise<void> {
  const first = await mkdir(dirname(path), { recursive: true });
  for (let folder = dirname(path); first && folder.length >= first.length; folder = dirname(folder)) made.push(folder);
  const handle = await open(draft, "wx");
  try {
    if (existing) await handle.chmod(existing.mode);
    await writeFile(handle, text, { signal }).catch((error) => Promise.reject(signal.reason ?? error));
    await handle.sync();
  } finally {
    await handle.close();
  }
  if (existing) await copyFile(path, backup);
}

/** Renames every draft into place and confirms it, or puts back what was there. */
async function commit(changes: readonly PendingWrite[], confirm: () => unknown): Promise<void> {
  let done = 0;
  try {
    for (const { name, draft, path } of changes) {
      await onFile(name, async () => renameSync(draft, path));
      done++;
    }
    await confirm();
  } catch (error) {
    for (const { existing, backup, path } of changes.slice(0, done)) {
      if (existing) renameSync(backup, path);
      else rmSync(path);
    }
    throw error;
  }
}

async function apply(
  changes: readonly PendingWrite[],
  confirm: () => unknown,
  interrupted: AbortSignal,
): Promise<void> {
  const made: string[] = [];
  try {
    for (const change of changes) {
      await onFile(change.name, () => prepare(change, made, interrupted));
      interrupted.throwIfAborted();
    }
    await commit(changes, confirm);
    made.length = 0;
  } finally {
    await Promise.allSettled(changes.flatMap(({ draft, backup }) => [rm(draft), rm(backup)]));
    for (const folder of made.sort().reverse()) await Promise.allSettled([rmdir(folder)]);
  }
}

async function holds({ path, existing }: Destination, text: FileToWrite["text"]): Promise<boolean> {
  return existing?.size === Buffer.byteLength(text) && (await readFile(path)).equals(Buffer.from(text));
}

function pendingWrite(destination: Destination, text: PendingWrite["text"]): PendingWrite {
  const spare = join(dirname(destination.path), `.espalier-${randomUUID()}`);
  return { ...destination, text, draft: `${spare}.new`, backup: `${spare}.old` };
}

/** Writes all of `text` as it comes, or nothing. The caller has asked `checkWritable`. */
export async function writeStream(
  name: string,
  text: AsyncIterable<string>,
  confirm: Confirm<Written[]>,
): Promise<void> {
  const [destination] = await locateAll([name]);
  const written = (): Promise<void> => confirm([{ name, bytes: statSync(destination.path).size, changed: true }]);
  await deferringSignals((interrupted) => apply([pendingWrite(destination, text)], written, interrupted));
}

/** Writes every file or none: a failure or an interruption leaves the disk as it was. Missing folders are made. */
export async function writeFiles(
  files: readonly FileToWrite[],
  options: WriteOptions = {},
  confirm?: Confirm<Written[]>,
): Promise<Written[]> {
  const destinations = await locateAll(files.map((file) => file.name));
  const changes: PendingWrite[] = [];
  const written: Written[] = [];
  for (const [index, destination] of destinations.entries()) {
    const { name, text } = files[index];
    const changed = !(await holds(destination, text));
    written.push({ name, bytes: Buffer.byteLength(text), changed });
    if (!changed) continue;
    checkReplaceable(destination, options, files[index]);
    changes.push(pendingWrite(destination, text));
  }
  await deferringSignals((interrupted) => apply(changes, () => confirm?.(written), interrupted));
  return written;
}
