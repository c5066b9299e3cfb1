// Finds test rows that duplicate training rows, by hashing.

import type { Dataset } from "../../data/dataset.ts";

const double = new Float64Array(1);
const doubleBits = new Int32Array(double.buffer);

/** Per row, a 53-bit hash of the row's values in `columns`. */
function hashRows(columns: readonly Float64Array[], rows: number): Float64Array {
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
 * The rows of `test` that are not copies of training rows. Where columns have few values, test rows repeat training
 * rows by chance, as training rows repeat each other. All rows count as new unless more repeat than chance explains.
 */
export function newRows(training: Dataset, test: Dataset): Int32Array {
  const shared = [...test.columns.keys()].filter((column) => !test.columns[column].values.every(Number.isNaN));
  const [trainingHashes, testHashes] = [training, test].map(({ columns, target, rows }) =>
    hashRows([...shared.map((column) => columns[column].values), target.values], rows),
  );
  const seen = new Set(trainingHashes);
  const repeating = trainingHashes
    .sort()
    .filter((hash, at) => hash === trainingHashes[at - 1] || hash === trainingHashes[at + 1]).length;
  const chance = (repeating + 1) / (trainingHashes.length + 2);
  const all = Int32Array.from(testHashes.keys());
  const unseen = all.filter((row) => !seen.has(testHashes[row]));
  const explained = test.rows * chance + 3 * Math.sqrt(test.rows * chance * (1 - chance));
  return test.rows - unseen.length > explained ? unseen : all;
}
