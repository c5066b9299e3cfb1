// The worker thread's entry point: parses one block of delimited text.

import { type DelimitedLayout, type Fault, type Parsed, parseBlock } from "./block.ts";

export default function parseSent({ bytes, layout }: { bytes: Uint8Array; layout: DelimitedLayout }): Parsed | Fault {
  return parseBlock(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), layout);
}
