import { expect, test } from "vitest";
import { createProgram } from "../../dist/cli/program.js";

const cell = (text) => text.replaceAll("|", "\\|");

async function optionsPage() {
  const names = (await createProgram("0", [])).commands.map((command) => command.name());
  const { commands } = await createProgram("0", names);
  const table = (flags) => [
    "| Flag | Meaning |",
    "| --- | --- |",
    ...flags.map((flag) => `| \`${cell(flag.flags)}\` | ${cell(flag.description)} |`),
    "",
  ];
  const isReading = (flag) => flag.helpGroupHeading === "Reading:";
  const isTrains = (flag) =>
    commands[0].options.some((own) => own !== flag && own.flags === flag.flags && own.description === flag.description);
  const sections = commands.flatMap((command) => {
    const flags = command.options.filter((flag) => !isReading(flag));
    const [own, shared] = [flags.filter((flag) => !isTrains(flag)), flags.filter(isTrains)];
    const groups = [...new Set(own.map((flag) => flag.helpGroupHeading))];
    const usage = [
      `\`espalier ${command.name()} ${command.usage()}\`: ${command.description()}.`,
      shared.length > 0 && `It shares ${shared.map((flag) => `\`${flag.long}\``).join(", ")} with [train](#train).`,
      command.options.some(isReading) && "It takes the [reading flags](#reading) too.",
    ];
    return [
      `## ${command.name()}\n`,
      `${usage.filter(Boolean).join(" ")}\n`,
      ...groups.flatMap((group) => [
        ...(groups.length > 1 ? [`### ${group.slice(0, -1)}\n`] : []),
        ...table(own.filter((flag) => flag.helpGroupHeading === group)),
      ]),
    ];
  });
  return [
    "# Options\n",
    "This page is generated from the options' declarations. The [library](library.md) and the [config file](build.md) take the same names in camel case.\n",
    "Results go to standard output, and notices and errors to standard error. The exit code is 0 on success, 1 when a check finds a difference or a score fails `--min-score`, and 2 for bad usage or input. `--json` changes only how results are printed: after an error that leaves no result, standard output is empty.\n",
    ...sections,
    "## Reading\n",
    ...table(commands[0].options.filter(isReading)),
  ].join("\n");
}

test("the options page lists the flags as they are declared", async () => {
  await expect(await optionsPage()).toMatchFileSnapshot("../../docs/options.md");
});

test("train's help lists the common flags first, each flag once, and wraps beside a narrow column", async () => {
  const [train] = (await createProgram("0", ["train"])).commands;
  const help = train.configureHelp({ ...train.configureHelp(), helpWidth: 80 }).helpInformation();
  expect(help.match(/^\w[\w ]*:$/gm).slice(0, 3)).toEqual(["Arguments:", "Common options:", "Columns:"]);
  const listed = help.match(/(?<=^ {2})--[\w-]+/gm);
  expect(listed.slice(0, 2)).toEqual(["--target", "--out"]);
  expect(listed.toSorted()).toEqual(train.options.map((flag) => flag.long).toSorted());
  expect(help.split("\n").filter((line) => line.length > 80 && !/^ {2}\S+ <\S+>$/.test(line))).toEqual([]);
});
