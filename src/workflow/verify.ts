// `verify`: runs generated files in real engines and compilers, and compares their predictions with the model's.

import { readFile, stat } from "node:fs/promises";
import { encodeColumns } from "../data/encode.ts";
import { recordingsOf } from "../data/recordings.ts";
import { columnFinder, spelling, type Table } from "../data/table.ts";
import { formatOf } from "../emit/formats.ts";
import type { Chip } from "../emit/target.ts";
import { EspalierError } from "../error.ts";
import { inputsRead } from "../model/features.ts";
import type { Model } from "../model/model.ts";
import { isStream, type StreamModel, sampleInputsFor } from "../model/stream/read.ts";
import type { Recording } from "../model/stream/windows.ts";
import { featuresRead } from "../model/tree.ts";
import { binaryMisfit } from "../verify/c/binary.ts";
import { misfit } from "../verify/c/fit.ts";
import type { Header } from "../verify/c/header.ts";
import { TOOLCHAINS } from "../verify/c/measure.ts";
import { casesWithin, vectorRoom } from "../verify/c/vector-room.ts";
import { fileCases, floatCases, modelCaseCount, modelCases } from "../verify/cases.ts";
import { type Run, rowLimit, runCases, sampleLimit } from "../verify/check.ts";
import { RunFailure } from "../verify/programs.ts";
import type { Case } from "../verify/readings.ts";
import type { Footprint } from "../verify/runner.ts";
import { madeRecordings, tableRecordings } from "../verify/stream/recordings.ts";
import { type Source, type Subject, subjectOf } from "../verify/subject.ts";
import { heldCases, type Shortfall, type TableReadings, tableCases } from "../verify/table-cases.ts";
import { type Confirm, checkWritable, type Written, writeFiles } from "./files/write.ts";
import { asTrained, checkModel, pathList } from "./options/arguments.ts";
import { checkApplicable, checkOptions } from "./options/check.ts";
import { type VerifyOptions, verifyOptions } from "./options/verify.ts";
import { planVectors } from "./vectors.ts";

export type { Answer, Difference, Run } from "../verify/check.ts";

export type Measurement = { readonly chip: Chip; readonly compiler: string } & (
  | ({ readonly status: "measured" } & Footprint)
  | { readonly status: "failed"; readonly message: string }
  | { readonly status: "not installed" }
);

export interface FileCheck extends Readonly<Shortfall> {
  readonly file: string;
  /** `not run` when none of the engines or compilers that could run the file is installed. */
  readonly status: "passed" | "failed" | "not run";
  /** Why the file cannot be the model's, where that shows without a run. */
  readonly message?: string;
  /** For a stream, these are windows. */
  readonly rows: number;
  /** For a stream: how many samples were pushed. */
  readonly samples?: number;
  /** When the rows made are a sample: how many there are to choose from. */
  readonly sampledFrom?: number;
  readonly runs: readonly Run[];
  readonly size?: Measurement;
}

export interface Verification {
  /** Whether every file ran somewhere, and every run gave the model's predictions. */
  readonly passed: boolean;
  readonly files: readonly FileCheck[];
  readonly vectors?: Written & { readonly rows: number };
}

/** What is the same for every file. */
interface VerifyContext {
  readonly model: Model;
  readonly rows?: number;
  readonly chip?: Chip;
  readonly data?: TableReadings;
  /** For a stream: the recordings of `data`. */
  readonly recordings?: readonly Recording[];
}

async function readSource(file: string, options: VerifyOptions): Promise<Source> {
  const format = options.format ?? (/\.d\.[cm]?ts$/.test(file) ? undefined : formatOf(file));
  if (!format || format === "model") {
    throw new EspalierError("this file extension is not that of a generated predictor.", {
      file,
      remedy: `${format ? "Compare two model files with `espalier diff`" : "Name a generated file"}, or give --format.`,
    });
  }
  if (!(await stat(file).catch(() => undefined))?.isFile()) throw new EspalierError("there is no such file.", { file });
  return { format, text: await readFile(file, format === "binary" ? "latin1" : "utf8") };
}

