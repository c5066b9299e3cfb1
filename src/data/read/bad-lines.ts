// Counts the lines that `--skip-bad-lines` leaves out of a file.

import { isUtf8 } from "node:buffer";
import { EspalierError } from "../../error.ts";
import { counted, figureText, MOST_LISTED } from "../../text.ts";
import { linesText } from "../notices.ts";
import { type Chunks, countLines, SKIP_BAD_LINES } from "./bytes.ts";

/** In text that was read as Latin-1: a control character, other than a tab or a line's end. */
const CONTROL = /[^\t\n\r -~\x80-\xff]/;

export class BadLines {
  private count = 0;
  private first: number[] = [];
  private undecoded = false;
  private readonly file: string;
  private readonly skips: boolean;

  constructor(file: string, skips = false) {
    this.file = file;
    this.skips = skips;
  }

  add(line: number): void {
    this.count++;
    this.first = [...this.first, line].sort((a, b) => a - b).slice(0, MOST_LISTED);
  }

  /** Counts the line, or without the flag throws its `problem`. */
  reject(line: number, problem: string, advice = "Correct the line."): void {
    if (!this.skips) throw new EspalierError(problem, { file: this.file, line, remedy: `${advice} ${SKIP_BAD_LINES}` });
    this.add(line);
  }

  /** The blocks with each line that is not text made empty, so that the others keep their numbers. */
  async *withoutGarbled(blocks: Chunks, above: number): Chunks {
    if (!this.skips) return yield* blocks;
    let before = above;
    for await (const block of blocks) {
      const text = block.toString("latin1");
      const kept = (line: string, index: number): string => {
        const garbled = CONTROL.test(line);
        if (!garbled && isUtf8(Buffer.from(line, "latin1"))) return line;
        this.undecoded ||= !garbled;
        this.add(before + index + 1);
        return "";
      };
      if (isUtf8(block) && !CONTROL.test(text)) yield block;
      else
        yield Buffer.from(
          text
            .split(/\r\n?|\n/)
            .map(kept)
            .join("\n"),
          "latin1",
        );
      before += countLines(text);
    }
  }

  /** What to say once the file's `rows` are read. It throws if they are the lesser part of it. */
  notices(rows: number): string[] {
    const { count, first, file } = this;
    if (count === 0) return [];
    const encoding = "If the text is in another encoding, name it with --encoding.";
    if (count > rows) {
      const problem = `--skip-bad-lines would leave out most of the file: ${figureText(count)} of ${counted(count + rows, "line")}.`;
      const remedy = this.undecoded ? encoding : "Leave out the flag to see what is wrong with this line.";
      throw new EspalierError(problem, { file, line: first[0], remedy });
    }
    const which = `${count > first.length ? ", first" : ":"} ${linesText(first, file)}`;
    return [`Left out ${counted(count, "bad line")}${which}.${this.undecoded ? ` ${encoding}` : ""}`];
  }
}
