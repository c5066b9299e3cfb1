// JSON Lines, and one JSON array of records.

import { EspalierError } from "../../error.ts";
import { isRecord, parseLooseJson, quoteLongIntegers } from "../../json.ts";
import { type Origin, tableOfRecords } from "../records.ts";
import type { Table } from "../table.ts";
import { BadLines } from "./bad-lines.ts";
import { allOf, blocksOf, type Chunks, checkText, countLines, FENCE } from "./bytes.ts";
import { type LineSource, readRecordLines } from "./record-lines.ts";

const NOT_JSON = "this is not valid JSON.";
const SHAPE = "A table in JSON is one array of objects, or one object on each line. A missing cell is null.";

/** An object of nothing but lists, or of objects by row number, is a whole table in some other layout. */
function isRow(value: unknown): value is object {
  if (!isRecord(value)) return false;
  const cells = Object.values(value);
  if (cells.length === 0 || cells.some((cell) => cell === null || typeof cell !== "object")) return true;
  const holdsRows = (cell: unknown): boolean => (Array.isArray(cell) ? isRecord(cell[0]) : "0" in (cell as object));
  return !("0" in value || cells.every(Array.isArray) || cells.some(holdsRows));
}

function parseJson(written: string, file: string): unknown {
  let text = written;
  try {
    text = quoteLongIntegers(written);
    return parseLooseJson(text);
  } catch (error) {
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    const lines = position ? countLines(text.slice(0, Number(position))) : 0;
    throw new EspalierError(NOT_JSON, {
      file,
      line: position || countLines(text) === 0 ? 1 + lines : undefined,
      remedy: SHAPE,
    });
  }
}

export function readJsonRecords(source: LineSource): AsyncIterable<Table> {
  const { file, bad } = source;
  let rows = 0;
  return readRecordLines(source, (text, line) => {
    let record: unknown;
    try {
      record = parseLooseJson(quoteLongIntegers(text.endsWith("},") ? text.slice(0, -1) : text));
    } catch {
      if (FENCE.test(text) || /^\s*(#|\/\/)/.test(text)) return undefined;
      // An object that is laid out over many lines has no line to keep.
      if (rows === 0 && /^\s*\{\s*$/.test(text)) throw new EspalierError(NOT_JSON, { file, line, remedy: SHAPE });
      return void bad.reject(line, NOT_JSON, SHAPE);
    }
    if (isRow(record)) {
      rows++;
      return record;
    }
    const problem = "this is not an object of named cells.";
    if (rows === 0 && isRecord(record)) throw new EspalierError(problem, { file, line, remedy: SHAPE });
    return void bad.reject(line, problem, SHAPE);
  });
}

export function readJsonLines(
  text: Chunks,
  { file, na, verbatim }: Required<Origin>,
  skips?: boolean,
): AsyncIterable<Table> {
  const bad = new BadLines(file, skips);
  return readJsonRecords({ blocks: bad.withoutGarbled(blocksOf(text, file), 0), file, above: 0, na, verbatim, bad });
}

export async function* readJsonArray(text: Chunks, origin: Required<Origin>): AsyncIterable<Table> {
  const { file } = origin;
  const bytes = await allOf(text, file, "Save it as JSON Lines, which can be of any length.");
  checkText(bytes, file, 0);
  const records = parseJson(bytes.toString(), file) as unknown[];
  yield tableOfRecords(records, origin);
}
