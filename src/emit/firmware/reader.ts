// The reader as one header: the template, then what ties it to one interface. No rule of the model is in it.

import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import type { Model } from "../../model/model.ts";
import { type Api, access, describeApi, type Input } from "../c/api.ts";
import { declarations } from "../c/declarations.ts";
import { block, lines, wrap } from "../c/syntax.ts";
import { TYPES } from "../c/types.ts";
import { BANNER, type EmitOptions, type Target } from "../target.ts";
import { type Device, deviceOf, linkFor, widthOf } from "./device.ts";

const TEMPLATE = new URL("../../../templates/firmware-reader.h", import.meta.url);

const NEEDS_DOUBLES = lines([
  "#if DBL_MANT_DIG != 53",
  '#error "Values, probabilities, f64 inputs and imported sums need a 64-bit double here. Generate a plain .h instead."',
  "#endif",
]);

function keyOf(input: Input): string {
  const { type, feature, sentinel } = input;
  const reading = access(input);
  const floatKey = `espalier_${type === TYPES.f32 ? "f32" : "f64"}_key(&${reading})`;
  if (feature.kind === "number") {
    if (!type.range) return floatKey;
    return sentinel ? `${reading} == ${sentinel.name} ? ESPALIER_MISSING : ${reading}` : reading;
  }
  const count = feature.categories.length;
  if (type.range) return `espalier_category_key(${reading}, ${count})`;
  const code = `${reading} >= 0 && ${reading} <= ${count + 1} ? (int32_t)${reading} : -1`;
  return `${floatKey} == ESPALIER_MISSING ? ESPALIER_MISSING : espalier_category_key(${code}, ${count})`;
}

function loading({ prefix, inputType, inputs }: Api, device: Device, floats: boolean): string[] {
  const cases = inputs.map((input, index) => `case ${index}: return ${keyOf(input)};`);
  const key = block(`static inline espalier_key ${prefix}_input_key(const void *reading, int32_t index)`, [
    inputs.length > 0 ? `const ${inputType} *input = (const ${inputType} *)reading;` : "(void)reading;",
    block("switch (index)", [...cases, "default: return ESPALIER_MISSING;"]),
  ]);
  const widths = inputs.length > 0 ? device.inputs.map((input) => String(widthOf(input))) : ["0"];
  const checksum = `0x${crc32(JSON.stringify(device)).toString(16)}UL`;
  const fields = [checksum, inputs.length, "widths", `${prefix}_input_key`, device.labels.length];
  const parameters = "espalier_model *model, const char *text, size_t length, int32_t *buffer, size_t words";
  const load = block(`static inline espalier_status ${prefix}_load(${parameters})`, [
    block("static const int32_t widths[] =", wrap(widths, ","), ";"),
    `static const espalier_interface device = {${[...fields, +device.probabilities, +floats].join(", ")}};`,
    "return espalier_read(model, &device, text, length, buffer, words);",
  ]);
  return [
    key,
    `/* Loads firmware JSON into a buffer of \`words\`. A refusal changes neither that nor \`model\`. */\n${load}`,
  ];
}

function answering({ prefix, inputType, labels }: Api, { probabilities }: Device, floats: boolean): string[] {
  const parameters = `const espalier_model *model, const ${inputType} *input`;
  const predict = (returns: string, body: string[]): string =>
    `/* The answer of a model that has been loaded. */\n${block(`static inline ${returns} ${prefix}_predict(${parameters})`, body)}`;
  if (labels.length === 0) return [predict("double", ["return espalier_value(model, input);"])];
  const cases = labels.map(({ name }, place) => `${place > 0 ? `case ${place}` : "default"}: return ${name};`);
  const functions = [
    block(`static inline ${prefix}_label ${prefix}_label_at(int32_t place)`, [block("switch (place)", cases)]),
    predict(`${prefix}_label`, [
      `${floats ? "double" : "int32_t"} totals[${labels.length}];`,
      `return ${prefix}_label_at(espalier_choose${floats ? "" : "_fixed"}(model, input, totals));`,
    ]),
  ];
  if (!probabilities) return functions;
  const shares = block(`static inline void ${prefix}_probabilities(${parameters}, float *probabilities)`, [
    `double shares[${labels.length}] = {0};`,
    "espalier_shares(model, input, shares);",
    `for (int32_t place = 0; place < ${labels.length}; place++) probabilities[place] = (float)shares[place];`,
  ]);
  return [...functions, `/* The probability at each place is that of ${prefix}_label_at(place). */\n${shares}`];
}

export const reader: Pick<Target, "emit"> = {
  emit(model: Model, options: EmitOptions) {
    const api = describeApi(model, options);
    const device = deviceOf(api, options.probabilities);
    // A reader that could never load its own model is refused as the JSON is.
    if (model.ensemble) linkFor(model.ensemble, device);
    const floats = model.task === "regression" || (model.ensemble?.arithmetic ?? "fixed") !== "fixed";
    const doubles = floats || options.probabilities || api.inputs.some(({ type }) => type === TYPES.f64);
    const guard = `ESPALIER_${api.prefix}_FIRMWARE_H`;
    const paragraphs = [
      `/* ${BANNER} */`,
      readFileSync(TEMPLATE, "utf8").trimEnd(),
      `#ifndef ${guard}\n#define ${guard}`,
      ...(doubles ? [NEEDS_DOUBLES] : []),
      ...declarations(api),
      ...loading(api, device, floats),
      ...answering(api, device, floats),
      "#endif\n",
    ];
    return { code: paragraphs.join("\n\n") };
  },
};
