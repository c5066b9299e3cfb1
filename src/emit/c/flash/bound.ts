// A bound on a header's flash: the sum of its parts' prices. It runs no compiler, so it is the same on every machine.

import { CHIPS, type Chip } from "../../target.ts";
import type { Table } from "../table/pack.ts";
import type { Unit } from "../unit.ts";
import { countComputation } from "./formula-parts.ts";
import { FORMULA_PART_BYTES } from "./formula-prices.ts";
import { type Count, countIfs, countParts, countTable } from "./parts.ts";
import { PART_BYTES } from "./prices.ts";
import { countStream } from "./stream-parts.ts";
import { STREAM_PART_BYTES } from "./stream-prices.ts";

function price(chips: readonly Chip[], countAll: (count: Count) => void): number {
  const columns = chips.map((chip) => CHIPS.indexOf(chip));
  let bytes = 0;
  countAll((part, times = 1) => {
    if (times) for (const column of columns) bytes += Number(times) * PART_BYTES[part][column];
  });
  return bytes;
}

export function flashBound(unit: Unit, table: Table | undefined, chip: Chip): number {
  let bytes = price([chip], (count) => countParts(unit, table, count));
  const { stream, program } = unit;
  if (stream) {
    countStream(stream, unit.caller, (part, times = 1) => {
      bytes += Number(times) * STREAM_PART_BYTES[part][CHIPS.indexOf(chip)];
    });
  }
  const { computation } = stream ?? program;
  if (!computation) return bytes;
  countComputation(computation, (part, times = 1) => {
    // Each entry point may get its own copy of the function.
    const copies = program.probabilities && !part.startsWith("library") ? 2 : 1;
    bytes += copies * times * FORMULA_PART_BYTES[part][CHIPS.indexOf(chip)];
  });
  return bytes;
}

/** Ifs usually take about this much of their bound, since compilers share code between them. */
const IFS_SHARE = 0.7;

/** Judged over all the chips, since the chip never changes the text. */
export function tableIsSmaller(unit: Unit, table: Table): boolean {
  return (
    price(CHIPS, (count) => countTable(unit, table, count)) < IFS_SHARE * price(CHIPS, (count) => countIfs(unit, count))
  );
}
