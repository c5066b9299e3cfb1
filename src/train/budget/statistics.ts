// Feature selection for a stream within flash and RAM: recursive elimination, by importance for each added byte.

import { EspalierError } from "../../error.ts";
import type { Stream, Tree } from "../../model/model.ts";
import { unitsOf } from "../../model/stream/statistics.ts";
import { buildTree, featuresTested } from "../../model/tree.ts";
import { counted } from "../../text.ts";
import { estimateGrowWork, type Plan, type TrainingContext } from "../plan.ts";
import { sumGainsByFeature } from "../tree/packed.ts";
import { countBytes, countRam } from "./bytes.ts";

/** The share of a byte budget that the statistics' code may take. An ensemble gains more from its trees' share. */
const CODE_SHARE = { tree: 0.75, ensemble: 0.5 };

/** A total's code grows with its state, so state prices both. A statistic's own code counts as this many bytes of it. */
const STATISTIC_PRICE = 6;

/** Importance is the gain in a short run of boosting, on about this many rows. */
const PROBE = { rows: 6000, rounds: 10, depth: 3, learningRate: 0.4 };

async function measureGains(
  { data, pool }: TrainingContext,
  train: Int32Array,
  { params, seed }: Plan,
  features: readonly number[],
): Promise<Float64Array> {
  const { rounds, depth: maxDepth, learningRate } = PROBE;
  const probe = { ...params, maxDepth, maxLeaves: Infinity };
  const settings = { rounds, learningRate, l1: 0, l2: 1, rowSample: 1, columnSample: 1, maxNodes: Infinity };
  const task = { data, train, features, params: probe, seed, ...settings };
  const { trees } = await pool.run("boostTrees", task, estimateGrowWork(data, train, probe) * rounds);
  return sumGainsByFeature(trees, data.columns.length);
}

/** The least tree that makes generated code compute all the `features`. */
function treeTesting(stream: Stream, features: readonly number[]): Tree {
  return buildTree([0, features.length], ([from, to]) => {
    if (from === to) return { kind: "leaf", value: from % 2 };
    const middle = (from + to) >> 1;
    const feature = features[middle];
    const threshold = unitsOf(stream, stream.statistics[feature])(0);
    return {
      kind: "split",
      test: { kind: "number", feature, threshold, missing: "left" },
      left: [from, middle],
      right: [middle + 1, to],
    };
  });
}

/** The `features` that gain anything, each the one with most gain for what it adds to those before it. */
function rankByGainPerByte(
  context: TrainingContext,
  stream: Stream,
  features: readonly number[],
  gains: Float64Array,
): number[] {
  const channelOf = (feature: number): string => stream.statistics[feature].channel;
  const ranked: number[] = [];
  const worthOf = (feature: number): number => {
    const paid = ranked.filter((each) => channelOf(each) === channelOf(feature));
    return gains[feature] / (STATISTIC_PRICE + countRam(context, [...paid, feature]) - countRam(context, paid));
  };
  const waiting = new Map(features.filter((feature) => gains[feature] > 0).map((each) => [each, worthOf(each)]));
  while (waiting.size > 0) {
    const [best] = [...waiting].reduce((most, each) => (each[1] > most[1] ? each : most));
    ranked.push(best);
    waiting.delete(best);
    for (const each of waiting.keys()) if (channelOf(each) === channelOf(best)) waiting.set(each, worthOf(each));
  }
  return ranked;
}

function checkRam(context: TrainingContext, offered: readonly number[], maxRam: number): void {
  const least = Math.min(...offered.map((feature) => countRam(context, [feature])));
  if (offered.length === 0 || least <= maxRam) return;
  throw new EspalierError(`no statistic's state fits in ${counted(maxRam, "byte")}: the smallest takes ${least}.`, {
    remedy: `Give --max-ram ${least} or more.`,
  });
}

/**
 * Those of the `offered` statistics, ascending, whose state fits `maxRam` and whose code leaves room for trees: a fixed
 * share of the bytes, or only what `roomFor` takes if that is less.
 */
export async function selectStatistics(
  context: TrainingContext,
  stream: Stream,
  rows: Int32Array,
  plan: Plan,
  offered: readonly number[],
  roomFor?: Tree,
): Promise<number[]> {
  const { maxBytes, maxRam, ensemble } = plan;
  checkRam(context, offered, maxRam);
  const codeBytes = (features: readonly number[]): number =>
    countBytes(context, { trees: [treeTesting(stream, features)] });
  const share = CODE_SHARE[ensemble ? "ensemble" : "tree"];
  const bytesBeside = (tree: Tree): number =>
    maxBytes - Math.max(0, countBytes(context, { trees: [tree] }) - codeBytes(featuresTested({ trees: [tree] })));
  const allowed = Math.max(share * maxBytes + (1 - share) * codeBytes([]), roomFor ? bytesBeside(roomFor) : 0);
  // Without any statistic there is no tree to leave room for, so a single one need only fit RAM.
  const fits = (features: readonly number[]): boolean =>
    countRam(context, features) <= maxRam && (features.length <= 1 || codeBytes(features) <= allowed);
  if (fits(offered)) return [...offered];

  const stride = Math.ceil(rows.length / PROBE.rows);
  const train = rows.filter((_, at) => at % stride === 0);
  let candidates = offered.filter((feature) => fits([feature]));
  // Two statistics that say the same share their gain, so it is measured again after the weakest have gone.
  for (;;) {
    const ranked = rankByGainPerByte(context, stream, candidates, await measureGains(context, train, plan, candidates));
    if (ranked.length === 0) return candidates.slice(0, 1);
    const chosen: number[] = [];
    for (const feature of ranked) if (fits([...chosen, feature])) chosen.push(feature);
    const others = ranked.filter((feature) => !chosen.includes(feature));
    if (others.length <= 2) return chosen.sort((a, b) => a - b);
    candidates = [...chosen, ...others.slice(0, others.length >> 1)].sort((a, b) => a - b);
  }
}
