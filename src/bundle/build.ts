// The build's second step, after tsc has written the library to `dist`. docs/architecture.md says what each part is for.

import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, relative } from "node:path";
import * as esbuild from "esbuild";
import { type Plugin, type RollupLog, rollup } from "rollup";
import { MORPH, MORPH_COMMON, printerSource } from "./printer.ts";

/** The packages that most runs load, and what is used of each. Any other is imported from where it is installed. */
const BUNDLED: Readonly<Record<string, string>> = {
  commander: "{ Command, CommanderError, Help, Option }",
  "csv-parse/sync": "*",
  "fastest-levenshtein": "{ closest, distance }",
  "string-width": "{ default }",
  valibot: "*",
};

const ENTRIES = { main: "dist/cli/main.js", read: "dist/data/read/worker.js", train: "dist/train/workers/jobs.js" };

/** The files whose code is copied into `dist`. */
const copied = [MORPH, MORPH_COMMON];

async function bundle(options: esbuild.BuildOptions): Promise<esbuild.BuildResult> {
  const built = await esbuild.build({ bundle: true, platform: "node", target: "node20", ...options, metafile: true });
  copied.push(...Object.keys(built.metafile?.inputs ?? {}));
  return built;
}

const asModule = (contents: string): esbuild.BuildOptions => ({ stdin: { contents, resolveDir: "." }, format: "esm" });

/** Rollup reads only ES modules, so esbuild makes one of each package. */
async function packageSource(name: string): Promise<string | undefined> {
  const js =
    'import { createRequire } from "node:module"; const require = /* @__PURE__ */ createRequire(import.meta.url);';
  const { outputFiles } = await bundle({
    ...asModule(`export ${BUNDLED[name]} from "${name}";`),
    mainFields: ["module", "main"],
    banner: { js },
    write: false,
  });
  return outputFiles?.[0].text;
}

/** Rollup takes AMD to be for browsers. A cycle is harmless within a chunk. */
function onwarn({ code, message }: RollupLog): void {
  if (code !== "MISSING_NODE_BUILTINS" && code !== "CIRCULAR_DEPENDENCY") throw new Error(message);
}

/** By Rollup, since esbuild turns a module's constants into variables, which slows the hot loops. */
async function writeChunks(): Promise<void> {
  const plugin: Plugin = {
    name: "chunks",
    resolveId: (id, importer) => (id in BUNDLED ? id : importer && !id.startsWith(".") ? false : null),
    load: (id) => (id in BUNDLED ? packageSource(id) : null),
    resolveImportMeta: () => "importMetaUrl",
    async renderChunk(chunk) {
      const { code } = await esbuild.transform(chunk.replace(/^#!.*/, ""), { legalComments: "none" });
      return `((define, importMetaUrl) => ${code.trimEnd().replace(/;$/, "")});\n`;
    },
  };
  const chunks = await rollup({ input: ENTRIES, plugins: [plugin], onwarn, treeshake: { moduleSideEffects: false } });
  rmSync("dist/chunks", { recursive: true, force: true });
  await chunks.write({
    dir: "dist/chunks",
    format: "amd",
    chunkFileNames: "[name].js",
    exports: "named",
    esModule: false,
    externalLiveBindings: false,
    generatedCode: "es2015",
    interop: (id) => (id && isBuiltin(id) ? "default" : "esModule"),
  });
}

/** The plugin's CommonJS copy holds what it needs at once, and imports the rest from the library. */
function fromLibrary({ kind, path, resolveDir }: esbuild.OnResolveArgs): esbuild.OnResolveResult | undefined {
  if (kind !== "dynamic-import") return undefined;
  return { path: relative("dist/plugin", join(resolveDir, path)).replaceAll("\\", "/"), external: true };
}

function writeLicences(): void {
  const folders = copied.flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path.replaceAll("\\", "/"))?.[0] ?? [],
  );
  const texts = folders.map((folder) => {
    const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    if (!licence) throw new Error(`${name} has no licence to bundle with it.`);
    return `${name} ${version}\n\n${readFileSync(join(folder, licence), "utf8").trim()}\n`;
  });
  writeFileSync("dist/LICENSES.txt", [...new Set(texts)].sort().join("\n\n"));
}

await bundle({ ...asModule(printerSource()), outfile: "dist/emit/js/printer.js" });
await writeChunks();
await bundle({
  entryPoints: ["src/start/espalier.ts", "src/start/worker.ts"],
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
});
await bundle({
  entryPoints: ["dist/plugin/index.js"],
  outfile: "dist/plugin/index.cjs",
  packages: "external",
  plugins: [{ name: "library", setup: (build) => build.onResolve({ filter: /^\./ }, fromLibrary) }],
  define: { "import.meta.url": "importMetaUrl" },
  banner: { js: '"use strict";\nconst importMetaUrl = require("node:url").pathToFileURL(__dirname).href;' },
});
writeLicences();
