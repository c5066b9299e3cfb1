import type { Leaf } from "../../model/model.ts";
import { exponentOf, roundTo } from "../decimal.ts";
import { CENTRE, countsAt, FIGURES, type Finish, GAIN, ROWS, WEIGHT } from "../packed.ts";

/** Most leaves of a deep tree hold fewer rows than this, and are the same as many others. */
const FEW = 32;
const REMEMBERED = 1 << 15;

/**
 * An ensemble's nodes keep only their weights, rows and gains, the last to three digits. Small leaves that are alike are
 * one object, which halves a full forest's memory. With `shares`, the packed counts are a leaf's shares.
 */
export function lean(shares = false): Finish {
  // By a hash of its key, the last such leaf, and that key.
  const met = new Array<Leaf | undefined>(REMEMBERED).fill(undefined);
  const keys = new Int32Array(REMEMBERED);
  return {
    leaf(tree, index) {
      const { figures, starts } = tree;
      const value = figures[index * FIGURES + CENTRE];
      const weight = figures[index * FIGURES + WEIGHT];
      const rows = figures[index * FIGURES + ROWS] | 0;
      const pure = !shares || starts[index + 1] - starts[index] === 2;
      const common = pure && rows < FEW && weight < FEW && Number.isInteger(weight) && Math.abs(value) < 1 << 20;
      const key = ((value * FEW + rows) * FEW + weight) | 0;
      const slot = (Math.imul(key, 0x9e3779b1) >>> 17) & (REMEMBERED - 1);
      const known = common && keys[slot] === key && met[slot];
      if (known) return known;
      const statistics = { weight, rows };
      const leaf: Leaf = shares
        ? { kind: "leaf", value, shares: countsAt(tree, index), statistics }
        : { kind: "leaf", value, statistics };
      if (common) [met[slot], keys[slot]] = [leaf, key];
      return leaf;
    },
    split({ figures }, index) {
      const gain = figures[index * FIGURES + GAIN];
      return {
        weight: figures[index * FIGURES + WEIGHT],
        rows: figures[index * FIGURES + ROWS] | 0,
        gain: gain > 0 ? roundTo(gain, exponentOf(gain) - 2) : 0,
      };
    },
  };
}
