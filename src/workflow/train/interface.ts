// What callers and firmware images depend on: the types that a retrain keeps, and the changes that it cannot avoid.

import { isDeepStrictEqual } from "node:util";
import { TYPES } from "../../emit/program/scalars.ts";
import { quote } from "../../error.ts";
import { isComputed, withInputs } from "../../model/features.ts";
import { operandNames } from "../../model/formula.ts";
import type { Input, IntegerType, Label, Model } from "../../model/model.ts";
import { isSum } from "../../model/sums.ts";
import { MOST_LISTED, nameList } from "../../text.ts";
import { readDeclared } from "../options/input-types.ts";
import type { OutputOptions } from "../options/output.ts";
import { INTERFACE_CHANGES } from "./notices.ts";

type Declarations = Pick<OutputOptions, "type" | "sentinel">;

/** The model with the `declared` types and sentinels as its number inputs' own. Formulas settle their operands' types. */
export function withDeclaredTypes(model: Model, declared: Declarations): Model {
  const { types, sentinels } = readDeclared(declared);
  if (types.size + sentinels.size === 0) return model;
  const { inputs, features } = model.stream ?? model;
  const operands = new Set(features.filter(isComputed).flatMap(({ formula }) => operandNames(formula)));
  const typed = inputs.map((input): Input => {
    if (input.kind !== "number") return input;
    const { type: was, sentinel: before, ...plain } = input;
    const type = operands.has(input.name) ? was : (types.get(input.name) ?? types.get(undefined) ?? was);
    if (!type) return plain;
    if (!TYPES[type].range) return { ...plain, precision: type as "f32" | "f64" };
    const sentinel = sentinels.get(input.name) ?? sentinels.get(undefined) ?? (type === was ? before : undefined);
    return { ...plain, type: type as IntegerType, ...(sentinel !== undefined && { sentinel }) };
  });
  const lists = withInputs(
    typed,
    features.filter((feature) => isComputed(feature) || isSum(feature)),
  );
  return model.stream ? { ...model, stream: { ...model.stream, ...lists } } : { ...model, ...lists };
}

function listChanges(was: readonly Label[], now: readonly Label[], [one, many]: readonly string[], of = ""): string[] {
  const only = (these: readonly Label[], those: readonly Label[], state: string): string[] => {
    const others = new Set(those.map(String));
    const names = these.map(String).filter((name) => !others.has(name));
    if (names.length === 0) return [];
    const [noun, verb] = names.length === 1 ? [one, "is"] : [many, "are"];
    return [`the ${noun} ${nameList(names, quote)}${of} ${verb} ${state}`];
  };
  return [...only(now, was, "new"), ...only(was, now, "gone")];
}

function typeText(input: Input): string {
  if (input.kind === "boolean") return input.nullable ? "a boolean that may be missing" : "a boolean";
  if (input.kind !== "number") return `a ${input.kind}`;
  return (input.type ?? input.precision) + (input.sentinel === undefined ? "" : ` with the sentinel ${input.sentinel}`);
}

function inputChanges(was: Input | undefined, now: Input): string[] {
  if (was?.kind === "category" && now.kind === "category")
    return listChanges(was.categories, now.categories, ["category", "categories"], ` of ${quote(now.name)}`);
  if (!was || typeText(was) === typeText(now)) return [];
  return [`${quote(now.name)} is now ${typeText(now)}, not ${typeText(was)}`];
}

function formulaChanges(...models: Pick<Model, "inputs" | "features">[]): string[] {
  // An image has its operands' missing-value codes compiled into its formulas.
  const [was, now] = models.map(({ inputs, features }) => {
    const codes = new Map(inputs.map(({ name, missingCodes = [] }) => [name, missingCodes]));
    return features
      .filter(isComputed)
      .map(({ name, formula, precision }) => [name, formula, precision, operandNames(formula).map(codes.get, codes)]);
  });
  return isDeepStrictEqual(was, now) ? [] : ["the computed features differ"];
}

/**
 * The notice that `model` cannot stand in for `old`, if so. An old model that records no types may have been given the
 * `declared` ones when its code was generated.
 */
export function interfaceNotices(old: Model, model: Model, declared: Declarations): string[] {
  const recordsTypes = old.training?.settings.type || (old.stream ?? old).inputs.some((input) => "type" in input);
  const typed = recordsTypes ? old : withDeclaredTypes(old, declared);
  const [was, now] = [typed.stream ?? typed, model.stream ?? model];
  const before = new Map(was.inputs.map((input) => [input.name, input]));
  const [oldType, newType] = [old, model].map(({ labels }) => typeof labels[0]);
  const changes = [
    ...listChanges(
      [...before.keys()],
      now.inputs.map(({ name }) => name),
      ["column", "columns"],
    ),
    ...now.inputs.flatMap((input) => inputChanges(before.get(input.name), input)),
    ...formulaChanges(was, now),
    ...listChanges(old.labelSpellings ?? old.labels, model.labelSpellings ?? model.labels, ["label", "labels"]),
    ...(oldType === newType ? [] : [`the labels are now ${newType}s, not ${oldType}s`]),
  ];
  if (changes.length === 0) return [];
  const more = changes.length > MOST_LISTED ? `; and ${changes.length - MOST_LISTED} more` : "";
  return [
    `${INTERFACE_CHANGES} ${changes.slice(0, MOST_LISTED).join("; ")}${more}. Callers must be built again, and a device needs new firmware to take this model.`,
  ];
}
