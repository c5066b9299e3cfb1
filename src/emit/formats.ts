// The registry of output formats. A new language is one entry here.

import type { Code } from "./code.ts";
import type { ModuleKind } from "./js/module.ts";
import type { Emitted, Target } from "./target.ts";

/** The output options that only some formats heed. `text` is `--input text`. */
export type Setting = "name" | "input" | "text" | "probabilities" | "type" | "sentinel" | "optimize" | "chip";

export interface Format {
  readonly ending: string;
  readonly settings: readonly Setting[];
  /** Whether a declaration file goes beside it. */
  readonly typed?: boolean;
  /** Absent for the model file, which is not compiled. A file that holds no rules, or whose flash is not known, has no `bytes`. */
  readonly load?: () => Promise<Pick<Target<Emitted<Code | Uint8Array>>, "emit"> & Partial<Pick<Target, "bytes">>>;
}

const CALLING: readonly Setting[] = ["input", "probabilities"];

const MODULE: readonly Setting[] = [...CALLING, "text"];

function moduleOf(kind: ModuleKind): () => Promise<Target> {
  return async () => (await import("./js/module.ts")).moduleTarget(kind);
}

const formats = {
  ts: { ending: ".ts", settings: MODULE, load: moduleOf("typescript") },
  js: { ending: ".js", settings: MODULE, typed: true, load: moduleOf("es") },
  mjs: { ending: ".mjs", settings: MODULE, typed: true, load: moduleOf("es") },
  cjs: { ending: ".cjs", settings: MODULE, typed: true, load: moduleOf("commonjs") },
  es5: { ending: ".es5.js", settings: [...CALLING, "optimize"], load: async () => (await import("./js/es5.ts")).es5 },
  py: { ending: ".py", settings: [...CALLING, "type"], load: async () => (await import("./python/module.ts")).python },
  c: {
    ending: ".h",
    settings: [...CALLING, "name", "type", "sentinel", "optimize", "chip"],
    load: async () => (await import("./c/header.ts")).header,
  },
  rust: {
    ending: ".rs",
    settings: [...CALLING, "type", "sentinel"],
    load: async () => (await import("./rust/module.ts")).rust,
  },
  firmware: {
    ending: ".firmware.json",
    settings: [...CALLING, "type", "sentinel", "optimize"],
    load: async () => (await import("./firmware/json.ts")).firmware,
  },
  reader: {
    ending: ".firmware.h",
    settings: [...CALLING, "type", "sentinel", "name"],
    load: async () => (await import("./firmware/reader.ts")).reader,
  },
  binary: {
    ending: ".firmware.bin",
    settings: [...CALLING, "type", "sentinel"],
    load: async () => (await import("./firmware/binary.ts")).binary,
  },
  "binary-reader": {
    ending: ".firmware.bin.h",
    settings: [...CALLING, "type", "sentinel", "name"],
    load: async () => (await import("./firmware/binary-reader.ts")).binaryReader,
  },
  model: { ending: ".json", settings: [] },
} satisfies Record<string, Format>;

export type FormatName = keyof typeof formats;

export const FORMATS: Readonly<Record<FormatName, Format>> = formats;

export const FORMAT_NAMES = Object.keys(formats) as FormatName[];

/** The format with the longest ending that fits, so that `.es5.js` wins over `.js`. */
export function formatOf(path: string): FormatName | undefined {
  return FORMAT_NAMES.filter((name) => path.toLowerCase().endsWith(FORMATS[name].ending)).sort(
    (a, b) => FORMATS[b].ending.length - FORMATS[a].ending.length,
  )[0];
}

/** Where TypeScript looks for the types of the module at `path`. */
export function typesPath(path: string): string {
  return path.replace(/(?:\.([cm]?)js)?$/i, ".d.$1ts");
}
