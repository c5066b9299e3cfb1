// The `explain` command. ../explanation.ts puts its result into words.

import type { Command } from "commander";
import { explain } from "../../workflow/explain/explain.ts";
import { loadModel } from "../../workflow/files/model.ts";
import { checkOptions } from "../../workflow/options/check.ts";
import { choice, pickOptions, repeated, withDefaults } from "../../workflow/options/declare.ts";
import { explainOptions } from "../../workflow/options/explain.ts";
import { readingOptions } from "../../workflow/options/reading.ts";
import { notWith } from "../../workflow/options/requirements.ts";
import { describeExplanation } from "../explanation.ts";
import { addFlags, listFirst } from "../flags.ts";
import { jsonOption, print, printJson, printNotices } from "../print.ts";
import { optionalTable } from "../table-flags.ts";

const dataOption = { data: repeated("DATA", "a table to count the rules on, and to measure importance with") };
const printOptions = {
  format: choice(["text", "markdown"], "how to print", { default: "text", applies: [notWith("json")] }),
  ...jsonOption,
};

export function define(command: Command): void {
  command.argument("<model>", "a model file or a generated module, on disk or as REV:path");
  addFlags(command, "Explaining", { ...dataOption, ...explainOptions, ...printOptions });
  addFlags(command, "Reading", readingOptions);
  listFirst(command, ["data", "row", "rules"]);
  command.action(async (path: string, flags) => {
    const printing = pickOptions(printOptions, flags);
    checkOptions(printOptions, printing);

    const model = await loadModel(path);
    const table = await optionalTable(flags);
    const result = explain(model, table, pickOptions(explainOptions, flags));
    if (printing.json) printJson(result);
    else print(describeExplanation(result, withDefaults(printOptions, printing).format));
    printNotices(result.notices);
  });
}
