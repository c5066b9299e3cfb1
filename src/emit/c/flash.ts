// A bound on a header's flash, from a count of its parts. It runs no compiler, so it is the same on every machine.

import type { Ensemble, Leaf, Test, Tree } from "../../model/model.ts";
import { leafProbabilities } from "../../model/tree.ts";
import { CHIPS, type Chip } from "../target.ts";
import { isScaled } from "./combine.ts";
import { PART_BYTES, type Part } from "./flash-prices.ts";
import { labelTree, listedCodes, majority, misroutesSentinel } from "./ifs.ts";
import type { Job } from "./job.ts";
import { scatteredLabels } from "./support.ts";
import type { Table } from "./table.ts";
import { type CType, narrowest, TYPES } from "./types.ts";

type Count = (part: Part, times?: number | boolean) => void;

/** Types that cost alike: whole numbers of up to 16 bits, wider ones, floats and doubles. */
type Kind = "short" | "long" | "float" | "double";

function kindOf(type: CType): Kind {
  if (type.range) return type.bytes <= 2 ? "short" : "long";
  return type === TYPES.f32 ? "float" : "double";
}

function countTable(job: Job, { columns, groups, offsets, slots, codeShift }: Table, count: Count): void {
  for (const { type, items } of Object.values(columns).filter((column) => column !== undefined)) {
    if (type === TYPES.f64) count("double data", items.length);
    else count("data", items.length * type.bytes);
  }
  count("data", offsets ? offsets.bytes * slots.length : 0);
  count("walk");
  count("several groups", groups.length > 1);
  count("huge thresholds", columns.thresholds.type.bytes === 8);
  count("wide index", Math.max(columns.sizes.items.length, columns.shares?.items.length ?? 0) > 0xff);
  count("wide tests", columns.tests.type.bytes - 1);
  count("packed codes", codeShift !== undefined);
  count("offsets", offsets?.bytes ?? 0);
  count("codes", columns.codes?.type.bytes ?? 0);
  for (const { input } of groups) {
    const { members, sentinel, type } = input;
    count(members ? "read category" : type.bytes === 1 ? "read byte" : `read ${kindOf(type)}`);
    count("read sentinel", sentinel ? 1 + (type.bytes >> 2) : 0);
    count("threshold byte", Math.min(columns.thresholds.type.bytes, 4) - 1);
    count("wide category", !!members && type.bytes > 2);
  }
  for (const column of [columns.values, columns.shares]) if (column) count(`look up ${kindOf(column.type)}`);
  const { ensemble } = job.model;
  if (!ensemble) count("copy shares", job.probabilities);
  else {
    count(`loop ${ensemble.combine}`);
    count("choose total", ensemble.combine === "sum" && ensemble.base.length > 1);
  }
}

function countTest({ api }: Job, test: Test, count: Count): void {
  const input = api.inputs[test.feature];
  // A load reaches only so far from its pointer: 32 items on Cortex-M0, 64 bytes on AVR.
  count("far input", api.inputs.length > 16 && (test.feature >= 16 || input.type.bytes > 4));
  if (test.kind === "category") {
    count(input.type.range ? "if category" : "if float category");
    count(`member ${kindOf(input.type)}`, listedCodes(test, input.members ?? []).length);
    return;
  }
  count(`if ${kindOf(input.type)}`);
  count("large threshold", !!input.type.range && (test.threshold < 0 || test.threshold > 0xfe));
  count("if sentinel", misroutesSentinel(test, input) ? 1 + (input.type.bytes >> 2) : 0);
}

function countIfs(job: Job, count: Count): void {
  const { model, total, real, api, probabilities } = job;
  const countTree = ({ nodes }: Tree, countLeaf: (leaf: Leaf) => void): void => {
    count("function");
    // Branches outgrow their short forms.
    count("long branch", Math.max((nodes.length >> 1) - 8, 0));
    for (const node of nodes) node.kind === "leaf" ? countLeaf(node) : countTest(job, node.test, count);
  };
  const nonZero = (leaf: Leaf): number => leafProbabilities(job.model, leaf).filter((share) => share !== 0).length;
  const { ensemble } = model;
  if (!ensemble) {
    const small = api.labels.length > 0 && api.labels.every(({ value }) => value >= 0 && value <= 0xff);
    const returned = small ? "place" : kindOf(api.labels.length > 0 ? api.labelType : real);
    countTree(labelTree(job), () => count(`return ${returned}`));
    if (!probabilities) return;
    count("store share", api.labels.length);
    countTree(model.trees[0], (leaf) => count("store share", nonZero(leaf)));
    return;
  }
  const kind = kindOf(total);
  for (const tree of model.trees) {
    if (ensemble.combine === "shares") countTree(tree, (leaf) => count(`add ${kind}`, nonZero(leaf)));
    else countTree(tree, () => count(`return ${ensemble.combine === "vote" ? "place" : kind}`));
    count("call");
    count(`add ${kind}`, ensemble.combine !== "shares");
  }
  count("stop vote", model.trees.length + 1 - (majority(job) ?? model.trees.length + 1));
}

