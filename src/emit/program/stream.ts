// Lowering a stream. The trees become a model over 16-bit features, and a plan says what must be kept up to compute those.

import { withInputs } from "../../model/features.ts";
import type { Channel, Model, Stream, Test } from "../../model/model.ts";
import { channelFeatures, type StreamModel } from "../../model/stream/read.ts";
import {
  isSlow,
  type Operand,
  operandsOf,
  SHORT,
  type Total,
  totalOf,
  unitsOf,
} from "../../model/stream/statistics.ts";
import { mapTests } from "../../model/tree.ts";
import { type Code, code } from "../code.ts";
import { distinctIdentifiers } from "../identifiers.ts";
import { withRecord } from "./formulas.ts";
import type { Computation, Signature } from "./program.ts";
import { type Scalar, TYPES, unsignedUpTo } from "./scalars.ts";
import { type SignatureOptions, typedSignature } from "./signature.ts";

export interface ChannelPlan {
  readonly channel: Channel;
  /** What the names of its variables end with. */
  readonly id: Code;
  readonly operands: readonly Operand[];
  readonly totals: readonly Total[];
}

export interface StateVariable {
  readonly name: Code;
  readonly type: Scalar;
}

export function planChannels({ channels, statistics }: Pick<Stream, "channels" | "statistics">): ChannelPlan[] {
  const ids = distinctIdentifiers(
    channels.map(({ name }) => name),
    "column",
  );
  return channels.map((channel, at) => {
    const own = statistics.filter((statistic) => statistic.channel === channel.name);
    const operands = [...new Set(own.flatMap(({ kind }) => operandsOf(kind)))].sort();
    return { channel, id: ids[at], operands, totals: [...new Set(operands.map(totalOf))].sort() };
  });
}

/** The widths are proved: a sample has 16 bits, a step 16 unsigned, and a window at most 2^14 samples. */
export function totalType(total: Total, hop: number): Scalar {
  if (total === "min" || total === "max") return TYPES.i16;
  if (total === "maxStep") return TYPES.u16;
  return total === "rises" || total === "turns" ? unsignedUpTo(hop) : TYPES.i32;
}

/** A total of the hop that is `age` hops before the one in progress. */
export function totalName(total: Total, age: number, id: Code): Code {
  return code`${total}_${age}_${id}`;
}

/** All that a stream keeps from one sample to the next, widest first, so that a struct of them has no holes. */
export function stateVariables(stream: Pick<Stream, "length" | "hop" | "channels" | "statistics">): StateVariable[] {
  const { length, hop } = stream;
  const variables = planChannels(stream).flatMap(({ id, operands, totals }): StateVariable[] => [
    { name: code`last_${id}`, type: TYPES.i16 },
    ...operands.filter(isSlow).map((operand) => ({ name: code`${operand}_${id}`, type: TYPES.i32 })),
    ...totals.flatMap((total) => [
      ...Array.from({ length: length / hop }, (_, age) => ({
        name: totalName(total, age, id),
        type: totalType(total, hop),
      })),
      ...(total === "turns" ? [{ name: code`direction_${id}`, type: TYPES.i8 }] : []),
      ...(total === "steps4" || total === "steps16"
        ? (["run", "lastRun"] as const).map((part) => ({ name: code`${total}${part}_${id}`, type: TYPES.i32 }))
        : []),
    ]),
  ]);
  const counters = [
    { name: code`count`, type: unsignedUpTo(hop) },
    { name: code`hops`, type: TYPES.u8 },
  ];
  return [...variables, ...counters].sort((a, b) => b.type.bytes - a.type.bytes);
}

/** The size of the state's struct on a 32-bit chip. An 8-bit one pads less. */
export function stateBytes(stream: Parameters<typeof stateVariables>[0]): number {
  const variables = stateVariables(stream);
  const { bytes: widest } = variables[0].type;
  return widest * Math.ceil(variables.reduce((sum, { type }) => sum + type.bytes, 0) / widest);
}

/** The model over each statistic's whole number, in place of its value in the table's units. It has no stream. */
export function wholeModel({ stream, training: _training, ...model }: StreamModel): Model {
  const units = stream.statistics.map((statistic) => unitsOf(stream, statistic));
  const inWholes = (test: Test): Test => {
    if (test.kind !== "number" || test.threshold === Infinity) return test;
    let [low, high] = [SHORT[0] - 1, SHORT[1] + 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (units[test.feature](middle) <= test.threshold) low = middle;
      else high = middle;
    }
    return { ...test, threshold: low === SHORT[1] ? Infinity : low, missing: "left" };
  };
  const inputs = model.inputs.map(({ name }) => ({ kind: "number", name, precision: "f32", type: "i16" }) as const);
  return { ...model, ...withInputs(inputs), ...mapTests(model, inWholes) };
}

/** How the trees of `wholeModel` take a window. */
export function windowOptions({ inputs }: Model): SignatureOptions {
  return { input: "object", declared: inputs.map(() => ({ type: "i16" })) };
}

/** A stream in a typed language: what the caller passes, and how the channels that are formulas are computed from it. */
export interface TypedStream {
  readonly stream: Stream;
  readonly sample: Signature;
  readonly computation?: Computation;
}

export function typeStream(model: StreamModel, options: SignatureOptions): TypedStream {
  const { stream } = model;
  const sample = typedSignature(stream.inputs, options);
  const over = { ...model, inputs: stream.inputs, features: stream.features, rules: undefined, trees: [] };
  return { stream, sample, computation: withRecord(over, sample, channelFeatures(stream)).computation };
}
