// The options of `report`.

import * as v from "valibot";
import { PICTURE_NAMES, type PictureName } from "../../report/picture-names.ts";
import { choice, eachRequiring, type OptionsOf, option, requiring, toggle } from "./declare.ts";
import { evaluateOptions } from "./evaluate.ts";
import { treeOption } from "./explain.ts";
import { outputOptions } from "./output.ts";
import { onlyIf, type Requirement } from "./requirements.ts";

/** What one file of a report holds. */
export type ReportContent = "page" | "dot" | PictureName;

/** Some file to write must be the page, or one of `pictures`. */
function onlyInPageOr(...pictures: ReportContent[]): Requirement {
  return onlyIf(
    "reports",
    (reports) => reports.some((report) => report === "page" || pictures.includes(report)),
    `applies only to an .html report${pictures.length > 0 ? `, or to a ${pictures.join(" or ")} picture` : ""}`,
  );
}

const onlyInSvg = onlyIf(
  "reports",
  (reports) => PICTURE_NAMES.some((picture) => reports.includes(picture)),
  "applies only to an .svg file",
);

/** What the cost on a device is counted for. */
export const deviceOptions = {
  type: outputOptions.type,
  sentinel: outputOptions.sentinel,
  optimize: outputOptions.optimize,
};

export const reportOptions = {
  format: choice(["html", "svg", "dot"], "the format to write, whatever the file's ending"),
  picture: choice(PICTURE_NAMES, "what an .svg file shows (default: the one in the file's name, or else the tree)", {
    applies: [onlyInSvg],
  }),
  tree: requiring(treeOption.tree, onlyInPageOr("tree", "dot")),
  title: option(v.string(), "TEXT", "the page's heading (default: Predicting TARGET)", { applies: [onlyInPageOr()] }),
  impurity: toggle("show each node's impurity in training", { applies: [onlyInPageOr("tree", "dot")] }),
  weight: evaluateOptions.weight,
  positive: requiring(evaluateOptions.positive, onlyInPageOr("roc", "threshold")),
  ...eachRequiring(deviceOptions, onlyInPageOr()),
};

export type ReportOptions = OptionsOf<typeof reportOptions>;
