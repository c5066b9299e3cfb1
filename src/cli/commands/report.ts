// The `report` command: writes a model's page and pictures.

import type { Command } from "commander";
import { loadModel } from "../../workflow/files/model.ts";
import { readTable } from "../../workflow/files/table.ts";
import { checkWritable, writeFiles } from "../../workflow/files/write.ts";
import { pickOptions } from "../../workflow/options/declare.ts";
import { forceOption, outOption } from "../../workflow/options/output.ts";
import { readingOptions } from "../../workflow/options/reading.ts";
import { reportOptions } from "../../workflow/options/report.ts";
import { planReports, renderReports } from "../../workflow/report.ts";
import { addFlags, listFirst } from "../flags.ts";
import { jsonOption, print, printConfirmed, printJson, printNotices } from "../print.ts";
import { describeWritten, requireOut } from "../written.ts";

export function define(command: Command): void {
  command
    .argument("<model>", "a model file or a generated module, on disk or as REV:path")
    .argument("<data...>", "a table that has the model's target");
  addFlags(command, "Report", { ...outOption, ...reportOptions, ...forceOption, ...jsonOption });
  addFlags(command, "Reading", readingOptions);
  listFirst(command, ["out", "title"]);
  command.action(async (path: string, data: string[], flags) => {
    const out = requireOut(flags.out, "report.html");
    const options = pickOptions(reportOptions, flags);
    const writing = pickOptions(forceOption, flags);
    const sources = [path, ...data];
    await planReports(out, options, sources);
    await checkWritable(out, writing, sources);

    const model = await loadModel(path);
    const table = await readTable(data, pickOptions(readingOptions, flags));
    const rendered = await renderReports(model, table, out, options, sources);
    await writeFiles(rendered.files, writing, (files) =>
      printConfirmed(() =>
        flags.json ? printJson({ files, notices: rendered.notices }) : print(describeWritten(files)),
      ),
    );
    printNotices(rendered.notices);
  });
}