function countEnsemble(job: Job, ensemble: Ensemble, count: Count): void {
  const { api, total, probabilities } = job;
  const { base, threshold, link, multiplier, divisor } = ensemble;
  const [kind, real] = [kindOf(total), job.real === TYPES.f32 ? "float" : "double"] as const;
  const classes = api.labels.length;
  const ranks = classes > 0 && !(threshold && classes === 2);
  const linked = classes === 0 || probabilities;
  const scored = linked || (ranks && !total.range);
  const exponential = linked && link !== "identity" && link !== "square";

  count(`totals ${kind}`, base.length > 1);
  for (const start of base) count(start === 0 ? `clear ${kind}` : `start ${kind}`);
  count("far total", Math.max(base.length - 60 / total.bytes, 0));
  count(`rank ${kind}`, ranks);
  count(`threshold ${kind}`, !!threshold);
  count(`rescale ${real}`, ranks && !total.range && isScaled(ensemble));
  count("share totals", probabilities);
  count(`each share ${kind}`, probabilities && base.length > 1);
  count("other share", probabilities && base.length === 1);
  count(`multiply ${real}`, scored && multiplier !== 1);
  count(`divide ${real}`, scored && divisor !== 1);
  count("convert", linked && !!total.range);
  count(`exp ${real}`, exponential);
  if (linked && link !== "identity" && link !== "exp") count(`${link} ${real}`);

  // The compiler's routines for floating point. An exponential calls them all.
  const squares = linked && link === "square";
  const doubles = scored && multiplier === 2;
  count(`library add ${real}`, exponential || !total.range || doubles);
  count(`library multiply ${real}`, exponential || squares || (scored && multiplier !== 1 && !doubles));
  count(`library divide ${real}`, exponential || (scored && divisor !== 1));
  count(
    `library multiply or divide ${real}`,
    exponential || squares || (scored && (divisor !== 1 || (multiplier !== 1 && !doubles))),
  );
  count(`library compare ${real}`, exponential || squares || (classes > 0 && !total.range));
  count(`library convert ${real}`, exponential || (linked && !!total.range));
  count(`library any ${real}`, linked || !total.range);
  count("library unsigned", probabilities && link === "softmax" && !!total.range);
  count("library narrow", probabilities && real === "double");
  count("library complement", probabilities && real === "double" && base.length === 1);
}

/** Calls `count` with each of the header's parts. */
function countParts(job: Job, table: Table | undefined, count: Count): void {
  const { ensemble } = job.model;
  if (table) countTable(job, table, count);
  else countIfs(job, count);
  if (ensemble) countEnsemble(job, ensemble, count);

  const coded = job.read.find(({ members, type }) => members && !type.range);
  if (coded) count(coded.type === TYPES.f32 ? "float to code" : "double to code");
  const { labels } = job.api;
  if (ensemble?.threshold && labels.length === 2) count("pick label", labels[0].value !== 0 || labels[1].value !== 1);
  else if (labels.length > 0 && (table || ensemble)) {
    const values = scatteredLabels(job);
    count("data", values ? values.length * narrowest(values).bytes : 0);
    count(values ? "label table" : "label offset", !!values || labels[0].value !== 0);
  }
}

function price(chips: readonly Chip[], countAll: (count: Count) => void): number {
  const columns = chips.map((chip) => CHIPS.indexOf(chip));
  let bytes = 0;
  countAll((part, times = 1) => {
    if (times) for (const column of columns) bytes += Number(times) * PART_BYTES[part][column];
  });
  return bytes;
}

export function flashBound(job: Job, table: Table | undefined, chip: Chip): number {
  return price([chip], (count) => countParts(job, table, count));
}

/** Ifs usually take about this much of their bound, since compilers share code between them. */
const IFS_SHARE = 0.7;

/** Judged over all the chips, since the chip never changes the text. */
export function tableIsSmaller(job: Job, table: Table): boolean {
  return (
    price(CHIPS, (count) => countTable(job, table, count)) < IFS_SHARE * price(CHIPS, (count) => countIfs(job, count))
  );
}
