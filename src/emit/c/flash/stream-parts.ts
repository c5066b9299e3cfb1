// Counts the parts of a stream's code: its reset, and its push from a sample to a window's features.

import type { Channel, Stream } from "../../../model/model.ts";
import { channelFeatures } from "../../../model/stream/read.ts";
import { isSlow, needsClamp, operandsOf, TOTALS } from "../../../model/stream/statistics.ts";
import { TYPES } from "../../program/scalars.ts";
import { type ChannelPlan, planChannels, stateVariables, type TypedStream } from "../../program/stream.ts";
import type { Api, Field } from "../api.ts";
import { recordApi } from "../formulas.ts";
import type { Count as Counter } from "./count.ts";
import type { StreamPart } from "./stream-prices.ts";

type Count = Counter<StreamPart>;

function countSample({ shift, centre }: Channel, { type, missing }: Field, count: Count): void {
  count("channel");
  if (!type.range) {
    count("float sample");
    count("double sample", type === TYPES.f64);
    count("missing float", missing.length * (type.bytes >> 2));
    return;
  }
  const scaled = shift !== 0 || centre !== 0;
  count("scaled sample", scaled);
  count("limited sample", type === TYPES.u16 || (scaled && type.bytes <= 2));
  count("long sample", type.bytes >> 2);
  count("missing whole", missing.length * (1 + (type.bytes >> 2)));
}

function countTotals({ operands, totals }: ChannelPlan, hops: number, count: Count): void {
  count("step", totals.includes("steps") || totals.includes("maxStep"));
  for (const total of totals) {
    count(total === "max" ? "min" : total === "steps16" ? "steps4" : total);
    const narrow = TOTALS[total] !== "+" ? "extreme" : total === "rises" || total === "turns" ? "count" : undefined;
    count(`older ${narrow ?? "sum"}`, hops - 1);
  }
  count("gain", operands.includes("gain") && hops);
  count("slow average", operands.filter((operand) => isSlow(operand)).length);
}

/** A load reaches only so far from its pointer: 32 items on Cortex-M0, and 64 bytes on AVR. */
function countFarVariables(stream: Stream, count: Count): void {
  let offset = 0;
  for (const { type } of stateVariables(stream)) {
    const size = type.bytes === 1 ? "byte" : type.bytes === 2 ? "short" : "long";
    count(`far ${size}`, offset + type.bytes > Math.min(32 * type.bytes, 64));
    count(`distant ${size}`, offset >= (size === "long" ? 128 : 256));
    offset += type.bytes;
  }
  count("far counters", offset > 32);
}

export function countStream({ stream, computation }: TypedStream, caller: Api, count: Count): void {
  const { length, hop, channels, statistics } = stream;
  const fields = computation
    ? recordApi(caller, computation).fields
    : channelFeatures(stream).map((at) => caller.fields[at]);
  count("stream");
  count("wide count", hop > 0xff);
  count("spilled channel", Math.max(channels.length - 2, 0));
  for (const [at, channel] of channels.entries()) countSample(channel, fields[at], count);
  const floats = fields.filter(({ type }) => !type.range);
  count("quantise", floats.length > 0);
  count(
    "library narrow",
    floats.some(({ type }) => type === TYPES.f64),
  );
  for (const type of [TYPES.f32, TYPES.f64]) {
    const compares = floats.some((field) => field.type === type && field.missing.length > 0);
    count(type === TYPES.f32 ? "library compare float" : "library compare double", compares);
  }

  for (const plan of planChannels(stream)) countTotals(plan, length / hop, count);
  countFarVariables(stream, count);

  const products = statistics.filter(({ kind }) => kind === "peak" || kind === "dip").length;
  const clamped = statistics.filter((statistic) => needsClamp(statistic, stream)).length;
  count("statistic", statistics.length);
  count("far statistic", Math.max(statistics.length - 16, 0));
  count("shift", statistics.filter(({ shift }) => shift > 0).length);
  count("difference", statistics.filter(({ kind }) => operandsOf(kind).length > 1).length);
  count("product", products);
  count("library multiply", products > 0);
  count("clamped", clamped);
  count("clamp", clamped > 0);
}
