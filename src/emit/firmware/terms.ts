// Sums and linear leaves for firmware: the arrays that hold them in the JSON, and the code that totals them in a reader.

import type { Leaf, Model, Term } from "../../model/model.ts";
import { isSum, termsKey } from "../../model/sums.ts";
import { linearLeaves } from "../../model/tree.ts";
import type { Api } from "../c/api.ts";
import { Macros } from "../c/macros.ts";
import { type SumHelper, sumHelpers } from "../c/sums.ts";
import { block, type Code, code, lines } from "../code.ts";
import type { TypedInput } from "../program/program.ts";
import { TYPES } from "../program/scalars.ts";
import { keyOfValue, pairOf } from "./words.ts";

export function hasTerms(model: Model): boolean {
  return model.features.some(isSum) || linearLeaves(model).length > 0;
}

/** The `codes` and `terms` of the JSON, in which each different run of terms is held once. */
export class TermWords {
  readonly codes: number[] = [];
  readonly terms: number[] = [];
  private readonly firsts = new Map<string, number>();
  private readonly read = new Set<number>();
  private readonly inputs: readonly TypedInput[];

  constructor(inputs: readonly TypedInput[]) {
    this.inputs = inputs;
  }

  /** The index of the run's first term. */
  place(run: readonly Term[]): number {
    const key = termsKey(run);
    const known = this.firsts.get(key);
    if (known !== undefined) return known;
    const first = this.terms.length / 4;
    this.firsts.set(key, first);
    for (const [at, { name, shift, centre, weight }] of run.entries()) {
      this.terms.push(2 * this.operand(name) + Number(at < run.length - 1), shift, centre, weight);
    }
    return first;
  }

  /** A leaf's intercept, and then its words in `linear`. A constant leaf has no terms. */
  leaf({ value, linear }: Leaf, shift: number): number[] {
    if (linear) return [linear.intercept, this.place(linear.terms), linear.low, linear.high];
    const units = value * 2 ** shift;
    return [units, -1, units, units];
  }

  private operand(name: string): number {
    const index = this.inputs.findIndex(({ input }) => input.name === name);
    const { missing, sentinel, type } = this.inputs[index];
    for (const value of this.read.has(index) ? [] : missing) {
      if (value !== sentinel) this.codes.push(index, ...pairOf(keyOfValue(value, type.name)));
    }
    this.read.add(index);
    return index;
  }
}

/** The function `NAME_total`, after the helpers that it shares with a plain header. It can read every number input. The binary reader has its `own`. */
export function totalFunctions(api: Api, own?: Code): Code[] {
  const { prefix, fields } = api;
  const macros = new Macros();
  const helpers = new Map<SumHelper, Code>();
  const helper = (name: string): Code => {
    if (!helpers.has(name as SumHelper)) helpers.set(name as SumHelper, definitions[name as SumHelper]());
    return code`${prefix}_${name as Code}`;
  };
  const definitions = sumHelpers({ api, macros, helper } as Parameters<typeof sumHelpers>[0]);
  const numbers = [...fields.entries()].filter(
    ([, { input }]) => input.kind === "number" || input.kind === "timestamp",
  );
  const routes = [
    {
      has: (at: number) => fields[at].type === TYPES.f32,
      bits: () => code`key < 0 ? (uint32_t)-key | 0x80000000u : (uint32_t)key`,
    },
    {
      has: (at: number) => fields[at].type === TYPES.f64,
      bits: () => code`${helper("round_double")}(key < 0 ? (uint64_t)-key | (uint64_t)1 << 63 : (uint64_t)key)`,
    },
    { has: (at: number) => !!fields[at].type.range, bits: () => code`${helper("round_64")}((uint64_t)key, key < 0)` },
  ];
  const cases = routes.flatMap(({ has, bits }) => {
    const labels = numbers.flatMap(([at]) => (has(at) ? code`case ${at}:` : []));
    return labels.length > 0 ? [...labels, code`  return ${bits()};`] : [];
  });
  const nearest = lines([
    "/* The bits of the float nearest to the reading that has this key. */",
    block(code`static inline uint32_t ${prefix}_key_bits(espalier_key key, int32_t index)`, [
      cases.length === 0 && "(void)key;",
      block("switch (index)", [...cases, "default: return 0;"]),
    ]),
  ]);
  const total = code`/* The total of the terms from \`first\` to the end of their run. */
static inline int32_t ${prefix}_total(const espalier_model *m, int32_t first, const void *input) {
  int32_t total = 0;
  for (const int32_t *term = m->terms + 4 * first;; term += 4) {
    const espalier_key key = espalier_operand(m, term[0] >> 1, input);
    if (key != ESPALIER_MISSING) {
      total += term[3] * ${helper("quantise")}(${prefix}_key_bits(key, term[0] >> 1), (int)term[1], term[2]);
    }
    if (!(term[0] & 1)) return total;
  }
}`;
  return macros.around([...helpers.values(), nearest, own ?? total]);
}
