// `train`: selects the dataset, plans the run, fits and scores the model, and collects the notices.

import { availableParallelism } from "node:os";
import { withConventions } from "../../data/conventions.ts";
import { findLeaks } from "../../data/leaks.ts";
import type { Table } from "../../data/table.ts";
import { quote } from "../../error.ts";
import { heedsPositive } from "../../metrics/metric.ts";
import { metricTitle } from "../../metrics/wording.ts";
import { withInputs, withoutUnusedSums } from "../../model/features.ts";
import type { Model, Training } from "../../model/model.ts";
import { isStream, withStatistics } from "../../model/stream/read.ts";
import { featuresRead } from "../../model/tree.ts";
import { figureText } from "../../text.ts";
import { prepareData, type TrainingData } from "../../train/columns/training-data.ts";
import { modelOf, type Plan, type Scoring, type TrainingContext, withRules } from "../../train/plan.ts";
import type { Tuned } from "../../train/tuning/tune.ts";
import { weaknesses } from "../../train/tuning/warnings.ts";
import type { Splitting } from "../../train/validation/folds.ts";
import { chooseSplitting } from "../../train/validation/splitting.ts";
import { WorkerPool } from "../../train/workers/pool.ts";
import { readTable } from "../files/table.ts";
import { checkTable, pathList } from "../options/arguments.ts";
import { checkApplicable } from "../options/check.ts";
import { pickOptions } from "../options/declare.ts";
import { budgetedOptions } from "../options/output.ts";
import { fitAndScore } from "./fit-and-score.ts";
import { describePoint, gridPoints } from "./grid.ts";
import { describeInputs, describeLabels, trimmed } from "./inputs.ts";
import { checkLimit, checkScore, lastScoreOf } from "./min-score.ts";
import { constraintsOf, proveDirections } from "./monotone.ts";
import { type CheckedOptions, type TrainOptions, trainOptions } from "./options.ts";
import { planOf, reportedScoring, taskOf, withStateLimit } from "./plan.ts";
import { type Prepared, prepareTraining } from "./prepare.ts";
import { recordData } from "./record.ts";
import { trainingStages, tunes, validates } from "./stages.ts";

export type { Progress } from "../../train/workers/pool.ts";
export type { TrainOptions };

async function costOf({ out, maxBytes, ...options }: TrainOptions): Promise<TrainingContext["cost"]> {
  if (maxBytes === undefined) return undefined;
  const { byteCost, countsBytes } = await import("../generate.ts");
  const paths = pathList(out ?? (options.format ? "model" : []));
  const output = pickOptions(budgetedOptions, options);
  checkApplicable(trainOptions, { maxBytes }, { countsBytes: await countsBytes(paths, output) });
  return byteCost(paths, output);
}

async function createContext(
  { selection, derived, stream, dataset, old, keptInterface, sums }: Prepared,
  data: TrainingData,
  splitting: Splitting,
  given: TrainOptions,
  missingCodes: readonly string[] | undefined,
): Promise<TrainingContext> {
  const types = selection.inputs.map((type) => ({ ...type, ...(missingCodes && { missingCodes }) }));
  return {
    data,
    splitting,
    pool: new WorkerPool(given.threads ?? availableParallelism(), given.onProgress),
    schema: {
      task: taskOf(dataset),
      target: dataset.target.name,
      ...withInputs(describeInputs(types, dataset, derived.operands, data, old, keptInterface !== undefined), [
        ...derived.computed,
        ...sums,
      ]),
      ...describeLabels(dataset),
      ...(stream && { stream }),
    },
    cost: await costOf(given),
    stateBytes: stream && (await import("../../emit/program/stream.ts")).stateBytes,
  };
}

function choiceNotices({ schema }: TrainingContext, { grid, decision }: Tuned, options: CheckedOptions): string[] {
  const notices: string[] = [];
  if (grid) {
    notices.push(
      `Of ${grid.scores.length} grid points, validation chose ${describePoint(gridPoints(options)[grid.best])}.`,
    );
  }
  if (decision) {
    const label = quote(String(schema.labels[decision.label]));
    notices.push(`Validation chose to predict ${label} from a probability of ${figureText(decision.share)} up.`);
  }
  return notices;
}

/** Scripts name a positive label whatever the metric, so an unused `--positive` gets a notice and is not refused. */
function positiveNotices({ positive, monotone }: CheckedOptions, { metric }: Scoring): string[] {
  if (positive === undefined || monotone || heedsPositive(metric)) return [];
  return [`--positive changes nothing here: ${metricTitle(metric)} is the same for either label.`];
}

/** One plan for each grid point. Refuses an option that does not apply to this dataset, or to any of the plans. */
function planGrid({ dataset, options, from, stream }: Prepared): Plan[] {
  const { name, labels } = dataset.target;
  const facts = {
    model: { task: taskOf(dataset), target: name, stream, untrained: true },
    classes: labels.length,
    takesSamples: stream !== undefined,
  };
  const points = gridPoints(options).map((point) => ({ ...options, ...point }));
  for (const point of points) checkApplicable(trainOptions, point, facts);
  const plans = points.map((point) => withStateLimit({ ...planOf(dataset, point, options), from }, stream));
  checkApplicable(trainOptions, options, { stages: trainingStages(options, plans) });
  return plans;
}

