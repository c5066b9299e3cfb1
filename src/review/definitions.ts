// What a model's computed features stand for, in words.

import { featuresNeeded, isComputed } from "../model/features.ts";
import {
  type Formula,
  foldFormula,
  formulaName,
  formulaText,
  operandNames,
  type TimeFunction,
} from "../model/formula.ts";
import type { Feature, Model } from "../model/model.ts";
import { channelsRead } from "../model/stream/read.ts";
import { featuresRead, featuresTested } from "../model/tree.ts";
import { harmless, nameText } from "../text.ts";

export interface Definition {
  readonly name: string;
  /** As `--derive` takes it. */
  readonly formula: string;
  /** What the formula's text does not show of its units. */
  readonly note?: string;
}

const NOTES: Readonly<Partial<Record<TimeFunction, string>>> = {
  weekday: "Monday is 1",
  elapsed: "the time between timestamps is in seconds",
};

export function definitionOf(name: string, formula: Formula): Definition {
  const notes = foldFormula<readonly string[]>(formula, {
    constant: () => [],
    feature: () => [],
    time: (part) => [NOTES[part] ?? []].flat(),
    operation: (_, operands) => operands.flat(),
  });
  return { name, formula: formulaText(formula), ...(notes.length > 0 && { note: [...new Set(notes)].join("; ") }) };
}

/**
 * A result's `formulas`: the computed features that the `wanted` ones need, each after its operands. A stream's are those
 * of one sample. Absent if none.
 */
export function formulasOf(model: Model, wanted = featuresRead(model)): { formulas?: readonly Definition[] } {
  const { stream } = model;
  const computed = (stream ? featuresNeeded(stream, channelsRead(stream, wanted)) : featuresNeeded(model, wanted))
    .map((feature) => (stream ?? model).features[feature])
    .filter(isComputed);
  return computed.length > 0 ? { formulas: computed.map(({ name, formula }) => definitionOf(name, formula)) } : {};
}

/** The formulas that rules spell out and nothing else reads. A part of a kept date that no tree tests looks the same. */
export function formulasOfRules({ features, rules, trees }: Model): Set<Feature> {
  const operands = new Set(features.filter(isComputed).flatMap(({ formula }) => operandNames(formula)));
  const split = new Set(featuresTested({ trees }));
  return new Set(
    featuresTested({ rules, trees: [] })
      .filter((feature) => !split.has(feature))
      .map((feature) => features[feature])
      .filter(isComputed)
      .filter(({ name, formula }) => !operands.has(name) && name === formulaName(formula)),
  );
}

/** Such as `power = torque * speed`. */
export function definitionText({ name, formula, note }: Definition): string {
  return `${nameText(name)} = ${harmless(formula)}${note ? `  (${note})` : ""}`;
}

/** A timestamp's reading, such as `2024-03-05T14:30:00`. */
export function timestampText(seconds: number): string {
  return new Date(1000 * seconds).toISOString().slice(0, 19);
}
