// The reader as one header: the template, then what ties it to one interface. No rule of the model is in it.

import { readFileSync } from "node:fs";
import { spellingPlaces } from "../../model/features.ts";
import type { Model } from "../../model/model.ts";
import { packageFile } from "../../package.ts";
import { type Api, access, type Field, usesBool } from "../c/api.ts";
import { declarations } from "../c/declarations.ts";
import { computationCode, entryCode } from "../c/formulas.ts";
import { streamCode, windowDeclaration } from "../c/stream.ts";
import { hexLiteral, literal, mention } from "../c/syntax.ts";
import { describeApis } from "../c/unit.ts";
import { block, type Code, code, join, lines, trusted, wrap } from "../code.ts";
import { TYPES } from "../program/scalars.ts";
import { BANNER, type EmitOptions, type Emitted, type Target } from "../target.ts";
import { type Device, type DeviceRecord, deviceOf, deviceRecord, digestOf, linkFor, widthOf } from "./device.ts";
import { hasTerms, totalFunctions } from "./terms.ts";
import { floatKey } from "./words.ts";

export function template(name: string): Code {
  return trusted(readFileSync(packageFile(`templates/${name}`), "utf8").trimEnd());
}

function needsDoubles(addsFloats: boolean): Code {
  const remedy = addsFloats ? "Import with --whole-numbers, and generate a plain .h." : "Generate a plain .h instead.";
  return lines([
    "#if DBL_MANT_DIG != 53",
    code`#error "Values, probabilities, f64 inputs and imported sums need a 64-bit double here. ${remedy}"`,
    "#endif",
  ]);
}

function booleanKey(field: Field, reading: Code, helpers: Code, [ifFalse, ifTrue]: readonly number[]): Code {
  const { type, missing } = field;
  const float = type === TYPES.f32 ? "f32" : "f64";
  const key = type.range ? reading : code`${helpers}_${float}_key(&${reading})`;
  const keyFor = (value: number): Code => (type.range ? literal(value, type) : code`${floatKey(value, float)}LL`);
  const absent = [...(type.range ? [] : [code`ESPALIER_MISSING`]), ...missing.map(keyFor)].map(
    (each) => code`${key} == ${each}`,
  );
  const value = code`${key}${type !== TYPES.bool && code` > ${keyFor(type.range ? 0 : 0.5)}`} ? ${ifTrue} : ${ifFalse}`;
  return absent.length > 0 ? code`${join(absent, " || ")} ? ESPALIER_MISSING : ${value}` : value;
}

/** The key of a field's `reading`. The names of the functions that it calls start with `helpers`. */
export function keyOf(field: Field, reading: Code = access(field), helpers: Code = code`espalier`): Code {
  const { type, input, sentinelName } = field;
  const keyed = code`${helpers}_${type.name}_key(&${reading})`;
  if (input.kind === "number" || input.kind === "timestamp") {
    if (!type.range) return keyed;
    return sentinelName ? code`${reading} == ${sentinelName} ? ESPALIER_MISSING : ${reading}` : reading;
  }
  if (input.kind === "boolean") return booleanKey(field, reading, helpers, spellingPlaces(input));
  const count = input.categories.length;
  if (type.range) return code`${helpers}_category_key(${reading}, ${count})`;
  const whole = code`${reading} >= 0 && ${reading} <= ${count + 1} ? (int32_t)${reading} : -1`;
  return code`${keyed} == ESPALIER_MISSING ? ESPALIER_MISSING : ${helpers}_category_key(${whole}, ${count})`;
}

/** What opens the comment in which a reader lists its interface, for `verify` to name the field that an update changes. */
export const INTERFACE_HEADING = "/* An update must have this interface:";

export function interfaceComment({ inputs, ...rest }: Device): Code {
  const listed = join(inputs.map(mention), ",\n    ");
  return code`${INTERFACE_HEADING}\n  {"inputs":[\n    ${listed}\n  ],${trusted(mention(rest).slice(1))}\n*/`;
}

function loading({ prefix, inputType, fields }: Api, device: Device, floats: boolean, terms: boolean): Code[] {
  const cases = fields.map((field, index) => code`case ${index}: return ${keyOf(field)};`);
  const key = block(code`static inline espalier_key ${prefix}_input_key(const void *reading, int32_t index)`, [
    fields.length > 0 ? code`const ${inputType} *input = (const ${inputType} *)reading;` : "(void)reading;",
    block("switch (index)", [...cases, "default: return ESPALIER_MISSING;"]),
  ]);
  const widths = fields.length > 0 ? device.inputs.map((input) => code`${widthOf(input)}`) : [code`0`];
  const checksum = code`${hexLiteral(digestOf(device))}UL`;
  const members = [checksum, fields.length, code`widths`, code`${prefix}_input_key`, device.labels.length];
  const parameters = "espalier_model *model, const char *text, size_t length, int32_t *buffer, size_t words";
  const load = block(code`static inline espalier_status ${prefix}_load(${parameters})`, [
    code`${block("static const int32_t widths[] =", wrap(widths, ","))};`,
    code`static const espalier_interface device = {${join([...members, +device.probabilities, +floats], ", ")}};`,
    terms
      ? code`return espalier_read_with(model, &device, text, length, buffer, words, espalier_read_version_2, ${prefix}_total);`
      : "return espalier_read(model, &device, text, length, buffer, words);",
  ]);
  return [
    key,
    interfaceComment(device),
    code`/* Loads firmware JSON into a buffer of \`words\`. A refusal changes neither that nor \`model\`. */\n${load}`,
  ];
}

