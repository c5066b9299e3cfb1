// What a report file's name asks for: a format by its ending, and a picture by its words.

import { extname, parse } from "node:path";
import { distance } from "fastest-levenshtein";
import { EspalierError, quote } from "../error.ts";
import { PICTURE_NAMES, type PictureName } from "../report/picture-names.ts";
import { REPORT_FORMATS, type ReportContent, type ReportFormat, type ReportOptions } from "./options/report.ts";

export interface PlannedReport {
  readonly name: string;
  readonly format: ReportFormat;
  readonly content: ReportContent;
}

const OTHER_ENDINGS: Readonly<Record<string, ReportFormat>> = { htm: "html", gv: "dot" };

/** Words that ask for no picture in particular. */
const NEUTRAL = ["model", "report", "out", "output", "picture", "figure", "fig", "image", "diagram"];

/** Charts that espalier does not draw. A report can have any other name, so only these mark a .pdf as a picture. */
const OTHER_CHARTS = "calibration lift gain residual histogram scatter heatmap dependence pdp beeswarm curve".split(
  " ",
);

function wordsOf(path: string): string[] {
  const spaced = parse(path).name.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return spaced.toLowerCase().match(/[a-z]+|[^\P{L}a-z]+/gu) ?? [];
}

/** In the singular or the plural. */
function isWord(word: string, name: string): boolean {
  return word.replace(/s$/, "") === name.replace(/s$/, "");
}

function isMisspelt(word: string): boolean {
  return PICTURE_NAMES.some(
    (name) => name.length > 6 && word.startsWith(name.slice(0, 4)) && distance(word, name) <= 2,
  );
}

function formatOf(path: string): ReportFormat {
  const ending = extname(path).slice(1).toLowerCase();
  const format = REPORT_FORMATS.find((each) => each === (OTHER_ENDINGS[ending] ?? ending));
  if (format) return format;
  const remedy = "End the name with .html, .pdf, .svg, .png or .dot, or give --format.";
  throw new EspalierError("this file extension is not a report format.", { file: path, remedy });
}

/** The last picture that a word names. With none, a .pdf is the page, and a picture named after `sources` is the tree. */
function contentOf(path: string, format: ReportFormat, sources: readonly string[]): PictureName | "page" {
  const words = wordsOf(path);
  if (format === "pdf" && words.includes("report")) return "page";
  const named = words.flatMap((word) => PICTURE_NAMES.filter((name) => isWord(word, name))).at(-1);
  if (named) return named;
  const known = [...NEUTRAL, ...sources.flatMap(wordsOf)];
  const others = words.filter((word) => !known.includes(word) && !/^[a-z]$/.test(word));
  const unknown = others.findLast(
    (word) => format !== "pdf" || isMisspelt(word) || OTHER_CHARTS.some((chart) => isWord(word, chart)),
  );
  if (unknown === undefined) return format === "pdf" ? "page" : "tree";
  const whole = format === "pdf" ? ' For the whole report, put "report" in the name.' : "";
  throw new EspalierError(`there is no picture called ${quote(unknown)}.`, {
    file: path,
    remedy: `Put one of these in the name, or give it to --picture: ${PICTURE_NAMES.join(", ")}.${whole}`,
  });
}

/** `sources` are the paths of the model and the data. */
export function planReport(name: string, options: ReportOptions, sources: readonly string[]): PlannedReport {
  const format = options.format ?? formatOf(name);
  if (format === "html" || format === "dot") return { name, format, content: format === "html" ? "page" : "dot" };
  return { name, format, content: options.picture ?? contentOf(name, format, sources) };
}
