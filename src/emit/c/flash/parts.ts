// Counting the parts of a program, or of its packed table, that take flash.

import { linearLeaves } from "../../../model/tree.ts";
import {
  type Condition,
  type Expression,
  type Totals,
  type TreeRoutines,
  visitStatements,
} from "../../program/program.ts";
import { narrowest, type Scalar, TYPES } from "../../program/scalars.ts";
import { columnsRead } from "../../program/sums.ts";
import { type Field, scatteredLabels } from "../api.ts";
import { floatName } from "../conditions.ts";
import type { Route } from "../sums.ts";
import { readsTests, type Table } from "../table/pack.ts";
import type { Unit } from "../unit.ts";
import type { Part } from "./prices.ts";
import { countRoutes, countStatementTerms, countTableTerms } from "./sum-parts.ts";

export type Count = (part: Part, times?: number | boolean) => void;

/** Types that cost alike: whole numbers of up to 16 bits, wider ones, floats and doubles. */
function kindOf(type: Scalar): "short" | "long" | "float" | "double" {
  if (type.range) return type.bytes <= 2 ? "short" : "long";
  return floatName(type);
}

/** Booleans and missing-value codes make many groups of one type, which share code, so they have prices of their own. */
function isCoded({ input, missing, sentinel }: Field): boolean {
  return input.kind === "boolean" || missing.some((value) => value !== sentinel);
}

export function countTable({ program }: Unit, table: Table, count: Count): void {
  const { arrays, offsets, slots, codeShift, tested } = table;
  const groups = tested.sums && !tested.columns ? [] : table.groups;
  countTableTerms(table, count);
  count("shared tests", !!arrays.splits);
  for (const { type, items } of Object.values({
    ...arrays,
    tests: readsTests(table) ? arrays.tests : undefined,
  }).filter((array) => array !== undefined)) {
    if (type === TYPES.f64) count("double data", items.length);
    else count("data", items.length * type.bytes);
  }
  count("data", offsets ? offsets.bytes * slots.length : 0);
  count("walk");
  count("several groups", groups.length > 1);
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
  for (const array of [arrays.values, arrays.shares]) if (array) count(`look up ${kindOf(array.type)}`);
  const { ensemble } = program.model;
  if (!ensemble) count("copy shares", program.probabilities);
  else {
    count(`loop ${ensemble.combine}`);
    count("choose total", ensemble.combine === "sum" && ensemble.base.length > 1);
  }
}

function countCondition({ api: { fields } }: Unit, condition: Condition, count: Count): void {
  const { type } = fields[condition.feature];
  // A load reaches only so far from its pointer: 32 items on Cortex-M0, 64 bytes on AVR.
  count("far input", fields.length > 16 && (condition.feature >= 16 || type.bytes > 4));
  if (condition.kind === "member") {
    count(type.range ? "if category" : "if float category");
    count(`member ${kindOf(type)}`, condition.codes.length + Number(condition.missing));
    return;
  }
  count(`if ${kindOf(type)}`);
  count("large threshold", !!type.range && (condition.threshold < 0 || condition.threshold > 0xfe));
  count("if sentinel", condition.excluded.length * (1 + (type.bytes >> 2)));
}

export function countIfs(unit: Unit, count: Count): void {
  const { body } = unit.program;
  const { labels, labelType } = unit.api;
  const added = `add ${kindOf(body.kind === "ensemble" ? body.totals.type : TYPES.f32)}` as const;
  const small = labels.every(({ value }) => value >= 0 && value <= 0xff);
  const countReturn = (value: Expression): void => {
    if (value.kind === "number") count(`return ${kindOf(value.type)}`);
    else if (value.kind === "probabilities") count("store share", value.values.filter((each) => each !== 0).length);
    else if (value.kind !== "call" && value.kind !== "linear")
      count(value.kind === "label" && !small ? `return ${kindOf(labelType)}` : "return place");
  };
  const routes = new Set<Route>();
  const countTree = (tree: TreeRoutines): void => {
    let splits = 0;
    visitStatements(tree, (statement) => {
      if (statement.kind === "add") count(added);
      else if (statement.kind === "if" && statement.condition.kind !== "sum")
        countCondition(unit, statement.condition, count);
      else if (statement.kind === "return" && statement.value) countReturn(statement.value);
      countStatementTerms(unit, statement, routes, count);
      splits += Number(statement.kind === "if");
    });
    count("function");
    // Branches outgrow their short forms.
    count("long branch", Math.max(splits - 8, 0));
  };
  if (body.kind === "tree") {
    countTree(body.predict());
    count("to float", linearLeaves(unit.program.model).length > 0);
    if (body.probabilities) {
      count("store share", labels.length);
      countTree(body.probabilities());
    }
  }
  for (const tree of body.kind === "ensemble" ? body.trees() : []) {
    countTree(tree);
    count("call");
    count(added, tree.kind !== "call");
    count("stop vote", tree.kind === "vote" && tree.decisive !== undefined);
  }
  countRoutes(routes, count);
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
