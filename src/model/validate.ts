// Validation: the invariants of a model that its types cannot state.

import { EspalierError, quote } from "../error.ts";
import { spellsBooleans } from "../spelling.ts";
import { isComputed } from "./features.ts";
import { foldFormula, operandNames } from "./formula.ts";
import type { Ensemble, Feature, Leaf, Model, Node, Stream, Term, Test } from "./model.ts";
import { MAX_CONDITIONS } from "./rules.ts";
import { fitsWindow, statisticName } from "./stream/statistics.ts";
import { isSum, MAX_LEAF_UNITS } from "./sums.ts";
import { totalsBound } from "./totals.ts";
import { leavesOf, linearLeaves } from "./tree.ts";

export const LIMITS = { nodes: 10_000_000, fileBytes: 500_000_000 } as const;

const INT32_MAX = 0x7fffffff;

function firstRepeat<Item>(items: readonly Item[]): Item | undefined {
  const seen = new Set<Item>();
  return items.find((item) => seen.size === seen.add(item).size);
}

function isIndex(value: number, length: number): boolean {
  return Number.isInteger(value) && value >= 0 && value < length;
}

function* interfaceFaults({ task, labels, labelSpellings, inputs, features }: Model): Generator<string> {
  if ((task === "regression") !== (labels.length === 0)) yield `a ${task} model cannot have ${labels.length} labels`;
  if (labels.some((label) => typeof label !== typeof labels[0])) yield "its labels are of mixed types";
  if (labelSpellings && String(labelSpellings).toLowerCase() !== String(labels))
    yield "its labelSpellings do not spell its labels";
  for (const input of inputs) {
    const odd = input.kind === "boolean" && input.spellings.length > 0 && !spellsBooleans(input.spellings);
    if (odd) yield `the spellings of ${quote(input.name)} are not those of true and false`;
  }
  const label = firstRepeat(labels);
  if (label !== undefined) yield `the label ${quote(String(label))} is listed twice`;
  const name = firstRepeat(features.map((feature) => feature.name));
  if (name !== undefined) yield `the feature ${quote(name)} is listed twice`;
  for (const feature of features) {
    const category = feature.kind === "category" ? firstRepeat(feature.categories) : undefined;
    if (category !== undefined) yield `${quote(feature.name)} lists the category ${quote(category)} twice`;
  }
}

function* formulaFaults({ features }: Pick<Model, "features">): Generator<string> {
  const earlier = new Map<string, "timestamp" | Feature["kind"]>();
  for (const feature of features) {
    const sound =
      !isComputed(feature) ||
      (operandNames(feature.formula).length > 0 &&
        foldFormula<boolean>(feature.formula, {
          constant: (value) => Number.isFinite(Math.fround(value)),
          feature: (name) => earlier.get(name) === "number",
          time: (_, timestamps) => timestamps.every((name) => earlier.get(name) === "timestamp"),
          operation: (_, operands) => operands.every(Boolean),
        }));
    if (!sound) yield `the formula of ${quote(feature.name)} is not one over earlier numbers and timestamps`;
    earlier.set(feature.name, feature.kind === "number" && feature.timestamp ? "timestamp" : feature.kind);
  }
}

function* sumFaults(model: Model): Generator<string> {
  const { features, trees, ensemble, task, stream } = model;
  const numbers = features.filter((feature) => feature.kind === "number" && !feature.timestamp && !isSum(feature));
  const names = new Set(numbers.map(({ name }) => name));
  const sound = (terms: readonly Term[]): boolean =>
    terms.every(({ name }) => names.has(name)) && firstRepeat(terms.map(({ name }) => name)) === undefined;
  for (const { name, terms } of features.filter(isSum)) {
    if (!sound(terms)) yield `the sum ${quote(name)} is not one over different numbers`;
    if (terms[0].weight < 0) yield `the first weight of the sum ${quote(name)} is negative`;
  }
  const linear = trees.flatMap((tree) => linearLeaves({ trees: [tree] }));
  if (linear.length === 0) return;
  if (ensemble || stream || task !== "regression")
    yield "only a single regression tree over rows can have linear leaves";
  if (!linear.every(({ terms, low, high }) => sound(terms) && low <= high))
    yield "a linear leaf needs terms over different numbers, and limits in order";
  const [{ shift }] = linear;
  const inUnits = ({ value, linear: own }: Leaf): boolean =>
    own ? own.shift === shift : Number.isInteger(value * 2 ** shift) && Math.abs(value * 2 ** shift) < MAX_LEAF_UNITS;
  if (!leavesOf(trees[0]).every(inUnits)) yield "its leaves are not all whole numbers over one power of two";
}