/** Training has closed its pool by now, so the path has its own. */
async function pathOf(
  context: TrainingContext,
  plan: Plan,
  scoring: Scoring,
  { threads }: TrainOptions,
): Promise<Pick<Training, "path" | "pathMetric">> {
  const { wholePath } = await import("../../train/prune/whole-path.ts");
  const pool = new WorkerPool(threads ?? availableParallelism());
  const path = await wholePath({ ...context, pool }, plan, scoring).finally(() => pool.close());
  return { path, ...(path.some(({ score }) => score !== undefined) && { pathMetric: scoring.metric }) };
}

/** Trains a model, whose `training` holds the held-out score, the sizes that were tried, and any notices. */
export async function train(source: Table, given: TrainOptions = {}): Promise<Model> {
  checkTable(source);
  const prepared = await prepareTraining(source, given);
  const { options, reading, selection, derived, stream, dataset, offered, grids, old } = prepared;
  const unconstrained = planGrid(prepared);
  const scoring = reportedScoring(dataset, options);
  if (options.minScore !== undefined) checkLimit(options.minScore, scoring.metric);
  const held = typeof given.test === "string" && given.test !== "none" ? await readTable(given.test) : given.test;
  const test = typeof held === "object" ? withConventions(held, dataset.target.name, reading) : held;

  // Textbook mode holds out no rows, and computes nothing but the tree.
  const holdsOut = options.test !== "none" || validates(unconstrained);
  const data = prepareData(offered, grids, derived.ranked);
  const { splitting, notices: dependence } = chooseSplitting(
    data,
    dataset,
    given.split ?? (holdsOut || options.path ? undefined : "random"),
  );
  const plain = await createContext(prepared, data, splitting, given, stream ? undefined : reading?.na);
  const ruled =
    prepared.rules.length > 0
      ? (await import("./ruled-context.ts")).ruledContext(plain, prepared, unconstrained)
      : undefined;
  const context = ruled?.context ?? plain;
  const constraints = constraintsOf(context.schema, options, old);
  const plans = unconstrained.map((plan) => ({ ...plan, params: { ...plan.params, constraints } }));
  // Where `--cv` has nothing to choose, the flag can only be asking for a cross-validated score.
  const crossed = options.cv !== undefined && !tunes(plans);
  const { tuned, score, notices } = await fitAndScore(
    { context, dataset, plans, scoring, crossed, old },
    test,
    options.weight,
  );
  const fitted = withoutUnusedSums(withRules(context, modelOf(context, tuned)));
  const whole = trimmed(fitted, options.categorical, old);
  // A new stream computes only what its trees test. A retrain keeps all that the old one computes.
  const kept = stream && !old ? featuresRead(whole) : [...whole.features.keys()];
  const computing = isStream(whole) ? withStatistics(whole, kept) : whole;
  const keeping = old && (await import("./interface.ts"));
  const model = keeping?.withDeclaredTypes(computing, given) ?? computing;
  if (ruled && constraints) (await import("./monotone-rules.ts")).checkRuleDirections(model, constraints);
  const lastScore = score ? undefined : old && lastScoreOf(old, model);
  const plan = plans[tuned.grid?.best ?? 0];
  const { params } = plan;
  const { decision = params.decision } = tuned;
  const dates = selection.leftOutDates && holdsOut && !old ? await import("./left-out-dates.ts") : undefined;
  const training: Training = {
    ...recordData(prepared, data, { fitted, whole, kept, model, sums: tuned.sums ?? [] }),
    ...(score && { score }),
    ...(lastScore && { lastScore }),
    ...(tuned.sizes && { sizes: tuned.sizes }),
    ...(tuned.importances && { importances: tuned.importances }),
    ...(ruled && { rules: ruled.counts }),
    ...(options.path && (await pathOf(context, plan, scoring, given))),
    notices: [
      ...((prepared.keptInterface && keeping?.interfaceNotices(prepared.keptInterface, model, given)) ?? []),
      ...(source.notices ?? []),
      ...((typeof held === "object" && held.notices) || []),
      ...(dates?.noticesWithDateGain(selection, offered, context, model, plans[0]) ?? selection.notices),
      ...prepared.notices,
      ...(ruled?.notices ?? []),
      ...proveDirections(model, constraints, options),
      ...positiveNotices(options, scoring),
      ...(holdsOut && !stream
        ? findLeaks({ ...offered, columns: offered.columns.slice(0, selection.inputs.length) })
        : []),
      ...dependence,
      ...choiceNotices(context, tuned, options),
      ...tuned.notices,
      ...(context.cost
        ? [
            `The largest output costs at most ${figureText(context.cost(model))} of the ${figureText(plans[0].maxBytes)} bytes allowed.`,
          ]
        : []),
      ...notices,
      ...weaknesses(model, { ...params, decision }, score),
    ],
  };
  if (options.minScore !== undefined) checkScore(training, options.minScore, scoring.metric);
  return { ...model, training };
}
