// The `import` command: writes another library's model as code, or as a model file.

import type { Command } from "commander";
import { counted } from "../../text.ts";
import { checkOutputs, writeAndConfirm } from "../../workflow/generate.ts";
import { importWithSummary } from "../../workflow/import.ts";
import { pickOptions } from "../../workflow/options/declare.ts";
import { type ImportOptions, importOptions } from "../../workflow/options/import.ts";
import { outOption, type WritingOptions, writingOptions } from "../../workflow/options/output.ts";
import { addFlags } from "../flags.ts";
import { jsonOption, print, printConfirmed, printJson, printNotices } from "../print.ts";
import { describeWritten, requireOut } from "../written.ts";

type ImportFlags = ImportOptions & WritingOptions & { out?: string[]; json?: boolean };

export function define(command: Command): void {
  command.argument("<file>", "an XGBoost or LightGBM model, a Spark ML folder, or what export_sklearn.py wrote");
  addFlags(command, "Importing", importOptions);
  addFlags(command, "Output", { ...outOption, ...writingOptions, ...jsonOption });
  command.action(async (path: string, flags: ImportFlags) => {
    const out = requireOut(flags.out, "model.ts");
    const output = pickOptions(writingOptions, flags);
    await checkOutputs(out, output, [path]);
    const { model, source, leaves, notices } = await importWithSummary(path, pickOptions(importOptions, flags));
    const { task, labels } = model;
    const [trees, features] = [model.trees.length, model.features.map((feature) => feature.name)];
    printNotices(notices);
    const predicted = task === "regression" ? "a value" : `one of ${counted(labels.length, "label")}`;
    const size = `${counted(trees, "tree")}, ${counted(leaves, "leaf", "leaves")}`;
    await writeAndConfirm(model, out, output, (files) =>
      printConfirmed(() => {
        if (flags.json) return printJson({ source, task, features, labels, trees, leaves, notices, files });
        print(`${source}: ${size}, predicting ${predicted} from ${counted(features.length, "column")}`);
        print(describeWritten(files));
      }),
    );
  });
}