function* streamFaults({ inputs, features }: Model, stream: Stream): Generator<string> {
  const { length, hop, channels, statistics } = stream;
  if (![1, 2, 4].includes(length / hop)) yield "its window is not 1, 2 or 4 hops long";
  if ([...inputs, ...stream.inputs].some(({ kind }) => kind !== "number") || features.length > inputs.length) {
    yield "a stream's samples and statistics are all plain numbers";
  }
  yield* formulaFaults(stream);
  const [known, named] = [stream.features, channels].map((list) => list.map(({ name }) => name));
  if (
    firstRepeat(known) !== undefined ||
    firstRepeat(named) !== undefined ||
    named.some((name) => !known.includes(name))
  ) {
    yield "each channel must be a different feature of the sample";
  }
  const sound = statistics.every(
    (each, at) =>
      named.includes(each.channel) && fitsWindow(each.kind, stream) && statisticName(each) === inputs[at]?.name,
  );
  if (!sound || statistics.length !== inputs.length || inputs.some(({ missingCodes }) => missingCodes)) {
    yield "its inputs are not its stream's statistics";
  }
}

function testFault(model: Model, test: Test): string | undefined {
  const feature = model.features[test.feature];
  if (!feature) return "it reads a feature that the model does not list";
  if (test.kind === "number" && feature.kind === "number") {
    if (feature.timestamp) return "it tests a timestamp, and not a part of one";
    return test.threshold > -Infinity ? undefined : `its threshold is ${test.threshold}`;
  }
  if (test.kind === "category" && feature.kind === "category") {
    const codes = test.categories;
    const listed = codes.every((code, at) => isIndex(code, feature.categories.length) && !(code <= codes[at - 1]));
    return listed ? undefined : `it repeats a category, or names one that ${quote(feature.name)} does not list`;
  }
  return `it is a ${test.kind} test, but ${quote(feature.name)} is a ${feature.kind}`;
}

/** Whether a leaf's value is a label's index, as opposed to a value or a margin. */
export function leavesHoldLabels(model: Pick<Model, "task" | "ensemble">): boolean {
  return model.task === "classification" && model.ensemble?.combine !== "sum";
}

function leafFault(model: Model, { value, shares }: Leaf): string | undefined {
  if (!Number.isFinite(value)) return `its value is ${value}`;
  if (leavesHoldLabels(model) && !isIndex(value, model.labels.length)) return "its label is not one of the model's";
  if (!shares) return model.ensemble?.combine === "shares" ? "it has no shares" : undefined;
  const sound = shares.length === model.labels.length && shares.every((share) => share >= 0 && share < Infinity);
  return sound ? undefined : "it needs one share, of at least 0, for each label";
}

function* ruleFaults(model: Model): Generator<string> {
  const { rules = [], task, labels, features, training } = model;
  if (model.rules?.length === 0) yield "its list of rules is empty";
  if (model.rules && model.stream) yield "a stream cannot have rules";
  if (rules.reduce((sum, { conditions }) => sum + conditions.length, 0) > MAX_CONDITIONS)
    yield `its rules have more than the limit of ${MAX_CONDITIONS} conditions`;
  for (const [index, { conditions, value }] of rules.entries()) {
    const faults = [
      conditions.length === 0 && "it has no condition",
      ...conditions.map(({ test }) => testFault(model, test) ?? (isSum(features[test.feature]) && "it tests a sum")),
      !Number.isFinite(value) && `its value is ${value}`,
      task === "classification" && !isIndex(value, labels.length) && "its label is not one of the model's",
    ];
    for (const fault of faults) if (fault) yield `rule ${index + 1}: ${fault}`;
  }
  if (training?.rules && training.rules.length !== rules.length) yield "its training.rules needs an entry per rule";
}

