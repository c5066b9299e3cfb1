// The test score of a tree with terms, against scikit-learn's tree and the plain search at the same number of leaves.

import { geometricMean, mean, show } from "../harness.mjs";
import { cartScores, leafRatio, SEARCH_TABLES, shuffledSplit } from "../splits.mjs";

const LEAVES = [8, 16, 32, 64];

async function compare(table) {
  const split = await shuffledSplit(table, 1, 20_000);
  const { curve } = cartScores([split]);
  const [plain, terms, ratios] = [[], [], []];
  for (const maxLeaves of LEAVES) {
    const { score } = await split.attempt({ maxLeaves, terms: 3 });
    terms.push(score - curve[maxLeaves - 1]);
    plain.push((await split.attempt({ maxLeaves })).score - curve[maxLeaves - 1]);
    ratios.push(...leafRatio(curve, maxLeaves, score));
  }
  console.error(table.name, ...terms.map((gain) => gain.toFixed(1)), "| plain", mean(plain).toFixed(1));
  return { name: table.name, plain, terms, ratios };
}

export async function run({ tables }) {
  for (const tuned of [true, false]) {
    const results = [];
    for (const table of tables.filter(({ name }) => SEARCH_TABLES.includes(name) === tuned))
      results.push(await compare(table));
    if (results.length === 0) continue;
    const rowOf = (table, some) => ({
      table,
      ...Object.fromEntries(LEAVES.map((leaves, at) => [`${leaves} leaves`, mean(some.map(({ terms }) => terms[at]))])),
      mean: mean(some.flatMap(({ terms }) => terms)),
      "plain search": mean(some.flatMap(({ plain }) => plain)),
      ...(tuned && { "leaf ratio": geometricMean(some.flatMap(({ ratios }) => ratios)) || "" }),
    });
    show(
      `Test points gained over scikit-learn with --terms 3, on the tables that ${tuned ? "had a" : "had no"} part in tuning`,
      [...results.map((result) => rowOf(result.name, [result])), rowOf("all", results)],
    );
  }
}
