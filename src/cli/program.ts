// Lists the commands, and loads only the command that is run.

import { Command, CommanderError, Help } from "commander";

/** What each file in `commands/` exports: a function that gives the command its arguments, flags and an action. */
interface CommandModule {
  define(command: Command): void;
}

const MODULES: Readonly<Record<string, () => Promise<CommandModule>>> = {
  train: () => import("./commands/train.ts"),
  generate: () => import("./commands/generate.ts"),
  predict: () => import("./commands/predict.ts"),
  evaluate: () => import("./commands/evaluate.ts"),
  explain: () => import("./commands/explain.ts"),
  report: () => import("./commands/report.ts"),
  diff: () => import("./commands/diff.ts"),
  verify: () => import("./commands/verify.ts"),
  import: () => import("./commands/import.ts"),
  build: () => import("./commands/build.ts"),
};

const SUMMARIES: Readonly<Record<string, string>> = {
  train: "train a pruned tree on a table, score it, and write it out",
  generate: "write a saved model as code",
  predict: "predict every row of a table, as CSV",
  evaluate: "score a model on a table",
  explain: "show a model's rules, or the reasons for one prediction",
  report: "write an HTML or PDF report on a model, or single charts",
  diff: "show the inputs on which two models' predictions differ",
  verify: "run generated files and compare them with their model",
  import: "compile a model that another library trained",
  build: "train and generate the models in espalier.config.json",
};

const FLAG_WIDTH = 24;

/** A flag that lists many choices gets a line of its own, so that it does not widen the column for all the others. */
function formatItem(term: string, width: number, description: string, help: Help): string {
  const { formatItem: format } = Help.prototype;
  const narrow = Math.min(width, FLAG_WIDTH);
  if (help.displayWidth(term) <= narrow) return format.call(help, term, narrow, description, help);
  return `  ${term}\n${format.call(help, "", narrow, description, help)}`;
}

/** The exit code for an error that commander has printed already, or nothing for any other. */
export function usageExit(error: unknown): number | undefined {
  if (!(error instanceof CommanderError)) return undefined;
  return error.exitCode === 0 ? 0 : 2;
}

/** The command line. Only the commands that `words` names are loaded, which keeps start-up short. */
export async function createProgram(version: string, words: readonly string[]): Promise<Command> {
  const program = new Command("espalier")
    .description("Train a pruned decision tree on a table, and compile it to a standalone predictor.")
    .version(version)
    .configureHelp({ formatItem })
    .exitOverride()
    .addHelpText(
      "after",
      "\nExample:\n  espalier train weather.csv --target weather --out weather.ts --out weather.json",
    );
  for (const [name, summary] of Object.entries(SUMMARIES)) {
    const command = program.command(name).description(summary);
    if (words.includes(name)) (await MODULES[name]()).define(command);
  }
  return program;
}
