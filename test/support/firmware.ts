import { binaryUpdate } from "../../src/emit/firmware/binary.ts";
import { binaryReader } from "../../src/emit/firmware/binary-reader.ts";
import { firmware } from "../../src/emit/firmware/json.ts";
import { reader } from "../../src/emit/firmware/reader.ts";
import { simplify } from "../../src/model/simplify.ts";
import { loadedReader } from "../../src/verify/c/firmware.ts";
import { readHeader } from "../../src/verify/c/header.ts";
import { probeRows } from "../../src/verify/probes.ts";
import { optionsFor } from "./headers.ts";

/** Firmware JSON as a tool would write it that adds no checksum. Its other lines stay as they are. */
export function withoutChecksum(json) {
  return json
    .replace(/("pool": ?\[.*?),?2146804681,-?\d+\]/, "$1]")
    .replace(/("words": ?)(\d+)/, (_, name, words) => name + (words - 2));
}

let count = 0;

/** The model's reader with its JSON loaded, as one of the headers that `differencesOn` builds into one program. */
export function withJson(model, given = {}) {
  const options = optionsFor(model, { name: `m${++count}`, ...given });
  options.probabilities &&= model.labels.length > 0;
  const simple = simplify(model, options.probabilities);
  const [text, json] = [reader, firmware].map((target) => target.emit(simple, options).code);
  const header = loadedReader(model, text, json);
  const { prefix, inputType } = header.api;
  // Chips have no standard error to report to, nor static RAM that starts at zero. A refusal stops the program.
  const loading = `
static inline const espalier_model *${prefix}_loaded(espalier_model *model, int32_t *buffer) {
  static const char text[] = {${Array.from(Buffer.from(json), (byte) => `(char)${byte}`)}};
  if (${prefix}_load(model, text, sizeof text, buffer, ${JSON.parse(json).words}) != ESPALIER_OK) __builtin_trap();
  return model;
}
static espalier_model ${prefix}_running;
static int32_t ${prefix}_buffer[${JSON.parse(json).words}];
#define ${prefix}_predict(input) ${prefix}_predict(${prefix}_loaded(&${prefix}_running, ${prefix}_buffer), (const ${inputType} *)input)
#define ${prefix}_probabilities(input, shares) ${prefix}_probabilities(&${prefix}_running, input, shares)
`;
  return { ...header, text: text + loading, rows: given.readings ?? [...probeRows(model, header.domains, given.rows)] };
}

/** The reader of `image` with the model's update loaded, as a header for `differencesOn`. */
export function withUpdate(
  model,
  { image = model, flash = false, readings = undefined, rows = undefined, ...given } = {},
) {
  const options = optionsFor(model, { name: `m${++count}`, ...given });
  options.probabilities &&= model.labels.length > 0;
  const text = binaryReader.emit(simplify(image, options.probabilities), options).code;
  const header = readHeader(text.replaceAll("const espalier_model *model,", ""), model);
  const { prefix } = header.api;
  // A chip's static RAM does not start at zero, so every row loads. The update lies at an odd address.
  const loading = `
#ifndef PROGMEM
#define PROGMEM
#endif
static const uint8_t ${prefix}_update[] ${flash ? "PROGMEM" : ""} = {0, ${[...binaryUpdate(simplify(model, options.probabilities), options)]}};
static espalier_model ${prefix}_running;
static inline const espalier_model *${prefix}_loaded(void) {
  if (${prefix}_load${flash ? "_flash" : ""}(&${prefix}_running, ${prefix}_update + 1, sizeof ${prefix}_update - 1)) __builtin_trap();
  return &${prefix}_running;
}
#define ${prefix}_predict(input) ${prefix}_predict(${prefix}_loaded(), input)
#define ${prefix}_probabilities(input, shares) ${prefix}_probabilities(&${prefix}_running, input, shares)
`;
  return { ...header, text: text + loading, rows: readings ?? [...probeRows(model, header.domains, rows)] };
}
