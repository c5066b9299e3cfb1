// An ensemble's totals, decision and probabilities as C.

import { stepFloat } from "../../maths.ts";
import { block, type Code, code, lines } from "../code.ts";
import type { Decision, DecisionThreshold, Normalisation, Totals } from "../program/program.ts";
import { TYPES } from "../program/scalars.ts";
import { literal, typeName } from "./syntax.ts";
import type { Layout, Unit } from "./unit.ts";

/** A statement that adds to a total. C++20 warns of `+=` on a volatile, which a floating total is. */
export function addTo({ type }: Totals, index: Code | number, amount: Code): Code {
  return type.range ? code`totals[${index}] += ${amount};` : code`totals[${index}] = totals[${index}] + ${amount};`;
}

export function addVote(totals: Totals): Code {
  return totals.type.range ? code`totals[vote]++;` : addTo(totals, code`vote`, code`1`);
}

/** How `totals` is declared. Volatile keeps each rounding, in order, under -ffast-math and on x87. */
export function totalsType({ type }: Totals): Code {
  return code`${!type.range && "volatile "}${typeName(type)}`;
}

/** The totals being printed, and whether the function that scales one has been called. */
interface Scoring {
  readonly unit: Unit;
  readonly totals: Totals;
  scales: boolean;
}

function scoreFunction({ unit: { api, program }, totals: { multiplier, divisor } }: Scoring): Code {
  const real = typeName(program.real);
  return lines([
    divisor !== 1 && "/* Volatile, or -ffast-math would multiply by a rounded reciprocal. */",
    block(code`static inline ${real} ${api.prefix}_score(${real} total)`, [
      multiplier !== 1 && code`const volatile ${real} product = total * ${literal(multiplier, program.real)};`,
      divisor !== 1 && code`const volatile ${real} divisor = ${literal(divisor, program.real)};`,
      code`return ${multiplier === 1 ? "total" : "product"}${divisor !== 1 && " / divisor"};`,
    ]),
  ]);
}

function score(scoring: Scoring, total: Code): Code {
  const { unit, totals } = scoring;
  const converted = totals.type.range ? code`(${typeName(unit.program.real)})${total}` : total;
  scoring.scales ||= totals.scaled;
  return totals.scaled ? code`${unit.api.prefix}_score(${converted})` : converted;
}

function linked(scoring: Scoring, total: Code): Code {
  const { link } = scoring.totals;
  if (link === "identity" || link === "softmax") return score(scoring, total);
  return code`${scoring.unit.helper(link)}(${score(scoring, total)})`;
}

function isOver({ type }: Totals, { total, bound }: DecisionThreshold): Code {
  if (typeof bound === "boolean") return code`${Number(bound)}`;
  // -ffast-math may read the tiniest negative number as 0, and a library's `>= 0` is stored as over that.
  const tiniest = type === TYPES.f32 ? stepFloat(0, -1) : -Number.MIN_VALUE;
  return bound === tiniest ? code`totals[${total}] >= 0` : code`totals[${total}] > ${literal(bound, type)}`;
}

function decide(scoring: Scoring, decision: Decision): Code {
  const { unit, totals } = scoring;
  if (totals.shift !== undefined) return code`return ${unit.helper("to_float")}(totals[0], ${totals.shift});`;
  if (decision.kind === "value") return code`return ${linked(scoring, code`totals[0]`)};`;
  const { labels } = unit.api;
  const { threshold, rivals, rescale } = decision;
  const [first] = rivals;
  if (threshold && rivals.length === 1) {
    return lines([
      typeof threshold.bound === "boolean" && "(void)totals;",
      code`return ${isOver(totals, threshold)} ? ${labels[threshold.label].name} : ${labels[first].name};`,
    ]);
  }
  const others = !!threshold?.label && code`label != ${threshold.label} && `;
  const eachLabel = (from: number): Code => code`for (unsigned label = ${from}; label < ${labels.length}; label++)`;
  return lines([
    threshold && code`if (${isOver(totals, threshold)}) return ${labels[threshold.label].name};`,
    rescale && code`${eachLabel(0)} totals[label] = ${score(scoring, code`totals[label]`)};`,
    code`unsigned best = ${first};`,
    block(eachLabel(first + 1), [code`if (${others}totals[label] > totals[best]) best = label;`]),
    code`return ${unit.helper("label_at")}(best);`,
  ]);
}

function normalise(scoring: Scoring, normalisation: Normalisation): Code {
  const { unit, totals } = scoring;
  const each = code`for (unsigned label = 0; label < ${totals.base.length}; label++)`;
  const narrowed = unit.program.real !== TYPES.f32 && "(float)";
  const total = code`totals[label]`;
  if (normalisation === "each")
    return block(each, [code`probabilities[label] = ${narrowed}${linked(scoring, total)};`]);
  if (normalisation !== "softmax") {
    const second = normalisation === "certain" ? "1.0f" : code`${narrowed}${linked(scoring, code`totals[0]`)}`;
    return lines([code`probabilities[1] = ${second};`, "probabilities[0] = 1.0f - probabilities[1];"]);
  }
  // Whole totals are subtracted first, while they are exact; unsigned, since the gap may need all 32 bits.
  const gap = totals.type.range
    ? code`-${score(scoring, code`((uint32_t)highest - (uint32_t)totals[label])`)}`
    : code`${score(scoring, total)} - ${score(scoring, code`highest`)}`;
  return lines([
    code`${typeName(totals.type)} highest = totals[0];`,
    block(each, ["if (totals[label] > highest) highest = totals[label];"]),
    "float sum = 0.0f;",
    block(each, [
      code`probabilities[label] = ${narrowed}${unit.helper("exp")}(${gap});`,
      "sum += probabilities[label];",
    ]),
    code`${each} probabilities[label] /= sum;`,
  ]);
}

/** Makes the layout of an ensemble's trees into one that predicts, as a single tree's does. */
export function withDecision(unit: Unit, totals: Totals, trees: Layout): Layout {
  const { prefix, inputType } = unit.api;
  const { base, type, decision, normalisation } = totals;
  const scoring = { unit, totals, scales: false };
  const declaration = code`${totalsType(totals)} totals[${base.length}];`;
  // One assignment each: an initialiser would link memset, or on AVR be copied from static RAM.
  const sum = [...base.map((start, index) => code`totals[${index}] = ${literal(start, type)};`), trees.body];
  const added = normalisation ? [declaration, code`${prefix}_add_trees(input, totals);`] : [declaration, ...sum];
  const body = lines([...added, decide(scoring, decision)]);
  const probabilities = normalisation && lines([...added, normalise(scoring, normalisation)]);
  const shared = code`${prefix}_add_trees(const ${inputType} *input, ${totalsType(totals)} *totals)`;
  return {
    definitions: [
      ...trees.definitions,
      ...(normalisation ? [block(code`${unit.macros.use("ESPALIER_APART")} void ${shared}`, sum)] : []),
      ...(scoring.scales ? [scoreFunction(scoring)] : []),
    ],
    body,
    probabilities,
  };
}
