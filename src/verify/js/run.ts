// Running a module or a script in JavaScript engines.

import { createRequire } from "node:module";
import { loadMorph } from "../../emit/js/morph.ts";
import type { Model } from "../../model/model.ts";
import { readAnswers } from "../packed-rows.ts";
import { type Folder, RunFailure } from "../programs.ts";
import type { Case } from "../readings.ts";
import type { Runner } from "../runner.ts";
import { driverScript } from "./driver.ts";

export type ScriptFormat = "ts" | "js" | "mjs" | "cjs" | "es5";

/** Each engine's program. */
export const ENGINES: Readonly<Record<string, string>> = {
  Node: process.execPath,
  Duktape: "duk",
  MuJS: "mujs",
  QuickJS: "qjs",
};

interface Script {
  readonly format: ScriptFormat;
  readonly text: string;
  /** Whether to call a stream's `predictWindow`, which takes an object whatever a sample is. */
  readonly windows?: boolean;
}

/** An expression for what a script declares at its top level. `entry` has to be there. */
function topLevel(entry: string): string {
  const optional = ["probabilities", "features", "labels"];
  return `{ ${entry}: ${entry}, ${optional.map((name) => `${name}: typeof ${name} === "undefined" ? null : ${name}`).join(", ")} }`;
}

function withoutTypes(text: string): string {
  const { ts } = loadMorph();
  const compilerOptions = { target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.ESNext };
  const { outputText, diagnostics } = ts.transpileModule(text, { compilerOptions, reportDiagnostics: true });
  if (diagnostics?.length) throw new RunFailure(ts.flattenDiagnosticMessageText(diagnostics[0].messageText, "\n"));
  return outputText;
}

/** Whether a module was written with `--input text`. */
export function takesText(code: string): boolean {
  return /\bfunction\s+textCell(_\d+)?\s*\(/.test(code);
}

/** The files of a run, the one to start first. */
function filesFor({ format, text, windows }: Script, model: Model, cases: readonly Case[]): Record<string, string> {
  const driver = (predictor: string): string =>
    driverScript(windows ? `{ predict: (${predictor}).predictWindow }` : predictor, model, cases, takesText(text));
  if (format === "es5")
    return {
      "predictor.cjs": text + driver(topLevel(windows ? "predictWindow" : model.stream ? "createStream" : "predict")),
    };
  if (format === "cjs") {
    return { "main.cjs": driver('require("./predictor.cjs")'), "predictor.cjs": text };
  }
  return {
    "main.mjs": `import * as predictor from "./predictor.mjs"${driver("predictor")}`,
    "predictor.mjs": text,
  };
}

/** A program that runs a script in QuickJS compiled to WebAssembly. Its arguments are that package and the script. */
const IN_WEBASSEMBLY = `require(process.argv[1]).getQuickJS().then((engine) => {
  const code = require("node:fs").readFileSync(process.argv[2], "utf8");
  const lines = "var printed = []; function print(text) { printed.push(text); }";
  console.log(engine.evalCode(lines + code + "printed.join(String.fromCharCode(10));"));
}).catch((error) => {
  console.error(error.name + ": " + error.message);
  process.exitCode = 1;
});`;

/** Undefined unless the package is installed. In a process of its own, a script that never ends can be stopped. */
async function runInWebAssembly(folder: Folder, script: string): Promise<string | undefined> {
  let quickjs: string;
  try {
    quickjs = createRequire(import.meta.url).resolve("quickjs-emscripten");
  } catch {
    return undefined;
  }
  return folder.run(process.execPath, ["--eval", IN_WEBASSEMBLY, quickjs, script]);
}

/**
 * Runs a script in the engines that its format is meant for. Its own exports say whether it takes an array and gives
 * probabilities. A missing value is in turn NaN, null, undefined and no key.
 */
export function scriptRunner(model: Model, script: Script): Runner {
  const text = script.format === "ts" ? withoutTypes(script.text) : script.text;
  return {
    engines: script.format === "es5" ? Object.keys(ENGINES) : ["Node"],
    async load(folder, cases) {
      const files = filesFor({ ...script, text }, model, cases);
      const [main] = Object.keys(files);
      await folder.write(files);
      return async (engine) => {
        let output = await folder.run(ENGINES[engine], [main]);
        if (engine === "QuickJS") output ??= await runInWebAssembly(folder, main);
        return output === undefined ? undefined : readAnswers(output, model, cases.length);
      };
    },
  };
}
