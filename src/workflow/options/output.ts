// The options of every command that generates code.

import * as v from "valibot";
import { FORMAT_NAMES, FORMATS, type FormatName, type Setting } from "../../emit/formats.ts";
import { CHIPS, SCALAR_TYPES } from "../../emit/target.ts";
import { choice, type OptionsOf, option, repeated, toggle } from "./declare.ts";
import { byValue, onlyFor, onlyIf, type Requirement } from "./requirements.ts";

/** A value for every column, `COL=VALUE` for one, a list of either, or values by column name. */
export type PerColumn = string | number | readonly string[] | Readonly<Record<string, string | number>>;

const scalar = v.union([v.string(), v.number()]);
const perColumn: v.GenericSchema<PerColumn> = v.union([v.array(v.string()), scalar, v.record(v.string(), scalar)]);

export function listEndings(formats: readonly FormatName[]): string {
  return formats.map((format) => FORMATS[format].ending).join(", ");
}

/** Some file to write must be in a format that lists `setting`, in emit/formats.ts. */
function someFormatUses(setting: Setting): Requirement {
  const uses = (format: FormatName): boolean => FORMATS[format].settings.includes(setting);
  const remedy = `It is for ${listEndings(FORMAT_NAMES.filter(uses))}.`;
  return onlyIf("formats", (formats) => formats.some(uses), "applies to none of the files to write", remedy);
}

const notForStreams = onlyIf(
  "model",
  ({ stream }) => !stream,
  "does not apply to a model that was trained with --window",
);

const needsOut = onlyIf("formats", (formats) => formats.length > 0, "needs --out");

export const outOption = {
  out: repeated("FILE", "a file to write, whose extension sets the format; may repeat"),
};

export const forceOption = { force: toggle("replace files that espalier did not write", { applies: [needsOut] }) };

/** What shapes a generated file. */
export const codeOptions = {
  format: choice(FORMAT_NAMES, "the format to write, whatever the file's extension", { applies: [needsOut] }),
  name: option(v.pipe(v.string(), v.nonEmpty()), "NAME", "the prefix of C names (default: the file's name)", {
    applies: [someFormatUses("name")],
  }),
  input: choice(
    ["object", "array", "text"],
    "the predictor's input type; text is a record of raw strings, such as a CSV row",
    {
      default: "object",
      applies: [
        someFormatUses("input"),
        byValue((input) => input === "text" && someFormatUses("text")),
        byValue((input) => input === "text" && notForStreams),
      ],
    },
  ),
  probabilities: toggle("also generate a function that gives class probabilities", {
    applies: [someFormatUses("probabilities"), onlyFor("classification"), notForStreams],
  }),
  type: option(
    perColumn,
    "[COL=]TYPE",
    `the C or Rust type of every input, or of one: ${SCALAR_TYPES.join(", ")}; may repeat`,
    {
      repeats: true,
      applies: [someFormatUses("type")],
    },
  ),
  sentinel: option(
    perColumn,
    "[COL=]N",
    "the value that means missing, for every integer input or for one; may repeat",
    {
      repeats: true,
      applies: [someFormatUses("sentinel")],
    },
  ),
  optimize: choice(["speed", "size"], "what generated code favours", {
    default: "speed",
    applies: [someFormatUses("optimize")],
  }),
};

export const writingOptions = { ...codeOptions, ...forceOption };

/** What `--max-bytes` is counted for. The chip never changes a file. */
export const budgetedOptions = {
  ...codeOptions,
  chip: choice(CHIPS, "the chip that flash is counted for", {
    default: "cortex-m0",
    applies: [someFormatUses("chip")],
  }),
};

export const outputOptions = { ...budgetedOptions, ...forceOption };

export type CodeOptions = OptionsOf<typeof codeOptions>;
export type WritingOptions = OptionsOf<typeof writingOptions>;
export type OutputOptions = OptionsOf<typeof outputOptions>;
