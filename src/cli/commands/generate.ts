// The `generate` command: writes a saved model as code.

import type { Command } from "commander";
import { loadWholeModel } from "../../workflow/files/model.ts";
import { checkOutputs, writeAndConfirm } from "../../workflow/generate.ts";
import { outOption, type WritingOptions, writingOptions } from "../../workflow/options/output.ts";
import { addFlags } from "../flags.ts";
import { jsonOption, print, printConfirmed, printJson } from "../print.ts";
import { describeWritten, requireOut } from "../written.ts";

type GenerateFlags = WritingOptions & { out?: string[]; json?: boolean };

export function define(command: Command): void {
  command.argument("<model>", "a model file, on disk or as REV:path");
  addFlags(command, "Output", { ...outOption, ...writingOptions, ...jsonOption });
  command.action(async (path: string, { out, json, ...options }: GenerateFlags) => {
    const paths = requireOut(out, "model.ts");
    const model = await loadWholeModel(path);
    await checkOutputs(paths, options, [path]);
    await writeAndConfirm(model, paths, options, (files) =>
      printConfirmed(() => (json ? printJson({ files }) : print(describeWritten(files)))),
    );
  });
}
