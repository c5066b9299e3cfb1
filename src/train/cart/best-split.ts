// A node's best split over all its features, or over a random sample of them: by gain, or by C4.5's gain ratio.

import type { Random } from "../../random.ts";
import { type NodeStats, type SortedColumn, TIE_TOLERANCE } from "../criteria/criterion.ts";
import type { NodeRange, PresortedIndex } from "./presort.ts";
import type { SplitRecord, Splitter } from "./splitter.ts";

/** C4.5's rule: the best ratio of gain to split information, among the splits whose gain is at least the mean. */
function chooseByGainRatio(splits: readonly SplitRecord[]): SplitRecord | undefined {
  const mean = splits.reduce((sum, split) => sum + split.score, 0) / splits.length;
  const aboveMean = splits.filter((split) => split.score >= mean - TIE_TOLERANCE * Math.abs(mean));
  const ratio = (split: SplitRecord): number => split.score / split.splitInformation;
  return aboveMean.reduce(
    (best, split) => (ratio(split) > ratio(best) + TIE_TOLERANCE * Math.abs(ratio(best)) ? split : best),
    aboveMean[0],
  );
}

function isConstant({ ranks, items, start, end }: SortedColumn): boolean {
  const last = items[end - 1];
  return last < 0 ? ~last === 0 : ranks[items[start]] === ranks[last];
}

/** One step of a Fisher-Yates shuffle: takes one of `features[at..end)` at random, and leaves the others after `at`. */
function drawFeature(features: Int32Array, at: number, end: number, random: Random): number {
  const picked = at + ((random() * (end - at)) | 0);
  const feature = features[picked];
  features[picked] = features[at];
  return feature;
}

export class BestSplitFinder {
  private readonly splitter: Splitter;
  private readonly presorted: PresortedIndex;
  private readonly maxFeatures: number;
  /** When features are sampled: the current node's features, with the ones already drawn first. */
  private readonly drawOrder: Int32Array;
  /** By feature, the value of `scans` when the feature was last found constant in a node. */
  private readonly constantAt: Int32Array;
  private scans = 1;

  constructor(splitter: Splitter, presorted: PresortedIndex, features: number, maxFeatures: number) {
    this.splitter = splitter;
    this.presorted = presorted;
    this.maxFeatures = maxFeatures;
    this.drawOrder = new Int32Array(features);
    this.constantAt = new Int32Array(features);
  }

  /**
   * The best split of the splitter's current node. Features are sampled with `random`, and drawing goes on past
   * `maxFeatures` until some feature gives a split. Features found constant leave the node's `activeFeatures`.
   */
  find(node: NodeRange & { readonly stats: NodeStats }, random: Random | undefined): SplitRecord | undefined {
    const { splitter, maxFeatures, drawOrder } = this;
    const { activeFeatures } = node;
    const candidates: SplitRecord[] | undefined = splitter.params.gainRatio ? [] : undefined;
    const maxGain = node.stats.weight * node.stats.impurity;
    let best: SplitRecord | undefined;
    let minScore = -Infinity;
    let scanned = 0;
    let constant = false;
    if (random) for (let at = 0; at < activeFeatures.length; at++) drawOrder[at] = activeFeatures[at];
    for (let at = 0; at < activeFeatures.length && minScore < maxGain && !(best && scanned >= maxFeatures); at++) {
      const feature = random ? drawFeature(drawOrder, at, activeFeatures.length, random) : activeFeatures[at];
      const sorted = this.presorted.sortColumn(feature, node);
      if (isConstant(sorted)) {
        this.constantAt[feature] = this.scans;
        constant = true;
        continue;
      }
      scanned++;
      const split = splitter.findSplit(feature, sorted, minScore);
      if (!split) continue;
      best = split;
      if (candidates) candidates.push(split);
      else minScore = splitter.scoreToBeat(split.score);
    }
    if (constant && node.stats.rows > 2) node.activeFeatures = this.dropConstantFeatures(activeFeatures);
    this.scans++;
    return candidates ? chooseByGainRatio(candidates) : best;
  }

  private dropConstantFeatures(activeFeatures: readonly number[]): number[] {
    const varying: number[] = [];
    for (let at = 0; at < activeFeatures.length; at++)
      if (this.constantAt[activeFeatures[at]] !== this.scans) varying.push(activeFeatures[at]);
    return varying;
  }
}
