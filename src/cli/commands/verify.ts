// The `verify` command: prints how each generated file compares with the model, in each engine.

import type { Command } from "commander";
import { counted, figureText, nameText, quoted } from "../../text.ts";
import { loadWholeModel } from "../../workflow/files/model.ts";
import { checkWritable } from "../../workflow/files/write.ts";
import { pickOptions, repeated } from "../../workflow/options/declare.ts";
import { readingOptions } from "../../workflow/options/reading.ts";
import { verifyOptions } from "../../workflow/options/verify.ts";
import {
  type Answer,
  type Difference,
  type FileCheck,
  type Measurement,
  type Run,
  type Verification,
  verifyAndConfirm,
} from "../../workflow/verify.ts";
import { addFlags, listFirst } from "../flags.ts";
import { jsonOption, print, printConfirmed, printJson, printNotices } from "../print.ts";
import { optionalTable } from "../table-flags.ts";
import { describeWritten } from "../written.ts";

const dataOption = { data: repeated("DATA", "also run this table's rows") };

function indented(text: string): string {
  return text.replace(/^/gm, "  ");
}

/** An engine's or compiler's message, without control characters. */
function programOutput(message: string): string {
  return indented(message.replace(/[^\P{C}\n]/gu, " "));
}

function predictionText({ prediction, probabilities, pending }: Answer): string {
  if (pending) return "no prediction at this sample";
  const text = typeof prediction === "string" ? quoted(prediction) : String(prediction ?? "no valid prediction");
  return probabilities ? `${text}, with probabilities ${probabilities.map((p) => +p.toPrecision(7)).join(", ")}` : text;
}

function cellText(column: string, reading: Difference["input"][string]): string {
  return `${nameText(column)} = ${typeof reading === "string" ? nameText(reading) : (reading ?? "missing")}`;
}

function differenceText(
  { input, floats, dataRow, sample, repeats, expected, actual }: Difference,
  stream: boolean,
): string {
  const cells = Object.entries(input).map(([column, reading]) => cellText(column, reading));
  const place = [
    dataRow && `row ${dataRow} of the data`,
    sample ? `sample ${sample} of ${dataRow ? "its" : "a made"} recording` : stream && "a window's whole numbers",
    repeats && `debounced by ${repeats}`,
  ].filter(Boolean);
  const row = `${place.length > 0 ? `${place.join(", ")}: ` : ""}${cells.join(", ")}${floats ? ", in a Float32Array" : ""}`;
  return indented(`first:  ${row}\nmodel:  ${predictionText(expected)}\nfile:   ${predictionText(actual)}`);
}

function runText(run: Run, { rows, samples }: FileCheck): string {
  const cases = samples ? `${counted(samples, "sample")} and ${counted(rows, "window")}` : counted(rows, "row");
  switch (run.status) {
    case "same":
      return `the same predictions${run.probabilities ? " and probabilities" : ""} on ${cases}`;
    case "differs":
      return `differs on ${figureText(run.differing)} of ${cases}\n${differenceText(run.first, samples !== undefined)}`;
    case "failed":
      return `failed\n${programOutput(run.message)}`;
    case "not installed":
      return "not run, as it is not installed";
  }
}

/** Engines with the same result share a line. */
function runLines(check: FileCheck): string[] {
  const engines = new Map<string, string[]>();
  for (const run of check.runs)
    engines.set(runText(run, check), [...(engines.get(runText(run, check)) ?? []), run.engine]);
  return [...engines].map(([text, names]) => `${names.join(", ")}: ${text}`);
}

function sizeText(size: Measurement): string {
  if (size.status === "not installed") return `not measured, as ${size.compiler} is not installed`;
  if (size.status === "failed") return `failed\n${programOutput(size.message)}`;
  return `${counted(size.flash, "byte")} of flash, ${size.stack} of stack and ${size.ram} of static RAM`;
}

function fileText(check: FileCheck): string {
  const { file, status, message, sampledFrom, unheldRows, firstUnheld, roundedRows, firstRounded, size } = check;
  const lines = [
    message && programOutput(message).trim(),
    ...runLines(check),
    size && `${size.chip}: ${sizeText(size)}`,
    sampledFrom && `The generated rows are a sample of ${counted(sampledFrom, "row")}; --rows sets its size.`,
    firstUnheld &&
      `Left out: ${counted(unheldRows, "row")} of the data that the input types cannot hold. The first is row ${firstUnheld.dataRow}: ${cellText(firstUnheld.column, firstUnheld.value)}.`,
    roundedRows &&
      `Rounding to floats changes the prediction for ${counted(roundedRows, "row")} of the data. The first is row ${firstRounded}. Generate with --type f64 to keep it.`,
  ];
  return `${file}: ${status}\n${indented(lines.filter(Boolean).join("\n"))}`;
}

function printVerification({ files, vectors }: Verification): void {
  const written = vectors ? [describeWritten([vectors]), `The self-test has ${counted(vectors.rows, "row")}.`] : [];
  print([...files.map(fileText), ...written].join("\n"));
}

export function define(command: Command): void {
  command
    .argument("<model>", "a model file, on disk or as REV:path")
    .argument("<file...>", "files generated from it; their code is run");
  addFlags(command, "Checking", { ...dataOption, ...verifyOptions, ...jsonOption });
  addFlags(command, "Reading", readingOptions);
  listFirst(command, ["data", "chip"]);
  command.action(async (path: string, files: string[], flags) => {
    const model = await loadWholeModel(path);
    const data = await optionalTable(flags);
    printNotices(data?.notices ?? []);
    if (flags.vectors) await checkWritable([flags.vectors], { force: true }, [path, ...(flags.data ?? [])]);
    const result = await verifyAndConfirm(model, files, { ...pickOptions(verifyOptions, flags), data }, (outcome) =>
      printConfirmed(() =>
        flags.json ? printJson({ ...outcome, notices: data?.notices }) : printVerification(outcome),
      ),
    );
    if (result.files.some(({ status }) => status === "failed")) process.exitCode = 1;
    else if (!result.passed)
      command.error("error: a file could not be run.\nInstall one of the programs listed for it.");
  });
}
