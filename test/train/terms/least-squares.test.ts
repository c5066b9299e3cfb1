import { expect, test } from "vitest";
import { ForwardSelection, fitBuffers } from "../../../src/train/terms/least-squares.ts";
import { seeded } from "../../support/models.ts";

/** Ridge regression on the `chosen` columns by coordinate descent, with the same penalty. */
function slowFit(columns, weights, responses) {
  const total = weights.reduce((sum, weight) => sum + weight);
  const meanOf = (values) => values.reduce((sum, value, row) => sum + weights[row] * value, 0) / total;
  const centre = (values) => values.map((value) => value - meanOf(values));
  const centred = columns.map(centre);
  const coefficients = columns.map(() => 0);
  let residuals = centre(responses);
  for (let pass = 0; pass < 300; pass++) {
    centred.forEach((column, at) => {
      const squares = meanOf(column.map((value) => value * value));
      const next =
        (meanOf(column.map((value, row) => value * residuals[row])) + coefficients[at] * squares) / (1.002 * squares);
      residuals = residuals.map((residual, row) => residual - (next - coefficients[at]) * column[row]);
      coefficients[at] = next;
    });
  }
  const intercept = coefficients.reduce((rest, each, at) => rest - each * meanOf(columns[at]), meanOf(responses));
  return { coefficients, intercept };
}

test.each([1, 2, 3, 4, 5, 6])("forward selection finds the columns that matter, and their slow fit (%i)", (seed) => {
  const random = seeded(seed);
  const rows = 60 + seed;
  const draw = (make) => Array.from({ length: rows }, (_, row) => make(row));
  const shared = draw(() => 300 * random());
  const columns = [0, 1, 2, 3, 4].map(() => draw((row) => Math.round(shared[row] + 1000 * random())));
  columns.push(draw(() => 7));
  const weights = draw(() => 0.1 + random());
  const responses = draw((row) => 5 + 3 * columns[1][row] - 2 * columns[4][row] + columns[2][row] + 20 * random());
  fitBuffers.design.set(columns.flat());
  fitBuffers.weights.set(weights);
  fitBuffers.responses.set(responses);

  const selection = new ForwardSelection(rows, columns.length);
  expect(selection.add(5)).toBe(false);
  while (selection.add(selection.bestColumn(), 1000));
  expect(selection.chosen.toSorted()).toEqual([1, 2, 4]);
  const slow = slowFit(
    selection.chosen.map((column) => columns[column]),
    weights,
    responses,
  );
  const { coefficients, intercept } = selection.solve();
  expect([...coefficients, intercept]).toEqual(
    [...slow.coefficients, slow.intercept].map((each) => expect.closeTo(each, 6)),
  );
});
