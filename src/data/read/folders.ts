// A table that is a folder of parts, as Spark and pyarrow write it, and the columns that its folders' names hold.

import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, normalize, sep } from "node:path";
import { unescape as unescaped } from "node:querystring";
import { EspalierError, quote } from "../../error.ts";
import { shellWord } from "../table.ts";
import { blocksOf, type Chunks } from "./bytes.ts";

const PARTITION = /^([^=]+)=(.*)$/s;

/** The files in `folder` and in its partitions. As in Spark, a name that starts with `.` or `_` is no data. */
export function partsOf(folder: string): string[] {
  if (existsSync(join(folder, "_delta_log"))) {
    throw new EspalierError("this is a Delta table, whose files may hold rows that were since changed or deleted.", {
      file: folder,
      remedy: "Export the table as Parquet or CSV.",
    });
  }
  return readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    if (name[0] === "." || (name[0] === "_" && !PARTITION.test(name))) return [];
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
    if (PARTITION.test(name)) return partsOf(path);
    throw new EspalierError(
      `this folder holds the folder ${quote(name)}, which is not a partition such as year=2024.`,
      {
        file: folder,
        remedy: `Name the table's files, as in ${shellWord(join(path, "*.csv"))}.`,
      },
    );
  });
}

/** What a job leaves beside its parts, and a shell's `*` lists with them. */
export function isMarker(path: string): boolean {
  return /^_(SUCCESS|(common_)?metadata|(started|committed)_\w+)$|\.crc$/.test(basename(path));
}

export function isPart(path: string): boolean {
  return /^part[-.]\d|\.parquet$/.test(basename(path));
}

/** The name and value of each folder such as `region=n` that directly holds the file, outermost first. */
export function partitionsOf(path: string): [string, string][] {
  const folders = dirname(normalize(path)).split(sep);
  return folders.slice(folders.findLastIndex((name) => !PARTITION.test(name)) + 1).map((folder) => {
    const [, name, value] = PARTITION.exec(folder) as string[];
    return [unescaped(name), value === "__HIVE_DEFAULT_PARTITION__" ? "" : unescaped(value)];
  });
}

const ESCAPED_CELL = /(?<=^|[,;\t|])"((?:[^"\\\n]|\\.)*)"(?=[,;\t|]|$)/gm;

/** Spark writes a quote in a cell as `\"`. A cell that does not parse that way, such as `"C:\"`, stays as it is. */
export async function* withDoubledQuotes(text: Chunks, file: string): Chunks {
  const doubled = (cell: string, inner: string): string =>
    inner.includes('\\"') ? `"${inner.replace(/\\(["\\])/g, (_, mark) => (mark === '"' ? '""' : mark))}"` : cell;
  for await (const block of blocksOf(text, file)) {
    yield block.includes('\\"')
      ? Buffer.from(block.toString("latin1").replace(ESCAPED_CELL, doubled), "latin1")
      : block;
  }
}
