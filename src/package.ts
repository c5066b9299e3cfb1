// The package's own files.

import { readFileSync } from "node:fs";

/** `path` is from the package's root, which is one folder up from this file, and from every bundle that holds it. */
export function packageFile(path: string): URL {
  return new URL(`../${path}`, import.meta.url);
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packageFile("package.json"), "utf8")).version;
}
