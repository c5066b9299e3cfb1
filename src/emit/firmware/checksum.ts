// The checksum of firmware JSON's rules. It ends the pool, where a reader that knows of none sees two unused words.

import { crc32 } from "node:zlib";

/** `ESPALIER_CHECKSUM_MARK` in templates/firmware-reader.h. It is the high word of no threshold. */
const MARK = 2146804681;

/** The values of the fields that hold text, in the order of the reader's enums. */
const CHOICES: Readonly<Record<string, readonly unknown[]>> = {
  combine: ["tree", "vote", "sum", "shares"],
  arithmetic: ["fixed", "f32", "f64"],
  link: ["identity", "square", "sigmoid", "softmax"],
};

/** `body`, which has the fields after `words` in their order, with the mark and the checksum at the end of its pool. */
export function withChecksum<Body extends { readonly pool: readonly number[] }>(body: Body): Body {
  const marked = { ...body, pool: [...body.pool, MARK] };
  const words = Object.entries<unknown>(marked).flatMap(([name, field]): number[] =>
    Array.isArray(field) ? field : [CHOICES[name].indexOf(field)],
  );
  const bytes = Buffer.alloc(4 * words.length);
  for (const [at, word] of words.entries()) bytes.writeInt32LE(word | 0, 4 * at);
  return { ...marked, pool: [...marked.pool, crc32(bytes) | 0] };
}
