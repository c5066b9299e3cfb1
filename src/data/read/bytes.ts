// From a path to blocks of whole lines in UTF-8.

import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { EspalierError, quote } from "../../error.ts";
import { overLimit, TABLE_LIMITS } from "../limits.ts";

export type Chunks = AsyncIterable<Buffer>;

/** Small enough that a block's cells are garbage before they are old, and large enough to be worth sending to a thread. */
export const BLOCK_BYTES = 1 << 18;
const WIDE_BLOCK_BYTES = 32 * BLOCK_BYTES;

const [LF, CR, QUOTE] = [10, 13, 34];

/** The first `length` bytes or more, and the whole stream again. */
export async function peek(chunks: Chunks, length: number): Promise<[Buffer, Chunks]> {
  const iterator = chunks[Symbol.asyncIterator]();
  const seen: Buffer[] = [];
  for (let size = 0; size < length; ) {
    const { done, value } = await iterator.next();
    if (done) break;
    seen.push(value);
    size += value.length;
  }
  const head = Buffer.concat(seen);
  async function* again(): Chunks {
    yield head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return [head, again()];
}

const REFUSALS: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file.",
  EISDIR: "this is a folder, not a table.",
  EACCES: "there is no permission to read it.",
  Z_BUF_ERROR: "the gzip data is cut short.",
  Z_DATA_ERROR: "the gzip data is damaged.",
};

async function* explained(chunks: Chunks, file: string): AsyncGenerator<Buffer> {
  try {
    yield* chunks;
  } catch (error) {
    const problem = REFUSALS[(error as NodeJS.ErrnoException).code ?? ""];
    throw problem ? new EspalierError(problem, { file }) : error;
  }
}

/** The bytes of a file, or of standard input for `-`. Returning from it closes the file. */
export function bytesOf(path: string, file: string): AsyncGenerator<Buffer> {
  return explained(path === "-" ? process.stdin : createReadStream(path, { highWaterMark: BLOCK_BYTES }), file);
}

export async function unzipped(chunks: Chunks, file: string): Promise<Chunks> {
  const { createGunzip } = await import("node:zlib");
  // An error in any stage reaches whoever reads the last one, so the callback has nothing to do.
  return explained(
    pipeline(chunks, createGunzip({ chunkSize: BLOCK_BYTES }), () => {}),
    file,
  );
}

const NAME_ENCODING = "Name the file's encoding, as in --encoding windows-1252, gbk, shift_jis or utf-16le.";
export const SKIP_BAD_LINES = "Give --skip-bad-lines to leave out such lines.";

