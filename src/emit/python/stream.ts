// A stream as Python: the class `Stream`, whose attributes are the running totals.

import { channelFeatures, type StreamModel } from "../../model/stream/read.ts";
import { SHORT } from "../../model/stream/statistics.ts";
import { type Code, code, join, trusted } from "../code.ts";
import { stateVariables } from "../program/stream.ts";
import { type Syntax, streamSteps } from "../stream-steps.ts";
import { operandCode, preparation } from "./inputs.ts";
import { wholeFormulas } from "./precision.ts";
import { featureVariables, type Scope } from "./scope.ts";
import { define, docstring, suite } from "./syntax.ts";

/** The shared steps end statements and join conditions as C does, and spell out `min` and `max`. */
function respelled(step: Code): Code {
  const plain = step.replace(/;$/gm, "").replace(/^( *if [\w.]+) \|\| /gm, "$1 or ");
  const [, value, operator, kept] = plain.match(/^if (\S+) ([<>]) (\S+):\n +\3 = \1$/) ?? [];
  return trusted(kept ? `${kept} = ${operator === "<" ? "min" : "max"}(${kept}, ${value})` : plain);
}

const SYNTAX: Syntax = {
  when: (condition, body) => suite(code`if ${condition}`, body),
  guard: (condition, statement) => suite(code`if ${condition}`, [statement]),
  choose: (condition, yes, no) => code`${yes} if ${condition} else ${no}`,
  isZero: (value) => code`not ${value}`,
  isNotZero: (value) => value,
  increment: (variable) => code`${variable} += 1`,
  abs: (value) => code`abs(${value})`,
  distance: (a, b) => code`abs(${a} - ${b})`,
  widen: (value) => value,
};

/** `predict` names the function that takes a window's features. */
export function streamClass(scope: Scope, { stream, labels }: StreamModel, array: boolean, predict: Code): Code {
  const sample: Scope = {
    ...scope,
    model: { inputs: stream.inputs, features: stream.features, labels: [] },
    array,
    row: code`sample`,
    variables: featureVariables(stream).map((name) => code`in_${name}`),
    whole: wholeFormulas(stream),
    window: false,
  };
  const channels = channelFeatures(stream);
  const steps = streamSteps(stream, {
    syntax: SYNTAX,
    state: (name) => code`self.${name}`,
    declare: (_, name, value) => code`${name} = ${value}`,
    cast: (_, value) => value,
    sample(channel, last) {
      const { shift, centre } = stream.channels[channel];
      return code`${scope.use("_sample")}(${operandCode(sample, channels[channel])}, ${scope.number(2 ** shift)}, ${centre}, ${last})`;
    },
    clamp: (value) => code`max(${SHORT[0]}, min(${SHORT[1]}, ${value}))`,
    feature: (index) => code`self.statistics[${index}]`,
    pending: code`return None`,
  });
  const debounces = labels.length > 0;
  const answer = code`${predict}(self.statistics)`;
  const start = define(
    code`__init__`,
    [code`self`, ...(debounces ? [code`repeats=1`] : [])],
    [
      ...stateVariables(stream).map(({ name }) => code`self.${name} = 0`),
      code`self.statistics = [0] * ${stream.statistics.length}`,
      debounces && code`self.repeats = repeats\nself.streak = 0\nself.previous = self.settled = None`,
    ],
  );
  const debouncing = [
    code`answer = ${answer}`,
    code`self.streak = self.streak + 1 if answer == self.previous else 1`,
    code`self.previous = answer`,
    suite(code`if self.settled is None or self.streak >= self.repeats`, [code`self.settled = answer`]),
    code`return self.settled`,
  ];
  const push = define(
    code`push`,
    [code`self`, sample.row],
    [
      docstring(
        code`Answers at sample ${stream.length}, and then at one in every ${stream.hop}. Otherwise it returns None.`,
      ),
      ...preparation(sample, channels),
      ...steps.map(respelled),
      ...(debounces ? debouncing : [code`return ${answer}`]),
    ],
  );
  const doc = code`A stream for one recording.${debounces && " Its answer changes only once a label has come `repeats` times in a row."}`;
  return suite(code`class Stream`, [join([docstring(doc), start, push], "\n\n")]);
}
