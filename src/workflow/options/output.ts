import * as v from "valibot";
import { FORMAT_NAMES } from "../../emit/formats.ts";
import { CHIPS, SCALAR_TYPES } from "../../emit/target.ts";
import { choice, type Option, type OptionsOf, option, repeated, toggle } from "./declare.ts";

/** A value for every column, `COL=VALUE` for one, a list of those, or values by column name. */
export type PerColumn = string | number | readonly string[] | Readonly<Record<string, string | number>>;

function perColumn(placeholder: string, help: string): Option<v.GenericSchema<PerColumn>> {
  const value = v.union([v.string(), v.number()]);
  const schema = v.union([v.array(v.string()), value, v.record(v.string(), value)]);
  return { ...option(schema, `[COL=]${placeholder}`, help), repeats: true };
}

export const outOption = {
  out: repeated("FILE", "a file to write, in the format that its ending names; may repeat"),
};

export const forceOption = { force: toggle("replace files that espalier did not write") };

/** What shapes a generated file. */
export const codeOptions = {
  format: choice(FORMAT_NAMES, "the format to write, whatever the file's ending"),
  name: option(v.pipe(v.string(), v.nonEmpty()), "NAME", "the prefix of C names (default: the file's name)"),
  input: choice(["object", "array"], "how the predictor takes a reading (default: object)"),
  probabilities: toggle("also generate a function that gives each label's probability"),
  type: perColumn("TYPE", `the C type of every input, or of one: ${SCALAR_TYPES.join(", ")}; may repeat`),
  sentinel: perColumn("N", "the reading that means missing, for every integer input or for one; may repeat"),
  optimize: choice(["speed", "size"], "what generated code favours (default: speed)"),
};

export const writingOptions = { ...codeOptions, ...forceOption };

/** What `--max-bytes` is counted for. The chip never changes a file. */
export const budgetedOptions = {
  ...codeOptions,
  chip: choice(CHIPS, "the chip that flash is counted for (default: cortex-m0)"),
};

export const outputOptions = { ...budgetedOptions, ...forceOption };

export type CodeOptions = OptionsOf<typeof codeOptions>;
export type WritingOptions = OptionsOf<typeof writingOptions>;
export type OutputOptions = OptionsOf<typeof outputOptions>;
