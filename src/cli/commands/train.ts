// The `train` command: trains, writes the outputs, and prints the summary.

import type { Command } from "commander";
import { writeAndConfirm } from "../../workflow/generate.ts";
import { pickOptions } from "../../workflow/options/declare.ts";
import { outOption, outputOptions, writingOptions } from "../../workflow/options/output.ts";
import { columnOptions, readingOptions } from "../../workflow/options/reading.ts";
import {
  budgetOptions,
  ensembleOptions,
  growingOptions,
  retrainingOptions,
  ruleOptions,
  scoringOptions,
  streamOptions,
} from "../../workflow/options/training.ts";
import { type TrainFilesOptions, trainFiles } from "../../workflow/train/files.ts";
import { partNotices } from "../../workflow/train/notices.ts";
import { summarise } from "../../workflow/train/summary.ts";
import { addFlags, listFirst } from "../flags.ts";
import { jsonOption, print, printConfirmed, printJson, printNotices } from "../print.ts";
import { withProgress } from "../progress.ts";
import { describeSummary } from "../summary.ts";
import { describeWritten } from "../written.ts";

export function define(command: Command): void {
  command.argument(
    "<data...>",
    "the table: one file, several with the same columns, a path such as 'logs/{label}.csv', or - for standard input",
  );
  addFlags(command, "Columns", columnOptions);
  addFlags(command, "Output", { ...outOption, ...outputOptions, ...jsonOption });
  addFlags(command, "Size limits", budgetOptions);
  addFlags(command, "Tree growth", growingOptions);
  addFlags(command, "Pruning and scoring", scoringOptions);
  addFlags(command, "Ensembles", ensembleOptions);
  addFlags(command, "Recordings", streamOptions);
  addFlags(command, "Rules", ruleOptions);
  addFlags(command, "Retraining", retrainingOptions);
  addFlags(command, "Reading", readingOptions);
  listFirst(command, [
    "target",
    "out",
    "ignore",
    "categorical",
    "maxDepth",
    "maxLeaves",
    "maxBytes",
    "ensemble",
    "window",
    "test",
  ]);
  command.action(async (data: string[], { json, ...options }: TrainFilesOptions & { json?: boolean }) => {
    const model = await withProgress((onProgress) => trainFiles(data, { ...options, onProgress }));
    const summary = summarise(model);
    const [first, later] = partNotices(summary.notices);
    printNotices(first);
    await writeAndConfirm(model, options.out ?? [], pickOptions(writingOptions, options), (files) =>
      printConfirmed(() => {
        if (json) return printJson({ ...summary, files });
        const written = describeWritten(files) || "No --out was given, so nothing was written.";
        print(`${describeSummary(summary, options.task !== undefined)}\n\n${written}`);
      }),
    );
    printNotices(later);
  });
}
