// The test score of a searched tree against scikit-learn's at the same budget.

import { geometricMean, mean, show } from "../harness.mjs";
import { cartScores, leafRatio, SEARCH_TABLES, shuffledSplit } from "../splits.mjs";

const SEEDS = [1, 2, 3];
const DEPTHS = [3, 4, 6];
const LEAVES = [8, 16, 32, 64];

const rounded = (value) => Number(value.toFixed(2));

/** The gain at each budget, and for each budget of leaves that binds, how many times the leaves CART needs to match. */
async function compare(table) {
  const splits = await Promise.all(SEEDS.map((seed) => shuffledSplit(table, seed)));
  const { cart, curve } = cartScores(splits, DEPTHS);
  const scoreAt = async (budget) => {
    const scores = [];
    for (const split of splits) scores.push((await split.attempt(budget)).score);
    return mean(scores);
  };
  const gains = {};
  const ratios = [];
  for (const maxDepth of DEPTHS)
    gains[`depth ${maxDepth}`] = (await scoreAt({ maxDepth })) - mean(cart.map(({ byDepth }) => byDepth[maxDepth]));
  for (const maxLeaves of LEAVES) {
    const score = await scoreAt({ maxLeaves });
    gains[`${maxLeaves} leaves`] = score - curve[maxLeaves - 1];
    ratios.push(...leafRatio(curve, maxLeaves, score));
  }
  return { gains, ratios };
}

export async function run({ tables, only }) {
  const results = [];
  for (const table of tables.filter(({ name }) => only || SEARCH_TABLES.includes(name))) {
    const { gains, ratios } = await compare(table);
    results.push({ table, gains, ratios });
    console.error(table.name, ...Object.values(gains).map(rounded), "|", ...ratios.map(rounded));
  }
  show(
    "Test points gained over scikit-learn, as a mean of three splits",
    results.map(({ table, gains, ratios }) => ({
      table: table.name,
      rows: table.rows,
      ...Object.fromEntries(Object.entries(gains).map(([budget, gain]) => [budget, rounded(gain)])),
      "leaf ratio": ratios.length > 0 ? rounded(geometricMean(ratios)) : "",
    })),
  );
  const gainsAt = (word) =>
    results.flatMap(({ gains }) =>
      Object.keys(gains).flatMap((budget) => (budget.includes(word) ? gains[budget] : [])),
    );
  show("Over all tables", [
    {
      "gain at a depth": mean(gainsAt("depth")),
      "gain at a number of leaves": mean(gainsAt("leaves")),
      "leaf ratio": geometricMean(results.flatMap(({ ratios }) => ratios)),
      "worst gain": Math.min(...gainsAt("")),
    },
  ]);
}
