// Formulas as Rust: the struct of features that the trees take, and the function that computes it from a reading.
// The type of a whole-number formula holds every step of it, so none can overflow.

import { isTime } from "../../calendar.ts";
import { type Algebra, foldFormula, formulaText, isFunction, operandNames, ROUNDING } from "../../model/formula.ts";
import type { ComputedFeature } from "../../model/model.ts";
import { type Code, code, join, lines } from "../code.ts";
import type { Computation } from "../program/program.ts";
import { TYPES } from "../program/scalars.ts";
import { atom, type CodeTerm, operationTerm } from "../terms.ts";
import { type Api, access, type Field, structDeclaration } from "./api.ts";
import { missingTests, unlessMissing } from "./conditions.ts";
import type { Call } from "./helpers.ts";
import { snakeNames } from "./names.ts";
import { braced, cast, converted, literal, stringLiteral, typeName } from "./syntax.ts";

/** What a formula's variable would hide. */
const IN_SCOPE = [
  ...["input", "is_time", "hour", "weekday", "month", "year"],
  ...["finite", "abs", "min", "max", "sqrt"].flatMap((name) => [`${name}_f32`, `${name}_f64`]),
];

/** Every feature as a field. A computed one's name is also that of the variable which holds it. */
export function featureFields({ fields }: Api, { features }: Pick<Computation, "features">): Field[] {
  const computed = features.slice(fields.length);
  const names = snakeNames(
    computed.map(({ input }) => input.name),
    [...IN_SCOPE, ...fields.map(({ name }) => name)],
  );
  const named = computed.map((typed, at): Field => {
    const sentinelName = typed.sentinel === undefined ? undefined : code`${typeName(typed.type)}::MIN`;
    return { ...typed, name: names[at], sentinelName };
  });
  return [...fields, ...named];
}

/** The names that the trees use: those of the record, where there is one. */
export function recordApi(caller: Api, computation: Computation | undefined): Api {
  if (!computation) return caller;
  const all = featureFields(caller, computation);
  const fields = computation.record.map((feature) => ({ ...all[feature], place: undefined }));
  return { ...caller, array: false, inputType: code`Features`, fields };
}

function readingOf(field: Field): Code {
  return field.computed ? field.name : access(field);
}

function operandTests(call: Call, field: Field): Code[] {
  const x = readingOf(field);
  if (field.input.kind !== "timestamp" || field.type !== TYPES.i64) return missingTests(field, x);
  return [code`!${call("is_time")}(${x})`, ...missingTests({ ...field, missing: field.missing.filter(isTime) }, x)];
}

function formulaCode(call: Call, fieldOf: (name: string) => Field, { computed, type, sentinelName }: Field): Code {
  const { formula, precision } = computed as ComputedFeature;
  const step = (term: CodeTerm): CodeTerm =>
    type.range ? term : atom(code`${call(`finite_${precision}`)}(${term.text})`);
  const algebra: Algebra<CodeTerm> = {
    constant(value) {
      const rounded = type.range ? value : ROUNDING[precision](value);
      if (Number.isNaN(rounded)) return atom(code`${precision}::NAN`);
      return { text: literal(rounded, type), binding: value < 0 ? 0 : 2 };
    },
    feature(name) {
      const field = fieldOf(name);
      const term = converted(atom(readingOf(field)), field.type, type);
      return field.type.range || (field.computed && field.type === type) ? term : step(term);
    },
    time(name, timestamps) {
      const seconds = timestamps.map(fieldOf).map((field) => atom(cast(access(field), field.type, TYPES.i64)));
      if (name === "elapsed") return converted(operationTerm("-", seconds), TYPES.i64, type);
      return converted(atom(code`${call(name)}(${seconds[0].text})`), TYPES.i32, type);
    },
    operation(operator, operands) {
      if (!isFunction(operator)) return step(operationTerm(operator, operands));
      const name = type.range ? code`${typeName(type)}::${operator}` : call(`${operator}_${precision}`);
      const texts = operands.map(({ text }) => text);
      return atom(code`${name}(${join(texts, ", ")})`);
    },
  };
  const tests = [...new Set(operandNames(formula))].flatMap((name) => operandTests(call, fieldOf(name)));
  return unlessMissing(tests, sentinelName ?? code`${precision}::NAN`, foldFormula(formula, algebra).text);
}

/** Paragraphs of the module. */
export function computationCode(caller: Api, computation: Computation | undefined, call: Call): Code[] {
  if (!computation) return [];
  const fields = featureFields(caller, computation);
  const byName = new Map(fields.map((field) => [field.input.name, field]));
  const steps = computation.steps.flatMap((feature) => {
    const field = fields[feature];
    return [
      code`// ${stringLiteral(formulaText((field.computed as ComputedFeature).formula))}`,
      code`let ${field.name}: ${typeName(field.type)} = ${formulaCode(call, (name) => byName.get(name) as Field, field)};`,
    ];
  });
  const stores = computation.record.map((feature) => {
    const field = fields[feature];
    if (field.computed) return code`${field.name},`;
    const value = field.enumName && field.place ? code`${field.enumName}::from_code(${access(field)})` : access(field);
    return code`${field.name}: ${value},`;
  });
  return [
    lines(["/// What the trees test.", structDeclaration(recordApi(caller, computation), "")]),
    lines([
      "/// Each formula is computed step by step as it was written, even where it could be shorter.",
      "#[allow(clippy::eq_op, clippy::erasing_op, clippy::identity_op, clippy::min_max, clippy::neg_multiply)]",
      braced(code`fn features(input: &Input) -> Features`, [...steps, braced(code`Features`, stores)]),
    ]),
  ];
}
