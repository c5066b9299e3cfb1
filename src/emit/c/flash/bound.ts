// A bound on a header's flash: the sum of its parts' prices. It runs no compiler, so it is the same on every machine.

import { CHIPS, type Chip } from "../../target.ts";
import type { Table } from "../table/pack.ts";
import type { Unit } from "../unit.ts";
import type { Count } from "./count.ts";
import { countComputation } from "./formula-parts.ts";
import { FORMULA_PART_BYTES } from "./formula-prices.ts";
import { countParts } from "./parts.ts";
import { PART_BYTES } from "./prices.ts";
import { countStream } from "./stream-parts.ts";
import { STREAM_PART_BYTES } from "./stream-prices.ts";

/** A part's row in its price list: its bytes on each of `CHIPS`. */
type Prices = readonly number[];

/** Calls `charge` with each part of a header, from every price list. */
export function chargeParts(unit: Unit, table: Table | undefined, charge: (row: Prices, times: number) => void): void {
  const from =
    <Name extends string>(list: Readonly<Record<Name, Prices>>): Count<Name> =>
    (part, times = 1) => {
      if (times) charge(list[part], Number(times));
    };
  const { stream, program } = unit;
  countParts(unit, table, from(PART_BYTES));
  if (stream) countStream(stream, unit.caller, from(STREAM_PART_BYTES));
  const { computation } = stream ?? program;
  if (!computation) return;
  const count = from(FORMULA_PART_BYTES);
  countComputation(computation, (part, times = 1) => {
    // Each entry point may get its own copy of the function.
    count(part, times * (program.probabilities && !part.startsWith("library") ? 2 : 1));
  });
}

function price(unit: Unit, table: Table | undefined, chips: readonly Chip[]): number {
  const columns = chips.map((chip) => CHIPS.indexOf(chip));
  let bytes = 0;
  chargeParts(unit, table, (row, times) => {
    for (const column of columns) bytes += times * row[column];
  });
  return Math.ceil(bytes);
}

export function flashBound(unit: Unit, table: Table | undefined, chip: Chip): number {
  return price(unit, table, [chip]);
}

/** Judged over all the chips, since the chip never changes the text. */
export function tableIsSmaller(unit: Unit, table: Table): boolean {
  const [asTable, asIfs] = [table, undefined].map((layout) => price(unit, layout, CHIPS));
  return asTable < asIfs;
}
