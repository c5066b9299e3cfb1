// The shape of a model file, as docs/model-file.md specifies it.

import * as v from "valibot";
import { quote } from "../error.ts";
import { DATE_ORDERS } from "../spelling.ts";
import { type Formula, isFormula } from "./formula.ts";
import type { Term } from "./model.ts";
import { MAX_WINDOW, STATISTIC_KINDS } from "./stream/statistics.ts";
import { MAX_LEAF_UNITS, MAX_LEAF_WEIGHT, MAX_SUM_WEIGHT, MAX_TERMS } from "./sums.ts";

export const MODEL_SIGNATURE = "espalier-model";
export const MODEL_VERSION = 2;

export type Fail = (fault: string) => never;

/** `value` as `schema` reads it, or else a failure that names the field at fault. */
export function shaped<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
  fail: Fail,
): v.InferOutput<Schema> {
  const { success, output, issues } = v.safeParse(schema, value, { abortEarly: true });
  if (success) return output;
  const [issue] = issues;
  const field = quote(v.getDotPath(issue) ?? "");
  if (issue.expected === "never") return fail(`${field} is not a field of this format`);
  if (issue.input === undefined) return fail(`${field} is missing`);
  return fail(`${issue.path ? field : "it"} cannot be ${issue.received.slice(0, 80)}`);
}

const side = v.picklist(["left", "right"]);
const finite = v.pipe(v.number(), v.finite());
const amount = v.pipe(finite, v.minValue(0));
const label = v.union([v.string(), v.pipe(v.number(), v.safeInteger()), v.boolean()]);
const words = v.array(v.string());
const base64 = v.pipe(v.string(), v.regex(/^[A-Za-z0-9+/]*$/));
const flag = v.optional(v.literal(true));
const missingCodes = v.optional(words);
const amountFormat = { unit: v.optional(v.string()), dash: flag };
const shares = v.optional(v.array(v.number()));

const whole = (least: number, most: number): v.GenericSchema<number> =>
  v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));

const channel = { name: v.string(), shift: whole(-100, 60), centre: whole(-(2 ** 29), 2 ** 29) };
const units = whole(1 - MAX_LEAF_UNITS, MAX_LEAF_UNITS - 1);

function terms(fewest: number, heaviest: number): v.GenericSchema<Term[]> {
  const term = v.strictObject({ ...channel, weight: v.pipe(whole(-heaviest, heaviest), v.notValue(0)) });
  return v.pipe(v.array(term), v.minLength(fewest), v.maxLength(MAX_TERMS));
}

export const storedNumberSplit = v.strictObject({
  if: v.string(),
  atMost: v.union([v.number(), v.literal("Infinity")]),
  missing: side,
});
export const storedCategorySplit = v.strictObject({
  if: v.string(),
  in: v.array(v.string()),
  missing: side,
  unseen: side,
});
/** A rule's test may have `below` in place of `atMost`. */
export const storedStrictSplit = v.strictObject({ if: v.string(), below: finite, missing: side });
const storedRule = v.strictObject({
  when: v.array(v.looseObject({ side })),
  label: v.optional(label),
  value: v.optional(v.number()),
});
export const storedLabelLeaf = v.strictObject({ label, labels: v.optional(v.array(label)), shares });
export const storedValueLeaf = v.strictObject({
  value: v.number(),
  linear: v.optional(
    v.strictObject({
      intercept: units,
      terms: terms(1, MAX_LEAF_WEIGHT),
      low: units,
      high: units,
      shift: channel.shift,
    }),
  ),
});

function perNode<Item extends v.GenericSchema>(
  item: Item,
): v.GenericSchema<(v.InferOutput<Item> | null)[] | undefined> {
  return v.optional(v.array(v.nullable(item)));
}

/** As `perNode`, of finite numbers from `least`. A forest has millions, so only a faulty list is read by schemas. */
function numberPerNode(least: number): v.GenericSchema<(number | null)[] | undefined> {
  const isSound = (list: unknown): boolean =>
    Array.isArray(list) && list.every((each) => each === null || (Number.isFinite(each) && each >= least));
  return v.optional(v.lazy((list) => (isSound(list) ? v.any() : perNode(v.pipe(finite, v.minValue(least))))));
}

/** One tree's statistics, a list per field, with null where a node lacks it. */
export const storedStatistics = v.strictObject({
  weight: numberPerNode(0),
  rows: numberPerNode(0),
  counts: perNode(v.array(amount)),
  mean: numberPerNode(-Infinity),
  median: numberPerNode(-Infinity),
  impurity: numberPerNode(-Infinity),
  gain: numberPerNode(-Infinity),
});

const distribution = {
  missing: v.optional(amount),
  unseen: v.optional(amount),
  zeros: v.optional(amount),
  cuts: v.optional(v.strictTuple([finite, finite, finite])),
  beyond: v.optional(v.strictTuple([amount, amount, amount])),
};

const profile = v.strictObject({
  inputs: v.array(v.strictObject({ name: v.string(), ...distribution })),
  answers: v.strictObject({ rows: amount, labels: v.optional(v.array(amount)), ...distribution }),
});

