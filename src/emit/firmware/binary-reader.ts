// The binary update's reader as one header. Its templates are compiled for one interface, so what that lacks costs no flash.

import type { Model } from "../../model/model.ts";
import { type Api, type Field, scatteredLabels } from "../c/api.ts";
import { hexLiteral, typeName } from "../c/syntax.ts";
import { block, type Code, code, join, lines, trusted } from "../code.ts";
import { TYPES } from "../program/scalars.ts";
import type { EmitOptions, Target } from "../target.ts";
import { type Device, digestOf, NARROW, widthOf } from "./device.ts";
import { type Image, imageOf, interfaceComment, keyOf, printReader, template } from "./reader.ts";
import { totalFunctions } from "./terms.ts";

/** Neighbouring inputs that are read alike, from `start` up to `end`. */
interface Run {
  readonly start: number;
  end: number;
}

function runsOf<Item>(items: readonly Item[], likeness: (item: Item) => unknown): Run[] {
  const runs: Run[] = [];
  for (const [at, item] of items.entries()) {
    if (at > 0 && likeness(item) === likeness(items[at - 1])) runs[runs.length - 1].end++;
    else runs.push({ start: at, end: at + 1 });
  }
  return runs;
}

/** An expression that is `value` for the one of `runs` that `index` lies in. */
function byRun(runs: readonly Run[], value: (run: Run) => Code): Code {
  const choices = runs.map((run, at) => code`${at < runs.length - 1 && code`index < ${run.end} ? `}${value(run)}`);
  return join(choices, "\n  : ");
}

function widthFunction(prefix: Code, { inputs }: Device): Code {
  const runs = runsOf(inputs, widthOf);
  return block(code`static inline espalier_index ${prefix}_reader_width(espalier_index index)`, [
    runs.length < 2 && "(void)index;",
    code`return ${runs.length > 0 ? byRun(runs, ({ start }) => code`${widthOf(inputs[start])}`) : 0};`,
  ]);
}

/** Fields that are read alike share their code, and a run of them is indexed as an array, so flash hardly grows with their number. */
function keyFunction({ prefix, inputType, array, fields }: Api): Code[] {
  const key = (field: Field): Code => keyOf(field, code`at[0]`, code`${prefix}_reader`);
  const likeness = (field: Field): string =>
    [field.type.name, field.sentinel, key({ ...field, sentinelName: undefined })].join();
  const runs = runsOf(fields, likeness);
  const groups = new Map<string, Run[]>();
  for (const run of runs)
    groups.set(likeness(fields[run.start]), [...(groups.get(likeness(fields[run.start])) ?? []), run]);

  const typeAt = (at: number): Code => code`${typeName(fields[at].type)}`;
  const offset = (at: number): Code => code`offsetof(${inputType}, ${fields[at].name})`;
  const address = ({ start, end }: Run): Code => {
    if (end === start + 1) return code`&input->${fields[start].name}`;
    const first = code`(const ${typeAt(start)} *)(const void *)((const char *)input + ${offset(start)})`;
    return code`${first} + ${start > 0 ? code`(index - ${start})` : "index"}`;
  };
  const within = ({ start, end }: Run): Code =>
    end === start + 1 ? code`index == ${start}` : code`espalier_below(index - ${start}, ${end - start})`;
  const branches = [...groups.values()].flatMap((group, at) => {
    const [{ start }] = group;
    const steps = [
      code`const ${typeAt(start)} *at = ${array ? "input + index" : byRun(group, address)};`,
      code`return ${key(fields[start])};`,
    ];
    return at === groups.size - 1 ? steps : block(code`if (${join(group.map(within), " || ")})`, steps);
  });
  const head = code`static inline ${prefix}_reader_key ${prefix}_input_key(const void *reading, espalier_index index)`;
  const body = block(head, [
    fields.length > 0 ? code`const ${inputType} *input = (const ${inputType} *)reading;` : "(void)reading;",
    fields.length < 2 && "(void)index;",
    ...branches,
    fields.length === 0 && "return ESPALIER_MISSING;",
  ]);
  const unpadded = runs
    .filter(({ start, end }) => !array && end > start + 1)
    .map(
      ({ start, end }) => code`${offset(end - 1)} == ${offset(start)} + ${end - 1 - start} * sizeof(${typeAt(start)})`,
    );
  if (unpadded.length === 0) return [body];
  return [code`typedef char ${prefix}_reader_fields_have_no_padding[${join(unpadded, " &&\n  ")} ? 1 : -1];`, body];
}

function readerCode({ api, device, floats, terms }: Image, totals: boolean): Code[] {
  const { prefix, fields } = api;
  const named = (name: string): Code => trusted(template(name).replaceAll("NAME_", `${prefix}_`));
  // Where a reading can be any word, none is left to mean missing.
  const wide =
    terms ||
    device.inputs.some((input) => widthOf(input) < NARROW) ||
    fields.some(({ type }) => type.bytes >= 4 && type !== TYPES.f32);
  const settings: [Code, Code | number][] = [
    [code`IMAGE_DIGEST`, code`${hexLiteral(digestOf(device))}UL`],
    [code`IMAGE_INPUTS`, fields.length],
    [code`IMAGE_LABELS`, device.labels.length],
    [code`IMAGE_PROBABILITIES`, +device.probabilities],
    [code`IMAGE_TOTALS`, +totals],
    [code`IMAGE_FLOATS`, +floats],
    [code`IMAGE_TERMS`, +terms],
    [code`IMAGE_WIDE`, +wide],
    [code`MISSING`, wide ? code`(-0x7fffffffffffffffLL - 1)` : code`(-(int32_t)0x7fffffff - 1)`],
  ];
  return [
    lines(settings.map(([name, value]) => code`#define ESPALIER_${name} ${value}`)),
    code`typedef ${wide ? "int64_t" : "int32_t"} ${prefix}_reader_key;`,
    named("binary-keys.h"),
    ...keyFunction(api),
    widthFunction(prefix, device),
    interfaceComment(device),
    named("binary-load.h"),
    ...(terms ? totalFunctions(api, named("binary-terms.h")) : []),
    named("binary-answer.h"),
    lines(settings.map(([name]) => code`#undef ESPALIER_${name}`)),
  ];
}

/** A switch would take flash, and on an AVR static RAM, so labels that are their places need none. */
function labelAt(api: Api, place: Code): Code {
  const { prefix, labels } = api;
  return scatteredLabels(api) || labels[0]?.value
    ? code`${prefix}_label_at(${place})`
    : code`(${prefix}_label)${place}`;
}

export const binaryReader: Pick<Target, "emit"> = {
  emit(model: Model, options: EmitOptions) {
    const image = imageOf(model, options);
    const { prefix } = image.api;
    return printReader(image, {
      guard: code`FIRMWARE_BIN_H`,
      shared: [template("binary-common.h")],
      own: readerCode(image, model.task === "regression" || !!model.ensemble),
      value: code`${prefix}_reader_value(model, input)`,
      label: labelAt(image.api, code`${prefix}_reader_place(model, input)`),
      shares: code`${prefix}_reader_shares`,
    });
  },
};
