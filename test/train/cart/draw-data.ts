import { seededRandom } from "../../../src/random.ts";
import { prepareData } from "../../../src/train/columns/training-data.ts";

export const ROWS = 900;

/**
 * Columns that use histograms throughout, histograms and then presorting, and presorting alone; some mostly missing.
 */
export function drawData(seed, classes) {
  const random = seededRandom(seed);
  const draw = (make) => Float64Array.from({ length: ROWS }, make);
  const column = (kind, distinct, missingRate) => ({
    kind,
    name: "",
    values: draw(() => (random() < missingRate ? Number.NaN : Math.floor(random() * distinct))),
  });
  const columns = [
    ...[2, 12, 60, 1e6].flatMap((distinct) =>
      [0, 0.1, 0.85].map((missingRate) => column("number", distinct, missingRate)),
    ),
    column("category", 5, 0.2),
  ];
  const signal = (row) => (columns[3].values[row] / 12 + random()) / 2;
  const values = draw((_, row) => (classes > 0 ? Math.floor(signal(row) * classes) : signal(row)));
  const target = { name: "y", labels: [...Array(classes).keys()], values };
  return { columns, data: prepareData({ rows: ROWS, columns, target }) };
}
