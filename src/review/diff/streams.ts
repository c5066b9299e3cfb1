// Finds changes to what lies before a stream's trees: its windows, a sample's formulas, and how values are rounded.

import { isDeepStrictEqual } from "node:util";
import type { Model, Node, Stream } from "../../model/model.ts";
import { channelsRead, isStream, type StreamModel, withStatistics } from "../../model/stream/read.ts";
import { statisticName, unitsOf } from "../../model/stream/statistics.ts";
import { featuresRead, mapTests } from "../../model/tree.ts";
import { counted, figureText, nameText } from "../../text.ts";
import { featureText } from "../conditions.ts";
import { expressionsOf } from "./expressions.ts";
import { type InterfaceChange, inputSideChanges } from "./interface.ts";

/** A statistic is never missing. With every test sending missing values one way, no rule differs in those alone. */
export function withoutMissing(model: Model): Model {
  return isStream(model) ? { ...model, ...mapTests(model, (test) => ({ ...test, missing: "left" })) } : model;
}

function breaking(kind: InterfaceChange["kind"], text: string, name?: string): InterfaceChange {
  return { kind, ...(name !== undefined && { name }), text, breaking: true };
}

/** Changes after which the two models do not answer the same question, so that neither rules nor answers compare. */
export function windowChanges({ stream: was }: Model, { stream: now }: Model): InterfaceChange[] {
  if (!was || !now) {
    const stream = was ?? now;
    if (!stream) return [];
    const forms = ["single rows", `windows of ${counted(stream.length, "sample")}`];
    const [from, to] = now ? forms : forms.toReversed();
    return [breaking("input-form", `the model now predicts for ${to}, not ${from}`)];
  }
  return (["length", "hop"] as const)
    .filter((size) => was[size] !== now[size])
    .map((size) => {
      const kind = size === "hop" ? "hop" : "window";
      return breaking(kind, `the ${kind} is now ${counted(now[size], "sample")}, not ${figureText(was[size])}`);
    });
}

/** A model of one sample that tests each channel which the stream's trees read. */
function sampleModel(model: StreamModel): Model {
  const { stream } = model;
  const trees = channelsRead(stream, featuresRead(model)).map((feature) => {
    const nodes: Node[] = [
      { kind: "split", test: { kind: "number", feature, threshold: 0, missing: "left" }, left: 1, right: 2 },
      { kind: "leaf", value: 0 },
      { kind: "leaf", value: 1 },
    ];
    return { nodes, output: 0 };
  });
  return {
    task: "regression",
    target: model.target,
    inputs: stream.inputs,
    features: stream.features,
    labels: [],
    trees,
  };
}

function sampleChanges(before: StreamModel, after: StreamModel): InterfaceChange[] {
  const samples = [before, after].map(sampleModel);
  const altersValues = ({ kind }: InterfaceChange): boolean => kind === "formula" || kind === "missing-code";
  const changes = inputSideChanges({ model: samples[0] }, { model: samples[1] }).map(
    (change): InterfaceChange => (altersValues(change) ? { ...change, breaking: true } : change),
  );
  if (changes.some(altersValues)) return changes;
  // Two formulas may have swapped names, which a model of single rows shows in its rules.
  const [was, now] = expressionsOf(samples);
  const changed = after.stream.channels.filter(({ name }) => was.has(name) && was.get(name) !== now.get(name));
  return changes.concat(
    changed.map(({ name }) => breaking("formula", `${nameText(name)} is computed in another way`, name)),
  );
}

function quantisationChanges(was: Stream, now: Stream): InterfaceChange[] {
  const channels = now.channels.flatMap((channel) => {
    const { name } = channel;
    const old = was.channels.find((each) => each.name === name);
    if (!old || (old.shift === channel.shift && old.centre === channel.centre)) return [];
    const [from, to] = [old, channel].map(({ shift, centre }) => `${2 ** -shift} around ${centre * 2 ** -shift}`);
    return breaking("quantisation", `channel ${nameText(name)} is now held in steps of ${to}, not ${from}`, name);
  });
  const statistics = now.statistics.flatMap((statistic) => {
    const name = statisticName(statistic);
    const old = was.statistics.find((each) => statisticName(each) === name);
    if (!old || old.shift === statistic.shift) return [];
    const [from, to] = [unitsOf(was, old), unitsOf(now, statistic)].map((units) => figureText(units(1) - units(0), 6));
    return breaking("quantisation", `${featureText(name)} is now held in steps of ${to}, not ${from}`, name);
  });
  return [...channels, ...statistics];
}

function breakChanges({ breaks: was }: Stream, { breaks: now }: Stream): InterfaceChange[] {
  const [from, to] = [was, now].map(({ columns, clock }) => [
    "with its file",
    ...columns.toSorted().map((column) => `where ${nameText(column)} changes`),
    ...(clock ? [`where ${nameText(clock.column)} moves by over ${clock.maxStep}`] : []),
  ]);
  if (isDeepStrictEqual(from, to)) return [];
  return [breaking("recordings", `a table's recording now ends ${to.join(" or ")}; it ended ${from.join(" or ")}`)];
}

/**
 * How two simplified streams differ in making the statistics that their trees read. Where no change is `breaking`, a
 * statistic of one name has one value in both.
 */
export function statisticChanges(before: StreamModel, after: StreamModel): InterfaceChange[] {
  const [was, now] = [before, after].map((model) => withStatistics(model));
  return [
    ...sampleChanges(was, now),
    ...quantisationChanges(was.stream, now.stream),
    ...breakChanges(was.stream, now.stream),
  ];
}
