// Universal Binary JSON, as far as XGBoost writes it. The readers on npm reject its 64-bit lengths.

import { damaged } from "../source.ts";

/** XGBoost's files nest less than half as deep. */
const MOST_DEPTH = 32;

/** A whole number, as text if a double cannot hold it. */
function exactly(whole: bigint): number | string {
  return Number.isSafeInteger(Number(whole)) ? Number(whole) : String(whole);
}

const NUMBERS = new Map<string, readonly [size: number, read: (view: DataView, at: number) => number | string]>([
  ["i", [1, (view, at) => view.getInt8(at)]],
  ["U", [1, (view, at) => view.getUint8(at)]],
  ["I", [2, (view, at) => view.getInt16(at)]],
  ["l", [4, (view, at) => view.getInt32(at)]],
  ["L", [8, (view, at) => exactly(view.getBigInt64(at))]],
  ["d", [4, (view, at) => view.getFloat32(at)]],
  ["D", [8, (view, at) => view.getFloat64(at)]],
]);

export function parseUbjson(bytes: Buffer): unknown {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  let position = 0;

  /** Steps over `count` bytes, and returns where they start. */
  function take(count: number): number {
    if (!(Number.isInteger(count) && count >= 0 && count <= bytes.length - position)) {
      throw damaged("its UBJSON is cut short");
    }
    position += count;
    return position - count;
  }

  const marker = (): string => String.fromCharCode(bytes[take(1)]);

  function skips(expected: string): boolean {
    const found = marker() === expected;
    if (!found) position--;
    return found;
  }

  function numbers(type: string, count: number): (number | string)[] {
    const [size, read] = NUMBERS.get(type) ?? [];
    if (!size || !read || !Number.isInteger(count)) throw damaged(`its UBJSON is not valid near byte ${position}`);
    const start = take(size * count);
    return Array.from({ length: count }, (_, index) => read(view, start + index * size));
  }

  const length = (): number => Number(numbers(marker(), 1)[0]);
  const text = (): string => bytes.toString("utf8", take(length()), position);

  function items<Item>(end: string, item: () => Item): Item[] {
    const list: Item[] = [];
    const count = skips("#") ? length() : undefined;
    while (count === undefined ? !skips(end) : list.length < count) list.push(item());
    return list;
  }

  function value(depth: number): unknown {
    if (depth > MOST_DEPTH) throw damaged("its UBJSON nests too deeply");
    const type = marker();
    if (type === "{") return Object.fromEntries(items("}", () => [text(), value(depth + 1)]));
    if (type === "[" && skips("$")) return numbers(marker(), skips("#") ? length() : Number.NaN);
    if (type === "[") return items("]", () => value(depth + 1));
    if (type === "S") return text();
    if (type === "T" || type === "F") return type === "T";
    return type === "Z" ? null : numbers(type, 1)[0];
  }

  return value(0);
}
