import type { Leaf } from "../../model/model.ts";
import { exponentOf, roundTo } from "../columns/rounding.ts";
import { CENTRE, countsAt, FIGURES, GAIN, ROWS, WEIGHT } from "./packed.ts";
import type { Finish } from "./unpack.ts";

/** Most leaves of a deep tree hold fewer rows than this, and are the same as many others. */
const FEW = 32;
const REMEMBERED = 1 << 15;

/** V8 keeps a whole number in its object, and a double beside it, even one that is whole. */
function compact(value: number): number {
  return (value | 0) === value ? value | 0 : value;
}

/**
 * An ensemble's nodes keep only their weights, rows and gains, the last to three digits. Small leaves that are
 * alike are mostly one object, which halves a full forest's memory. With `shares`, the packed counts are a leaf's shares.
 */
export function lean(shares = false): Finish {
  // By a hash of its key, the last such leaf; and that key.
  const leaves = new Array<Leaf | undefined>(REMEMBERED).fill(undefined);
  const leafKeys = new Int32Array(REMEMBERED);
  return {
    leaf(tree, index) {
      const { figures, starts } = tree;
      const value = figures[index * FIGURES + CENTRE];
      const weight = compact(figures[index * FIGURES + WEIGHT]);
      const rows = figures[index * FIGURES + ROWS] | 0;
      const pure = !shares || starts[index + 1] - starts[index] === 2;
      const common = pure && rows < FEW && weight < FEW && Number.isInteger(weight) && Math.abs(value) < 1 << 20;
      const key = ((value * FEW + rows) * FEW + weight) | 0;
      const slot = Math.imul(key, 0x9e3779b1) >>> 17;
      const known = common && leafKeys[slot] === key && leaves[slot];
      if (known) return known;
      const statistics = { weight, rows };
      const leaf: Leaf = shares
        ? { kind: "leaf", value, shares: countsAt(tree, index), statistics }
        : { kind: "leaf", value, statistics };
      if (common) leaves[slot] = leaf;
      if (common) leafKeys[slot] = key;
      return leaf;
    },
    split({ figures }, index) {
      const gain = figures[index * FIGURES + GAIN];
      return {
        weight: compact(figures[index * FIGURES + WEIGHT]),
        rows: figures[index * FIGURES + ROWS] | 0,
        gain: gain > 0 ? roundTo(gain, exponentOf(gain) - 2) : 0,
      };
    },
  };
}
