import { availableParallelism } from "node:os";
import type { Dataset } from "../data/dataset.ts";
import { encodeDataset } from "../data/encode.ts";
import { findLeaks } from "../data/leaks.ts";
import { selectDataset } from "../data/select.ts";
import type { Table } from "../data/table.ts";
import { EspalierError, quote } from "../error.ts";
import { figureText } from "../metrics/wording.ts";
import type { HeldOutScore, Model, Training } from "../model/model.ts";
import { featuresRead } from "../model/tree.ts";
import { allRows, featureOf, prepareData, rangeOf, type TrainingData } from "../train/columns.ts";
import { Crew, type Progress } from "../train/crew.ts";
import { crossFolds, type Fold, holdoutFolds, type Splitting } from "../train/folds.ts";
import { wholePath } from "../train/greedy.ts";
import { scoreOnFolds, scoreOnTable } from "../train/held-out.ts";
import { weaknesses } from "../train/notices.ts";
import { modelOf, type Plan, type Session } from "../train/plan.ts";
import { looksLikeLog, sortedByTarget } from "../train/row-order.ts";
import { type Tuned, tune } from "../train/tune.ts";
import { describePoint, gridPoints, withGridNames } from "./grid.ts";
import { checkOptions, pickOptions } from "./options/declare.ts";
import { type OutputOptions, outputOptions } from "./options/output.ts";
import { type ColumnOptions, columnOptions, readingOptions } from "./options/reading.ts";
import { type TrainingOptions, trainingOptions } from "./options/training.ts";
import { marksOf, planOf, reportedScoring } from "./plan.ts";
import { readTable } from "./table.ts";

export type { Progress };

/** Under this many rows one hold-out is too noisy, so every row is held out in turn. */
const FEW_ROWS = 1000;
const HELD_OUT_SHARE = 0.2;

/** Squares of larger values could overflow. */
const LARGEST_TARGET = 1e100;

export interface TrainOptions extends ColumnOptions, Omit<TrainingOptions, "test" | "from">, OutputOptions {
  /** A share of the rows, `"none"`, or another table or its path. */
  readonly test?: number | string | Table;
  /** A model, or the path of a model file or of a generated module. */
  readonly from?: string | Model;
  readonly threads?: number;
  /** The files that `maxBytes` holds for; or give `format`. Nothing is written. */
  readonly out?: readonly string[];
  readonly onProgress?: (progress: Progress) => void;
}

const DECLARED = { ...columnOptions, ...trainingOptions, ...outputOptions, threads: readingOptions.threads };

/** The options as their declarations know them, where a table or a model stands as a path would. */
function checkedOptions({
  test,
  from,
  out: _out,
  onProgress: _onProgress,
  ...rest
}: TrainOptions): TrainingOptions & ColumnOptions {
  const options = { ...rest, test: typeof test === "object" ? "" : test, from: typeof from === "object" ? "" : from };
  checkOptions(DECLARED, options);
  const stray = Object.keys(pickOptions(outputOptions, rest))[0];
  if (stray && rest.maxBytes === undefined) {
    throw new EspalierError(`the output option ${quote(stray)} matters to training only with --max-bytes.`);
  }
  return withGridNames(options);
}

/** What the model file records: no path, and nothing that leaves the model as it is. */
function settingsOf(options: TrainingOptions & ColumnOptions): Training["settings"] {
  const {
    test,
    from,
    path: _path,
    target: _target,
    ...settings
  } = pickOptions({ ...columnOptions, ...trainingOptions }, options);
  return {
    ...settings,
    ...((typeof test === "number" || test === "none") && { test }),
    ...(from !== undefined && { from: true }),
  };
}

function splittingOf(data: TrainingData, { groups }: Dataset, { split }: TrainingOptions, needed: boolean): Splitting {
  if (groups && split)
    throw new EspalierError("--group and --split both say which rows are held out.", { remedy: "Give only one." });
  if (groups) return { kind: "groups", groups };
  const blocks = split ? split === "blocks" : needed && looksLikeLog(data);
  return blocks ? { kind: "blocks", byClass: sortedByTarget(data) } : { kind: "random" };
}

