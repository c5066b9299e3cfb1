import { METRICS } from "../../metrics/metric.ts";
import { gather } from "../../metrics/outcomes.ts";
import type { Ensemble, Tree } from "../../model/model.ts";
import { featuresRead } from "../../model/tree.ts";
import { seededRandom, shuffle } from "../../random.ts";
import { sampleOf } from "../columns/sample.ts";
import { allRows, readingsOf } from "../columns/training-data.ts";
import { sumOf } from "../criteria/criterion.ts";
import { checkNodes, scaleOf, summed, totalBelow, valueScale } from "../ensemble/fixed-point.ts";
import { type Fitted, growingWork, type Plan, type TrainingContext } from "../plan.ts";
import { leavesAt } from "../prune/cost-complexity.ts";
import { UNPRUNED } from "../prune/score-path.ts";
import { lean } from "../tree/compact-nodes.ts";
import { type Finish, unpack } from "../tree/unpack.ts";
import {
  type Candidate,
  chooseSize,
  fixesCount,
  isSized,
  judgeOf,
  ladder,
  sizingNotices,
  validationFolds,
} from "../validation/choose-size.ts";
import type { Fold } from "../validation/folds.ts";
import type { ForestGrowth, ForestTree } from "./bagging.ts";
import { answeredPlaces, ballotOf, Poll } from "./oob-predictions.ts";
import { outOfBagNotices, shuffledLosses } from "./out-of-bag.ts";

const TREES = 100;

/** A fold's forest has no more trees than this: about as many as leave any one row out of a hundred bags. */
const TREES_PER_FOLD = 40;

/** Validation checks no more rows than this, which is plenty to tell sizes apart. */
const MOST_CHECKED = 20_000;
/** Fewer still, for an out-of-bag score that chooses nothing. */
const MOST_REPORTED = 5000;
/** And fewer where the rows times the trees, the columns or the totals kept for each would pass this. */
const MOST_CELLS = 20_000_000;

/** Trees that will be pruned are not first split finer than this share of the rows, which bounds their memory. */
const FINEST_SHARE = 1e-4;

const TREES_PER_JOB = 4;

function forestGrowth(
  { data }: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  features: readonly number[],
): ForestGrowth {
  const { params: growth, seed, ensemble, goal, tuning } = plan;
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
  { data, pool: crew }: TrainingContext,
  forest: ForestGrowth,
  { train: fit, validation: check }: Fold,
  count: number,
  outOfBag: boolean,
  onGrown?: (tree: ForestTree, number: number) => void,
): Promise<ForestTree[]> {
  // A tree of values goes on splitting where one of classes is pure.
  const columns = forest.drawn * (data.classes > 0 ? 1 : 2);
  const work = (growingWork(data, fit, forest.growth) * columns) / Math.max(data.columns.length, 1);
  const readings = readingsOf(data, check, forest.features, true);
  const trees: ForestTree[][] = [];
  let next = 0;
  let nodes = 0;
  // Jobs are asked for only as others end, so that a forest past the limit stops there.
  const growInTurn = async (): Promise<void> => {
    while (next * TREES_PER_JOB < count) {
      const job = next++;
      const [from, to] = [job * TREES_PER_JOB, Math.min(count, (job + 1) * TREES_PER_JOB)];
      const task = { ...forest, data, fit, check, readings, outOfBag, from, to };
      trees[job] = await crew.run("growForestTrees", task, work * (to - from));
      for (const { tree } of trees[job]) nodes += tree.rights.length;
      checkNodes(nodes);
      for (const [at, tree] of trees[job].entries()) onGrown?.(tree, from + at);
    }
  };
  await Promise.all(Array.from({ length: TREES / TREES_PER_JOB }, growInTurn));
  return trees.flat();
}