/** What a reader is built for. `floats` and `terms` say whether it sums in floating point, and takes sums and linear leaves. */
export interface Image extends Pick<DeviceRecord, "computation" | "stream"> {
  readonly caller: Api;
  readonly api: Api;
  readonly device: Device;
  readonly addsFloats: boolean;
  readonly floats: boolean;
  readonly terms: boolean;
}

/** The code that depends on the update's format. The expressions have `model` and `input` in scope. */
interface FormatCode {
  readonly guard: Code;
  /** Paragraphs that are the same in every image, and those that follow this one's declarations. */
  readonly shared: readonly (Code | false)[];
  readonly own: readonly Code[];
  readonly value: Code;
  /** The label, after a declaration of any `scratch` space. */
  readonly label: Code;
  readonly scratch?: Code;
  /** The function that fills an array of doubles with probabilities. */
  readonly shares: Code;
}

export function imageOf(model: Model, options: EmitOptions): Image {
  const record = deviceRecord(model, options);
  const { computation, stream } = record;
  const apis = describeApis(record, model.labels, options.name, stream);
  const device = deviceOf(record, model, options.probabilities);
  // A reader that could never load its own model is refused as the update is.
  if (model.ensemble) linkFor(model.ensemble, device);
  const addsFloats = (model.ensemble?.arithmetic ?? "fixed") !== "fixed";
  const floats = model.task === "regression" || addsFloats;
  return { ...apis, computation, stream, device, addsFloats, floats, terms: options.terms || hasTerms(model) };
}

function predicting(caller: Api, { computation, device }: Image, format: FormatCode): Code[] {
  const { prefix, labels } = caller;
  const { parameter, opening } = entryCode(caller, computation);
  const parameters = code`const espalier_model *model, ${parameter}`;
  const predict = (returns: Code, body: (Code | undefined)[]): Code =>
    lines([
      "/* The answer of a model that has been loaded. */",
      block(code`static inline ${returns} ${prefix}_predict(${parameters})`, [...opening, ...body]),
    ]);
  if (labels.length === 0) return [predict(code`double`, [code`return ${format.value};`])];
  const cases = labels.map(({ name }, place) => code`${place > 0 ? code`case ${place}` : "default"}: return ${name};`);
  const functions = [
    block(code`static inline ${prefix}_label ${prefix}_label_at(int32_t place)`, [block("switch (place)", cases)]),
    predict(code`${prefix}_label`, [format.scratch, code`return ${format.label};`]),
  ];
  if (!device.probabilities) return functions;
  const filling = block(code`static inline void ${prefix}_probabilities(${parameters}, float *probabilities)`, [
    ...opening,
    code`double shares[${labels.length}] = {0};`,
    code`${format.shares}(model, input, shares);`,
    code`for (int32_t place = 0; place < ${labels.length}; place++) probabilities[place] = (float)shares[place];`,
  ]);
  return [...functions, code`/* The probability at each place is that of ${prefix}_label_at(place). */\n${filling}`];
}

export function printReader(image: Image, format: FormatCode): Emitted {
  const { caller, api, computation, stream, device, floats } = image;
  const doubles =
    floats || device.probabilities || [...caller.fields, ...api.fields].some(({ type }) => type === TYPES.f64);
  const guard = code`ESPALIER_${api.prefix}_${format.guard}`;
  const paragraphs = [
    code`/* ${BANNER} */`,
    ...format.shared,
    code`#ifndef ${guard}\n#define ${guard}`,
    usesBool(api) && code`#include <stdbool.h>`,
    doubles && needsDoubles(image.addsFloats),
    ...declarations(caller),
    ...computationCode(caller, computation),
    stream && windowDeclaration(api),
    ...format.own,
    ...predicting(stream ? api : caller, image, format),
    ...(stream
      ? streamCode(stream, caller, api, api.labels.length > 0 ? code`${api.prefix}_label` : code`double`, true)
      : []),
    code`#endif\n`,
  ];
  return { code: join(paragraphs, "\n\n") };
}

export const reader: Pick<Target, "emit"> = {
  emit(model: Model, options: EmitOptions) {
    const image = imageOf(model, options);
    const { api, device, floats, terms } = image;
    return printReader(image, {
      guard: code`FIRMWARE_H`,
      shared: [template("firmware-reader.h"), terms && template("firmware-terms.h")],
      own: [...(terms ? totalFunctions(api) : []), ...loading(api, device, floats, terms)],
      value: code`espalier_${terms && "linear_"}value(model, input)`,
      scratch: code`${floats ? "double" : "int32_t"} totals[${api.labels.length}];`,
      label: code`${api.prefix}_label_at(espalier_choose${!floats && "_fixed"}(model, input, totals))`,
      shares: code`espalier_shares`,
    });
  },
};
