import type { Column } from "../../data/dataset.ts";
import { leafIndex } from "../../model/evaluate.ts";
import { type Feature, type Label, type Model, UNSEEN } from "../../model/model.ts";
import { hasValues, type Range } from "../../model/region.ts";
import { leavesOf } from "../../model/tree.ts";
import { type Condition, conditionOf } from "../conditions.ts";
import { answerIn, type Differ } from "./answers.ts";
import { type Box, type Outcome, overlay } from "./overlay.ts";
import { recut } from "./recut.ts";
import { holds, type Span, SpanTable } from "./spans.ts";

/** Inputs that all went from one answer to another. */
export interface ChangedRegion {
  readonly conditions: readonly Condition[];
  readonly from: Label;
  readonly to: Label;
  readonly rows: readonly number[];
}

export interface ChangedRegions {
  readonly count: number;
  /** The first `limit`: those with the most rows, then those that need no missing value, then the simplest. */
  readonly first: readonly ChangedRegion[];
}

const NO_ROWS: readonly number[] = [];

/** A tree's distinct answers, and for each leaf its place among them. */
function answersOf(model: Model): { answers: Label[]; places: number[] } {
  const { nodes } = model.trees[0];
  const values = [...new Set(leavesOf(model.trees[0]).map((leaf) => leaf.value))];
  const places = new Map(values.map((value, place) => [value, place]));
  return {
    answers: values.map((value) => answerIn(model, value)),
    places: nodes.map((node) => (node.kind === "leaf" ? (places.get(node.value) ?? 0) : 0)),
  };
}

/** Whether one cell could be read both as a number in `numbers` and as one of `feature`'s categories in `codes`. */
function agree(numbers: Range, codes: Range, feature: Feature): boolean {
  if (numbers.missing && codes.missing) return true;
  if (!hasValues(numbers) || codes.kind !== "category" || feature.kind !== "category") return false;
  return codes.codes.some(
    (code) => code === UNSEEN || holds({ ...numbers, missing: false }, +feature.categories[code]),
  );
}

/** Leaves out the boxes that ask the impossible of a column which one model reads as numbers and the other as text. */
function possible(table: SpanTable, boxes: Box[], features: readonly Feature[]): Box[] {
  const numbers = new Map(features.flatMap(({ kind, name }, index) => (kind === "number" ? [[name, index]] : [])));
  return features.reduce((left, feature, index) => {
    const twin = numbers.get(feature.name);
    if (feature.kind === "number" || twin === undefined) return left;
    return left.filter(({ spans }) => agree(table.along(spans, twin).range, table.along(spans, index).range, feature));
  }, boxes);
}

function ranked(boxes: readonly Box[], features: number, limit: number): Box[] {
  const ranks = new Map<number, Box[]>();
  for (const box of boxes) {
    const needsGap = box.spans.some(({ range }) => !hasValues(range));
    const rank = (Number(needsGap) - 2 * box.rows.length) * (features + 1) + box.spans.length;
    if (!ranks.get(rank)?.push(box)) ranks.set(rank, [box]);
  }
  return [...ranks]
    .sort(([a], [b]) => a - b)
    .flatMap(([, equals]) => equals.slice(0, limit))
    .slice(0, limit);
}

/**
 * Where two aligned single trees differ: an input changes its answer if and only if exactly one region holds it.
 * `changedRows` of `columns` are shared out among the regions. Undefined when there are too many to keep.
 */
export function changedRegions(
  [before, after]: readonly Model[],
  differ: Differ,
  limit: number,
  columns: readonly Column[],
  changedRows: readonly number[],
): ChangedRegions | undefined {
  const [first, second] = [before.trees[0], after.trees[0]];
  const rowsByLeaves = new Map<number, number[]>();
  for (const row of changedRows) {
    const values = columns.map((column) => column.values[row]);
    const leaves = leafIndex(first, values) * second.nodes.length + leafIndex(second, values);
    if (!rowsByLeaves.get(leaves)?.push(row)) rowsByLeaves.set(leaves, [row]);
  }

  const [was, now] = [before, after].map(answersOf);
  const outcomeOf = (firstLeaf: number, secondLeaf: number): Outcome | undefined => {
    const from = was.places[firstLeaf];
    const to = now.places[secondLeaf];
    if (!differ(was.answers[from], now.answers[to])) return undefined;
    const rows = rowsByLeaves.get(firstLeaf * second.nodes.length + secondLeaf) ?? NO_ROWS;
    return { kind: from * now.answers.length + to, rows };
  };
  const table = new SpanTable(before.features);
  const laid = overlay(table, first, second, outcomeOf);
  if (!laid) return undefined;
  const boxes = recut(table, possible(table, laid, before.features), (row, feature) => columns[feature].values[row]);
  const conditions = new Map<Span, Condition>();
  const conditionFor = (span: Span): Condition => {
    // A box holds no span of a whole range, so each one is a condition.
    const condition = conditions.get(span) ?? (conditionOf(before.features[span.feature], span.range) as Condition);
    conditions.set(span, condition);
    return condition;
  };
  return {
    count: boxes.length,
    first: ranked(boxes, before.features.length, limit).map(({ spans, kind, rows }) => ({
      conditions: spans.map(conditionFor),
      from: was.answers[Math.floor(kind / now.answers.length)],
      to: now.answers[kind % now.answers.length],
      rows,
    })),
  };
}
