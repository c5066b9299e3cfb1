// The `diff` command, which also runs as a git diff driver.

import type { Command } from "commander";
import { EspalierError } from "../../error.ts";
import { nameText } from "../../text.ts";
import { type DiffOptions, type DiffResult, diff, differenceMarkdown, differenceText } from "../../workflow/diff.ts";
import { checkApplicable, checkValues } from "../../workflow/options/check.ts";
import { choice, type OptionsOf, pickOptions, repeated, toggle } from "../../workflow/options/declare.ts";
import { type DiffSettings, diffOptions, RULES_SHOWN } from "../../workflow/options/diff.ts";
import { type ReadingOptions, readingOptions } from "../../workflow/options/reading.ts";
import { notWith } from "../../workflow/options/requirements.ts";
import { addFlags } from "../flags.ts";
import { jsonOption, print, printNotices } from "../print.ts";
import { optionalTable } from "../table-flags.ts";

const dataOption = { data: repeated("DATA", "a table whose changed rows are counted and scored; may repeat") };

const printing = {
  format: choice(["text", "markdown"], "how to print the result", {
    default: "text",
    applies: [notWith("json"), notWith("gitDriver")],
  }),
  ...jsonOption,
  gitDriver: toggle("take the arguments that git gives a diff driver, and exit with 0", {
    applies: [notWith("json"), notWith("failAbove")],
  }),
};

const BATCH = 50;

type DiffFlags = DiffSettings & ReadingOptions & OptionsOf<typeof dataOption & typeof printing>;

async function optionsFrom(flags: DiffFlags): Promise<DiffOptions> {
  const data = await optionalTable(flags);
  return { maxRules: flags.json ? "all" : RULES_SHOWN, ...pickOptions(diffOptions, flags), data };
}

/** git passes a path, then a file, a hash and a mode for each side. git stops at a driver's first failure. */
async function describeForGit(
  [path, before, , beforeMode, after, , afterMode]: string[],
  options: DiffOptions,
): Promise<string> {
  const described = async (): Promise<string> => {
    if (after === undefined) return "The file has unmerged changes.";
    if (beforeMode === "." || afterMode === ".") return `The file is ${afterMode === "." ? "deleted" : "new"}.`;
    return differenceText(await diff(before, after, options));
  };
  const text = await described().catch((error) => {
    if (!(error instanceof EspalierError)) throw error;
    return `No rules can be shown: ${error.message}\nFor the text, run git diff --no-ext-diff.`;
  });
  return `espalier diff ${nameText(path)}\n${text}\n`;
}

/** One change to a line, in batches: the changes of two large trees can be more than one string holds. */
function printAsJson({ changes, ...summary }: DiffResult): void {
  // Rules share their conditions, which are most of the text.
  const texts = new Map<object, string>();
  const textOf = (condition: object): string | undefined =>
    texts.get(condition) ?? texts.set(condition, JSON.stringify(condition)).get(condition);
  const line = (change: DiffResult["changes"][number]): string => {
    const fields = `    ${JSON.stringify({ ...change, conditions: undefined })}`;
    if (!change.conditions) return fields;
    let list = "";
    for (const condition of change.conditions) list += list ? `,${textOf(condition)}` : textOf(condition);
    return `${fields.slice(0, -1)},"conditions":[${list}]}`;
  };
  print(`${JSON.stringify(summary, null, 2).slice(0, -2)},\n  "changes": [`);
  for (let start = 0; start < changes.length; start += BATCH) {
    const lines = changes.slice(start, start + BATCH).map(line);
    print(`${lines.join(",\n")}${start + BATCH < changes.length ? "," : ""}`);
  }
  print("  ]\n}");
}

export function define(command: Command): void {
  command.usage("[options] <old> <new>");
  command.argument("<old>", "a model file or a generated module, on disk or as REV:path");
  command.argument("[new]", "the same, for the model that replaces it").allowExcessArguments();
  addFlags(command, "Comparing", { ...dataOption, ...diffOptions });
  addFlags(command, "Printing", printing);
  addFlags(command, "Reading", readingOptions);
  command.action(async (before: string, after: string, flags: DiffFlags) => {
    checkValues(printing, pickOptions(printing, flags));
    checkApplicable(printing, flags);
    if (flags.gitDriver) return print(await describeForGit(command.args, await optionsFrom(flags)));
    if (command.args.length !== 2) throw new EspalierError("diff takes two models: the old one, then the new one.");
    const options = await optionsFrom(flags);
    const result = await diff(before, after, options);
    const notices = options.data?.notices;
    printNotices(notices ?? []);
    if (flags.json) printAsJson({ ...result, ...(notices && { notices }) });
    else print((flags.format === "markdown" ? differenceMarkdown : differenceText)(result));
    if (result.failed) process.exitCode = 1;
  });
}
