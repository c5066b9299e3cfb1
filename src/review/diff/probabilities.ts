// Finds where two classifiers give the same label with different probabilities.

import { predictColumns } from "../../model/batch.ts";
import type { Label, Leaf } from "../../model/model.ts";
import { leafProbabilities } from "../../model/tree.ts";
import { type ColumnCondition, conditionsText } from "../conditions.ts";
import type { AlignedModel } from "./align.ts";
import { sameEnsemble } from "./ensembles.ts";
import { labelKeys } from "./predictions.ts";
import { type ComparedTable, type EncodedRows, encodeRows } from "./rows.ts";
import { changedRegions, type Example } from "./rules.ts";

export interface ProbabilityChange extends Example {
  readonly rule: string;
  readonly conditions: readonly ColumnCondition[];
  /** One probability for each of `labels`. */
  readonly from: readonly number[];
  readonly to: readonly number[];
  readonly rows?: number;
}

/** The inputs that keep their label, and get other probabilities. */
export interface ProbabilityDifference {
  /** The labels of either model. */
  readonly labels: readonly Label[];
  readonly changedRows?: number;
  /** How many rules there are, listed or not. Absent when only rows were compared. */
  readonly totalChanges?: number;
  readonly changes: readonly ProbabilityChange[];
}

/** A label's place in the list of both models' labels, and then a probability for each in that list. */
type Outcome = readonly number[];

function differ(from: Outcome, to: Outcome): boolean {
  return from[0] === to[0] && from.some((share, place) => share !== to[place]);
}

/** The tree as a classifier with a label for each of its outcomes. The label is the outcome's place in `outcomes`. */
function byOutcome(model: AlignedModel, outcomeOf: (leaf: Leaf) => Outcome, outcomes: Outcome[]): AlignedModel {
  const places = new Map<string, number>();
  const labels: number[] = [];
  const nodes = model.trees[0].nodes.map((node) => {
    if (node.kind === "split") return node;
    const outcome = outcomeOf(node);
    const value = places.get(String(outcome)) ?? labels.push(outcomes.push(outcome) - 1) - 1;
    places.set(String(outcome), value);
    return { kind: node.kind, value };
  });
  return { ...model, labels, trees: [{ nodes, output: 0 }] };
}

export function compareProbabilities(
  models: readonly AlignedModel[],
  table: ComparedTable | undefined,
  limit: number,
): ProbabilityDifference {
  const keyOf = labelKeys(models);
  const byKey = new Map(models.flatMap(({ labels }) => labels.map((label) => [keyOf(label), label])));
  const [keys, labels] = [[...byKey.keys()], [...byKey.values()]];
  const places = models.map((model) => model.labels.map((label) => keys.indexOf(keyOf(label))));
  const outcomeOf = (side: number, label: number, shares: ArrayLike<number>): Outcome => {
    const outcome = [places[side][label], ...keys.map(() => 0)];
    for (const [own, place] of places[side].entries()) outcome[1 + place] = shares[own];
    return outcome;
  };
  const changedIn = ({ own, rows }: EncodedRows): number[] => {
    const predicted = models.map((model, side) => predictColumns(model, own[side], rows, true));
    const at = (side: number, row: number): Outcome => {
      const { values, probabilities = [] } = predicted[side];
      const { length } = places[side];
      return outcomeOf(side, values[row], probabilities.slice(row * length, (row + 1) * length));
    };
    return [...Array(rows).keys()].filter((row) => differ(at(0, row), at(1, row)));
  };
  const encoded = table && encodeRows(models, table);
  const changed = encoded && changedIn(encoded);
  const summary = { labels, ...(changed && { changedRows: changed.length }) };
  if (models.some(({ ensemble, rules }) => ensemble || rules)) {
    return { ...summary, ...(sameEnsemble(models, true) && { totalChanges: 0 }), changes: [] };
  }

  const outcomes: Outcome[] = [];
  const regions = changedRegions(
    models.map((model, side) =>
      byOutcome(model, (leaf) => outcomeOf(side, leaf.value, leafProbabilities(model, leaf)), outcomes),
    ),
    (from, to) => differ(outcomes[from as number], outcomes[to as number]),
    limit,
    encoded && changed && { ...encoded, changed },
  );
  const changes = (regions?.first ?? []).map(({ conditions, from, to, rows, example }) => ({
    rule: conditionsText(conditions),
    from: outcomes[from as number].slice(1),
    to: outcomes[to as number].slice(1),
    ...(changed && { rows: rows.length }),
    conditions,
    ...example,
  }));
  return { ...summary, ...(regions && { totalChanges: regions.count }), changes };
}
