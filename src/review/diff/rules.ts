// Lists and ranks the regions in which two single trees predict differently.

import { leafIndex } from "../../model/evaluate.ts";
import type { Label } from "../../model/model.ts";
import { hasValues } from "../../model/region.ts";
import type { ColumnCondition } from "../conditions.ts";
import type { AlignedModel } from "./align.ts";
import { type Constraint, isImpossible } from "./bounds.ts";
import { Draws } from "./draws.ts";
import { findReading, type Reading, type SeenRanges } from "./examples.ts";
import { type Extent, ExtentTable } from "./extents.ts";
import type { Box, LeafPair } from "./joins.ts";
import { type Answer, apart, distinctAnswers, type LeafFormulas, leafFormulas, mayDiffer } from "./leaves.ts";
import { overlay } from "./overlay.ts";
import type { Differ } from "./predictions.ts";
import { recut } from "./recut.ts";
import type { ChangedRows } from "./rows.ts";
import { agree, holds, type SharedFeature, spanCondition } from "./spans.ts";

/** What changes in a region with a computed feature, a sum or a linear leaf. Any other region needs no example. */
export interface Example {
  /** The first row of the data that does, counted from 1. */
  readonly row?: number;
  /** Without such a row, a reading that does; or null if none was found, and there may be none. */
  readonly reading?: Reading | null;
}

/** Inputs that all went from one prediction to another. */
export interface ChangedRegion extends LeafFormulas {
  readonly conditions: readonly ColumnCondition[];
  readonly from: Label;
  readonly to: Label;
  readonly rows: readonly number[];
  readonly example?: Example;
}

export interface ChangedRegions {
  readonly count: number;
  /** Whether some region is known to be reached. */
  readonly reached: boolean;
  /**
   * The first `limit` regions, ranked by being reached, then by most rows, then by needing no missing value, then by
   * fewest conditions.
   */
  readonly first: readonly ChangedRegion[];
}

const NO_ROWS: readonly number[] = [];

/** The readings to try for a region, after so many searches have found none. */
function trialsAfter(failures: number): number {
  return failures < 20 ? 15_000 : failures < 200 ? 500 : 25;
}

/** How many regions past the limit may take the place of one that has no example. */
const SPARE = 100;

/** Leaves out the boxes that ask the impossible of a column which one model reads as numbers and the other as text. */
function possible(table: ExtentTable, boxes: Box[], features: readonly SharedFeature[]): Box[] {
  const numbers = new Map(features.flatMap(({ kind, name }, index) => (kind === "number" ? [[name, index]] : [])));
  return features.reduce((left, feature, index) => {
    const twin = numbers.get(feature.name);
    if (feature.kind === "number" || twin === undefined) return left;
    return left.filter(({ extents }) =>
      agree(features[twin], table.along(extents, twin).span, feature, table.along(extents, index).span),
    );
  }, boxes);
}

function ranked(boxes: readonly Box[], features: number, limit: number): Box[] {
  const ranks = new Map<number, Box[]>();
  for (const box of boxes) {
    const needsMissing = box.extents.some(({ span }) => !hasValues(span));
    const rank = (Number(needsMissing) - 2 * box.rows.length) * (features + 1) + box.extents.length;
    if (!ranks.get(rank)?.push(box)) ranks.set(rank, [box]);
  }
  return [...ranks]
    .sort(([a], [b]) => a - b)
    .flatMap(([, equals]) => equals.slice(0, limit))
    .slice(0, limit);
}

/** What a reading must meet for its answer to change in a box. Undefined where that is plainly possible. */
type Demands = (box: Box) => Constraint[] | undefined;

