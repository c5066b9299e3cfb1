// What a stream's trees read: which statistics, and which of a sample's inputs those come from.

import { featuresNeeded, isComputed, withInputs } from "../features.ts";
import type { Model, Stream } from "../model.ts";
import { featuresRead, mapTests } from "../tree.ts";

export type StreamModel = Model & { readonly stream: Stream };

export function isStream(model: Model): model is StreamModel {
  return model.stream !== undefined;
}

/** The stream with only the `kept` statistics, and only their channels. */
export function streamWith(stream: Stream, kept: readonly number[]): Stream {
  const statistics = kept.map((feature) => stream.statistics[feature]);
  const channels = stream.channels.filter(({ name }) => statistics.some(({ channel }) => channel === name));
  return { ...stream, channels, statistics };
}

/** The model with only the `kept` statistics, by default those that its trees test, and only their channels. */
export function withStatistics(model: StreamModel, kept: readonly number[] = featuresRead(model)): StreamModel {
  const { stream, training } = model;
  const places = new Map(kept.map((feature, place) => [feature, place]));
  return {
    ...model,
    ...withInputs(kept.map((feature) => model.inputs[feature])),
    stream: streamWith(stream, kept),
    ...mapTests(model, (test) => ({ ...test, feature: places.get(test.feature) as number })),
    ...(training && { training: { ...training, ranges: kept.map((feature) => training.ranges[feature]) } }),
  };
}

/** Per channel, its index among a sample's features. */
export function channelFeatures({ channels, features }: Pick<Stream, "channels" | "features">): number[] {
  return channels.map(({ name }) => features.findIndex((feature) => feature.name === name));
}

/** The indices, among a sample's features, of the channels of the given statistics. */
export function channelsRead(stream: Stream, statistics: readonly number[]): number[] {
  const names = new Set(statistics.map((statistic) => stream.statistics[statistic].channel));
  return channelFeatures({ ...stream, channels: stream.channels.filter(({ name }) => names.has(name)) });
}

/** The indices of the sample's inputs that the given statistics are computed from, ascending. */
export function sampleInputsFor(stream: Stream, statistics: readonly number[]): number[] {
  const channels = channelsRead(stream, statistics);
  return featuresNeeded(stream, channels).filter((feature) => !isComputed(stream.features[feature]));
}

/** The model as one over a sample's columns: each test names its statistic's channel, which says what is read and no more. */
export function overSamples(model: StreamModel): Model {
  const { inputs, features, statistics } = model.stream;
  const channels = statistics.map(({ channel }) => features.findIndex(({ name }) => name === channel));
  const moved = mapTests(model, (test) => ({ ...test, feature: channels[test.feature] }));
  return { ...model, inputs, features, ...moved };
}
