// `report`: gathers a model's scores, rules and costs, and renders the page or pictures.

import { shellWord, type Table } from "../data/table.ts";
import type { Chip } from "../emit/target.ts";
import { EspalierError } from "../error.ts";
import { type Model, UNSEEN } from "../model/model.ts";
import { simplify } from "../model/simplify.ts";
import { isStream } from "../model/stream/read.ts";
import { isSum } from "../model/sums.ts";
import type { Send } from "../report/browser.ts";
import { shownOutline } from "../report/ensembles.ts";
import type { DeviceCost, PageFacts, ReportFacts } from "../report/facts.ts";
import { impuritiesOf } from "../report/impurity.ts";
import type { PictureFacts } from "../report/pictures.ts";
import { rankColumns } from "../review/importance.ts";
import { countNodeRows } from "../review/node-counts.ts";
import { countRuleRows, describeRules, rowsLeftToTrees } from "../review/rules.ts";
import { assess } from "./evaluate.ts";
import { excerptOf } from "./excerpt.ts";
import { chosenTree, explain } from "./explain/explain.ts";
import type { FileToWrite } from "./files/write.ts";
import { generate, simplifiedCost } from "./generate.ts";
import { checkApplicable, checkOptions } from "./options/check.ts";
import { flagsFor, pickOptions } from "./options/declare.ts";
import { deviceOptions, type ReportOptions, reportOptions } from "./options/report.ts";
import { type PlannedReport, planReport } from "./report-names.ts";
import { summarise } from "./train/summary.ts";

const CHIP_NAMES: Readonly<Record<Chip, string>> = {
  "cortex-m0": "Arm Cortex-M0",
  "cortex-m4": "Arm Cortex-M4",
  atmega328p: "ATmega328P (Arduino Uno)",
};

/** What each path is to hold. Fails for any mistake in the paths or options that shows without a model. */
export async function planReports(
  paths: readonly string[],
  options: ReportOptions,
  sources: readonly string[] = [],
): Promise<PlannedReport[]> {
  checkOptions(reportOptions, options);
  const plans = paths.map((path) => planReport(path, options, sources));
  const reports = plans.map(({ content }) => content);
  checkApplicable(reportOptions, options, { reports });
  if (reports.includes("shap") && options.row === undefined)
    throw new EspalierError("a shap picture explains one prediction.", { remedy: "Say which, as in --row 1." });
  if (plans.some(needsBrowser)) (await import("../report/browser.ts")).findBrowser();
  return plans;
}

