// The trees of firmware JSON, as docs/firmware-json.md specifies them.

import * as v from "valibot";
import { floatReading } from "../../maths.ts";
import { missingNumbers, spellingPlaces } from "../../model/features.ts";
import { type Input, type Model, type Term, type Test, UNSEEN } from "../../model/model.ts";
import { MAX_TERMS } from "../../model/sums.ts";
import {
  comparedValues,
  floatOfBits,
  isSplit,
  membershipTest,
  type Outline,
  thresholdTest,
} from "../outline/outline.ts";
import type { ReadTerm, SumTests } from "../sums.ts";

const WORDS = v.array(v.pipe(v.number(), v.integer()));
const DOCUMENT = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    interface: v.object({ inputs: v.array(v.object({ name: v.optional(v.string()), type: v.optional(v.string()) })) }),
    arithmetic: v.string(),
    leaves: WORDS,
    pool: WORDS,
    splits: WORDS,
    trees: WORDS,
    terms: v.optional(WORDS, []),
    linear: v.optional(WORDS, []),
  }),
);

type Document = v.InferOutput<typeof DOCUMENT>;

function pairAt(words: readonly number[], at: number): bigint {
  return (BigInt(words[at] ?? 0) << 32n) + BigInt(words[at + 1] >>> 0);
}

/** `features` has the feature of each of the interface's inputs, which leave out the timestamps. */
function testAt(
  values: readonly Input[],
  features: readonly number[],
  { interface: device, splits, pool }: Document,
  at: number,
): Test | undefined {
  const [place, operand] = [splits[at] >> 1, splits[at + 1]];
  const feature = features[place];
  const missing = splits[at] & 1 ? "left" : "right";
  const input = values[feature];
  if (!input) return undefined;
  if (input.kind === "category" || input.kind === "boolean") {
    const inSet = (bit: number): boolean => ((pool[operand + (bit >> 5)] >> (bit & 31)) & 1) === 1;
    const bitOf = (code: number): number =>
      input.kind === "boolean" ? spellingPlaces(input)[code] : code === UNSEEN ? input.categories.length : code;
    const codes = input.kind === "boolean" ? [0, 1] : [UNSEEN, ...input.categories.keys()];
    return {
      ...membershipTest(
        feature,
        codes.filter((code) => inSet(bitOf(code))),
      ),
      missing,
    };
  }
  const type = device.inputs[place].type;
  const key = type === "f64" || type === "u32" || type === "i64" ? pairAt(pool, operand) : BigInt(operand);
  const float = (bytes: number): number => (key < 0 ? -floatOfBits(-key, bytes) : floatOfBits(key, bytes));
  const value = type === "f32" ? float(4) : type === "f64" ? float(8) : Number(key);
  return thresholdTest(input, feature, type === "f32" && !("formula" in input) ? floatReading(value) : value, missing);
}

function leafAt({ ensemble, labels }: Model, { arithmetic, leaves }: Document, index: number): Outline {
  const count = ensemble?.combine === "shares" ? labels.length : 1;
  const numberAt = (at: number): number => {
    if (ensemble?.combine === "vote" || arithmetic === "fixed") return leaves[at];
    return arithmetic === "f32" ? floatOfBits(BigInt(leaves[at] >>> 0), 4) : floatOfBits(pairAt(leaves, 2 * at), 8);
  };
  return { numbers: Array.from({ length: count }, (_, at) => numberAt(index * count + at)) };
}

function runAt({ terms }: Document, features: readonly number[], first: number): ReadTerm[] {
  const run: ReadTerm[] = [];
  for (let at = 4 * first, more = first >= 0; more && run.length <= MAX_TERMS; at += 4) {
    const [word, shift, centre, weight] = terms.slice(at, at + 4);
    run.push({ feature: features[word >> 1], shift, centre, weight });
    more = (word & 1) === 1;
  }
  return run;
}

/** None if the text is no firmware JSON. */
export function firmwareOutlines(model: Model, json: string, sums: SumTests): Outline[] {
  const parsed = v.safeParse(DOCUMENT, json);
  if (!parsed.success) return [];
  const document = parsed.output;
  const { splits, trees } = document;
  const values = comparedValues(model);
  const indices = new Map<unknown, number>(values.map(({ name }, feature) => [name, feature]));
  const features = document.interface.inputs.map(({ name }) => indices.get(name) ?? -1);
  const codes = values.map((input) => missingNumbers(input).map(Math.fround));
  const nodes: Outline[] = Array(splits.length >> 2);
  const termsAt = (first: number): Term[] => sums.named(runAt(document, features, first));
  const nodeAt = (reference: number): Outline => {
    if (reference >= 0) return nodes[reference] ?? {};
    const leaf = -1 - reference;
    if (document.linear.length === 0) return leafAt(model, document, leaf);
    const [first, low, high] = document.linear.slice(3 * leaf, 3 * leaf + 3);
    return sums.linear(termsAt(first), { intercept: document.leaves[leaf], low, high });
  };
  for (let index = nodes.length - 1; index >= 0; index--) {
    const [left, right] = [nodeAt(splits[4 * index + 2]), nodeAt(splits[4 * index + 3])];
    if (splits[4 * index] < 0) {
      nodes[index] = sums.split(termsAt(-1 - splits[4 * index]), splits[4 * index + 1], left, right);
      continue;
    }
    const test = testAt(values, features, document, 4 * index);
    // The two splits that carry a missing-value code would double the paths. Every probe of a missing value tries it.
    const atCode = test?.kind === "number" && codes[test.feature].includes(Math.fround(test.threshold));
    nodes[index] = atCode && isSplit(left) && left.left === right ? right : { test, left, right };
  }
  const roots = trees.filter((_, at) => at % 2 === 0).map(nodeAt);
  // With rules, an ensemble's totals start in trees of their own. They go last, so that the others match the model's.
  const starts = model.rules ? Math.max(0, roots.length - model.trees.length) : 0;
  return [...roots.slice(starts), ...roots.slice(0, starts)];
}