function ensembleOf(classes: number, { scale, whole, growth }: ForestGrowth, trees: readonly ForestTree[]): Ensemble {
  const { length } = trees;
  if (classes === 0)
    return {
      ...summed(
        trees.map(({ tree }) => tree),
        [scale.centre * length],
        scale,
        length,
      ),
      link: "identity",
    };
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

function finishFor(classes: number, { whole }: ForestGrowth): Finish {
  return lean(classes > 0 && whole > 1);
}

function assemble(
  classes: number,
  forest: ForestGrowth,
  grown: readonly ForestTree[],
  alpha: number,
): Pick<Fitted, "trees" | "ensemble"> {
  const finish = finishFor(classes, forest);
  const trees = grown.map(({ tree, strengths }) => unpack(tree, finish, (index) => strengths[index] > alpha));
  return { trees, ensemble: ensembleOf(classes, forest, grown) };
}

/** Trees, the rows that they checked, and the places among those of each fold's rows. */
interface Exam {
  readonly trees: readonly ForestTree[];
  readonly check: Int32Array;
  readonly parts: readonly Int32Array[];
}

function candidatesOf(
  { data }: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  forest: ForestGrowth,
  grown: readonly ForestTree[],
  exams: readonly Exam[],
): (Candidate & { alpha: number })[][] {
  const sample = sampleOf(data, rows, { ...plan.params, missing: "learn" });
  const { needsProbabilities } = METRICS[plan.tuning.metric];
  const polls = exams.map(
    ({ check }) => new Poll(gather(data.targets, check), data.classes, forest, needsProbabilities),
  );
  const judges = exams.map(({ check, parts }) =>
    parts.map((places) => judgeOf(data, sample, check, places, plan.tuning)),
  );
  // A count past the number of trees that answer a row would score just as the whole forest does, so is not tried.
  const most = plan.ensemble?.trees ?? TREES;
  const [{ trees, check }] = exams;
  const answers = trees.reduce((sum, { places }) => sum + places.length, 0);
  const fewer = ladder(most, 1.3).filter((count) => count < Math.min(answers / check.length, most));
  const counts = [...(fixesCount(plan) ? [] : fewer), most];
  const alphas = [Infinity];
  for (let alpha = 0.25; alpha * Math.min(rows.length, 1 / FINEST_SHARE) > 0.5; alpha /= 2) alphas.push(alpha);
  return [...alphas, UNPRUNED].map((alpha) => {
    const leaves = grown.map(({ strengths }) => leavesAt(strengths, alpha));
    const staged = exams.map((exam, at) =>
      polls[at].answers(
        exam.trees.map((tree) => ballotOf(tree, alpha)),
        counts,
      ),
    );
    return counts.map((count, stage) => ({
      alpha,
      count,
      leaves: sumOf(leaves.slice(0, count)),
      trials: judges.flatMap((own, exam) => own.map((judge) => judge(staged[exam][stage]))),
      build: () => assemble(data.classes, forest, grown.slice(0, count), alpha),
    }));
  });
}

/** As many of `rows` as are worth checking, in no order. */
function thinned(rows: Int32Array, most: number, seed: number): Int32Array {
  return shuffle(rows.slice(), seededRandom(seed)).slice(0, most);
}

/** The forest's own checked rows as an exam, in the parts that `folds` put them in. */
function ownExam(
  { data }: TrainingContext,
  trees: readonly ForestTree[],
  check: Int32Array,
  folds: readonly Fold[],
): Exam {
  const answered = answeredPlaces(trees, check.length);
  const foldOf = new Int32Array(data.rows);
  for (const [number, fold] of folds.entries()) for (const row of fold.validation) foldOf[row] = number;
  const partOf = (_: unknown, fold: number): Int32Array => answered.filter((place) => foldOf[check[place]] === fold);
  return { trees, check, parts: Array.from({ length: folds.length || 1 }, partOf) };
}

export async function learnForest(
  session: TrainingContext,
  rows: Int32Array,
  plan: Plan,
  features: readonly number[],
): Promise<Fitted> {
  const { data, splitting } = session;
  const forest = forestGrowth(session, rows, plan, features);
  const most = plan.ensemble?.trees ?? TREES;
  const folds = forest.prunable ? validationFolds(session, rows, plan) : [];
  const sized = folds.length > 0 || plan.maxBytes < Infinity;
  const unvalidated = sized && folds.length === 0;
  // A row's neighbours in a log, or in its group, are in the bag even when it is not.
  const outOfBag = splitting.kind === "random" && !unvalidated;
  // The forests of folds are only scored and thrown away.
  const reports = outOfBag && rows.length === data.rows;
  // A row is out of about a third of the bags, so judging a small forest takes three times its trees.
  const count = sized && outOfBag ? Math.max(most, Math.min(3 * most, TREES)) : most;
  const enough = Math.min(
    sized ? MOST_CHECKED : MOST_REPORTED,
    MOST_CELLS / Math.max(count, data.columns.length, 10 * data.classes),
  );
  const checked = (sized ? outOfBag || unvalidated : reports) ? Math.ceil(enough) : 0;
  const check = thinned(rows, checked, plan.seed);
  const examine = async (fold: Fold): Promise<Exam> => {
    const own = thinned(fold.validation, Math.ceil(enough / folds.length), plan.seed);
    const trees = await growTrees(session, forest, { ...fold, validation: own }, Math.min(most, TREES_PER_FOLD), false);
    return { trees, check: own, parts: [allRows(own.length)] };
  };
  // Trees that will be kept whole are unpacked while the others grow.
  const whole: Tree[] = [];
  const finish = finishFor(data.classes, forest);
  const keepWhole = ({ tree }: ForestTree, number: number): void => {
    if (!sized) whole[number] = unpack(tree, finish);
  };
  const [grown, apart] = await Promise.all([
    growTrees(session, forest, { train: rows, validation: check }, count, outOfBag, keepWhole),
    Promise.all(outOfBag ? [] : folds.map(examine)),
  ]);
  const exams = (): Exam[] => (apart.length > 0 ? apart : [ownExam(session, grown, check, folds)]);
  const size = sized
    ? chooseSize(session, plan, candidatesOf(session, rows, plan, forest, grown, exams()), !unvalidated)
    : undefined;
  const { alpha, count: kept = most } = size?.chosen ?? {};
  const fitted = size?.chosen.build() ?? { trees: whole, ensemble: ensembleOf(data.classes, forest, grown) };
  const bagged = { forest, grown, check, count: kept, alpha };
  return {
    ...fitted,
    sizes: size?.sizes,
    importances: reports && sized ? shuffledLosses(session, plan, bagged, featuresRead(fitted)) : undefined,
    notices: [...sizingNotices(plan, folds), ...(reports ? outOfBagNotices(session, plan, bagged) : [])],
  };
}
