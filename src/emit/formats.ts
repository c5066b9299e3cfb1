import type { Target } from "./target.ts";

/** The output options that only some formats heed. */
export const SETTINGS = ["name", "input", "probabilities", "type", "sentinel", "optimize", "chip"] as const;
export type Setting = (typeof SETTINGS)[number];

export interface Format {
  readonly ending: string;
  readonly settings: readonly Setting[];
  /** Whether a declaration file goes beside it. */
  readonly typed?: boolean;
  /** Absent for the model file, which is the model itself and is not compiled. */
  readonly load?: () => Promise<Target>;
}

const SCRIPT: readonly Setting[] = ["input", "probabilities", "optimize"];

const loadEsModule = async (): Promise<Target> => (await import("./js/es-module.ts")).esModule;

const formats = {
  ts: { ending: ".ts", settings: SCRIPT, load: async () => (await import("./js/typescript.ts")).typescript },
  js: { ending: ".js", settings: SCRIPT, typed: true, load: loadEsModule },
  mjs: { ending: ".mjs", settings: SCRIPT, typed: true, load: loadEsModule },
  cjs: {
    ending: ".cjs",
    settings: SCRIPT,
    typed: true,
    load: async () => (await import("./js/common-js.ts")).commonJs,
  },
  es5: { ending: ".es5.js", settings: SCRIPT, load: async () => (await import("./js/es5.ts")).es5 },
  c: { ending: ".h", settings: SETTINGS, load: async () => (await import("./c/header.ts")).header },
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
