import type { Test } from "../../model/model.ts";
import { BINS } from "../columns/bins.ts";
import { type BinnedColumn, MISSING_BIN } from "../columns/packed-bins.ts";
import { type Sample, withFill } from "../columns/sample.ts";
import { thresholdOf } from "../columns/training-data.ts";
import { TIE } from "../criteria/criterion.ts";
import { EMPTY, Heaps } from "../tree/heap.ts";
import { type PackedTree, Packer } from "../tree/packed.ts";
import type { TreeParams } from "../tree/params.ts";
import {
  COUNTED,
  count,
  HISTOGRAM,
  loadRemainder,
  type Penalties,
  REMAINDER,
  Search,
  SMALL,
  save,
  searchColumn,
  shrunk,
  strength,
  subtract,
} from "./histograms.ts";

/** How one boosted tree is grown. */
export interface TreeRules extends Penalties, Pick<TreeParams, "maxDepth" | "maxLeaves" | "minSplit"> {
  readonly leastGain: number;
  /** From a Newton step to a leaf's whole number: the learning rate over the unit. */
  readonly step: number;
  /** From a gain to the one that is recorded. */
  readonly gainScale: number;
}

/** A node of the tree being grown. */
class Shoot extends Search {
  depth = 0;
  /** While its children may need them: one histogram per group of columns. */
  histograms: Float64Array[] | undefined;
  fork: { readonly test: Test; readonly left: Shoot; readonly right: Shoot } | undefined;
  /** Its hessian in thousandths, such that children add up to their parent. */
  cover = 0;
}

/** By bin, 1 if the cut in hand sends it right. */
const sides = new Uint8Array(BINS);

/** Moves a node's places into `to`, the left child's from the start and the right's from the end. Gives where they meet. */
function divide({ places, start, end }: Search, { words, lane }: BinnedColumn, to: Int32Array): number {
  const shift = 8 * lane;
  let left = start;
  let right = end - 1;
  // Each place is written to both ends and counted at one, so there is no branch to mispredict.
  let at = start;
  for (; (end - at) & 3; at++) {
    const side = sides[(words[places[at]] >> shift) & 255];
    to[left] = to[right] = places[at];
    left += 1 - side;
    right -= side;
  }
  for (; at < end; at += 4) {
    const a = places[at];
    const b = places[at + 1];
    const c = places[at + 2];
    const d = places[at + 3];
    const afterA = sides[(words[a] >> shift) & 255];
    const afterB = afterA + sides[(words[b] >> shift) & 255];
    const afterC = afterB + sides[(words[c] >> shift) & 255];
    const afterD = afterC + sides[(words[d] >> shift) & 255];
    to[left] = to[right] = a;
    to[(left + 1 - afterA) | 0] = to[(right - afterA) | 0] = b;
    to[(left + 2 - afterB) | 0] = to[(right - afterB) | 0] = c;
    to[(left + 3 - afterC) | 0] = to[(right - afterC) | 0] = d;
    left = (left + 4 - afterD) | 0;
    right = (right - afterD) | 0;
  }
  return left;
}

function numberTest({ low, high, missing }: Search, binned: BinnedColumn, mostLeft: boolean): Test {
  const { feature, column, firsts, lasts } = binned;
  const threshold = thresholdOf(column, lasts[low], high < firsts.length ? firsts[high] : column.levels.length);
  return { kind: "number", feature, threshold, missing: missing ?? (mostLeft ? "left" : "right") };
}

function categoryTest({ feature, column, firsts }: BinnedColumn, left: Int32Array): Test {
  const categories: number[] = [];
  for (const bin of left) if (bin !== MISSING_BIN) categories.push(column.levels[firsts[bin]]);
  categories.sort((a, b) => a - b);
  const missing = categories.length < left.length ? "left" : "right";
  return { kind: "category", feature, categories, missing, unseen: "right" };
}

function addTo(margins: Float64Array, { places, start, end }: Search, value: number): void {
  let at = start;
  for (; (end - at) & 3; at++) margins[places[at]] += value;
  for (; at < end; at += 4) {
    const a = places[at];
    const b = places[at + 1];
    const c = places[at + 2];
    const d = places[at + 3];
    margins[a] += value;
    margins[b] += value;
    margins[c] += value;
    margins[d] += value;
  }
}

/** The sum of the gradients at `places`, or with a `part` of 1 of the hessians. */
function sumAt(places: Int32Array, pairs: Float64Array, part: number): number {
  let sum = 0;
  let at = 0;
  for (; (places.length - at) & 3; at++) sum += pairs[(places[at] << 1) | part];
  for (; at < places.length; at += 4) {
    const first = pairs[(places[at] << 1) | part] + pairs[(places[at + 1] << 1) | part];
    sum += first + (pairs[(places[at + 2] << 1) | part] + pairs[(places[at + 3] << 1) | part]);
  }
  return sum;
}

/** Grows one tree after another on the same rows, in buffers that it keeps. */
export class BoostGrower {
  private readonly filling: Pick<Sample, "fills">;
  /** A node's places are in one of these, and its children's in the other. */
  private readonly buffers: readonly [Int32Array, Int32Array];
  private readonly spare: Float64Array[] = [];
  private readonly packer: Packer = new Packer(128);

  constructor(sample: Sample, rows: number) {
    this.filling = { fills: sample.fills };
    this.buffers = [new Int32Array(rows), new Int32Array(rows)];
  }

  private keep(node: Shoot, histogram: number): void {
    const kept = this.spare.pop() ?? new Float64Array(HISTOGRAM);
    save(histogram, kept);
    node.histograms?.push(kept);
  }

  private release(node: Shoot): void {
    for (const histogram of node.histograms ?? []) this.spare.push(histogram);
    node.histograms = undefined;
  }

