// A model's answers to the same rows, again and again, each time with one column replaced.
//
// A row can change leaf only from the first split on that column that it meets. So only the rows under such splits go
// down again, from there, and an ensemble's totals are mended for the leaves that changed. That is exact in fixed
// point. A sum of floats comes out in another order than the model's, and so may differ in its last bit.

import {
  addLeaves,
  type BatchPredictions,
  type CompiledTree,
  compileModel,
  fillColumn,
  type RawScores,
  startingTotals,
  writePredictions,
} from "../model/batch.ts";
import { descend, featureAt, type RowBlock } from "../model/flat.ts";
import type { Model } from "../model/model.ts";

/** Where one tree sends the rows as they are. */
interface Routing {
  readonly member: CompiledTree;
  readonly leaves: Int32Array;
  /** The rows by leaf. A subtree is one run of nodes, so its rows are one run of these. */
  readonly sorted: Int32Array;
  /** Per node, and once more at the end: how many rows reach earlier nodes' leaves. */
  readonly before: Int32Array;
  /** Per node, the node after its subtree. */
  readonly ends: Int32Array;
  /** Per feature, the splits on it that have no other above them. */
  readonly firsts: ReadonlyMap<number, readonly number[]>;
}

function routingOf(member: CompiledTree, readings: RowBlock, rows: Int32Array): Routing {
  const { rights } = member;
  const leaves = new Int32Array(rows.length);
  descend(member, readings, rows, leaves);
  const before = new Int32Array(rights.length + 1);
  for (const leaf of leaves) before[leaf]++;
  for (let node = 0; node < rights.length; node++) before[node + 1] += before[node];
  const sorted = new Int32Array(rows.length);
  for (let row = rows.length - 1; row >= 0; row--) sorted[--before[leaves[row]]] = row;

  const ends = new Int32Array(rights.length);
  for (let node = rights.length - 1; node >= 0; node--)
    ends[node] = rights[node] === node ? node + 1 : ends[rights[node]];
  const firsts = new Map<number, number[]>();
  for (let node = 0; node < rights.length; node++) {
    if (rights[node] === node || before[node] === before[ends[node]]) continue;
    const found = firsts.get(featureAt(member, node));
    if (!found) firsts.set(featureAt(member, node), [node]);
    else if (node >= ends[found[found.length - 1]]) found.push(node);
  }
  return { member, leaves, sorted, before, ends, firsts };
}

/** Lists the rows that meet a split on `feature`, each beside the first that it meets, and returns how many. */
function listRows(
  { sorted, before, ends, firsts }: Routing,
  feature: number,
  rows: Int32Array,
  nodes: Int32Array,
): number {
  let count = 0;
  for (const node of firsts.get(feature) ?? []) {
    for (let at = before[node], end = before[ends[node]]; at < end; at++, count++) {
      rows[count] = sorted[at];
      nodes[count] = node;
    }
  }
  return count;
}

/** Takes `rows` from their old leaves to `nodes`, and marks with 1 those that have `moved`. */
function move(
  { member, leaves: were }: Routing,
  rows: Int32Array,
  nodes: Int32Array,
  standing: RawScores,
  moved: Uint8Array,
): void {
  const { starts, addends } = member;
  const { totals, leaves } = standing;
  const outputs = totals.length / leaves.length;
  for (let place = 0; place < rows.length; place++) {
    const row = rows[place];
    const from = were[row];
    const to = nodes[place];
    if (from === to) continue;
    moved[row] = 1;
    leaves[row] = to;
    const first = (row * outputs) | 0;
    for (let at = starts[from]; at < starts[from + 1]; at += 2) totals[first + (addends[at] | 0)] -= addends[at + 1];
    for (let at = starts[to]; at < starts[to + 1]; at += 2) totals[first + (addends[at] | 0)] += addends[at + 1];
  }
}

function listMarked(marks: Uint8Array, into: Int32Array): Int32Array {
  let count = 0;
  for (let row = 0; row < marks.length; row++) if (marks[row]) into[count++] = row;
  return into.subarray(0, count);
}

export interface IncrementalPredictor {
  readonly intact: BatchPredictions;
  /** The answers when `feature` has these values instead. They last until the next call. */
  answer(feature: number, values: Float64Array): BatchPredictions;
}

/** `column` gives the values of a feature that the model reads, for so many `rows`. */
export function incrementalPredictor(
  model: Model,
  column: (feature: number) => Float64Array,
  rows: number,
  withProbabilities: boolean,
): IncrementalPredictor {
  const { ensemble, features, labels } = model;
  const { trees: members, read } = compileModel(model);
  const readings = { cells: new Float64Array(rows * (features.length || 1)), width: features.length || 1 };
  for (const feature of read) fillColumn(readings, feature, column(feature));
  const listed = new Int32Array(rows).map((_, row) => row);
  const nodes = new Int32Array(rows);
  const routings = members.map((member) => routingOf(member, readings, listed));

  const totals = startingTotals(model, rows);
  if (ensemble) for (const { member, leaves } of routings) addLeaves(member, leaves, ensemble, totals);
  const standing = { totals: totals.slice(), leaves: routings[0].leaves.slice() };
  const moved = new Uint8Array(rows);
  const blank = (): BatchPredictions => ({
    values: new Float64Array(rows),
    probabilities: withProbabilities ? new Float64Array(rows * labels.length) : undefined,
  });
  const [intact, answers] = [blank(), blank()];
  writePredictions(model, standing, listed, intact);

  const answer = (feature: number, values: Float64Array): BatchPredictions => {
    standing.totals.set(totals);
    moved.fill(0);
    fillColumn(readings, feature, values);
    for (const routing of routings) {
      const count = listRows(routing, feature, listed, nodes);
      if (count === 0) continue;
      descend(routing.member, readings, listed.subarray(0, count), nodes);
      move(routing, listed.subarray(0, count), nodes, standing, moved);
    }
    fillColumn(readings, feature, column(feature));
    answers.values.set(intact.values);
    answers.probabilities?.set(intact.probabilities ?? []);
    writePredictions(model, standing, listMarked(moved, listed), answers);
    return answers;
  };
  return { intact, answer };
}
