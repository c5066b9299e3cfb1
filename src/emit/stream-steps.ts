// The statements that keep up a stream's totals and compute a window's features. They are whole-number arithmetic,
// which C and JavaScript write alike but for what a `Spelling` gives. model/stream/windows.ts is the reference.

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
import { type ChannelPlan, planChannels, totalName } from "./program/stream.ts";
import { atom, type CodeTerm, operationTerm } from "./terms.ts";

export interface Spelling {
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

function coarseStep({ state, declare }: Spelling, total: keyof typeof COARSE_PERIODS, id: Code): Code[] {
  const [run, lastRun, count] = [code`${total}run_${id}`, code`${total}lastRun_${id}`, code`count`].map(state);
  const period = COARSE_PERIODS[total];
  const change = code`${total}change_${id}`;
  return [
    code`${run} += x_${id};`,
    block(code`if (!(${count} & ${period - 1}))`, [
      declare(TYPES.i32, change, code`${run} - ${lastRun}`),
      code`if (${state(code`hops`)} || ${count} > ${period}) ${state(totalName(total, 0, id))} += ${change} < 0 ? -${change} : ${change};`,
      code`${lastRun} = ${run};`,
      code`${run} = 0;`,
    ]),
  ];
}

/** The state's `count` already includes this sample. */
function sampleSteps({ spelling }: Printing, { id, totals }: ChannelPlan): Code[] {
  const { state, declare, cast } = spelling;
  const [x, last, step, direction] = [
    code`x_${id}`,
    state(code`last_${id}`),
    code`step_${id}`,
    state(code`direction_${id}`),
  ];
  const [unsignedX, unsignedLast] = [x, last].map((value) => cast(TYPES.u16, value));
  const size = cast(
    TYPES.u16,
    code`(${x} > ${last} ? ${unsignedX} - ${unsignedLast} : ${unsignedLast} - ${unsignedX})`,
  );
  const update = (total: Total): Code[] => {
    const kept = state(totalName(total, 0, id));
    switch (total) {
      case "sum":
        return [code`${kept} += ${x};`];
      case "min":
      case "max":
        return [code`if (${x} ${total === "min" ? "<" : ">"} ${kept}) ${kept} = ${x};`];
      case "steps":
        return [code`${kept} += ${step};`];
      case "maxStep":
        return [code`if (${step} > ${kept}) ${kept} = ${step};`];
      case "rises":
        return [code`if (${x} > ${last}) ${kept}++;`];
      case "turns":
        return [
          block(code`if (${x} > ${last})`, [code`if (${direction} < 0) ${kept}++;`, code`${direction} = 1;`]),
          block(code`if (${x} < ${last})`, [code`if (${direction} > 0) ${kept}++;`, code`${direction} = -1;`]),
        ];
      default:
        return coarseStep(spelling, total, id);
    }
  };
  const stepped = totals.includes("steps") || totals.includes("maxStep");
  return [...(stepped ? [declare(TYPES.u16, step, size)] : []), ...totals.flatMap(update), code`${last} = ${x};`];
}

function operandName(operand: Operand, id: Code): Code {
  return code`window${operand}_${id}`;
}

function windowSteps({ spelling: { state, declare, cast }, hops }: Printing, { id, operands }: ChannelPlan): Code[] {
  const byAge = (total: Total): Code[] => Array.from({ length: hops }, (_, age) => state(totalName(total, age, id)));
  const whole = [...new Set(operands.map((operand) => (isSlow(operand) ? totalOf(operand) : operand)))];
  const combined = whole.flatMap((operand) => {
    const [name, [first, ...older]] = [operandName(operand, id), byAge(totalOf(operand))];
    const combine = TOTALS[totalOf(operand)];
    if (combine === "+") {
      const terms = older.map((each, at) => code` ${operand === "gain" && 2 * (at + 1) >= hops ? "-" : "+"} ${each}`);
      return [declare(TYPES.i32, name, code`${cast(TYPES.i32, first)}${join(terms, "")}`)];
    }
    const picks = older.map((each) => code`if (${each} ${combine === "min" ? "<" : ">"} ${name}) ${name} = ${each};`);
    return [declare(TYPES.i32, name, first, picks.length > 0), ...picks];
  });
  const averaged = operands.filter(isSlow).map((operand) => {
    const [average, value] = [state(code`${operand}_${id}`), operandName(totalOf(operand), id)];
    return code`${average} = ${state(code`hops`)} > ${hops} ? ${average} + ((${value} - ${average}) >> 2) : ${value};`;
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
  const plans = planChannels(stream);
  const printing = { spelling, hops: stream.length / stream.hop };
  const [count, hops] = [code`count`, code`hops`].map(state);
  const starts = plans.map(({ id }) => code`${state(code`last_${id}`)} = x_${id};`);
  const opening = plans.length > 0 && [
    block(code`if (!${hops})`, starts),
    ...plans.flatMap((plan) => hopStart(printing, plan)),
  ];
  return [
    ...plans.map(({ id }, at) => declare(TYPES.i16, code`x_${id}`, spelling.sample(at, state(code`last_${id}`)))),
    ...(opening ? [block(code`if (!${count})`, opening)] : []),
    code`${count}++;`,
    ...plans.flatMap((plan) => sampleSteps(printing, plan)),
    code`if (${count} < ${stream.hop}) ${spelling.pending}`,
    code`${count} = 0;`,
    code`if (${hops} <= ${printing.hops}) ${hops}++;`,
    ...(printing.hops > 1 ? [code`if (${hops} < ${printing.hops}) ${spelling.pending}`] : []),
    ...plans.flatMap((plan) => windowSteps(printing, plan)),
    ...stream.statistics.map((_, index) => featureStep(spelling, stream, plans, index)),
  ];
}

/** The body of the function that clamps `x` to 16 bits. */
export function clampExpression(cast: Spelling["cast"]): Code {
  return cast(TYPES.i16, code`(x < ${SHORT[0]} ? ${SHORT[0]} : x > ${SHORT[1]} ? ${SHORT[1]} : x)`);
}