function needsBrowser({ format }: PlannedReport): boolean {
  return format === "pdf" || format === "png";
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

function importanceMetric({ task }: Model): "r2" | "accuracy" {
  return task === "regression" ? "r2" : "accuracy";
}

async function pageFacts(facts: ReportFacts, options: ReportOptions): Promise<PageFacts> {
  const { model, data } = facts;
  const metric = importanceMetric(model);
  return {
    ...facts,
    title: options.title,
    metric,
    importances: rankColumns(model, data, { metric }),
    flags: Object.entries(model.training?.settings ?? {}).flatMap(([name, value]) =>
      name === "rule" ? (value as string[]).flatMap((text) => flagsFor(name, shellWord(text))) : flagsFor(name, value),
    ),
    costs: await deviceCosts(model, options),
    comparisons: summarise(model).comparisons,
    generate: async (of) => (await generate(of, { format: "es5", probabilities: of.labels.length > 0 }))[0].text,
  };
}

function pictureFacts(facts: ReportFacts, table: Table, options: ReportOptions): PictureFacts {
  const { model, data } = facts;
  const { row, label } = options;
  return {
    ...facts,
    importances: () => rankColumns(model, data, { metric: importanceMetric(model) }),
    answer: () => (row === undefined ? undefined : explain(model, table, { row, label })),
    unpruned: async () => {
      const { grown, kept } = await (await import("./unpruned.ts")).growAgain(model, table);
      return { facts: reportFacts(grown, table, options), kept };
    },
  };
}

/** A file's text, or how a browser makes its bytes. */
type Drawn = string | ((send: Send) => Promise<Uint8Array>);

/** The drawing libraries are slow to load, so each is imported only when needed. */
async function draw(
  { content, format }: PlannedReport,
  facts: ReportFacts,
  table: Table,
  options: ReportOptions,
): Promise<Drawn> {
  if (content === "dot") return (await import("../report/tree-dot.ts")).treeDot(facts);
  const { printPage, printPicture } = await import("../report/print.ts");
  if (content === "page") {
    const page = await (await import("../report/page.ts")).reportPage(await pageFacts(facts, options));
    return format === "pdf" ? (send) => printPage(send, page) : page;
  }
  const { drawPicture, svgFile } = await import("../report/pictures.ts");
  const picture = await drawPicture(content, pictureFacts(facts, table, options));
  return format === "pdf" || format === "png" ? (send) => printPicture(send, picture, format) : svgFile(picture);
}

function reportFacts(model: Model, table: Table, options: ReportOptions): ReportFacts {
  const { data, outcomes, evaluation } = assess(model, table, options);
  const tree = chosenTree(model, options);
  const left = rowsLeftToTrees(model, data);
  const tallies = countNodeRows(tree, left);
  const namesOf = (some: typeof data.columns): Set<string> => new Set(some.map(({ name }) => name));
  const columns = data.columns.filter((_, feature) => !isSum(model.features[feature]));
  const gaps = namesOf(columns.filter(({ values }) => values.includes(Number.NaN)));
  const strangers = namesOf(columns.filter(({ kind, values }) => kind === "category" && values.includes(UNSEEN)));
  return {
    model,
    data,
    outcomes,
    evaluation,
    tree,
    tallies,
    impurities: options.impurity ? impuritiesOf(model, tree) : undefined,
    outline: shownOutline(model, tree, left, tallies),
    givenRules: model.rules ? describeRules(model, countRuleRows(model, data)) : [],
    gaps,
    strangers,
    excerpt: isStream(model) ? excerptOf(model, table) : undefined,
  };
}

/** The pages and pictures that `paths` name, of which none is written. `sources` are the paths of the model and the data. */
export async function renderReports(
  model: Model,
  table: Table,
  paths: readonly string[],
  options: ReportOptions = {},
  sources: readonly string[] = [],
): Promise<{ files: FileToWrite[]; notices: readonly string[] }> {
  const plans = await planReports(paths, options, sources);
  const facts = reportFacts(model, table, options);
  const drawn: Drawn[] = [];
  for (const plan of plans) drawn.push(await draw(plan, facts, table, options));
  const files: FileToWrite[] = [];
  for (const [index, text] of drawn.entries())
    if (typeof text === "string") files[index] = { name: paths[index], text };
  if (plans.some(needsBrowser)) {
    await (await import("../report/browser.ts")).withBrowser(async (send) => {
      for (const [index, print] of drawn.entries())
        if (typeof print !== "string") files[index] = { name: paths[index], text: await print(send) };
    });
  }
  const drawsTreeAlone = model.rules && plans.some(({ content }) => content === "tree" || content === "pruning");
  const alone = "The picture shows the tree, and not the rules that are tried before it. The page shows both.";
  return { files, notices: [...facts.evaluation.notices, ...(drawsTreeAlone ? [alone] : [])] };
}

/** The report's page; or with `picture` or `format`, one picture. A PDF or a PNG comes as bytes, and the rest as text. */
export function report(
  model: Model,
  table: Table,
  options: ReportOptions & { format: "pdf" | "png" },
): Promise<Uint8Array>;
export function report(
  model: Model,
  table: Table,
  options?: ReportOptions & { format?: "html" | "svg" | "dot" },
): Promise<string>;
export function report(model: Model, table: Table, options?: ReportOptions): Promise<string | Uint8Array>;
export async function report(model: Model, table: Table, options: ReportOptions = {}): Promise<string | Uint8Array> {
  checkOptions(reportOptions, options);
  const { files } = await renderReports(model, table, [options.picture ? "report.svg" : "report.html"], options);
  return files[0].text;
}
