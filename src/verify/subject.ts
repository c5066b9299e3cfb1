// From a generated file of any format to the way to run it.

import type { FormatName } from "../emit/formats.ts";
import { wholeModel } from "../emit/program/stream.ts";
import { featureVariables } from "../emit/python/scope.ts";
import type { Chip } from "../emit/target.ts";
import type { Model } from "../model/model.ts";
import { isStream, withStatistics } from "../model/stream/read.ts";
import { binaryReaderFor, loadedBinaryReader, measureBinaryReader } from "./c/binary.ts";
import { loadedReader, measureReader, readerFor } from "./c/firmware.ts";
import { firmwareOutlines } from "./c/firmware-outline.ts";
import { type Header, readHeader } from "./c/header.ts";
import { measureHeader } from "./c/measure.ts";
import { headerOutlines } from "./c/outline.ts";
import { headerRunner } from "./c/run.ts";
import { pushRunner } from "./c/stream.ts";
import type { Contents } from "./file-probes.ts";
import { scriptOutlines } from "./js/outline.ts";
import { type ScriptFormat, scriptRunner, takesText } from "./js/run.ts";
import { Tokens } from "./outline/tokens.ts";
import { withBraces } from "./python/outline.ts";
import { pythonRunner } from "./python/run.ts";
import { type Domain, windowDomains } from "./readings.ts";
import type { Footprint, Runner } from "./runner.ts";
import { readRustModule } from "./rust/module.ts";
import { respelled, rustOutlines } from "./rust/outline.ts";
import { recordingProtocol, rowProtocol, rustRunner } from "./rust/run.ts";
import { SumTests } from "./sums.ts";

export interface Source {
  readonly format: Exclude<FormatName, "model">;
  /** A binary update's bytes are read as Latin-1. */
  readonly text: string;
}

/** A generated file of any format, ready to run. */
export interface Subject {
  /** For a stream, whose subject is otherwise its function of a window: the model of that, and the way to push samples. */
  readonly stream?: Pick<Subject, "domains" | "runner" | "floatArrays"> & { readonly windowModel: Model };
  readonly domains: readonly Domain[];
  readonly runner: Runner;
  /** Reads the file's own tests and literals. */
  contents(): Contents;
  /** Whether it runs in engines that have no compiler, and so are slow. */
  readonly interpreted?: boolean;
  /** Whether it is given categories by name, and so can be given any word. */
  readonly named?: boolean;
  /** Whether its input may be a Float32Array. */
  readonly floatArrays?: boolean;
  /** For a plain C header. */
  readonly header?: Header;
  /** For C. Undefined when the chip's compiler is not installed. */
  readonly measure?: (chip: Chip) => Promise<Footprint | undefined>;
}

/** The numbers in `text`, which any language has, and what `read` finds in its tokens. */
function contentsOf(
  model: Model,
  text: string,
  read: (tokens: Tokens, sums: SumTests, literals: readonly (number | string)[]) => Partial<Contents>,
): () => Contents {
  return () => {
    const tokens = new Tokens(text);
    const literals = tokens.literals();
    const numbers = literals.filter((literal) => typeof literal === "number");
    const sums = new SumTests(model);
    const found = read(tokens, sums, literals);
    return { numbers, outlines: [], words: model.inputs.map(() => []), features: sums.features, ...found };
  };
}

function compiled(header: Header, contents: () => Contents): Subject {
  const { window, domains } = header;
  if (!window) return { domains, runner: headerRunner(header), contents };
  return { ...compiled(window, contents), stream: { windowModel: window.model, domains, runner: pushRunner(header) } };
}

/** A reader, which holds no rule, with the JSON that it has loaded. */
function loaded(header: Header, json = ""): Subject {
  const { model } = header.window ?? header;
  return compiled(
    header,
    contentsOf(model, "", (_, sums) => ({ outlines: firmwareOutlines(model, json, sums) })),
  );
}

/** `beside` gives the texts of one format among the files to verify, less any update that does not fit an image. */
type Loader = (model: Model, text: string, beside: (format: Source["format"]) => string[]) => Subject;

function script(format: ScriptFormat): Loader {
  return (source, text) => {
    const model = isStream(source) ? wholeModel(source) : source;
    const runner = scriptRunner(source, { format, text });
    const floatArrays = /\bfeatures\s*=/.test(text) && model.inputs.every(({ kind }) => kind === "number");
    const shared = {
      contents: contentsOf(model, text, (tokens, sums, literals) =>
        scriptOutlines(model, tokens, literals, sums, takesText(text)),
      ),
      interpreted: format === "es5",
      named: true,
    };
    if (!source.stream) return { ...shared, domains: [], runner, floatArrays };
    return {
      ...shared,
      domains: windowDomains(model),
      runner: scriptRunner(model, { format, text, windows: true }),
      stream: { windowModel: model, domains: [], runner, floatArrays },
    };
  };
}

function rust(model: Model, text: string): Subject {
  const module = readRustModule(text, model);
  const trees = module.window ?? module;
  const contents = contentsOf(trees.model, respelled(text), (tokens, sums) => ({
    outlines: rustOutlines(trees, tokens, sums),
  }));
  const stream = module.window && {
    windowModel: trees.model,
    domains: module.domains,
    runner: rustRunner(module, recordingProtocol(module)),
  };
  return { domains: trees.domains, runner: rustRunner(trees, rowProtocol(trees)), contents, stream };
}

const python: Loader = (source, text) => {
  const model = isStream(source) ? wholeModel(withStatistics(source)) : source;
  const runner = pythonRunner(source, text);
  const contents = contentsOf(model, withBraces(text), (tokens, sums, literals) =>
    scriptOutlines(model, tokens, literals, sums, false, featureVariables(model)),
  );
  const shared = { contents, interpreted: true, named: true };
  if (!source.stream) return { ...shared, domains: [], runner };
  const stream = { windowModel: model, domains: [], runner };
  return { ...shared, domains: windowDomains(model), runner: pythonRunner(model, text, true), stream };
};

/** The registry of runners. A new language is one entry here. */
const LOADERS: Readonly<Record<Source["format"], Loader>> = {
  ts: script("ts"),
  js: script("js"),
  mjs: script("mjs"),
  cjs: script("cjs"),
  es5: script("es5"),
  py: python,
  c(model, text) {
    const header = readHeader(text, model);
    const trees = header.window ?? header;
    const contents = contentsOf(trees.model, text, (tokens, sums) => ({
      outlines: headerOutlines(trees, tokens, sums),
    }));
    return { ...compiled(header, contents), header, measure: (chip) => measureHeader(header, chip) };
  },
  rust,
  firmware: (model, text) => loaded(loadedReader(model, readerFor(model, text), text), text),
  reader(model, text, beside) {
    const [json] = beside("firmware");
    const header = loadedReader(model, text, json);
    return { ...loaded(header, json), measure: (chip) => measureReader(text, header, chip) };
  },
  binary(model, text, beside) {
    const { header, json } = loadedBinaryReader(model, binaryReaderFor(model, text, beside("binary-reader")), text);
    return loaded(header, json);
  },
  "binary-reader"(model, text, beside) {
    const { header, json } = loadedBinaryReader(model, text, beside("binary")[0]);
    return { ...loaded(header, json), measure: (chip) => measureBinaryReader(text, header, chip) };
  },
};

/** Throws a `RunFailure` if the file shows that it is not the model's. A reader loads the first update among `others`. */
export function subjectOf(model: Model, { format, text }: Source, others: readonly Source[] = []): Subject {
  return LOADERS[format](model, text, (wanted) => others.flatMap((each) => (each.format === wanted ? each.text : [])));
}
