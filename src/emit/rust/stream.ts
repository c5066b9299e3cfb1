// A stream as Rust: the struct that holds one recording's running totals, and the method that gives it a sample.

import type { Channel, Label, Stream } from "../../model/model.ts";
import { channelFeatures } from "../../model/stream/read.ts";
import { type Code, code, lines } from "../code.ts";
import type { Signature } from "../program/program.ts";
import { TYPES } from "../program/scalars.ts";
import { stateVariables, type TypedStream } from "../program/stream.ts";
import { routeOf } from "../program/sums.ts";
import { type Syntax, streamSteps } from "../stream-steps.ts";
import { type Api, access, describeApi, type Field, structDeclaration } from "./api.ts";
import { missingTests, unlessMissing } from "./conditions.ts";
import { recordApi } from "./formulas.ts";
import type { Call } from "./helpers.ts";
import { snakeNames } from "./names.ts";
import { braced, cast, typeName } from "./syntax.ts";

const SYNTAX: Syntax = {
  when: (condition, body) => braced(code`if ${condition}`, body),
  guard: (condition, statement) => braced(code`if ${condition}`, [statement]),
  choose: (condition, yes, no) => code`if ${condition} { ${yes} } else { ${no} }`,
  isZero: (value) => code`${value} == 0`,
  isNotZero: (value) => code`${value} != 0`,
  increment: (variable) => code`${variable} += 1;`,
  abs: (value) => code`${value}.abs()`,
  distance: (a, b) => code`${a}.abs_diff(${b})`,
  widen: (value, type) => cast(value, type, TYPES.i32),
};

const DEBOUNCER = code`/// Holds an answer until another has come several times in a row.
#[derive(Clone, Debug, Default)]
pub struct Debouncer {
    settled_and_last: Option<(Label, Label)>,
    run: u8,
}

impl Debouncer {
    /// The last label that came \`count\` times in a row, or until one has, the first label.
    pub fn push(&mut self, label: Label, count: u8) -> Label {
        let (settled, last) = self.settled_and_last.unwrap_or((label, label));
        self.run = if label == last { self.run.saturating_add(1) } else { 1 };
        let settled = if self.run >= count { label } else { settled };
        self.settled_and_last = Some((settled, label));
        settled
    }
}`;

export function windowApi(signature: Signature, labels: readonly Label[]): Api {
  return { ...describeApi(signature, labels), inputType: code`Window` };
}

export function windowDeclaration(window: Api): Code {
  return lines(["/// A window's features, each scaled to a whole number.", structDeclaration(window, "pub ")]);
}

/** The stream with its channels in snake_case, since variables are named after them. */
function withSnakeChannels(stream: Stream): Stream {
  const names = snakeNames(stream.channels.map(({ name }) => name));
  const renamed = new Map(stream.channels.map(({ name }, at) => [name, names[at]]));
  return {
    ...stream,
    channels: stream.channels.map((channel, at) => ({ ...channel, name: names[at] })),
    statistics: stream.statistics.map((each) => ({ ...each, channel: renamed.get(each.channel) as Code })),
  };
}

/** The totals' own names, such as `maxStep`, are the only camelCase in the steps. */
function inSnakeCase(text: Code): Code {
  return text.replace(/(?<=[a-z])[A-Z]/g, (letter) => `_${letter.toLowerCase()}`) as Code;
}

function sampleCode(call: Call, { shift, centre }: Channel, field: Field, last: Code): Code {
  const short = routeOf(field.type, shift) === "short";
  const x = cast(access(field), field.type, short ? TYPES.i32 : TYPES.f32);
  const offset = centre !== 0 && code` ${centre < 0 ? "+" : "-"} ${Math.abs(centre)}`;
  const value = short
    ? code`${call("clamp")}(${shift === 0 ? x : code`${call("scale_short")}(${x}, ${shift})`}${offset})`
    : code`${call("quantise_sample")}(${x}, ${shift}, ${centre}, ${last})`;
  return unlessMissing(missingTests(field), last, value);
}

/** Paragraphs of the module. `predict` takes the struct of `window`, and returns an `answer`. */
export function streamCode(typed: TypedStream, caller: Api, window: Api, answer: Code, call: Call): Code[] {
  const { computation } = typed;
  const stream = withSnakeChannels(typed.stream);
  const fields = computation
    ? recordApi(caller, computation).fields
    : channelFeatures(typed.stream).map((at) => caller.fields[at]);
  const steps = streamSteps(stream, {
    syntax: SYNTAX,
    state: (name) => code`self.${name}`,
    declare: (_, name, value, changes) => code`let ${changes && "mut "}${name} = ${value};`,
    cast: (type, value) => (type === TYPES.i32 ? value : code`${value} as ${typeName(type)}`),
    sample: (channel, last) => sampleCode(call, stream.channels[channel], fields[channel], last),
    clamp: (value) => code`${call("clamp")}(${value})`,
    feature: (index) => code`let ${window.fields[index].name}`,
    pending: code`return None;`,
  });
  const variables = stateVariables(stream).map(({ name, type }) => ({ name: inSnakeCase(name), type }));
  const members = variables.map(({ name, type }) => code`${name}: ${typeName(type)},`);
  const zeros = variables.map(({ name }) => code`${name}: 0,`);
  const statistics = window.fields.map(({ name }) => code`${name},`);
  const push = braced(code`pub fn push(&mut self, ${fields.length === 0 && "_"}input: &Input) -> Option<${answer}>`, [
    computation && code`let input = &features(input);`,
    ...steps.map(inSnakeCase),
    code`${braced(code`Some(predict(&Window`, statistics)}))`,
  ]);
  return [
    lines([
      "/// The running totals of one recording.",
      "#[derive(Clone, Debug, Default)]",
      braced(code`pub struct Stream`, members),
    ]),
    braced(code`impl Stream`, [
      braced(code`pub const fn new() -> Self`, [braced(code`Self`, zeros)]),
      code`\n/// Takes a sample. It answers at sample ${stream.length}, and then at one in every ${stream.hop}.`,
      push,
    ]),
    ...(caller.labels.length > 0 ? [DEBOUNCER] : []),
  ];
}
