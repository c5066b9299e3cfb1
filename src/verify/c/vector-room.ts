// How many rows of a self-test a chip has room for, and which rows those are.

import { type Scalar, TYPES } from "../../emit/program/scalars.ts";
import type { Chip } from "../../emit/target.ts";
import { EspalierError } from "../../error.ts";
import type { Case } from "../readings.ts";
import type { Header } from "./header.ts";

/** The flash of an Uno less its bootloader, and what is assumed of a small part with each Cortex core. */
const FLASH: Readonly<Record<Chip, number>> = { atmega328p: 32_256, "cortex-m0": 32_768, "cortex-m4": 131_072 };

/** For start-up code, a serial port and the self-test's own function. */
const RESERVED = 4096;

/** The size of one `NAME_vector`, at the most. An AVR pads nothing, and its `int` and `double` are narrow. */
function rowBytes({ api, real }: Header, chip: Chip): number {
  const avr = chip === "atmega328p";
  const sizeOf = (type: Scalar): number =>
    type === TYPES.int ? (avr ? 2 : 4) : avr && type === TYPES.f64 ? 4 : type.bytes;
  const padded = (at: number, alignment: number): number => (avr ? at : Math.ceil(at / alignment) * alignment);
  const sizes = api.fields.length > 0 ? api.fields.map(({ type }) => sizeOf(type)) : [sizeOf(TYPES.f64)];
  const [widest, answer] = [Math.max(...sizes), sizeOf(real ?? api.labelType)];
  const end = sizes.reduce((at, size) => padded(at, size) + size, 0);
  return padded(padded(end, widest) + answer, Math.max(widest, answer));
}

/** The rows take at most half the flash, and less where the predictor's `flash` leaves less. */
export function vectorRoom(header: Header, chip: Chip, flash = 0): number {
  const rows = Math.floor(Math.min(FLASH[chip] / 2, FLASH[chip] - RESERVED - flash) / rowBytes(header, chip));
  if (rows > 0) return rows;
  throw new EspalierError(`the ${chip} has no room for a row of --vectors beside this predictor.`, {
    remedy: "Train a smaller model with --max-bytes, or for a chip with more flash give --rows in place of --chip.",
  });
}

function spread(cases: readonly Case[], count: number): Case[] {
  const taken = Math.min(count, cases.length);
  return Array.from({ length: taken }, (_, at) => cases[Math.floor((at * cases.length) / taken)]);
}

/** At most `room` cases. The table's take up to half, or what the made ones leave. `make` gives about `limit` cases. */
export function casesWithin(room: number, table: readonly Case[], make: (limit: number) => Case[]): Case[] {
  const most = room - Math.min(table.length, room >> 1);
  // A smaller sample keeps its rows for the leaves, which thinning a larger one would not.
  let made = make(most);
  for (let limit = most; made.length > most && limit > 1; made = make(limit)) limit = Math.floor(0.9 * limit);
  return [...spread(table, room - Math.min(most, made.length)), ...spread(made, most)];
}
