// Probes that follow from a file's own tests and literals, which find what it does that the model does not.

import { goesLeft } from "../model/evaluate.ts";
import { inputsRead } from "../model/features.ts";
import { type Feature, type Model, type Row, UNSEEN } from "../model/model.ts";
import { EVERYWHERE, type NumberRange, nodeRegions, type Range, type Region } from "../model/region.ts";
import { allTests, leafCount, mapTests } from "../model/tree.ts";
import { seededRandom } from "../random.ts";
import { nearTies } from "./near-ties.ts";
import type { Outline } from "./outline/outline.ts";
import { type Overlap, overlaps } from "./overlay.ts";
import { endsOf, freeReadings, readingsByInput, rowMaker } from "./probes.ts";
import type { Domain, Readings, Words } from "./readings.ts";
import { pastRules, probeFeatures } from "./rules.ts";
import { type Solver, solverFor } from "./solve.ts";

/** What a file's text shows. */
export interface Contents {
  readonly outlines: readonly Outline[];
  /** What the outlines test: the model's features, and then the totals that only the file has. */
  readonly features: readonly Feature[];
  readonly numbers: readonly number[];
  /** Per input, the words that it names and that are no category of the model's. Their codes follow the model's. */
  readonly words: Words;
}

const MOST_LITERAL_ROWS = 5000;
/** About the rows that try the ends and the missing values of one overlap. */
const ROWS_AN_OVERLAP = 40;
const SEARCH_STEPS = { least: 200, most: 20_000, unchanged: 2000 };

interface Prober {
  readonly model: Model;
  readonly readings: readonly Readings[];
  readonly random: () => number;
  readonly solver: Solver;
  rowIn(region: Region): number[] | undefined;
}

/** The model with `words` as categories, each of which goes where an unseen one does. */
function withWords(model: Model, words: Words): Model {
  if (words.every(({ length }) => length === 0)) return model;
  const features = model.features.map((feature, at) =>
    feature.kind === "category" ? { ...feature, categories: [...feature.categories, ...words[at]] } : feature,
  );
  const moved = mapTests(model, (test) => {
    const feature = model.features[test.feature];
    if (test.kind !== "category" || feature.kind !== "category" || !goesLeft(test, UNSEEN)) return test;
    const added = words[test.feature].map((_, at) => feature.categories.length + at);
    return { ...test, categories: [...test.categories, ...added] };
  });
  return { ...model, features, ...moved };
}

/** Rows at the ends of a computed feature's range, and one in which it is missing. */
function* computedRows(
  { random, solver, rowIn }: Prober,
  row: readonly number[],
  region: Region,
  feature: number,
  share: number,
): Generator<number[]> {
  const range = region.get(feature) as NumberRange;
  for (const end of [range.above, range.atMost]) {
    if (Number.isFinite(end) && random() < share) yield* solver.beside(row, region, feature, end);
  }
  const absent = new Map(region).set(feature, { ...range, above: 0, atMost: 0 });
  const missing = range.missing && random() < share && rowIn(absent);
  if (missing) yield missing;
}

/** A row in the region, and a `share` of those that move it to an edge, to a missing value or to an unseen category. */
function* regionRows(prober: Prober, region: Region, share: number): Generator<number[]> {
  const { model, readings, random, rowIn } = prober;
  const row = rowIn(region);
  if (!row) return;
  yield row;
  const edgesOf = (range: Range, at: number): readonly number[] => {
    const input = model.inputs[at];
    const ends = endsOf(range, readings[at]);
    return input.kind === "category" ? ends.filter((code) => input.categories[code] === undefined) : ends;
  };
  for (const [at, range] of region) {
    if (at >= readings.length) {
      yield* computedRows(prober, row, region, at, share);
      continue;
    }
    for (const reading of [...edgesOf(range, at), ...(range.missing ? readings[at].missing : [])]) {
      if (!Object.is(reading, row[at]) && random() < share) yield row.with(at, reading);
    }
  }
}

