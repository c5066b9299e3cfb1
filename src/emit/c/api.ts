// What a header offers its caller. It depends on the model's features and labels, and never on its trees.

import { EspalierError, quote } from "../../error.ts";
import type { Feature, Label, Model } from "../../model/model.ts";
import { nameGiver } from "../passes/identifiers.ts";
import type { Declared, EmitOptions } from "../target.ts";
import { constantName, fieldNames, prefixOf } from "./names.ts";
import { type CType, holds, INT, narrowest, TYPES, unsignedUpTo } from "./types.ts";

export interface Input {
  readonly feature: Feature;
  readonly field: string;
  readonly type: CType;
  /** With array input, the constant that gives its place. */
  readonly place?: string;
  readonly sentinel?: { readonly name: string; readonly value: number };
  /** For a category, a constant for each code: the feature's categories, then unknown, then missing. */
  readonly members?: readonly string[];
}

export interface Api {
  readonly prefix: string;
  readonly array: boolean;
  /** The type that `predict` takes a pointer to. */
  readonly inputType: string;
  readonly inputs: readonly Input[];
  readonly labels: readonly { readonly label: Label; readonly name: string; readonly value: number }[];
  /** `INT` when the labels fit an enum on every chip. */
  readonly labelType: CType;
}

export type ApiOptions = Pick<EmitOptions, "name" | "input" | "declared">;

function elementType(features: readonly Feature[], declared: readonly Declared[]): CType {
  const wide = features.some((feature) => feature.kind === "number" && feature.precision === "f64");
  const types = features.map((_, index) => declared[index]?.type ?? (wide ? "f64" : "f32"));
  const other = types.findIndex((type) => type !== types[0]);
  if (other < 0) return TYPES[types[0] ?? "f32"];
  throw new EspalierError(
    `an array has one type, but this is ${types[other]} and ${quote(features[0].name)} is ${types[0]}.`,
    {
      column: features[other].name,
      remedy: "Give --type one type for all columns, or use --input object.",
    },
  );
}

export function describeApi(model: Pick<Model, "features" | "labels">, options: ApiOptions): Api {
  const prefix = prefixOf(options.name);
  const give = nameGiver(["LABEL_COUNT", "FEATURE_COUNT"].map((name) => constantName(prefix, name)));
  const constant = (group: string, text: string): string => give(constantName(`${prefix}_${group}`, text));
  const labels = model.labels.map((label, index) => ({
    label,
    name: constant("label", String(label)),
    value: typeof label === "number" ? label : index,
  }));

  const element = options.input === "array" ? elementType(model.features, options.declared) : undefined;
  const fields = fieldNames(model.features.map((feature) => feature.name));
  const inputs = model.features.map((feature, index): Input => {
    const field = fields[index];
    const place = element && constant("index", field);
    if (feature.kind === "number") {
      const { type = feature.precision, sentinel: value } = options.declared[index] ?? {};
      const sentinel = value === undefined ? undefined : { name: constant(field, "missing"), value };
      return { feature, field, place, type: element ?? TYPES[type], sentinel };
    }
    const others = [constant(field, "unknown"), constant(field, "missing")];
    const members = [...feature.categories.map((category) => constant(field, category)), ...others];
    const type = element ?? unsignedUpTo(members.length - 1);
    if (holds(type, members.length - 1)) return { feature, field, place, type, members };
    throw new EspalierError(`${type.name} cannot hold ${feature.categories.length} categories, unknown and missing.`, {
      column: feature.name,
      remedy: "Give --type a wider type, or use --input object.",
    });
  });

  const values = labels.map(({ value }) => value);
  const labelType = values.every((value) => holds(INT, value)) ? INT : narrowest([...values, -0x80000000]);
  return { prefix, array: !!element, inputType: element?.name ?? `${prefix}_input`, inputs, labels, labelType };
}

/** An input as an lvalue, where `input` is the pointer that `predict` takes. */
export function access({ field, place }: Input): string {
  return place ? `input[${place}]` : `input->${field}`;
}
