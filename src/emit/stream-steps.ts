// The statements that keep up a stream's totals and compute a window's features. They are whole-number arithmetic,
// which languages write alike but for what a `Spelling` gives. model/stream/windows.ts is the reference.

import { foldFormula } from "../model/formula.ts";
import type { Stream } from "../model/model.ts";
import {
  COARSE_PERIODS,
  isSlow,
  needsClamp,
  type Operand,
  SHORT,
  STATISTICS,
  TOTALS,
  type Total,
  totalOf,
} from "../model/stream/statistics.ts";
import { block, type Code, code, join } from "./code.ts";
import { type Scalar, TYPES } from "./program/scalars.ts";
import { type ChannelPlan, planChannels, totalName, totalType } from "./program/stream.ts";
import { atom, type CodeTerm, operationTerm } from "./terms.ts";

/** The statements and expressions that a language may write otherwise than C. */
export interface Syntax {
  when(condition: Code, body: readonly Code[]): Code;
  /** `when`, for one short statement. */
  guard(condition: Code, statement: Code): Code;
  choose(condition: Code, yes: Code, no: Code): Code;
  isZero(value: Code): Code;
  isNotZero(value: Code): Code;
  increment(variable: Code): Code;
  abs(value: Code): Code;
  /** The absolute difference of two 16-bit values, which has 16 unsigned bits. */
  distance(a: Code, b: Code): Code;
  /** A value of `type` where one of 32 bits is wanted. */
  widen(value: Code, type: Scalar): Code;
}

/** The syntax that C and JavaScript share. */
export function cSyntax(cast: Spelling["cast"]): Syntax {
  const unsigned = (value: Code): Code => cast(TYPES.u16, value);
  return {
    when: (condition, body) => block(code`if (${condition})`, body),
    guard: (condition, statement) => code`if (${condition}) ${statement}`,
    choose: (condition, yes, no) => code`${condition} ? ${yes} : ${no}`,
    isZero: (value) => (value.includes(" ") ? code`!(${value})` : code`!${value}`),
    isNotZero: (value) => value,
    increment: (variable) => code`${variable}++;`,
    abs: (value) => code`${value} < 0 ? -${value} : ${value}`,
    distance: (a, b) =>
      unsigned(code`(${a} > ${b} ? ${unsigned(a)} - ${unsigned(b)} : ${unsigned(b)} - ${unsigned(a)})`),
    widen: (value) => value,
  };
}

export interface Spelling {
  readonly syntax: Syntax;
  /** A variable of the state. */
  state(name: Code): Code;
  declare(type: Scalar, name: Code, value: Code, changes?: boolean): Code;
  /** `value`, which needs no brackets, as another type. */
  cast(type: Scalar, value: Code): Code;
  /** A channel's quantised sample, by the channel's index. `last` stands in for a missing one. */
  sample(channel: number, last: Code): Code;
  /** A 32-bit value clamped to 16 bits. */
  clamp(value: Code): Code;
  /** The place for a window's feature, by its index. */
  feature(index: number): Code;
  /** The statement that returns no answer. */
  readonly pending: Code;
}

interface Printing {
  readonly spelling: Spelling;
  readonly hop: number;
  readonly hops: number;
}

function hopStart({ spelling: { state }, hops }: Printing, { id, totals }: ChannelPlan): Code[] {
  return totals.flatMap((total) =>
    Array.from({ length: hops }, (_, at) => {
      const age = hops - 1 - at;
      const fresh = total === "min" || total === "max" ? code`x_${id}` : code`0`;
      return code`${state(totalName(total, age, id))} = ${age > 0 ? state(totalName(total, age - 1, id)) : fresh};`;
    }),
  );
}

function coarseStep({ syntax, state, declare }: Spelling, total: keyof typeof COARSE_PERIODS, id: Code): Code[] {
  const [run, lastRun, count] = [code`${total}run_${id}`, code`${total}lastRun_${id}`, code`count`].map(state);
  const period = COARSE_PERIODS[total];
  const change = code`${total}change_${id}`;
  return [
    code`${run} += ${syntax.widen(code`x_${id}`, TYPES.i16)};`,
    syntax.when(syntax.isZero(code`${count} & ${period - 1}`), [
      declare(TYPES.i32, change, code`${run} - ${lastRun}`),
      syntax.guard(
        code`${syntax.isNotZero(state(code`hops`))} || ${count} > ${period}`,
        code`${state(totalName(total, 0, id))} += ${syntax.abs(change)};`,
      ),
      code`${lastRun} = ${run};`,
      code`${run} = 0;`,
    ]),
  ];
}

/** The state's `count` already includes this sample. */
function sampleSteps({ spelling }: Printing, { id, totals }: ChannelPlan): Code[] {
  const { state, declare } = spelling;
  const { when, guard, increment, distance, widen } = spelling.syntax;
  const [x, last, step, direction] = [
    code`x_${id}`,
    state(code`last_${id}`),
    code`step_${id}`,
    state(code`direction_${id}`),
  ];
  const update = (total: Total): Code[] => {
    const kept = state(totalName(total, 0, id));
    switch (total) {
      case "sum":
        return [code`${kept} += ${widen(x, TYPES.i16)};`];
      case "min":
      case "max":
        return [guard(code`${x} ${total === "min" ? "<" : ">"} ${kept}`, code`${kept} = ${x};`)];
      case "steps":
        return [code`${kept} += ${widen(step, TYPES.u16)};`];
      case "maxStep":
        return [guard(code`${step} > ${kept}`, code`${kept} = ${step};`)];
      case "rises":
        return [guard(code`${x} > ${last}`, increment(kept))];
      case "turns":
        return [
          when(code`${x} > ${last}`, [guard(code`${direction} < 0`, increment(kept)), code`${direction} = 1;`]),
          when(code`${x} < ${last}`, [guard(code`${direction} > 0`, increment(kept)), code`${direction} = -1;`]),
        ];
      default:
        return coarseStep(spelling, total, id);
    }
  };
  const stepped = totals.includes("steps") || totals.includes("maxStep");
  return [
    ...(stepped ? [declare(TYPES.u16, step, distance(x, last))] : []),
    ...totals.flatMap(update),
    code`${last} = ${x};`,
  ];
}