function* treeFaults(model: Model): Generator<string> {
  if (model.trees.length === 0) yield "it has no tree";
  if (model.trees.length > 1 && !model.ensemble) yield "it has several trees, but no ensemble to combine them";
  if (model.trees.reduce((sum, tree) => sum + tree.nodes.length, 0) > LIMITS.nodes) {
    yield `it has more than the limit of ${LIMITS.nodes} nodes`;
  }
  const outputs = model.ensemble?.combine === "sum" ? model.ensemble.base.length : 1;
  for (const [number, { nodes, output }] of model.trees.entries()) {
    if (!isIndex(output, outputs)) yield `tree ${number + 1} feeds an output that the model does not have`;
    for (let index = 0; index < nodes.length; index++) {
      const node = nodes[index];
      const fault = node.kind === "leaf" ? leafFault(model, node) : testFault(model, node.test);
      if (fault) yield `tree ${number + 1}, node ${index + 1}: ${fault}`;
    }
  }
}

/** Whether every number is whole, and no choice of leaves takes a total past 32 signed bits. */
function fitsFixedPoint({ trees }: Model, ensemble: Ensemble): boolean {
  const isWhole = (node: Node): boolean =>
    node.kind === "split" || (Number.isInteger(node.value) && (node.shares?.every(Number.isInteger) ?? true));
  const whole = ensemble.base.every(Number.isInteger) && trees.every(({ nodes }) => nodes.every(isWhole));
  return whole && totalsBound(trees, ensemble) <= INT32_MAX;
}

function holdsFloats({ trees }: Model, { base, multiplier, divisor }: Ensemble): boolean {
  const isFloat = (value: number): boolean => Math.fround(value) === value;
  const floatNode = (node: Node): boolean =>
    node.kind === "split" || (isFloat(node.value) && (node.shares ?? []).every(isFloat));
  return [...base, multiplier, divisor].every(isFloat) && trees.every((tree) => tree.nodes.every(floatNode));
}

function* ensembleFaults(model: Model, ensemble: Ensemble): Generator<string> {
  const { combine, base, link, threshold } = ensemble;
  const classes = model.labels.length;
  const oneMargin = classes === 2 && base.length === 1 && combine === "sum";
  if (!oneMargin && base.length !== Math.max(classes, 1)) yield `its ensemble cannot have ${base.length} base scores`;
  if (!base.every(Number.isFinite)) yield "a base score is not finite";
  if (![ensemble.multiplier, ensemble.divisor].every((factor) => factor > 0 && factor < Infinity)) {
    yield "its multiplier and divisor must be above 0";
  }
  if (classes === 0 && (combine !== "sum" || link === "softmax" || threshold)) yield "its ensemble is one for classes";
  if (oneMargin && threshold?.label !== 1) yield "a single margin needs a threshold for the second label";
  if (threshold && !(classes > 1 && isIndex(threshold.label, classes) && Number.isFinite(threshold.above))) {
    yield "its decision threshold needs one of the model's labels and a finite total";
  }
  if (ensemble.arithmetic === "f32" && !holdsFloats(model, ensemble))
    yield "its arithmetic is f32, but not all its numbers are";
  if (ensemble.arithmetic === "fixed" && !fitsFixedPoint(model, ensemble)) {
    yield "its fixed-point totals are not whole numbers within 32 bits";
  }
}

function* faults(model: Model): Generator<string> {
  yield* interfaceFaults(model);
  yield* formulaFaults(model);
  if (model.stream) yield* streamFaults(model, model.stream);
  yield* ruleFaults(model);
  yield* treeFaults(model);
  yield* sumFaults(model);
  if (model.ensemble) yield* ensembleFaults(model, model.ensemble);
  if (model.training && model.training.ranges.length !== model.features.length) yield "it needs a range per feature";
  const answers = model.training?.profile?.answers;
  if (answers && (answers.labels?.length ?? 0) !== model.labels.length) yield "its profile needs a count per label";
}

export function damagedModel(fault: string, file?: string): EspalierError {
  return new EspalierError(`the model is not valid: ${fault}.`, {
    file,
    remedy: "Restore the file, or train or import the model again.",
  });
}

/** Throws unless the model keeps the promises that its types cannot state. Its trees come from `buildTree`. */
export function validateModel(model: Model, file?: string): void {
  for (const fault of faults(model)) throw damagedModel(fault, file);
}