function limitFor({ model, rows }: VerifyContext, { interpreted }: Subject): number {
  return rows ?? rowLimit(model, interpreted);
}

/** The table's rows, since a real row is the most telling one to report, and then those made from the model. */
function* vectorCases(context: VerifyContext, subject: Subject, shortfall = { unheldRows: 0 }): Generator<Case> {
  const { model, data } = context;
  if (data) yield* tableCases(model, data, subject.domains, shortfall);
  yield* modelCases(model, subject, limitFor(context, subject));
}

/** As many of those as fit beside the header, on the chip that it was measured for. */
function chipCases(context: VerifyContext, subject: Subject, header: Header, size: Measurement): Case[] {
  const { model, data } = context;
  const room = vectorRoom(header, size.chip, size.status === "measured" ? size.flash : undefined);
  const table = data ? [...tableCases(model, data, subject.domains, { unheldRows: 0 })] : [];
  return casesWithin(room, table, (limit) => [
    ...modelCases(model, subject, Math.min(limit, limitFor(context, subject))),
  ]);
}

function* allCases(context: VerifyContext, subject: Subject, shortfall: Shortfall): Generator<Case> {
  yield* vectorCases(context, subject, shortfall);
  yield* fileCases(context.model, subject, limitFor(context, subject));
  if (subject.floatArrays) yield* floatCases(context.model, limitFor(context, subject) / 4);
}

/** The indices of the inputs, or of a sample's inputs, that an answer depends on. */
function neededInputs(model: Model): number[] {
  return model.stream ? sampleInputsFor(model.stream, featuresRead(model)) : inputsRead(model);
}

/** The table's recordings, and then the made ones. */
function* sampleCases(
  model: StreamModel,
  { rows, data, recordings = [] }: VerifyContext,
  { stream, interpreted }: Subject,
  shortfall: Shortfall,
): Generator<Case> {
  const { domains = [], floatArrays } = stream ?? {};
  if (data)
    yield* tableRecordings(heldCases(model.stream.inputs, neededInputs(model), data, domains, shortfall), recordings);
  yield* madeRecordings(model, domains, rows ?? sampleLimit(model, interpreted), floatArrays);
}

function readingsIn(model: Model, table: Table): TableReadings {
  const find = columnFinder(table);
  const columns = encodeColumns(table, (model.stream ?? model).inputs, neededInputs(model)).map(({ name, values }) => {
    const cells = find(name);
    return { values, cell: cells && ((row: number) => spelling(cells, row)) };
  });
  return { rows: table.rows, columns };
}

async function measured({ measure }: Subject, chip?: Chip): Promise<Measurement | undefined> {
  if (!chip || !measure) return undefined;
  const tool = { chip, compiler: `${TOOLCHAINS[chip].tools}gcc` };
  try {
    const footprint = await measure(chip);
    return footprint ? { ...tool, status: "measured", ...footprint } : { ...tool, status: "not installed" };
  } catch (error) {
    if (error instanceof RunFailure) return { ...tool, status: "failed", message: error.message };
    throw error;
  }
}

async function checkFile(context: VerifyContext, file: string, subject: Subject | string): Promise<FileCheck> {
  if (typeof subject === "string")
    return { file, status: "failed", message: subject, rows: 0, unheldRows: 0, runs: [] };
  const shortfall = { unheldRows: 0 };
  const { model } = context;
  const { stream } = subject;
  const trees = stream ? { model: stream.windowModel, rows: context.rows } : context;
  const probed = await runCases(trees.model, subject.runner, allCases(trees, subject, shortfall));
  const pushed =
    stream && isStream(model)
      ? await runCases(model, stream.runner, sampleCases(model, context, subject, shortfall), probed.runs)
      : undefined;
  const { runs } = pushed ?? probed;
  const size = await measured(subject, context.chip);
  const statuses = [...runs, size].map((each) => each?.status);
  const failed = statuses.includes("failed") || statuses.includes("differs");
  const status = failed ? "failed" : statuses.includes("same") ? "passed" : "not run";
  const all = modelCaseCount(trees.model, subject);
  return {
    file,
    status,
    rows: probed.rows,
    ...(pushed && { samples: pushed.rows }),
    ...(all > limitFor(trees, subject) && { sampledFrom: all }),
    ...shortfall,
    runs,
    ...(size && { size }),
  };
}

