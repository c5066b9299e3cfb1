// The `build` command: builds, checks or watches what the config file lists.

import type { Command } from "commander";
import { type BuildResult, buildAndConfirm, describeScore } from "../../workflow/build/build.ts";
import { type BuildOptions, buildOptions } from "../../workflow/options/build.ts";
import { checkApplicable } from "../../workflow/options/check.ts";
import { toggle } from "../../workflow/options/declare.ts";
import { notWith } from "../../workflow/options/requirements.ts";
import { partNotices } from "../../workflow/train/notices.ts";
import { addFlags } from "../flags.ts";
import { jsonOption, print, printConfirmed, printJson, printNotices } from "../print.ts";
import { describeWritten } from "../written.ts";

type BuildFlags = BuildOptions & { watch?: boolean; json?: boolean };

function printBuilt({ models }: BuildResult): void {
  for (const model of models) {
    const [first, later] = partNotices(model.notices);
    printNotices(first);
    print(`${describeScore(model)}\n${describeWritten(model.files)}`);
    printNotices(later);
  }
}

function printChecked({ stale, models }: BuildResult): void {
  const texts = models.flatMap((model) => model.stale?.text ?? []);
  print(stale ? texts.concat("Run `espalier build`.").join("\n\n") : "Every output is up to date.");
}

async function watch(options: BuildOptions): Promise<void> {
  const { watchBuild } = await import("../../workflow/build/watch.ts");
  watchBuild(options, (outcome) => {
    if (outcome instanceof Error) console.error(`error: ${outcome.message}`);
    else printBuilt(outcome);
    console.error("Watching for changes.");
  });
}

export function define(command: Command): void {
  const watching = {
    watch: toggle("build again whenever the config file or an input changes", { applies: [notWith("json")] }),
  };
  addFlags(command, "Building", { ...buildOptions, ...watching, ...jsonOption });
  command.action(async ({ json, watch: watches, ...options }: BuildFlags) => {
    checkApplicable(watching, { json, watch: watches });
    if (watches) return watch(options);
    const printResult = json ? printJson : options.check ? printChecked : printBuilt;
    const { stale } = await buildAndConfirm(options, (result) => printConfirmed(() => printResult(result)));
    if (stale) process.exitCode = 1;
  });
}
