// `report`: gathers a model's scores, rules and costs, and renders the page or pictures.

import { basename, extname } from "node:path";
import type { Table } from "../data/table.ts";
import type { Chip } from "../emit/target.ts";
import { EspalierError } from "../error.ts";
import { type Model, UNSEEN } from "../model/model.ts";
import { simplify } from "../model/simplify.ts";
import { isStream } from "../model/stream/read.ts";
import { isSum } from "../model/sums.ts";
import { shownOutline } from "../report/ensembles.ts";
import type { DeviceCost, PageFacts, ReportFacts } from "../report/facts.ts";
import { impuritiesOf } from "../report/impurity.ts";
import { PICTURE_NAMES } from "../report/picture-names.ts";
import { rankColumns } from "../review/importance.ts";
import { countNodeRows } from "../review/node-counts.ts";
import { assess } from "./evaluate.ts";
import { excerptOf } from "./excerpt.ts";
import { chosenTree } from "./explain/explain.ts";
import type { OutputFile } from "./files/write.ts";
import { generate, simplifiedCost } from "./generate.ts";
import { checkApplicable, checkOptions } from "./options/check.ts";
import { flagsFor, pickOptions } from "./options/declare.ts";
import { deviceOptions, type ReportContent, type ReportOptions, reportOptions } from "./options/report.ts";
import { summarise } from "./train/summary.ts";

const CHIP_NAMES: Readonly<Record<Chip, string>> = {
  "cortex-m0": "Arm Cortex-M0",
  "cortex-m4": "Arm Cortex-M4",
  atmega328p: "ATmega328P (Arduino Uno)",
};

function contentAt(path: string, { format, picture }: ReportOptions): ReportContent {
  const ending = format ?? extname(path).slice(1).toLowerCase();
  if (ending === "html" || ending === "htm") return "page";
  if (ending === "dot" || ending === "gv") return "dot";
  if (ending !== "svg") {
    const remedy = "End the name with .html, .svg or .dot, or give --format.";
    throw new EspalierError("this ending names no kind of report.", { file: path, remedy });
  }
  const words = basename(path)
    .toLowerCase()
    .split(/[^a-z]+/);
  return picture ?? words.flatMap((word) => PICTURE_NAMES.filter((name) => name === word)).at(-1) ?? "tree";
}

/** What each path is to hold. Fails for any mistake in the paths or options that shows without a model. */
export function planReports(paths: readonly string[], options: ReportOptions): ReportContent[] {
  checkOptions(reportOptions, options);
  const contents = paths.map((path) => contentAt(path, options));
  checkApplicable(reportOptions, options, { reports: contents });
  return contents;
}

async function deviceCosts(model: Model, options: ReportOptions): Promise<DeviceCost[]> {
  const simplified = simplify(model, false);
  const costs: DeviceCost[] = [];
  for (const [chip, device] of Object.entries(CHIP_NAMES) as [Chip, string][]) {
    const cost = await simplifiedCost(["model.h"], { ...pickOptions(deviceOptions, options), chip });
    try {
      costs.push({ device, measure: "flash, at most", bytes: cost(simplified) });
    } catch (error) {
      // The first chip takes every model, so a refusal there is about the options, and a later one about the chip.
      if (!(error instanceof EspalierError) || costs.length === 0) throw error;
      const { column } = error.where;
      costs.push({ device, measure: `cannot run it${column === undefined ? "" : ` (${column})`}: ${error.problem}` });
    }
  }
  const source = await simplifiedCost(["model.es5.js"], { optimize: options.optimize });
  return [...costs, { device: "Any JavaScript engine", measure: "source", bytes: source(simplified) }];
}

async function pageFacts(facts: ReportFacts, options: ReportOptions): Promise<PageFacts> {
  const { model, data } = facts;
  const metric = model.task === "regression" ? "r2" : "accuracy";
  return {
    ...facts,
    title: options.title,
    metric,
    importances: rankColumns(model, data, { metric }),
    flags: Object.entries(model.training?.settings ?? {}).flatMap(([name, value]) => flagsFor(name, value)),
    costs: await deviceCosts(model, options),
    comparisons: summarise(model).comparisons,
    generate: async (of) => (await generate(of, { format: "es5", probabilities: of.labels.length > 0 }))[0].text,
  };
}

/** The drawing libraries are slow to load, so each is imported only when needed. */
async function render(content: ReportContent, facts: ReportFacts, options: ReportOptions): Promise<string> {
  if (content === "dot") return (await import("../report/tree-dot.ts")).treeDot(facts);
  if (content === "page") return (await import("../report/page.ts")).reportPage(await pageFacts(facts, options));
  return (await import("../report/pictures.ts")).pictureFile(content, facts);
}

/** The pages and pictures that `paths` name. Nothing on disk is touched. */
export async function renderReports(
  model: Model,
  table: Table,
  paths: readonly string[],
  options: ReportOptions = {},
): Promise<{ files: OutputFile[]; notices: readonly string[] }> {
  const contents = planReports(paths, options);
  const { data, outcomes, evaluation } = assess(model, table, options);
  const tree = chosenTree(model, options);
  const tallies = countNodeRows(tree, data);
  const namesOf = (some: typeof data.columns): Set<string> => new Set(some.map(({ name }) => name));
  const columns = data.columns.filter((_, feature) => !isSum(model.features[feature]));
  const gaps = namesOf(columns.filter(({ values }) => values.includes(Number.NaN)));
  const strangers = namesOf(columns.filter(({ kind, values }) => kind === "category" && values.includes(UNSEEN)));
  const facts = {
    model,
    data,
    outcomes,
    evaluation,
    tree,
    tallies,
    impurities: options.impurity ? impuritiesOf(model, tree) : undefined,
    outline: shownOutline(model, tree, data, tallies),
    gaps,
    strangers,
    excerpt: isStream(model) ? excerptOf(model, table) : undefined,
  };
  const files: OutputFile[] = [];
  for (const [index, name] of paths.entries())
    files.push({ name, text: await render(contents[index], facts, options) });
  return { files, notices: evaluation.notices };
}

/** The text of the report's page; or with `picture` or `format`, of one picture. */
export async function report(model: Model, table: Table, options: ReportOptions = {}): Promise<string> {
  checkOptions(reportOptions, options);
  const { files } = await renderReports(model, table, [options.picture ? "report.svg" : "report.html"], options);
  return files[0].text;
}
