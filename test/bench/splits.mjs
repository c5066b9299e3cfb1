import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as espalier from "../../dist/index.js";
import { seededRandom, shuffle } from "../../dist/random.js";
import { mean, peer, SCRATCH } from "./harness.mjs";

/** The search was tuned on these, and on no others. */
export const SEARCH_TABLES = `pendigits eeg_eye_state magic phoneme spambase wall_robot dry_bean shuttle htru2 adult
  california_housing bike_hourly power_plant`.split(/\s+/);

const MOST_LEAVES = 2048;

/** scikit-learn's mean test score at each number of leaves from 1, and its results by split. */
export function cartScores(splits, depths = []) {
  const cart = peer("search.py", { jobs: splits.map(({ job }) => job), options: { depths, most_leaves: MOST_LEAVES } });
  const curve = Array.from({ length: MOST_LEAVES }, (_, at) =>
    mean(cart.map(({ byLeaves }) => byLeaves[at] ?? byLeaves.at(-1))),
  );
  return { cart, curve };
}

/** How many times `leaves` CART needs to match `score`, in a list that is empty unless that budget binds it. */
export function leafRatio(curve, leaves, score) {
  const top = Math.max(...curve);
  // Where CART never matches, it is credited with a match at its best size.
  const needed = curve.findIndex((each) => each >= Math.min(score, top)) + 1;
  return curve[leaves - 1] <= top - 1 ? [needed / leaves] : [];
}

/** The table shuffled, with its first `fitted` rows to train on and the last quarter to test on. */
export async function shuffledSplit(table, seed, mostFitted = Infinity) {
  const [header, ...lines] = readFileSync(table.path, "utf8").trimEnd().split(/\r?\n/);
  shuffle(lines, seededRandom(seed));
  lines.splice(0, Math.max(0, Math.round(0.75 * lines.length) - mostFitted));
  const fitted = Math.min(mostFitted, Math.round(0.75 * table.rows));
  const write = (part, own) => {
    const path = join(SCRATCH, `${table.name}.${seed}.${part}.csv`);
    writeFileSync(path, [header, ...own].join("\n"));
    return path;
  };
  const paths = [write("fit", lines.slice(0, fitted)), write("test", lines.slice(fitted))];
  const [fit, test] = await Promise.all(paths.map((path) => espalier.readTable(path)));
  return {
    /** For a peer. */
    job: { ...table, path: write("all", lines), fitted },
    test,
    /** Trains, and scores in points of accuracy or R². `library` may be another version's. */
    async attempt(options, library = espalier) {
      const [own, held] =
        library === espalier ? [fit, test] : await Promise.all(paths.map((path) => library.readTable(path)));
      const model = await library.train(own, { target: table.target, task: table.task, test: "none", ...options });
      const { accuracy, r2 } = library.evaluate(model, held);
      return { model, score: 100 * (accuracy ?? r2) };
    },
  };
}
