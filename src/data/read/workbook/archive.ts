// The XML parts of a zip archive, streamed through yauzl and saxen.

import { once } from "node:events";
import { promisify } from "node:util";
import { Parser } from "saxen";
import yauzl from "yauzl";
import { overLimit, TABLE_LIMITS } from "../../limits.ts";

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Elements are named without their prefixes. Text is decoded, and attributes are as written. */
export interface Visitor {
  open(name: string, attributes: () => Attributes, decode: (text: string) => string): void;
  text?(text: string): void;
  close?(name: string): void;
}

export interface Archive {
  /** In lower case, since letter case does not count in a part's name. */
  readonly names: readonly string[];
  visit(part: string, visitor: Visitor): Promise<void>;
}

export const SAVE_AS_CSV = "Save the sheet as CSV.";

export function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

export async function openArchive(bytes: Buffer, file: string): Promise<Archive> {
  const zip = await promisify<Buffer, yauzl.Options, yauzl.ZipFile>(yauzl.fromBuffer)(bytes, {});
  const entries = new Map<string, yauzl.Entry>();
  zip.on("entry", (entry: yauzl.Entry) => entries.set(entry.fileName.toLowerCase(), entry));
  await once(zip, "end");
  let unpacked = 0;
  async function visit(part: string, visitor: Visitor): Promise<void> {
    const entry = entries.get(part.toLowerCase());
    if (!entry) throw new Error(`it lacks ${part}`);
    // yauzl fails as soon as a part outgrows its stated size, so a false size gains nothing.
    unpacked += entry.uncompressedSize;
    if (unpacked > TABLE_LIMITS.unpackedBytes) {
      throw overLimit("the unpacked workbook", TABLE_LIMITS.unpackedBytes / 1e6, "megabyte", {
        file,
        remedy: SAVE_AS_CSV,
      });
    }
    const parser = new Parser();
    parser.on("openTag", (name, attributes, decode) => visitor.open(localName(name), attributes, decode));
    parser.on("closeTag", (name) => visitor.close?.(localName(name)));
    parser.on("text", (text, decode) => visitor.text?.(decode(text)));
    parser.on("cdata", (text) => visitor.text?.(text));
    parser.on("error", (error) => {
      throw error;
    });
    const decoder = new TextDecoder();
    // The parser searches unfinished text again with each piece, so a piece waits for the end of a tag.
    let held = "";
    for await (const chunk of await promisify<yauzl.Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip))(
      entry,
    )) {
      const text = decoder.decode(chunk as Buffer, { stream: true });
      held += text;
      if (held.length > TABLE_LIMITS.rowBytes)
        throw overLimit("a cell", TABLE_LIMITS.cellCharacters, "character", { file });
      if (!text.includes("<")) continue;
      parser.write(held);
      held = "";
    }
    parser.write(held);
    parser.end();
  }
  return { names: [...entries.keys()], visit };
}
