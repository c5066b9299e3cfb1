// The names that a header offers its caller. They depend on the model's inputs and labels, and never on its trees.

import type { Label } from "../../model/model.ts";
import { type Code, code } from "../code.ts";
import { nameGiver } from "../identifiers.ts";
import type { Signature, TypedInput } from "../program/program.ts";
import { holds, narrowest, type Scalar, TYPES } from "../program/scalars.ts";
import { constantName, fieldNames, prefixOf } from "./names.ts";
import { typeName } from "./syntax.ts";

export interface Field extends TypedInput {
  readonly name: Code;
  /** With array input, the constant that gives its place. */
  readonly place?: Code;
  readonly sentinelName?: Code;
  /** For a category, a constant for each code: the input's categories, then unknown, then missing. */
  readonly members?: readonly Code[];
}

export interface Api {
  readonly prefix: Code;
  readonly array: boolean;
  /** The type that `predict` takes a pointer to. */
  readonly inputType: Code;
  readonly fields: readonly Field[];
  readonly labels: readonly { readonly label: Label; readonly name: Code; readonly value: number }[];
  /** `int` when the labels fit an enum on every chip. */
  readonly labelType: Scalar;
}

export function describeApi({ array, inputs }: Signature, modelLabels: readonly Label[], fileName: string): Api {
  const prefix = prefixOf(fileName);
  const give = nameGiver(["LABEL_COUNT", "FEATURE_COUNT"].map((name) => constantName(prefix, name)));
  const constant = (group: string, text: string): Code => give(constantName(`${prefix}_${group}`, text));
  const labels = modelLabels.map((label, index) => ({
    label,
    name: constant("label", String(label)),
    value: typeof label === "string" ? index : Number(label),
  }));

  const names = fieldNames(inputs.map(({ input }) => input.name));
  const fields = inputs.map((typed, index): Field => {
    const { input, sentinel } = typed;
    const name = names[index];
    const place = array ? constant("index", name) : undefined;
    if (input.kind !== "category") {
      return { ...typed, name, place, sentinelName: sentinel === undefined ? undefined : constant(name, "missing") };
    }
    const others = [constant(name, "unknown"), constant(name, "missing")];
    return { ...typed, name, place, members: [...input.categories.map((each) => constant(name, each)), ...others] };
  });

  const values = labels.map(({ value }) => value);
  const wholeType = values.every((value) => holds(TYPES.int, value)) ? TYPES.int : narrowest([...values, -0x80000000]);
  const labelType = typeof modelLabels[0] === "boolean" ? TYPES.bool : wholeType;
  const inputType = array ? code`${typeName(inputs[0]?.type ?? TYPES.f32)}` : code`${prefix}_input`;
  return { prefix, array, inputType, fields, labels, labelType };
}

/** A field as an lvalue, where `input` is the pointer that `predict` takes. */
export function access({ name, place }: Field): Code {
  return place ? code`input[${place}]` : code`input->${name}`;
}

/** The labels' values, when they are not a run that one addition reaches from a label's place. */
export function scatteredLabels({ labels }: Api): number[] | undefined {
  const values = labels.map(({ value }) => value);
  return values.every((value, place) => value === values[0] + place) ? undefined : values;
}

export function usesBool({ fields, labelType }: Api): boolean {
  return labelType === TYPES.bool || fields.some(({ type }) => type === TYPES.bool);
}
