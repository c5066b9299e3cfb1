import { basename } from "node:path";
import { FORMAT_NAMES, FORMATS, type Format, formatOf, SETTINGS, typesPath } from "../emit/formats.ts";
import type { EmitOptions } from "../emit/target.ts";
import { EspalierError } from "../error.ts";
import { formatModel } from "../model/file.ts";
import type { Model } from "../model/model.ts";
import { simplify } from "../model/simplify.ts";
import { checkWritable, type OutputFile, type Written, writeFiles } from "./files/write.ts";
import { checkModel, pathList } from "./options/arguments.ts";
import { checkOptions, flagOf } from "./options/declare.ts";
import { declareFeatures, readDeclared } from "./options/input-types.ts";
import {
  type CodeOptions,
  codeOptions,
  type OutputOptions,
  outputOptions,
  type WritingOptions,
  writingOptions,
} from "./options/output.ts";
import { requireTask } from "./options/task.ts";

interface Output {
  readonly path: string;
  readonly format: Format;
}

function endingsOf(formats: readonly Format[]): string {
  return formats.map((format) => format.ending).join(", ");
}

function outputAt(path: string, options: OutputOptions): Output {
  const name = options.format ?? formatOf(path);
  if (name) return { path, format: FORMATS[name] };
  throw new EspalierError("this ending names no format.", {
    file: path,
    remedy: `End the name with one of ${endingsOf(Object.values(FORMATS))}, or give --format.`,
  });
}

/** Finds each path's format, and refuses an option that none of them heeds. */
function planOutputs(paths: readonly string[], options: OutputOptions): Output[] {
  checkOptions(outputOptions, options);
  readDeclared(options);
  if (paths.length === 0 && (options.format || options.force)) {
    throw new EspalierError(`${options.format ? "--format" : "--force"} needs --out.`);
  }
  const outputs = paths.map((path) => outputAt(path, options));
  for (const setting of SETTINGS) {
    const heeds = (format: Format): boolean => format.settings.includes(setting);
    if ((options[setting] ?? false) !== false && !outputs.some(({ format }) => heeds(format))) {
      throw new EspalierError(`${flagOf(setting)} applies to none of the files to write.`, {
        remedy: `It is for ${endingsOf(Object.values(FORMATS).filter(heeds))}.`,
      });
    }
  }
  return outputs;
}

function emitOptions(model: Model, { path, format }: Output, options: OutputOptions): EmitOptions {
  const { input = "object", probabilities = false, optimize = "speed", chip = "cortex-m0" } = options;
  if (probabilities) requireTask(model, "classification", "--probabilities");
  const file = basename(path);
  const stem = file.toLowerCase().endsWith(format.ending)
    ? file.slice(0, -format.ending.length)
    : file.replace(/\.[^.]*$/, "");
  const declared = declareFeatures(model.features, readDeclared(options));
  return { name: options.name ?? stem, input, probabilities, optimize, declared, chip };
}

/** Fails for whatever is wrong with the outputs and needs no model to tell, and starts to load their targets. */
export async function checkOutputs(paths: readonly string[], options: OutputOptions = {}): Promise<void> {
  const outputs = planOutputs(paths, options);
  await checkWritable(
    outputs.flatMap(({ path, format }) => (format.typed ? [path, typesPath(path)] : [path])),
    options,
  );
  // A target that fails to load fails again, and is reported, when it is used.
  void Promise.allSettled(outputs.map(({ format }) => format.load?.()));
}

/** The files that `paths` stand for, each module followed by its types. Nothing on disk is touched. */
export async function renderOutputs(
  model: Model,
  paths: readonly string[],
  options: OutputOptions = {},
): Promise<OutputFile[]> {
  checkModel(model);
  const files: OutputFile[] = [];
  let simplified: Model | undefined;
  for (const output of planOutputs(paths, options)) {
    const target = await output.format.load?.();
    if (!target) {
      files.push({ name: output.path, text: formatModel(model) });
      continue;
    }
    const settings = emitOptions(model, output, options);
    simplified ??= simplify(model, settings.probabilities);
    const { code, types } = target.emit(simplified, settings);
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
  checkOptions(writingOptions, options);
  return writeFiles(await renderOutputs(model, pathList(paths), options), options);
}

/** The files of one format (by default `ts`), called `name` (by default `model`) with the format's ending. */
export async function generate(model: Model, options: CodeOptions = {}): Promise<OutputFile[]> {
  checkOptions(codeOptions, options);
  const { name = "model", format = FORMAT_NAMES[0], ...rest } = options;
  return renderOutputs(model, [`${name}${FORMATS[format].ending}`], { ...rest, format });
}

/** The cost of a simplified model in the dearest of the predictors that `paths` name. */
export async function simplifiedCost(
  paths: readonly string[],
  options: OutputOptions,
): Promise<(simplified: Model) => number> {
  const costs: ((simplified: Model) => number)[] = [];
  for (const output of planOutputs(paths, options)) {
    const bytes = (await output.format.load?.())?.bytes;
    if (bytes) costs.push((model) => bytes(model, emitOptions(model, output, options)));
  }
  if (costs.length === 0) {
    throw new EspalierError("--max-bytes limits generated code, and none is to be written.", {
      remedy: "Add an output such as --out model.h or --out model.es5.js.",
    });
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