/** The line that opens or closes a table which was copied from Markdown. */
export const FENCE: RegExp = /^```\w*$/;

/** Zeros, erased flash, and DOS's end of file. */
const PADDING = [0, 0xff, 0x1a];
const SECTOR_BYTES = 512;

/** Drops what fills the rest of a file that was allocated ahead. One byte stays of a run that marks a damaged line. */
async function* withoutPadding(chunks: Chunks): Chunks {
  let held: Buffer | undefined;
  let size = 0;
  let last = LF;
  for await (const chunk of chunks) {
    let end = chunk.length;
    while (end > 0 && PADDING.includes(chunk[end - 1])) end--;
    if (end > 0) {
      if (held) yield held;
      yield chunk.subarray(0, end);
      [held, size, last] = [undefined, size + end, chunk[end - 1]];
    }
    if (end < chunk.length) held ??= chunk.subarray(end, end + 1);
  }
  // A card is written a sector at a time, so a line that stops just where one ends was cut.
  if (held && last !== LF && last !== CR && size % SECTOR_BYTES === 0) yield held;
}

/** Text in UTF-8, without its byte order mark or padding. */
export function asUtf8(source: Chunks, file: string, encoding: string): Chunks {
  return withoutPadding(decoded(source, file, encoding));
}

/** Text that was UTF-8 already is checked later, where lines are counted. */
async function* decoded(source: Chunks, file: string, encoding: string): Chunks {
  const [head, chunks] = await peek(source, 3);
  const marked = { fffe: "utf-16le", feff: "utf-16be", efbb: "utf-8" }[head.toString("hex", 0, 2)];
  let decoder: InstanceType<typeof TextDecoder>;
  try {
    decoder = new TextDecoder(marked ?? encoding, { fatal: true });
  } catch {
    const remedy = "Give one that browsers know, such as utf-8, windows-1252, gbk or shift_jis.";
    throw new EspalierError(`--encoding ${quote(encoding)} is not known.`, { remedy });
  }
  const decode = (chunk?: Buffer): Buffer => {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch {
      throw new EspalierError(`the bytes are not valid ${decoder.encoding.toUpperCase()} text.`, {
        file,
        remedy: NAME_ENCODING,
      });
    }
  };
  const utf8 = decoder.encoding === "utf-8";
  let skip = head.toString("hex", 0, 3) === "efbbbf" ? 3 : 0;
  for await (const chunk of chunks) {
    yield utf8 ? chunk.subarray(skip) : decode(chunk);
    skip = 0;
  }
  if (!utf8) yield decode();
}

/** Just after the last line ending before `end`; 0 if there is none. A final CR may be half of a CRLF. */
function lineStart(bytes: Buffer, end: number): number {
  const before = bytes.subarray(0, end);
  return before.lastIndexOf(LF) + 1 || before.subarray(0, -1).lastIndexOf(CR) + 1;
}

/** Where to end a block: at a line that, going by the count of quotes before it, is not inside a quoted cell. */
function blockEnd(bytes: Buffer): number {
  const last = lineStart(bytes, bytes.length);
  const quotes: number[] = [];
  for (let at = bytes.indexOf(QUOTE); at >= 0 && at < last; at = bytes.indexOf(QUOTE, at + 1)) quotes.push(at);
  let end = last;
  while (quotes.length % 2 === 1) {
    end = lineStart(bytes, quotes[quotes.length - 1]);
    while (quotes[quotes.length - 1] >= end) quotes.pop();
  }
  return end || last;
}

/** Blocks of whole lines. They depend only on the bytes, not on how those arrived. */
export async function* blocksOf(chunks: Chunks, file: string): Chunks {
  let held: Buffer[] = [];
  let size = 0;
  let wanted = BLOCK_BYTES;
  for await (const chunk of chunks) {
    held.push(chunk);
    size += chunk.length;
    while (size >= wanted) {
      const bytes = held.length === 1 ? held[0] : Buffer.concat(held);
      const end = blockEnd(bytes.subarray(0, wanted));
      if (end === 0 && wanted > TABLE_LIMITS.rowBytes)
        throw overLimit("a line", TABLE_LIMITS.rowBytes, "byte", { file });
      // Each column of a block has a fixed cost, which only a fair number of rows repays.
      const few = wanted < WIDE_BLOCK_BYTES && (end - lineStart(bytes, end - 1)) * 100 > wanted;
      if (end === 0 || few) {
        held = [bytes];
        wanted *= 2;
        continue;
      }
      yield bytes.subarray(0, end);
      wanted = BLOCK_BYTES;
      held = [bytes.subarray(end)];
      size -= end;
    }
  }
  if (size > 0) yield Buffer.concat(held);
}

export async function allOf(chunks: Chunks, file: string, remedy: string): Promise<Buffer> {
  const held: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    held.push(chunk);
    size += chunk.length;
    if (size > TABLE_LIMITS.wholeBytes) throw overLimit("the file", TABLE_LIMITS.wholeBytes, "byte", { file, remedy });
  }
  return Buffer.concat(held);
}

export function countLines(text: string): number {
  return text.match(/\r\n?|\n/g)?.length ?? 0;
}

/** Zero bytes are valid UTF-8, but no table has them. */
export function isUtf8Text(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

/** Throws unless `bytes`, which have that many lines `above` them, are UTF-8 text. */
export function checkText(bytes: Buffer, file: string, above: number): void {
  if (isUtf8Text(bytes)) return;
  const text = bytes.toString();
  const at = text.search(/[\0\uFFFD]/);
  const zero = text[at] === "\0";
  const lines = text.split(/[\r\n]+/);
  // Another encoding shows in many lines, and damage in few.
  const few = lines.filter((line) => /[\0\uFFFD]/.test(line)).length * (zero ? 2 : 5) < lines.length - 1;
  const damage = zero ? SKIP_BAD_LINES : `${NAME_ENCODING} If the line is garbled, give --skip-bad-lines.`;
  throw new EspalierError(
    zero ? `there is a zero byte, as in ${few ? "a damaged line" : "UTF-16"}.` : "the bytes are not valid UTF-8 text.",
    { file, line: above + 1 + countLines(text.slice(0, at)), remedy: few ? damage : NAME_ENCODING },
  );
}
