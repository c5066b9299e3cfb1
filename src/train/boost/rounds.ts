import { METRICS } from "../../metrics/metric.ts";
import { gather } from "../../metrics/outcomes.ts";
import { descend, type RowBlock } from "../../model/flat.ts";
import { type Random, seededRandom, shuffle } from "../../random.ts";
import { type BinnedColumn, binColumns } from "../columns/packed-bins.ts";
import { sampleOf } from "../columns/sample.ts";
import { allRows, partRows, readingsOf, type TrainingData } from "../columns/training-data.ts";
import type { Scoring } from "../plan.ts";
import { answerAt, type PackedTree } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import { judgeOf, type Trial } from "../validation/choose-size.ts";
import { BoostGrower, type TreeRules } from "./builder.ts";
import { goalsOf, Margins, type Start, startOf } from "./objective.ts";

export interface BoostTask {
  readonly data: TrainingData;
  readonly fit: Int32Array;
  readonly features: readonly number[];
  readonly growth: TreeParams;
  readonly rate: number;
  readonly l1: number;
  readonly l2: number;
  readonly rowSample: number;
  readonly columnSample: number;
  readonly seed: number;
  /** Boosting ends with the round that takes it past this many nodes. */
  readonly mostNodes: number;
}

/** Validation gives up once this many counts in a row have brought nothing. */
const PATIENCE = 3;

/** A fall in error of less than this share of all its fall so far is nothing. */
const LEAST_FALL = 0.001;

/** As XGBoost's `min_child_weight`, but lower for a table so small that no split would be left. */
const leastHessian = (rows: number): number => Math.min(1, rows / 200);

function drawGroups(binned: readonly BinnedColumn[], share: number, random: Random): BinnedColumn[][] {
  const places = allRows(binned.length);
  const drawn = share < 1 ? shuffle(places, random).subarray(0, Math.round(share * places.length) || 1) : places;
  const groups: BinnedColumn[][] = [];
  for (const place of drawn.sort()) {
    const last = groups.at(-1);
    if (last?.[0].words === binned[place].words) last.push(binned[place]);
    else groups.push([binned[place]]);
  }
  return groups;
}

/** The places of `share` of the rows, and of the others. Both ascend. */
function drawPlaces(all: Int32Array, share: number, random: Random): [Int32Array, Int32Array] {
  const size = Math.ceil(share * all.length);
  if (size === all.length) return [all, all.subarray(size)];
  let wanted = size;
  return partRows(all, (place) => {
    const takes = random() * (all.length - place) < wanted;
    wanted -= Number(takes);
    return takes;
  });
}

function meanSquare(pairs: Float64Array): number {
  let squares = 0;
  let hessian = 0;
  for (let at = 0; at < pairs.length; at += 2) {
    squares += pairs[at] * pairs[at];
    hessian += pairs[at + 1];
  }
  return squares / hessian;
}

/** Adds a tree's leaves to the `margins` at some `places` of `readings`. */
function addTree(tree: PackedTree, readings: RowBlock, places: Int32Array, margins: Float64Array): void {
  const leaves = new Int32Array(places.length);
  descend(tree, readings, places, leaves);
  for (let at = 0; at < places.length; at++) margins[places[at]] += answerAt(tree, leaves[at]);
}

