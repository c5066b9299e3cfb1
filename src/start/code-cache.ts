// Keeps V8's compiled code between runs, as Node's own compile cache does from version 22.

import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Script } from "node:vm";
import { type Compile, compile } from "./chunks.ts";

const DIGEST_BYTES = 32;

/**
 * V8 checks neither the source's text nor the data, and crashes on data that is damaged. So a file starts with a digest
 * of both, and one that is stale, damaged or half written is passed over.
 */
function digest(source: Buffer, data: Buffer): Buffer {
  return createHash("sha256").update(`${process.version} ${process.arch}`).update(source).update(data).digest();
}

/** The cache saves only time, so a disk that is full or read-only fails no run. */
function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** What is in the cache gets run, so its folder must be this user's alone. On Windows the temporary folder is. */
function privateFolder(): string | undefined {
  const user = process.getuid?.();
  const folder = join(tmpdir(), `espalier-code-cache-${user ?? "user"}`);
  attempt(() => mkdirSync(folder, { mode: 0o700 }));
  const found = attempt(() => lstatSync(folder));
  const isPrivate = user === undefined || (found?.uid === user && (found.mode & 0o077) === 0);
  return found?.isDirectory() && isPrivate ? folder : undefined;
}

/** A chunk is saved at exit, with the functions that have run by then, so each `command` has its own copy. */
export function cachingCompiler(command: string): Compile {
  const folder = process.env.NODE_DISABLE_COMPILE_CACHE ? undefined : privateFolder();
  if (!folder) return compile;
  const unsaved: { path: string; source: Buffer; script: Script }[] = [];
  process.on("exit", (code) => {
    for (const { path, source, script } of code === 0 ? unsaved : []) {
      const data = script.createCachedData();
      attempt(() => writeFileSync(path, Buffer.concat([digest(source, data), data])));
    }
  });
  return (source, filename) => {
    const path = join(folder, `${process.version}-${command}-${basename(filename, ".js")}`);
    const saved = attempt(() => readFileSync(path));
    const data = saved?.subarray(DIGEST_BYTES);
    const intact = data && saved?.subarray(0, DIGEST_BYTES).equals(digest(source, data));
    const script = compile(source, filename, intact ? data : undefined);
    if (!intact || script.cachedDataRejected) unsaved.push({ path, source, script });
    return script;
  };
}
