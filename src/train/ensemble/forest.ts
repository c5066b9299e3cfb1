import { METRICS } from "../../metrics/metric.ts";
import { counted, metricTitle, scoreText } from "../../metrics/wording.ts";
import type { Ensemble } from "../../model/model.ts";
import { seededRandom, shuffle } from "../../random.ts";
import { allRows } from "../columns.ts";
import type { Fold } from "../folds.ts";
import { type Fitted, growingWork, type Plan, type Session } from "../plan.ts";
import { sampleOf } from "../sample.ts";
import { UNPRUNED } from "../validate-sizes.ts";
import { checkNodes, scaleOf, summed, totalBelow, valueScale } from "./fixed-point.ts";
import { countBallots, prunedLeaves } from "./forest-answers.ts";
import { type ForestGrowth, type ForestTree, growForestTrees } from "./forest-trees.ts";
import { Unpacker } from "./packed.ts";
import { type Candidate, chooseSize, fixesCount, isSized, judgeOf, ladder, validationFolds } from "./sizing.ts";

const TREES = 100;

/** A fold's forest has no more trees than this: about as many as leave any one row out of a hundred bags. */
const TREES_PER_FOLD = 40;

/** Validation checks no more rows than this, which is plenty to tell sizes apart. */
const MOST_CHECKED = 50_000;

/** Trees that will be pruned are not first split finer than this share of the rows, which bounds their memory. */
const FINEST_SHARE = 1e-4;

const TREES_PER_JOB = 4;

function forestGrowth({ data }: Session, rows: Int32Array, plan: Plan, features: readonly number[]): ForestGrowth {
  const { growth, seed, ensemble, goal, tuning } = plan;
  const { length } = features;
  const usual = data.classes > 0 ? Math.floor(Math.sqrt(length)) : Math.ceil(length / 2);
  // Hundredths fit a byte. Thresholds, and scores of probabilities, may turn on rarer events than those show.
  const fine = goal || growth.decision || METRICS[tuning.metric].needsProbabilities;
  const prunable = isSized(plan);
  return {
    growth: prunable ? { ...growth, minSplit: Math.max(growth.minSplit, FINEST_SHARE * rows.length) } : growth,
    features,
    drawn: Math.max(1, ensemble?.columnSample ? Math.round(ensemble.columnSample * length) : usual),
    rowSample: ensemble?.rowSample ?? 1,
    seed,
    scale: data.classes > 0 ? scaleOf(0) : valueScale(data, rows, 100),
    whole: ensemble?.vote === "hard" ? 1 : fine ? 1000 : 100,
    prunable,
  };
}

async function growTrees(
  { data, crew }: Session,
  forest: ForestGrowth,
  { fit, check }: Fold,
  count: number,
  outOfBag: boolean,
): Promise<ForestTree[]> {
  const work = (growingWork(data, fit, forest.growth) * forest.drawn) / Math.max(data.columns.length, 1);
  const trees: ForestTree[][] = [];
  let next = 0;
  let nodes = 0;
  // Jobs are asked for only as others end, so that a forest past the limit stops there.
  const growInTurn = async (): Promise<void> => {
    while (next * TREES_PER_JOB < count) {
      const job = next++;
      const [from, to] = [job * TREES_PER_JOB, Math.min(count, (job + 1) * TREES_PER_JOB)];
      const task = { ...forest, data, fit, check, outOfBag, from, to };
      trees[job] = await crew.run("ensemble/forest-trees", growForestTrees, task, work * (to - from));
      for (const { rights } of trees[job]) nodes += rights.length;
      checkNodes(nodes);
    }
  };
  await Promise.all(Array.from({ length: TREES / TREES_PER_JOB }, growInTurn));
  return trees.flat();
}

function ensembleOf(classes: number, { scale, whole, growth }: ForestGrowth, trees: readonly ForestTree[]): Ensemble {
  const { length } = trees;
  if (classes === 0) return { ...summed(trees, [scale.centre * length], scale, length), link: "identity" };
  const { decision } = growth;
  return {
    combine: whole > 1 ? "shares" : "vote",
    arithmetic: "fixed",
    base: Array.from({ length: classes }, () => 0),
    multiplier: 1,
    divisor: whole * length,
    link: "identity",
    ...(decision &&
      classes > 1 && { threshold: { label: decision.label, above: totalBelow(decision.share, whole * length) } }),
  };
}

function assemble(
  classes: number,
  forest: ForestGrowth,
  grown: readonly ForestTree[],
  alpha: number,
): Pick<Fitted, "trees" | "ensemble"> {
  const ensemble = ensembleOf(classes, forest, grown);
  const certain = (label: number): number[] => ensemble.base.map((_, other) => (other === label ? forest.whole : 0));
  const unpacker = new Unpacker(ensemble.combine === "shares" ? ensemble.base.map((_, at) => certain(at)) : undefined);
  const trees = grown.map((tree) =>
    unpacker.unpack(tree, alpha === UNPRUNED ? undefined : (index) => tree.strengths[index] > alpha),
  );
  return { trees, ensemble };
}

/** The places in their `check` of the rows that some tree answered. */
function answeredPlaces(trees: readonly ForestTree[]): Int32Array {
  return allRows(trees[0].reached.length).filter((place) => trees.some(({ reached }) => reached[place] >= 0));
}

/** Trees, the rows that they checked, and the places among those of each fold's rows. */
interface Exam {
  readonly trees: readonly ForestTree[];
  readonly check: Int32Array;
  readonly parts: readonly Int32Array[];
}