const heldOutScore = v.optional(
  v.strictObject({
    metric: v.string(),
    value: finite,
    guessing: finite,
    fitted: finite,
    method: v.picklist(["holdout", "cross-validation", "file"]),
    split: v.picklist(["random", "blocks", "latest", "groups"]),
    rows: amount,
    spread: v.optional(finite),
    greedy: v.optional(finite),
    positive: v.optional(label),
    rarer: v.optional(v.strictObject({ label, rows: amount, found: amount, falsePositives: amount })),
  }),
);

const training = v.strictObject({
  rows: amount,
  settings: v.record(v.string(), v.unknown()),
  reading: v.optional(
    v.strictObject({
      na: v.optional(v.array(v.string())),
      decimal: v.optional(v.literal(",")),
      unnamedColumns: v.optional(amount),
      target: v.optional(v.strictObject(amountFormat)),
    }),
  ),
  ranges: v.array(v.nullable(v.strictTuple([finite, finite]))),
  missing: v.optional(v.array(v.string())),
  profile: v.optional(profile),
  digests: v.optional(v.array(v.strictObject({ inputs: base64, chance: amount, below: amount, rows: base64 }))),
  score: heldOutScore,
  lastScore: heldOutScore,
  sizes: v.optional(
    v.strictObject({
      metric: v.string(),
      points: v.array(
        v.strictObject({ leaves: amount, score: finite, alpha: v.optional(finite), chosen: v.boolean() }),
      ),
    }),
  ),
  path: v.optional(
    v.array(v.strictObject({ alpha: amount, leaves: amount, impurity: finite, score: v.optional(finite) })),
  ),
  pathMetric: v.optional(v.string()),
  importances: v.optional(
    v.strictObject({ metric: v.string(), columns: v.array(v.strictObject({ column: v.string(), loss: finite })) }),
  ),
  rules: v.optional(
    v.array(v.strictObject({ rows: amount, disagreeing: v.optional(amount), mean: v.optional(finite) })),
  ),
  notices: v.array(v.string()),
});

const inputs = v.array(
  v.variant("kind", [
    v.strictObject({
      name: v.string(),
      kind: v.literal("number"),
      precision: v.picklist(["f32", "f64"]),
      type: v.optional(v.picklist(["i8", "i16", "i32", "u8", "u16", "u32"])),
      sentinel: v.optional(whole(-(2 ** 31), 2 ** 32 - 1)),
      decimal: v.optional(v.literal(",")),
      grouped: flag,
      ...amountFormat,
      missingCodes,
      imported: flag,
    }),
    v.strictObject({
      name: v.string(),
      kind: v.literal("category"),
      categories: words,
      partial: flag,
      missingCodes,
      imported: flag,
    }),
    v.strictObject({
      name: v.string(),
      kind: v.literal("boolean"),
      spellings: words,
      nullable: flag,
      missingCodes,
      imported: flag,
    }),
    v.strictObject({
      name: v.string(),
      kind: v.literal("timestamp"),
      order: v.optional(v.picklist(DATE_ORDERS)),
      missingCodes,
    }),
  ]),
);

const computed = v.optional(
  v.array(
    v.strictObject({
      name: v.string(),
      formula: v.custom<Formula>(isFormula),
      precision: v.picklist(["f32", "f64"]),
    }),
  ),
);

const stream = v.strictObject({
  length: whole(1, MAX_WINDOW),
  hop: whole(1, MAX_WINDOW),
  breaks: v.strictObject({
    columns: words,
    clock: v.optional(v.strictObject({ column: v.string(), maxStep: amount })),
  }),
  inputs,
  computed,
  channels: v.array(v.strictObject(channel)),
  statistics: v.array(v.strictObject({ kind: v.picklist(STATISTIC_KINDS), channel: v.string(), shift: whole(0, 30) })),
});

export const storedModel = v.strictObject({
  format: v.literal(MODEL_SIGNATURE),
  version: v.literal(MODEL_VERSION),
  task: v.picklist(["classification", "regression"]),
  target: v.string(),
  labels: v.array(label),
  labelSpellings: v.optional(words),
  inputs,
  computed,
  sums: v.optional(v.array(v.strictObject({ name: v.string(), terms: terms(2, MAX_SUM_WEIGHT) }))),
  stream: v.optional(stream),
  ensemble: v.optional(
    v.strictObject({
      combine: v.picklist(["sum", "shares", "vote"]),
      arithmetic: v.picklist(["fixed", "f32", "f64"]),
      base: v.array(v.number()),
      multiplier: v.number(),
      divisor: v.number(),
      link: v.picklist(["identity", "sigmoid", "softmax", "exp", "softplus", "square"]),
      threshold: v.optional(v.strictObject({ label: v.number(), above: v.number() })),
    }),
  ),
  rules: v.optional(v.array(storedRule)),
  trees: v.array(v.strictObject({ output: v.number(), nodes: v.custom<unknown[]>(Array.isArray) })),
  training: v.optional(training),
  statistics: v.optional(v.array(storedStatistics)),
});

export type StoredModel = v.InferOutput<typeof storedModel>;
