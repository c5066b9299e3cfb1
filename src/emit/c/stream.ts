// A stream as C: the state that the caller owns, and the functions that reset it and give it a sample.

import { EspalierError } from "../../error.ts";
import type { Channel } from "../../model/model.ts";
import { channelFeatures } from "../../model/stream/read.ts";
import { SHORT } from "../../model/stream/statistics.ts";
import { block, type Code, code, join, lines } from "../code.ts";
import { Helpers } from "../helpers.ts";
import { WHOLE_FLOATS } from "../program/formulas.ts";
import { type Scalar, TYPES } from "../program/scalars.ts";
import { stateVariables, type TypedStream } from "../program/stream.ts";
import { clampExpression, cSyntax, type Spelling, streamSteps } from "../stream-steps.ts";
import { type Api, access, type Field } from "./api.ts";
import { computationCode, recordApi } from "./formulas.ts";
import { literal, mention, typeName } from "./syntax.ts";

type StreamHelper = "clamp" | "quantise";

const cast: Spelling["cast"] = (type, value) => code`(${typeName(type)})${value}`;

function streamHelpers(prefix: Code): { call(name: StreamHelper): Code; used(): Code[] } {
  const call = (name: StreamHelper): Code => {
    helpers.use(name);
    return code`${prefix}_${name}`;
  };
  const helpers: Helpers<StreamHelper> = new Helpers({
    clamp: () =>
      block(code`static inline int16_t ${prefix}_clamp(int32_t x)`, [code`return ${clampExpression(cast)};`]),
    quantise:
      () => code`/* floor(x * 2^shift) - centre, from the float's bits, so that no float routine is linked. A missing x repeats last. */
static inline int16_t ${prefix}_quantise(const float *x, int shift, int32_t centre, int16_t last) {
  union { float value; uint32_t bits; } both;
  both.value = *x;
  const int exponent = (int)(both.bits >> 23) & 0xff, negative = (int)(both.bits >> 31);
  if (exponent == 0xff) return last;
  uint32_t size = (both.bits & 0x7fffff) | (exponent ? 0x800000u : 0u);
  const int left = (exponent ? exponent : 1) - 150 + shift;
  if (left > 6) size = 0x40000000;
  else if (left >= 0) size <<= left;
  else if (size) size = (left < -24 ? 0 : (size - (uint32_t)negative) >> -left) + (uint32_t)negative;
  return ${call("clamp")}((negative ? -(int32_t)size : (int32_t)size) - centre);
}`,
  });
  return { call, used: () => helpers.used() };
}

/** A whole number is compared with the channel's ends first, so that scaling it cannot overflow. */
function quantisedWhole({ name, shift, centre }: Channel, x: Code, type: Scalar): Code {
  const [least, most] = type.range as readonly [number, number];
  const scale = 2 ** shift;
  const [low, high] = [Math.ceil((centre + SHORT[0]) / scale), Math.ceil((centre + SHORT[1] + 1) / scale) - 1];
  if (Math.max(-Math.max(low, least), Math.min(high, most)) > WHOLE_FLOATS || shift > 28) {
    throw new EspalierError(`${type.name} cannot be quantised as this channel's samples were.`, {
      column: name,
      remedy: "Declare it with --type as f32.",
    });
  }
  if (low > most || high < least) return code`${low > most ? SHORT[0] : SHORT[1]}`;
  const wide = cast(TYPES.i32, x);
  const scaled = shift === 0 ? wide : shift > 0 ? code`${wide} * ${scale}` : code`(${wide} >> ${-shift})`;
  const inside =
    shift === 0 && centre === 0
      ? x
      : code`${scaled}${centre !== 0 && code` - ${centre < 0 ? code`(${centre})` : centre}`}`;
  const below = low > least && code`${x} < ${literal(low, type)} ? ${SHORT[0]} : `;
  const above = high < most && code`${x} > ${literal(high, type)} ? ${SHORT[1]} : `;
  return inside === x && !below && !above
    ? x
    : cast(TYPES.i16, code`(${below}${above}${below || above ? cast(TYPES.i32, code`(${inside})`) : inside})`);
}

