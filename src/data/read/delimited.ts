// CSV and its kin, block by block.

import { availableParallelism } from "node:os";
import type { Tinypool } from "tinypool";
import { EspalierError, quote } from "../../error.ts";
import { NUMERAL } from "../../spelling.ts";
import { counted } from "../../text.ts";
import { startThreads } from "../../threads.ts";
import { overLimit, TABLE_LIMITS } from "../limits.ts";
import { tableOfLists } from "../records.ts";
import type { Table } from "../table.ts";
import { type DelimitedLayout, type Fault, linesOf, type Parsed, parseBlock } from "./block.ts";
import { BLOCK_BYTES, blocksOf, type Chunks, checkText, peek } from "./bytes.ts";
import { findLayout } from "./layout.ts";
import type { ReadSettings } from "./settings.ts";

/** On less text than this, threads take longer to start and to warm up than they save. */
const THREADED_BYTES = 12_000_000;
/** Past this many, the thread that joins the blocks is the slow one. */
const MOST_THREADS = 8;

/** Drops the first `count` lines. */
async function* afterLines(blocks: Chunks, count: number): Chunks {
  let left = count;
  for await (const block of blocks) {
    const [text, ending] = [left > 0 ? block.toString("latin1") : "", /\r\n?|\n/g];
    while (left > 0 && ending.test(text)) left--;
    if (left === 0 && ending.lastIndex < block.length) yield block.subarray(ending.lastIndex);
  }
}

/** Each block with what it parses to, in order. Once a file proves long, other threads parse ahead. */
async function* parseAll(
  blocks: Chunks,
  layout: DelimitedLayout,
  threads: number,
  leastSize: number,
): AsyncIterable<[Buffer, Parsed | Fault]> {
  const ahead: Promise<[Buffer, Parsed | Fault]>[] = [];
  let pool: Tinypool | undefined;
  let size = 0;
  try {
    for await (const block of blocks) {
      size += block.length;
      if (threads === 1 || Math.max(size, leastSize) < THREADED_BYTES) {
        yield [block, parseBlock(block, layout)];
        continue;
      }
      pool ??= await startThreads("data/read/worker.js", threads, threads);
      const bytes = new Uint8Array(block);
      ahead.push(pool.run({ bytes, layout }, { transferList: [bytes.buffer] }).then((result) => [block, result]));
      // Ending the pool rejects the blocks that nobody is left to wait for.
      ahead[ahead.length - 1].catch(() => {});
      if (ahead.length > 4 * threads) yield* ahead.splice(0, 1);
    }
    yield* ahead;
  } finally {
    await pool?.destroy();
  }
}

function errorOf({ fault, cells = [] }: Fault, layout: DelimitedLayout, file: string, line: number): EspalierError {
  if (fault === "long cell") return overLimit("a cell", TABLE_LIMITS.cellCharacters, "character", { file, line });
  if (fault === "stray quotes") {
    const problem = `a quote here and one on line ${line + linesOf(cells) - 1} make one cell of lines that look like rows.`;
    const remedy = `If they are rows, remove the quotes, or write 12" as "12""". If they are one cell, save the table as JSON Lines.`;
    return new EspalierError(problem, { file, line, remedy });
  }
  if (fault !== "width") {
    const problem =
      fault === "open quote" ? "a quote is never closed." : "a quoted cell goes on after its closing quote.";
    return new EspalierError(problem, {
      file,
      line,
      remedy: 'Close the quote, and write a quote inside a cell as "".',
    });
  }
  const { names, least, delimiter } = layout;
  const [detail, advice] =
    cells.length < least
      ? [`it ends at ${quote(cells[cells.length - 1])}`, "Give it a cell, even an empty one, for each column"]
      : [`${quote(cells[names.length])} is past the last`, `Put quotes round any cell that holds ${quote(delimiter)}`];
  return new EspalierError(`the row has ${counted(cells.length, "cell")} for ${counted(least, "column")}: ${detail}.`, {
    file,
    line,
    remedy: `${advice}. If the columns were misread, give --delimiter, or --skip-lines N for lines above the header.`,
  });
}

/** `--na a,b` is two ways to be missing, but `--na -200,0` is one where a comma can be a decimal mark. */
export function missingWords(na: readonly string[] = [], decimalCommas = false): string[] {
  return na
    .flatMap((text) => (decimalCommas && NUMERAL.test(text) ? text : text.split(",")))
    .map((text) => text.trim());
}

/** The file's rows in parts, of which there is at least one. `leastSize` is what is known of the text's length. */
export async function* readDelimited(
  text: Chunks,
  file: string,
  settings: ReadSettings,
  leastSize: number,
): AsyncIterable<Table> {
  const skipped = settings.skipLines ?? 0;
  const [head, blocks] = await peek(afterLines(blocksOf(text, file), skipped), BLOCK_BYTES / 2);
  checkText(head, file, skipped);
  const found = findLayout(head, skipped + 1, settings, file);
  const na = missingWords(settings.na, found.layout.delimiter !== "," || settings.decimal === ",");
  const layout = { ...found.layout, na };
  const threads = Math.min(settings.threads ?? availableParallelism(), MOST_THREADS);
  const files = [{ name: file, row: 0 }];
  const blankRows = (lines: readonly number[]): Table => {
    const cells = new Array(lines.length);
    return { ...tableOfLists(layout.names.map((name) => [name, cells])), files, lines: Uint32Array.from(lines) };
  };

  let above = found.dataLine - 1;
  let blanks: number[] = [];
  let open: [Buffer, Fault] | undefined;
  let empty = true;
  for await (let [block, result] of parseAll(afterLines(blocks, above - skipped), layout, threads, leastSize)) {
    // A block that ended inside a quoted cell is read again with the next, whose own reading began in the wrong state.
    if (open) {
      block = Buffer.concat([open[0], block]);
      result = parseBlock(block, layout);
      open = undefined;
    }
    if ("fault" in result) {
      if (result.fault === "encoding") checkText(block, file, above);
      if (!result.mayClose) throw errorOf(result, layout, file, above + result.line);
      open = [block, result];
      continue;
    }
    if (result.lines.length > 0) {
      if (blanks.length > 0) yield blankRows(blanks);
      yield {
        rows: result.lines.length,
        columns: result.columns,
        files,
        lines: result.lines.map((line) => above + line),
        na,
      };
      blanks = [];
      empty = false;
    }
    for (const line of result.blanks) blanks.push(above + line);
    above += result.lineCount;
  }
  if (open) throw errorOf(open[1], layout, file, above + open[1].line);
  if (empty) yield blankRows([]);
}
