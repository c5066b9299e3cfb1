// The options of `report`.

import * as v from "valibot";
import { PICTURE_NAMES, type PictureName } from "../../report/picture-names.ts";
import { choice, eachRequiring, type OptionsOf, option, requiring, toggle } from "./declare.ts";
import { evaluateOptions } from "./evaluate.ts";
import { explainOptions, shapOptions, treeOption } from "./explain.ts";
import { outputOptions } from "./output.ts";
import { onlyIf, type Requirement } from "./requirements.ts";

export const REPORT_FORMATS = ["html", "pdf", "svg", "png", "dot"] as const;

export type ReportFormat = (typeof REPORT_FORMATS)[number];

/** What one file of a report holds. */
export type ReportContent = "page" | "dot" | PictureName;

/** Some file to write must be the page, or one of `pictures`. */
function onlyInPageOr(...pictures: ReportContent[]): Requirement {
  return onlyIf(
    "reports",
    (reports) => reports.some((report) => report === "page" || pictures.includes(report)),
    `applies only to the whole report${pictures.length > 0 ? `, or to a ${pictures.join(" or ")} picture` : ""}`,
  );
}

const onlyInPicture = onlyIf(
  "reports",
  (reports) => PICTURE_NAMES.some((picture) => reports.includes(picture)),
  "applies only to an .svg, .png or .pdf file",
);

const onlyInShap = onlyIf("reports", (reports) => reports.includes("shap"), "applies only to a shap picture");

/** What the cost on a device is counted for. */
export const deviceOptions = {
  type: outputOptions.type,
  sentinel: outputOptions.sentinel,
  optimize: outputOptions.optimize,
};

export const reportOptions = {
  format: choice(REPORT_FORMATS, "the format to write, whatever the file's extension"),
  picture: choice(PICTURE_NAMES, "what an .svg, .png or .pdf file shows (default: the one in the file's name)", {
    applies: [onlyInPicture],
  }),
  tree: requiring(treeOption.tree, onlyInPageOr("tree", "dot")),
  title: option(v.string(), "TEXT", "the page's heading (default: Predicting TARGET)", { applies: [onlyInPageOr()] }),
  impurity: toggle("show each node's impurity in training", { applies: [onlyInPageOr("tree", "pruning", "dot")] }),
  row: {
    ...explainOptions.row,
    help: "the row whose prediction a shap picture explains, as for explain",
    applies: [onlyInShap],
  },
  label: requiring(shapOptions.label, onlyInShap),
  weight: evaluateOptions.weight,
  positive: requiring(evaluateOptions.positive, onlyInPageOr("roc", "threshold")),
  ...eachRequiring(deviceOptions, onlyInPageOr()),
};

export type ReportOptions = OptionsOf<typeof reportOptions>;
