// The Gini criterion, for any number of classes. For two, `SquaredError` finds the same splits in less time.

import {
  type Criterion,
  countClasses,
  createPairs,
  listLabels,
  MAX_CLASSES,
  type NodeStats,
  type SortedColumn,
  sumCounts,
  type Targets,
  TIE_TOLERANCE,
  type WeightTargetPairs,
} from "./criterion.ts";

/** Bounds a label to the tables below. See "Hot loops" in docs/architecture.md. */
const LABEL_MASK = MAX_CLASSES - 1;

/** During a scan, per class: the weight left of the split, and the weight in the node. */
const leftCounts = new Float64Array(MAX_CLASSES);
const nodeCounts = new Float64Array(MAX_CLASSES);

export function computeGiniStats(counts: number[], rows: number): NodeStats {
  const weight = sumCounts(counts);
  let impurity = 0;
  for (let label = 0; label < counts.length; label++) {
    if (counts[label] > 0) impurity += (counts[label] / weight) * ((weight - counts[label]) / weight);
  }
  return { weight, rows, counts, impurity };
}

/** A scan loads the weights and labels of this many items at a time. */
const CHUNK = 64;
const CHUNK_MASK = CHUNK - 1;
/** Rounds an index in a chunk down to a multiple of four. */
const QUAD_MASK = CHUNK - 4;
const chunkWeights = new Float64Array(CHUNK);
const chunkLabels = new Int32Array(CHUNK);

function loadChunk({ items, pairs }: SortedColumn, from: number, count: number): void {
  for (let at = 0, last = count - 1; at < count; at += 4) {
    const a = items[(from + at) | 0] << 1;
    const b = items[(from + Math.min(at | 1, last)) | 0] << 1;
    const c = items[(from + Math.min(at | 2, last)) | 0] << 1;
    const d = items[(from + Math.min(at | 3, last)) | 0] << 1;
    chunkWeights[at & QUAD_MASK] = pairs[a];
    chunkWeights[(at & QUAD_MASK) | 1] = pairs[b];
    chunkWeights[(at & QUAD_MASK) | 2] = pairs[c];
    chunkWeights[(at & QUAD_MASK) | 3] = pairs[d];
    chunkLabels[at & QUAD_MASK] = pairs[a | 1];
    chunkLabels[(at & QUAD_MASK) | 1] = pairs[b | 1];
    chunkLabels[(at & QUAD_MASK) | 2] = pairs[c | 1];
    chunkLabels[(at & QUAD_MASK) | 3] = pairs[d | 1];
  }
}

/** Moves items to the left side unscored, four at a time, up to `skippableWeight`. Returns the position reached. */
function skipItems({ items, pairs }: SortedColumn, from: number, last: number, skippableWeight: number): number {
  let at = from;
  for (let moved = 0; at + 4 <= last; at += 4) {
    const a = items[at] << 1;
    const b = items[(at + 1) | 0] << 1;
    const c = items[(at + 2) | 0] << 1;
    const d = items[(at + 3) | 0] << 1;
    const weightA = pairs[a];
    const weightB = pairs[b];
    const weightC = pairs[c];
    const weightD = pairs[d];
    const labelB = pairs[b | 1] & LABEL_MASK;
    const labelC = pairs[c | 1] & LABEL_MASK;
    const labelD = pairs[d | 1] & LABEL_MASK;
    moved += weightA + weightB + (weightC + weightD);
    if (moved > skippableWeight) break;
    leftCounts[pairs[a | 1] & LABEL_MASK] += weightA;
    leftCounts[labelB] += weightB;
    leftCounts[labelC] += weightC;
    leftCounts[labelD] += weightD;
  }
  return at;
}

export class Gini implements Criterion {
  readonly pairs: WeightTargetPairs;
  readonly unweighted: boolean;
  readonly binsPerRank: number;
  gain = Number.NaN;
  private readonly data: Targets;
  /** The classes in the current node, and their counts. */
  private readonly presentLabels: Int32Array;
  private readonly counts: Float64Array;
  private presentCount = 0;
  private total = Number.NaN;
  private tie = Number.NaN;
  private chance = Number.NaN;

