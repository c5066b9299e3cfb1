// Text in which each line is a record that names its own cells.

import { tableOfRecords } from "../records.ts";
import type { BadLines } from "./bad-lines.ts";
import { type Chunks, checkText } from "./bytes.ts";
import type { TableChunk } from "./files.ts";

/** Blocks of whole lines, and what their reader needs to know. */
export interface LineSource {
  readonly blocks: Chunks;
  readonly file: string;
  /** How many lines come before the first block. */
  readonly above: number;
  readonly na: readonly string[];
  readonly verbatim?: boolean;
  readonly bad: BadLines;
}

/** `recordOf` gives nothing for a line that is no row. */
export async function* readRecordLines(
  source: LineSource,
  recordOf: (text: string, line: number) => object | undefined,
): AsyncIterable<TableChunk> {
  const { blocks, file, na, verbatim, bad } = source;
  let { above } = source;
  let rows = 0;
  for await (const block of blocks) {
    checkText(block, file, above);
    const records: object[] = [];
    const lines: number[] = [];
    const texts = block.toString().split(/\r\n?|\n/);
    for (const [index, text] of texts.entries()) {
      const record = text.trim() !== "" && recordOf(text, above + index + 1);
      if (!record) continue;
      records.push(record);
      lines.push(above + index + 1);
    }
    above += texts.length - 1;
    rows += records.length;
    yield { ...tableOfRecords(records, { file, na, verbatim }), lines: Uint32Array.from(lines), na, sparse: true };
  }
  const notices = bad.notices(rows);
  if (notices.length > 0) yield { ...tableOfRecords([], { file }), sparse: true, notices };
}
