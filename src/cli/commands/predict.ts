import { once } from "node:events";
import type { Command } from "commander";
import { predictionsAsCsv } from "../../workflow/files/csv.ts";
import { loadModel } from "../../workflow/files/model.ts";
import { streamTable } from "../../workflow/files/table.ts";
import { type PredictOptions, predictOptions } from "../../workflow/options/predict.ts";
import { type ReadingOptions, readingOptions } from "../../workflow/options/reading.ts";
import { type Predictions, predictParts } from "../../workflow/predict.ts";
import { addFlags } from "../flags.ts";
import { jsonOption, printJson, printNotices } from "../print.ts";

type Flags = ReadingOptions & PredictOptions & { json?: boolean };

async function printCsv(answers: AsyncIterable<Predictions>): Promise<void> {
  for await (const text of predictionsAsCsv(answers)) {
    // A label must not be able to drive the terminal. In a pipe or a file it is data, and stays as it is.
    const shown = process.stdout.isTTY ? text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD") : text;
    if (!process.stdout.write(shown)) await once(process.stdout, "drain");
  }
}

async function printWhole(answers: AsyncIterable<Predictions>): Promise<void> {
  const parts: Predictions[] = [];
  for await (const part of answers) parts.push(part);
  const { labels } = parts[0];
  const probabilities = labels && parts.flatMap((part) => part.probabilities);
  printJson({ predictions: parts.flatMap((part) => part.predictions), labels, probabilities });
}

export function define(command: Command): void {
  command
    .argument("<model>", "a model file or a generated module, on disk or as REV:path")
    .argument("<data...>", "the table's files, or - for standard input");
  addFlags(command, "Reading", readingOptions);
  addFlags(command, "Output", { ...predictOptions, ...jsonOption });
  command.action(async (path: string, data: string[], { probabilities, json, ...reading }: Flags) => {
    const notices: string[] = [];
    const answers = predictParts(await loadModel(path), streamTable(data, reading), { probabilities }, notices);
    await (json ? printWhole : printCsv)(answers);
    printNotices(notices);
  });
}
