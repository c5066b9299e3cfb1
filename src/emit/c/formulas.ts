// Formulas as C: the record of features that the trees take, and the function that computes it from a reading.

import { DAY, isTime } from "../../calendar.ts";
import {
  type Algebra,
  foldFormula,
  formulaText,
  isFunction,
  operandNames,
  ROUNDING,
  type TimeFunction,
} from "../../model/formula.ts";
import type { ComputedFeature } from "../../model/model.ts";
import { block, type Code, code, join, lines } from "../code.ts";
import { nameGiver } from "../identifiers.ts";
import type { Computation } from "../program/program.ts";
import { type Scalar, TYPES } from "../program/scalars.ts";
import { atom, type CodeTerm, operationTerm } from "../terms.ts";
import { type Api, access, type Field } from "./api.ts";
import { type FormulaHelpers, formulaHelpers, type NumberType } from "./formula-helpers.ts";
import { fieldNames } from "./names.ts";
import { literal, mention, typeName } from "./syntax.ts";

/** Every feature as a field. A computed one's name is also that of the variable which holds it. */
export function featureFields(caller: Api, { features }: Pick<Computation, "features">): Field[] {
  const computed = features.slice(caller.fields.length);
  const give = nameGiver(["input", "features", ...caller.fields.map(({ name }) => name)]);
  const names = fieldNames(computed.map(({ input }) => input.name)).map(give);
  const fields = computed.map(({ sentinel, type }, at): Field => {
    return {
      ...computed[at],
      name: names[at],
      sentinelName: sentinel === undefined ? undefined : literal(sentinel, type),
    };
  });
  return [...caller.fields, ...fields];
}

/** The names that the trees use: those of the record, where there is one. */
export function recordApi(caller: Api, computation: Computation | undefined): Api {
  if (!computation) return caller;
  const all = featureFields(caller, computation);
  const fields = computation.record.map((feature) => ({ ...all[feature], place: undefined }));
  return { ...caller, array: false, inputType: code`${caller.prefix}_features`, fields };
}

interface Printing {
  readonly helpers: FormulaHelpers;
  fieldOf(name: string): Field;
}

function readingOf(field: Field): Code {
  return field.computed ? field.name : access(field);
}

/** The conditions under which a field is missing, NaN aside. */
function missingTests({ helpers }: Printing, field: Field): Code[] {
  const { input, type, missing, sentinel, sentinelName } = field;
  const wide = input.kind === "timestamp" && type === TYPES.i64;
  const tests = missing.flatMap((value) =>
    wide && !isTime(value)
      ? []
      : code`${readingOf(field)} == ${value === sentinel ? sentinelName : literal(value, type)}`,
  );
  return wide ? [code`!${helpers.call("is_time")}(${readingOf(field)})`, ...tests] : tests;
}

/** A whole number: of 64 bits for `elapsed`, and otherwise of 32. An unsigned timestamp needs no 64-bit division. */
function timeCode({ helpers, fieldOf }: Printing, name: TimeFunction, timestamps: readonly string[]): Code {
  const [field, earlier] = timestamps.map(fieldOf);
  const seconds = readingOf(field);
  if (name === "elapsed") return code`((int64_t)${seconds} - ${readingOf(earlier)})`;
  const narrow = field.type === TYPES.u32;
  if (name === "hour") return narrow ? code`(${seconds} / 3600 % 24)` : code`${helpers.call("hour")}(${seconds})`;
  const days = narrow ? code`(int32_t)(${seconds} / ${DAY})` : code`${helpers.call("days")}(${seconds})`;
  if (name === "weekday") return code`((${days} + 719162) % 7 + 1)`;
  return code`(${helpers.call("months")}(${days}) ${name === "month" ? "% 12 + 1" : "/ 12"})`;
}

function converted(value: Code, from: Scalar | undefined, to: Scalar): Code {
  return from === to ? value : code`(${typeName(to)})${value}`;
}

