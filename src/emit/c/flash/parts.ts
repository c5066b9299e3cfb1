// Counting the parts of a program, or of its packed table, that take flash.

import type { Totals } from "../../program/program.ts";
import { narrowest, TYPES } from "../../program/scalars.ts";
import { columnsRead } from "../../program/sums.ts";
import { type Field, scatteredLabels } from "../api.ts";
import { floatName } from "../conditions.ts";
import { readsTests, type Table } from "../table/pack.ts";
import type { Unit } from "../unit.ts";
import { type Count, kindOf } from "./count.ts";
import { countIfs, countRules } from "./if-parts.ts";
import { countTableTerms } from "./sum-parts.ts";

/** Booleans and missing-value codes make many groups of one type, which share code, so they have prices of their own. */
function isCoded({ input, missing, sentinel }: Field): boolean {
  return input.kind === "boolean" || missing.some((value) => value !== sentinel);
}

function countTable({ program }: Unit, table: Table, count: Count): void {
  const { arrays, offsets, slots, codeShift, tested } = table;
  const groups = tested.sums && !tested.columns ? [] : table.groups;
  countTableTerms(table, count);
  count("shared tests", !!arrays.splits);
  for (const { type, items } of Object.values({
    ...arrays,
    tests: readsTests(table) ? arrays.tests : undefined,
  }).filter((array) => array !== undefined)) {
    count("array");
    if (type === TYPES.f64) count("double data", items.length);
    else count("data", items.length * type.bytes);
  }
  count("data", offsets ? offsets.bytes * slots.length : 0);
  count("walk");
  count("several groups", groups.length > 1);
  count("wide sizes", arrays.sizes.type.bytes > 1);
  count("missing side", table.missingBit > 0);
  count("huge thresholds", arrays.thresholds.type.bytes === 8);
  count("wide index", Math.max(arrays.sizes.items.length, arrays.shares?.items.length ?? 0) > 0xff);
  count("wide tests", arrays.tests.type.bytes - 1);
  count("packed codes", codeShift !== undefined);
  count("offsets", offsets?.bytes ?? 0);
  count("codes", arrays.codes?.type.bytes ?? 0);
  count(
    "coded groups",
    groups.some(({ field }) => isCoded(field)),
  );
  for (const { field } of groups) {
    const { members, missing, type } = field;
    if (isCoded(field)) {
      count(`read coded ${kindOf(type)}`);
      count(`read code ${kindOf(type)}`, missing.length);
      continue;
    }
    count(members ? "read category" : type.bytes === 1 ? "read byte" : `read ${kindOf(type)}`);
    count("read sentinel", missing.length * (1 + (type.bytes >> 2)));
    count("threshold byte", Math.min(arrays.thresholds.type.bytes, 4) - 1);
    count("wide category", !!members && type.bytes > 2);
  }
  for (const { type } of [arrays.values, arrays.shares].filter((array) => array !== undefined)) {
    count(type.bytes === 1 ? "look up byte" : `look up ${kindOf(type)}`);
  }
  const { ensemble } = program.model;
  if (!ensemble) count("copy shares", program.probabilities);
  else {
    count(`loop ${ensemble.combine}`);
    // The loop over trees leaves the walk fewer registers.
    count("loop over groups", groups.length > 1);
    count(
      "loop over floats",
      groups.some(({ field }) => !field.type.range),
    );
    count("loop over sums", tested.sums);
    count("loop apart", program.probabilities);
    if (program.body.kind === "ensemble") count(`loop adds ${kindOf(program.body.totals.type)}`);
    count("choose total", ensemble.combine === "sum" && ensemble.base.length > 1);
  }
}

function countTotals({ program }: Unit, totals: Totals, count: Count): void {
  const { type, base, link, multiplier, divisor, decision, normalisation } = totals;
  const [kind, real] = [kindOf(type), floatName(program.real)];
  const whole = !!type.range;
  const label = decision.kind === "label" ? decision : undefined;
  const ranks = !!label && !(label.threshold && label.rivals.length === 1);
  const probabilities = normalisation !== undefined;
  const linked = !label || probabilities;
  const scored = linked || (ranks && !whole);
  const exponential = linked && link !== "identity" && link !== "square";

  count(`totals ${kind}`, base.length > 1);
  for (const start of base) count(start === 0 ? `clear ${kind}` : `start ${kind}`);
  if (totals.shift !== undefined) {
    count("to float");
    return;
  }
  count("far total", Math.max(base.length - 60 / type.bytes, 0));
  count(`rank ${kind}`, ranks);
  count(`threshold ${kind}`, !!label?.threshold);
  count(`rescale ${real}`, ranks && label.rescale);
  count("share totals", probabilities);
  count(`each share ${kind}`, probabilities && base.length > 1);
  count("other share", probabilities && base.length === 1);
  count(`multiply ${real}`, scored && multiplier !== 1);
  count(`divide ${real}`, scored && divisor !== 1);
  count("convert", linked && whole);
  count(`exp ${real}`, exponential);
  if (linked && link !== "identity" && link !== "exp") count(`${link} ${real}`);

  // The compiler's routines for floating point. An exponential calls them all.
  const squares = linked && link === "square";
  const doubles = scored && multiplier === 2;
  const multiplies = exponential || squares || (scored && multiplier !== 1 && !doubles);
  const divides = exponential || (scored && divisor !== 1);
  count(`library add ${real}`, exponential || !whole || doubles);
  count(`library multiply ${real}`, multiplies);
  count(`library divide ${real}`, divides);
  count(`library multiply or divide ${real}`, multiplies || divides);
  count(`library compare ${real}`, exponential || squares || (!!label && !whole));
  count(`library convert ${real}`, exponential || (linked && whole));
  count(`library any ${real}`, linked || !whole);
  count("library unsigned", probabilities && link === "softmax" && whole);
  count("library narrow", probabilities && real === "double");
  count("library complement", probabilities && real === "double" && base.length === 1);
}

/** Calls `count` with each of the header's parts. */
export function countParts(unit: Unit, table: Table | undefined, count: Count): void {
  const { api, program } = unit;
  const totals = program.body.kind === "ensemble" ? program.body.totals : undefined;
  if (table) countTable(unit, table, count);
  else countIfs(unit, count);
  countRules(unit, count);
  if (totals) countTotals(unit, totals, count);

  const read = columnsRead(program.model).map((feature) => api.fields[feature]);
  const coded = read.find(({ members, type }) => members && !type.range);
  if (coded) count(`${floatName(coded.type)} to code`);
  const { labels } = api;
  const picks = totals?.decision.kind === "label" && totals.decision.threshold && labels.length === 2;
  if (picks) count("pick label", labels[0].value !== 0 || labels[1].value !== 1);
  else if (labels.length > 0 && (table || totals)) {
    const values = scatteredLabels(api);
    count("data", values ? values.length * narrowest(values).bytes : 0);
    count(values ? "label table" : "label offset", !!values || labels[0].value !== 0);
  }
}
