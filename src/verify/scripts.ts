import { loadMorph } from "../emit/js/morph.ts";
import type { Answers } from "../model/evaluate.ts";
import type { Model, Row } from "../model/model.ts";
import { inFolder, RunFailure, runProgram, TIME_LIMIT_MS } from "./programs.ts";
import { driverScript, readAnswers } from "./script-driver.ts";

export type ScriptFormat = "ts" | "js" | "mjs" | "cjs" | "es5";

/** Each engine's program. */
export const ENGINES = { Node: process.execPath, Duktape: "duk", MuJS: "mujs", QuickJS: "qjs" } as const;
export type Engine = keyof typeof ENGINES;

export interface Script {
  readonly format: ScriptFormat;
  readonly text: string;
}

/** The engines that a format is meant for. */
export function enginesFor(format: ScriptFormat): Engine[] {
  return format === "es5" ? (Object.keys(ENGINES) as Engine[]) : ["Node"];
}

const TOP_LEVEL = `{ predict: predict, ${["probabilities", "features", "labels"]
  .map((name) => `${name}: typeof ${name} === "undefined" ? null : ${name}`)
  .join(", ")} }`;

function withoutTypes(text: string): string {
  const { ts } = loadMorph();
  const compilerOptions = { target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.ESNext };
  const { outputText, diagnostics } = ts.transpileModule(text, { compilerOptions, reportDiagnostics: true });
  if (diagnostics?.length) throw new RunFailure(ts.flattenDiagnosticMessageText(diagnostics[0].messageText, "\n"));
  return outputText;
}

/** The files of a run, the one to start first. */
function filesFor({ format, text }: Script, model: Model, rows: readonly Row[]): Record<string, string> {
  if (format === "es5") return { "predictor.cjs": text + driverScript(TOP_LEVEL, model, rows) };
  if (format === "cjs") {
    return { "main.cjs": driverScript('require("./predictor.cjs")', model, rows), "predictor.cjs": text };
  }
  return {
    "main.mjs": `import * as predictor from "./predictor.mjs"${driverScript("predictor", model, rows)}`,
    "predictor.mjs": format === "ts" ? withoutTypes(text) : text,
  };
}

/** QuickJS compiled to WebAssembly, where its package is installed. */
async function runInWebAssembly(code: string): Promise<string | undefined> {
  const quickjs = await import("quickjs-emscripten").catch(() => undefined);
  if (!quickjs) return undefined;
  const lines = "var printed = []; function print(text) { printed.push(text); }";
  const shouldInterrupt = quickjs.shouldInterruptAfterDeadline(Date.now() + TIME_LIMIT_MS);
  try {
    const engine = await quickjs.getQuickJS();
    return engine.evalCode(`${lines} ${code} printed.join("\\n");`, { shouldInterrupt }) as string;
  } catch (error) {
    throw new RunFailure(`${(error as Error).name}: ${(error as Error).message}`);
  }
}

/**
 * What a generated script answers in `engine`, or undefined when that is not installed. The script's own exports say
 * whether it takes an array and gives probabilities. A missing value is in turn NaN, null, undefined and no key.
 */
export async function runScript(
  engine: Engine,
  script: Script,
  model: Model,
  rows: readonly Row[],
): Promise<Answers | undefined> {
  const files = filesFor(script, model, rows);
  const [main] = Object.keys(files);
  let output = await inFolder(files, (folder) => runProgram(ENGINES[engine], [main], folder));
  if (output === undefined && engine === "QuickJS") output = await runInWebAssembly(files[main]);
  return output === undefined ? undefined : readAnswers(output, model, rows.length);
}
