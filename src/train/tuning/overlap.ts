import type { Dataset } from "../../data/dataset.ts";

const double = new Float64Array(1);
const doubleBits = new Int32Array(double.buffer);

/** Per row, 53 bits that stand for its values in `columns`. */
function fingerprints(columns: readonly Float64Array[], rows: number): Float64Array {
  const low = new Int32Array(rows);
  const high = new Int32Array(rows);
  for (const values of columns) {
    for (let row = 0; row < rows; row++) {
      double[0] = Number.isNaN(values[row]) ? Infinity : values[row] + 0;
      const mixed = Math.imul(low[row] ^ doubleBits[1] ^ (high[row] >>> 13), 0x9e3779b1);
      high[row] = Math.imul(high[row] ^ doubleBits[0] ^ (mixed >>> 15), 0x85ebca6b) + mixed;
      low[row] = mixed ^ (mixed >>> 16);
    }
  }
  return Float64Array.from(low, (bits, row) => (high[row] >>> 11) * 0x100000000 + (bits >>> 0));
}

/**
 * The rows of `test` that are not copies of training rows. Where a column has few values, new rows repeat old ones by
 * chance, as the training rows do among themselves; all rows count as new unless more repeat than that explains.
 */
export function newRows(training: Dataset, test: Dataset): Int32Array {
  const shared = [...test.columns.keys()].filter((column) => !test.columns[column].values.every(Number.isNaN));
  const [old, fresh] = [training, test].map(({ columns, target, rows }) =>
    fingerprints([...shared.map((column) => columns[column].values), target.values], rows),
  );
  const seen = new Set(old);
  const repeating = old.sort().filter((print, at) => print === old[at - 1] || print === old[at + 1]).length;
  const chance = (repeating + 1) / (old.length + 2);
  const all = Int32Array.from(fresh.keys());
  const unseen = all.filter((row) => !seen.has(fresh[row]));
  const explained = test.rows * chance + 3 * Math.sqrt(test.rows * chance * (1 - chance));
  return test.rows - unseen.length > explained ? unseen : all;
}