function operandName(operand: Operand, id: Code): Code {
  return code`window${operand}_${id}`;
}

function windowSteps({ spelling, hop, hops }: Printing, { id, operands }: ChannelPlan): Code[] {
  const { syntax, state, declare, cast } = spelling;
  const byAge = (total: Total): Code[] =>
    Array.from({ length: hops }, (_, age) => syntax.widen(state(totalName(total, age, id)), totalType(total, hop)));
  const whole = [...new Set(operands.map((operand) => (isSlow(operand) ? totalOf(operand) : operand)))];
  const combined = whole.flatMap((operand) => {
    const [name, [first, ...older]] = [operandName(operand, id), byAge(totalOf(operand))];
    const combine = TOTALS[totalOf(operand)];
    if (combine === "+") {
      const terms = older.map((each, at) => code` ${operand === "gain" && 2 * (at + 1) >= hops ? "-" : "+"} ${each}`);
      return [declare(TYPES.i32, name, code`${cast(TYPES.i32, first)}${join(terms, "")}`)];
    }
    const picks = older.map((each) =>
      syntax.guard(code`${each} ${combine === "min" ? "<" : ">"} ${name}`, code`${name} = ${each};`),
    );
    return [declare(TYPES.i32, name, first, picks.length > 0), ...picks];
  });
  const averaged = operands.filter(isSlow).map((operand) => {
    const [average, value] = [state(code`${operand}_${id}`), operandName(totalOf(operand), id)];
    const moved = code`${average} + ((${value} - ${average}) >> 2)`;
    return code`${average} = ${syntax.choose(code`${state(code`hops`)} > ${hops}`, moved, value)};`;
  });
  return [...combined, ...averaged];
}

function featureStep(spelling: Spelling, stream: Stream, plans: readonly ChannelPlan[], index: number): Code {
  const statistic = stream.statistics[index];
  const { id } = plans.find(({ channel }) => channel.name === statistic.channel) as ChannelPlan;
  const unused = (): CodeTerm => atom(code``);
  const { text, binding } = foldFormula<CodeTerm>(STATISTICS[statistic.kind].formula, {
    constant: unused,
    time: unused,
    feature(name) {
      const operand = name as Operand | "length";
      if (operand === "length") return atom(code`${stream.length}`);
      return atom(isSlow(operand) ? spelling.state(code`${operand}_${id}`) : operandName(operand, id));
    },
    operation: (operator, operands) => operationTerm(operator as "-" | "*", operands),
  });
  const value = statistic.shift > 0 ? code`${binding < 2 ? code`(${text})` : text} >> ${statistic.shift}` : text;
  const cast = spelling.cast(TYPES.i16, statistic.shift > 0 || binding < 2 ? code`(${value})` : value);
  return code`${spelling.feature(index)} = ${needsClamp(statistic, stream) ? spelling.clamp(value) : cast};`;
}

/** The statements from a sample to a window's features. They return early unless the sample completes a window. */
export function streamSteps(stream: Stream, spelling: Spelling): Code[] {
  const { state, declare } = spelling;
  const { when, guard, isZero, increment } = spelling.syntax;
  const plans = planChannels(stream);
  const printing = { spelling, hop: stream.hop, hops: stream.length / stream.hop };
  const [count, hops] = [code`count`, code`hops`].map(state);
  const starts = plans.map(({ id }) => code`${state(code`last_${id}`)} = x_${id};`);
  const opening = plans.length > 0 && [
    when(isZero(hops), starts),
    ...plans.flatMap((plan) => hopStart(printing, plan)),
  ];
  return [
    ...plans.map(({ id }, at) => declare(TYPES.i16, code`x_${id}`, spelling.sample(at, state(code`last_${id}`)))),
    ...(opening ? [when(isZero(count), opening)] : []),
    increment(count),
    ...plans.flatMap((plan) => sampleSteps(printing, plan)),
    guard(code`${count} < ${stream.hop}`, spelling.pending),
    code`${count} = 0;`,
    guard(code`${hops} <= ${printing.hops}`, increment(hops)),
    ...(printing.hops > 1 ? [guard(code`${hops} < ${printing.hops}`, spelling.pending)] : []),
    ...plans.flatMap((plan) => windowSteps(printing, plan)),
    ...stream.statistics.map((_, index) => featureStep(spelling, stream, plans, index)),
  ];
}

/** The body of the function that clamps `x` to 16 bits. */
export function clampExpression(cast: Spelling["cast"]): Code {
  return cast(TYPES.i16, code`(x < ${SHORT[0]} ? ${SHORT[0]} : x > ${SHORT[1]} ? ${SHORT[1]} : x)`);
}
