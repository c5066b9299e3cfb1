// `predict --out`: writes the answers as a CSV file that a spreadsheet opens.

import { EspalierError } from "../../error.ts";
import type { Predictions } from "../predict.ts";
import { predictionsAsCsv } from "./csv.ts";
import { type Confirm, checkWritable, type WriteOptions, type Written, writeStream } from "./write.ts";

/** Without it, Excel reads a file in the system's legacy encoding. */
const BYTE_ORDER_MARK = "\uFEFF";

/** CSV has no comments, so earlier answers are known by their header. A spreadsheet that saves them ends it with CR LF. */
const ANSWERS = /^\uFEFF(?:[^\r\n]*,)?prediction(?:,probability_[^,\r\n]*|,"probability_(?:[^"]|"")*")*\n/;

/** Writes every answer or none. `name` may be none of `inputs`. */
export async function writeAnswers(
  name: string,
  predicted: AsyncIterable<Predictions>,
  { force }: WriteOptions,
  inputs: readonly string[],
  confirm: Confirm<Written[]>,
): Promise<void> {
  if (!/\.csv$/i.test(name)) {
    const remedy = "End the name with .csv, which any spreadsheet opens.";
    throw new EspalierError("predictions are written as CSV.", { file: name, remedy });
  }
  await checkWritable([name], { force, ours: ANSWERS }, inputs);
  async function* text(): AsyncIterable<string> {
    yield BYTE_ORDER_MARK;
    yield* predictionsAsCsv(predicted);
  }
  await writeStream(name, text(), confirm);
}