/** Goes through `boxes` until `wanted` of them are known to be reached. Those come first. */
function withExamples(
  boxes: readonly Box[],
  dependent: Demands,
  seen: SeenRanges,
  wanted: number,
): { box: Box; example?: Example }[] {
  const reached: { box: Box; example?: Example }[] = [];
  const draws = new Draws();
  const doubtful: typeof reached = [];
  for (const box of boxes) {
    if (reached.length >= wanted) break;
    const constraints = dependent(box);
    if (!constraints) reached.push({ box });
    else if (box.rows.length > 0)
      reached.push({ box, example: { row: 1 + box.rows.reduce((a, b) => Math.min(a, b)) } });
    else {
      const reading = findReading(constraints, seen, draws, trialsAfter(doubtful.length)) ?? null;
      (reading ? reached : doubtful).push({ box, example: { reading } });
    }
  }
  return reached.concat(doubtful);
}

/**
 * Where two aligned single trees differ: a prediction changes if and only if exactly one region holds the input, but
 * that a linear leaf may agree with the other leaf on part of its region.
 * The changed rows of `data` are shared out among the regions. Undefined when there are too many to keep.
 */
export function changedRegions(
  [before, after]: readonly AlignedModel[],
  differ: Differ,
  limit: number,
  data: ChangedRows | undefined,
  seen: SeenRanges = new Map(),
  tolerance = 0,
): ChangedRegions | undefined {
  const [first, second] = [before.trees[0], after.trees[0]];
  const { features } = before;
  const { columns = [], own = [], changed = [] } = data ?? {};
  const rowsByLeaves = new Map<number, number[]>();
  for (const row of changed) {
    const [old, fresh] = own.map((each) => each.map(({ values }) => values[row]));
    const leaves = leafIndex(first, old) * second.nodes.length + leafIndex(second, fresh);
    if (!rowsByLeaves.get(leaves)?.push(row)) rowsByLeaves.set(leaves, [row]);
  }

  const [was, now] = [before, after].map(distinctAnswers);
  const answersIn = ({ kind }: Box): [Answer, Answer] => [
    was.answers[Math.floor(kind / now.answers.length)],
    now.answers[kind % now.answers.length],
  ];
  const dependent: Demands = (box) => {
    const leaves = apart(...answersIn(box), tolerance);
    if (!leaves && !box.extents.some(({ feature }) => features[feature].expression)) return undefined;
    return box.extents.map(({ feature, span }) => ({ feature: features[feature], span })).concat(leaves ?? []);
  };
  const pairOf = (firstLeaf: number, secondLeaf: number): LeafPair | undefined => {
    const from = was.places[firstLeaf];
    const to = now.places[secondLeaf];
    if (!mayDiffer(was.answers[from], now.answers[to], differ)) return undefined;
    const rows = rowsByLeaves.get(firstLeaf * second.nodes.length + secondLeaf) ?? NO_ROWS;
    return { kind: from * now.answers.length + to, rows };
  };
  const table = new ExtentTable(features);
  const laid = overlay(table, first, second, pairOf);
  if (!laid) return undefined;
  const boxes = recut(table, possible(table, laid, features), (row, { feature, span }) =>
    holds(features[feature], span, columns[feature].values[row]),
  ).filter((box) => {
    const constraints = dependent(box);
    return !constraints || !isImpossible(constraints);
  });
  const listed = withExamples(ranked(boxes, features.length, limit + SPARE), dependent, seen, limit || 1);
  const conditions = new Map<Extent, ColumnCondition>();
  const conditionFor = (extent: Extent): ColumnCondition => {
    const condition = conditions.get(extent) ?? spanCondition(features[extent.feature], extent.span);
    conditions.set(extent, condition);
    return condition;
  };
  return {
    count: boxes.length,
    reached: listed.some(({ example }) => example?.reading !== null) || boxes.some((box) => !dependent(box)),
    first: listed.slice(0, limit).map(({ box, example }) => {
      const [from, to] = answersIn(box);
      return {
        conditions: box.extents.map(conditionFor),
        from: from.label,
        to: to.label,
        ...leafFormulas(from, to),
        rows: box.rows,
        ...(example && { example }),
      };
    }),
  };
}
