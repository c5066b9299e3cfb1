// The `predict` command: streams a table's predictions as CSV, to a file or standard output, or prints them all as JSON.

import { once } from "node:events";
import type { Command } from "commander";
import { predictionsAsCsv } from "../../workflow/files/csv.ts";
import { loadModel } from "../../workflow/files/model.ts";
import { streamTable } from "../../workflow/files/table.ts";
import { checkOptions } from "../../workflow/options/check.ts";
import { answerFileOptions, type PredictOptions, predictOptions } from "../../workflow/options/predict.ts";
import { type ReadingOptions, readingOptions } from "../../workflow/options/reading.ts";
import { type Predictions, predictChunks } from "../../workflow/predict.ts";
import { addFlags, listFirst } from "../flags.ts";
import { jsonOption, print, printConfirmed, printJson, printNotices } from "../print.ts";
import { describeWritten } from "../written.ts";

type PredictFlags = ReadingOptions & PredictOptions & { out?: string; force?: boolean; json?: boolean };

async function printCsv(predicted: AsyncIterable<Predictions>): Promise<void> {
  for await (const text of predictionsAsCsv(predicted)) {
    // A label must not be able to drive the terminal. In a pipe or a file a label is data, and is not altered.
    const shown = process.stdout.isTTY ? text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD") : text;
    if (!process.stdout.write(shown)) await once(process.stdout, "drain");
  }
}

async function printWhole(predicted: AsyncIterable<Predictions>, notices: readonly string[]): Promise<void> {
  const chunks: Predictions[] = [];
  for await (const chunk of predicted) chunks.push(chunk);
  const { rows, copied, labels } = chunks[0];
  const probabilities = labels && chunks.flatMap((chunk) => chunk.probabilities);
  printJson({
    rows,
    copied: copied?.map(({ name }, at) => ({ name, cells: chunks.flatMap((chunk) => chunk.copied?.[at].cells) })),
    predictions: chunks.flatMap((chunk) => chunk.predictions),
    labels,
    probabilities,
    ...(notices.length > 0 && { notices }),
  });
}

export function define(command: Command): void {
  command
    .argument("<model>", "a model file or a generated module, on disk or as REV:path")
    .argument("<data...>", "the table's files, or - for standard input");
  addFlags(command, "Output", { ...predictOptions, ...answerFileOptions, ...jsonOption });
  addFlags(command, "Reading", readingOptions);
  listFirst(command, ["out", "copy", "probabilities"]);
  command.action(async (path: string, data: string[], flags: PredictFlags) => {
    const { copy, probabilities, recording, out, force, json, ...reading } = flags;
    checkOptions(answerFileOptions, { out, force });
    const notices: string[] = [];
    const predicted = predictChunks(
      await loadModel(path),
      streamTable(data, reading, copy !== undefined),
      { copy, probabilities, recording },
      notices,
    );
    if (out === undefined) await (json ? printWhole(predicted, notices) : printCsv(predicted));
    else {
      const { writeAnswers } = await import("../../workflow/files/answers.ts");
      await writeAnswers(out, predicted, { force }, [path, ...data], (files) =>
        printConfirmed(() => (json ? printJson({ files, notices }) : print(describeWritten(files)))),
      );
    }
    printNotices(notices);
  });
}
