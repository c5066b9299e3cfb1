// Counts the parts of the function that computes a header's features, with the library routines that it links.

import { foldFormula, operandNames } from "../../../model/formula.ts";
import type { Computation, TypedInput } from "../../program/program.ts";
import { TYPES } from "../../program/scalars.ts";
import type { NumberType } from "../formula-helpers.ts";
import type { FormulaPart } from "./formula-prices.ts";

type Count = (part: FormulaPart, times?: number) => void;

const GROUPS = { "+": "add", "-": "add", "*": "multiply", "/": "divide", sqrt: "sqrt" } as const;

function countFormula(
  { computed, type }: TypedInput,
  operandOf: (name: string) => TypedInput,
  count: Count,
  once: Count,
): void {
  if (!computed) return;
  const kind = type.name as NumberType;
  const float = type.range ? undefined : computed.precision;
  const convert = (from: TypedInput["type"]): void => {
    if (from === type) return;
    count(`convert to ${kind}`);
    if (!float) return;
    once(`library ${from.range ? (from.bytes > 4 ? "long" : "whole") : "other float"} to ${float}`);
  };
  foldFormula<void>(computed.formula, {
    constant: () => count(`operand ${kind}`),
    feature(name) {
      count(`operand ${kind}`);
      convert(operandOf(name).type);
    },
    time(name, timestamps) {
      count(`operand ${kind}`);
      count(name === "elapsed" ? "elapsed" : "date part");
      convert(name === "elapsed" ? TYPES.i64 : TYPES.i32);
      if (name === "elapsed") return;
      once("library divide whole");
      once(operandOf(timestamps[0]).type === TYPES.u32 ? "library divide unsigned" : "library divide long");
      if (name === "month" || name === "year") once("months");
    },
    operation(operator) {
      const group = Object.hasOwn(GROUPS, operator) ? GROUPS[operator as keyof typeof GROUPS] : "order";
      count(`${group === "order" ? group : "operation"} ${kind}`);
      if (float && group === "sqrt") once(`library order ${float}`);
      if (float) once(`library ${group} ${float}`);
      else if (group === "multiply") once(`library multiply ${kind}`);
    },
  });
  if (float) once(`library ${float}`);
  for (const operand of [...new Set(operandNames(computed.formula))].map(operandOf)) {
    const { missing, type: own } = operand;
    if (missing.length === 0) continue;
    count(own.range ? (own.bytes > 4 ? "missing long" : "missing whole") : "missing float", missing.length);
    count(`operand ${kind}`);
    if (!own.range) once(`library order ${own === TYPES.f32 ? "f32" : "f64"}`);
  }
}

export function countComputation({ features, steps, record }: Computation, count: Count): void {
  const byName = new Map(features.map((feature) => [feature.input.name, feature]));
  const shared = new Set<FormulaPart>(["compute"]);
  for (const step of steps) {
    countFormula(
      features[step],
      (name) => byName.get(name) as TypedInput,
      count,
      (part) => shared.add(part),
    );
  }
  for (const part of shared) count(part);
  count("store", record.length);
  count(
    "stored byte",
    record.reduce((sum, feature) => sum + features[feature].type.bytes, 0),
  );
}
