// Running a stream's header: recordings go through `NAME_reset`, `NAME_push` and `NAME_debounce`.

import { access } from "../../emit/c/api.ts";
import { typeName } from "../../emit/c/syntax.ts";
import { TYPES } from "../../emit/program/scalars.ts";
import type { Runner } from "../runner.ts";
import { decodeSamples, encodeRecordings } from "../wire.ts";
import type { Header } from "./header.ts";
import { hostRunner } from "./run.ts";

/** `NAME_serve` takes one recording. The state starts as junk, which the reset has to clear. */
function serveRecording({ api, real }: Header): string {
  const { prefix, inputType, fields } = api;
  return `static void ${prefix}_serve(void) {
  ${prefix}_state state;
  ${real ? "" : `${prefix}_debouncer debouncer = {0};`}
  uint32_t heading[2];
  get(heading, sizeof heading);
  for (size_t at = 0; at < sizeof state; at++) ((unsigned char *)&state)[at] = 0xa5;
  ${prefix}_reset(&state);
  for (uint32_t left = heading[0]; left > 0; left--) {
    ${inputType} input[${api.array ? Math.max(fields.length, 1) : 1}];
    ${real ? typeName(real) : `${prefix}_label`} answer = 0;
    ${fields.map((field) => `get(&${access(field)}, sizeof ${access(field)});`).join("\n    ")}
    const uint8_t answered = ${prefix}_push(&state, input, &answer) != 0;
    ${real ? "" : `if (answered && heading[1] > 1) answer = ${prefix}_debounce(&debouncer, answer, (uint8_t)heading[1]);`}
    const ${typeName(real ?? TYPES.i64)} wide = answer;
    put(&answered, 1);
    put(&wide, sizeof wide);
  }
}`;
}

export function pushRunner(header: Header): Runner {
  return hostRunner(header, {
    serve: serveRecording(header),
    encode: (samples) => encodeRecordings(header, samples),
    decode: (samples, bytes) => decodeSamples(header, samples, bytes),
  });
}
