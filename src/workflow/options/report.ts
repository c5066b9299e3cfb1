import { choice, type OptionsOf } from "./declare.ts";
import { evaluateOptions } from "./evaluate.ts";
import { treeOption } from "./explain.ts";
import { outputOptions } from "./output.ts";

export const PICTURE_NAMES = ["tree", "confusion", "roc", "threshold", "fit", "sizes"] as const;

/** What the cost on a device is counted for. */
export const deviceOptions = {
  type: outputOptions.type,
  sentinel: outputOptions.sentinel,
  optimize: outputOptions.optimize,
};

export const reportOptions = {
  format: choice(["html", "svg", "dot"], "the format to write, whatever the file's ending"),
  picture: choice(PICTURE_NAMES, "what an .svg file shows (default: the one in the file's name, or else the tree)"),
  ...treeOption,
  ...evaluateOptions,
  ...deviceOptions,
};

export type ReportOptions = OptionsOf<typeof reportOptions>;
