// The recordings that are made for a stream, and those of a table, as one case for each sample.

import type { Row } from "../../model/model.ts";
import type { StreamModel } from "../../model/stream/read.ts";
import type { Recording } from "../../model/stream/windows.ts";
import { seededRandom } from "../../random.ts";
import type { Case, Domain } from "../readings.ts";
import { windowRows } from "./reference.ts";
import { signalSearch } from "./search.ts";
import { signalSource } from "./signals.ts";

/** However low the limit, there are enough recordings for one of each kind. */
const KINDS = 16;

/** By a recording's place among the kinds, the share of its readings that are extreme. */
const EXTREME_SHARES: Readonly<Record<number, number>> = { 3: 0.01, 7: 0.1, 11: 1 };
const SATURATED = 13;
const DEBOUNCED = 5;
const TOO_SHORT = 9;
const LONG = 1;

/** About `limit` samples. With `floatArrays`, some recordings are passed as Float32Arrays. */
export function* madeRecordings(
  model: StreamModel,
  domains: readonly Domain[],
  limit: number,
  floatArrays = false,
): Generator<Case> {
  const { stream, trees, labels } = model;
  const { length, hop } = stream;
  const random = seededRandom(2);
  const [plain, asFloats] = [false, floatArrays].map((floats) =>
    stream.inputs.map((_, at) => signalSource(model, at, floats ? "f32" : (domains[at] ?? "f64"), random)),
  );
  const search = signalSearch(trees, plain, random);

  for (let index = 0, made = 0; made < limit || index < KINDS; index++) {
    const kind = index % KINDS;
    const floats = floatArrays && index % 5 === 4;
    const sources = floats ? asFloats : plain;
    const hops = kind === LONG || kind === DEBOUNCED ? 12 : 4;
    const count = Math.ceil(kind === TOO_SHORT ? length * (1 - random()) : length + hops * hop * random());
    // A quarter of the recordings change their signals on the way.
    const [before, change] = [search.next(), count * 4 * random()];
    const after = change < count ? (random() < 0.5 ? search.varied(before) : search.next()) : before;
    const standing = sources.map((source, at) =>
      source.read && kind !== SATURATED ? undefined : source.read ? source.extreme() : source.reading(before[at], 0),
    );
    const share = EXTREME_SHARES[kind] ?? 0;
    const rows = Array.from({ length: count }, (_, sample): Row => {
      const signals = sample < change ? before : after;
      return sources.map(
        (source, at) => standing[at] ?? (random() < share ? source.extreme() : source.reading(signals[at], sample)),
      );
    });
    for (const [at, window] of share === 0 && kind !== SATURATED ? windowRows(stream, rows).entries() : []) {
      const start = at * hop;
      if (start >= change || start + length <= change) search.record(start < change ? before : after, window);
    }
    const repeats = kind === DEBOUNCED && labels.length > 0 ? 2 + Math.floor(2 * random()) : undefined;
    for (const [at, row] of rows.entries()) yield { row, sample: at + 1, floats, repeats };
    made += count;
  }
}

/** A table's rows, each with its place in its recording. The samples on both sides of one that was left out are joined. */
export function* tableRecordings(rows: Iterable<Case>, recordings: readonly Recording[]): Generator<Case> {
  let [next, sample] = [0, 0];
  for (const row of rows) {
    for (; next < recordings.length && recordings[next].start < (row.dataRow as number); next++) sample = 0;
    yield { ...row, sample: ++sample };
  }
}