  constructor(data: Targets) {
    this.data = data;
    this.unweighted = !data.weights;
    this.pairs = createPairs(data);
    this.binsPerRank = data.classes;
    this.presentLabels = new Int32Array(data.classes);
    this.counts = new Float64Array(data.classes);
  }

  computeStats(rows: Int32Array, start: number, end: number): NodeStats {
    return computeGiniStats(countClasses(this.data, rows, start, end), end - start);
  }

  computeSparseStats(rows: Int32Array, start: number, end: number): NodeStats {
    const labels = listLabels(this.data, rows, start, end);
    const counts = countClasses(this.data, rows, start, end, labels);
    const { weight, impurity } = computeGiniStats(
      labels.map((label) => counts[label]),
      end - start,
    );
    return { weight, rows: end - start, counts, impurity, labels };
  }

  statsFromCounts(counts: number[], rows: number): NodeStats {
    return computeGiniStats(counts, rows);
  }

  startNode({ counts = [], labels, weight, rows, impurity }: NodeStats): void {
    this.total = weight;
    this.tie = TIE_TOLERANCE * weight * impurity;
    this.chance = (impurity * weight) / rows;
    this.presentCount = 0;
    for (let at = 0, { length } = labels ?? counts; at < length; at++) {
      const label = labels ? labels[at] : at;
      this.presentLabels[this.presentCount] = label;
      this.counts[this.presentCount] = counts[label];
      if (counts[label] > 0) this.presentCount++;
    }
  }

  // A side's weight times impurity is its weight minus (sum of squared class counts) / weight. Moving one item changes
  // one count, so both sides' sums of squares update in constant time. An item raises the gain by at most twice its
  // weight, so where the gain is far below the best, a run of items is counted and not scored.
  scan(sorted: SortedColumn, first: number, last: number, minGain: number): number {
    const { items, start, end, ranks } = sorted;
    const { presentLabels, counts, presentCount, total, tie } = this;
    let rightSquares = 0;
    for (let at = 0; at < presentCount; at++) {
      leftCounts[presentLabels[at]] = 0;
      nodeCounts[presentLabels[at]] = counts[at];
      rightSquares += counts[at] * counts[at];
    }
    const unsplitScore = rightSquares / total;
    const minSkipWeight = ((8 + presentCount) * total) / (end - start);
    let toBeat = minGain + unsplitScore;
    let best = -1;
    let leftWeight = 0;
    let leftSquares = 0;
    for (let at = start; at < last; ) {
      const skippableWeight =
        (toBeat - (leftWeight > 0 ? leftSquares / leftWeight : 0) - rightSquares / (total - leftWeight)) / 2;
      if (skippableWeight > minSkipWeight) {
        at = skipItems(sorted, at, last, skippableWeight);
        leftWeight = leftSquares = rightSquares = 0;
        for (let position = 0; position < presentCount; position++) {
          const count = leftCounts[presentLabels[position]];
          leftWeight += count;
          leftSquares += count * count;
          rightSquares += (counts[position] - count) * (counts[position] - count);
        }
      }
      const size = Math.min(skippableWeight > minSkipWeight ? 4 : CHUNK, last - at);
      loadChunk(sorted, at, size);
      for (let position = 0; position < size; position++, at++) {
        const weight = chunkWeights[position & CHUNK_MASK];
        const label = chunkLabels[position & CHUNK_MASK] & LABEL_MASK;
        const count = leftCounts[label];
        leftCounts[label] = count + weight;
        leftSquares += weight * (2 * count + weight);
        rightSquares -= weight * (2 * (nodeCounts[label] - count) - weight);
        leftWeight += weight;
        const rightWeight = total - leftWeight;
        const weightProduct = leftWeight * rightWeight;
        const scaledScore = leftSquares * rightWeight + rightSquares * leftWeight;
        if (
          scaledScore > toBeat * weightProduct &&
          ranks[items[at]] !== ranks[items[at + 1]] &&
          at >= first &&
          weightProduct > 0
        ) {
          best = at;
          toBeat = scaledScore / weightProduct + tie;
        }
      }
    }
    this.gain = toBeat - tie - unsplitScore;
    return best;
  }

  gainByChance(): number {
    return this.chance;
  }
}
