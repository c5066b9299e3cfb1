// From an ensemble's totals to its answer, step for step as src/model/evaluate.ts does it.

import { stepFloat } from "../../maths.ts";
import type { Ensemble } from "../../model/model.ts";
import { type Job, type Layout, totalsType } from "./job.ts";
import { block, type Lines, lines, literal } from "./syntax.ts";
import { TYPES } from "./types.ts";

export function isScaled({ multiplier, divisor }: Ensemble): boolean {
  return multiplier !== 1 || divisor !== 1;
}

function scoreFunction({ api, real }: Job, { multiplier, divisor }: Ensemble): string {
  return lines([
    divisor !== 1 && "/* Volatile, or -ffast-math would multiply by a rounded reciprocal. */",
    block(`static inline ${real.name} ${api.prefix}_score(${real.name} total)`, [
      multiplier !== 1 && `const volatile ${real.name} product = total * ${literal(multiplier, real)};`,
      divisor !== 1 && `const volatile ${real.name} divisor = ${literal(divisor, real)};`,
      `return ${multiplier === 1 ? "total" : "product"}${divisor === 1 ? "" : " / divisor"};`,
    ]),
  ]);
}

function score({ api, real, total }: Job, ensemble: Ensemble, of: string): string {
  const converted = total.range ? `(${real.name})${of}` : of;
  return isScaled(ensemble) ? `${api.prefix}_score(${converted})` : converted;
}

function linked(job: Job, ensemble: Ensemble, of: string): string {
  const { link } = ensemble;
  return link === "identity" ? score(job, ensemble, of) : `${job.api.prefix}_${link}(${score(job, ensemble, of)})`;
}

/** Whether the total of the threshold's label is over it, compared in the total's own type. */
function isOver({ total }: Job, index: number, above: number): string {
  const { range } = total;
  const nearest = total === TYPES.f32 ? Math.fround(above) : above;
  const bound = range ? Math.floor(above) : nearest > above ? stepFloat(nearest, -1) : nearest;
  if (bound < (range?.[0] ?? -Number.MAX_VALUE)) return "1";
  if (bound >= (range?.[1] ?? Infinity)) return "0";
  // -ffast-math may read the tiniest negative number as 0, and a library's `>= 0` is stored as over that.
  const tiniest = total === TYPES.f32 ? stepFloat(0, -1) : -Number.MIN_VALUE;
  return bound === tiniest ? `totals[${index}] >= 0` : `totals[${index}] > ${literal(bound, total)}`;
}

function label(job: Job, ensemble: Ensemble): Lines {
  const { prefix, labels } = job.api;
  const { threshold, base } = ensemble;
  if (threshold && labels.length === 2) {
    const over = isOver(job, base.length === 1 ? 0 : threshold.label, threshold.above);
    return [
      "(void)totals;",
      `return ${over} ? ${labels[threshold.label].name} : ${labels[1 - threshold.label].name};`,
    ].slice(over.length === 1 ? 0 : 1);
  }
  const first = threshold?.label === 0 ? 1 : 0;
  const others = threshold && threshold.label > 0 ? `label != ${threshold.label} && ` : "";
  // Scaling keeps whole totals in order, but may round two floating ones to a tie.
  const rounds = !job.total.range && isScaled(ensemble);
  const eachLabel = (from: number): string => `for (unsigned label = ${from}; label < ${labels.length}; label++)`;
  return [
    threshold && `if (${isOver(job, threshold.label, threshold.above)}) return ${labels[threshold.label].name};`,
    rounds && `${eachLabel(0)} totals[label] = ${score(job, ensemble, "totals[label]")};`,
    `unsigned best = ${first};`,
    block(eachLabel(first + 1), [`if (${others}totals[label] > totals[best]) best = label;`]),
    `return ${prefix}_label_at(best);`,
  ];
}

function shares(job: Job, ensemble: Ensemble): Lines {
  const { api, total, real } = job;
  const count = ensemble.base.length;
  const each = `for (unsigned label = 0; label < ${count}; label++)`;
  const narrowed = real === TYPES.f32 ? "" : "(float)";
  if (count < api.labels.length) {
    const second = ensemble.link === "softmax" ? "1.0f" : narrowed + linked(job, ensemble, "totals[0]");
    return [`probabilities[1] = ${second};`, "probabilities[0] = 1.0f - probabilities[1];"];
  }
  if (ensemble.link !== "softmax") {
    return [block(each, [`probabilities[label] = ${narrowed}${linked(job, ensemble, "totals[label]")};`])];
  }
  // Whole totals are subtracted first, while they are exact; unsigned, since the gap may need all 32 bits.
  const gap = total.range
    ? `-${score(job, ensemble, "((uint32_t)highest - (uint32_t)totals[label])")}`
    : `${score(job, ensemble, "totals[label]")} - ${score(job, ensemble, "highest")}`;
  return [
    `${total.name} highest = totals[0];`,
    block(each, ["if (totals[label] > highest) highest = totals[label];"]),
    "float sum = 0.0f;",
    block(each, [`probabilities[label] = ${narrowed}${api.prefix}_exp(${gap});`, "sum += probabilities[label];"]),
    `${each} probabilities[label] /= sum;`,
  ];
}

/** Makes the layout of an ensemble's trees into one that answers, as a single tree's does. */
export function combine(job: Job, ensemble: Ensemble, trees: Layout): Layout {
  const { api, total, probabilities } = job;
  const declaration = `${totalsType(job)} totals[${ensemble.base.length}];`;
  // One assignment each: an initialiser would link memset, or on AVR be copied from static RAM.
  const sum = [...ensemble.base.map((start, index) => `totals[${index}] = ${literal(start, total)};`), trees.body];
  const answer = api.labels.length > 0 ? label(job, ensemble) : [`return ${linked(job, ensemble, "totals[0]")};`];
  const shared = `${api.prefix}_add_trees(const ${api.inputType} *input, ${totalsType(job)} *totals)`;
  const totals = probabilities ? [declaration, `${api.prefix}_add_trees(input, totals);`] : [declaration, ...sum];
  const body = lines([...totals, ...answer]);
  const filling = probabilities ? lines([...totals, ...shares(job, ensemble)]) : undefined;
  return {
    definitions: [
      ...trees.definitions,
      ...(probabilities ? [block(`ESPALIER_APART void ${shared}`, sum)] : []),
      ...(`${body}${filling}`.includes(`${api.prefix}_score(`) ? [scoreFunction(job, ensemble)] : []),
    ],
    body,
    shares: filling,
  };
}