/** For an update, why the first of the images that would refuse it does so. */
function refusalOf(
  model: Model,
  update: Source,
  sources: readonly Source[],
  paths: readonly string[],
): string | undefined {
  for (const [at, image] of sources.entries()) {
    const reason =
      (update.format === "firmware" && image.format === "reader" && misfit(update.text, image.text)) ||
      (update.format === "binary" && image.format === "binary-reader" && binaryMisfit(model, update.text, image.text));
    if (reason) return `it does not fit ${paths[at]}:\n${reason}`;
  }
  return undefined;
}

/** Each source ready to run, or the reason that the source cannot be the model's or does not fit an image. */
function subjectsOf(model: Model, sources: readonly Source[], paths: readonly string[]): (Subject | string)[] {
  const refusals = sources.map((source) => refusalOf(model, source, sources, paths));
  const fitting = sources.filter((_, at) => !refusals[at]);
  return sources.map((source, at) => {
    if (refusals[at]) return refusals[at];
    try {
      return subjectOf(model, source, fitting);
    } catch (error) {
      if (error instanceof RunFailure || error instanceof EspalierError) return error.message;
      throw error;
    }
  });
}

/**
 * Runs generated files in the engines and compilers that are installed, on rows made to reach every leaf and
 * threshold and on the rows of `data`, and compares the predictions with the model's. The files' code is executed.
 */
export async function verify(
  model: Model,
  generated: string | readonly string[],
  options: VerifyOptions & { readonly data?: Table } = {},
): Promise<Verification> {
  return verifyAndConfirm(model, generated, options);
}

/** `verify`, with a last step whose failure undoes the writing of vectors. */
export async function verifyAndConfirm(
  model: Model,
  generated: string | readonly string[],
  options: VerifyOptions & { readonly data?: Table },
  confirm?: Confirm<Verification>,
): Promise<Verification> {
  checkModel(model);
  checkOptions(verifyOptions, options, {}, ["data"]);
  const paths = pathList(generated);
  const table = options.data && asTrained(model, options.data);
  if (paths.length === 0) throw new EspalierError("there is no file to verify.");
  const sources = await Promise.all(paths.map((path) => readSource(path, options)));
  const formats = sources.map(({ format }) => format);
  checkApplicable(verifyOptions, options, { formats, takesSamples: isStream(model) });
  const { vectors: name, force } = options;
  const plan = name === undefined ? undefined : { name, ...planVectors(name, formats) };
  if (plan) await checkWritable([plan.name], { force }, paths);

  const data = table && readingsIn(model, table);
  const recordings = table && model.stream && recordingsOf(table, model.stream.breaks);
  const context = { model, rows: options.rows, chip: options.chip, data, recordings };
  const subjects = subjectsOf(model, sources, paths);
  const files: FileCheck[] = [];
  for (const [at, path] of paths.entries()) files.push(await checkFile(context, path, subjects[at]));
  const passed = files.every(({ status }) => status === "passed");

  if (!plan || files.some(({ status }) => status === "failed")) {
    await confirm?.({ passed, files });
    return { passed, files };
  }
  const subject = subjects[plan.source] as Subject;
  const [{ header }, { size }] = [subject, files[plan.source]];
  const cases =
    plan.inFlash && header && size ? chipCases(context, subject, header, size) : [...vectorCases(context, subject)];
  const outcome = ([written]: readonly Written[]): Verification => ({
    passed,
    files,
    vectors: { ...written, rows: cases.length },
  });
  const file = { name: plan.name, text: plan.write(model, cases, subject), vectors: true } as const;
  return outcome(await writeFiles([file], { force }, async (written) => confirm?.(outcome(written))));
}
