// Firmware JSON and its reader are run together, dressed as a plain header so that the C runner can call them.

import * as v from "valibot";
import { stringLiteral } from "../../emit/c/syntax.ts";
import { missingText } from "../../emit/firmware/device.ts";
import { firmware } from "../../emit/firmware/json.ts";
import { reader } from "../../emit/firmware/reader.ts";
import { holds, TYPES } from "../../emit/program/scalars.ts";
import { typedSignature } from "../../emit/program/signature.ts";
import { type Chip, type Declared, type EmitOptions, SCALAR_TYPES } from "../../emit/target.ts";
import { isComputed } from "../../model/features.ts";
import { operandNames } from "../../model/formula.ts";
import type { Input, Model } from "../../model/model.ts";
import { simplify } from "../../model/simplify.ts";
import { RunFailure } from "../programs.ts";
import type { Footprint } from "../runner.ts";
import { type Header, readHeader } from "./header.ts";
import { measureSource } from "./measure.ts";

const INPUT = v.object({
  name: v.optional(v.string()),
  type: v.optional(v.picklist([...SCALAR_TYPES, "i64"])),
  sentinel: v.optional(v.number()),
  missing: v.optional(v.array(v.string())),
});
const SAMPLE_INPUT = v.object({ name: v.string(), type: v.picklist(SCALAR_TYPES), missing: v.string() });
const HEADING = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    version: v.optional(v.unknown()),
    interface: v.object({
      inputs: v.array(INPUT),
      probabilities: v.boolean(),
      stream: v.optional(v.object({ inputs: v.array(SAMPLE_INPUT) })),
    }),
  }),
);

export function optionsFor(declared: readonly Declared[], probabilities: boolean): EmitOptions {
  return { name: "model", input: "object", optimize: "size", chip: "cortex-m0", declared, probabilities };
}

/** A timestamp has 64 bits by being declared with no type. */
function declaredAs(name: string | undefined, sentinel: number | undefined): Declared {
  return { type: SCALAR_TYPES.find((type) => type === name), sentinel };
}

/** JSON gives a timestamp no type, but a formula over it lists its missing values. This is the widest type that has those. */
function timestampDeclared(model: Model, input: Input, listed: readonly v.InferOutput<typeof INPUT>[]): Declared {
  const [missing = ""] = model.features.filter(isComputed).flatMap(({ name, formula }) => {
    const place = [...new Set(operandNames(formula))].indexOf(input.name);
    return listed.find((each) => each.name === name)?.missing?.[place] ?? [];
  });
  return declaredMissing(input, [undefined, "u32", "i32"], missing);
}

/** The first of `types`, with a sentinel or without, in which the input has these missing values. */
function declaredMissing(input: Input, types: readonly Declared["type"][], missing: string): Declared {
  const first = Number.parseInt(missing, 10);
  const candidates = types.flatMap((type) =>
    TYPES[type ?? "i64"].range && holds(TYPES[type ?? "i64"], first)
      ? [{ type }, { type, sentinel: first }]
      : [{ type }],
  );
  const missingAs = (declared: Declared): string =>
    missingText(typedSignature([input], { input: "object", declared: [declared] }).inputs[0]);
  return candidates.find((declared) => missingAs(declared) === missing) ?? {};
}

/** The options that give the input types that `json` declares. */
export function readerOptions(model: Model, json: string): EmitOptions {
  const parsed = v.safeParse(HEADING, json);
  if (!parsed.success) throw new RunFailure(`it is not firmware JSON: ${parsed.issues[0].message}`);
  const { inputs, probabilities, stream } = parsed.output.interface;
  // Any reader may load the JSON, so this one's booleans can be missing.
  const declared = (model.stream ?? model).inputs.map((input): Declared => {
    const sampled = stream?.inputs.find(({ name }) => name === input.name);
    if (sampled) return declaredMissing(input, [sampled.type], sampled.missing);
    const listed = inputs.find(({ name }) => name === input.name);
    if (input.kind === "timestamp" && !listed) return timestampDeclared(model, input, inputs);
    return input.kind === "boolean" ? { sentinel: -1 } : declaredAs(listed?.type, listed?.sentinel);
  });
  const options = optionsFor(declared, probabilities && model.task === "classification");
  return { ...options, terms: parsed.output.version === 2 };
}

