import { type Fault, type Layout, type Parsed, parseBlock } from "./block.ts";

export default function parseSent({ bytes, layout }: { bytes: Uint8Array; layout: Layout }): Parsed | Fault {
  return parseBlock(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), layout);
}
