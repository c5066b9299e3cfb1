// A stream as JavaScript: `createStream`, whose closure holds the running totals.

import { featuresNeeded } from "../../model/features.ts";
import type { Stream } from "../../model/model.ts";
import { channelFeatures, type StreamModel } from "../../model/stream/read.ts";
import { SHORT } from "../../model/stream/statistics.ts";
import { type Code, code, indent, join, lines } from "../code.ts";
import { distinctIdentifiers } from "../identifiers.ts";
import { stateVariables } from "../program/stream.ts";
import { cSyntax, type Spelling, streamSteps } from "../stream-steps.ts";
import type { EmitOptions } from "../target.ts";
import { floatConverter, floatsNeedDecimals, isFloatArray } from "./float-arrays.ts";
import { featureDeclaration } from "./formulas.ts";
import { fround } from "./helpers.ts";
import { numberLiteral, textLiteral } from "./literals.ts";
import { bodyOf, type FunctionDeclaration, hoistVariables, keyword, parameter, type Scope, unused } from "./scope.ts";

const cast: Spelling["cast"] = (_, value) => value;
const NUMBER = code`number`;

function clampName(scope: Scope): Code {
  return scope.once(code`clamp`, (name) => ({
    name,
    parameters: [parameter(code`x`, NUMBER)],
    returns: NUMBER,
    body: bodyOf([code`return Math.max(${SHORT[0]}, Math.min(${SHORT[1]}, x));`]),
  }));
}

function quantiserName(scope: Scope): Code {
  return scope.once(code`quantise`, (name) => ({
    name,
    doc: code`A sample as a 16-bit whole number. One that is missing repeats the last.`,
    parameters: [code`x`, code`scale`, code`centre`, code`last`].map((each) => parameter(each, NUMBER)),
    returns: NUMBER,
    body: bodyOf([
      code`${keyword(scope)} rounded = ${scope.dialect !== "module" && "x === null ? NaN : "}${fround(scope)}(x);`,
      code`return Math.abs(rounded) < Infinity ? ${clampName(scope)}(Math.floor(rounded * scale) - centre) : last;`,
    ]),
  }));
}

/** The scope in which a sample is read. It shares the file's declarations with that of the trees. */
function sampleScope(scope: Scope, stream: Stream, input: EmitOptions["input"]): Scope {
  const ids = distinctIdentifiers(
    stream.features.map(({ name }) => name),
    "column",
  );
  return {
    ...scope,
    model: { inputs: stream.inputs, features: stream.features, labels: [] },
    input,
    parameter: parameter(code`sample`, code`Input`),
    variables: ids.map((id) => code`in_${id}`),
  };
}

/** `predict` names the function that takes a window's features. */
export function streamFunction(
  scope: Scope,
  model: StreamModel,
  input: EmitOptions["input"],
  predict: Code,
): FunctionDeclaration {
  const { stream, labels } = model;
  const { dialect } = scope;
  const [constant, variable] = [keyword(scope), dialect === "module" ? "let" : "var"] as const;
  const sample = sampleScope(scope, stream, input);
  const channels = channelFeatures(stream);
  const keys = model.inputs.map(({ name }) => textLiteral(name, dialect));
  const steps = streamSteps(stream, {
    syntax: cSyntax(cast),
    state: (name) => name,
    declare: (_, name, value, changes) => code`${changes ? variable : constant} ${name} = ${value};`,
    cast,
    sample(channel, last) {
      const { shift, centre } = stream.channels[channel];
      return code`${quantiserName(scope)}(${sample.variables[channels[channel]]}, ${numberLiteral(2 ** shift, dialect)}, ${centre}, ${last})`;
    },
    clamp: (value) => code`${clampName(scope)}(${value})`,
    feature: (index) => code`statistics[${keys[index]}]`,
    pending: code`return undefined;`,
  });
  const converts =
    input === "array" &&
    floatsNeedDecimals({ ...model, inputs: stream.inputs, features: stream.features, rules: undefined, trees: [] });
  const debounces = labels.length > 0;
  const push = lines([
    ...(channels.length === 0 ? unused(scope, code`sample`) : []),
    converts &&
      channels.length > 0 &&
      code`if (${isFloatArray(scope, code`sample`)}) sample = ${floatConverter(scope)}(sample);`,
    ...featuresNeeded(stream, channels).map((feature) => featureDeclaration(sample, feature)),
    ...steps,
    ...(debounces
      ? [
          code`${constant} answer = ${predict}(statistics);`,
          code`if (!streak) settled = answer;`,
          code`streak = answer === previous ? streak + 1 : 1;`,
          code`previous = answer;`,
          code`if (streak >= (repeats || 1)) settled = answer;`,
          code`return settled;`,
        ]
      : [code`return ${predict}(statistics);`]),
  ]);
  const head = dialect === "module" ? code`(sample) =>` : code`function (sample)`;
  const method = code`push: ${head} {\n${hoistVariables(scope, indent(push))}\n}`;
  // The call gives these variables the type of a label, with no annotation that JavaScript would refuse.
  const first = code`${predict}(statistics)`;
  const body = lines([
    ...stateVariables(stream).map(({ name }) => code`${variable} ${name} = 0;`),
    code`${constant} statistics = { ${join(
      keys.map((key) => code`${key}: 0`),
      ", ",
    )} };`,
    debounces && code`${variable} streak = 0;`,
    debounces && code`${variable} previous = ${first};\n${variable} settled = previous;`,
    code`return {\n${indent(method)}\n};`,
  ]);
  return {
    name: code`createStream`,
    doc: code`A stream for one recording. Its \`push\` answers at sample ${stream.length}, and then at one in every ${stream.hop}.${debounces && " The answer changes only once the same label has come `repeats` times in a row."}`,
    parameters: debounces ? [{ ...parameter(code`repeats`, NUMBER), optional: true }] : [],
    returns: code`Stream`,
    body: code`${indent(body)}\n`,
  };
}