/** Any literal may be a threshold or a category of any input, in any of the first tree's leaves. */
function* literalRows(
  { model, readings, random, rowIn }: Prober,
  { numbers, words }: Contents,
  limit: number,
): Generator<number[]> {
  const [tree] = model.trees;
  const choices = model.inputs.map((input, at) => {
    if (input.kind === "category") return words[at].map((_, place) => input.categories.length + place);
    return input.kind === "boolean" ? [0, 1] : numbers;
  });
  const count = choices.reduce((sum, { length }) => sum + 3 * length, 0);
  const perLeaf = limit / leafCount({ trees: [tree] });
  const readingsAt = (at: number, choice: number): readonly number[] =>
    ["category", "boolean"].includes(model.inputs[at].kind) ? [choice] : readings[at].beside(choice);
  const pick = (items: readonly number[]): number => items[Math.floor(random() * items.length)];
  const open = [...choices.keys()].filter((at) => choices[at].length > 0);
  for (const { index, region } of open.length > 0 ? nodeRegions(tree, model.features) : []) {
    if (tree.nodes[index].kind === "split") continue;
    const tried =
      2 * count <= perLeaf
        ? open.flatMap((at) => choices[at].flatMap((each) => readingsAt(at, each).map((reading) => [at, reading])))
        : [];
    for (const [at, reading] of tried) {
      const row = rowIn(region);
      if (row) yield row.with(at, reading);
    }
    // Several inputs at once, for a condition on more than one.
    for (let left = Math.min(perLeaf - tried.length, 2 * count) - random(); left > 0; left--) {
      const row = rowIn(region);
      if (!row) break;
      for (const at of [pick(open), ...open.filter((each) => !region.has(each) && random() < 0.5)]) {
        row[at] = pick(readingsAt(at, pick(choices[at])));
      }
      yield row;
    }
  }
}

function* tieRows(
  { model, readings, random, solver, rowIn }: Prober,
  found: readonly Overlap[],
  limit: number,
): Generator<number[]> {
  const { ensemble } = model;
  const inputs = inputsRead(model);
  if (!ensemble || model.task === "regression" || inputs.length === 0) return;
  const featuresOf = probeFeatures(model, readings);
  const search = { model, ensemble, inputs, random, featuresOf };
  yield* nearTies(search, () => rowIn(EVERYWHERE), Math.min(limit / 4, SEARCH_STEPS.unchanged));
  const steps = Math.max(SEARCH_STEPS.least, Math.min(SEARCH_STEPS.most, limit / found.length));
  const share = limit / steps / found.length;
  for (const { region, change } of found) {
    const allows = (probe: Row): boolean => solver.holds(probe, region);
    if (random() < share) yield* nearTies({ ...search, allows }, () => rowIn(region), steps, change);
  }
}

/** About `limit` rows at the most. `words` starts with `contents.words`. */
export function* fileProbes(
  given: Model,
  domains: readonly Domain[],
  words: Words,
  contents: Contents,
  limit: number,
): Generator<number[]> {
  const source = { ...given, features: contents.features };
  const model = withWords(source, contents.words);
  const random = seededRandom(1);
  const readings = readingsByInput(source, domains, words);
  const solver = solverFor(source, domains, readings, random);
  const rowIn = pastRules(model, readings, rowMaker(readings, freeReadings(readings, allTests(model)), random, solver));
  const prober = { model, readings, random, solver, rowIn };
  const found: Overlap[] = [];
  for (const overlap of overlaps(model, contents.outlines)) {
    if (rowIn(overlap.region) && found.push(overlap) >= limit) break;
  }
  const share = limit / (2 * ROWS_AN_OVERLAP * found.length);
  for (const { region } of found) yield* regionRows(prober, region, share);
  yield* literalRows(prober, contents, Math.min(limit / 8, MOST_LITERAL_ROWS));
  yield* tieRows(prober, found, limit);
}
