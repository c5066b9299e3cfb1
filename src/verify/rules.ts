// Where to probe a model's rules, and rows that get past them to the trees.

import { predictRow, ruleFor } from "../model/evaluate.ts";
import { featureFunction } from "../model/features.ts";
import type { Model, Row, Test } from "../model/model.ts";
import type { Region } from "../model/region.ts";
import { ruleRegion } from "../model/rules.ts";
import type { Readings } from "./readings.ts";

/** Makes a row in a region, or nothing if the inputs cannot hold one. */
export type RowMaker = (region: Region) => number[] | undefined;

/** The draws that a row may take. */
const DRAWS = 12;

/** The times that a condition is probed, each from another row. One round of a formula's already starts from several. */
function roundsFor({ inputs }: Model, { feature }: Test): number {
  return feature < inputs.length ? 6 : 1;
}

/** The features of a probe, in which a reading may be a code for missing. */
export function probeFeatures(model: Model, readings: readonly Readings[]): (probe: readonly number[]) => Row {
  const compute = featureFunction(model);
  return (probe) =>
    compute(probe.map((reading, at) => (readings[at].missing.includes(reading) ? Number.NaN : reading)));
}

/** Draws again, a few times, until a row is `wanted`. */
function preferring(make: RowMaker, wanted: (row: readonly number[]) => boolean): RowMaker {
  return (region) => {
    let row = make(region);
    for (let draw = 1; row && draw < DRAWS && !wanted(row); draw++) row = make(region) ?? row;
    return row;
  };
}

/** Prefers rows that no rule takes. */
export function pastRules(model: Model, readings: readonly Readings[], make: RowMaker): RowMaker {
  if (!model.rules) return make;
  const featuresOf = probeFeatures(model, readings);
  return preferring(make, (row) => !ruleFor(model, featuresOf(row)));
}

/** Each condition, with the region where the rule's others hold, and rows there whose answer the rule would change. */
export function* ruleProbes(
  model: Model,
  readings: readonly Readings[],
  anyRow: RowMaker,
): Generator<{ test: Test; region: Region; make: RowMaker }> {
  const { rules, features } = model;
  if (!rules) return;
  const featuresOf = probeFeatures(model, readings);
  for (const [at, { conditions, value }] of rules.entries()) {
    const [earlier, later] = [{ rules: rules.slice(0, at) }, { ...model, rules: rules.slice(at + 1) }];
    const make = preferring(anyRow, (probe) => {
      const row = featuresOf(probe);
      return !ruleFor(earlier, row) && predictRow(later, row) !== value;
    });
    for (const [place, { test }] of conditions.entries()) {
      const region = ruleRegion({ conditions: conditions.toSpliced(place, 1) }, features);
      for (let round = 0; region && round < roundsFor(model, test); round++) yield { test, region, make };
    }
  }
}