function testFolds(
  { data, splitting }: Session,
  rows: Int32Array,
  { folds, seed }: Plan,
  { test, from }: TrainingOptions,
): Fold[] {
  if (typeof test === "string" || from !== undefined) return [];
  if (test === undefined && rows.length < FEW_ROWS) return crossFolds(data, rows, splitting, folds, seed);
  return holdoutFolds(data, rows, splitting, test ?? HELD_OUT_SHARE, seed);
}

async function costOf({ out, maxBytes, ...options }: TrainOptions): Promise<Session["cost"]> {
  if (maxBytes === undefined) return undefined;
  const { byteCost } = await import("./generate.ts");
  return byteCost(out ?? (options.format ? ["model"] : []), pickOptions(outputOptions, options));
}

function choiceNotices({ frame, splitting }: Session, { grid, decision }: Tuned, options: TrainingOptions): string[] {
  const notices: string[] = [];
  if (splitting.kind === "blocks" && !options.split) {
    notices.push(
      "Neighbouring rows are alike, as in a log, so rows are held out in blocks. --split random overrides this, and flatters the score.",
    );
  }
  if (grid)
    notices.push(
      `Of ${grid.scores.length} grid points, validation chose ${describePoint(gridPoints(options)[grid.best])}.`,
    );
  if (decision) {
    notices.push(
      `Validation chose to answer ${quote(String(frame.labels[decision.label]))} from a probability of ${figureText(decision.share)} up.`,
    );
  }
  return notices;
}

/** Trains a model on `table`. Its `training` holds the held-out score, the sizes that were tried, and any notices. */
export async function train(table: Table, given: TrainOptions): Promise<Model> {
  const options = checkedOptions(given);
  const { dataset, notices } = selectDataset(table, options);
  const { columns, target } = dataset;
  if (target.labels.length === 0 && target.values.some((value) => Math.abs(value) > LARGEST_TARGET)) {
    throw new EspalierError(`a value is beyond the limit of ${LARGEST_TARGET}.`, {
      column: target.name,
      remedy: "Give it in a larger unit.",
    });
  }
  const plans = gridPoints(options).map((point) => planOf(dataset, { ...options, ...point }, options));
  const scoring = reportedScoring(dataset, options);
  const testTable = typeof given.test === "string" && given.test !== "none" ? await readTable(given.test) : given.test;

  const data = prepareData(dataset, marksOf(dataset, options));
  const features = columns.map((column, index) => featureOf(column, data.columns[index]));
  const validates =
    options.test !== "none" ||
    plans.length > 1 ||
    plans.some(({ prune, goal }) => goal || prune === "cv" || prune === "holdout");
  const session: Session = {
    data,
    splitting: splittingOf(data, dataset, options, validates),
    crew: new Crew(given.threads ?? availableParallelism(), given.onProgress),
    frame: {
      task: data.classes > 0 ? "classification" : "regression",
      target: target.name,
      features,
      labels: target.labels,
    },
    cost: await costOf(given),
  };
  const rows = allRows(data.rows);
  const folds = testFolds(session, rows, plans[0], options);
  const [tuned, foldScore] = await Promise.all([
    tune(session, rows, plans),
    folds.length > 0 ? scoreOnFolds(session, folds, plans, scoring) : undefined,
  ]).finally(() => session.crew.close());

  const model = modelOf(session, tuned);
  let score: HeldOutScore | undefined = foldScore;
  if (typeof testTable === "object") {
    const read = featuresRead({ trees: tuned.greedy ? [...tuned.trees, tuned.greedy] : tuned.trees });
    score = scoreOnTable(
      session,
      tuned,
      rows,
      encodeDataset(testTable, model, read, { weight: options.weight }),
      scoring,
    );
  }
  const training: Training = {
    rows: data.rows,
    settings: settingsOf(options),
    ranges: columns.map((column, index) => rangeOf(column, data.columns[index])),
    ...(score && { score }),
    ...(tuned.sizes && { sizes: tuned.sizes }),
    ...(options.path && { path: wholePath(data, rows, plans[tuned.grid?.best ?? 0].growth) }),
    notices: [
      ...notices,
      ...(validates ? findLeaks(dataset) : []),
      ...choiceNotices(session, tuned, options),
      ...tuned.notices,
      ...weaknesses(model, score),
    ],
  };
  return { ...model, training };
}