function formulaCode(printing: Printing, { formula, precision }: ComputedFeature, { type, sentinelName }: Field): Code {
  const { helpers, fieldOf } = printing;
  const kind = type.name as NumberType;
  const step = (term: CodeTerm): CodeTerm => (type.range ? term : atom(code`${helpers.call(precision)}(${term.text})`));
  // Where int has 16 bits, a step of 16 bits is never narrowed. Elsewhere it has to be, and the cast says so.
  const argument = ({ text, binding }: CodeTerm): Code =>
    type === TYPES.i16 && binding < 2 ? code`(int16_t)(${text})` : text;
  const algebra: Algebra<CodeTerm> = {
    constant(value) {
      const text = literal(type.range ? value : ROUNDING[precision](value), type);
      return {
        text: type.bytes > 2 && type.range ? converted(text, undefined, type) : text,
        binding: value < 0 ? 0 : 2,
      };
    },
    feature(name) {
      const field = fieldOf(name);
      const term = atom(converted(readingOf(field), field.type, type));
      return field.type.range || (field.computed && field.type === type) ? term : step(term);
    },
    time: (name, timestamps) => atom(converted(timeCode(printing, name, timestamps), undefined, type)),
    operation(operator, operands) {
      if (!isFunction(operator)) return step(operationTerm(operator, operands));
      const name = operator === "sqrt" ? helpers.call(`${precision}_sqrt`) : helpers.call(`${kind}_${operator}`);
      return atom(code`${name}(${join(operands.map(argument), ", ")})`);
    },
  };
  const value = argument(foldFormula(formula, algebra));
  const tests = [...new Set(operandNames(formula))].flatMap((name) => missingTests(printing, fieldOf(name)));
  if (tests.length === 0) return value;
  return code`${join(tests, " || ")}\n    ? ${type.range ? converted(sentinelName as Code, undefined, type) : code`${helpers.call(`${precision}_nan`)}()`}\n    : ${value}`;
}

const EXACT_FLOATS = code`#if defined(__FAST_MATH__) || defined(__RECIPROCAL_MATH__) || \\
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || (defined(__FLT_EVAL_METHOD__) && __FLT_EVAL_METHOD__ == 2)
#error "This model has formulas over fractions, which -ffast-math and x87 arithmetic would round differently. Compile this file with -fno-fast-math, and on 32-bit x86 with -msse2 -mfpmath=sse."
#endif`;

/** Paragraphs at file scope. */
export function computationCode(caller: Api, computation: Computation | undefined): Code[] {
  if (!computation) return [];
  const { prefix } = caller;
  const { inputType, fields: members } = recordApi(caller, computation);
  const fields = featureFields(caller, computation);
  const byName = new Map(fields.map((field) => [field.input.name, field]));
  const printing = { helpers: formulaHelpers(prefix), fieldOf: (name: string): Field => byName.get(name) as Field };
  const steps = computation.steps.map((feature) => fields[feature]);
  const body = steps.flatMap((field) => {
    const computed = field.computed as ComputedFeature;
    const value = formulaCode(printing, computed, field);
    return [
      code`/* ${mention(formulaText(computed.formula))} */`,
      code`const ${typeName(field.type)} ${field.name} = ${value};`,
    ];
  });
  const stores = computation.record.map(
    (feature) => code`features->${fields[feature].name} = ${readingOf(fields[feature])};`,
  );
  const head = code`static inline const ${inputType} *${prefix}_compute_features(const ${caller.inputType} *input, ${inputType} *features)`;
  const record = block(
    "typedef struct",
    members.map(({ type, name }) => code`${typeName(type)} ${name};`),
  );
  return [
    ...(steps.some(({ type }) => !type.range) ? [EXACT_FLOATS] : []),
    lines(["/* What the trees test. */", code`${record} ${inputType};`]),
    ...printing.helpers.used(),
    block(head, [...body, ...stores, "return features;"]),
  ];
}

/** The parameter of a function that a caller gives a reading to, and its first statements. `input` is then in scope. */
export function entryCode(caller: Api, computation: Computation | undefined): { parameter: Code; opening: Code[] } {
  const { prefix, inputType } = caller;
  if (!computation) return { parameter: code`const ${inputType} *input`, opening: [] };
  return {
    parameter: code`const ${inputType} *reading`,
    opening: [
      code`${prefix}_features features;`,
      code`const ${prefix}_features *input = ${prefix}_compute_features(reading, &features);`,
    ],
  };
}