  /** Readies a node to be searched, if it may split. */
  private open(node: Shoot, rules: TreeRules): boolean {
    const rows = node.end - node.start;
    if (node.depth >= rules.maxDepth || rows < Math.max(rules.minSplit, 2 * rules.minLeaf)) return false;
    if (node.hessian < 2 * rules.leastHessian) return false;
    node.score = strength(node.gradient, node.hessian, rules) * (1 + TIE) + rules.leastGain;
    // Two small children are counted in less time than histograms take to keep and subtract.
    if (node.depth + 1 < rules.maxDepth && rows >= 2 * SMALL) node.histograms = [];
    return true;
  }

  /** Finds the best cuts of `counted`, from its rows, and of its `sibling`, from what their `parent` has left. */
  private search(
    groups: readonly (readonly BinnedColumn[])[],
    pairs: Float64Array,
    rules: TreeRules,
    counted: Shoot,
    sibling?: Shoot,
    parent?: readonly Float64Array[],
  ): void {
    if (sibling && !parent) this.search(groups, pairs, rules, sibling);
    const first = this.open(counted, rules);
    const second = sibling && parent && this.open(sibling, rules);
    for (let place = 0; place < groups.length && (first || second); place++) {
      const group = groups[place];
      count(group, pairs, counted);
      if (first) for (const binned of group) searchColumn(counted, binned, COUNTED, rules);
      if (counted.histograms) this.keep(counted, COUNTED);
      if (!second) continue;
      loadRemainder(parent[place]);
      for (const binned of group) {
        subtract(binned, counted);
        searchColumn(sibling, binned, REMAINDER, rules);
      }
      if (sibling.histograms) this.keep(sibling, REMAINDER);
    }
  }

  private split(node: Shoot, binned: BinnedColumn): NonNullable<Shoot["fork"]> {
    const { start, end, low, bins, gradient, hessian } = node;
    let { leftGradient, leftHessian } = node;
    let listed = bins?.subarray(0, low + 1);
    if (bins && listed) {
      // The listed side is the lighter, so that what the node never saw follows most of it; and never the pooled bin's.
      if (bins.includes(binned.pooled) ? listed.includes(binned.pooled) : 2 * leftHessian > hessian) {
        listed = bins.subarray(low + 1);
        leftGradient = gradient - leftGradient;
        leftHessian = hessian - leftHessian;
      }
      sides.fill(1);
      for (const bin of listed) sides[bin] = 0;
    } else {
      sides.fill(0).fill(1, low + 1);
      sides[MISSING_BIN] = Number(node.missing !== "left");
    }
    const to = this.buffers[node.depth & 1];
    const middle = divide(node, binned, to);
    const left = new Shoot(to, start, middle, leftGradient, leftHessian);
    const right = new Shoot(to, middle, end, gradient - leftGradient, hessian - leftHessian);
    left.depth = right.depth = node.depth + 1;
    const test = listed ? categoryTest(binned, listed) : numberTest(node, binned, middle - start > end - middle);
    return { test: withFill(this.filling, test), left, right };
  }

  /** Grows a tree on the rows at `places`, and adds its leaves to their `margins`. Each of `groups` shares its words. */
  grow(
    groups: readonly (readonly BinnedColumn[])[],
    places: Int32Array,
    pairs: Float64Array,
    margins: Float64Array,
    rules: TreeRules,
  ): PackedTree {
    const root = new Shoot(places, 0, places.length, sumAt(places, pairs, 0), sumAt(places, pairs, 1));
    const nodes = [root];
    const waiting: Shoot[] = [];
    const heaps = new Heaps();
    let queue = EMPTY;
    this.search(groups, pairs, rules, root);
    for (let offered = 0; (nodes.length + 1) / 2 < rules.maxLeaves; ) {
      for (; offered < nodes.length; offered++) {
        const node = nodes[offered];
        // Order matters only under a limit on leaves. Deepest first keeps the fewest histograms.
        if (node.binned) queue = heaps.join(queue, heaps.add(rules.maxLeaves < Infinity ? node.gain : node.depth));
        if (node.binned) waiting.push(node);
        else this.release(node);
      }
      if (queue === EMPTY) break;
      const node = waiting[queue];
      queue = heaps.rest(queue);
      node.fork = this.split(node, node.binned as BinnedColumn);
      const { left, right } = node.fork;
      nodes.push(left, right);
      if (left.end - left.start < right.end - right.start)
        this.search(groups, pairs, rules, left, right, node.histograms);
      else this.search(groups, pairs, rules, right, left, node.histograms);
      this.release(node);
    }
    for (const node of nodes.reverse()) {
      this.release(node);
      node.cover = node.fork ? node.fork.left.cover + node.fork.right.cover : Math.ceil(1000 * node.hessian - 0.5) || 1;
    }
    return this.pack(root, margins, rules);
  }

  private pack(root: Shoot, margins: Float64Array, rules: TreeRules): PackedTree {
    const { packer } = this;
    const waiting = [{ node: root, parent: -1 }];
    for (let next = waiting.pop(); next; next = waiting.pop()) {
      const { node, parent } = next;
      const { fork, gradient, hessian } = node;
      const value = fork ? 0 : Math.round((-rules.step * shrunk(gradient, rules.l1)) / (hessian + rules.l2)) + 0;
      const statistics = { weight: node.cover / 1000, rows: node.end - node.start, mean: value };
      const index = packer.add(statistics, parent, fork?.test, fork && node.gain * rules.gainScale);
      if (fork) waiting.push({ node: fork.right, parent: index }, { node: fork.left, parent: -1 });
      if (value !== 0) addTo(margins, node, value);
    }
    return packer.finish();
  }
}
