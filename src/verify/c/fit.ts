// Whether an update fits the image that a reader is built into, and if not, which of its fields stands in the way.

import { crc32 } from "node:zlib";
import * as v from "valibot";
import { INTERFACE_HEADING } from "../../emit/firmware/reader.ts";
import { declaredInterface } from "./declared-interface.ts";

const UPDATE = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ version: v.unknown(), arithmetic: v.unknown(), interface: v.custom<object>(isObject) }),
);
const JSON_TEXT = v.pipe(v.string(), v.parseJson());

/** Its groups are the interface's checksum, and whether the image sums in floats. */
const IMAGE = /espalier_interface\s+device\s*=\s*\{\s*(0x[\da-f]+)[^}]*,\s*([01])[\s,]*\}/i;
const TAKES_TERMS = /espalier_read_with\s*\(\s*model\s*,\s*&\s*device/;

const MOST_SHOWN = 60;

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function shown(value: unknown): string {
  const text = JSON.stringify(isObject(value) && "name" in value ? value.name : value);
  return text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN)}...` : text;
}

/** The first field in which an update's interface departs from an image's, in words. `same` compares two plain values. */
export function interfaceDifference(
  update: unknown,
  image: unknown,
  same: (update: unknown, image: unknown) => boolean = Object.is,
  path = "interface",
  owner = "",
): string | undefined {
  if (!isObject(update) || !isObject(image)) {
    if (same(update, image)) return undefined;
    const [given, wanted] = [
      update === undefined ? "absent" : shown(update),
      image === undefined ? "none" : shown(image),
    ];
    return `${path}${owner} is ${given}, and the firmware has ${wanted}`;
  }
  const within = update.name !== undefined && same(update.name, image.name) ? `, of ${shown(update)},` : owner;
  for (const key of new Set([...Object.keys(update), ...Object.keys(image)])) {
    const field = Array.isArray(update) ? `${path}[${key}]` : `${path}.${key}`;
    const difference = interfaceDifference(update[key], image[key], same, field, within);
    if (difference) return difference;
  }
  return undefined;
}

/** The interface that a reader lists in a comment, if it does. */
export function listedInterface(reader: string): unknown {
  const start = reader.indexOf(`\n${INTERFACE_HEADING}`);
  if (start < 0) return undefined;
  const listed = v.safeParse(
    JSON_TEXT,
    reader.slice(start + 1 + INTERFACE_HEADING.length, reader.indexOf("*/", start)),
  );
  return listed.success ? listed.output : undefined;
}

/** A C name keeps neither the case of the text that it stands for nor the underscores at its ends. */
function sameInC(update: unknown, image: unknown): boolean {
  const bare = (value: unknown): string => String(value).replaceAll("_", "").toLowerCase();
  return typeof image === "string" ? update !== undefined && bare(update) === bare(image) : update === image;
}

/** Why the image would refuse the firmware JSON. Undefined if it fits, or if either text is left for a run to refuse. */
export function misfit(json: string, reader: string): string | undefined {
  const parsed = v.safeParse(UPDATE, json);
  const [, checksum, floats] = IMAGE.exec(reader) ?? [];
  if (!parsed.success || !checksum) return undefined;
  const { version, arithmetic, interface: given } = parsed.output;
  if (crc32(JSON.stringify(given)) !== Number(checksum)) {
    const listed = listedInterface(reader);
    const difference = listed
      ? interfaceDifference(given, listed)
      : interfaceDifference(given, declaredInterface(reader), sameInC);
    return difference ?? "interface differs in the spelling of a name, or in the order of its keys";
  }
  if (version === 2 && !TAKES_TERMS.test(reader)) return "version is 2, and the image takes no sums or linear leaves";
  if (floats === "0" && (arithmetic === "f32" || arithmetic === "f64"))
    return `arithmetic is "${arithmetic}", and the image sums only in fixed point`;
  return undefined;
}