/** The model's own reader, for the input types that `json` declares. It refuses any other difference when it runs. */
export function readerFor(model: Model, json: string): string {
  return reader.emit(model, readerOptions(model, json)).code;
}

/** The options of an update that fits the reader. */
export function ownOptions({ api, probabilities }: Header): EmitOptions {
  const declared = api.fields.map(({ input, type, sentinel }) =>
    input.kind === "number" || input.kind === "timestamp" ? declaredAs(type.name, sentinel) : {},
  );
  return optionsFor(declared, probabilities);
}

/** A reader that loads an update on first use. `update` gives the C that declares its `data`, and what `NAME_load` is `given`. */
export function withLoadedModel(
  model: Model,
  text: string,
  kind: string,
  update: (header: Header) => { data: string; given: string },
): Header {
  const header = readHeader(text.replace(/const\s+espalier_model\s*\*\s*model,/g, ""), model);
  const { prefix } = header.api;
  const { data, given } = update(header);
  const loading = `
#include <stdio.h>
#include <stdlib.h>
static const espalier_model *espalier_running(void) {
  ${data}
  static espalier_model model;
  static int loads;
  if (!loads) {
    loads = 1;
    const espalier_status status = ${prefix}_load(&model, ${given});
    if (status == ESPALIER_OK) return &model;
    fprintf(stderr, "the reader refused the ${kind}: %s", espalier_status_name(status));
    exit(1);
  }
  return &model;
}
#define ${prefix}_predict(input) ${prefix}_predict(espalier_running(), input)
#define ${prefix}_probabilities(input, shares) ${prefix}_probabilities(espalier_running(), input, shares)
#define ${prefix}_push(state, sample, answer) ${prefix}_push(espalier_running(), state, sample, answer)
`;
  const running = { text: text + loading };
  return { ...header, ...running, window: header.window && { ...header.window, ...running } };
}

/** A reader that has loaded `json`, or else the model's own firmware JSON. */
export function loadedReader(model: Model, text: string, json?: string): Header {
  return withLoadedModel(model, text, "firmware JSON", (header) => {
    const update = json ?? firmware.emit(simplify(model, header.probabilities), ownOptions(header)).code;
    return {
      data: `static const char text[] = ${stringLiteral(update)};\n  static int32_t buffer[sizeof text / 2 + 1];`,
      given: "text, sizeof text - 1, buffer, sizeof text / 2 + 1",
    };
  });
}

/** A reader's public functions. */
export function entriesOf({ api, window, probabilities }: Header): string[] {
  const names = ["load", ...(window ? ["reset", "push"] : ["predict"]), ...(probabilities ? ["probabilities"] : [])];
  return names.map((name) => `${api.prefix}_${name}`);
}

export function measureEntries(text: string, entries: readonly string[], chip: Chip): Promise<Footprint | undefined> {
  // Taking a function's address keeps it whole, and under its own name.
  const kept = entries.map((entry) => `(void (*)(void))${entry}`).join(", ");
  const source = `#include "model.h"\nvoid (*const kept[])(void) = {${kept}};`;
  return measureSource({ "model.h": text }, source, ["kept", ...entries], chip);
}

/** What a reader's public functions cost, without a model's buffer. Undefined without the chip's compiler. */
export async function measureReader(text: string, header: Header, chip: Chip): Promise<Footprint | undefined> {
  const { prefix } = header.api;
  const measure = (entries: string[]): Promise<Footprint | undefined> => measureEntries(text, entries, chip);
  const whole = await measure(entriesOf(header));
  // These are called through pointers, which the bound on the stack does not follow.
  const key = await measure([`${prefix}_input_key`]);
  const terms = text.includes(`${prefix}_total(`)
    ? await measure([`${prefix}_total`, "espalier_read_version_2"])
    : undefined;
  return whole && key && { ...whole, stack: whole.stack + key.stack + (terms?.stack ?? 0) };
}
