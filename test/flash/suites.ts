// The seeded models that the prices are fitted to and tested on.

import { variedCase } from "../emit/c/varied.ts";
import { variedStream } from "../emit/c/varied-streams.ts";
import { FORMULA_KINDS, randomFormulaCase } from "../support/formulas.ts";
import { randomStreamCase } from "../support/streams.ts";
import { randomSumCase, SUM_KINDS } from "../support/sums.ts";
import { trainedCase } from "./trained.ts";

/** The first seeds for fitting and for testing. Those of test/emit/c/flash.test.ts are lower. */
export const FIRST_SEEDS = { fit: 100_000, test: 200_000 };

const withOptions = ({ model, declared }) => ({ model, options: { declared } });
const kindOf = (kinds, seed, doubles) => (kinds[seed % 4] === "double" && !doubles ? kinds[0] : kinds[seed % 4]);

const tree = (seed) => trainedCase(seed);
const ensemble = (seed) => trainedCase(seed, { ensemble: seed % 4 ? "boost" : "forest", mostLeaves: 120 });
const terms = (mostLeaves) => (seed) =>
  trainedCase(seed, { terms: true, ensemble: seed % 4 ? undefined : "boost", mostLeaves });
const varied = (mostLeaves) => (seed, doubles) => variedCase(seed, { doubles, mostLeaves, coded: seed % 3 === 0 });
const coded = (seed, doubles) => variedCase(seed, { doubles, coded: true });

/** The seeds of varied models that need the highest prices, whether each has codes, and its most leaves. */
const COSTLY = {
  size: [[3091, true], [6181, true], [5023], [5033], [5047]],
  speed: [[299, true], [10063, true], [5048], [11, true], ...[58, 233, 318, 436, 893].map((seed) => [seed, false, 20])],
};
const costly = (cases) => (at, doubles) => {
  const [seed, coded = false, mostLeaves = cases === COSTLY.size ? 300 : 60] = cases[at % 1000];
  return variedCase(seed, { doubles, coded, mostLeaves });
};
const variedTerms = (seed, doubles) =>
  withOptions(randomSumCase(seed, { kind: kindOf(SUM_KINDS, seed, doubles), leaves: 2 + (seed % 11) }));
const formulas = (seed, doubles) =>
  withOptions(
    randomFormulaCase(seed, { kind: kindOf(FORMULA_KINDS, seed, doubles), formulas: 1 + (seed % 5), cuts: 2 }),
  );
const streams = (seed, doubles) => withOptions(seed % 5 ? variedStream(seed, { doubles }) : randomStreamCase(seed));

/**
 * A suite has `fit` and `test` models, and belongs to the price list that it is fitted to. The fit makes its excess
 * small in proportion to its `weight`, and keeps each bound over the size by a `margin`: a share of the code, and bytes.
 */
export const SUITES = [
  ["trees", "trained trees", "table", tree, 90, 23, 60, [0.03, 6]],
  ["trees", "trained ensembles", "table", ensemble, 90, 23, 20, [0.04, 13]],
  ["trees", "trained, with terms", "table", terms(40), 120, 30, 20, [0.03, 6]],
  ["trees", "varied", "table", varied(300), 315, 30, 3, [0.05, 13]],
  ["trees", "varied, with terms", "table", variedTerms, 60, 12, 1, [0.04, 8]],
  ["trees", "trained trees", "ifs", tree, 90, 23, 40, [0.03, 4]],
  ["trees", "trained ensembles", "ifs", ensemble, 56, 9, 3, [0.07, 8]],
  ["trees", "trained, with terms", "ifs", terms(24), 30, 9, 3, [0.04, 8]],
  ["trees", "varied", "ifs", varied(60), 180, 23, 1, [0.08, 12]],
  ["trees", "varied, with terms", "ifs", variedTerms, 30, 12, 1, [0.1, 12]],
  ["formulas", "formulas", "either", formulas, 240, 18, 1, [0.06, 12]],
  ["streams", "streams", "either", streams, 240, 18, 1, [0.06, 12]],
  ["trees", "small trained trees", "ifs", (seed) => trainedCase(seed, { mostLeaves: 60 }), 70, 10, 10, [0.04, 6]],
  ["trees", "with codes", "table", coded, 90, 10, 3, [0.05, 13]],
  ["trees", "costly", "table", costly(COSTLY.size), COSTLY.size.length, 0, 1, [0.05, 13]],
  ["trees", "costly", "ifs", costly(COSTLY.speed), COSTLY.speed.length, 0, 1, [0.08, 12]],
].map(([list, name, layout, make, fit, test, weight, margin]) => ({
  list,
  name,
  layout,
  make,
  fit,
  test,
  weight,
  margin,
}));
