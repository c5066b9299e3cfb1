// Sums and linear leaves for a block of rows, from the columns that are already in it. It is tested against sums.ts.

import type { RowBlock } from "./flat.ts";
import type { Feature, Model, Term } from "./model.ts";
import { isSum, linearPrediction, quantiser, sumUnits } from "./sums.ts";

/** A function of the row whose cells begin at `start`. */
type RowFunction = (cells: Float64Array, start: number) => number;

function compileTotal(terms: readonly Term[], features: readonly Feature[]): RowFunction {
  const places = terms.map((term) => features.findIndex(({ name }) => name === term.name));
  const weights = terms.map(({ weight }) => weight);
  const quantisers = terms.map(quantiser);
  return (cells, start) => {
    let total = 0;
    for (let at = 0; at < places.length; at++) total += weights[at] * quantisers[at](cells[start + places[at]]);
    return total;
  };
}

/** The function that writes the sums among the `read` features into the first rows of a block. */
export function compileSums({ features }: Model, read: readonly number[]): (block: RowBlock, rows: number) => void {
  const sums = read.flatMap((place) => {
    const feature = features[place];
    return isSum(feature)
      ? { place, totalAt: compileTotal(feature.terms, features), valueAt: sumUnits(feature.terms) }
      : [];
  });
  return ({ cells, width }, rows) => {
    for (const { place, totalAt, valueAt } of sums)
      for (let start = 0; start < rows * width; start += width) cells[start + place] = valueAt(totalAt(cells, start));
  };
}

/** Per node of a single tree, its prediction if it is a linear leaf. Undefined if none is. */
export function compileLinearLeaves({ features, trees, ensemble }: Model): (RowFunction | undefined)[] | undefined {
  const leaves = (ensemble ? [] : trees[0].nodes).map((node): RowFunction | undefined => {
    if (node.kind === "split" || !node.linear) return undefined;
    const { linear } = node;
    const totalAt = compileTotal(linear.terms, features);
    return (cells, start) => linearPrediction(linear, totalAt(cells, start));
  });
  return leaves.some(Boolean) ? leaves : undefined;
}