function sampleCode(
  call: (name: StreamHelper) => Code,
  channel: Channel,
  field: Field,
  last: Code,
  locals: Code[],
): Code {
  const { type, missing, sentinel, sentinelName } = field;
  const x = access(field);
  let value: Code;
  if (type.range) value = quantisedWhole(channel, x, type);
  else {
    const float = type === TYPES.f32 ? x : code`float_${locals.length}`;
    if (type !== TYPES.f32) locals.push(code`const float ${float} = (float)${x};`);
    value = code`${call("quantise")}(&${float}, ${channel.shift}, ${channel.centre}, ${last})`;
  }
  const tests = missing.map((each) => code`${x} == ${each === sentinel ? sentinelName : literal(each, type)}`);
  return tests.length > 0 ? cast(TYPES.i16, code`(${join(tests, " || ")} ? ${last} : ${value})`) : value;
}

/** The struct that the trees take. It comes before them. */
export function windowDeclaration({ fields, inputType }: Api): Code {
  const members = fields.map(({ name, input }) => code`int16_t ${name}; /* ${mention(input.name)} */`);
  return lines([
    "/* A window's features, each scaled to a whole number. */",
    code`${block("typedef struct", members.length > 0 ? members : [code`char unused;`])} ${inputType};`,
  ]);
}

function debouncer({ prefix }: Api): Code {
  return code`/* Starts as {0}. */
typedef struct {
  ${prefix}_label settled, last;
  uint8_t run;
} ${prefix}_debouncer;

/* The last label that came \`count\` times in a row, or until one has, the first label. */
static inline ${prefix}_label ${prefix}_debounce(${prefix}_debouncer *debouncer, ${prefix}_label label, uint8_t count) {
  if (debouncer->run == 0) debouncer->settled = label;
  if (debouncer->run == 0 || label != debouncer->last) debouncer->run = 1;
  else if (debouncer->run < count) debouncer->run++;
  if (debouncer->run >= count) debouncer->settled = label;
  debouncer->last = label;
  return debouncer->settled;
}`;
}

/**
 * Paragraphs that come after `NAME_predict`, which takes the struct of `window` and returns an `answer`. In a firmware
 * reader, that function and `NAME_push` take the `loaded` model first.
 */
export function streamCode(
  { stream, computation }: TypedStream,
  caller: Api,
  window: Api,
  answer: Code,
  loaded: boolean,
): Code[] {
  const { prefix, inputType, labels } = caller;
  const helpers = streamHelpers(prefix);
  const fields = computation
    ? recordApi(caller, computation).fields
    : channelFeatures(stream).map((at) => caller.fields[at]);
  const locals: Code[] = [];
  const steps = streamSteps(stream, {
    syntax: cSyntax(cast),
    state: (name) => code`state->${name}`,
    declare: (type, name, value, changes) => code`${!changes && "const "}${typeName(type)} ${name} = ${value};`,
    cast,
    sample: (channel, last) => sampleCode(helpers.call, stream.channels[channel], fields[channel], last, locals),
    clamp: (value) => code`${helpers.call("clamp")}(${value})`,
    feature: (index) => code`window.${window.fields[index].name}`,
    pending: code`return 0;`,
  });
  const opening = computation
    ? [
        code`${prefix}_features features;`,
        code`const ${prefix}_features *input = ${prefix}_compute_features(sample, &features);`,
      ]
    : [fields.length > 0 ? code`const ${inputType} *input = sample;` : code`(void)sample;`];
  const members = stateVariables(stream).map(({ name, type }) => code`${typeName(type)} ${name};`);
  const parameters = code`${loaded && "const espalier_model *model, "}${prefix}_state *state, const ${inputType} *sample, ${answer} *answer`;
  return [
    ...computationCode(caller, computation),
    ...helpers.used(),
    lines(["/* The running totals of one recording. */", code`${block("typedef struct", members)} ${prefix}_state;`]),
    code`/* Call it before a recording's first sample. */
static inline void ${prefix}_reset(${prefix}_state *state) {
  volatile unsigned char *bytes = (volatile unsigned char *)state; /* or the loop becomes a call of memset */
  for (unsigned at = 0; at < sizeof *state; at++) bytes[at] = 0;
}`,
    lines([
      code`/* Takes a sample. At sample ${stream.length}, and then at one in every ${stream.hop}, it writes an answer and returns 1. */`,
      block(code`static inline int ${prefix}_push(${parameters})`, [
        code`${window.inputType} window${window.fields.length === 0 && " = {0}"};`,
        ...opening,
        ...locals,
        ...steps,
        code`*answer = ${prefix}_predict(${loaded && "model, "}&window);`,
        "return 1;",
      ]),
    ]),
    ...(labels.length > 0 ? [debouncer(caller)] : []),
  ];
}
