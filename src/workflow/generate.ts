// `generate` and `writeOutputs`: finds each output's format, renders the code, and counts its bytes for `--max-bytes`.

import { basename } from "node:path";
import { shellWord } from "../data/table.ts";
import { FORMAT_NAMES, FORMATS, type Format, type FormatName, formatOf, typesPath } from "../emit/formats.ts";
import type { EmitOptions } from "../emit/target.ts";
import { EspalierError } from "../error.ts";
import { formatModel } from "../model/file.ts";
import type { Model } from "../model/model.ts";
import { simplify } from "../model/simplify.ts";
import {
  type Confirm,
  checkWritable,
  type FileToWrite,
  type OutputFile,
  type Written,
  writeFiles,
} from "./files/write.ts";
import { checkModel, pathList } from "./options/arguments.ts";
import { checkApplicable, checkOptions, checkValues } from "./options/check.ts";
import { withDefaults } from "./options/declare.ts";
import { declareInputs, readDeclared } from "./options/input-types.ts";
import {
  type CodeOptions,
  codeOptions,
  listEndings,
  type OutputOptions,
  outputOptions,
  type WritingOptions,
  writingOptions,
} from "./options/output.ts";

interface Output {
  readonly path: string;
  readonly format: Format;
}

/** The endings that other commands write. */
const OTHER_COMMANDS: readonly (readonly [ending: RegExp, made: string, command: string])[] = [
  [/\.(html|pdf|svg|png|dot)$/i, "reports and pictures are drawn", "report"],
  [/\.csv$/i, "predictions are written", "predict"],
];

function formatAt(path: string, options: OutputOptions): FormatName {
  const name = options.format ?? formatOf(path);
  if (name) return name;
  const other = OTHER_COMMANDS.find(([ending]) => ending.test(path));
  if (other) {
    const [, made, command] = other;
    const remedy = `Write a model file such as model.json, then run \`espalier ${command} model.json DATA --out ${shellWord(path)}\`.`;
    throw new EspalierError(`${made} by \`espalier ${command}\`.`, { file: path, remedy });
  }
  throw new EspalierError("this file extension is not a known format.", {
    file: path,
    remedy: `End the name with one of ${listEndings(FORMAT_NAMES)}, or give --format.`,
  });
}

/** Finds each path's format, and refuses an option that applies to none of the formats, or not to `model`. */
function planOutputs(paths: readonly string[], options: OutputOptions, model?: Model): Output[] {
  checkValues(outputOptions, options);
  readDeclared(options);
  const formats = paths.map((path) => formatAt(path, options));
  checkApplicable(outputOptions, options, { formats, model });
  return paths.map((path, index) => ({ path, format: FORMATS[formats[index]] }));
}

function emitOptions(model: Model, { path, format }: Output, options: OutputOptions): EmitOptions {
  const { input, probabilities = false, optimize, chip } = withDefaults(outputOptions, options);
  const file = basename(path);
  const stem = file.toLowerCase().endsWith(format.ending)
    ? file.slice(0, -format.ending.length)
    : file.replace(/\.[^.]*$/, "");
  const declared = declareInputs((model.stream ?? model).inputs, readDeclared(options));
  // Beside a module that takes text, a header takes its struct.
  const taken = input === "text" && !format.settings.includes("text") ? "object" : input;
  return { name: options.name ?? stem, input: taken, probabilities, optimize, declared, chip };
}

/** Fails if an output is one of `inputs`, or for whatever else needs no model to tell. Starts to load the targets. */
export async function checkOutputs(
  paths: readonly string[],
  options: OutputOptions = {},
  inputs: readonly string[] = [],
): Promise<void> {
  const outputs = planOutputs(paths, options);
  await checkWritable(
    outputs.flatMap(({ path, format }) => (format.typed ? [path, typesPath(path)] : [path])),
    options,
    inputs,
  );
  // A target that fails to load fails again, and is reported, on first use.
  void Promise.allSettled(outputs.map(({ format }) => format.load?.()));
}

/** The files that `paths` stand for, each module followed by its types. Nothing on disk is touched. */
export async function renderOutputs(
  model: Model,
  paths: readonly string[],
  options: OutputOptions = {},
): Promise<FileToWrite[]> {
  checkModel(model);
  const files: FileToWrite[] = [];
  let simplified: Model | undefined;
  const terms = Number(model.training?.settings.terms) > 1;
  for (const output of planOutputs(paths, options, model)) {
    const target = await output.format.load?.();
    if (!target) {
      files.push({ name: output.path, text: formatModel(model) });
      continue;
    }
    const settings = emitOptions(model, output, options);
    simplified ??= simplify(model, settings.probabilities);
    const { code, types } = target.emit(simplified, { ...settings, terms });
    files.push({ name: output.path, text: code });
    if (types !== undefined) files.push({ name: typesPath(output.path), text: types });
  }
  return files;
}

/** Writes `model` to every path, or to none. */
export async function writeOutputs(
  model: Model,
  paths: string | readonly string[],
  options: WritingOptions = {},
): Promise<Written[]> {
  return writeAndConfirm(model, paths, options);
}

/** `writeOutputs`, with a last step whose failure undoes it. */
export async function writeAndConfirm(
  model: Model,
  paths: string | readonly string[],
  options: WritingOptions,
  confirm?: Confirm<Written[]>,
): Promise<Written[]> {
  checkOptions(writingOptions, options);
  return writeFiles(await renderOutputs(model, pathList(paths), options), options, confirm);
}

/** The files of one format (by default `ts`), called `name` (by default `model`) with the format's ending. */
export function generate(model: Model, options: CodeOptions & { format: "binary" }): Promise<OutputFile<Uint8Array>[]>;
export function generate(model: Model, options?: CodeOptions): Promise<OutputFile[]>;
export async function generate(model: Model, options: CodeOptions = {}): Promise<FileToWrite[]> {
  checkOptions(codeOptions, options);
  const { name = "model", format = FORMAT_NAMES[0], ...rest } = options;
  return renderOutputs(model, [`${name}${FORMATS[format].ending}`], { ...rest, format });
}

/** Whether any of `paths` names a predictor, whose bytes `--max-bytes` can limit. */
export async function countsBytes(paths: readonly string[], options: OutputOptions): Promise<boolean> {
  const targets = await Promise.all(planOutputs(paths, options).map(({ format }) => format.load?.()));
  return targets.some((target) => target?.bytes);
}

/** The bytes of a simplified model in the largest of the predictors that `paths` name. There must be at least one. */
export async function simplifiedCost(
  paths: readonly string[],
  options: OutputOptions,
): Promise<(simplified: Model) => number> {
  const costs: ((simplified: Model) => number)[] = [];
  for (const output of planOutputs(paths, options)) {
    const bytes = (await output.format.load?.())?.bytes;
    if (bytes) costs.push((model) => bytes(model, emitOptions(model, output, options)));
  }
  return (simplified) => Math.max(...costs.map((cost) => cost(simplified)));
}

/** What `--max-bytes` limits. */
export async function byteCost(
  paths: readonly string[],
  options: OutputOptions = {},
): Promise<(model: Model) => number> {
  const cost = await simplifiedCost(paths, options);
  return (model) => cost(simplify(model, options.probabilities ?? false));
}
