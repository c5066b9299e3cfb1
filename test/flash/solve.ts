// The linear programmes that price parts on one chip.

import loadHighs from "highs";

/** No price falls below this share of the part's usual cost, or the fit would lean on what its models happen to share. */
const LEAST_SHARE = 0.9;

/** Prices are rounded up to this many parts of a byte. */
const STEPS = 10;

const highs = await loadHighs();

const sumText = (terms) => terms.map(([factor, name]) => `+ ${factor.toFixed(9)} ${name}`).join("\n");

function minimise(objective, constraints, floors) {
  const bounds = floors.map((floor, part) => `p${part} >= ${floor}`);
  const sections = ["Minimize", sumText(objective), "Subject To", ...constraints, "Bounds", ...bounds, "End"];
  const { Status, Columns } = highs.solve(sections.join("\n"));
  if (Status !== "Optimal") throw new Error(`The linear programme ended as "${Status}".`);
  return floors.map((_, part) => Columns[`p${part}`].Primal);
}

/**
 * A price for each of `floors`, at or above it. A sample has `counts` of parts as [times, part], the `bytes` that they
 * took, the bytes that the bound `needs`, and the `weight` of a byte too many. `mostUsual` limits each usual cost.
 */
export function fitPrices(samples, floors, mostUsual) {
  const priced = ({ counts }) => sumText(counts.map(([times, part]) => [times, `p${part}`]));
  // First each part's usual cost, by least absolute error.
  const usual = minimise(
    samples.flatMap(({ weight }, at) => [`over${at}`, `under${at}`].map((name) => [weight, name])),
    samples.map((sample, at) => `${priced(sample)} - over${at} + under${at} = ${sample.bytes}`),
    floors,
  );
  // Then the least prices that cover every sample.
  const loads = floors.map(() => 1e-6);
  for (const { counts, weight } of samples) for (const [times, part] of counts) loads[part] += times * weight;
  const prices = minimise(
    loads.map((load, part) => [load, `p${part}`]),
    samples.map((sample) => `${priced(sample)} >= ${sample.needs}`),
    floors.map((floor, part) => Math.max(floor, LEAST_SHARE * Math.min(usual[part], mostUsual[part]))),
  );
  return prices.map((price) => Math.ceil(price * STEPS - 1e-4) / STEPS + 0);
}