function candidatesOf(
  { data }: Session,
  rows: Int32Array,
  plan: Plan,
  forest: ForestGrowth,
  grown: readonly ForestTree[],
  exams: readonly Exam[],
): (Candidate & { alpha: number })[][] {
  const sample = sampleOf(data, rows, { ...plan.growth, missing: "learn" });
  const judges = exams.map(({ check, parts }) =>
    parts.map((places) =>
      judgeOf(
        data,
        sample,
        places.map((place) => check[place]),
        plan.tuning,
      ),
    ),
  );
  // A count past the number of trees that answer a row would score just as the whole forest does, so is not tried.
  const [{ trees, check }] = exams;
  const answers = trees.reduce((sum, { reached }) => sum + reached.filter((leaf) => leaf >= 0).length, 0);
  const fewer = ladder(grown.length, 1.3).filter((count) => count < Math.min(answers / check.length, grown.length));
  const counts = [...(fixesCount(plan) ? [] : fewer), grown.length];
  const alphas = [Infinity];
  for (let alpha = 0.25; alpha * Math.min(rows.length, 1 / FINEST_SHARE) > 0.5; alpha /= 2) alphas.push(alpha);
  return [...alphas, UNPRUNED].map((alpha) => {
    const pruned = grown.map((tree) => prunedLeaves(tree, alpha));
    const staged = exams.map((exam) => {
      const own = exam.trees === grown ? pruned : exam.trees.map((tree) => prunedLeaves(tree, alpha));
      const stops = own.map((tree) => tree.stops);
      return countBallots(exam.trees, stops, counts, data.classes, forest);
    });
    return counts.map((count, stage) => ({
      alpha,
      count,
      leaves: pruned.slice(0, count).reduce((sum, { leaves }) => sum + leaves, 0),
      trials: exams.flatMap(({ parts }, exam) =>
        parts.map((places, part) => judges[exam][part](staged[exam][stage].answers(places))),
      ),
      build: () => assemble(data.classes, forest, grown.slice(0, count), alpha),
    }));
  });
}

/** `rows`, or as many of them as are worth checking. */
function thinned(rows: Int32Array, most: number, seed: number): Int32Array {
  return rows.length <= most ? rows : shuffle(rows.slice(), seededRandom(seed)).slice(0, most).sort();
}

export async function learnForest(
  session: Session,
  rows: Int32Array,
  plan: Plan,
  features: readonly number[],
): Promise<Fitted> {
  const { data, splitting } = session;
  const { classes } = data;
  const forest = forestGrowth(session, rows, plan, features);
  const count = plan.ensemble?.trees ?? TREES;
  const folds = forest.prunable ? validationFolds(session, rows, plan) : [];
  // A row's neighbours in a log, or in its group, are in the bag even when it is not.
  const bagged = splitting.kind === "random" && (folds.length > 0 || !forest.prunable);
  const unvalidated = forest.prunable && folds.length === 0;
  const check = bagged || unvalidated ? thinned(rows, MOST_CHECKED, plan.seed) : new Int32Array(0);
  const examine = async (fold: Fold): Promise<Exam> => {
    const own = thinned(fold.check, Math.ceil(MOST_CHECKED / folds.length), plan.seed);
    const trees = await growTrees(session, forest, { ...fold, check: own }, Math.min(count, TREES_PER_FOLD), false);
    return { trees, check: own, parts: [allRows(own.length)] };
  };
  const [grown, exams] = await Promise.all([
    growTrees(session, forest, { fit: rows, check }, count, bagged),
    Promise.all(bagged ? [] : folds.map(examine)),
  ]);
  const answered = answeredPlaces(grown);
  if (exams.length === 0) {
    const foldOf = new Int32Array(data.rows);
    for (const [number, fold] of folds.entries()) for (const row of fold.check) foldOf[row] = number;
    const parts = Array.from({ length: folds.length || 1 }, (_, fold) =>
      answered.filter((place) => foldOf[check[place]] === fold),
    );
    exams.push({ trees: grown, check, parts });
  }

  const sized = folds.length > 0 || plan.maxBytes < Infinity;
  const size =
    sized && chooseSize(session, plan, candidatesOf(session, rows, plan, forest, grown, exams), !unvalidated);
  const { alpha, count: kept } = size ? size.chosen : { alpha: UNPRUNED, count };
  const trees = grown.slice(0, kept);
  const notices: string[] = [];
  const places = kept < count ? answeredPlaces(trees) : answered;
  if (bagged && places.length > 0) {
    const stops = size ? grown.map((tree) => prunedLeaves(tree, alpha).stops) : undefined;
    const [ballots] = countBallots(grown, stops, kept < count ? [kept, count] : [count], classes, forest);
    const checked = answered.map((place) => check[place]);
    const { metric } = plan.tuning;
    const { score } = judgeOf(data, data, checked, { ...plan.tuning, labelWeights: undefined })(
      ballots.answers(answered),
    );
    const caveat = size ? " Those rows chose the forest's size, so this is a tuning score." : "";
    notices.push(
      `Out of bag, its ${metricTitle(metric)} is ${scoreText(metric, score)} on ${counted(checked.length, "row")}.${caveat}`,
    );
  }
  if (unvalidated && plan.prune !== "none") notices.push("There is too little to validate on, so no size was chosen.");
  return { ...assemble(classes, forest, trees, alpha), sizes: size ? size.sizes : undefined, notices };
}
