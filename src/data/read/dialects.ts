// Tells from a text's first lines whether it is something other than plain delimited text.

import type { Table } from "../table.ts";
import type { Chunks } from "./bytes.ts";
import type { LineSource } from "./record-lines.ts";
import type { ReadSettings } from "./settings.ts";

const SAMPLE_BYTES = 1 << 14;
const SAMPLE_LINES = 100;

const TIME = String.raw`(?:\d{2,4}[-/.]\d\d[-/.]\d{2,4}[ T])?\d\d?:\d\d:\d\d(?:[.,:]\d+)?`;
/** As the Arduino IDE, PlatformIO, Tera Term and minicom write it. A time after the arrow would make a range. */
const MARKED = String.raw`(?:${TIME} ?(?:->|>|:(?= ))(?! ?\d\d?:\d\d)|\[${TIME}\](?![,;|\t])) ?`;
/** After a bare time, only what could not be a table's further cells: labelled readings, or a list with no spaces. */
const BARE = String.raw`${TIME} (?=[A-Za-z_]\w*[:=]|\{"|(?![-+]\d{4},|-?\d+,\d+$)-?[\d.]+[,;]\S+$)`;

/** The first lines that are not blank. */
export function firstLines(head: Buffer): string[] {
  const lines = head.toString("utf8", 0, SAMPLE_BYTES).split(/[\r\n]+/, SAMPLE_LINES);
  return lines.filter((line) => line.trim() !== "");
}

function most(lines: readonly string[], pattern: RegExp): boolean {
  return lines.length > 0 && lines.filter((line) => line.search(pattern) >= 0).length * 2 >= lines.length;
}

/** Matches the time that a serial monitor has put before each line, if one has. */
export function timePrefix(lines: readonly string[]): RegExp | undefined {
  if (!most(lines, /^\[?[\d/. T-]{1,13}:\d\d:/)) return undefined;
  const [first, second = ""] = lines;
  // In a table that spaces divide, the header may have a name for the time.
  const named = !/[,;|\t]|\d:\d/.test(first) && first.trim().split(/ +/).length === second.trim().split(/ +/).length;
  if (named) return undefined;
  if (most(lines, new RegExp(`^${MARKED}`))) return new RegExp(`(?<![^\\r\\n])${MARKED}`, "g");
  return most(lines, new RegExp(`^${BARE}`)) ? new RegExp(`(?<![^\\r\\n])${TIME} `, "g") : undefined;
}

export async function* withoutPrefix(blocks: Chunks, prefix: RegExp): Chunks {
  for await (const block of blocks) yield Buffer.from(block.toString("latin1").replace(prefix, ""), "latin1");
}

/** The rows of ARFF, of labelled readings, or of JSON Lines that begin with some other line. */
export async function readDialect(
  head: Buffer,
  source: LineSource,
  settings: ReadSettings,
): Promise<AsyncIterable<Table> | undefined> {
  const lines = firstLines(head);
  if (/^\s*[%@]/.test(lines[0]) && /^\s*@relation\b.*[\r\n][\s\S]*^\s*@attribute\s/im.test(head.toString())) {
    return (await import("./arff.ts")).readArff(source);
  }
  if (settings.header) return undefined;
  if (most(lines, /^\{\s*".*\},?\s*$/)) return (await import("./json.ts")).readJsonRecords(source);
  if (!most(lines, /^[^\d,;|\t:=][^,;|\t:=]*[:=]/)) return undefined;
  return (await import("./labelled.ts")).readLabelled(source, lines, settings);
}
