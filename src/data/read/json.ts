// JSON Lines, and one JSON array of records.

import { EspalierError } from "../../error.ts";
import { isRecord, parseLooseJson, quoteLongIntegers } from "../../json.ts";
import { tableOfRecords } from "../records.ts";
import type { Table } from "../table.ts";
import { allOf, blocksOf, type Chunks, checkText, countLines } from "./bytes.ts";

const SHAPE = "A table in JSON is one array of objects, or one object on each line. A missing cell is null.";

/** An object of nothing but lists or objects is a whole table in some other layout, and not one row. */
function isRow(value: unknown): value is object {
  if (!isRecord(value)) return false;
  const cells = Object.values(value);
  return cells.length === 0 || cells.some((cell) => cell === null || typeof cell !== "object");
}

function textOf(bytes: Buffer, file: string, above: number): string {
  checkText(bytes, file, above);
  return bytes.toString();
}

function parseJson(written: string, file: string, firstLine: number): unknown {
  let text = written;
  try {
    text = quoteLongIntegers(written);
    return parseLooseJson(text);
  } catch (error) {
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    const lines = position ? countLines(text.slice(0, Number(position))) : 0;
    throw new EspalierError("this is not valid JSON.", {
      file,
      line: position || countLines(text) === 0 ? firstLine + lines : undefined,
      remedy: SHAPE,
    });
  }
}

export async function* readJsonLines(text: Chunks, file: string, na: readonly string[]): AsyncIterable<Table> {
  let above = 0;
  for await (const block of blocksOf(text, file)) {
    const records: object[] = [];
    const lines: number[] = [];
    const texts = textOf(block, file, above).split(/\r\n?|\n/);
    for (const [index, each] of texts.entries()) {
      if (each.trim() === "") continue;
      const line = above + index + 1;
      const record = parseJson(each, file, line);
      if (!isRow(record))
        throw new EspalierError("this is not an object of named cells.", { file, line, remedy: SHAPE });
      records.push(record);
      lines.push(line);
    }
    above += texts.length - 1;
    yield { ...tableOfRecords(records, { file, na }), lines: Uint32Array.from(lines) };
  }
}

export async function* readJsonArray(text: Chunks, file: string, na: readonly string[]): AsyncIterable<Table> {
  const bytes = await allOf(text, file, "Save it as JSON Lines, which can be of any length.");
  const records = parseJson(textOf(bytes, file, 0), file, 1) as unknown[];
  yield tableOfRecords(records, { file, na });
}