/** Gives each round's trees, one per output, for as long as they are asked for. */
function* boostRounds(task: BoostTask, start: Start): Generator<PackedTree[]> {
  const { data, fit, growth, rate, l2 } = task;
  const sample = sampleOf(data, fit, growth);
  const { unit } = start.scale;
  const binned = binColumns(sample.columns, task.features, fit);
  const charges =
    growth.chargeSets && binned.some(({ column, lasts }) => column.kind === "category" && lasts.length > 2);
  const goals = goalsOf(sample, fit, start.scale);
  const margins = new Margins(fit.length, data.classes, start);
  const grower = new BoostGrower(sample, fit.length);
  const pairs = new Float64Array(2 * fit.length);
  const all = allRows(fit.length);
  const readings = task.rowSample < 1 ? readingsOf(data, fit, task.features) : undefined;
  // A value's gradients are in units, and a class's are not.
  const size = data.classes > 0 ? 1 : unit;
  const rulesFor = (chanceGain: number): TreeRules => ({
    l1: task.l1 / size,
    l2,
    minLeaf: growth.minLeaf,
    leastHessian: leastHessian(fit.length),
    chanceGain,
    maxDepth: growth.maxDepth,
    maxLeaves: growth.maxLeaves,
    minSplit: growth.minSplit,
    leastGain: Math.max((growth.minGain * fit.length) / size / size, 1e-6),
    step: (rate * size) / unit,
    gainScale: size * size,
  });
  for (let round = 0, nodes = 0; nodes <= task.mostNodes; round++) {
    const random = seededRandom(task.seed, round);
    const [places, others] = drawPlaces(all, task.rowSample, random);
    margins.settle();
    yield margins.outputs.map((own, output) => {
      margins.fillPairs(output, goals, pairs);
      const groups = drawGroups(binned, task.columnSample, random);
      const tree = grower.grow(groups, places, pairs, own, rulesFor(charges ? meanSquare(pairs) : 0));
      if (readings) addTree(tree, readings, others, own);
      nodes += tree.rights.length;
      return tree;
    });
  }
}

function startFor({ data, fit, growth, rate }: BoostTask): Start {
  return startOf(sampleOf(data, fit, { ...growth, missing: "learn" }), fit, rate);
}

export interface Boosted extends Start {
  readonly trees: readonly PackedTree[];
}

/** A job: the trees of so many `rounds`. */
export function boostTrees(task: BoostTask & { readonly rounds: number }): Boosted {
  const start = startFor(task);
  const trees: PackedTree[] = [];
  for (const round of boostRounds(task, start)) {
    for (const tree of round) trees.push(tree);
    if (trees.length === task.rounds * round.length) break;
  }
  return { ...start, trees };
}

export interface RoundsTask extends BoostTask {
  readonly check: Int32Array;
  readonly scoring: Scoring;
  /** Numbers of rounds, ascending. */
  readonly counts: readonly number[];
}

/** A job: a trial on `check` after each count of rounds, until neither its score nor its error gets any better. */
export function validateRounds(task: RoundsTask): Trial[] {
  const { data, check, counts, growth, scoring } = task;
  const start = startFor(task);
  const places = allRows(check.length);
  const judge = judgeOf(data, sampleOf(data, task.fit, { ...growth, missing: "learn" }), check, places, scoring);
  const margins = new Margins(check.length, data.classes, start);
  const readings = readingsOf(data, check, task.features);
  const truths = gather(data.targets, check);
  const { sign, needsProbabilities } = METRICS[scoring.metric];
  const sit = (): Trial => {
    margins.settle();
    return judge(margins.answers(truths, growth.decision, needsProbabilities));
  };
  const first = sit();
  const trials: Trial[] = [];
  let { score, error } = first;
  let rounds = 0;
  let idle = 0;
  for (const round of boostRounds(task, start)) {
    for (const [output, tree] of round.entries()) addTree(tree, readings, places, margins.outputs[output]);
    if (++rounds < counts[trials.length]) continue;
    const trial = sit();
    const scoresBetter = sign * (trial.score - score) > LEAST_FALL * Math.abs(score - first.score);
    const errsLess = error - trial.error > LEAST_FALL * (first.error - error);
    if (scoresBetter) score = trial.score;
    if (errsLess) error = trial.error;
    idle = scoresBetter || errsLess ? 0 : idle + 1;
    if (trials.push(trial) === counts.length || (idle >= PATIENCE && rounds * task.rate >= PATIENCE)) break;
  }
  return trials;
}
