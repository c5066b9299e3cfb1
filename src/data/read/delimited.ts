// CSV and its kin, block by block.

import { availableParallelism } from "node:os";
import type { Tinypool } from "tinypool";
import { EspalierError, quote } from "../../error.ts";
import { NUMERAL } from "../../spelling.ts";
import { counted } from "../../text.ts";
import { startThreads } from "../../threads.ts";
import { overLimit, TABLE_LIMITS } from "../limits.ts";
import { fileText, linesText } from "../notices.ts";
import { splitAmount } from "../numerals.ts";
import { tableOfLists } from "../records.ts";
import type { Table } from "../table.ts";
import { withoutTotals } from "../totals.ts";
import { BadLines } from "./bad-lines.ts";
import { type DelimitedLayout, type Fault, linesOf, type Parsed, parseBlock } from "./block.ts";
import { BLOCK_BYTES, blocksOf, type Chunks, checkText, peek, SKIP_BAD_LINES } from "./bytes.ts";
import { firstLines, readDialect, timePrefix, withoutPrefix } from "./dialects.ts";
import { type FoundLayout, findLayout } from "./layout.ts";
import type { LineSource } from "./record-lines.ts";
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
      pool ??= await startThreads("read", threads, threads);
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

function errorOf(
  { fault, cells = [] }: Fault,
  { layout, fits }: FoundLayout,
  file: string,
  line: number,
): EspalierError {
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
      remedy: `Close the quote, and write a quote inside a cell as "".${fits ? ` ${SKIP_BAD_LINES}` : ""}`,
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
    remedy: `${advice}. ${fits ? SKIP_BAD_LINES : "If the columns were misread, give --delimiter, or --skip-lines N for lines above the header."}`,
  });
}

/**
 * `--na a,b` is two ways to be missing. An amount such as `$1,200.50` is one, and so is text in double quotes, and so is
 * `-200,0` where a comma can be a decimal mark.
 */
export function missingWords(na: readonly string[] = [], decimalCommas = false): string[] {
  const split = (text: string): string[] => {
    const quoted = /^"(.*,.*)"$/s.exec(text);
    if (quoted) return [quoted[1]];
    return (decimalCommas && NUMERAL.test(text)) || splitAmount(text)?.unit ? [text] : text.split(",");
  };
  return na.flatMap(split).map((text) => text.trim());
}

/** The file's rows in parts, of which there is at least one. `leastSize` is what is known of the text's length. */
export async function* readDelimited(
  text: Chunks,
  file: string,
  settings: ReadSettings,
  leastSize: number,
): AsyncIterable<Table> {
  const above = settings.skipLines ?? 0;
  const bad = new BadLines(file, settings.skipBadLines);
  let [head, blocks] = await peek(bad.withoutGarbled(afterLines(blocksOf(text, file), above), above), BLOCK_BYTES / 2);
  const prefix = timePrefix(firstLines(head));
  if (prefix) [head, blocks] = await peek(withoutPrefix(blocks, prefix), BLOCK_BYTES / 2);
  checkText(head, file, above);
  // With nothing left, the bad lines are the cause.
  if (firstLines(head).length === 0) bad.notices(0);
  const source = { blocks, file, above, na: missingWords(settings.na), verbatim: settings.verbatim, bad };
  const parts =
    (await readDialect(head, source, settings)) ?? withoutTotals(readRows(head, source, settings, leastSize));
  let notices = prefix && [`Left out the time before each line of ${fileText(file)}.`];
  for await (const part of parts) {
    yield notices ? { ...part, notices: [...notices, ...(part.notices ?? [])] } : part;
    notices = undefined;
  }
}

async function* readRows(
  head: Buffer,
  { blocks, file, above: skipped, bad }: LineSource,
  settings: ReadSettings,
  leastSize: number,
): AsyncIterable<Table> {
  const found = findLayout(head, skipped + 1, settings, file);
  const na = missingWords(settings.na, found.layout.delimiter !== "," || settings.decimal === ",");
  const layout = { ...found.layout, na, verbatim: settings.verbatim };
  const threads = Math.min(settings.threads ?? availableParallelism(), MOST_THREADS);
  const files = [{ name: file, row: 0 }];
  const blankRows = (lines: readonly number[]): Table => {
    const cells = new Array(lines.length);
    return { ...tableOfLists(layout.names.map((name) => [name, cells])), files, lines: Uint32Array.from(lines) };
  };

  let above = found.dataLine - 1;
  let blanks: number[] = [];
  let open: [Buffer, Fault] | undefined;
  let rows = 0;
  function* partsOf(parsed: Parsed): Iterable<Table> {
    if (parsed.lines.length > 0) {
      if (blanks.length > 0) yield blankRows(blanks);
      const lines = parsed.lines.map((line) => above + line);
      yield { rows: lines.length, columns: parsed.columns, files, lines, na };
      blanks = [];
      rows += lines.length;
    }
    for (const line of parsed.blanks) blanks.push(above + line);
    for (const line of parsed.bad) bad.add(above + line);
    above += parsed.lineCount;
  }
  for await (let [block, result] of parseAll(afterLines(blocks, above - skipped), layout, threads, leastSize)) {
    // A block that ended inside a quoted cell is read again with the next, whose own reading began in the wrong state.
    if (open) {
      block = Buffer.concat([open[0], block]);
      result = parseBlock(block, layout);
      open = undefined;
    }
    if ("fault" in result) {
      if (result.fault === "encoding") checkText(block, file, above);
      if (!result.mayClose) throw errorOf(result, found, file, above + result.line);
      open = [block, result];
    } else yield* partsOf(result);
  }
  if (open) {
    const result = layout.skipping ? parseBlock(open[0], layout, true) : open[1];
    if ("fault" in result) throw errorOf(result, found, file, above + result.line);
    yield* partsOf(result);
  }
  const notices = bad.notices(rows);
  if (found.unitLines.length > 0)
    notices.unshift(`Left out the units or types on ${linesText(found.unitLines, file)}.`);
  if (rows === 0 || notices.length > 0) yield { ...blankRows([]), na, notices };
}
