// `--monotone`: from columns' names to every feature's direction, through a retrain, and to the proof at the end.

import type { Dataset } from "../../data/dataset.ts";
import { EspalierError, quote, suggest } from "../../error.ts";
import { compareLabels } from "../../metrics/classes.ts";
import type { Feature, Label, Model } from "../../model/model.ts";
import { type Constraints, createConstraints, featureSlopes, obeysDirections } from "../../model/monotone.ts";
import { isSum } from "../../model/sums.ts";
import { linearLeaves } from "../../model/tree.ts";
import { nameList } from "../../text.ts";
import { findLabel } from "../evaluate.ts";
import type { CheckedOptions } from "./options.ts";

type Asked = Pick<CheckedOptions, "monotone" | "positive">;

const OPPOSITE = { up: "down", down: "up" } as const;

/** The label whose probability `up` raises. Its default cannot change in a retrain, as the rarer or the order could. */
function risingLabel(labels: readonly Label[], { positive }: Asked): Label {
  return positive === undefined ? labels.toSorted(compareLabels)[1] : findLabel(labels, positive);
}

/** The old model's constraints on the columns that are still features, unless new ones are given. */
export function carryDirections(old: Model, { columns }: Dataset, given: Asked): Asked {
  const was: Asked = old.training?.settings ?? {};
  if (!was.monotone) return {};
  const positive = given.positive ?? was.positive;
  const flips = old.labels.length === 2 && risingLabel(old.labels, { positive }) !== risingLabel(old.labels, was);
  const kept = Object.entries(was.monotone)
    .filter(([name]) => columns.some((column) => column.name === name))
    .map(([name, direction]) => [name, flips ? OPPOSITE[direction] : direction]);
  if (!given.monotone && kept.length === 0) return {};
  return { monotone: given.monotone ?? Object.fromEntries(kept), ...(positive !== undefined && { positive }) };
}

function findNumber(features: readonly Feature[], name: string): number {
  const names = features.map((feature) => feature.name);
  const index = names.indexOf(name);
  if (index < 0)
    throw new EspalierError(`--monotone names ${quote(name)}, which is not a feature.`, {
      remedy: suggest(name, names),
    });
  if (features[index].kind !== "number") {
    throw new EspalierError("--monotone is for numbers, and this holds categories.", {
      column: name,
      remedy: "Write its values as numbers, in their order.",
    });
  }
  return index;
}

/** A formula over a constrained column is constrained too, so that it cannot undo the column's direction. */
export function constraintsOf(
  { features, labels }: Pick<Model, "features" | "labels">,
  asked: Asked,
  old: Model | undefined,
): Constraints | undefined {
  const entries = Object.entries(asked.monotone ?? {});
  if (entries.length === 0) return undefined;
  if (old && (old.features.some(isSum) || linearLeaves(old).length > 0)) {
    throw new EspalierError("--monotone does not apply to an old tree with sums or linear leaves.", {
      remedy: "Train without --from.",
    });
  }
  const towardsFirst = labels.length === 2 && risingLabel(labels, asked) === labels[0];
  const directions = features.map(() => 0);
  const sources: string[] = [];
  for (const [name, word] of entries) {
    const sign = (word === "up") === towardsFirst ? -1 : 1;
    featureSlopes(features, findNumber(features, name)).forEach((slope, index) => {
      if (slope === 0) return;
      const formula = quote(features[index].name);
      if (Number.isNaN(slope)) {
        throw new EspalierError(`--monotone cannot hold for ${quote(name)}: ${formula} may rise or fall with it.`, {
          remedy: `Do without ${formula}, or give it a direction in place of ${quote(name)}.`,
        });
      }
      if (directions[index] === -sign * slope) {
        throw new EspalierError(
          `--monotone for ${quote(sources[index])} and for ${quote(name)} gives ${formula} opposite directions.`,
          { remedy: `Do without ${formula}, or without one of the directions.` },
        );
      }
      directions[index] = sign * slope;
      sources[index] = name;
    });
  }
  return labels.length === 1 ? undefined : createConstraints(features, directions);
}

/** Proves the constraints of a finished model, and says what was proved. */
export function proveDirections(model: Model, constraints: Constraints | undefined, asked: Asked): string[] {
  if (!constraints) return [];
  if (!obeysDirections(model, constraints.directions)) throw new Error("A trained tree breaks a monotone constraint.");
  const { labels, target } = model;
  const subject = labels.length > 0 ? `The probability of ${quote(String(risingLabel(labels, asked)))}` : quote(target);
  const clauses = (["up", "down"] as const).flatMap((word) => {
    const names = Object.entries(asked.monotone ?? {}).flatMap(([name, each]) => (each === word ? name : []));
    return names.length > 0
      ? `never ${word === "up" ? "falls" : "rises"} with a rise in ${nameList(names, quote)}`
      : [];
  });
  return [`${subject} ${clauses.join(", and ")}.`];
}
