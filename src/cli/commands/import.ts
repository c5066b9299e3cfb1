// The `import` command: writes another library's model as code, or as a model file.

import type { Command } from "commander";
import { counted } from "../../text.ts";
import { checkOutputs, writeAndConfirm } from "../../workflow/generate.ts";
import { importWithSummary } from "../../workflow/import.ts";
import { checkApplicable } from "../../workflow/options/check.ts";
import { pickOptions, repeated, requiring } from "../../workflow/options/declare.ts";
import { type ImportOptions, importOptions } from "../../workflow/options/import.ts";
import { outOption, type WritingOptions, writingOptions } from "../../workflow/options/output.ts";
import { type ReadingOptions, readingOptions } from "../../workflow/options/reading.ts";
import { onlyWith } from "../../workflow/options/requirements.ts";
import { addFlags } from "../flags.ts";
import { jsonOption, print, printConfirmed, printJson, printNotices } from "../print.ts";
import { optionalTable } from "../table-flags.ts";
import { describeWritten, requireOut } from "../written.ts";

const dataOption = {
  data: requiring(
    repeated("DATA", "a table on which to count the predictions that --whole-numbers changes; may repeat"),
    onlyWith("wholeNumbers"),
  ),
};

/** The imported model says which cells are missing. */
const { na: _na, ...tableOptions } = readingOptions;

type ImportFlags = ImportOptions &
  WritingOptions &
  Omit<ReadingOptions, "na"> & { data?: string[]; out?: string[]; json?: boolean };

export function define(command: Command): void {
  command.argument("<file>", "an XGBoost or LightGBM model, a Spark ML folder, or what export_sklearn.py wrote");
  addFlags(command, "Importing", { ...importOptions, ...dataOption });
  addFlags(command, "Output", { ...outOption, ...writingOptions, ...jsonOption });
  addFlags(command, "Reading", tableOptions);
  command.action(async (path: string, flags: ImportFlags) => {
    const out = requireOut(flags.out, "model.ts");
    const output = pickOptions(writingOptions, flags);
    checkApplicable(dataOption, flags);
    await checkOutputs(out, output, [path, ...(flags.data ?? [])]);
    const data = await optionalTable({ ...pickOptions(tableOptions, flags), data: flags.data });
    const imported = await importWithSummary(path, pickOptions(importOptions, flags), data);
    const { model, source, leaves, notices, wholeNumbers } = imported;
    const rounding =
      wholeNumbers && (await import("../../workflow/whole-numbers.ts")).describeWholeNumbers(model, wholeNumbers);
    const { task, labels } = model;
    const [trees, features] = [model.trees.length, model.features.map((feature) => feature.name)];
    printNotices(notices);
    const predicted = task === "regression" ? "a number" : `one of ${counted(labels.length, "class", "classes")}`;
    const size = `${counted(trees, "tree")}, ${counted(leaves, "leaf", "leaves")}`;
    await writeAndConfirm(model, out, output, (files) =>
      printConfirmed(() => {
        if (flags.json)
          return printJson({ source, task, features, labels, trees, leaves, wholeNumbers, notices, files });
        print(`${source}: ${size}, predicting ${predicted} from ${counted(features.length, "column")}`);
        if (rounding) print(rounding);
        print(describeWritten(files));
      }),
    );
  });
}
