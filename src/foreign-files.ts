// Names the files that are given in place of a table or a model, by how they start.

import { constants, unzipSync } from "node:zlib";
import { EspalierError } from "./error.ts";

const PICKLE = /^\x80[^ -\xff]/;
const FROM_PICKLE =
  "Load it in Python. Then save a table with to_csv, and a model with its library's save_model or, for scikit-learn, templates/export_sklearn.py.";

const COMPRESSIONS: readonly (readonly [start: RegExp, name: string])[] = [
  [/^BZh\d1AY&SY/, "bzip2"],
  [/^\xfd7zXZ/, "xz"],
  [/^\]\0\0[^\0]\0|^\]\0\0\0[^\0]/, "LZMA"],
  [/^[^ -\xff]"M[^ -\xff]/, "LZ4"],
  [/^\(\xb5\/\xfd/, "Zstandard"],
];

/** How gzip or zlib data starts once it is unpacked; empty for other data. */
function unpackedStart(bytes: Buffer): string {
  try {
    return unzipSync(bytes.subarray(0, 4096), { finishFlush: constants.Z_SYNC_FLUSH }).toString("latin1", 0, 2);
  } catch {
    return "";
  }
}

/** Throws if `bytes` start a file of a known kind that is neither a table nor a model. */
export function refuseForeign(bytes: Buffer, file?: string): void {
  const refuse = (what: string, remedy: string): never => {
    throw new EspalierError(`this is ${what}.`, { file, remedy });
  };
  const start = bytes.toString("latin1", 0, 64);
  if (/^version https:\/\/git-lfs\.github\.com\/spec\//.test(start)) {
    refuse("a Git LFS pointer, and not the file that it stands for", "Run `git lfs pull` in its repository.");
  }
  if (PICKLE.test(start)) refuse("a Python pickle, which espalier never opens", FROM_PICKLE);
  if (PICKLE.test(unpackedStart(bytes))) refuse("a compressed Python pickle, which espalier never opens", FROM_PICKLE);
  const compression = COMPRESSIONS.find(([pattern]) => pattern.test(start))?.[1];
  if (compression)
    refuse(`compressed with ${compression}`, `Unpack it first. Or is it a compressed pickle? ${FROM_PICKLE}`);
  if (!start.startsWith("\xd0\xcf\x11\xe0")) return;
  if (bytes.includes("EncryptedPackage", 0, "utf16le")) refuse("an encrypted workbook", "Save it without a password.");
  refuse("an old Excel workbook (.xls), or an encrypted one", "Save the table as CSV, or as .xlsx without a password.");
}
